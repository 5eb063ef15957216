"""An archive's report, and the check that computes it again from the archive's own files."""

import zipfile
from contextlib import nullcontext
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import orjson
import polars as pl
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from candlelight.analysis.common.job import Job
from candlelight.analysis.report.kinds import EDITION
from candlelight.analysis.report.recomputed import Compared, compare
from candlelight.catalogue.registry import kind_named
from candlelight.core.errors import InvalidInput
from candlelight.core.progress import Progress, silent
from candlelight.core.scratch import scratch_folder
from candlelight.design import Design
from candlelight.documents.result import NUMBERS_FILE, Result
from candlelight.files.dataset import LEFT_OUT, Variable, polars_schema
from candlelight.files.formats.archive import DATA, DESIGN, REPORT
from candlelight.files.manifest import Manifest
from candlelight.files.sources.limits import MAX_BYTES, require_within
from candlelight.files.writing import read_back
from candlelight.fitting.sparing import sparing_memory
from candlelight.server.analyses.service import DOCUMENT_FILE
from candlelight.server.exports.datasets import job_from

SPARING_FROM = 100_000  # answers and draws
_PARTS = {"numbers": NUMBERS_FILE, "document": DOCUMENT_FILE}


class Verification(BaseModel):
    study: str
    made_by: str
    checked_by: str
    files: int
    altered: list[str]  # files that are missing or changed; if any, nothing is recomputed
    numbers: int
    differences: list[str]
    unidentified: list[str]  # other differences, which follow from flagged estimates and are no failure
    unchecked: int  # numbers that only the version which made the archive can compute again
    improved: list[str]  # flagged fits of an earlier version, for which this one finds a higher likelihood


def report_files(
    shown: dict[str, bytes] | None, folder: Path, *, title: str, progress: Progress
) -> dict[str, bytes]:
    """By name. They are those `shown` on the dashboard for the same data, or else computed from `folder`."""
    if shown and orjson.loads(shown[NUMBERS_FILE]).get("edition") == EDITION:
        return shown
    result = _compute(_job(folder, title, progress))
    return result.files(progress) | _comparable(result)


def verify(archive: Path, progress: Progress = silent) -> Verification:
    """`archive` is the zip file, or the folder that it was unpacked into."""
    if not zipfile.is_zipfile(archive):
        return _verify(archive, progress)
    with scratch_folder() as folder:
        try:
            with zipfile.ZipFile(archive) as packed:
                size = sum(member.file_size for member in packed.infolist())
                require_within(archive.name, size, 10 * MAX_BYTES, "bytes when unpacked")
                packed.extractall(folder)
        except zipfile.BadZipFile as error:
            raise InvalidInput(f"{archive} is damaged: {error}") from None
        return _verify(folder, progress)


def _verify(folder: Path, progress: Progress) -> Verification:
    manifest = Manifest.read(folder)
    if manifest.format != "archive":
        raise InvalidInput(
            f"This is a {manifest.format} export, with no report. Export with --format archive."
        )
    altered = manifest.altered(folder)
    found = Compared(0, [], [])
    if not altered:
        job = _job(folder, manifest.title, progress)
        fresh = _comparable(_compute(job))
        found = compare(
            {part: orjson.loads((folder / REPORT / name).read_bytes()) for part, name in _PARTS.items()},
            {part: orjson.loads(fresh[name]) for part, name in _PARTS.items()},
            job.choices,
        )
    return Verification(
        study=manifest.study,
        made_by=manifest.candlelight,
        checked_by=version("candlelight"),
        files=len(manifest.files),
        altered=altered,
        **asdict(found),
    )


def _job(folder: Path, title: str, progress: Progress) -> Job:
    codebook = pl.read_csv(folder / DATA / "codebook.csv", glob=False)
    tables = {}
    for name in codebook["table"].unique(maintain_order=True):
        if not name.endswith(LEFT_OUT):
            variables = [Variable(*row) for row in codebook.filter(table=name).drop("table").iter_rows()]
            tables[name] = read_back(folder / DATA / f"{name}.csv", polars_schema(variables))
    frozen = sorted((folder / DESIGN).glob("version-*.json"), key=lambda path: (len(path.name), path.name))
    design = Design.model_validate(orjson.loads(frozen[-1].read_bytes())) if frozen else None
    return replace(job_from(tables, title, design), progress=progress)


def _compute(job: Job) -> Result:
    kind = kind_named("report")
    # How a sum is split between threads changes its last digits.
    with threadpool_limits(1), sparing_memory() if _is_large(job) else nullcontext():
        return kind.compute(kind.parse({}), job)


def _is_large(job: Job) -> bool:
    drawn = job.choices.draws if job.choices else None
    return sum(map(len, job.tables)) + (len(drawn.row) if drawn else 0) >= SPARING_FROM


def _comparable(result: Result) -> dict[str, bytes]:
    document = orjson.dumps(result.document.model_dump(), option=orjson.OPT_SERIALIZE_NUMPY)
    return {NUMBERS_FILE: result.numbers(), DOCUMENT_FILE: document}

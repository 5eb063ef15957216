"""An archive's report is computed from the archive's own files, so it can be computed again anywhere."""

import math
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson
import polars as pl
from pydantic import BaseModel
from threadpoolctl import threadpool_limits

from candlelight.core.errors import InvalidInput
from candlelight.core.progress import Progress, silent
from candlelight.design import Design
from candlelight.files.dataset import Variable, polars_schema
from candlelight.files.formats.archive import DATA, DESIGN, REPORT
from candlelight.files.limits import MAX_BYTES, require_within
from candlelight.files.manifest import Manifest
from candlelight.files.writing import read_back
from candlelight.reports.kinds import kind_named
from candlelight.reports.result import NUMBERS_FILE, Result
from candlelight.services.datasets import ANALYSED_TABLES, job_from

DOCUMENT_FILE = "document.json"  # every cell and plotted point of the report


class Verification(BaseModel):
    study: str
    made_by: str
    checked_by: str
    files: int
    altered: list[str]  # files that are missing or changed; if any, nothing is recomputed
    numbers: int
    differences: list[str]


def report_files(folder: Path, *, title: str, progress: Progress) -> dict[str, bytes]:
    result = _compute(folder, title, progress)
    return result.files(progress) | _comparable(result)


def verify(archive: Path, progress: Progress = silent) -> Verification:
    """`archive` is the zip file, or the folder that it was unpacked into."""
    if not zipfile.is_zipfile(archive):
        return _verify(archive, progress)
    with TemporaryDirectory() as folder:
        try:
            with zipfile.ZipFile(archive) as packed:
                size = sum(member.file_size for member in packed.infolist())
                require_within(archive.name, size, 10 * MAX_BYTES, "bytes when unpacked")
                packed.extractall(folder)
        except zipfile.BadZipFile as error:
            raise InvalidInput(f"{archive} is damaged: {error}") from None
        return _verify(Path(folder), progress)


def _verify(folder: Path, progress: Progress) -> Verification:
    manifest = Manifest.read(folder)
    if manifest.format != "archive":
        raise InvalidInput(
            f"This is a {manifest.format} export, with no report. Export with --format archive."
        )
    altered = manifest.altered(folder)
    numbers, differences = 0, []
    for name, content in ({} if altered else _comparable(_compute(folder, manifest.title, progress))).items():
        stored = orjson.loads((folder / REPORT / name).read_bytes())
        for place, then, now in _leaves(name, stored, orjson.loads(content)):
            numbers += _is_number(then)
            if not _agree(then, now):
                differences.append(f"{place}: the archive has {then!r:.200}, and now it is {now!r:.200}")
    return Verification(
        study=manifest.study,
        made_by=manifest.candlelight,
        checked_by=version("candlelight"),
        files=len(manifest.files),
        altered=altered,
        numbers=numbers,
        differences=differences,
    )


def _compute(folder: Path, title: str, progress: Progress) -> Result:
    codebook = pl.read_csv(folder / DATA / "codebook.csv", glob=False)
    tables = {}
    for name in ANALYSED_TABLES:
        if variables := [Variable(*row) for row in codebook.filter(table=name).drop("table").iter_rows()]:
            tables[name] = read_back(folder / DATA / f"{name}.csv", polars_schema(variables))
    frozen = sorted((folder / DESIGN).glob("version-*.json"), key=lambda path: (len(path.name), path.name))
    design = Design.model_validate(orjson.loads(frozen[-1].read_bytes())) if frozen else None
    job = replace(job_from(tables, title, design), progress=progress)
    del tables
    kind = kind_named("report")
    with threadpool_limits(1):  # how a sum is split between threads changes its last digits
        return kind.compute(kind.parse({}), job)


def _comparable(result: Result) -> dict[str, bytes]:
    document = orjson.dumps(result.document.model_dump(), option=orjson.OPT_SERIALIZE_NUMPY)
    return {NUMBERS_FILE: result.numbers(), DOCUMENT_FILE: document}


def _leaves(place: str, then: Any, now: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(then, dict) and isinstance(now, dict):
        for key in then | now:
            yield from _leaves(f"{place}/{key}", then.get(key), now.get(key))
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        for index, pair in enumerate(zip(then, now, strict=True)):
            yield from _leaves(f"{place}/{index}", *pair)
    else:
        yield place, then, now


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _agree(then: Any, now: Any) -> bool:
    """To three decimals and three significant digits: another processor ends a fit at other last digits."""
    if isinstance(then, float) and isinstance(now, float):
        return math.isclose(then, now, rel_tol=1e-6, abs_tol=1e-9 + min(5e-4, 1e-3 * abs(then)))
    return bool(then == now)

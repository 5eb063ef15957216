"""Writes an export, whole or not at all."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import orjson
from sqlalchemy import Connection, Row, select

from candlelight.core.errors import InvalidInput
from candlelight.core.progress import Progress, silent
from candlelight.core.scratch import scratch_folder
from candlelight.files import delivery
from candlelight.files.dataset import Dataset, FrozenDesign
from candlelight.files.formats.registry import Format, format_named
from candlelight.files.manifest import MANIFEST, Manifest, checksums
from candlelight.server.analyses import results
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.exports import archives, sessions
from candlelight.server.exports.datasets import simulated_note
from candlelight.server.exports.snapshot import read_tables
from candlelight.server.runs import cohort
from candlelight.server.runs.cohort import Runs
from candlelight.server.runs.tables import runs
from candlelight.server.studies.tables import studies, versions


def write(
    db: Database, study_id: int, name: str, which: Runs, out: Path, progress: Progress = silent
) -> Manifest:
    """`out` is a folder, or a file if it ends as the format's download does."""
    chosen, out = format_named(name), out.resolve()
    to_file = out.suffix.lower() in (".zip", chosen.suffix)
    if out.exists() and out.is_dir() == to_file:
        raise InvalidInput(f"{out} is {'a folder' if to_file else 'a file'}. Choose another place.")
    out.parent.mkdir(parents=True, exist_ok=True)
    # On the same disk as `out`, so that finished files arrive there by a rename.
    with (
        scratch_folder(out if out.is_dir() else out.parent) as staging,
        TemporaryFile(dir=staging) as scratch,
    ):
        read_at = now()
        with db.read() as connection:
            dataset = _dataset(connection, study_id, chosen, which, scratch, progress)
        made = staging / "made"
        made.mkdir()
        progress("Writing files", 0, 1)
        chosen.write(dataset, made)
        manifest = Manifest(
            study=dataset.slug,
            title=dataset.title,
            format=name,
            simulated=dataset.simulated,
            read_at=read_at,
            candlelight=version("candlelight"),
            rows={table.name: table.rows for table in dataset.tables.values()},
            files=checksums(made),
        )
        (made / MANIFEST).write_bytes(manifest.model_dump_json(indent=2).encode())
        (delivery.as_file if to_file else delivery.as_folder)(made, manifest, out)
    return manifest


def _dataset(
    connection: Connection, study_id: int, chosen: Format, which: Runs, scratch: IO[bytes], progress: Progress
) -> Dataset:
    study = connection.execute(select(studies).filter_by(id=study_id)).one()
    tables = read_tables(connection, study, which, scratch, progress, left_out=True)
    tables |= sessions.joined_tables(connection, study, which, scratch, progress)
    met = versions.c.id.in_(select(runs.c.version_id).where(cohort.among(study_id, which)))
    frozen = select(versions).where(versions.c.study_id == study_id, versions.c.number.is_not(None) | met)
    shown = results.current_files(connection, study, which) if chosen.shows_results else None
    return Dataset(
        slug=study.slug,
        title=study.title,
        simulated=simulated_note(tables["participants"].whole()),
        tables=tables,
        designs=[_frozen(row) for row in connection.execute(frozen)],
        report=partial(archives.report_files, shown, title=study.title, progress=progress),
    )


def _frozen(row: Row[Any]) -> FrozenDesign:
    name = f"version-{row.number}" if row.number else f"preview-{row.id}"
    return FrozenDesign(name, row.source, orjson.dumps(row.design, option=orjson.OPT_INDENT_2).decode())

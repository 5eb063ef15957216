"""Who may export a study, and how the server gets an export made without doing the work itself."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import orjson
from pydantic import BaseModel, Field

from candlelight.core import errors
from candlelight.core.errors import Conflict, TooFrequent, Unavailable
from candlelight.core.progress import Progress, silent
from candlelight.db.database import Database
from candlelight.files.formats import format_named, formats
from candlelight.files.manifest import Manifest
from candlelight.services import audit, cohort
from candlelight.services.access import Actor, require
from candlelight.services.cohort import Runs
from candlelight.services.studies import results_hidden

EXPORTS_AT_ONCE = 2  # per serving process
_slots = threading.BoundedSemaphore(EXPORTS_AT_ONCE)
_WAIT_SECONDS = 20
REFUSED = 3  # the child's exit status when it has written an error in place of the export


class Offer(BaseModel):
    name: str
    title: str
    description: str
    available: bool = Field(description="A format that holds results is not, while they are hidden.")


class Offers(BaseModel):
    formats: list[Offer]
    runs: Runs = Field(description="Real runs, unless there are only test runs.")
    real_runs: int
    test_runs: int


@dataclass(frozen=True)
class Download:
    """The file has no name on disk, so nothing is left once it is closed."""

    name: str
    size: int
    file: IO[bytes]

    def chunks(self) -> Iterator[bytes]:
        with self.file:
            while chunk := self.file.read(1 << 18):
                yield chunk


def offers(db: Database, actor: Actor, slug: str, which: Runs | None = None) -> Offers:
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        which = which or cohort.default_runs(connection, study.id)
        real, test = cohort.count(connection, study.id, "real"), cohort.count(connection, study.id, "test")
    offered = [
        Offer(name=name, **vars(each), available=not (each.shows_results and results_hidden(study)))
        for name, each in formats().items()
    ]
    return Offers(formats=offered, runs=which, real_runs=real, test_runs=test)


def save(
    db: Database, actor: Actor, slug: str, name: str, which: Runs, out: Path, progress: Progress = silent
) -> Manifest:
    """In this process."""
    from candlelight.services import exporting

    study_id = _permitted(db, actor, slug, name)
    manifest = exporting.write(db, study_id, name, which, out, progress)
    _log(db, actor, study_id, name, which)
    return manifest


def download(db: Database, actor: Actor, slug: str, name: str, which: Runs) -> Download:
    """In a child process of the lowest priority. Nothing is sent until all is written."""
    study_id = _permitted(db, actor, slug, name)
    file_name = f"{slug}-{name}{'' if which == 'real' else '-simulated'}{format_named(name).suffix}"
    if not _slots.acquire(timeout=_WAIT_SECONDS):
        raise TooFrequent(f"{EXPORTS_AT_ONCE} exports are being made already. Ask again when one is done.")
    try:
        with ExitStack() as unless_made:
            file = unless_made.enter_context(TemporaryFile())
            url = db.url.render_as_string(hide_password=False)
            size = _run_child({"url": url, "study_id": study_id, "format": name, "runs": which}, file)
            _log(db, actor, study_id, name, which)
            unless_made.pop_all()
            return Download(file_name, size, file)
    finally:
        _slots.release()


def _permitted(db: Database, actor: Actor, slug: str, name: str) -> int:
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
    if format_named(name).shows_results and results_hidden(study):
        raise Conflict("This format holds the results, which are hidden until the study is closed.")
    return int(study.id)


def _log(db: Database, actor: Actor, study_id: int, name: str, which: Runs) -> None:
    with db.write() as connection:
        audit.record(connection, actor, "Exported the data", study_id, f"{name}, {which} runs")


def _run_child(order: dict[str, object], file: IO[bytes]) -> int:
    """Returns the size of what it wrote to `file`."""
    environment = os.environ | {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", "candlelight.services.exporting"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=file, env=environment) as child:
        if sys.platform != "win32":
            with suppress(ProcessLookupError):
                os.setpriority(os.PRIO_PROCESS, child.pid, 19)
        child.communicate(orjson.dumps(order))
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if child.returncode == REFUSED:
        failure = orjson.loads(file.read())
        raise getattr(errors, failure["error"], Unavailable)(failure["message"])
    if child.returncode:
        raise Unavailable(f"The export stopped with status {child.returncode}, and nothing was sent.")
    return size

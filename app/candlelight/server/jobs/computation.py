"""What the worker's child process does. The worker outlives its crashes, and kills it to cancel."""

import io
import logging
import zipfile
from concurrent.futures import BrokenExecutor, CancelledError
from dataclasses import replace

import orjson
from sqlalchemy import select

from candlelight.analysis.common.covariates import offered_columns
from candlelight.catalogue.registry import kind_named
from candlelight.core.errors import CandlelightError, NotFound, Unavailable
from candlelight.core.executors import Pool
from candlelight.core.progress import Progress
from candlelight.server.analyses.service import (
    BUNDLE_FILE,
    COLUMNS_FILE,
    DOCUMENT_FILE,
    FINDINGS_FILE,
    GROUPS_FILE,
    PAGE_FILE,
    AnalysisStage,
)
from candlelight.server.analyses.tables import analyses
from candlelight.server.child_process import Send
from candlelight.server.db.database import Database
from candlelight.server.jobs.claims import GAVE_UP, Outcome

log = logging.getLogger(__name__)

NICENESS = 10  # about a tenth of a core that the server also wants, so analyses yield but never starve
UNEXPECTED = "Something went wrong in Candlelight itself. The worker's log has the details."


def analyse(db: Database, send: Send, analysis_id: int) -> None:
    """Sends any number of `AnalysisStage`s, then an `Outcome`."""

    def progress(label: str, done: int, total: int) -> None:
        send(AnalysisStage(label=label, done=done, total=total))

    send(compute(db, analysis_id, progress))


def _zipped(files: dict[str, bytes]) -> bytes:
    bundle = io.BytesIO()
    with zipfile.ZipFile(bundle, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return bundle.getvalue()


def compute(db: Database, analysis_id: int, progress: Progress) -> Outcome:
    """Computes a stored analysis in this process, and reports each stage to `progress`."""
    from candlelight.documents.markup import document_html
    from candlelight.server.jobs import inputs

    try:
        with db.read() as connection:
            record = connection.execute(select(analyses).filter_by(id=analysis_id)).first()
        if record is None:
            raise NotFound("The analysis was deleted.")
        kind = kind_named(record.kind)
        progress("Reading the data", 0, 0)
        job, fingerprint = inputs.load(db, record, kind, progress)
        with Pool() as pool:
            result = kind.compute(kind.parse(record.settings), replace(job, progress=progress, executor=pool))
        files = result.files(progress)
        # What pages show is stored apart, to be served quickly; what is only downloaded stays in the bundle.
        files = {name: content for name, content in files.items() if name.endswith(".svg")} | {
            BUNDLE_FILE: _zipped(files | {DOCUMENT_FILE: result.document.model_dump_json().encode()}),
            PAGE_FILE: document_html(result.document, lambda name: f"files/{name}").encode(),
            FINDINGS_FILE: orjson.dumps(result.document.findings()),
            GROUPS_FILE: orjson.dumps(job.groups()),
        }
        if (choices := job.modelling().choices) is not None:
            files[COLUMNS_FILE] = orjson.dumps([each.model_dump() for each in offered_columns(choices)])
        return Outcome(fingerprint, files, [fact.model_dump() for fact in result.document.headline()])
    except Unavailable as error:
        return Outcome(error=str(error), interrupted=True)
    except (BrokenExecutor, CancelledError):  # a local process was killed, or Dask's scheduler went away
        log.exception("Analysis %d lost its processes", analysis_id)
        return Outcome(error=GAVE_UP, interrupted=True)
    except CandlelightError as error:
        return Outcome(error=str(error).replace("\0", " "))  # it may quote a file, and PostgreSQL refuses NUL
    except Exception:
        log.exception("Analysis %d failed", analysis_id)
        return Outcome(error=UNEXPECTED)

"""Stored analyses: what was asked, of which data, by which version, and what came of it."""

import io
from datetime import datetime, timedelta
from importlib.metadata import version
from typing import Any, Literal
from zipfile import ZipFile

import orjson
from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, update

from candlelight.analysis.common.covariates import OfferedColumn
from candlelight.catalogue.registry import kind_named, kinds
from candlelight.core.errors import Conflict, NotFound, TooFrequent
from candlelight.documents.document import Fact
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor, Role
from candlelight.server.analyses import subjects
from candlelight.server.analyses.subjects import Subject
from candlelight.server.analyses.tables import analyses, analysis_files
from candlelight.server.db.database import Database
from candlelight.server.db.paging import Page, paged
from candlelight.server.db.schema import now
from candlelight.server.runs import cohort
from candlelight.server.runs.cohort import Runs
from candlelight.server.runs.tables import runs as runs_table
from candlelight.server.studies.tables import studies

Status = Literal["queued", "running", "done", "failed", "cancelled"]
UNFINISHED = ("queued", "running")
SOFTWARE = version("candlelight")
MAX_UNFINISHED = 10  # per account
MAX_PER_HOUR = 200
PAGE_FILE = "fragment.html"  # the document as a piece of HTML for the dashboard, rendered by the worker
DOCUMENT_FILE, BUNDLE_FILE = "document.json", "results.zip"
COLUMNS_FILE = "columns.json"  # what the worker saw in the choices, since the serving process reads no tables
GROUPS_FILE = "groups.json"  # likewise, the names of the studies and the arms
FINDINGS_FILE = "findings.json"
STALLED_AFTER = timedelta(seconds=15)


class AnalysisStage(BaseModel):
    label: str
    done: int
    total: int


class Analysis(BaseModel):
    id: int
    kind: str
    title: str
    settings: dict[str, Any]
    study: str | None
    upload: int | None
    runs: Runs = Field(description="Which of a study's runs are analysed.")
    status: Status
    progress: AnalysisStage | None
    error: str | None
    out_of_date: bool = Field(description="The data, the exclusions or the software have changed since.")
    hidden: bool = Field(description="The study hides its results until it is closed.")
    headline: list[Fact]
    software: str
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @property
    def unfinished(self) -> bool:
        return self.status in UNFINISHED

    @property
    def stalled(self) -> bool:
        return self.status == "queued" and now() > self.created_at + STALLED_AFTER


def request(
    db: Database,
    actor: Actor,
    kind: str,
    settings: dict[str, Any],
    *,
    study: str | None = None,
    upload: int | None = None,
    runs: Runs | None = None,
) -> Analysis:
    """Queues an analysis. If the same one is waiting, or was done on the same data, that one is returned."""
    with db.write() as connection:
        subject = subjects.find(connection, actor, study, upload, "editor", lock=True)
        chosen = kind_named(kind)
        subject.require_analysable(chosen)
        asked = chosen.parse(settings).model_dump(mode="json")
        runs = subject.runs(connection, chosen, runs)
        fingerprint = subject.fingerprint(connection, chosen, runs)
        same = select(analyses).where(*subject.owns, analyses.c.status.in_((*UNFINISHED, "done")))
        same = same.filter_by(
            kind=kind, settings=asked, runs=runs, fingerprint=fingerprint, software=SOFTWARE
        )
        row = connection.execute(same.filter_by(automatic=False)).first()
        if row is None:
            _require_within_limits(connection, actor)
            row = enqueue(connection, subject, kind, asked, runs, fingerprint, account_id=actor.id)
            audit.record(connection, actor, "Asked for an analysis", subject.key["study_id"], chosen.title)
        return describe(subject, row, fingerprint)


def _require_within_limits(connection: Connection, actor: Actor) -> None:
    own = select(func.count()).select_from(analyses).filter_by(account_id=actor.id, automatic=False)
    if connection.execute(own.where(analyses.c.status.in_(UNFINISHED))).scalar_one() >= MAX_UNFINISHED:
        raise TooFrequent(f"You have {MAX_UNFINISHED} analyses waiting. Let one finish, or cancel one.")
    recent = own.where(analyses.c.created_at > now() - timedelta(hours=1))
    if connection.execute(recent).scalar_one() >= MAX_PER_HOUR:
        raise TooFrequent(f"An account may ask for {MAX_PER_HOUR} analyses an hour. Try again later.")


def enqueue(
    connection: Connection,
    subject: Subject,
    kind: str,
    settings: dict[str, Any],
    runs: Runs,
    fingerprint: str,
    *,
    account_id: int | None = None,
    automatic: bool = False,
) -> Row[Any]:
    """The caller holds the lock on the subject, which `forget_study` waits for."""
    added = insert(analyses).values(
        **subject.key,
        kind=kind,
        settings=settings,
        runs=runs,
        fingerprint=fingerprint,
        software=SOFTWARE,
        account_id=account_id,
        automatic=automatic,
    )
    return connection.execute(added.returning(analyses)).one()


def describe(subject: Subject, row: Row[Any], fingerprint: str) -> Analysis:
    """`fingerprint` is that of the data as they are now."""
    kind = kind_named(row.kind)
    hidden = subject.hides(kind)
    shown = {
        "title": kind.title,
        "study": subject.study and subject.study.slug,
        "upload": row.upload_id,
        "out_of_date": row.status == "done" and (row.fingerprint, row.software) != (fingerprint, SOFTWARE),
        "hidden": hidden,
        "headline": [] if hidden else row.headline or [],
    }
    return Analysis.model_validate({**row._mapping, **shown})


def _require(connection: Connection, actor: Actor, analysis_id: int, role: Role) -> tuple[Subject, Row[Any]]:
    query = select(analyses, studies.c.slug).outerjoin(studies).where(analyses.c.id == analysis_id)
    missing = NotFound("There is no such analysis that you can see. Newer results may have replaced it.")
    if (row := connection.execute(query).first()) is None:
        raise missing
    try:
        return subjects.find(connection, actor, row.slug, row.upload_id, role), row
    except NotFound:
        raise missing from None  # the other message would name somebody else's study


def get(db: Database, actor: Actor, analysis_id: int) -> Analysis:
    """A stored analysis, with whether its data have changed since it was computed."""
    with db.read() as connection:
        subject, row = _require(connection, actor, analysis_id, "viewer")
        return describe(subject, row, subject.fingerprint(connection, kind_named(row.kind), row.runs))


def listing(
    db: Database,
    actor: Actor,
    *,
    study: str | None = None,
    upload: int | None = None,
    of_design: bool | None = None,
    page: int = 1,
) -> Page[Analysis]:
    """Those that someone asked for, newest first: all, only those of the design, or only those of answers."""
    with db.read() as connection:
        subject = subjects.find(connection, actor, study, upload, "viewer")
        fingerprints: dict[tuple[str, str], str] = {}

        def item(row: Row[Any]) -> Analysis:
            if (key := (row.kind, row.runs)) not in fingerprints:
                fingerprints[key] = subject.fingerprint(connection, kind_named(row.kind), row.runs)
            return describe(subject, row, fingerprints[key])

        query = select(analyses).where(*subject.owns).filter_by(automatic=False)
        if of_design is not None:
            query = query.where(_of_design() if of_design else ~_of_design())
        return paged(connection, query.order_by(analyses.c.id.desc()), page, item, size=20)


def known_columns(
    db: Database, actor: Actor, *, study: str | None = None, upload: int | None = None, runs: Runs = "all"
) -> list[OfferedColumn] | None:
    """The columns that the latest finished analysis of these choices found, or None if there is none yet."""
    with db.read() as connection:
        stored = _last_seen(
            connection, subjects.find(connection, actor, study, upload, "viewer"), runs, COLUMNS_FILE
        )
    return None if stored is None else [OfferedColumn(**each) for each in stored]


def known_groups(
    db: Database, actor: Actor, *, study: str | None = None, upload: int | None = None, runs: Runs = "all"
) -> dict[str, list[str]]:
    """What the settings `study` and `arm` can name. An upload's are known once it has been analysed."""
    with db.read() as connection:
        subject = subjects.find(connection, actor, study, upload, "viewer")
        if subject.study is None:
            return _last_seen(connection, subject, runs, GROUPS_FILE) or {"study": [], "arm": []}
        arms = select(runs_table.c.arm).where(cohort.among(subject.study.id, runs)).distinct()
        return {"study": [], "arm": sorted(connection.scalars(arms))}


def _last_seen(connection: Connection, subject: Subject, runs: Runs, name: str) -> Any:
    query = select(analysis_files.c.content).join(analyses).where(*subject.owns, analyses.c.runs == runs)
    latest = query.where(analysis_files.c.name == name).order_by(analyses.c.id.desc()).limit(1)
    return orjson.loads(connection.scalar(latest) or b"null")


def findings(connection: Connection, analysis_id: int) -> list[str]:
    """The sentences with which a finished analysis opens. The caller has checked access."""
    return list(orjson.loads(_stored(connection, analysis_id, FINDINGS_FILE) or b"[]"))


def _of_design() -> ColumnElement[bool]:
    return analyses.c.kind.in_([name for name, kind in kinds().items() if kind.reads == "design"])


def cancel(db: Database, actor: Actor, analysis_id: int) -> Analysis:
    """The worker stops within about a second. Cancelling what has already ended changes nothing."""
    with db.write() as connection:
        _, row = _require(connection, actor, analysis_id, "editor")
        stop = update(analyses).where(analyses.c.id == analysis_id, analyses.c.status.in_(UNFINISHED))
        if connection.execute(stop.values(status="cancelled", lease=None, finished_at=now())).rowcount:
            audit.record(connection, actor, "Cancelled an analysis", row.study_id, kind_named(row.kind).title)
    return get(db, actor, analysis_id)


def remove(db: Database, actor: Actor, analysis_id: int) -> None:
    """Deletes an analysis and its files. `actor` must be an editor of its study, or own its upload."""
    with db.write() as connection:
        _, row = _require(connection, actor, analysis_id, "editor")
        connection.execute(delete(analyses).where(analyses.c.id == analysis_id))
        audit.record(connection, actor, "Deleted an analysis", row.study_id, kind_named(row.kind).title)


def _require_result(connection: Connection, actor: Actor, analysis_id: int) -> None:
    subject, row = _require(connection, actor, analysis_id, "viewer")
    subject.require_shown(kind_named(row.kind))
    if row.status != "done":
        raise Conflict(row.error or f"This analysis has no result: it is {row.status}.")


def _stored(connection: Connection, analysis_id: int, name: str) -> bytes | None:
    query = select(analysis_files.c.content).filter_by(analysis_id=analysis_id, name=name)
    content: bytes | None = connection.scalar(query)
    return content


def bundle(connection: Connection, analysis_id: int) -> ZipFile:
    """All of a finished analysis's files. The caller has checked access."""
    return ZipFile(io.BytesIO(_stored(connection, analysis_id, BUNDLE_FILE) or b""))


def file_names(db: Database, actor: Actor, analysis_id: int) -> list[str]:
    """The names of a finished analysis's files, including the bundle of them all."""
    with db.read() as connection:
        _require_result(connection, actor, analysis_id)
        return sorted([BUNDLE_FILE, *bundle(connection, analysis_id).namelist()])


def file(db: Database, actor: Actor, analysis_id: int, name: str) -> bytes:
    """The content of the file `name`, which is one of `file_names`."""
    with db.read() as connection:
        _require_result(connection, actor, analysis_id)
        try:
            return _stored(connection, analysis_id, name) or bundle(connection, analysis_id).read(name)
        except KeyError:
            raise NotFound(f"This analysis has no file “{name}”.") from None


def forget_study(connection: Connection, study_id: int) -> None:
    """Deletes every result that rests on a study's answers. One that is being computed is never stored."""
    # Until this transaction ends, nobody can queue an analysis that would still read the erased answers.
    connection.execute(select(studies.c.id).filter_by(id=study_id).with_for_update(key_share=True))
    connection.execute(delete(analyses).filter_by(study_id=study_id).where(~_of_design()))


def forget_one_by_one(db: Database, study_ids: list[int]) -> None:
    """Leaves `forget_study` little to do. SQLite overwrites what it deletes, while participants wait."""
    with db.read() as connection:
        stored = connection.scalars(
            select(analyses.c.id).where(analyses.c.study_id.in_(study_ids), ~_of_design())
        ).all()
    for analysis_id in stored:
        with db.write() as connection:
            connection.execute(delete(analyses).filter_by(id=analysis_id))

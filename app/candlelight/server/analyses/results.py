"""The standing report of a study or an upload, which keeps itself up to date while someone is looking."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, get_args

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, func, select

from candlelight.catalogue.registry import kind_named
from candlelight.server.actors import Actor
from candlelight.server.analyses import subjects
from candlelight.server.analyses.service import (
    SOFTWARE,
    UNFINISHED,
    Analysis,
    bundle,
    describe,
    enqueue,
    findings,
)
from candlelight.server.analyses.subjects import Subject
from candlelight.server.analyses.tables import analyses
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.runs import cohort
from candlelight.server.runs.cohort import Runs
from candlelight.server.runs.tables import runs as runs_table
from candlelight.server.studies import access
from candlelight.server.studies.frozen import open_design

KIND = "report"
KEPT = 3  # earlier reports, so that the links on a page that is still open go on working
REST = 3  # while answers pour in, the worker rests this many times as long as a report took
RETRY_AFTER = timedelta(minutes=5)


class Results(BaseModel):
    hidden: bool = Field(description="The study hides its results until it is closed.")
    runs: Runs
    latest: Analysis | None = Field(None, description="The newest finished report.")
    findings: list[str] = Field([], description="The sentences with which `latest` opens.")
    pending: Analysis | None = Field(None, description="The report that is being computed.")
    problem: str | None = Field(None, description="Why the present data have no report.")

    @property
    def settled(self) -> bool:
        """Nothing will change until the data do."""
        return self.hidden or bool(self.problem) or not (self.latest is None or self.latest.out_of_date)


@dataclass(frozen=True)
class Scope:
    """What there is to analyse in a study."""

    runs: Runs  # those asked for, or the default
    hidden: bool
    finished: dict[Runs, int]
    holds: set[str]  # "choices", "judgments" or both


def headline(db: Database, actor: Actor, slug: str, runs: Runs | None = None) -> Results:
    """A study's results. By default those of real participants, or of test runs while there are no others."""
    return _current(db, actor, slug, None, runs)


def scope(db: Database, actor: Actor, slug: str, runs: Runs | None = None) -> Scope:
    """What a study's results can cover. `runs` chooses real runs or test runs."""
    kind = kind_named(KIND)
    with db.read() as connection:
        study = access.require(connection, actor, slug, "viewer")
        finished = {
            which: connection.execute(
                select(func.count()).where(cohort.among(study.id, which), runs_table.c.ending == "done")
            ).scalar_one()
            for which in get_args(Runs)
        }
        design = open_design(connection, study.id)
        subject = Subject(study=study)
        runs = subject.runs(connection, kind, runs)
    found = {"choices": design.problems, "judgments": design.scenarios()} if design else {}
    return Scope(runs, subject.hides(kind), finished, {name for name, any_ in found.items() if any_})


def of_upload(db: Database, actor: Actor, upload_id: int) -> Results:
    """The standing report of one of the actor's uploads."""
    return _current(db, actor, None, upload_id, None)


def current_files(connection: Connection, study: Row[Any], runs: Runs) -> dict[str, bytes] | None:
    """The files of a study's report, if one of its present data is finished. The caller checks access."""
    present = ("done", cohort.fingerprint(connection, study.id, runs), SOFTWARE)
    for row in _reports(connection, Subject(study=study), runs):
        if (row.status, row.fingerprint, row.software) == present:
            files = bundle(connection, row.id)
            return {name: files.read(name) for name in files.namelist()}
    return None


def _current(
    db: Database, actor: Actor, study: str | None, upload: int | None, asked: Runs | None
) -> Results:
    kind = kind_named(KIND)
    with db.read() as connection:
        subject = subjects.find(connection, actor, study, upload, "viewer")
        runs = subject.runs(connection, kind, asked)
        if subject.hides(kind):
            return Results(hidden=True, runs=runs)
        subject.require_analysable(kind)
        fingerprint = subject.fingerprint(connection, kind, runs)
        rows = _reports(connection, subject, runs)
    if _is_due(rows, fingerprint):
        with db.write() as connection:
            subjects.find(connection, actor, study, upload, "viewer", lock=True)
            if _is_due(rows := _reports(connection, subject, runs), fingerprint):
                kept = [row.id for row in rows if row.status == "done"][:KEPT]
                connection.execute(
                    delete(analyses).where(analyses.c.id.in_({row.id for row in rows} - {*kept}))
                )
                settings = kind.parse({}).model_dump(mode="json")
                rows.insert(
                    0, enqueue(connection, subject, KIND, settings, runs, fingerprint, automatic=True)
                )
    newest, latest = rows[0], next((row for row in rows if row.status == "done"), None)
    with db.read() as connection:
        found = findings(connection, latest.id) if latest else []
    return Results(
        hidden=False,
        runs=runs,
        findings=found,
        latest=describe(subject, latest, fingerprint) if latest else None,
        pending=describe(subject, newest, fingerprint) if newest.status in UNFINISHED else None,
        problem=newest.error if newest.fingerprint == fingerprint else None,
    )


def _reports(connection: Connection, subject: Subject, runs: Runs) -> list[Row[Any]]:
    query = select(analyses).where(*subject.owns).filter_by(automatic=True, runs=runs)
    return list(connection.execute(query.order_by(analyses.c.id.desc())))


def _is_due(reports: list[Row[Any]], fingerprint: str) -> bool:
    if not reports or reports[0].status == "cancelled":
        return True
    newest = reports[0]
    if newest.status in UNFINISHED:
        return False
    age = now() - newest.finished_at
    if (newest.fingerprint, newest.software) == (fingerprint, SOFTWARE):
        return bool(newest.status == "failed" and age > RETRY_AFTER)
    if newest.upload_id or newest.status == "failed":
        return True
    return bool(age > REST * (newest.finished_at - newest.started_at))

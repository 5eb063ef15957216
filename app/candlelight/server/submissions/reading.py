"""Reads connected studies' submissions from Prolific, in the background of each server process."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from sqlalchemy import Connection, select, update

from candlelight.core.errors import Conflict, Unavailable
from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.payments.tables import batches, ledger
from candlelight.server.studies.access import require
from candlelight.server.studies.tables import studies
from candlelight.server.submissions import connection as connections
from candlelight.server.submissions import evidence, records
from candlelight.server.submissions.tables import prolific_connections, submissions

POLL_SECONDS = 1
OFTEN, SELDOM = timedelta(minutes=1), timedelta(hours=1)
AWAITING_EFFECT = timedelta(seconds=10)
LEASE = timedelta(minutes=2)
# Prolific takes some minutes to pay or approve. After this long a missing approval is taken to have failed.
PATIENCE = timedelta(minutes=30)
_FRESH = timedelta(seconds=10)

log = logging.getLogger(__name__)
_stored = prolific_connections.c


def read(db: Database, study_id: int) -> None:
    """Reads all of the study's submissions, and acts on them. Raises `Conflict` if that fails."""
    try:
        prolific, ids = connections.client(db, study_id)
        with prolific:
            found = [each for study in ids for each in prolific.submissions(study)]
    except Conflict as error:
        with db.write() as connection:
            _reschedule(connection, study_id, OFTEN, problem=str(error))
        raise
    with db.write() as connection:
        connection.execute(select(studies.c.id).filter_by(id=study_id).with_for_update(key_share=True))
        if row := connections.stored(connection, study_id):  # unlinking may have ended it meanwhile
            records.record(connection, study_id, found)
            records.keep_only_statuses(connection, study_id, but_for=row.prolific_studies)
            evidence.confirm_batches(connection, study_id)
            evidence.confirm_late_payments(connection, study_id)
            _reschedule(connection, study_id, _pause(connection, study_id), problem=None, read_at=now())


def read_now(db: Database, actor: Actor, slug: str) -> int:
    """`read`, for an editor. Returns the study's id."""
    with db.read() as connection:
        study_id: int = require(connection, actor, slug, "editor").id
    read(db, study_id)
    return study_id


def read_soon(connection: Connection, study_id: int) -> None:
    """Has the background read the study's submissions at its next turn."""
    connection.execute(update(prolific_connections).filter_by(study_id=study_id).values(due_at=now()))


def await_returns(connection: Connection, study_id: int) -> None:
    """Call before telling someone from Prolific that the study is full: they may replace someone who left.

    Unless the submissions were just read, or cannot be, this raises `Unavailable`. The page then asks again.
    """
    row = connections.stored(connection, study_id)
    if row and not row.problem and row.read_at and _FRESH < now() - row.read_at < OFTEN + LEASE:
        read_soon(connection, study_id)
        raise Unavailable("The study's places are being counted.")


def read_due(db: Database) -> None:
    """Reads each study whose turn has come, unless another process is doing so."""
    connections.delete_left_behind(db)
    # The state is looked at each time, since a study may have been opened after its last reading.
    running = _stored.study_id.in_(select(studies.c.id).where(studies.c.state.in_(("open", "paused"))))
    stale = running & (_stored.read_at <= now() - OFTEN) & _stored.problem.is_(None)
    due = ((_stored.due_at <= now()) | stale) & (_stored.leased_until <= now())
    with db.read() as connection:
        waiting = connection.scalars(select(_stored.study_id).where(due).order_by(_stored.due_at)).all()
    for study_id in waiting:
        with db.write() as connection:
            lease = update(prolific_connections).where(due, _stored.study_id == study_id)
            ours = connection.execute(lease.values(leased_until=now() + LEASE)).rowcount
        try:
            if ours:
                read(db, study_id)
        except Conflict:
            log.warning("Prolific's submissions could not be read. The study's Payments tab says why.")


@contextmanager
def in_background(db: Database) -> Iterator[None]:
    """Keeps the submissions up to date while the block lasts."""
    stop = Event()

    def keep_reading() -> None:
        while not stop.wait(POLL_SECONDS):
            try:
                read_due(db)
            except Unavailable:
                pass  # requests already report a database that is away
            except Exception:  # one study must not stop the reading of the others; its lease will run out
                log.exception("Prolific's submissions could not be stored")

    Thread(target=keep_reading, daemon=True).start()
    try:
        yield
    finally:
        stop.set()


def _pause(connection: Connection, study_id: int) -> timedelta:
    """Until the next reading."""
    since = now() - PATIENCE
    payments = (
        select(batches.c.id).filter_by(study_id=study_id, state="sent").where(batches.c.sent_at > since)
    )
    approvals = select(submissions).filter_by(study_id=study_id, status=records.AWAITING)
    approvals = approvals.where(submissions.c.approval_sent_at > since)
    if connection.scalar(select(payments.exists() | approvals.exists())):
        return AWAITING_EFFECT
    # These can go into a batch to paste at any time, so a late payment must be noticed soon.
    due_again = evidence.released(study_id).where(ledger.c.batch_id.is_(None))
    return OFTEN if connection.execute(due_again).first() else SELDOM


def _reschedule(connection: Connection, study_id: int, wait: timedelta, **values: object) -> None:
    row = update(prolific_connections).filter_by(study_id=study_id)
    connection.execute(row.values(due_at=now() + wait, leased_until=now(), **values))

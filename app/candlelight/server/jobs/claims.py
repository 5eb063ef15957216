"""How workers take analyses and hand them back. Work left by a crash is taken up when its lease runs out."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from sqlalchemy import ColumnElement, Update, insert, select, update

from candlelight.server.analyses.service import SOFTWARE, AnalysisStage
from candlelight.server.analyses.tables import analyses, analysis_files
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now

LEASE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
GAVE_UP = (
    f"The analysis was interrupted {MAX_ATTEMPTS} times. Its process may have run out of memory; "
    "the worker's log may say more."
)


@dataclass(frozen=True)
class Claim:
    id: int
    lease: str
    is_last_attempt: bool


@dataclass(frozen=True)
class Outcome:
    """Files and a headline, or an error."""

    fingerprint: str | None = None  # of the data as they were read
    files: Mapping[str, bytes] = field(default_factory=dict)
    headline: list[dict[str, Any]] | None = None
    error: str | None = None
    interrupted: bool = False  # the error may pass, so another attempt is worth making


def _claimable() -> ColumnElement[bool]:
    lapsed = (analyses.c.status == "running") & (analyses.c.lease_until <= now())
    return (analyses.c.status == "queued") | lapsed


def claim(db: Database, *, automatic: bool) -> Claim | None:
    """The oldest waiting analysis: a standing report, or else one that was asked for."""
    waiting = select(analyses.c.id, analyses.c.attempts).where(_claimable()).filter_by(automatic=automatic)
    # Looking first keeps an idle worker from ever taking SQLite's write lock.
    with db.read() as connection:
        candidates = connection.execute(waiting.order_by(analyses.c.id).limit(5)).all()
    for row in candidates:
        unchanged = update(analyses).where(_claimable()).filter_by(id=row.id, attempts=row.attempts)
        with db.write() as connection:
            if row.attempts >= MAX_ATTEMPTS:
                connection.execute(
                    unchanged.values(status="failed", error=GAVE_UP, lease=None, finished_at=now())
                )
                continue
            taken = Claim(row.id, secrets.token_hex(8), row.attempts + 1 == MAX_ATTEMPTS)
            start = unchanged.values(
                status="running",
                attempts=row.attempts + 1,
                lease=taken.lease,
                lease_until=now() + LEASE,
                progress=None,
                software=SOFTWARE,
                started_at=now(),
            )
            if connection.execute(start).rowcount:
                return taken
    return None


def _held(held: Claim) -> Update:
    return update(analyses).filter_by(id=held.id, lease=held.lease)


def renew(db: Database, held: Claim, stage: AnalysisStage | None) -> bool:
    """False if the analysis was cancelled, deleted or taken by another worker."""
    with db.write() as connection:
        renewal = _held(held).values(lease_until=now() + LEASE, progress=stage and stage.model_dump())
        return bool(connection.execute(renewal).rowcount)


def release(db: Database, held: Claim, *, counts: bool) -> None:
    """Back to the queue. A worker that is shutting down does not use up an attempt."""
    attempts = analyses.c.attempts - (0 if counts else 1)
    with db.write() as connection:
        connection.execute(_held(held).values(status="queued", lease=None, progress=None, attempts=attempts))


def finish(db: Database, held: Claim, outcome: Outcome) -> None:
    """Stores the whole outcome, unless the claim has been lost. Interrupted work goes back to the queue."""
    if outcome.interrupted and not held.is_last_attempt:
        release(db, held, counts=True)
        return
    ending = _held(held).values(
        status="failed" if outcome.error else "done",
        fingerprint=outcome.fingerprint or analyses.c.fingerprint,
        headline=outcome.headline,
        error=outcome.error,
        lease=None,
        progress=None,
        finished_at=now(),
    )
    files = [
        {"analysis_id": held.id, "name": name, "content": content} for name, content in outcome.files.items()
    ]
    with db.write() as connection:
        if connection.execute(ending).rowcount and files:
            connection.execute(insert(analysis_files), files)

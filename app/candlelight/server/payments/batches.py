"""Pays the ledger out. An entry is in one batch at a time, and stays there for good once that is paid."""

import csv
import io
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Select, case, distinct, func, insert, select, update

from candlelight.core.errors import Conflict, NotFound
from candlelight.core.wording import count
from candlelight.design.budget import PROLIFIC_HOURLY
from candlelight.design.payment import major_units, money
from candlelight.documents.tabular import inert
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.payments import dues
from candlelight.server.payments.dues import (
    OBSTACLES,
    BatchSelection,
    Due,
    DueGroup,
    Obstacle,
    Route,
    ScreenOuts,
)
from candlelight.server.payments.prolific_lines import prolific_lines
from candlelight.server.payments.service import STATE
from candlelight.server.payments.tables import batches, ledger
from candlelight.server.platforms.channels import RECRUITERS
from candlelight.server.runs.tables import identities, runs
from candlelight.server.studies.access import require
from candlelight.server.studies.tables import links

PEOPLE_PER_BATCH = 200  # Prolific's limit for one bulk bonus
Outcome = Literal["paid", "withdrawn"]
BatchState = Literal["made", "prepared", "sent", Outcome]
# The states from which the researcher can end a batch in each way.
_MARKABLE: dict[Outcome, tuple[BatchState, ...]] = {
    "paid": ("made", "sent"),
    "withdrawn": ("made", "prepared"),
}


class Batch(BaseModel):
    id: int
    route: Route
    currency: str
    prolific_study: str = Field(description="Its id on Prolific. Empty where that is not known.")
    obstacle: Obstacle = Field(description="Why people from Prolific are on this sheet. Otherwise empty.")
    people: int = Field(description="Not counting any who have since been erased. 0 once it is withdrawn.")
    amount: int = Field(description="In minor units, as it was made.")
    created_at: datetime
    created_by: str | None = Field(description="Null for a batch from Candlelight 1.0.0.")
    state: BatchState = Field(
        description="`made` is to be paid by hand. `prepared` is to be paid through a Prolific token, and is "
        "then `sent` until Prolific's records show it."
    )
    marked_at: datetime | None = Field(description="When it was marked as paid or withdrawn.")
    marked_by: str | None
    total: int | None = Field(description="With Prolific's fees, if it is paid through a token.")
    sent_at: datetime | None
    answered: bool | None = Field(description="Whether Prolific confirmed that it got the request to pay.")

    @property
    def name(self) -> str:
        """As pages and messages call it."""
        return f"{'Prolific batch' if self.route == 'prolific' else 'Receipt sheet'} {self.id}"


class Batches(BaseModel):
    due: list[Due]
    screen_outs: list[ScreenOuts]
    made: list[Batch]


class Line(BaseModel):
    reference: str
    entry: str = Field(description="The way that they came, such as prolific, personal or seat.")
    person: str | None = Field(description="The recruiter's id, or the personal link's label, while linked.")
    seat: str | None
    ended_at: datetime | None
    fee: int
    bonus: int
    adjustment: int
    total: int

    @property
    def who(self) -> str:
        """Seats, links and SONA codes are all numbers, so each is named for what it is."""
        if self.seat:
            return f"Seat {self.seat}"
        kind = RECRUITERS[self.entry].title if self.entry in RECRUITERS else "Link"
        return f"{kind} {self.person}" if self.person else ""


class Contents(Batch):
    lines: list[Line]

    @property
    def fault(self) -> str | None:
        """Why Prolific must not be given this batch. Only one from format 0001 can have a fault."""
        if self.route != "prolific" or self.state != "made":
            return None
        if self.currency not in PROLIFIC_HOURLY:
            return OBSTACLES["currency"]
        ids = [RECRUITERS["prolific"].person_id(line.person) for line in self.lines if line.person]
        if None in ids or len(set(ids)) < len(ids):
            return "It holds an id that is not a Prolific id, or the same id twice."
        return None

    def as_file(self) -> bytes:
        """For Prolific, `id,amount` lines in major units with no header. A sheet's CSV has more."""
        if self.state == "withdrawn":
            raise Conflict(f"{self.name} was withdrawn, so there is nothing to pay from it.")
        if self.state in ("prepared", "sent") or self.sent_at:
            raise Conflict(f"{self.name} is paid through the token. Pasting it too would pay people twice.")
        if self.fault:
            raise Conflict(f"{self.name} cannot be paid. {self.fault} Withdraw it, and make a new one.")
        if self.route == "prolific":
            return self.bonus_lines().encode()
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        writer.writerow(["reference", "person", "seat", "amount", "currency", "entry"])
        for line in self.lines:
            who = [line.reference, inert(line.person), inert(line.seat)]
            writer.writerow([*who, self._major(line), self.currency, line.entry])
        return out.getvalue().encode()

    def bonus_lines(self) -> str:
        """As Prolific's bulk bonus form and its API take them."""
        spelling = RECRUITERS["prolific"].spelling
        return "".join(f"{spelling(line.person)},{self._major(line)}\n" for line in self.lines if line.person)

    def _major(self, line: Line) -> str:
        return f"{major_units(line.total, self.currency):f}"


class Made(Contents):
    remaining: int = Field(description="People of the same group who did not fit, and need another batch.")

    @property
    def summary(self) -> str:
        """What was made, and who was left for the next batch."""
        made = f"{self.name} holds {money(self.amount, self.currency)} for {_people(self.people)}."
        more = f" It is full, so make another batch for the other {_people(self.remaining)}."
        return made + more if self.remaining else made


def listed(db: Database, actor: Actor, slug: str) -> Batches:
    """What is due, and the batches so far, the latest first."""
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        made = _batches(study.id).order_by(batches.c.id.desc())
        return Batches(
            due=dues.due(connection, study.id),
            screen_outs=dues.screen_outs(connection, study.id),
            made=[Batch(**row._mapping) for row in connection.execute(made)],
        )


def create(db: Database, actor: Actor, slug: str, route: Route, **narrowing: str | None) -> Made:
    """A batch for the first 200 people of one group. `narrowing` has further fields of a `BatchSelection`."""
    selection = BatchSelection.model_validate({"route": route, **narrowing})
    with db.write() as connection:
        # The lock also holds off adjustments, which could make a line negative.
        study = require(connection, actor, slug, "editor", lock=True)
        group, owed = group_due(connection, study.id, selection)
        # In Prolific's records, a pasted bonus could pass for one that was sent and never paid.
        people = set(owed[:PEOPLE_PER_BATCH] if group.route == "prolific" else ())
        lines = prolific_lines(connection, study.id)
        if sent := next((x.batch_id for x in lines if x.state == "sent" and x.run_id in people), None):
            raise Conflict(
                f"Some of these people are in Prolific batch {sent}, which was sent but is not yet marked as "
                "paid. Make their next batch once that one is settled."
            )
        return fill(connection, actor, study.id, group, owed, "made")


def on_their_way(study_id: int) -> Select[Any]:
    """The ids of the study's batches that were sent to Prolific, and of which the outcome is not known."""
    return select(batches.c.id).filter_by(study_id=study_id, state="sent").order_by(batches.c.id)


def group_due(connection: Connection, study_id: int, selection: BatchSelection) -> tuple[DueGroup, list[int]]:
    """The first group that fits `selection`, and the runs in it."""
    owed = dues.owed(connection, study_id)
    group = next(filter(selection.fits, owed), None)
    if group is None:
        others = " Other payments are still due: see the list of what is due." if owed else ""
        raise Conflict(
            f"Nobody is owed anything in that way.{others} Earlier batches can be downloaded again."
        )
    return group, list(owed[group])


def fill(
    connection: Connection, actor: Actor, study_id: int, group: DueGroup, people: list[int], state: BatchState
) -> Made:
    """A new batch in `state`, with what is due to the first 200 of `people`. Lock the study first."""
    added = insert(batches).values(study_id=study_id, created_by=actor.email, state=state, **group._asdict())
    batch_id = connection.execute(added.returning(batches.c.id)).scalar_one()
    theirs = update(ledger).where(ledger.c.run_id.in_(people[:PEOPLE_PER_BATCH]), STATE == "due")
    amounts = connection.scalars(theirs.values(batch_id=batch_id).returning(ledger.c.amount)).all()
    connection.execute(update(batches).filter_by(id=batch_id).values(amount=sum(amounts)))
    batch = contents_of(connection, study_id, batch_id)
    audit.record(connection, actor, "Made a payment batch", study_id, _detail(batch))
    return Made(**dict(batch), remaining=len(people[PEOPLE_PER_BATCH:]))


def mark(db: Database, actor: Actor, slug: str, batch_id: int, outcome: Outcome) -> Contents:
    """Records that a batch was paid, or withdraws it so that its payments are due again. Both are final."""
    with db.write() as connection:
        study = require(connection, actor, slug, "editor", lock=True)
        batch = contents_of(connection, study.id, batch_id)
        if batch.state == outcome:
            return batch
        if batch.marked_at:
            raise Conflict(f"{batch.name} was marked as {batch.state} by {batch.marked_by}, which is final.")
        if batch.state not in _MARKABLE[outcome]:
            done = "has been" if batch.state == "sent" else "has not been"
            raise Conflict(f"{batch.name} {done} sent to Prolific, so it cannot be marked as {outcome}.")
        marked = {"state": outcome, "marked_at": now(), "marked_by": actor.email}
        connection.execute(update(batches).filter_by(id=batch_id).values(marked))
        if outcome == "withdrawn":
            connection.execute(update(ledger).filter_by(batch_id=batch_id).values(batch_id=None))
        audit.record(connection, actor, f"Marked a payment batch as {outcome}", study.id, _detail(batch))
        return contents_of(connection, study.id, batch_id)


def contents(db: Database, actor: Actor, slug: str, batch_id: int) -> Contents:
    """It names people, so viewers may not see it."""
    with db.read() as connection:
        return contents_of(connection, require(connection, actor, slug, "editor").id, batch_id)


def _people(number: int) -> str:
    return count(number, "person", "people")


def _detail(batch: Batch) -> str:
    return f"Batch {batch.id}: {money(batch.amount, batch.currency)} for {_people(batch.people)}"


def _batches(study_id: int) -> Select[Any]:
    people = select(func.count(distinct(ledger.c.run_id))).where(ledger.c.batch_id == batches.c.id)
    return select(batches, people.scalar_subquery().label("people")).where(batches.c.study_id == study_id)


def contents_of(connection: Connection, study_id: int, batch_id: int) -> Contents:
    """`contents`, for a caller that has checked access."""
    batch = connection.execute(_batches(study_id).where(batches.c.id == batch_id)).first()
    if batch is None:
        raise NotFound(f"This study has no payment batch {batch_id}.")
    recruited = select(identities.c.person).where(identities.c.run_id == runs.c.id).scalar_subquery()
    invited = (
        select(links.c.label)
        .where(links.c.run_id.in_([runs.c.id, runs.c.earlier_id]), links.c.kind == "personal")
        .order_by(links.c.run_id.desc())  # in a follow-up, their own link or else that of the session before
        .limit(1)
        .scalar_subquery()
    )
    parts = [
        func.sum(case((ledger.c.kind == kind, ledger.c.amount), else_=0)).label(kind)
        for kind in ("fee", "bonus", "adjustment")
    ]
    lines = (
        select(
            *runs.c["reference", "entry", "seat", "ended_at"],
            func.coalesce(recruited, invited).label("person"),
            *parts,
        )
        .add_columns(func.sum(ledger.c.amount).label("total"))
        .join_from(runs, ledger)
        .where(ledger.c.batch_id == batch_id)
        .group_by(runs.c.id)
        .order_by(runs.c.id)
    )
    return Contents(**batch._mapping, lines=[Line(**row._mapping) for row in connection.execute(lines)])

"""Pays the ledger out. An entry joins one batch, for good, so no two files hold the same payment."""

import csv
import io
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Select, case, distinct, func, insert, select, update

from candlelight.core.errors import Conflict, NotFound
from candlelight.core.tabular import inert
from candlelight.core.wording import count
from candlelight.db.database import Database
from candlelight.db.tables.payments import batches, ledger
from candlelight.db.tables.runs import identities, runs
from candlelight.db.tables.studies import links
from candlelight.design.payment import major_units
from candlelight.services import audit
from candlelight.services.access import Actor, require
from candlelight.services.payments import money

Route = Literal["prolific", "sheet"]
PEOPLE_PER_BATCH = 200  # Prolific's limit for one bulk bonus


class Batch(BaseModel):
    id: int
    route: Route
    currency: str
    people: int = Field(description="Not counting any who have since been erased.")
    amount: int = Field(description="In minor units, as it was made.")
    created_at: datetime


class Due(BaseModel):
    """What the next batches would hold."""

    route: Route
    currency: str
    people: int
    amount: int


class Batches(BaseModel):
    due: list[Due]
    made: list[Batch]


class Line(BaseModel):
    reference: str
    person: str | None = Field(description="The recruiter's id, or the personal link's label, while linked.")
    seat: str | None
    ended_at: datetime | None
    fee: int
    bonus: int
    adjustment: int
    total: int


class Contents(Batch):
    lines: list[Line]

    def as_file(self) -> bytes:
        """For Prolific, `id,amount` lines in major units with no header. A sheet's CSV has more."""
        out = io.StringIO()
        writer = csv.writer(out, lineterminator="\n")
        if self.route == "sheet":
            writer.writerow(["reference", "person", "seat", "amount", "currency"])
        for line in self.lines:
            amount = f"{major_units(line.total, self.currency):f}"
            if self.route == "sheet":
                writer.writerow([line.reference, inert(line.person), inert(line.seat), amount, self.currency])
            elif line.person:
                writer.writerow([line.person, amount])
        return out.getvalue().encode()


def listed(db: Database, actor: Actor, slug: str) -> Batches:
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        owed = _owed(study.id).subquery()
        kinds = owed.c["route", "currency"]
        due = select(*kinds, func.count().label("people"), func.sum(owed.c.amount).label("amount"))
        made = _made().where(batches.c.study_id == study.id).order_by(batches.c.id.desc())
        return Batches(
            due=[Due(**row._mapping) for row in connection.execute(due.group_by(*kinds).order_by(*kinds))],
            made=[Batch(**row._mapping) for row in connection.execute(made)],
        )


def create(db: Database, actor: Actor, slug: str, route: Route) -> Contents:
    """For the first 200 who are owed something in one currency."""
    with db.write() as connection:
        # The lock also holds off adjustments, which could make a line negative.
        study = require(connection, actor, slug, "editor", lock=True)
        owed = connection.execute(_owed(study.id).where(ledger.c.route == route)).all()
        if not owed:
            raise Conflict("Nobody is owed anything in that way. Earlier batches can be downloaded again.")
        currency = owed[0].currency
        people = [row.run_id for row in owed if row.currency == currency][:PEOPLE_PER_BATCH]
        added = insert(batches).values(study_id=study.id, route=route, currency=currency)
        batch_id = connection.execute(added.returning(batches.c.id)).scalar_one()
        theirs = update(ledger).where(ledger.c.run_id.in_(people)).filter_by(route=route, batch_id=None)
        connection.execute(theirs.values(batch_id=batch_id))
        batch = _contents(connection, study.id, batch_id)
        detail = (
            f"Batch {batch_id}: {money(batch.amount, currency)} for {count(batch.people, 'person', 'people')}"
        )
        audit.record(connection, actor, "Made a payment batch", study.id, detail)
        return batch


def contents(db: Database, actor: Actor, slug: str, batch_id: int) -> Contents:
    """It names people, so viewers may not see it."""
    with db.read() as connection:
        return _contents(connection, require(connection, actor, slug, "editor").id, batch_id)


def _owed(study_id: int) -> Select[Any]:
    """A row per person who can be paid. Prolific can pay only someone whose id is still known."""
    reachable = (ledger.c.route == "sheet") | (
        (ledger.c.route == "prolific") & identities.c.run_id.is_not(None)
    )
    return (
        select(*ledger.c["run_id", "route", "currency"], func.sum(ledger.c.amount).label("amount"))
        .outerjoin(identities, identities.c.run_id == ledger.c.run_id)
        .where(
            ledger.c.study_id == study_id,
            ledger.c.batch_id.is_(None),
            ledger.c.run_id.is_not(None),
            reachable,
        )
        .group_by(*ledger.c["run_id", "route", "currency"])
        .having(func.sum(ledger.c.amount) > 0)
        .order_by(ledger.c.run_id)
    )


def _made() -> Select[Any]:
    people, amount = func.count(distinct(ledger.c.run_id)), func.sum(ledger.c.amount)
    query = select(batches, people.label("people"), amount.label("amount"))
    return query.join(ledger, ledger.c.batch_id == batches.c.id).group_by(batches.c.id)


def _contents(connection: Connection, study_id: int, batch_id: int) -> Contents:
    batch = connection.execute(
        _made().where(batches.c.study_id == study_id, batches.c.id == batch_id)
    ).first()
    if batch is None:
        raise NotFound(f"This study has no payment batch {batch_id}.")
    recruited = select(identities.c.person).where(identities.c.run_id == runs.c.id).scalar_subquery()
    invited = (
        select(links.c.label).where(links.c.run_id == runs.c.id, links.c.kind == "personal").scalar_subquery()
    )
    parts = [
        func.sum(case((ledger.c.kind == kind, ledger.c.amount), else_=0)).label(kind)
        for kind in ("fee", "bonus", "adjustment")
    ]
    lines = (
        select(
            *runs.c["reference", "seat", "ended_at"],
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

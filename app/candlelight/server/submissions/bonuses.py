"""Pays a batch of bonuses through Prolific's API, at most once.

A batch is `prepared`, with Prolific's price. It is stored as `sent` before the one call that pays it,
which is never repeated. Only Prolific's records, or the researcher, then say that it is `paid`.
"""

from datetime import timedelta

from sqlalchemy import Connection, select, update

from candlelight.core.errors import Conflict
from candlelight.core.wording import count, listing
from candlelight.design.payment import money
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.payments import batches as batching
from candlelight.server.payments import dues
from candlelight.server.payments.batches import Contents, Made
from candlelight.server.payments.prolific_lines import prolific_lines
from candlelight.server.payments.tables import batches, ledger
from candlelight.server.runs.tables import runs
from candlelight.server.studies.access import require
from candlelight.server.submissions import connection as connections
from candlelight.server.submissions import evidence, reading
from candlelight.server.submissions.prolific import TIMEOUT_SECONDS, NoAnswer, Refused
from candlelight.server.submissions.tables import submissions

# Prolific says that it pays "in the following minutes", but sets no limit and cannot be told to stop.
RELEASE_AFTER = timedelta(hours=24)
_IN_FLIGHT = timedelta(seconds=3 * TIMEOUT_SECONDS)
_UNKNOWN = "Prolific has no submission by {} in the connected studies."
_WAITING = (
    "An earlier batch for {} is not yet marked as paid, here or in a study that shares the Prolific study."
)
_PAID_BEFORE = (
    "Prolific shows a bonus for {} that is not recorded here, so this one may have been paid already."
)


class PreparedBatch(Made):
    left_out: list[str]  # sentences on who is owed a bonus, but cannot safely be paid in this way


def prepare(
    db: Database, actor: Actor, slug: str, currency: str | None, prolific_study: str | None
) -> PreparedBatch:
    """A batch for up to 200 people of one group that is due, priced by Prolific. Nothing is paid."""
    study_id = reading.read_now(db, actor, slug)
    selection = dues.BatchSelection(route="prolific", currency=currency, prolific_study=prolific_study)
    with db.write() as connection:
        require(connection, actor, slug, "editor", lock=True)
        group, owed = batching.group_due(connection, study_id, selection)
        doubts = _doubts(connection, study_id, owed)
        left_out = _in_words(connection, doubts)
        listed = select(*submissions.c["run_id", "prolific_study"]).filter_by(study_id=study_id)
        studies = {row.run_id: row.prolific_study for row in connection.execute(listed)}
        if not (payable := [run_id for run_id in owed if run_id not in doubts]):
            raise Conflict(" ".join(["Nothing can be paid through the token.", *left_out]))
        group = group._replace(prolific_study=studies[payable[0]])  # Prolific's word, over the link's
        payable = [run_id for run_id in payable if studies[run_id] == group.prolific_study]
        batch = batching.fill(connection, actor, study_id, group, payable, "prepared")
    try:
        price = _priced(db, study_id, batch)
    except Conflict:
        batching.mark(db, actor, slug, batch.id, "withdrawn")
        raise
    with db.write() as connection:
        connection.execute(update(batches).filter_by(id=batch.id).values(price))
    return PreparedBatch(**dict(batch) | {"total": price["total"]}, left_out=left_out)


def _priced(db: Database, study_id: int, batch: Contents) -> dict[str, object]:
    with connections.client(db, study_id)[0] as prolific:
        theirs = prolific.study(batch.prolific_study).currency_code
        if theirs not in (None, batch.currency):
            raise Conflict(f"The bonuses are in {batch.currency}, but the Prolific study pays in {theirs}.")
        bulk = prolific.set_up_bonuses(batch.prolific_study, batch.bonus_lines())
    if bulk.amount not in (None, batch.amount) or bulk.total_amount < batch.amount:
        raise Conflict("Prolific read the bonuses as another amount, so nothing was paid.")
    return {"bulk_bonus": bulk.id, "total": bulk.total_amount}


def pay(db: Database, actor: Actor, slug: str, batch_id: int, total: int) -> Contents:
    """Has Prolific pay a prepared batch. `total` is the price that the researcher saw, in minor units."""
    study_id = _read_for(db, actor, slug, batch_id)
    this = update(batches).filter_by(id=batch_id, study_id=study_id)
    with connections.client(db, study_id)[0] as prolific:
        with db.write() as connection:
            require(connection, actor, slug, "editor", lock=True)
            batch = batching.contents_of(connection, study_id, batch_id)
            _require_payable(connection, study_id, batch, total)
            sent = this.values(state="sent", sent_at=now(), answered=False).returning(batches.c.bulk_bonus)
            bulk_bonus = connection.execute(sent).scalar_one()
            reading.read_soon(connection, study_id)
            detail = f"Batch {batch_id}: {money(total, batch.currency)} with fees"
            audit.record(connection, actor, "Sent a payment batch to Prolific", study_id, detail)
        try:
            prolific.pay(bulk_bonus)
        except NoAnswer:
            return batching.contents(db, actor, slug, batch_id)
        except Refused as refusal:
            with db.write() as connection:
                connection.execute(this.filter_by(state="sent").values(state="prepared", sent_at=None))
                audit.record(connection, actor, "Prolific refused a payment batch", study_id, detail)
            raise Refused(f"Nothing was paid. {refusal}") from None
    with db.write() as connection:
        connection.execute(this.values(answered=True))
        return batching.contents_of(connection, study_id, batch_id)


def _read_for(db: Database, actor: Actor, slug: str, batch_id: int) -> int:
    """Reads Prolific's records, if the study has this batch. Returns the study's id."""
    batching.contents(db, actor, slug, batch_id)
    return reading.read_now(db, actor, slug)


def _require_payable(connection: Connection, study_id: int, batch: Contents, total: int) -> None:
    if batch.state != "prepared":
        how = "is for pasting by hand" if batch.state == "made" else f"was already {batch.state}"
        raise Conflict(f"{batch.name} {how}, so it was not sent.")
    if total != batch.total:
        raise Conflict(f"{batch.name} does not have that total, so it was not sent.")
    again = "Nothing was paid. Cancel this batch, and make a new one."
    if sum(line.total for line in batch.lines if line.person) != batch.amount:
        raise Conflict(f"Someone in this batch has been erased or unlinked. {again}")
    people = list(evidence.arrivals(connection, study_id, batch.id))
    if doubts := _in_words(connection, _doubts(connection, study_id, people, batch.id)):
        raise Conflict(" ".join([*doubts, again]))
    # Prolific takes no concurrent payments, and several studies may share one account.
    others = select(batches.c.id).filter_by(state="sent", answered=False)
    if connection.execute(others.where(batches.c.sent_at > now() - _IN_FLIGHT)).first():
        raise Conflict("Another batch is on its way to Prolific. Nothing was paid, so try again in a minute.")


def release_unpaid(db: Database, actor: Actor, slug: str, batch_id: int) -> Contents:
    """Ends a batch that was sent long ago: whoever Prolific shows no payment for is due again."""
    study_id = _read_for(db, actor, slug, batch_id)
    with db.write() as connection:
        require(connection, actor, slug, "editor", lock=True)
        batch = batching.contents_of(connection, study_id, batch_id)
        if batch.state != "sent" or batch.sent_at is None:
            raise Conflict(f"{batch.name} is {batch.state}, so nothing was changed.")
        if now() - batch.sent_at < RELEASE_AFTER:
            raise Conflict("Prolific may still pay this batch. Wait until 24 hours after it was sent.")
        if batch.prolific_study not in getattr(
            connections.stored(connection, study_id), "prolific_studies", ()
        ):
            raise Conflict(
                f"Connect the Prolific study {batch.prolific_study} first, so that its records can be read."
            )
        arrived = evidence.arrivals(connection, study_id, batch_id)
        if arrived.keys() - evidence.unaccounted(connection, study_id).keys():
            raise Conflict("Prolific's records do not cover everyone in this batch, so nothing was changed.")
        unpaid = [run_id for run_id, shown in arrived.items() if not shown]
        theirs = update(ledger).filter_by(batch_id=batch_id).values(batch_id=None, released_from=batch_id)
        if any(arrived.values()):
            connection.execute(theirs.where(ledger.c.run_id.in_(unpaid)))
            evidence.mark_paid(connection, actor, batch_id, total=None)
        else:
            connection.execute(theirs)
            withdrawn = {"state": "withdrawn", "marked_at": now(), "marked_by": actor.email}
            connection.execute(update(batches).filter_by(id=batch_id).values(withdrawn))
        reading.read_soon(connection, study_id)
        detail = f"Batch {batch_id}: {count(len(unpaid), 'person', 'people')}"
        audit.record(connection, actor, "Made bonuses that Prolific did not pay due again", study_id, detail)
        return batching.contents_of(connection, study_id, batch_id)


def _doubts(connection: Connection, study_id: int, people: list[int], own_batch: int = 0) -> dict[int, str]:
    """Why each of `people` must not be paid through the API, for those who must not."""
    extra = evidence.unaccounted(connection, study_id)
    lines = prolific_lines(connection, study_id)
    waiting = {line.run_id for line in lines if line.state != "paid" and line.batch_id != own_batch}
    causes = {
        run_id: _UNKNOWN if run_id not in extra else _WAITING if run_id in waiting else _PAID_BEFORE
        for run_id in people
    }
    return {run_id: cause for run_id, cause in causes.items() if cause != _PAID_BEFORE or extra[run_id]}


def _in_words(connection: Connection, doubts: dict[int, str]) -> list[str]:
    sentences = []
    for cause in dict.fromkeys(doubts.values()):
        people = [run_id for run_id, own in doubts.items() if own == cause]
        names = list(connection.scalars(select(runs.c.reference).where(runs.c.id.in_(people[:5]))))
        sentences.append(
            cause.format(listing(sorted(names) + [f"{len(people) - 5:,} more"] * (len(people) > 5)))
        )
    return sentences

"""What Prolific's records show of the bonuses in our ledger."""

from collections import Counter
from typing import Any

from sqlalchemy import Connection, Select, func, select, update

from candlelight.core.wording import count
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.db.schema import now
from candlelight.server.payments.batches import on_their_way
from candlelight.server.payments.prolific_lines import prolific_lines
from candlelight.server.payments.tables import batches, ledger
from candlelight.server.submissions.tables import submissions

RECORDS = Actor(None, "Prolific's records")  # as the audit log and a batch name it


def unaccounted(connection: Connection, study_id: int) -> dict[int, Counter[int]]:
    """For each run that Prolific knows: the bonuses that it has paid, less those recorded as paid here."""
    theirs = select(*submissions.c["run_id", "bonuses"]).where(
        submissions.c.study_id == study_id,
        submissions.c.run_id.is_not(None),
        submissions.c.bonuses.is_not(None),
    )
    found = {run_id: Counter[int](bonuses) for run_id, bonuses in connection.execute(theirs)}
    for line in prolific_lines(connection, study_id):
        if line.state == "paid" and line.run_id in found:
            found[line.run_id] -= Counter([line.amount])
    return found


def arrivals(connection: Connection, study_id: int, batch_id: int) -> dict[int, bool]:
    """For each run in a batch that was sent, whether Prolific shows its payment."""
    extra = unaccounted(connection, study_id)
    lines = (
        select(ledger.c.run_id, func.sum(ledger.c.amount))
        .where(ledger.c.batch_id == batch_id, ledger.c.run_id.is_not(None))
        .group_by(ledger.c.run_id)
    )
    return {run_id: int(amount) in extra.get(run_id, ()) for run_id, amount in connection.execute(lines)}


def confirm_batches(connection: Connection, study_id: int) -> None:
    """Marks as paid each batch that was sent, once Prolific shows all of its payments."""
    for batch_id in connection.scalars(on_their_way(study_id)).all():
        if (arrived := arrivals(connection, study_id, batch_id)) and all(arrived.values()):
            mark_paid(connection, RECORDS, batch_id)
            audit.record(connection, RECORDS, "Marked a payment batch as paid", study_id, f"Batch {batch_id}")


def confirm_late_payments(connection: Connection, study_id: int) -> None:
    """Puts a bonus that was made due again back into its batch, if Prolific has paid it after all."""
    if not (due := connection.execute(released(study_id).where(ledger.c.batch_id.is_(None))).all()):
        return
    extra, late = _unexplained(connection, study_id), Counter[int]()
    for run_id, batch_id, amount in due:
        if int(amount) in extra.get(run_id, ()):
            entries = update(ledger).filter_by(run_id=run_id, released_from=batch_id, batch_id=None)
            connection.execute(entries.values(batch_id=batch_id, released_from=None))
            late[batch_id] += 1
    for batch_id, people in late.items():
        mark_paid(connection, RECORDS, batch_id, total=None)
        detail = f"Batch {batch_id}: {count(people, 'person', 'people')}"
        audit.record(connection, RECORDS, "Recorded bonuses that Prolific paid late", study_id, detail)


def paid_twice(connection: Connection, study_id: int) -> dict[int, list[int]]:
    """By run, each bonus that Prolific shows more often than it was owed."""
    ours = {
        (line.run_id, line.amount) for line in prolific_lines(connection, study_id) if line.state == "paid"
    }
    # One that was released may have been paid again together with an adjustment.
    paid_again = released(study_id).join(batches).where(batches.c.state == "paid")
    ours |= {(run_id, int(amount)) for run_id, _, amount in connection.execute(paid_again)}
    return {
        run_id: repeats
        for run_id, extra in _unexplained(connection, study_id).items()
        if (repeats := [amount for amount in extra.elements() if (run_id, amount) in ours])
    }


def released(study_id: int) -> Select[*tuple[Any, ...]]:
    """The run, the batch and the amount of each bonus that was made due again."""
    line = ledger.c["run_id", "released_from"]
    own = (ledger.c.study_id == study_id) & ledger.c.released_from.is_not(None) & ledger.c.run_id.is_not(None)
    return select(*line, func.sum(ledger.c.amount)).where(own).group_by(*line)


def mark_paid(connection: Connection, actor: Actor, batch_id: int, **values: object) -> None:
    """Marks the batch as paid, with the entries that it now holds. `values` are further columns to set."""
    amount = select(func.sum(ledger.c.amount)).filter_by(batch_id=batch_id).scalar_subquery()
    marked = {"state": "paid", "marked_at": now(), "marked_by": actor.email, "amount": amount}
    connection.execute(update(batches).filter_by(id=batch_id).values(marked | values))


def _unexplained(connection: Connection, study_id: int) -> dict[int, Counter[int]]:
    """`unaccounted`, less what may come from a batch that is being paid."""
    found = unaccounted(connection, study_id)
    for line in prolific_lines(connection, study_id):
        if line.state in ("made", "sent") and line.run_id in found:
            found[line.run_id] -= Counter([line.amount])
    return found

"""Every line of a Prolific batch that pays one of a study's submissions.

Prolific records a bonus with the submission, and gives no sign of the batch that it came from. Several
studies can share one Prolific study, and so a submission. Their lines must then be counted together.
"""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from candlelight.server.payments.tables import batches, ledger
from candlelight.server.runs.tables import identities


class ProlificLine(NamedTuple):
    run_id: int  # in the study that was asked about
    batch_id: int  # of any study
    state: str  # the batch's
    amount: int


def prolific_lines(connection: Connection, study_id: int) -> list[ProlificLine]:
    """The lines for the study's runs, whichever study made the batch."""
    own, paid = identities.alias(), identities.alias()
    same_submission = (
        (own.c.run_id == paid.c.run_id)
        | (own.c.submission == paid.c.submission)
        | (own.c.recruiter_study == paid.c.recruiter_study)
    )
    query = (
        select(own.c.run_id, batches.c.id, batches.c.state, func.sum(ledger.c.amount))
        .join_from(batches, ledger)
        .join(paid, paid.c.run_id == ledger.c.run_id)
        .join(own, (own.c.recruiter == paid.c.recruiter) & (own.c.person == paid.c.person))
        .where(batches.c.route == "prolific", own.c.study_id == study_id, same_submission)
        .group_by(own.c.run_id, batches.c.id)
        .order_by(batches.c.id)
    )
    lines = connection.execute(query)
    return [ProlificLine(run_id, batch_id, state, int(amount)) for run_id, batch_id, state, amount in lines]

"""Whom to approve on the recruiter's site, and where its records and ours disagree."""

from collections import defaultdict
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, select

from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.payments.tables import ledger
from candlelight.server.runs.tables import identities, runs
from candlelight.server.studies.access import require
from candlelight.server.submissions import evidence
from candlelight.server.submissions.reading import PATIENCE
from candlelight.server.submissions.records import AWAITING, SUBMITTED
from candlelight.server.submissions.tables import submissions


class ApprovalList(BaseModel):
    """People who finished here, and whose submission is not known to be anything but awaiting review."""

    recruiter: str
    recruiter_study: str = Field(description="The recruiter's id for its listing. Empty if it is not known.")
    ids: list[str] = Field(description="The recruiter's ids of those who are not excluded.")
    excluded_ids: list[str] = Field(description="Those who finished, but are left out of the analyses.")
    submissions: int = Field(description="How many of them Prolific is known to hold for review.")


class Disagreement(BaseModel):
    kind: Literal["not_submitted", "not_finished"] = Field(
        description="Finished here but not submitted on Prolific; or submitted there with no finished run "
        "here."
    )
    reference: str | None = Field(description="Null if there is no run.")
    submission: str | None
    status: str | None = Field(description="On Prolific. Null if its records do not have the submission.")
    ending: str | None = Field(description="How the run ended here. Null if it has not, or there is none.")
    excluded: bool


class DoublePayment(BaseModel):
    """A bonus that Prolific has paid once more than it was owed."""

    reference: str
    amount: int = Field(description="In minor units.")
    currency: str


class SubmissionReview(BaseModel):
    to_approve: list[ApprovalList]
    approvals_pending: int = Field(description="Sent to Prolific, and not yet shown there as approved.")
    approved: int
    paid_twice: list[DoublePayment]
    disagreements: list[Disagreement] = Field(
        description="Empty until Prolific's submissions have been read."
    )


def review(db: Database, actor: Actor, slug: str) -> SubmissionReview:
    """It names people, so it is for editors."""
    with db.read() as connection:
        study_id = require(connection, actor, slug, "editor").id
        people = recruited(connection, study_id)
        strays = connection.execute(select(submissions).filter_by(study_id=study_id, run_id=None)).all()
        paid_twice = _paid_twice(connection, study_id)
    lists: defaultdict[tuple[str, str], list[Row[Any]]] = defaultdict(list)
    for person in filter(is_to_approve, people):
        lists[person.recruiter, person.prolific_study or person.recruiter_study or ""].append(person)
    known = bool(strays) or any(person.status for person in people)
    return SubmissionReview(
        to_approve=[
            ApprovalList(
                recruiter=recruiter,
                recruiter_study=listing,
                ids=[person.person for person in own if not person.exclusion],
                excluded_ids=[person.person for person in own if person.exclusion],
                submissions=sum(bool(person.prolific_study) for person in own),
            )
            for (recruiter, listing), own in sorted(lists.items())
        ],
        approvals_pending=sum(map(_is_pending, people)),
        approved=sum(person.status == "APPROVED" for person in people),
        paid_twice=paid_twice,
        disagreements=[
            *(_disagreement(person) for person in people if known and _disagrees(person)),
            *(
                Disagreement(kind="not_finished", reference=None, ending=None, excluded=False, **row._mapping)
                for row in strays
            ),
        ],
    )


def _paid_twice(connection: Connection, study_id: int) -> list[DoublePayment]:
    repeats = evidence.paid_twice(connection, study_id)
    named = select(runs.c.id, runs.c.reference, ledger.c.currency).join(ledger).where(runs.c.id.in_(repeats))
    return [
        DoublePayment(reference=run.reference, amount=amount, currency=run.currency)
        for run in connection.execute(named.distinct().order_by(runs.c.id))
        for amount in repeats[run.id]
    ]


def recruited(connection: Connection, study_id: int) -> list[Row[Any]]:
    """Each run that came from a recruiter, with its submission on Prolific where that is known."""
    query = (
        select(
            *runs.c["reference", "ending", "exclusion"],
            *identities.c["recruiter", "person", "recruiter_study"],
            identities.c.submission.label("named_submission"),
            *submissions.c["submission", "status", "prolific_study", "approval_sent_at"],
        )
        .select_from(identities.join(runs).outerjoin(submissions, submissions.c.run_id == runs.c.id))
        .where(identities.c.study_id == study_id)
        .order_by(runs.c.id)
    )
    return list(connection.execute(query))


def is_to_approve(person: Row[Any]) -> bool:
    """For a row of `recruited`. A status that says "still at work" may only be out of date."""
    unreviewed = person.status in (None, "RESERVED", "ACTIVE", AWAITING)
    return bool(person.ending == "done" and unreviewed and not _is_pending(person))


def _is_pending(person: Row[Any]) -> bool:
    sent = person.approval_sent_at
    return bool(person.status == AWAITING and sent and now() - sent < PATIENCE)


def _disagrees(person: Row[Any]) -> bool:
    if person.recruiter != "prolific" or person.status == "REJECTED":  # that was the researcher's decision
        return False
    return bool(person.ending == "done") != (person.status in SUBMITTED)


def _disagreement(person: Row[Any]) -> Disagreement:
    return Disagreement(
        kind="not_submitted" if person.ending == "done" else "not_finished",
        reference=person.reference,
        submission=person.submission or person.named_submission,
        status=person.status,
        ending=person.ending,
        excluded=bool(person.exclusion),
    )

"""Approvals, Prolific's submissions, and payment through a Prolific token. All of it is for editors."""

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field

from candlelight.server.accounts.api_guard import Caller
from candlelight.server.payments.batches import Contents
from candlelight.server.studies.api_guard import study_router
from candlelight.server.submissions import approvals, bonuses, connection, export_file, reading, review
from candlelight.server.web.dependencies import Db, RowId
from candlelight.server.web.limits import allow_body
from candlelight.server.web.shapes import Body

router = study_router("Submissions")


class Approval(approvals.ApprovalChoice, Body):
    fingerprint: str = Field(description="As the quote gave it.")


class ApprovalOutcome(Body):
    detail: str


class BonusGroup(Body):
    currency: str | None = None
    prolific_study: str | None = Field(
        None, description="As a group that is due has it. By default the first."
    )


class ConfirmedTotal(Body):
    total: int = Field(description="The batch's total with Prolific's fees, in minor units.")


@router.get("/submissions")
def review_submissions(db: Db, actor: Caller, slug: str) -> review.SubmissionReview:
    """The ids to approve with each recruiter, and where Prolific's records and ours disagree."""
    return review.review(db, actor, slug)


@router.put("/submissions/export")
async def upload_submissions(request: Request, db: Db, actor: Caller, slug: str) -> export_file.ExportSummary:
    """The body is the file that Prolific exports, of up to 32 MB. Those who left lose their places."""
    allow_body(request, export_file.LARGEST_BYTES)
    return await run_in_threadpool(export_file.upload, db, actor, slug, "the file", await request.body())


@router.get("/prolific")
def read_connection(db: Db, actor: Caller, slug: str) -> connection.ProlificConnection:
    """Whether the study has a token, and how the last reading went."""
    return connection.state(db, actor, slug)


@router.put("/prolific")
def connect(
    db: Db, actor: Caller, slug: str, asked: connection.NewConnection
) -> connection.ProlificConnection:
    """Saves the token, encrypted, once Prolific has accepted it."""
    connection.connect(db, actor, slug, asked)
    return connection.state(db, actor, slug)


@router.delete("/prolific", status_code=204)
def disconnect(db: Db, actor: Caller, slug: str) -> None:
    """Deletes the token."""
    connection.disconnect(db, actor, slug)


@router.post("/prolific/readings")
def read_submissions(db: Db, actor: Caller, slug: str) -> review.SubmissionReview:
    """Reads the submissions now, without waiting for the background."""
    reading.read_now(db, actor, slug)
    return review.review(db, actor, slug)


@router.post("/prolific/approval-quotes")
def quote_approval(
    db: Db, actor: Caller, slug: str, choice: approvals.ApprovalChoice
) -> approvals.ApprovalQuote:
    """How many would be approved, and the total with Prolific's fees. It approves nobody."""
    return approvals.quote(db, actor, slug, choice)


@router.post("/prolific/approvals", status_code=202)
def approve(db: Db, actor: Caller, slug: str, approval: Approval) -> ApprovalOutcome:
    """Approves exactly the people of a quote."""
    return ApprovalOutcome(detail=approvals.approve(db, actor, slug, approval, approval.fingerprint))


@router.post("/prolific/batches", status_code=201)
def prepare_bonuses(db: Db, actor: Caller, slug: str, group: BonusGroup) -> bonuses.PreparedBatch:
    """A batch of bonuses, with its `total` including Prolific's fees. It pays nobody."""
    return bonuses.prepare(db, actor, slug, group.currency, group.prolific_study)


@router.post("/prolific/batches/{batch_id}/pay", status_code=202)
def pay_bonuses(db: Db, actor: Caller, slug: str, batch_id: RowId, confirmed: ConfirmedTotal) -> Contents:
    """Sends the batch, once. A second call gets 409. The batch is `paid` when Prolific's records show it."""
    return bonuses.pay(db, actor, slug, batch_id, confirmed.total)


@router.post("/prolific/batches/{batch_id}/release")
def release_unpaid_bonuses(db: Db, actor: Caller, slug: str, batch_id: RowId) -> Contents:
    """From 24 hours after sending: whoever Prolific shows no payment for is due again."""
    return bonuses.release_unpaid(db, actor, slug, batch_id)

"""The ledger, adjustments, Prolific batches and receipt sheets."""

from typing import Annotated

from fastapi import Form, Request, Response

from candlelight.services import batches, payments
from candlelight.services.batches import Route
from candlelight.services.exclusions import Remark
from candlelight.services.payments import Adjustment, Amount, Key, money
from candlelight.web.dashboard.guard import SignedIn, study_router
from candlelight.web.dashboard.pages import redirect, render
from candlelight.web.dependencies import Db, PageNumber, RowId
from candlelight.web.downloads import batch_file

router = study_router()


@router.get("/payments")
def ledger(request: Request, db: Db, actor: SignedIn, slug: str, page: PageNumber = 1) -> Response:
    entries, batched = payments.entries(db, actor, slug, page), batches.listed(db, actor, slug)
    return render(request, "payments.html", ledger=entries, batches=batched, money=money)


@router.post("/participants/{reference}/adjust")
def adjust(
    request: Request,
    db: Db,
    actor: SignedIn,
    slug: str,
    reference: str,
    amount: Annotated[Amount, Form()],
    note: Annotated[Remark, Form()],
    key: Annotated[Key, Form()],
) -> Response:
    payments.adjust(db, actor, slug, reference, Adjustment(amount=amount, note=note, key=key))
    return redirect(request, f"/studies/{slug}/participants/{reference}", "The adjustment is in the ledger.")


@router.post("/payments/batches")
def create_batch(
    request: Request, db: Db, actor: SignedIn, slug: str, route: Annotated[Route, Form()]
) -> Response:
    return redirect(request, f"/studies/{slug}/payments/batches/{batches.create(db, actor, slug, route).id}")


@router.get("/payments/batches/{batch_id}")
def batch(request: Request, db: Db, actor: SignedIn, slug: str, batch_id: RowId) -> Response:
    return render(request, "batch.html", batch=batches.contents(db, actor, slug, batch_id), money=money)


@router.get("/payments/batches/{batch_id}/file")
def download_batch(db: Db, actor: SignedIn, slug: str, batch_id: RowId) -> Response:
    return batch_file(slug, batches.contents(db, actor, slug, batch_id))

"""The export page."""

from fastapi import Request, Response

from candlelight.services import exports
from candlelight.services.cohort import Runs
from candlelight.web.dashboard.guard import SignedIn, study_router
from candlelight.web.dashboard.pages import render
from candlelight.web.dependencies import Db
from candlelight.web.downloads import export_file

router = study_router()


@router.get("/export")
def export_page(request: Request, db: Db, actor: SignedIn, slug: str, runs: Runs | None = None) -> Response:
    offers = exports.offers(db, actor, slug, runs)
    return render(request, "export.html", offers=offers)


@router.get("/export/{format}")
def download(db: Db, actor: SignedIn, slug: str, format: str, runs: Runs = "real") -> Response:
    return export_file(exports.download(db, actor, slug, format, runs))

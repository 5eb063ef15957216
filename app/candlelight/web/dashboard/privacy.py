"""Finding a person, handing over or erasing their data, and unlinking identities."""

from typing import Annotated

from fastapi import Form, Request, Response

from candlelight.services import privacy
from candlelight.services.privacy import Clue
from candlelight.web.dashboard.guard import SignedIn, study_router
from candlelight.web.dashboard.pages import redirect, render
from candlelight.web.dependencies import Db
from candlelight.web.downloads import personal_file

router = study_router()


@router.get("/privacy")
def privacy_page(request: Request, db: Db, actor: SignedIn, slug: str) -> Response:
    return render(request, "privacy.html", ties=privacy.ties(db, actor, slug), found=None)


@router.post("/privacy")
def find(request: Request, db: Db, actor: SignedIn, slug: str, person: Annotated[Clue, Form()]) -> Response:
    found = privacy.find(db, actor, slug, person)
    if len(found) == 1:
        return redirect(request, f"/studies/{slug}/participants/{found[0].reference}")
    return render(request, "privacy.html", ties=privacy.ties(db, actor, slug), found=found)


@router.get("/participants/{reference}/data")
def download(db: Db, actor: SignedIn, slug: str, reference: str) -> Response:
    return personal_file(privacy.personal_data(db, actor, slug, reference))


@router.post("/participants/{reference}/erase")
def erase(request: Request, db: Db, actor: SignedIn, slug: str, reference: str) -> Response:
    privacy.erase(db, actor, slug, reference)
    return redirect(request, f"/studies/{slug}/participants", "The person's data are erased.")


@router.post("/privacy/unlink")
def unlink(request: Request, db: Db, actor: SignedIn, slug: str) -> Response:
    privacy.unlink(db, actor, slug)
    return redirect(request, f"/studies/{slug}/privacy", "All identities are unlinked.")

"""A study's team and its audit log."""

from typing import Annotated

from fastapi import Form, Request, Response

from candlelight.server.accounts.page_guard import SignedIn
from candlelight.server.actors import Role
from candlelight.server.dashboard.rendering import Typed, redirect
from candlelight.server.dashboard.shown_once import redirect_with_secret, render_with_secret
from candlelight.server.studies import team
from candlelight.server.studies.page_guard import study_router
from candlelight.server.web.dependencies import BaseUrl, Db, PageNumber, RowId

router = study_router()


@router.get("/team")
def team_page(request: Request, db: Db, actor: SignedIn, slug: str, page: PageNumber = 1) -> Response:
    return render_with_secret(
        request,
        "team.html",
        members=team.listed(db, actor, slug),
        invited=team.invited(db, actor, slug),
        log=team.audit_entries(db, actor, slug, page),
    )


@router.post("/team")
def grant(
    request: Request,
    db: Db,
    actor: SignedIn,
    base_url: BaseUrl,
    slug: str,
    email: Typed = "",
    role: Annotated[Role, Form()] = "viewer",
) -> Response:
    if link := team.grant(db, actor, base_url, slug, email, role).invitation:
        return redirect_with_secret(request, f"/studies/{slug}/team", link, email)
    return redirect(request, f"/studies/{slug}/team", f"{email} now has the role of {role}.")


@router.post("/team/invitations/{invitation_id}/withdraw")
def withdraw_invitation(
    request: Request, db: Db, actor: SignedIn, slug: str, invitation_id: RowId
) -> Response:
    team.withdraw_invitation(db, actor, slug, invitation_id)
    return redirect(request, f"/studies/{slug}/team", "The invitation is withdrawn.")


@router.post("/team/{account_id}/remove")
def remove(request: Request, db: Db, actor: SignedIn, slug: str, account_id: RowId) -> Response:
    team.remove(db, actor, slug, account_id)
    return redirect(
        request, "/" if account_id == actor.id else f"/studies/{slug}/team", "Removed from the team."
    )

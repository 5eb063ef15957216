"""A study's team and its audit log."""

from candlelight.server.accounts import audit
from candlelight.server.accounts.api_guard import Caller
from candlelight.server.actors import Role
from candlelight.server.db.paging import Page
from candlelight.server.studies import team
from candlelight.server.studies.api_guard import study_router
from candlelight.server.web.dependencies import BaseUrl, Db, PageNumber, RowId
from candlelight.server.web.shapes import Body

router = study_router("Team")


class Membership(Body):
    email: str
    role: Role


@router.get("/team")
def list_team(db: Db, actor: Caller, slug: str) -> list[team.Member]:
    """Everyone who can see the study."""
    return team.listed(db, actor, slug)


@router.post("/team")
def give_role(db: Db, actor: Caller, base_url: BaseUrl, slug: str, body: Membership) -> team.Grant:
    """For owners. An owner who is an administrator can also name someone who has no account yet."""
    return team.grant(db, actor, base_url, slug, body.email, body.role)


@router.delete("/team/{account_id}", status_code=204)
def remove_from_team(db: Db, actor: Caller, slug: str, account_id: RowId) -> None:
    """For owners. The last owner cannot be removed."""
    team.remove(db, actor, slug, account_id)


@router.get("/invitations")
def list_team_invitations(db: Db, actor: Caller, slug: str) -> list[team.Invitee]:
    """Those who will join the team when they accept their invitation."""
    return team.invited(db, actor, slug)


@router.delete("/invitations/{invitation_id}", status_code=204)
def withdraw_team_invitation(db: Db, actor: Caller, slug: str, invitation_id: RowId) -> None:
    """For owners."""
    team.withdraw_invitation(db, actor, slug, invitation_id)


@router.get("/audit")
def read_study_log(db: Db, actor: Caller, slug: str, page: PageNumber = 1) -> Page[audit.AuditEntry]:
    """Who did what, newest first."""
    return team.audit_entries(db, actor, slug, page)

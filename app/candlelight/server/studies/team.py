"""Who works on a study, and in which role."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, insert, select

from candlelight.core.errors import Conflict, NotFound
from candlelight.server.accounts import audit
from candlelight.server.accounts import service as accounts
from candlelight.server.accounts.audit import AuditEntry
from candlelight.server.accounts.tables import accounts as account_rows
from candlelight.server.accounts.tables import audit_log, members, tickets
from candlelight.server.actors import Actor, Role
from candlelight.server.db.database import Database
from candlelight.server.db.paging import Page
from candlelight.server.db.schema import now
from candlelight.server.studies.access import require


class Member(BaseModel):
    account_id: int
    email: str
    role: Role


class Invitee(BaseModel):
    id: int
    email: str
    role: Role
    issuer: str | None = Field(description="Who invited them.")
    expires_at: datetime


class Grant(BaseModel):
    invitation: str | None = Field(description="For an address with no account: the link to send to it.")


def listed(db: Database, actor: Actor, slug: str) -> list[Member]:
    """The study's team, with their roles."""
    with db.read() as connection:
        return _members(connection, require(connection, actor, slug, "viewer"))


def invited(db: Database, actor: Actor, slug: str) -> list[Invitee]:
    """Those who will join the team when they accept their invitation."""
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        waiting = select(tickets).filter_by(purpose="invitation", study_id=study.id)
        rows = connection.execute(waiting.where(tickets.c.expires_at > now()).order_by("email"))
        return [Invitee(**row._mapping) for row in rows]


def withdraw_invitation(db: Database, actor: Actor, slug: str, invitation_id: int) -> None:
    """Makes the link of an invitation to this study useless. `actor` must be an owner."""
    with db.write() as connection:
        study = require(connection, actor, slug, "owner", lock=True)
        withdrawn = delete(tickets).filter_by(id=invitation_id, purpose="invitation", study_id=study.id)
        if (email := connection.scalar(withdrawn.returning(tickets.c.email))) is None:
            raise NotFound("This study has no such invitation. It may have been accepted.")
        audit.record(connection, actor, "Withdrew an invitation", study.id, email)


def grant(db: Database, actor: Actor, base_url: str, slug: str, email: str, role: Role) -> Grant:
    """Adds an account to the team, or changes its role."""
    with db.write() as connection:
        study = require(connection, actor, slug, "owner", lock=True)
        if account := accounts.find(connection, email):
            _leave(connection, study, account.id)
            if role != "owner":
                _end_invitations(connection, study, account.email)
            connection.execute(insert(members).values(study_id=study.id, account_id=account.id, role=role))
            _keep_an_owner(connection, study)
            audit.record(connection, actor, "Gave a role", study.id, f"{account.email} as {role}")
            return Grant(invitation=None)
    if not actor.admin:
        raise NotFound(f"{email} has no account yet. Ask an administrator to invite them.")
    return Grant(invitation=accounts.invite(db, actor, base_url, email, study_id=study.id, role=role))


def remove(db: Database, actor: Actor, slug: str, account_id: int) -> None:
    """Takes an account out of the team, which must keep an owner. `actor` must be an owner."""
    with db.write() as connection:
        study = require(connection, actor, slug, "owner", lock=True)
        emails = {member.account_id: member.email for member in _members(connection, study)}
        if account_id not in emails:
            raise NotFound("That account is not in the team.")
        _leave(connection, study, account_id)
        _end_invitations(connection, study, emails[account_id])
        _keep_an_owner(connection, study)
        audit.record(connection, actor, "Removed from the team", study.id, emails[account_id])


def _members(connection: Connection, study: Row[Any]) -> list[Member]:
    query = select(members, account_rows.c.email).join(account_rows).where(members.c.study_id == study.id)
    return [Member(**row._mapping) for row in connection.execute(query.order_by("email"))]


def _leave(connection: Connection, study: Row[Any], account_id: int) -> None:
    connection.execute(
        delete(members).where(members.c.study_id == study.id, members.c.account_id == account_id)
    )


def _end_invitations(connection: Connection, study: Row[Any], issuer: str) -> None:
    """Someone who is no longer an owner could come back through a link that they made."""
    connection.execute(delete(tickets).filter_by(study_id=study.id, issuer=issuer))


def _keep_an_owner(connection: Connection, study: Row[Any]) -> None:
    if all(member.role != "owner" for member in _members(connection, study)):
        raise Conflict("A study needs an owner. Make someone else an owner first.")


def audit_entries(db: Database, actor: Actor, slug: str, page: int = 1) -> Page[AuditEntry]:
    """One page of the study's audit log, newest first."""
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        return audit.entries(connection, audit_log.c.study_id == study.id, page)

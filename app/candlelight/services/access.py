"""Who is asking, and whether they may."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

from sqlalchemy import Connection, Row, Select, literal, select

from candlelight.core.errors import Forbidden, NotFound
from candlelight.db.tables.accounts import members
from candlelight.db.tables.studies import studies

Role = Literal["viewer", "editor", "owner"]
ROLES: tuple[Role, ...] = get_args(Role)  # each may do all that the one before may


@dataclass(frozen=True)
class Actor:
    id: int | None  # of the account
    email: str
    admin: bool = False

    @property
    def is_operator(self) -> bool:
        return self.id is None


# Whoever runs a command holds the database, so no role could restrain them.
OPERATOR = Actor(None, "command line", admin=True)


def allows(held: Role, needed: Role) -> bool:
    return ROLES.index(held) >= ROLES.index(needed)


def visible_studies(actor: Actor) -> Select[Any]:
    """The rows of `studies` that the actor may see, each with their `role`."""
    if actor.is_operator:
        return select(studies, literal("owner").label("role"))
    return select(studies, members.c.role).join(members).where(members.c.account_id == actor.id)


def require(connection: Connection, actor: Actor, slug: str, role: Role, *, lock: bool = False) -> Row[Any]:
    """The study's row, with the actor's `role`. `lock` holds other writers off until the transaction ends."""
    query = visible_studies(actor).where(studies.c.slug == slug)
    study = connection.execute(query.with_for_update(of=studies, key_share=True) if lock else query).first()
    if study is None:
        raise NotFound(f"There is no study “{slug}” that you can see.")
    if not allows(study.role, role):
        raise Forbidden(f"This needs the role of {role} in the study, and yours is {study.role}.")
    return study


def require_admin(actor: Actor) -> None:
    if not actor.admin:
        raise Forbidden("Only an administrator can do this.")

"""How commands reach the database. Whoever can run one there may do anything."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from candlelight.server.actors import Actor
    from candlelight.server.db.database import Database


def as_operator(*, create: bool = False) -> "tuple[Database, Actor]":
    """The first two arguments of most services. Unless asked to `create` one, the database must exist."""
    from candlelight.server.actors import OPERATOR
    from candlelight.server.db.migrate import open_database

    return open_database(create=create), OPERATOR

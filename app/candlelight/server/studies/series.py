"""Studies that follow one another, as the sessions of a series. A lone study is a series of one."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from candlelight.core.errors import Conflict, Forbidden, NotFound
from candlelight.core.wording import listing
from candlelight.design import Design
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.studies.access import require
from candlelight.server.studies.frozen import open_design
from candlelight.server.studies.tables import studies

_STUDIES = select(*(column for column in studies.c if column.name != "draft")).order_by(studies.c.slug)


def design_of(connection: Connection, study: Row[Any]) -> Design:
    """The design that new runs of an opened study get."""
    design = open_design(connection, study.id)
    assert design is not None
    return design


def up_to(connection: Connection, study_id: int) -> list[Row[Any]]:
    """The sessions from the first to this one."""
    study = connection.execute(_STUDIES.filter_by(id=study_id)).one()
    return [*(up_to(connection, study.follows_id) if study.follows_id else ()), study]


def following(connection: Connection, study_id: int) -> Sequence[Row[Any]]:
    """The studies that directly follow this one."""
    return connection.execute(_STUDIES.filter_by(follows_id=study_id)).all()


def members(connection: Connection, study_id: int, *, lock: bool = False) -> Sequence[Row[Any]]:
    """Every study that shares people with this one, itself included. `lock` holds off admissions too."""
    ids = [up_to(connection, study_id)[0].id]
    for each in ids:
        ids += [later.id for later in following(connection, each)]
    query = _STUDIES.where(studies.c.id.in_(ids))
    # In order of slug, as the run engine locks them.
    return connection.execute(query.with_for_update(key_share=True) if lock else query).all()


def earlier_for(connection: Connection, actor: Actor, study: Row[Any], new: Design) -> int | None:
    """The id of the study that `study` follows once `new` is opened. Refuses a tie that cannot hold."""
    present = up_to(connection, study.follows_id)[-1] if study.follows_id else None
    wanted = new.follow_up
    if present is not None and (wanted is None or wanted.of != present.slug):
        raise Conflict(
            f"This study was opened as a follow-up of “{present.slug}”, and stays one, so that erasing a "
            f"person always reaches both. For another kind of study, make a copy."
        )
    if wanted is None:
        return None
    earlier = present or _tie(connection, actor, study, wanted.of)
    lacking = [f"“{arm}”" for arm in design_of(connection, earlier).arm_names if arm not in new.arm_names]
    if wanted.same_arm and lacking:
        raise Conflict(
            f"People are to keep their arm, but this study lacks {listing(lacking)}, which “{wanted.of}” "
            f"has. Give the arms the same names, or let people be assigned afresh."
        )
    return int(earlier.id)


def _tie(connection: Connection, actor: Actor, study: Row[Any], slug: str) -> Row[Any]:
    if study.version is not None:
        raise Conflict(
            "A study that has been opened to everyone cannot become a follow-up. Make a copy of it."
        )
    try:
        # The follow-up's team will see these people's answers, and can erase them.
        earlier = require(connection, actor, slug, "owner")
    except (NotFound, Forbidden):
        raise Conflict(
            f"Only an owner of “{slug}” can open a follow-up of it, and you own no study of that short name."
        ) from None
    if earlier.version is None:  # which also rules out a circle
        raise Conflict(f"Open “{slug}” before its follow-up.")
    audit.record(connection, actor, "Opened a follow-up of the study", earlier.id, study.slug)
    return earlier

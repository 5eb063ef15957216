"""Reads back the design that a version was frozen with."""

from weakref import WeakKeyDictionary

from sqlalchemy import Connection, Engine, bindparam, select

from candlelight.design import Design
from candlelight.server.studies.tables import studies, versions

_DESIGNS_KEPT = 32
_designs: WeakKeyDictionary[Engine, dict[int, Design]] = WeakKeyDictionary()
_OPEN = (
    select(versions.c.id)
    .join(studies)
    .where(studies.c.id == bindparam("study"), versions.c.number == studies.c.version)
)


def frozen_design(connection: Connection, version_id: int) -> Design:
    """Cached, since a version never changes and its id is never used again."""
    known = _designs.setdefault(connection.engine, {})
    design = known.get(version_id)
    if design is None:
        if len(known) >= _DESIGNS_KEPT:
            known.clear()
        stored = connection.scalar(select(versions.c.design).where(versions.c.id == version_id))
        design = known[version_id] = Design.model_validate(stored)
    return design


def open_version(connection: Connection, study_id: int) -> int | None:
    """The id of the version that new runs get. None for a study that was never opened."""
    version_id: int | None = connection.scalar(_OPEN, {"study": study_id})
    return version_id


def open_design(connection: Connection, study_id: int) -> Design | None:
    """The design of `open_version`."""
    version_id = open_version(connection, study_id)
    return None if version_id is None else frozen_design(connection, version_id)


def numbered_design(connection: Connection, study_id: int, number: str) -> tuple[int, Design] | None:
    """The opened version of a study whose number is written as `number`, if there is one."""
    named = (versions.c.study_id == study_id) & versions.c.number.is_not(None)
    opened = connection.execute(select(versions.c.id, versions.c.number).where(named))
    found = next((row for row in opened.all() if str(row.number) == number), None)
    return None if found is None else (found.number, frozen_design(connection, found.id))

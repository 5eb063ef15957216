"""Who holds a place, and which cell the next person gets."""

import secrets
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from sqlalchemy import ColumnElement, Connection, func, select, tuple_

from candlelight.core.errors import Unavailable
from candlelight.design import Cell, Design
from candlelight.server.db.schema import now
from candlelight.server.runs.tables import runs
from candlelight.server.studies.frozen import open_design, open_version
from candlelight.server.studies.lineage import lineage
from candlelight.server.studies.tables import studies

FOR_GOOD = datetime(9000, 1, 1, tzinfo=UTC)
GRACE = timedelta(minutes=10)  # past the time limit, a place is kept for this long after each sign of life
# The flag of a run whose place the recruiter has given away. It can go on only while a place is free.
LEFT = "returned_or_timed_out"


@dataclass(frozen=True)
class Quotas:
    """The limits of one version, and the places that count toward them."""

    design: Design
    held: Counter[tuple[str, str]]  # by (arm, cell)

    def in_arm(self, arm: str) -> int:
        return sum(number for (name, _), number in self.held.items() if name == arm)

    def has_room(self, arm: str) -> bool:
        """Whether the study and `arm` can both take one more."""
        own = next((each.quota for each in self.design.arms if each.name == arm), None)
        limits = ((self.held.total(), self.design.quota), (self.in_arm(arm), own))
        return all(quota is None or held < quota for held, quota in limits)


def reserved_until(design: Design, started_at: datetime, at: datetime, ending: str | None = None) -> datetime:
    """Until when a run that began at `started_at`, and was active `at`, keeps its place."""
    if ending is not None:
        return FOR_GOOD if ending == "done" else at
    limit = timedelta(minutes=design.time_limit_minutes)
    return max(started_at + limit, at + min(GRACE, limit))


def present_arms(connection: Connection, study_id: int) -> dict[tuple[int, str], str]:
    """Each arm's name in the study's open version, by (version id, its name in that version)."""
    version_id = open_version(connection, study_id)
    return {} if version_id is None else lineage(connection, study_id, version_id).arms


def places(connection: Connection, study_id: int, kind: str = "real") -> Counter[tuple[str, str]]:
    """Places held by (arm, cell) as now named, over all versions: finished and live runs not excluded."""
    return _holders(connection, study_id, (runs.c.kind == kind) & runs.c.exclusion.is_(None))


def may_go_on(connection: Connection, study_id: int, version_id: int, arm: str, held_until: datetime) -> bool:
    """Whether a real run in `arm` of `version_id`, whose hold has run out or is about to, has a place.

    The caller has locked the run, and renews its hold in the same transaction.
    """
    design = open_design(connection, study_id)
    if design is None or not _limits(design):
        return True
    # Others lock the study before its runs, so waiting here could deadlock.
    lock = select(studies.c.id).filter_by(id=study_id).with_for_update(key_share=True, skip_locked=True)
    if connection.scalar(lock) is None:
        raise Unavailable("The study's places are being counted.")
    if held_until > now():
        return True
    name = present_arms(connection, study_id).get((version_id, arm), arm)
    return Quotas(design, places(connection, study_id)).has_room(name)


def _limits(design: Design) -> dict[str | None, int]:
    """The quotas that are set, by arm. The study's own is under None."""
    quotas = {None: design.quota} | {arm.name: arm.quota for arm in design.arms}
    return {arm: quota for arm, quota in quotas.items() if quota is not None}


def _holders(connection: Connection, study_id: int, which: ColumnElement[bool]) -> Counter[tuple[str, str]]:
    names = present_arms(connection, study_id)
    groups = (runs.c.version_id, runs.c.arm, runs.c.cell)
    holding = select(*groups, func.count()).where(
        runs.c.study_id == study_id, runs.c.holds_until > now(), which
    )
    held: Counter[tuple[str, str]] = Counter()
    for version_id, arm, cell, number in connection.execute(holding.group_by(*groups)):
        name = names.get((version_id, arm), arm)
        held[name, name + cell.removeprefix(arm)] += number
    return held


def assign(
    connection: Connection,
    design: Design,
    study_id: int,
    version_id: int,
    kind: str,
    only_arm: str | None,
    kept_cell: str | None = None,
) -> tuple[Cell, int | None] | None:
    """The least-filled cell of the least-filled arm, and a donor if it is yoked. None if the study is full.

    The caller holds the study's lock. Quotas bind real runs only. Someone who comes back gets `kept_cell`,
    if their arm has it.
    """
    held = places(connection, study_id, kind)
    quotas = Quotas(design, held)
    weights = {
        arm.name: arm.weight
        for arm in design.arms
        if only_arm in (None, arm.name) and (kind != "real" or quotas.has_room(arm.name))
    }

    def cell_in(arm: str) -> Cell:
        cells = {cell.name: cell for cell in design.cells() if cell.arm == arm}
        if kept_cell in cells:
            return cells[kept_cell]
        return cells[_least_filled({name: held[arm, name] / cell.weight for name, cell in cells.items()})]

    while weights:
        cell = cell_in(_least_filled({arm: quotas.in_arm(arm) / weight for arm, weight in weights.items()}))
        if cell.yoked_to is None:
            return cell, None
        donor = _least_used_donor(connection, study_id, version_id, kind, cell.yoked_to)
        if donor is not None or kind == "preview":
            return cell, donor
        del weights[cell.arm]
    return None


def _least_filled(fill: Mapping[str, float]) -> str:
    """Ties are broken at random, so that the order of arrival does not decide."""
    least = min(fill.values())
    return secrets.choice([name for name, value in fill.items() if value - least < 1e-9])


def _least_used_donor(
    connection: Connection, study_id: int, version_id: int, kind: str, arm: str
) -> int | None:
    past = lineage(connection, study_id, version_id)
    sources = [then for then, name in past.arms.items() if name == arm and then[0] in past.same_trials]
    yoked = runs.alias()
    uses = (
        select(func.count())
        .where(yoked.c.donor_id == runs.c.id, yoked.c.holds_until > now(), yoked.c.exclusion.is_(None))
        .scalar_subquery()
    )
    donor: int | None = connection.scalar(
        select(runs.c.id)
        .where(
            runs.c.study_id == study_id,
            runs.c.kind == kind,
            tuple_(runs.c.version_id, runs.c.arm).in_(sources),
        )
        .where(runs.c.holds_until == FOR_GOOD, runs.c.exclusion.is_(None))
        .order_by(uses, runs.c.id)
        .limit(1)
    )
    return donor

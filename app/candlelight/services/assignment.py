"""Who holds a place, and which cell the next person gets."""

import secrets
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection, func, select

from candlelight.db.schema import now
from candlelight.db.tables.runs import runs
from candlelight.design import Cell, Design

FOR_GOOD = datetime(9000, 1, 1, tzinfo=UTC)

# Anyone can follow a public link, so such a run holds its place only while it behaves like a person's.
STRANGER_UNTOUCHED = timedelta(minutes=3)
STRANGER_IDLE = timedelta(minutes=10)
STRANGER_FASTEST_ACTION = timedelta(milliseconds=50)  # mean over a whole run, by the server's clock
LEAST_WASTE = 20  # runs


def hold(
    design: Design, *, stranger: bool, started_at: datetime, at: datetime, actions: int, ending: str | None
) -> datetime:
    """Until when a run that was active `at` keeps its place. Losing it never stops the run."""
    if ending is not None:
        # With no quota there is nothing to use up, and every run that is analysed should count for balance.
        scripted = (
            stranger and _limited_places(design) and at - started_at < actions * STRANGER_FASTEST_ACTION
        )
        return FOR_GOOD if ending == "done" and not scripted else at
    deadline = started_at + timedelta(minutes=design.time_limit_minutes)
    if stranger:
        return min(deadline, at + (STRANGER_IDLE if actions else STRANGER_UNTOUCHED))
    return deadline


def places(connection: Connection, study_id: int, kind: str = "real") -> Counter[tuple[str, str]]:
    """Places held by (arm, cell), over all versions: completes and live runs that are not excluded."""
    held = connection.execute(
        select(runs.c.arm, runs.c.cell, func.count())
        .where(runs.c.study_id == study_id, runs.c.kind == kind)
        .where(runs.c.holds_until > now(), runs.c.exclusion.is_(None))
        .group_by(runs.c.arm, runs.c.cell)
    )
    return Counter({(arm, cell): count for arm, cell, count in held})


def wasted_a_studyful(connection: Connection, design: Design, references: Sequence[str]) -> bool:
    """Whether as many of these runs have lost their place as the study has places. No lab does that."""
    limited = _limited_places(design)
    too_many = max(LEAST_WASTE, limited)
    if not limited or len(references) < too_many:
        return False
    lapsed = select(func.count()).where(
        runs.c.reference.in_(references),
        runs.c.holds_until <= now(),
        runs.c.ending.is_distinct_from("failed_quiz"),
    )
    return connection.execute(lapsed).scalar_one() >= too_many


def _limited_places(design: Design) -> int:
    return design.quota or sum(arm.quota or 0 for arm in design.arms)


def assign(
    connection: Connection, design: Design, study_id: int, version_id: int, kind: str, only_arm: str | None
) -> tuple[Cell, int | None] | None:
    """The least-filled cell of the least-filled arm, and a donor if it is yoked. None if the study is full.

    The caller holds the study's lock. Quotas bind real runs only.
    """
    held = places(connection, study_id, kind)
    in_arm: Counter[str] = Counter()
    for (arm, _), count in held.items():
        in_arm[arm] += count
    if kind == "real" and design.quota is not None and held.total() >= design.quota:
        return None
    weights = {
        arm.name: arm.weight
        for arm in design.arms
        if only_arm in (None, arm.name)
        and (kind != "real" or arm.quota is None or in_arm[arm.name] < arm.quota)
    }
    if not weights:
        return None

    def cell_in(arm: str) -> Cell:
        cells = {cell.name: cell for cell in design.cells() if cell.arm == arm}
        return cells[_least_filled({name: held[arm, name] / cell.weight for name, cell in cells.items()})]

    while True:
        cell = cell_in(_least_filled({arm: in_arm[arm] / weight for arm, weight in weights.items()}))
        if cell.yoked_to is None:
            return cell, None
        donor = _least_used_donor(connection, version_id, kind, cell.yoked_to)
        if donor is not None or kind == "preview":
            return cell, donor
        del weights[cell.arm]
        if not weights:
            # Only arms that lack a donor have room, and those under way may all drop out.
            return cell_in(cell.yoked_to), None


def _least_filled(fill: Mapping[str, float]) -> str:
    """Ties are broken at random, so that the order of arrival does not decide."""
    least = min(fill.values())
    return secrets.choice([name for name, value in fill.items() if value - least < 1e-9])


def _least_used_donor(connection: Connection, version_id: int, kind: str, arm: str) -> int | None:
    yoked = runs.alias()
    uses = (
        select(func.count())
        .where(yoked.c.donor_id == runs.c.id, yoked.c.holds_until > now(), yoked.c.exclusion.is_(None))
        .scalar_subquery()
    )
    donor: int | None = connection.scalar(
        select(runs.c.id)
        .where(runs.c.version_id == version_id, runs.c.kind == kind, runs.c.arm == arm)
        .where(runs.c.holds_until == FOR_GOOD, runs.c.exclusion.is_(None))
        .order_by(uses, runs.c.id)
        .limit(1)
    )
    return donor

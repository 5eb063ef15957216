"""How data collection is going: arms, drop-out, durations and flags."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, case, func, select

from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.db.schema import now
from candlelight.server.runs import assignment, cohort, quotas
from candlelight.server.runs.cohort import Runs
from candlelight.server.runs.tables import refusals, runs, steps
from candlelight.server.studies.access import require
from candlelight.server.studies.frozen import open_design

_BINS = 24
_Run = Row[*tuple[Any, ...]]


class Counts(BaseModel):
    """`started` is the sum of the next four."""

    started: int
    finished: int
    under_way: int
    abandoned: int
    screened_out: int
    excluded: int = Field(description="Whether or not they finished.")
    analysed: int = Field(description="Finished and not excluded.")


class DropOutStage(BaseModel):
    name: str
    reached: int
    under_way: int = Field(description="At this stage now.")
    dropped_out: int = Field(description="Abandoned or screened out at this stage.")
    screened_out: int = Field(0, description="Those of `dropped_out` who were screened out.")


class ArmCounts(Counts):
    name: str
    quota: int | None = Field(description="What its own quota and the study's leave for it. Real runs only.")
    median_minutes: float | None
    funnel: list[DropOutStage]


class Durations(BaseModel):
    """From consent to the last answer, of everyone who finished."""

    expected_minutes: float | None
    median_minutes: float
    quartiles: tuple[float, float]
    bin_minutes: float
    bins: list[int] = Field(description="From 0. The last also counts everyone slower.")


class QualityFlag(BaseModel):
    name: str
    label: str
    by_arm: dict[str, int] = Field(description="Runs that have it.")


class Overview(Counts):
    runs: Runs
    real_runs: int
    test_runs: int
    quota: int | None
    arms: list[ArmCounts]
    turned_away: dict[str, int] = Field(description="People who got no run, by their ending.")
    durations: Durations | None
    flags: list[QualityFlag]


def overview(db: Database, actor: Actor, slug: str, which: Runs | None = None) -> Overview:
    """How a study's data collection is going. `which` chooses real runs or test runs."""
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        which = which or cohort.default_runs(connection, study.id)
        design = open_design(connection, study.id)
        everyone = _runs(connection, study.id, which)
        by_arm: dict[str, list[_Run]] = {arm.name: [] for arm in (design.arms if design else ())}
        renamed = assignment.present_arms(connection, study.id)
        for run in everyone:
            by_arm.setdefault(renamed.get((run.version_id, run.arm), run.arm), []).append(run)
        complete = {name: _counts(members)["analysed"] for name, members in by_arm.items()}
        targets = quotas.targets(design, complete) if design and which == "real" else {}
        turned_away = select(refusals.c.ending, func.count()).where(
            refusals.c.study_id == study.id, refusals.c.kind.in_(cohort.KINDS[which])
        )
        return Overview(
            **_counts(everyone),
            runs=which,
            real_runs=cohort.count(connection, study.id, "real"),
            test_runs=cohort.count(connection, study.id, "test"),
            quota=design.quota if design and which == "real" else None,
            arms=[_arm(connection, name, members, targets.get(name)) for name, members in by_arm.items()],
            turned_away=dict(connection.execute(turned_away.group_by(refusals.c.ending)).all()),
            durations=_durations(_minutes(everyone), design.minutes if design else None),
            flags=_flags(by_arm),
        )


def _runs(connection: Connection, study_id: int, which: Runs) -> Sequence[_Run]:
    at_step = select(steps.c.stage).where(steps.c.run_id == runs.c.id, steps.c.position == runs.c.position)
    query = select(
        *runs.c["id", "version_id", "arm", "cell", "flags", "exclusion", "started_at", "ended_at"],
        cohort.status(now()).label("status"),
        case((runs.c.position < runs.c.length, at_step.scalar_subquery())).label("stage"),
    )
    return connection.execute(query.where(cohort.among(study_id, which)).order_by(runs.c.id)).all()


def _counts(members: Sequence[_Run]) -> dict[str, int]:
    statuses = Counter(run.status for run in members)
    excluded = sum(run.exclusion is not None for run in members)
    analysed = sum(run.status == "finished" and run.exclusion is None for run in members)
    counts = {name: statuses[name] for name in ("finished", "under_way", "abandoned", "screened_out")}
    return counts | {"started": len(members), "excluded": excluded, "analysed": analysed}


def _arm(connection: Connection, name: str, members: Sequence[_Run], quota: int | None) -> ArmCounts:
    minutes = _minutes(members)
    median = statistics.median(minutes) if minutes else None
    return ArmCounts(
        **_counts(members), name=name, quota=quota, median_minutes=median, funnel=_funnel(connection, members)
    )


def _funnel(connection: Connection, members: Sequence[_Run]) -> list[DropOutStage]:
    """All runs of a cell and version meet the same stages in the same order, so one plan stands for them."""
    alike: defaultdict[tuple[int, str], list[_Run]] = defaultdict(list)
    for run in members:
        alike[run.version_id, run.cell].append(run)
    funnel: dict[str, DropOutStage] = {}
    for _, group in sorted(alike.items(), key=lambda item: (-item[0][0], item[0][1])):
        plan = select(steps.c.stage).filter_by(run_id=group[0].id).order_by(steps.c.position)
        stopped = Counter((run.stage, run.status) for run in group)
        remaining = len(group)
        for name in dict.fromkeys(connection.scalars(plan)):
            stage = funnel.setdefault(name, DropOutStage(name=name, reached=0, under_way=0, dropped_out=0))
            here, gone = (
                stopped[name, "under_way"],
                stopped[name, "abandoned"] + stopped[name, "screened_out"],
            )
            stage.reached += remaining
            stage.under_way += here
            stage.dropped_out += gone
            stage.screened_out += stopped[name, "screened_out"]
            remaining -= here + gone
    return list(funnel.values())


def _minutes(members: Sequence[_Run]) -> list[float]:
    return [
        (run.ended_at - run.started_at).total_seconds() / 60 for run in members if run.status == "finished"
    ]


def _durations(minutes: list[float], expected: float | None) -> Durations | None:
    if not minutes:
        return None
    low, median, high = statistics.quantiles(minutes, method="inclusive") if len(minutes) > 1 else minutes * 3
    # A few who took hours must not squeeze the rest into one bar.
    span = max(min(max(minutes), high + 3 * (high - low)), expected or 0, 1)
    width = next(
        step * 10.0**power
        for power in range(-2, 9)
        for step in (1, 2, 5)
        if step * 10.0**power * _BINS > span
    )
    bins = [0] * (int(span / width) + 1)
    for value in minutes:
        bins[min(int(value / width), len(bins) - 1)] += 1
    return Durations(
        expected_minutes=expected, median_minutes=median, quartiles=(low, high), bin_minutes=width, bins=bins
    )


def _flags(by_arm: dict[str, list[_Run]]) -> list[QualityFlag]:
    counts = {arm: Counter(name for run in members for name in run.flags) for arm, members in by_arm.items()}
    return [
        QualityFlag(
            name=name, label=cohort.flag_words(name)[0], by_arm={arm: counts[arm][name] for arm in by_arm}
        )
        for name in sorted(set[str]().union(*counts.values()))
    ]

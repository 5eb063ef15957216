"""What a standing rule can measure, and which rules a study has."""

from collections.abc import Callable, Iterable, Mapping
from itertools import pairwise
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import Connection, Row, delete, insert, select

from candlelight.server.db.database import insert_unless_present
from candlelight.server.exclusions.tables import exclusion_rules, waived_rules
from candlelight.server.runs.tables import events, runs

Measure = Literal[
    "failed_checks",
    "fast_answers",
    "minutes",
    "minutes_away",
    "reloads",
    "missed_viewings",
    "pace",
    "impossible_times",
]
Threshold = Annotated[float, Field(gt=0, le=100_000)]
BY_RULE = "Rule: "

# What `Rule.applies` needs of a run.
SCREENED = select(*runs.c["id", "kind", "ending", "exclusion", "flags", "number", "started_at", "ended_at"])

# The page times these from a moment after the last reply, so a true time fits between two stored events.
_TIMED_ACTIONS = ("draw", "choose", "judge", "estimate", "answer")
_CLOCK_TOLERANCE_MS = 250  # a browser may round its clock to 100 ms

_Reading = Callable[[Connection, Row[Any]], float]
ReadAhead = Mapping[tuple[Measure, int], float]  # by measure and run id


def _flags(*names: str, unit: int = 1) -> _Reading:
    return lambda connection, run: sum(run.flags.get(name, 0) for name in names) / unit


def _minutes(connection: Connection, run: Row[Any]) -> float:
    return float((run.ended_at - run.started_at).total_seconds() / 60)


def _ms_per_action(connection: Connection, run: Row[Any]) -> float:
    return _minutes(connection, run) * 60_000 / int(run.number)


def _impossible_times(connection: Connection, run: Row[Any]) -> float:
    query = select(*events.c["action", "rt_ms", "at"]).filter_by(run_id=run.id).order_by(events.c.number)
    stored = connection.execute(query).all()
    gaps = (later - earlier for earlier, later in pairwise([run.started_at, *(event.at for event in stored)]))
    return sum(
        event.action["type"] in _TIMED_ACTIONS
        and event.rt_ms > gap.total_seconds() * 1000 + _CLOCK_TOLERANCE_MS
        for event, gap in zip(stored, gaps, strict=True)
    )


class _Test(NamedTuple):
    wording: str
    heading: str  # over a column of its readings
    read: _Reading
    below: bool = False  # excludes below the threshold, and otherwise from it up


MEASURES: dict[Measure, _Test] = {
    "failed_checks": _Test("failed {} or more checks", "Failed checks", _flags("failed_check")),
    "minutes": _Test("finished in under {} minutes", "Minutes taken", _minutes, below=True),
    "fast_answers": _Test("gave {} or more fast answers", "Fast answers", _flags("fast")),
    "minutes_away": _Test("was away for {} minutes or more", "Minutes away", _flags("away_ms", unit=60_000)),
    "reloads": _Test("reloaded {} or more times", "Reloads", _flags("reloads")),
    "missed_viewings": _Test(
        "missed {} or more viewings", "Missed viewings", _flags("viewing_unconfirmed", "viewing_hidden")
    ),
    "pace": _Test("averaged under {} ms per action", "Milliseconds per action", _ms_per_action, below=True),
    "impossible_times": _Test(
        "claimed {} or more impossible response times", "Impossible times", _impossible_times
    ),
}

# In force until they are removed. A single impossible time may be the server's clock being set back.
DEFAULTS: dict[Measure, float] = {"pace": 100, "impossible_times": 2, "missed_viewings": 1}


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    measure: Measure
    threshold: Threshold = Field(description="`minutes` and `pace` exclude below it; the others, from it up.")

    @property
    def reason(self) -> str:
        return BY_RULE + MEASURES[self.measure].wording.format(f"{self.threshold:g}")

    def applies(self, connection: Connection, run: Row[Any], ahead: ReadAhead) -> bool:
        """To a finished row of `SCREENED`. Test runs are spared the defaults' measures: bots take no time."""
        if run.kind != "real" and self.measure in DEFAULTS:
            return False
        value = reading(connection, self.measure, run, ahead)
        return (value < self.threshold) == MEASURES[self.measure].below


def reading(connection: Connection, measure: Measure, run: Row[Any], ahead: ReadAhead) -> float:
    """What `measure` gives for a finished row of `SCREENED`."""
    return ahead[measure, run.id] if (measure, run.id) in ahead else MEASURES[measure].read(connection, run)


def read_ahead(connection: Connection, study_id: int, old: Rule | None, new: Rule | None) -> ReadAhead:
    """The readings that need a run's events, for the runs that replacing `old` by `new` could move.

    They take seconds in a large study, and never change once a run has finished. So no lock need be held.
    """
    finished = connection.execute(SCREENED.filter_by(study_id=study_id, kind="real", ending="done")).all()
    return {
        ("impossible_times", run.id): _impossible_times(connection, run)
        for run in finished
        if (old and run.exclusion == old.reason)
        or (new and new.measure == "impossible_times" and run.exclusion is None)
    }


def in_force(connection: Connection, study_id: int) -> list[Rule]:
    """The study's own rules in the order in which they were set, and then the defaults that it has kept."""
    stored = select(*exclusion_rules.c["measure", "threshold"]).filter_by(study_id=study_id)
    own = [Rule(**row._mapping) for row in connection.execute(stored.order_by(exclusion_rules.c.id))]
    waived = connection.scalars(select(waived_rules.c.measure).filter_by(study_id=study_id))
    replaced = {*waived, *(rule.measure for rule in own)}
    return own + [Rule(measure=name, threshold=n) for name, n in DEFAULTS.items() if name not in replaced]


def store(connection: Connection, study_id: int, measure: Measure, rule: Rule | None) -> None:
    """Makes `rule` the study's rule on `measure`. None leaves it without one."""
    connection.execute(delete(exclusion_rules).filter_by(study_id=study_id, measure=measure))
    if rule:
        connection.execute(insert(exclusion_rules).values(study_id=study_id, **dict(rule)))
    elif measure in DEFAULTS:
        waive = insert_unless_present(connection, waived_rules)
        connection.execute(waive.values(study_id=study_id, measure=measure))


def first_reason(
    connection: Connection, rules: Iterable[Rule], run: Row[Any], ahead: ReadAhead
) -> str | None:
    """That of the first of `rules` which applies to `run`."""
    return next((rule.reason for rule in rules if rule.applies(connection, run, ahead)), None)

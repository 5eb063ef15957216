"""Reads back what was stored: each run's steps and events."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import orjson
from sqlalchemy import Connection, Text, bindparam, select, type_coerce

from candlelight.server.runs.tables import events, steps
from candlelight.tasks import load_step
from candlelight.tasks.base import Event, History, Step

SPEC_TEXT = type_coerce(steps.c.spec, Text).label("spec")

_STEPS_KEPT = 5000
_current_steps: dict[tuple[str, int], Step] = {}
_ONE_STEP = select(SPEC_TEXT).where(steps.c.run_id == bindparam("run"), steps.c.position == bindparam("at"))


@lru_cache(maxsize=2048)
def parse_step(spec: str) -> Step:
    """The step whose stored JSON is `spec`."""
    return load_step(orjson.loads(spec))


def planned_step(connection: Connection, run_id: int, seed: str, position: int, spec: str | None) -> Step:
    """The step at `position`, whose `spec` the caller may have read already.

    Cached by seed, because an id can be used again after a rollback. Plans never change.
    """
    step = _current_steps.get((seed, position))
    if step is None:
        if len(_current_steps) >= _STEPS_KEPT:
            _current_steps.clear()
        spec = spec or connection.execute(_ONE_STEP, {"run": run_id, "at": position}).scalar_one()
        # Not by `parse_step`, whose cache would keep the finished steps for the garbage collector to walk.
        step = _current_steps[seed, position] = load_step(orjson.loads(spec))
        _current_steps.pop((seed, position - 1), None)
    return step


def histories(connection: Connection, run_ids: Sequence[int]) -> dict[int, History]:
    """Every step of each run's plan, reached or not, with its events. Ask for a few hundred at a time."""
    happened: defaultdict[tuple[int, int], list[Event]] = defaultdict(list)
    stored = select(events.c.run_id, events.c.position, events.c.record, events.c.rt_ms)
    for run_id, position, record, rt_ms in connection.execute(
        stored.where(events.c.run_id.in_(run_ids)).order_by(events.c.run_id, events.c.number)
    ).all():
        happened[run_id, position].append(Event(record, rt_ms))
    result: dict[int, list[tuple[Step, list[Event]]]] = {run_id: [] for run_id in run_ids}
    planned = select(steps.c.run_id, steps.c.position, SPEC_TEXT).where(steps.c.run_id.in_(run_ids))
    for run_id, position, spec in connection.execute(
        planned.order_by(steps.c.run_id, steps.c.position)
    ).all():
        result[run_id].append((parse_step(spec), happened[run_id, position]))
    return dict(result)

"""The kinds of step that a run is made of. A module here adds its own by defining `TASK`."""

from functools import cache

from candlelight.core.discovery import collect
from candlelight.tasks.base import Json, Step
from candlelight.tasks.task import Block, Column, Task


@cache
def _tasks() -> list[Task]:
    return list(collect(__name__, "TASK").values())


@cache
def step_classes() -> dict[str, type[Step]]:
    return {step.model_fields["kind"].default: step for task in _tasks() for step in task.steps}


def block_classes() -> list[type[Block]]:
    return [block for task in _tasks() for block in task.blocks]


def load_step(stored: Json) -> Step:
    return step_classes()[stored["kind"]].model_validate(stored)


def tables() -> dict[str, dict[str, Column]]:
    """The columns of every table that steps yield rows for. `#` in a name stands for 1, 2, 3 ..."""
    merged: dict[str, dict[str, Column]] = {}
    for task in _tasks():
        for table, columns in task.tables.items():
            merged.setdefault(table, {}).update(columns)
    return merged

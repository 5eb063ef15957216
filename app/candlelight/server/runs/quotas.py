"""A study's quotas as the team sees them: each arm's target, and what a change does to the places."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from sqlalchemy import Connection, Row

from candlelight.core.errors import Conflict
from candlelight.core.wording import count
from candlelight.design import Design
from candlelight.server.runs import assignment
from candlelight.server.studies.frozen import open_design


class PlacesChange(Conflict):
    """Nothing was changed, because it would change the places. The message says how."""


def targets(design: Design, complete: Mapping[str, int]) -> dict[str, int | None]:
    """How many complete runs each arm is heading for, given those that it has in `complete`.

    Arms fill in proportion to their weights, each up to its own quota, until the study's is reached.
    """
    if design.quota is None:
        return {arm.name: arm.quota for arm in design.arms}
    current = {arm.name for arm in design.arms}
    room = design.quota - sum(n for arm, n in complete.items() if arm not in current)

    def filled(level: float) -> dict[str, float]:
        return {
            arm.name: min(max(level * arm.weight, complete.get(arm.name, 0)), arm.quota or math.inf)
            for arm in design.arms
        }

    low, high = 0.0, design.quota / min(arm.weight for arm in design.arms)
    for _ in range(100):
        level = (low + high) / 2
        low, high = (level, high) if sum(filled(level).values()) < room else (low, level)
    return {arm: math.ceil(n - 1e-6) for arm, n in filled(high).items()}


@contextmanager
def announced(connection: Connection, study: Row[Any], confirm: bool | None) -> Iterator[None]:
    """Raises `PlacesChange`, and so undoes the transaction, if the block changes places under a quota.

    With `confirm` true it never does. With None it does only where a study that is still collecting would
    fill a place again that it had filled, or pass a quota. The caller holds the lock on `study`.
    """
    collecting = study.state in ("open", "paused")
    design = open_design(connection, study.id)
    if confirm or design is None or (confirm is None and not collecting):
        yield
        return
    before = assignment.Quotas(design, assignment.places(connection, study.id))
    yield
    after = assignment.Quotas(design, assignment.places(connection, study.id))
    limits = [("The study", design.quota, before.held.total(), after.held.total())]
    for arm in design.arms:
        limits.append((f"The arm “{arm.name}”", arm.quota, before.in_arm(arm.name), after.in_arm(arm.name)))
    sentences, crosses = [], False
    for who, quota, was, would_be in limits:
        if quota is None or was == would_be:
            continue
        sentence = f"{who} would have {count(would_be, 'place')} taken instead of {was:,}"
        if would_be > quota:
            sentences.append(f"{sentence}, which is {would_be - quota:,} over its quota of {quota:,}.")
        else:
            more = (
                count(quota - would_be, "more person", "more people") if would_be < quota else "nobody else"
            )
            when = "" if study.state == "open" else " if the study is resumed"
            sentences.append(f"{sentence}. With its quota of {quota:,}, it would admit {more}{when}.")
        crosses |= would_be < quota <= was or would_be > max(quota, was)
    if sentences and (crosses or confirm is False):
        raise PlacesChange(" ".join(sentences))

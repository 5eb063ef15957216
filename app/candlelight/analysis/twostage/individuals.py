"""A separate fit for each participant."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Unpack

import numpy as np

from candlelight.analysis.parallel import spread_chunks
from candlelight.analysis.twostage.estimation import Prepared, Settings, prepare
from candlelight.analysis.twostage.results import Estimate, Fit, Flag, Result, Tabulated
from candlelight.analysis.twostage.rows import by_participant
from candlelight.core.choices import Choices, Mode
from candlelight.core.progress import Progress, silent
from candlelight.core.wording import listing

PER_CHUNK = 8


@dataclass(frozen=True)
class Spread(Result):
    """One parameter across people. The quartiles are of everyone's estimates, and None if nobody has one."""

    identified: int  # people whose own choices pin it down
    lower_quartile: float | None
    median: float | None
    upper_quartile: float | None


@dataclass(frozen=True, repr=False)
class Individuals(Tabulated):
    mode: Mode
    fits: dict[str, Fit]  # by participant; errors treat a person's choices as independent
    identified: dict[str, tuple[str, ...]]  # by participant: the parameters that no flag casts doubt on
    summary: dict[str, Spread]  # by parameter
    left_out: dict[str, int]


def fit_individuals(
    choices: Choices,
    *,
    progress: Progress = silent,
    executor: Executor | None = None,
    **settings: Unpack[Settings],
) -> Individuals:
    pooled = prepare(choices, **settings)
    names = pooled.likelihood.names
    people = [replace(pooled, choices=own, left_out={}) for own in by_participant(pooled.choices)]
    fits = spread_chunks(
        partial(_fit_each, names),
        [people[start : start + PER_CHUNK] for start in range(0, len(people), PER_CHUNK)],
        label="Fitting each participant",
        progress=progress,
        executor=None if pooled.beliefs.distribution else executor,  # a user's function may not pickle
    )
    by_name = {fit.participant_names[0]: fit for fit in fits}
    identified = {person: _identified(fit) for person, fit in by_name.items()}
    summary = {}
    for name in names:
        estimates = [fit.parameters[name].estimate for fit in fits if name in fit.parameters]
        quartiles = np.quantile(estimates, [0.25, 0.5, 0.75]).tolist() if estimates else [None] * 3
        summary[name] = Spread(sum(name in sound for sound in identified.values()), *quartiles)
    return Individuals(pooled.mode, by_name, identified, summary, pooled.left_out)


def _fit_each(names: Sequence[str], people: Sequence[Prepared]) -> list[Fit]:
    fits = []
    for person in people:
        fit = person.fit(clustered=False)
        flags = list(fit.flags)
        if weak := [name for name, found in fit.parameters.items() if _is_wide(name, found, fit)]:
            message = f"This person's choices say little about {listing(weak)}: the interval is very wide."
            flags.append(Flag("imprecise", message, tuple(weak)))
        if absent := [name for name in names if name not in fit.parameters]:
            message = f"None of this person's choices depends on {listing(absent)}."
            flags.append(Flag("absent", message, tuple(absent)))
        fits.append(replace(fit, flags=tuple(flags)))
    return fits


def _is_wide(name: str, found: Estimate, fit: Fit) -> bool:
    """An error as large as the distance from the floor spans a factor of 50 on the log scale."""
    floor = (fit.c_floor or 0.0) if name == "c" else 0.0
    return found.se is not None and found.se > found.estimate - floor


def _identified(fit: Fit) -> tuple[str, ...]:
    doubted = {name for flag in fit.flags for name in flag.parameters}
    return tuple(name for name in fit.parameters if name not in doubted)

"""The bootstrap over participants. A replicate is a vector of weights on rows that are prepared once."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Unpack

import numpy as np

from candlelight.analysis.parallel import generator, spread
from candlelight.analysis.twostage.estimation import Settings, prepare
from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.analysis.twostage.results import INTERNAL, Estimate, Flag, Tabulated
from candlelight.analysis.twostage.search import refine, rivals
from candlelight.analysis.twostage.uncertainty import reported
from candlelight.core.choices import Choices, Floats
from candlelight.core.errors import InvalidInput, NotEnoughData
from candlelight.core.progress import Progress, silent
from candlelight.core.wording import count

FEWEST_REPLICATES = 20
# In log-likelihood. It leaves each replicate within about 0.01 standard errors of its optimum.
TOLERANCE = 0.02


@dataclass(frozen=True, repr=False)
class Bootstrap(Tabulated):
    """Each estimate is the full data's, with the replicates' spread and central 95%."""

    parameters: dict[str, Estimate]
    replicates: int
    failed: int  # did not converge, and are left out
    at_bound: dict[str, int]  # replicates in which the parameter ended at a bound
    seed: int
    flags: tuple[Flag, ...]
    draws: Floats = field(compare=False, metadata=INTERNAL)  # (replicates that converged, parameters)


def bootstrap(
    choices: Choices,
    *,
    replicates: int = 1000,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
    **settings: Unpack[Settings],
) -> Bootstrap:
    if replicates < FEWEST_REPLICATES:
        raise InvalidInput(f"A bootstrap needs at least {FEWEST_REPLICATES} replicates.")
    prepared = prepare(choices, **settings)
    fit, likelihood = prepared.fit(), prepared.likelihood
    for flag in fit.flags:
        if flag.code in ("few_participants", "perfect_fit", "not_converged"):
            raise NotEnoughData(f"These choices cannot be bootstrapped. {flag.message}")
    work = partial(_replicate, likelihood, rivals(prepared.optima), seed)
    per_chunk = int(np.clip(400_000 // fit.n, 5, 50))
    results = spread(
        work, replicates, label="Bootstrap", per_chunk=per_chunk, progress=progress, executor=executor
    )
    kept = [result for result in results if result is not None]
    if len(kept) < max(FEWEST_REPLICATES, replicates / 2):
        raise NotEnoughData(f"Only {len(kept)} of {replicates} bootstrap replicates converged.")

    draws = np.array([values for values, _ in kept])
    # Along a flat direction a replicate stays where it started, which would pass for precision.
    flags = [flag for flag in fit.flags if flag.code in ("singular", "no_variation", "few_informative")]
    unidentified = {name for flag in flags for name in flag.parameters}
    parameters = {}
    for (name, estimate), column in zip(fit.estimates.items(), draws.T, strict=True):
        summary = (float(column.std(ddof=1)), *np.quantile(column, [0.025, 0.975]).tolist())
        parameters[name] = Estimate(estimate, *(() if name in unidentified else summary))
    at_bound = {name: hits for name in parameters if (hits := sum(name in bound for _, bound in kept))}
    for name, hits in at_bound.items():
        message = f"{name} ended at a bound in {count(hits, 'replicate')}: prefer its interval to its error."
        flags.append(Flag("at_bound", message, (name,)))
    return Bootstrap(parameters, replicates, replicates - len(kept), at_bound, seed, tuple(flags), draws)


def _replicate(
    likelihood: Likelihood, starts: Sequence[dict[str, float]], seed: int, indices: range
) -> list[tuple[list[float], list[str]] | None]:
    people = len(likelihood.participants)
    results: list[tuple[list[float], list[str]] | None] = []
    for index in indices:
        weights = np.bincount(generator(seed, index).integers(people, size=people), minlength=people)
        best = refine(likelihood.weighted(weights.astype(float)), starts, TOLERANCE)
        values = list(reported(likelihood, best.values).values())
        results.append((values, best.at_bound) if best.converged else None)
    return results

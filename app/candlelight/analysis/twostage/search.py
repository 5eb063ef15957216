"""Finding the best of the likelihood's optima."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from candlelight.analysis.twostage.ascent import PERFECT, PRECISE, Optimum, climb
from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.analysis.twostage.space import Space

TYPICAL = {"alpha": 0.85, "gamma_gain": 0.7, "gamma_loss": 0.7}
# An optimum must be higher by this much to count as another, or to displace c = 0.
SAME_HEIGHT = 1e-5
# A small table, or one that shows signs of trouble, gets scattered starts too, within a budget of rows.
SCATTERED_STARTS, SCATTERED_ROWS = 20, 60_000
SCATTER_WIDTH = {"alpha": 0.6, "lambda": 0.8, "c": 2.5}  # on the log scale
FEW_CHOICES = 500


def search(likelihood: Likelihood) -> list[Optimum]:
    """The distinct optima found, best first."""
    space = Space(likelihood)
    found = [climb(likelihood, space, _with_sigma(likelihood, TYPICAL))]
    for start in _other_priors(space, found[0]):
        found.append(climb(likelihood, space, start, found))
    if likelihood.size <= FEW_CHOICES or len(_distinct(found)) > 1 or not _is_firm(found[0]):
        for start in _scatter(space, min(SCATTERED_STARTS, SCATTERED_ROWS // likelihood.size)):
            known = _distinct(found)
            if known[0].log_likelihood > PERFECT:
                break
            found.append(climb(likelihood, space, _with_sigma(likelihood, start), known, scout=True))
    return _distinct(found + _at_zero(likelihood, found))


def refine(
    likelihood: Likelihood, starts: Sequence[Mapping[str, float]], tolerance: float = PRECISE
) -> Optimum:
    """The best optimum near `starts`, which are the optima of similar data."""
    space = Space(likelihood)
    found: list[Optimum] = []
    for start in starts:
        if "c" in space.names:  # the floor itself is a trap: the likelihood is level or vertical there
            floor = space.floor(start.get("phi", 1.0))[0]
            start = {**start, "c": max(start.get("c", 1.0), floor + 0.05)}
        found.append(climb(likelihood, space, start, found, tolerance))
    near_zero = [optimum for optimum in found if optimum.values.get("c", 1) < 0.01]
    return _distinct(found + _at_zero(likelihood, near_zero))[0]


def _with_sigma(likelihood: Likelihood, start: Mapping[str, float]) -> dict[str, float]:
    """`start`, with the sigma at which choices are neither random nor certain."""
    own = {name: value for name, value in start.items() if name in likelihood.names}
    spread = float(np.abs(likelihood.log_odds({"c": 1.0, **own, "sigma": 1.0})).mean())
    return {**own, "sigma": 1 / spread if spread > 0 else 1.0}


def _other_priors(space: Space, first: Optimum) -> Iterator[dict[str, float]]:
    """Optima differ mostly in c, and in how much each domain makes of an outcome that was never drawn."""
    if "c" not in space.names:
        return
    floor = space.floor(first.values.get("phi", 1.0))[0]
    yield {**first.values, "c": floor + 10}
    if floor < 0:
        yield {**first.values, "c": floor * 0.75}
        return
    curvatures = [name for name in space.names if name.startswith("gamma")]
    for gammas in itertools.product((0.2, 1.0), repeat=len(curvatures)):
        yield {**first.values, "c": 0.03, **dict(zip(curvatures, gammas, strict=True))}


def _scatter(space: Space, count: int) -> Iterator[dict[str, float]]:
    """Starts far and wide, the same every time."""
    names = [name for name in space.names if name != "sigma"]
    widths = [SCATTER_WIDTH.get(name, 1.5) for name in names]
    for logs in np.random.default_rng(0).normal(0, widths, (count if names else 0, len(names))):
        yield dict(zip(names, np.exp(logs).tolist(), strict=True))


def _is_firm(optimum: Optimum) -> bool:
    """Whether it is inside the bounds, and no direction has a standard error above 1 on the log scale."""
    return optimum.converged and not optimum.at_bound and np.linalg.eigvalsh(optimum.information)[0] > 1


def _at_zero(likelihood: Likelihood, found: list[Optimum]) -> list[Optimum]:
    """The coordinates only approach a floor of c = 0, where an outcome never drawn drops out altogether."""
    if not found or "c" not in likelihood.names or found[0].space.floor(1.0)[0] < 0:
        return []
    return [hold_c(likelihood, 0.0, sorted(_distinct(found), key=lambda optimum: optimum.values["c"])[:2])]


def _distinct(found: list[Optimum]) -> list[Optimum]:
    ranked: list[Optimum] = []
    for optimum in sorted(found, key=_merit, reverse=True):
        if not ranked or ranked[-1].log_likelihood - optimum.log_likelihood > 100 * SAME_HEIGHT:
            ranked.append(optimum)
    return ranked


def _merit(optimum: Optimum) -> float:
    return optimum.log_likelihood + SAME_HEIGHT * ((optimum.space.c is not None) + optimum.converged)


def hold_c(likelihood: Likelihood, c: float, neighbours: Sequence[Optimum]) -> Optimum:
    """The best that the other parameters can do at this c, climbing from each of `neighbours`."""
    space = Space(likelihood, c)
    found: list[Optimum] = []
    for neighbour in neighbours:
        found.append(climb(likelihood, space, neighbour.values, found))
    return max(found, key=_merit)


def rivals(optima: Sequence[Optimum]) -> list[dict[str, float]]:
    """The best optimum, and those that could come out on top if the participants were sampled again."""
    best, *others = optima
    close = [other for other in others if other.converged and best.log_likelihood - other.log_likelihood < 30]
    return [optimum.values for optimum in (best, *close[:3])]

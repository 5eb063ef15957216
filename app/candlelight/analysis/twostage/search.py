"""Finding the best of the likelihood's optima."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from candlelight.analysis.twostage.ascent import PRECISE, Optimum, climb
from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.analysis.twostage.space import Space

TYPICAL = {"alpha": 0.85, "gamma_gain": 0.7, "gamma_loss": 0.7}
# An optimum must be higher by this much to count as another, or to displace c = 0.
SAME_HEIGHT = 1e-5


def search(likelihood: Likelihood) -> list[Optimum]:
    """The distinct optima found, best first."""
    space = Space(likelihood)
    found = [climb(likelihood, space, _with_sigma(likelihood, TYPICAL))]
    for start in _other_priors(space, found[0]):
        found.append(climb(likelihood, space, start, found))
    return _ranked(likelihood, found, try_zero=True)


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
    return _ranked(likelihood, found, try_zero=any(optimum.values.get("c", 1) < 0.01 for optimum in found))[0]


def _with_sigma(likelihood: Likelihood, start: Mapping[str, float]) -> dict[str, float]:
    """`start`, with the sigma at which choices are neither random nor certain."""
    own = {name: value for name, value in start.items() if name in likelihood.names}
    spread = float(np.abs(likelihood.log_odds({"c": 1.0, **own, "sigma": 1.0})).mean())
    return {**own, "sigma": 1 / spread if spread > 0 else 1.0}


def _other_priors(space: Space, first: Optimum) -> Iterator[dict[str, float]]:
    if "c" not in space.names:
        return
    floor = space.floor(first.values.get("phi", 1.0))[0]
    for distance in (0.03, 10.0):
        yield {**first.values, "c": floor + distance}


def _ranked(likelihood: Likelihood, found: list[Optimum], try_zero: bool) -> list[Optimum]:
    space = found[0].space
    if try_zero and "c" in space.names and space.floor(1.0)[0] == 0:
        # The coordinates only approach c = 0, where an outcome never drawn drops out altogether.
        nearest = min(found, key=lambda optimum: optimum.values["c"])
        found = [climb(likelihood, Space(likelihood, c=0.0), nearest.values), *found]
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
    """The optima that could come out on top if the participants were sampled again."""
    return [
        optimum.values for optimum in optima[:4] if optima[0].log_likelihood - optimum.log_likelihood < 30
    ]

"""Finding the best of the likelihood's optima."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

import numpy as np

from candlelight.fitting.ascent import PRECISE, Optimum, climb
from candlelight.fitting.likelihood import Likelihood
from candlelight.fitting.space import Space

# An optimum must be higher by this much to count as another, or to displace one at a bound.
SAME_HEIGHT = 1e-5
# A small table, or one that shows signs of trouble, gets scattered starts too, within a budget of rows.
SCATTERED_STARTS, SCATTERED_ROWS = 20, 60_000
FEW_CHOICES = 500
ROUGH = 0.5  # in log-likelihood: how near to the top a climb on a sample of the rows must get

Restarts = Callable[[Mapping[str, float], Mapping[str, float]], Iterable[dict[str, float]]]


def search(likelihood: Likelihood, restarts: Restarts) -> list[Optimum]:
    """The distinct optima found, best first. `restarts` is the model's: see `Observations`."""
    space = likelihood.space
    rough = (
        None if (sample := likelihood.sample()) is likelihood else climb(sample, space, {}, tolerance=ROUGH)
    )
    found = [climb(likelihood, space, rough.values if rough and is_firm(rough) else {}, scores=True)]
    first = found[0].values
    for start in restarts(first, {name: space.floor(name, first) for name in space.floors if name in first}):
        found.append(climb(likelihood, space, start, found))
    if likelihood.size <= FEW_CHOICES or len(_distinct(found)) > 1 or not is_firm(found[0]):
        for scattered in _scatter(space, min(SCATTERED_STARTS, SCATTERED_ROWS // likelihood.size)):
            known = _distinct(found)
            if known[0].log_likelihood > likelihood.perfect:
                break
            if (usable := likelihood.with_multiplier(scattered)) is not None:
                found.append(climb(likelihood, space, usable, known, tentative=True))
    return _distinct(found + _at_ends(likelihood, found, always=True))


def refine(
    likelihood: Likelihood, starts: Sequence[Mapping[str, float]], tolerance: float = PRECISE
) -> Optimum:
    """The best optimum near `starts`, which are the optima of similar data."""
    space = likelihood.space
    found: list[Optimum] = []
    for start in starts:
        # An end itself is a trap: on the working scale the likelihood is level there.
        inside = {name: _inside(space, name, start) for name in space.free if name in start}
        found.append(climb(likelihood, space, {**start, **inside}, found, tolerance))
    return _distinct(found + _at_ends(likelihood, found, always=False))[0]


def _inside(space: Space, name: str, values: Mapping[str, float]) -> float:
    """The parameter's value, at least a fiftieth of the way from any end of its scale to its start."""
    start, value = space.parameters[name].start, values[name]
    for end in _open_ends(space, name, values):
        if (value - end) / (start - end) < 0.02:
            return end + 0.02 * (start - end)
    return value


def _open_ends(space: Space, name: str, values: Mapping[str, float]) -> tuple[float, ...]:
    """The bounds that the working scale only approaches."""
    parameter = space.parameters[name]
    if parameter.multiplier or (parameter.scale == "log" and name not in space.floors):
        return ()
    return space.scale_at(name, values).ends


def _at_ends(likelihood: Likelihood, found: list[Optimum], *, always: bool) -> list[Optimum]:
    """Fits with a parameter held at a bound that an optimum lies near.

    A floor that is the parameter's neutral value is `always` tried, as the model may change abruptly there.
    """
    space, held = likelihood.space, []
    for name in (name for name in space.free if name not in space.varied):
        parameter = space.parameters[name]
        for end in _open_ends(space, name, found[0].values):
            if name in space.floors and end != parameter.idle:
                continue
            near = sorted(_distinct(found), key=lambda optimum: abs(optimum.values[name] - end))[:2]
            close = abs(near[0].values[name] - end) < 0.01 * abs(parameter.start - end)
            if close or (always and name in space.floors):
                held.append(hold(likelihood, name, end, near))
    return held


def _scatter(space: Space, count: int) -> Iterator[dict[str, float]]:
    """Starts far and wide, the same every time."""
    widths = np.zeros(len(space.names))
    widths[: len(space.free)] = [
        0 if (own := space.parameters[n]).multiplier else own.scatter for n in space.free
    ]
    for point in np.random.default_rng(0).normal(
        space.point({}), widths, (count * widths.any(), len(widths))
    ):
        yield space.named(np.clip(point, *space.limits))


def is_firm(optimum: Optimum) -> bool:
    """Whether it is inside the bounds, and no direction has a standard error above 1 on the working scale."""
    curvatures = np.linalg.eigvalsh(optimum.information)
    return optimum.converged and not optimum.at_bound and bool((curvatures > 1).all())


def _distinct(found: list[Optimum]) -> list[Optimum]:
    ranked: list[Optimum] = []
    for optimum in sorted(found, key=_merit, reverse=True):
        if not ranked or ranked[-1].log_likelihood - optimum.log_likelihood > 100 * SAME_HEIGHT:
            ranked.append(optimum)
    return ranked


def _merit(optimum: Optimum) -> float:
    return optimum.log_likelihood + SAME_HEIGHT * (bool(optimum.space.held) + optimum.converged)


def hold(likelihood: Likelihood, name: str, value: float, neighbours: Sequence[Optimum]) -> Optimum:
    """The best that the other parameters can do with this one held, climbing from each of `neighbours`."""
    space = likelihood.space.holding(name, value)
    found: list[Optimum] = []
    for neighbour in neighbours:
        found.append(climb(likelihood, space, neighbour.values, found))
    return max(found, key=_merit)


def rivals(optima: Sequence[Optimum]) -> list[dict[str, float]]:
    """The best optimum, and those that could come out on top if the participants were sampled again."""
    best, *others = optima
    close = [other for other in others if other.converged and best.log_likelihood - other.log_likelihood < 30]
    return [optimum.values for optimum in (best, *close[:3])]

"""Climbing to the nearest optimum: Fisher scoring, then Newton's method, within a trust region and bounds."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from candlelight.core.columns import Floats
from candlelight.fitting.likelihood import Evaluation, Likelihood
from candlelight.fitting.space import Space

MOST_STEPS, TENTATIVE_STEPS = 300, 30
NEWTON_WITHIN = 0.5  # of the top, in log-likelihood. Further off, Fisher scoring is surer and cheaper.
PRECISE = 1e-5  # Newton's method squares the error, so the last step lands far closer than this
LEVEL = 1e-9
NEAR, NEAR_ERRORS = 0.25, 4.0  # to an optimum: along every coordinate, and in standard errors over all
# A large table's likelihood is so nearly quadratic that Newton's method can start further off, and that after
# a last step this small, in gain and in length, the curvature and the scores need not be found again.
LARGE_NEWTON_WITHIN, LARGE_GAIN, LARGE_STEP = 10.0, 0.01, 0.005
TINY_STEP = 1e-4  # likewise for any table. It changes a standard error by about that share.


@dataclass(frozen=True)
class Optimum:
    values: dict[str, float]  # as `Space.named` gives them
    log_likelihood: float
    converged: bool
    space: Space
    point: Floats
    information: Floats  # in the coordinates of `space`
    last: Evaluation | None = None  # with the curvature and the scores, if the search has found them

    @property
    def at_bound(self) -> list[str]:
        lower, upper = self.space.limits
        edge = (self.point <= lower + 1e-9) | (self.point >= upper - 1e-9)
        reached = [name for name, there in zip(self.space.names, edge, strict=True) if there]
        return [*reached, *self.space.held]

    def attracts(self, point: Floats) -> bool:
        """Whether `point` is so near, in standard errors and outright, that a climb would end here."""
        gap = point - self.point
        return bool(gap @ self.information @ gap < NEAR_ERRORS**2 and np.abs(gap).max(initial=0) < NEAR)


def climb(
    likelihood: Likelihood,
    space: Space,
    start: Mapping[str, float],
    known: Sequence[Optimum] = (),
    tolerance: float = PRECISE,
    tentative: bool = False,
    scores: bool = False,
) -> Optimum:
    """Climb from `start`. A climb that is about to reach one of `known` returns that one at once.

    A `tentative` one gives up early unless it is already higher than all of `known`. With a `tolerance`
    of `NEWTON_WITHIN` or more, Fisher scoring is enough. `scores` says that standard errors will follow.
    """
    point, radius = space.point(start), 1.0
    height, gradient, information, found = _quadratic(likelihood, space, point, exact := False)
    converged, last, rough = not len(point), None, tolerance >= NEWTON_WITHIN
    # Later climbs mostly end at a known optimum, before they need any curvature.
    large = likelihood.is_large and not (rough or known)
    scores, last_step = scores or large, LARGE_STEP if large else TINY_STEP
    for taken in range(MOST_STEPS if len(point) and math.isfinite(height) else 0):
        if height > likelihood.perfect / 100:
            converged = True
            break
        if (
            tentative
            and taken >= TENTATIVE_STEPS
            and any(height < optimum.log_likelihood for optimum in known)
        ):
            break
        target, free = _target(space, point, gradient, information, radius)
        step = target - point
        length = math.sqrt(step @ step)
        gain = float(gradient @ step - step @ information @ step / 2)
        for optimum in known:
            if optimum.attracts(target) and height < optimum.log_likelihood + LEVEL:
                return optimum
        if exact and free and scores and 0 <= gain < LARGE_GAIN and length < last_step:
            last = replace(found, log_likelihood=height + gain)
        if last or ((exact or rough) and free and 0 <= gain < tolerance and length < 0.1):
            point, height, converged = target, height + gain, True
            break
        if 0 <= gain < LEVEL + 1e-14 * abs(height):
            # A tiny region promises little even on a slope, and that is no optimum.
            wide = _target(space, point, gradient, information, 0.01)[0] - point
            converged = bool(gradient @ wide - wide @ information @ wide / 2 < 1e-4)
            break
        if gain < 0:  # cutting the step off at a bound spoiled it
            radius = length / 4
            continue
        try_exact = exact or gain < (LARGE_NEWTON_WITHIN if large else NEWTON_WITHIN)
        trial = _quadratic(likelihood, space, target, try_exact, scores)
        ratio = (trial[0] - height) / gain
        if ratio > 0.01:
            point, (height, gradient, information, found), exact = target, trial, try_exact
        elif try_exact and not exact:
            height, gradient, information, found = _quadratic(likelihood, space, point, exact := True, scores)
        if not ratio > 0.25:
            radius = length / 3
        elif ratio > 0.6:
            radius = min(max(radius, 2 * length), 4.0)
    return Optimum(space.named(point), height, converged, space, point, information, last)


def _quadratic(
    likelihood: Likelihood, space: Space, point: Floats, exact: bool, scores: bool = False
) -> tuple[float, Floats, Floats, Evaluation]:
    found = likelihood.evaluate(space, point, observed=exact, scores=exact and scores)
    information = found.expected if found.observed is None else found.observed
    return found.log_likelihood, found.gradient, information, found


def _target(
    space: Space, point: Floats, gradient: Floats, information: Floats, radius: float
) -> tuple[Floats, bool]:
    """The best point of the quadratic model within `radius`, and whether the radius left it free."""
    lower, upper = space.limits
    low, high = point <= lower, point >= upper
    if not (low.any() or high.any()):
        step, free = _step(gradient, information, radius)
        return np.minimum(np.maximum(point + step, lower), upper), free
    moving = ~((low & (gradient <= 0)) | (high & (gradient >= 0)))
    while moving.any():
        step = np.zeros_like(point)
        step[moving], free = _step(gradient[moving], information[moving][:, moving], radius)
        blocked = (low & (step < 0)) | (high & (step > 0))
        if not blocked.any():
            return np.clip(point + step, lower, upper), free
        moving &= ~blocked
    return point, True


def _step(gradient: Floats, information: Floats, radius: float) -> tuple[Floats, bool]:
    """Moré and Sorensen's (1983) step: damp the curvature just enough to stay within `radius`."""
    curvatures, axes = np.linalg.eigh(information)
    slopes = gradient @ axes
    curvatures += max(0.0, -1.001 * curvatures[0]) + 1e-13 * abs(curvatures[-1]) + 1e-14
    step = slopes / curvatures
    free = bool(step @ step <= radius**2)
    for _ in range(50):
        length = math.sqrt(step @ step)
        if length <= 1.05 * radius:
            break
        curvatures += (length / radius - 1) * length**2 / (step @ (step / curvatures))
        step = slopes / curvatures
    return axes @ step, free

"""Maximising the marginal likelihood: Fisher scoring on few points, then Newton's method on many."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np

from candlelight.core.columns import Bools, Floats
from candlelight.core.progress import Progress, silent
from candlelight.fitting.ascent import Optimum
from candlelight.fitting.likelihood import Likelihood
from candlelight.fitting.population.distribution import Normal
from candlelight.fitting.population.integration import Posteriors, Proposals, precisions
from candlelight.fitting.population.passes import FEWEST_POINTS, LABEL, Integrator
from candlelight.fitting.protocols import Observations
from candlelight.fitting.search import is_firm
from candlelight.fitting.space import Space

POINTS, PROBE_POINTS = 128, 32  # for most people: in a full pass, and in one that measures the information
MODE_STEPS, ROUGH_STEPS, FINE_STEPS = 4, 12, 20
# In standard errors: the step after which the search ends, and the Monte Carlo error that is allowed.
LAST_STEP, MOST_NOISE = 0.25, 0.1
LEAST_EFFECTIVE = 0.2  # times the usual number of points. A person with fewer effective points gets more.
TRUSTED = 0.3  # the Monte Carlo variance at which a measured difference counts half
# Integrating on few points can make standard errors about 2% too small, and so, a little, does treating the
# correlations as known. Errors are widened by this factor.
ERROR_MARGIN = 1.05
LONGEST_STEP = 0.7  # along any coordinate
PROBE, MOST_CORRECTION = 0.05, 2.5  # the step of finite differences, and the factor that they may change


@dataclass(frozen=True)
class Solution:
    space: Space
    population: Normal
    posteriors: Posteriors
    inverse: Floats  # of the information, with the penalty's
    penalty: Floats  # its information
    settled: bool
    points: int  # for each person, on average
    noise: float  # the largest Monte Carlo error of a mean, in its standard errors

    def influence(self) -> Floats:
        """Each person's on the population's `vector`. The sum of their outer products is the sandwich."""
        scores = self.posteriors.scores
        factor = ERROR_MARGIN * math.sqrt(len(scores) / (len(scores) - 1))
        found: Floats = factor * (scores - scores.mean(axis=0)) @ self.inverse
        return found

    def doubt(self) -> Floats:
        """The covariance of the `vector` that the penalty leaves, where the choices do not decide."""
        return self.inverse @ self.penalty @ self.inverse


def solve(
    observations: Observations,
    likelihood: Likelihood,
    pooled: Optimum,
    *,
    seed: int = 0,
    progress: Progress = silent,
    executor: Executor | None = None,
) -> Solution:
    """The likeliest population. The search starts from the `pooled` optimum, if that is well determined."""
    run = Integrator(observations, likelihood, seed, progress, executor)
    space = run.space
    population, proposals = approach(run, pooled)

    measured, converged, damping = None, False, _Damping()
    for _ in range(FINE_STEPS):
        found = run(population, proposals, POINTS)
        information = expected = _expected(space, population, found)
        by_person = _noise(population, found, expected)
        noise = _largest(by_person)
        refined = noise > MOST_NOISE and run.refine(_noisiest(by_person))
        if not refined and noise < 3 * MOST_NOISE:
            if measured is None and _is_small(space, population, found, expected, 2 * LAST_STEP):
                rough = _measured(run, population, found, expected, FEWEST_POINTS)  # it finds the directions
                measured = _measured(run, population, found, rough, PROBE_POINTS)
            information = expected if measured is None else measured
            converged = measured is not None and _is_small(
                space, population, found, measured, LAST_STEP + noise
            )
        # A step that is mostly noise would only spoil the proposals.
        step = damping(_step(space, population, found, information)[0], information)
        population, proposals = _move(space, population, found, step / max(1.0, noise / MOST_NOISE))
        if converged:
            by_person = _noise(population, found, information)
            converged = _largest(by_person) < 3 * MOST_NOISE
            if converged or not run.refine(_noisiest(by_person)):
                break
            measured = None  # the measurement is noisy too, and gets more points
    progress(LABEL, 100, 100)
    noise = _largest(_noise(population, found, information))
    inverse, penalty = np.asarray(np.linalg.inv(information)), population.penalty(space)[1]
    points = round(POINTS * run.factors.mean())
    return Solution(
        space,
        population,
        replace(found, **vars(proposals)),
        inverse,
        penalty,
        converged,
        points,
        noise,
    )


def approach(run: Integrator, pooled: Optimum) -> tuple[Normal, Proposals]:
    """Fisher scoring, on each person's mode and then on a few points, to within about a standard error."""
    space = run.space
    population = Normal.around(space, space.point(pooled.values if is_firm(pooled) else {}))
    people, size = len(run.likelihood.participants), len(population.random)
    proposals = Proposals(
        np.tile(population.means[population.random], (people, 1)),
        np.tile(np.eye(size), (people, 1, 1)),
        np.zeros((people, population.count, population.count)),
    )
    count, damping = 1, _Damping()
    for taken in range(MODE_STEPS + ROUGH_STEPS):
        found = run(population, proposals, count)
        expected = _expected(space, population, found)
        step, length = _step(space, population, found, expected)
        if count == 1:  # modes say little about the spreads, and the first ones are not yet near
            step[population.count if taken else 0 :] = 0
        population, proposals = _move(space, population, found, damping(step, expected))
        if count > 1 and length < 1.5:
            break
        if count > 1:
            run.refine(found.effective < LEAST_EFFECTIVE * count)
        if taken == MODE_STEPS - 1:
            count = FEWEST_POINTS
    return population, proposals


def _is_small(space: Space, population: Normal, found: Posteriors, information: Floats, limit: float) -> bool:
    """Whether the next step moves no mean by more than `limit` standard errors, nor the rest by much more."""
    step, length = _step(space, population, found, information)
    inverse = np.linalg.inv(information)
    # Even at the top, a step undoes the last pass's Monte Carlo error and adds this one's.
    beyond_noise = length**2 - 2 * np.vdot(found.noise @ inverse, found.noise)
    longest = np.abs(step / np.sqrt(np.diag(inverse)))[: population.count].max()
    return bool(longest < limit and beyond_noise < (3 * limit) ** 2)


def _noise(population: Normal, found: Posteriors, information: Floats) -> Floats:
    """(people, means): each person's part in the Monte Carlo error, in standard errors."""
    inverse = np.linalg.inv(information)
    errors: Floats = found.noise @ inverse / np.sqrt(np.diag(inverse))
    return errors[:, : population.count]


def _largest(errors: Floats) -> float:
    """The Monte Carlo error of the mean that has the most."""
    return float(np.linalg.norm(errors, axis=0).max())


def _noisiest(errors: Floats) -> Bools:
    """The fewest people without whom the Monte Carlo error would be half of what is allowed."""
    order = np.argsort((errors**2).sum(axis=1))
    return np.asarray(
        (np.cumsum(errors[order] ** 2, axis=0).max(axis=1) > (MOST_NOISE / 2) ** 2)[np.argsort(order)]
    )


class _Damping:
    """Shortens the steps while they swing back and forth."""

    def __init__(self) -> None:
        self.share, self.last = 1.0, np.zeros(0)

    def __call__(self, step: Floats, information: Floats) -> Floats:
        if len(self.last):
            back = -(step @ information @ self.last) / (self.last @ information @ self.last + 1e-300)
            self.share = self.share / 2 if back > 0.6 else min(1.0, self.share * 1.3)
        self.last = step
        return step * self.share


def _step(space: Space, population: Normal, found: Posteriors, information: Floats) -> tuple[Floats, float]:
    """Newton's step, and its length in standard errors."""
    gradient = found.scores.sum(axis=0) + population.penalty(space)[0]
    step = np.linalg.solve(information, gradient)
    return step, math.sqrt(max(0.0, gradient @ step))


def _move(space: Space, population: Normal, found: Posteriors, step: Floats) -> tuple[Normal, Proposals]:
    step = step / max(1.0, np.abs(step).max(initial=0) / LONGEST_STEP)
    step[: population.count] = (
        np.clip(population.means + step[: population.count], *space.limits) - population.means
    )
    moved = population.moved(step)
    return moved, found.proposals.under(population, moved)


def _expected(space: Space, population: Normal, found: Posteriors) -> Floats:
    """The information, with the penalty's, if each person's likelihood were normal."""
    random, count, size = population.random, population.count, len(population.random)
    across = found.information[:, :, random]
    each = found.information - across @ np.linalg.solve(precisions(found.information, population), across.mT)
    flat = each[:, random[:, None], random].reshape(len(each), size * size)
    products = (flat.T @ flat).reshape((size,) * 4).transpose(0, 2, 1, 3).reshape(size * size, size * size)
    information = population.penalty(space)[1]
    information[:count, :count] += each.sum(axis=0)
    information[count:, count:] += (
        population.covariance_slopes @ products @ population.covariance_slopes.T / 2
    )
    # Near 0 the likelihood falls with the variance, which is curved in the log spread.
    spreads = np.arange(count, count + size)
    falling = np.maximum(0, -found.scores[:, spreads].sum(axis=0))
    information[spreads, spreads] += falling + np.minimum(falling, 1)
    return information


def _measured(
    run: Integrator, population: Normal, found: Posteriors, information: Floats, points: int
) -> Floats:
    """`information`, corrected by how the gradient changes in the directions that decide the means' errors.

    This is a block BFGS update. The directions are the axes of the errors, so that a ridge is measured along
    itself. The points move with the population, and each difference counts as far as its noise allows.
    """
    count, inverse = population.count, np.linalg.inv(information)
    variances, axes = np.linalg.eigh(inverse[:count, :count])
    directions = inverse[:, :count] @ axes / np.sqrt(variances)  # each a standard error long

    def gradient(step: Floats) -> tuple[Floats, Floats]:
        moved = replace(population, vector=population.vector + step)
        own = run(moved, found.proposals.under(population, moved), points, adapt=False)
        return own.scores.sum(axis=0) + moved.penalty(run.space)[0], own.noise

    base, base_noise = gradient(np.zeros(len(inverse)))
    measured = information @ directions
    for index, direction in enumerate(directions.T):
        changed, noise = gradient(PROBE * direction)
        errors = (noise - base_noise) / PROBE
        trust = 1 / (1 + (np.vecdot(errors @ inverse, errors).sum() / TRUSTED) ** 2)
        measured[:, index] += trust * ((base - changed) / PROBE - measured[:, index])
    assumed, along = information @ directions, directions.T @ measured
    ratios, axes = np.linalg.eigh((along + along.T) / 2)
    ratios = np.clip(ratios, 1 / MOST_CORRECTION, MOST_CORRECTION)
    measured += assumed @ ((axes * ratios) @ axes.T - along)
    corrected: Floats = information - assumed @ assumed.T + measured @ (axes / ratios) @ axes.T @ measured.T
    return corrected

"""Each person's marginal likelihood and its gradient, by adaptive importance sampling.

A person's points are quasi-random and antithetic, and spread a little wider than their posterior. The
gradient of a log posterior has mean 0, so it serves as a control variate (Mira, Solgi & Imparato 2013): the
moments are exact where the posterior is normal, and only its departure from that is left to Monte Carlo.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from candlelight.core.columns import Floats, Ints
from candlelight.core.parallel import generator
from candlelight.fitting.people import PersonLikelihood
from candlelight.fitting.population.distribution import Normal

# The proposal mixes two normals, of these widths. The wide one keeps any point from getting a huge weight.
NARROW, WIDE, WIDE_SHARE = 1.0, 1.6, 0.25
FURTHEST_MOVE = 2.0  # of a person's centre in one pass, in the population's standard deviations
FISHER_POINTS = 8  # in the regression on the control variate, Fisher's information counts as this many points

Seed = tuple[int, int]  # the user's, and the number of the set of points


@dataclass(frozen=True)
class Proposals:
    """A normal for each person's random coordinates. Every array has the people along its first axis."""

    centres: Floats
    roots: Floats  # of the covariances
    information: Floats  # Fisher's, in the person's own choices, near the centre

    def __getitem__(self, people: Ints) -> Self:
        return type(self)(self.centres[people], self.roots[people], self.information[people])

    def under(self, old: Normal, new: Normal) -> Self:
        """Moved as the posteriors would move with the population, if each likelihood were normal."""
        random, shared = old.random, old.shared
        slopes = (self.centres - old.means[random]) @ old.precision
        slopes -= self.information[:, random[:, None], shared] @ (new.means - old.means)[shared]
        slopes -= (self.centres - new.means[random]) @ new.precision
        before, after = (precisions(self.information, population) for population in (old, new))
        roots = self.roots
        if not np.array_equal(old.covariance, new.covariance):
            roots = np.linalg.solve(np.linalg.cholesky(after).mT, np.linalg.cholesky(before).mT @ roots)
        return type(self)(
            self.centres + np.linalg.solve(after, slopes[..., None])[..., 0], roots, self.information
        )


@dataclass(frozen=True)
class Posteriors:
    """What one pass found, with the people along the first axis."""

    log_likelihood: Floats
    scores: Floats  # by the population's `vector`
    effective: Floats  # the number of equally weighted points that would do as well
    noise: Floats  # half the difference between the scores from two halves of the points
    skew: Floats  # the posterior mean of z³ - 3z, for each standardised random coordinate z
    centres: Floats
    roots: Floats
    information: Floats

    @classmethod
    def join(cls, parts: Sequence[Self], order: Ints) -> Self:
        return cls(
            *(np.concatenate([getattr(part, own.name) for part in parts])[order] for own in fields(cls))
        )

    @cached_property
    def proposals(self) -> Proposals:
        return Proposals(self.centres, self.roots, self.information)


def precisions(information: Floats, population: Normal) -> Floats:
    """Of the people's posteriors, if each likelihood were normal with this information."""
    found: Floats = information[:, population.random[:, None], population.random] + population.precision
    return found


@lru_cache(maxsize=4)
def _standard_points(
    first: int, people: int, count: int, dimensions: int, seed: Seed
) -> tuple[Floats, Floats]:
    """Points (people, count, dimensions) and their log densities, less that of a standard normal at 0.

    Each person's Sobol points are shifted anew, so that the errors of different people cancel.
    """
    from scipy.special import ndtri
    from scipy.stats import qmc

    if count == 1 or not dimensions:
        return np.zeros((people, count, dimensions)), np.zeros((people, count))
    base = qmc.Sobol(dimensions + 1, bits=30, rng=seed[0]).random(count // 2) * 2**30
    shifts = generator(seed[0], first + (seed[1] << 32)).integers(2**30, size=(people, 1, dimensions + 1))
    uniform = ((base.astype(np.int64) ^ shifts) + 0.5) / 2**30
    widths = np.where(uniform[..., :1] < WIDE_SHARE, WIDE, NARROW)
    half = ndtri(uniform[..., 1:]) * widths
    squared = np.vecdot(half, half)
    parts = ((1 - WIDE_SHARE, NARROW), (WIDE_SHARE, WIDE))
    density = np.logaddexp(
        *(np.log(share / width**dimensions) - squared / (2 * width**2) for share, width in parts)
    )
    return np.stack([half, -half], axis=2).reshape(people, count, dimensions), density.repeat(2, axis=1)


def integrate(
    part: PersonLikelihood, population: Normal, proposals: Proposals, count: int, seed: Seed, adapt: bool
) -> Posteriors:
    """A pass with `count` points a person. With a single point, it is a step of Fisher scoring to the mode.

    Without `adapt`, only the scores are of use: the proposals are returned as they were.
    """
    random, centres, roots, information = population.random, *vars(proposals).values()
    points = np.empty((population.count, count, len(centres)))
    points[:] = population.means[:, None, None]
    if adapt:
        points[random, 0] = centres.T
        information = part.information(points[:, 0])
    standard, density = _standard_points(int(part.people[0]), len(centres), count, len(random), seed)
    deviations = (centres - population.means[random])[:, None] + standard @ roots.mT
    points[random] = population.means[random, None, None] + deviations.T
    heights, gradients = part.evaluate(points)

    prior_slopes = deviations @ population.precision
    log_weights = heights.T - np.vecdot(deviations, prior_slopes) / 2 - density
    log_weights = np.maximum(log_weights, -1e300)
    top = log_weights.max(axis=1, keepdims=True)
    weights = np.exp(log_weights - top)
    volume = np.linalg.slogdet(roots)[1] - np.linalg.slogdet(population.covariance)[1] / 2
    sample = _Sample(population, information, deviations, gradients.T, prior_slopes, weights)
    mean, covariance, scores = sample.moments(slice(None))
    noise = np.zeros_like(scores)
    if count > 1:
        noise = (sample.moments(slice(count // 2))[2] - sample.moments(slice(count // 2, None))[2]) / 2
    skew = np.zeros_like(mean)
    if adapt:
        z = deviations / population.spreads
        skew = np.vecmat(weights, z * (z * z - 3)) / weights.sum(axis=1, keepdims=True)
        move = population.means[random] + mean - centres
        length = np.sqrt(np.vecdot(move, move @ population.precision))[:, None]
        centres = centres + move * FURTHEST_MOVE / np.maximum(length, FURTHEST_MOVE)
        roots = (
            np.linalg.cholesky(covariance) if count == 1 else _towards(roots, covariance, sample.effective)
        )
    return Posteriors(
        top[:, 0] + np.log(weights.mean(axis=1)) + volume,
        scores,
        sample.effective,
        noise,
        skew,
        centres,
        roots,
        information,
    )


def _towards(roots: Floats, covariance: Floats, effective: Floats) -> Floats:
    """Roots of a noisy `covariance`. Too narrow a proposal does more harm, so it shrinks more slowly."""
    inverse = np.linalg.inv(roots)
    ratios, axes = np.linalg.eigh(inverse @ covariance @ inverse.mT)
    ratios = np.clip(ratios, 0.4, 2.0)
    found: Floats = (
        roots
        @ (
            axes
            * (ratios ** (effective[:, None] / (effective[:, None] + np.where(ratios < 1, 20, 4)) / 2))[
                :, None
            ]
        )
        @ axes.mT
    )
    return found


class _Sample:
    """Weighted points, (people, points, ...), each corrected by its regression on the control variate."""

    def __init__(
        self,
        population: Normal,
        information: Floats,
        deviations: Floats,
        gradients: Floats,
        prior_slopes: Floats,
        weights: Floats,
    ) -> None:
        random, shared = population.random, population.shared
        self.population, self.deviations, self.weights = population, deviations, weights
        control = gradients[..., random] - prior_slopes
        wanted = np.concatenate([deviations, gradients[..., shared]], axis=2)
        shares = weights / weights.sum(axis=1, keepdims=True)
        self.effective = 1 / np.vecdot(shares, shares)
        # Not centred, which bounds the correction where a few points carry all the weight.
        weighted = control * shares[..., None]
        trust = self.effective[:, None, None] / FISHER_POINTS * (weights.shape[1] > 1)
        identity = np.broadcast_to(np.eye(len(random)), (len(weights), len(random), len(random)))
        if_normal = np.concatenate([-identity, information[:, random[:, None], shared]], axis=2)
        self.slopes = np.linalg.solve(
            precisions(information, population) + trust * (weighted.mT @ control),
            if_normal + trust * (weighted.mT @ (wanted - np.vecmat(shares, wanted)[:, None])),
        )
        self.corrected = wanted - control @ self.slopes

    def moments(self, points: slice) -> tuple[Floats, Floats, Floats]:
        """The posterior's mean deviation and covariance, and the scores, from these of the points."""
        population, size = self.population, len(self.population.random)
        weights, corrected = self.weights[:, points], self.corrected[:, points]
        shares = weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)
        means = np.vecmat(shares, corrected)
        mean = means[:, :size]
        # The control's covariance with the deviations is known to be minus the identity.
        covariance = ((corrected[..., :size] - mean[:, None]) * shares[..., None]).mT @ self.deviations[
            :, points
        ]
        covariance -= self.slopes[..., :size].mT
        covariance = (covariance + covariance.mT) / 2
        excess = covariance + mean[:, :, None] * mean[:, None] - population.covariance
        by_covariance = (population.precision @ excess @ population.precision / 2).reshape(len(mean), -1)
        by_mean = np.empty((len(mean), population.count))
        by_mean[:, population.random], by_mean[:, population.shared] = (
            mean @ population.precision,
            means[:, size:],
        )
        return mean, covariance, np.hstack([by_mean, by_covariance @ population.covariance_slopes.T])

"""The posterior density, in coordinates in which people are nearly standard normal whatever the population.

If each person's log-likelihood were a quadratic, their posterior given the population would be a known
normal. The sampler moves their *scores*, which are their z-scores under that normal. So a parameter is
centred as far as that person's choices decide it. A poor quadratic only slows the sampler.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from candlelight.core.columns import Floats
from candlelight.fitting.hierarchical.model import Hierarchy


@dataclass(frozen=True)
class Quadratics:
    """Each person's log-likelihood has about the gradient `slopes` - `information` @ point."""

    information: Floats
    slopes: Floats

    @classmethod
    def through(cls, points: Floats, gradients: Floats, information: Floats) -> Self:
        return cls(information, gradients + np.matvec(information, points))


class Conditional:
    """The people, given a population for each chain."""

    def __init__(self, hierarchy: Hierarchy, quadratics: Quadratics, population: Floats) -> None:
        size, information = hierarchy.personal, quadratics.information
        self.hierarchy, self.size, self.information = hierarchy, size, information[:, :size]
        self.means = population[:, None, : hierarchy.count]
        self.covariance, self.covariance_slopes = hierarchy.covariance(population)
        self.precision = np.linalg.inv(self.covariance)
        self.factors = np.linalg.cholesky(information[:, :size, :size] + self.precision[:, None])
        self.roots = _lower_inverse(self.factors)  # the normal's covariance is roots' @ roots
        pulls = quadratics.slopes[:, :size] - np.matvec(self.information, self.means)
        self.centres = np.vecmat(np.matvec(self.roots, pulls), self.roots)  # less the means
        self.log_volume = np.log(self.roots.diagonal(0, 2, 3)).sum(axis=2)
        self.log_volume -= np.linalg.slogdet(self.covariance)[1][:, None] / 2

    def points(self, scores: Floats) -> Floats:
        points = self.means.repeat(scores.shape[1], axis=1)
        points[..., : self.size] += self.centres + np.vecmat(scores, self.roots)
        return points

    def scores(self, points: Floats) -> Floats:
        """The inverse of `points`."""
        found: Floats = np.vecmat((points - self.means)[..., : self.size] - self.centres, self.factors)
        return found


class Density:
    """Each person's term of the log posterior. `known` is the result of `log_likelihood` at these scores."""

    def __init__(
        self, given: Conditional, scores: Floats, known: tuple[Floats, Floats] | None = None
    ) -> None:
        self.given, self.scores, self.points = given, scores, given.points(scores)
        self.log_likelihood, self.slopes = known or given.hierarchy.log_likelihood(self.points)
        self.deviations = (self.points - given.means)[..., : given.size]
        shrinkage = self.deviations @ given.precision
        self.heights = self.log_likelihood - np.vecdot(self.deviations, shrinkage) / 2 + given.log_volume
        self.by_scores: Floats = np.matvec(given.roots, self.slopes[..., : given.size] - shrinkage)

    @cached_property
    def by_population(self) -> Floats:
        """Each person's gradient while their scores stay as they are."""
        given, roots, size = self.given, self.given.roots, self.given.size
        moves = np.vecmat(self.by_scores, roots)
        by_means = self.slopes - np.vecmat(moves, given.information)
        # The derivative of a Cholesky factor takes a lower triangle with half its diagonal.
        half = np.eye(size) / 2
        by_precision = roots.mT @ (_outer(self.scores, self.by_scores) * (np.tri(size) - half) + half) @ roots
        by_precision += _outer(moves, given.centres) + _outer(self.deviations, self.deviations / 2)
        by_precision -= given.covariance[:, None] / 2
        # Both this and the precision's derivatives lack a minus sign.
        slopes = given.precision[:, None] @ given.covariance_slopes @ given.precision[:, None]
        by_rest = by_precision.reshape(*moves.shape[:2], -1) @ slopes.reshape(*slopes.shape[:2], -1).mT
        return np.concatenate([by_means, by_rest], axis=2)


def _lower_inverse(lower: Floats) -> Floats:
    """By forward substitution, which for many small matrices is several times faster than `linalg.inv`."""
    lower = np.ascontiguousarray(lower.T)  # (columns, rows, people, chains)
    inverse = np.zeros(lower.shape)  # (rows, columns, people, chains)
    for row, column in enumerate(lower):
        inverse[row, row] = 1
        inverse[row, : row + 1] /= column[row]
        inverse[row + 1 :, : row + 1] -= column[row + 1 :, None] * inverse[row, : row + 1]
    return np.ascontiguousarray(inverse.transpose(3, 2, 0, 1))


def _outer(first: Floats, second: Floats) -> Floats:
    return first[..., :, None] * second[..., None, :]

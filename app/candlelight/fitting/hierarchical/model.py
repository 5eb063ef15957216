"""The hierarchical model: the estimator's likelihood, with each person's parameters drawn from a population.

On the working scale people are normal. Means have normal priors. Spreads have Rayleigh's, which does not hold
it likeliest that people are exactly alike. Arrays have the chains along their first axis, then the people.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from candlelight.core.columns import Bools, Floats, Ints
from candlelight.fitting.likelihood import Likelihood
from candlelight.fitting.people import PersonLikelihood
from candlelight.fitting.protocols import Observations
from candlelight.fitting.scales import logistic

# A spread is this share of its usual value times the softplus of its coordinate. Its logarithm would have a
# long tail towards 0, which chains are slow to enter and to leave.
SPREAD_UNIT = 0.3


class Level:
    """The people of one mode. `chains`, a power of 2, is the most that are evaluated in one call."""

    def __init__(self, observations: Observations, likelihood: Likelihood, chains: int = 1) -> None:
        self.likelihood = likelihood
        self.parts = list(PersonLikelihood.divide(observations, likelihood, np.float32, sets=chains))
        self.space = self.parts[0].space
        self.names = self.space.free
        self.effects = len(self.space.names) - len(self.names)  # of covariates, which everyone shares

    def hyperpriors(self) -> dict[str, tuple[float, float, float]]:
        """As `Hyperprior` states them, with the defaults filled in."""
        rows = zip(self.space.scales.items(), self.space.units, *self.space.hyperpriors(), strict=False)
        return {
            name: (float(scale.value(centre)[0]), float(width * unit), float(spread * unit))
            for (name, scale), unit, centre, width, spread in rows
        }


@dataclass(frozen=True)
class Place:
    """Where a level stands among the people and the coordinates of a `Hierarchy`."""

    level: Level
    people: Ints
    coordinates: Ints  # its parameters, then its effects

    @property
    def personal(self) -> Ints:
        return self.coordinates[: len(self.level.names)]


class Hierarchy:
    """One level, or two with people in common, whose parameters are then correlated under uniform priors.

    A person's point holds the `personal` coordinates of every level, then all effects. A population holds the
    mean of each of those `count` coordinates, then those of the spreads, then the correlations' inverse tanh.
    """

    def __init__(self, levels: Sequence[Level]) -> None:
        everyone = sorted({name for level in levels for name in level.likelihood.participants})
        sizes = [*(len(level.names) for level in levels), *(level.effects for level in levels)]
        blocks = np.split(np.arange(sum(sizes)), np.cumsum(sizes))
        self.places = [
            Place(level, np.searchsorted(everyone, level.likelihood.participants), np.append(own, effects))
            for level, own, effects in zip(levels, blocks, blocks[len(levels) :], strict=False)
        ]
        self.people, self.personal, self.count = len(everyone), sum(sizes[: len(levels)]), sum(sizes)
        self._spreads = slice(self.count, self.count + self.personal)
        first, last = levels[0].names, levels[-1].names
        self.correlated = tuple(sorted({*first} & {*last})) if levels[1:] else ()
        self.pairs = (
            np.array([first.index(name) for name in self.correlated], int),
            np.array([len(first) + last.index(name) for name in self.correlated], int),
        )
        priors = np.empty((3, self.count))
        for place in self.places:
            priors[:, place.coordinates] = place.level.space.hyperpriors()
        self.centres, self.widths, self.usual_spreads = priors[0], priors[1], priors[2, : self.personal]

    @classmethod
    def independent(cls, levels: Sequence[Level]) -> list[Self]:
        """Levels with nobody in common have separate posteriors."""
        first, last = ({*levels[index].likelihood.participants} for index in (0, -1))
        return [cls(levels)] if first & last else [cls([level]) for level in levels]

    @property
    def size(self) -> int:
        """The number of quantities in a draw."""
        return (self.people + 1) * self.personal + self.count + len(self.correlated)

    @property
    def chains_at_once(self) -> int:
        """As many as stay in the processor's cache."""
        return min(part.several.copies for place in self.places for part in place.level.parts)

    def pack(self, means: Floats, spreads: Floats) -> Floats:
        """The population with no correlations."""
        sizes = spreads / (SPREAD_UNIT * self.usual_spreads)
        return np.concatenate([means, sizes + np.log(-np.expm1(-sizes)), np.zeros(len(self.correlated))])

    def unpack(self, population: Floats) -> tuple[Floats, Floats, Floats]:
        """The means, the spreads and the correlations."""
        spreads = SPREAD_UNIT * self.usual_spreads * np.logaddexp(0, population[..., self._spreads])
        return population[..., : self.count], spreads, np.tanh(population[..., self._spreads.stop :])

    def is_usable(self, population: Floats) -> Bools:
        """False for NaN, and so far in the priors' tails that the covariance could not be inverted."""
        _, spreads, correlations = self.unpack(population)
        inside = np.hstack(
            [np.abs(np.log10(spreads / self.usual_spreads)) < 4, np.abs(correlations) < 1 - 1e-7]
        )
        return np.asarray(inside.all(axis=1))

    def _rates(self, population: Floats) -> Floats:
        """The derivatives of the log spreads by their coordinates."""
        own = population[:, self._spreads]
        rates: Floats = logistic(own) / np.logaddexp(0, own)
        return rates

    def covariance(self, population: Floats) -> tuple[Floats, Floats]:
        """That between people, and its derivatives by the spreads' and correlations' coordinates."""
        _, spreads, correlations = self.unpack(population)
        (first, second), each = self.pairs, np.arange(self.personal)
        products = spreads[:, first] * spreads[:, second]
        covariance = spreads[..., None] ** 2 * np.eye(self.personal)
        covariance[:, first, second] = covariance[:, second, first] = correlations * products
        half = np.zeros((len(population), self.personal + len(first), self.personal, self.personal))
        half[:, each, each] = covariance * self._rates(population)[..., None]
        half[:, self.personal + np.arange(len(first)), first, second] = (1 - correlations**2) * products
        return covariance, half + half.mT

    def log_prior(self, population: Floats) -> tuple[Floats, Floats]:
        """Of the population's coordinates, with its gradient."""
        means, spreads, correlations = self.unpack(population)
        off_centre, relative = (means - self.centres) / self.widths, spreads / self.usual_spreads
        growth = logistic(population[:, self._spreads])  # of a spread with its coordinate
        heights = [
            -(off_centre**2) / 2,
            np.log(relative * growth) - relative**2 / 2,
            np.log1p(-(correlations**2)),
        ]
        by_spreads = (1 - relative**2) * self._rates(population) + 1 - growth
        return np.hstack(heights).sum(axis=1), np.hstack(
            [-off_centre / self.widths, by_spreads, -2 * correlations]
        )

    @property
    def prior_information(self) -> Floats:
        """About the mean curvature of `log_prior` along each coordinate."""
        rest = np.repeat([3 * SPREAD_UNIT**2, 4 / 3], [self.personal, len(self.correlated)])
        return np.append(self.widths**-2, rest)

    def _parts(self) -> Iterator[tuple[PersonLikelihood, Ints, Ints]]:
        for place in self.places:
            for part in place.level.parts:
                yield part, place.people[part.people], place.coordinates

    def log_likelihood(self, points: Floats) -> tuple[Floats, Floats]:
        """Each person's, and its gradient."""
        heights, gradients = np.zeros(points.shape[:2]), np.zeros(points.shape)
        for part, people, coordinates in self._parts():
            own, slopes = part.evaluate(points[:, people[:, None], coordinates].transpose(2, 0, 1))
            heights[:, people] += own
            gradients[:, people[:, None], coordinates] = slopes.transpose(1, 2, 0)
        return heights, gradients

    def information(self, points: Floats) -> Floats:
        """Fisher's, for each person, at the `points` of one chain."""
        found = np.zeros((self.people, self.count, self.count))
        for part, people, coordinates in self._parts():
            own = part.information(points[people[:, None], coordinates].T)
            found[np.ix_(people, coordinates, coordinates)] = own
        return found

"""The posterior density: the estimator's likelihood, with each person's parameters drawn from a population.

A person's parameter is floor + exp(mean + spread * deviation), with standard normal deviations.
"""

import math
from dataclasses import dataclass

import numpy as np

from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.core.choices import Floats, Ints


@dataclass(frozen=True)
class Hyperprior:
    """On the log scale, the mean is normal around `centre`, and the spread is Rayleigh with mode `spread`.

    Unlike a half-normal, that prior does not hold it likeliest that all people are exactly alike.
    """

    centre: float = 1.0
    width: float = 1.0
    spread: float = 0.4


HYPERPRIORS = {
    "alpha": Hyperprior(width=0.5, spread=0.2),
    "sigma": Hyperprior(centre=5.0, width=2.0, spread=0.6),  # for amounts of typical size 1
    "c": Hyperprior(centre=2.0, width=1.5, spread=0.6),
}
# The sampler moves deviation * spread^CENTRING. At 0 it mixes well only where a person's choices say little,
# at 1 only where they say much; a study of some 60 choices each lies between (Papaspiliopoulos et al. 2007).
CENTRING = 0.4


class Population:
    """The people of one mode. Its part of a position is the means, the log spreads and the deviations."""

    def __init__(self, likelihood: Likelihood) -> None:
        self.likelihood, self.names = likelihood, likelihood.names
        self.shape = (2 + len(likelihood.participants), len(self.names))
        # Where phi is free too, only c > 0 is sure to suit every person's phi.
        c_floor = -likelihood.limits.sum(axis=1).min() if "c" in self.names and "phi" not in self.names else 0
        floors = {**likelihood.lowest, "c": c_floor}
        self.floors = np.array([floors.get(name, 0.0) for name in self.names])
        priors = [HYPERPRIORS.get(name, Hyperprior()) for name in self.names]
        self.centres = np.log([prior.centre for prior in priors] - self.floors)
        self.widths = np.array([prior.width for prior in priors])
        self.spread_scales = np.array([prior.spread for prior in priors])

    def log_density(self, part: Floats, deviations: Floats) -> tuple[float, Floats]:
        """All but the prior of the deviations, and its gradient in the shape of `part`."""
        spreads = np.exp(part[1])
        distances = np.exp(part[0] + spreads * deviations)
        height, slopes = self.likelihood.evaluate_people(self.floors + distances)
        slopes *= distances
        off_centre, relative = (part[0] - self.centres) / self.widths, spreads / self.spread_scales
        height += 2 * part[1].sum() - (off_centre @ off_centre + relative @ relative) / 2
        gradient = np.empty(self.shape)
        gradient[0] = slopes.sum(axis=0) - off_centre / self.widths
        gradient[2:] = slopes * spreads
        gradient[1] = (gradient[2:] * deviations).sum(axis=0) + 2 - relative**2
        return height, gradient

    def stretch(self, part: Floats) -> Floats:
        """What turns the sampler's coordinates into standard normal ones."""
        return np.asarray((self.spread_scales / np.exp(part[1])) ** CENTRING)

    def in_table_units(self, logs: Floats) -> Floats:
        """Parameters from their log distances above the floor, along the last axis."""
        values: Floats = self.floors + np.exp(logs)
        alpha = values[..., self.names.index("alpha")] if "alpha" in self.names else 1.0
        values[..., self.names.index("sigma")] /= self.likelihood.unit**alpha
        return values


class Density:
    """One or two populations. People in both have correlated deviations, under uniform priors."""

    def __init__(self, populations: list[Population]) -> None:
        self.populations = populations
        self.ends = np.cumsum([math.prod(population.shape) for population in populations])
        self.correlated: tuple[str, ...] = ()
        if len(populations) == 2:
            people = _shared(*(population.likelihood.participants for population in populations))
            names = _shared(*(population.names for population in populations))
            if len(people[0]):
                self.correlated = tuple(populations[0].names[index] for index in names[0])
                self.first, self.second = np.ix_(people[0], names[0]), np.ix_(people[1], names[1])
        self.size = int(self.ends[-1]) + len(self.correlated)

    def unpack(self, position: Floats) -> tuple[list[Floats], list[Floats], Floats]:
        """The populations' parts with people standardised, their deviations, and the correlations."""
        *flat, rest = np.split(position.copy(), self.ends)
        parts = [part.reshape(own.shape) for part, own in zip(flat, self.populations, strict=True)]
        for part, population in zip(parts, self.populations, strict=True):
            part[2:] *= population.stretch(part)
        deviations, correlations = [part[2:].copy() for part in parts], np.tanh(rest)
        if self.correlated:
            deviations[1][self.second] *= np.sqrt(1 - correlations**2)
            deviations[1][self.second] += correlations * deviations[0][self.first]
        return parts, deviations, correlations

    @np.errstate(all="ignore")  # a wild step in warm-up gives NaN, and the sampler rejects it
    def __call__(self, position: Floats) -> tuple[float, Floats]:
        parts, deviations, correlations = self.unpack(position)
        heights, gradients = zip(
            *map(Population.log_density, self.populations, parts, deviations), strict=True
        )
        height, by_correlation = sum(heights), np.empty(0)
        if self.correlated:
            pull, rest = gradients[1][2:][self.second], 1 - correlations**2
            first, own = parts[0][2:][self.first], parts[1][2:][self.second]
            by_correlation = (pull * (first * rest - own * correlations * np.sqrt(rest))).sum(axis=0)
            by_correlation -= 2 * correlations
            height += np.log(rest).sum()
            gradients[0][2:][self.first] += pull * correlations
            gradients[1][2:][self.second] *= np.sqrt(rest)
        for part, gradient, population in zip(parts, gradients, self.populations, strict=True):
            people, stretch = part[2:], population.stretch(part)
            height += len(people) * np.log(stretch).sum() - (people**2).sum() / 2
            gradient[2:] -= people
            gradient[1] -= CENTRING * (len(people) + (gradient[2:] * people).sum(axis=0))
            gradient[2:] *= stretch
        return height, np.concatenate([*(gradient.ravel() for gradient in gradients), by_correlation])

    def start(self, seed: int) -> Floats:
        parts = []
        for population in self.populations:
            parts.append(np.zeros(population.shape))
            parts[-1][:2] = population.centres, np.log(population.spread_scales)
        centre = np.concatenate([*(part.ravel() for part in parts), np.zeros(len(self.correlated))])
        return np.random.default_rng(seed).normal(centre, 0.3)


def _shared(first: tuple[str, ...], second: tuple[str, ...]) -> tuple[Ints, Ints]:
    """Where the names that are in both stand in each."""
    return np.intersect1d(first, second, return_indices=True)[1:]

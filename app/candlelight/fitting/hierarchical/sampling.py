"""Hamiltonian Monte Carlo within Gibbs: each draw moves every person, and then the population.

Given the population, people are independent. So each has a step size of their own, and is accepted or
rejected alone, and a draw needs no more gradients for a thousand people than for ten.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from candlelight.core.columns import Bools, Floats
from candlelight.fitting.hierarchical.density import Conditional, Density, Quadratics
from candlelight.fitting.hierarchical.hamiltonian import Hamiltonian
from candlelight.fitting.hierarchical.model import Hierarchy
from candlelight.fitting.population.distribution import Normal
from candlelight.fitting.population.integration import Proposals

RETUNE_AT = 0.03, 0.1, 0.3, 0.7  # shares of the warm-up


@dataclass(frozen=True)
class ChainStart:
    population: Floats
    quadratics: Quadratics

    @classmethod
    def of(cls, hierarchy: Hierarchy, fits: Sequence[tuple[Normal, Proposals]]) -> Self:
        """From the population fit of each level."""
        means, spreads = np.empty(hierarchy.count), hierarchy.usual_spreads.copy()
        points = np.zeros((hierarchy.people, hierarchy.count))
        for place, (fitted, people) in zip(hierarchy.places, fits, strict=True):
            random = place.coordinates[fitted.random]
            means[place.coordinates], spreads[random] = fitted.means, fitted.spreads
            points[:, place.coordinates] = fitted.means
            points[place.people[:, None], random] = people.centres
        information = hierarchy.information(points)
        slopes = hierarchy.log_likelihood(points[None])[1][0]
        return cls(hierarchy.pack(means, spreads), Quadratics.through(points, slopes, information))


@dataclass(frozen=True)
class Chains:
    """Arrays of (chains, draws, ...)."""

    populations: Floats
    people: Floats  # their personal coordinates
    diverging: Bools

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, own.name) for part in parts]) for own in fields(cls)))


class Sampler:
    """Chains that move in step, so that one call of the model serves them all. They share their tuning."""

    def __init__(
        self, hierarchy: Hierarchy, start: ChainStart, chains: int, random: np.random.Generator
    ) -> None:
        self.hierarchy, self.quadratics = hierarchy, start.quadratics
        self.each, self.whole = Hamiltonian(hierarchy.people, random), Hamiltonian(1, random)
        self.population = np.tile(start.population, (chains, 1))
        scores = random.normal(0, 0.5, (chains, hierarchy.people, hierarchy.personal))
        self.at = Density(self._given(self.population), scores)
        self.root = self._root(self._outer_products())
        # Chains start further apart than their draws will lie, so that R-hat can tell if they fail to mix.
        self.population += random.normal(0, 1.5, self.population.shape) @ self.root
        self.at = Density(self._given(self.population), scores)

    def _given(self, population: Floats) -> Conditional:
        return Conditional(self.hierarchy, self.quadratics, population)

    def _outer_products(self) -> Floats:
        """Of people's gradients: it estimates how sharply their scores hold the population in place."""
        found: Floats = (self.at.by_population.mT @ self.at.by_population).mean(axis=0)
        return found

    def _root(self, outer_products: Floats) -> Floats:
        """Of the inverse mass matrix."""
        curvature = outer_products + np.diag(self.hierarchy.prior_information)
        return np.asarray(np.linalg.inv(np.linalg.cholesky(curvature)))

    def _keep(self, accepted: Bools, tried: Density, given: Conditional) -> None:
        at, each = self.at, accepted[..., None]
        heights = np.where(accepted, tried.log_likelihood, at.log_likelihood)
        scores, slopes = np.where(each, tried.scores, at.scores), np.where(each, tried.slopes, at.slopes)
        self.at = Density(given, scores, (heights, slopes))

    def move_people(self) -> None:
        at = tried = self.at

        def density(scores: Floats) -> tuple[Floats, Floats]:
            nonlocal tried
            tried = Density(at.given, scores)
            return tried.heights, tried.by_scores

        accepted = self.each.propose(at.scores, at.heights, at.by_scores, density)
        self._keep(accepted, tried, at.given)

    def move_population(self) -> None:
        tried, population = self.at, self.population

        def total() -> tuple[Floats, Floats]:
            height, gradient = self.hierarchy.log_prior(population)
            gradient = (gradient + tried.by_population.sum(axis=1)) @ self.root.T
            return (height + tried.heights.sum(axis=1))[:, None], gradient[:, None]

        def density(move: Floats) -> tuple[Floats, Floats]:
            nonlocal tried, population
            population = self.population + move[:, 0] @ self.root
            wild = ~self.hierarchy.is_usable(population)
            population[wild] = self.population[wild]
            tried = Density(self._given(population), self.at.scores)
            height, gradient = total()
            height[wild] = gradient[wild] = np.nan
            return height, gradient

        accepted = self.whole.propose(np.zeros_like(population)[:, None], *total(), density)
        self.population = np.where(accepted, population, self.population)
        self._keep(accepted, tried, tried.given if accepted.all() else self._given(self.population))

    def warm_up(self, draws: int) -> None:
        """Tunes the step sizes throughout, and the quadratics and the mass matrix after each stretch."""
        ends = sorted({0, *(math.ceil(share * draws) for share in RETUNE_AT)})
        for length in np.diff(ends):
            sums: list[Floats] = [np.zeros(())] * 4
            for draw in range(length):
                at = self._tuning_draw(draw)
                information = self.hierarchy.information(at.points[draw % len(at.points)])
                found = at.points.mean(axis=0), at.slopes.mean(axis=0), information, self._outer_products()
                sums = [total + own / length for total, own in zip(sums, found, strict=True)]
            self.quadratics, self.root = Quadratics.through(*sums[:3]), self._root(sums[3])
            given = self._given(self.population)
            self.at = Density(given, given.scores(at.points), (at.log_likelihood, at.slopes))
        for draw in range(draws - ends[-1]):
            self._tuning_draw(draw)

    def _tuning_draw(self, taken: int) -> Density:
        self.move_people()
        self.move_population()
        for move in (self.each, self.whole):
            move.tune(1 / math.sqrt(taken + 3))
        return self.at


@np.errstate(all="ignore")  # a wild step gives NaN, and is rejected
def run_chains(
    hierarchy: Hierarchy, start: ChainStart, draws: int, warm_up: int, random: np.random.Generator
) -> Chains:
    """`hierarchy.chains_at_once` chains."""
    chains = hierarchy.chains_at_once
    sampler = Sampler(hierarchy, start, chains, random)
    sampler.warm_up(warm_up)
    found = Chains(
        np.empty((chains, draws, len(start.population))),
        np.empty((chains, draws, hierarchy.people, hierarchy.personal)),
        np.empty((chains, draws), bool),
    )
    for draw in range(draws):
        sampler.move_people()
        sampler.move_population()
        found.populations[:, draw] = sampler.population
        found.people[:, draw] = sampler.at.points[..., : hierarchy.personal]
        found.diverging[:, draw] = sampler.each.diverged | sampler.whole.diverged
    return found

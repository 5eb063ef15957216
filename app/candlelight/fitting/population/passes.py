"""Passes over all people, in which those whose posterior is far from normal get more points."""

import math
from concurrent.futures import Executor
from functools import partial

import numpy as np

from candlelight.core.columns import Bools
from candlelight.core.parallel import spread_calls
from candlelight.core.progress import Progress
from candlelight.fitting.likelihood import Likelihood
from candlelight.fitting.people import PersonLikelihood
from candlelight.fitting.population.distribution import Normal
from candlelight.fitting.population.integration import Posteriors, Proposals, integrate
from candlelight.fitting.protocols import Observations

FEWEST_POINTS = 16
MOST_FACTOR, MOST_MEAN_FACTOR = 64, 16  # the second bounds the time that a hopeless table takes
PARALLEL_FROM = 60_000  # rows; below that, sending them to other processes costs more than it saves
LABEL = "Fitting the population"


class Integrator:
    def __init__(
        self,
        observations: Observations,
        likelihood: Likelihood,
        seed: int,
        progress: Progress,
        executor: Executor | None,
    ) -> None:
        self.observations, self.likelihood, self.seed, self.progress = (
            observations,
            likelihood,
            seed,
            progress,
        )
        self.executor = executor if likelihood.size >= PARALLEL_FROM else None
        self.factors = np.ones(len(likelihood.participants), np.intp)  # times the usual number of points
        self.passes = self.adaptations = 0
        self._divide()
        self.space = self.parts[0][0].space

    def _divide(self) -> None:
        self.parts = [
            (part, factor)
            for factor in np.unique(self.factors).tolist()
            for part in PersonLikelihood.divide(
                self.observations, self.likelihood, np.float32, self.factors == factor, FEWEST_POINTS * factor
            )
        ]
        self.order = np.argsort(np.concatenate([part.people for part, _ in self.parts]))

    def refine(self, people: Bools) -> bool:
        """Gives these people four times as many points from now on. False at the limits."""
        people = people & (self.factors < MOST_FACTOR) & (self.factors.mean() < MOST_MEAN_FACTOR)
        if people.any():
            self.factors[people] *= 4
            self._divide()
        return bool(people.any())

    def __call__(
        self, population: Normal, proposals: Proposals, points: int, adapt: bool = True
    ) -> Posteriors:
        """`integrate` for everyone. `points` is the usual number, or 1 for everyone's mode.

        The points are new after each pass that adapts. A proposal that was fitted to the very points that it
        then uses biases every person's score alike, and that does not average out as a study grows.
        """
        calls = [
            partial(
                integrate,
                part,
                population,
                proposals[part.people],
                count,
                (self.seed, self.adaptations),
                adapt,
            )
            for part, factor in self.parts
            if (count := points * factor if points > 1 else 1)
        ]

        def report(*_: object) -> None:  # the number of passes is not known beforehand
            self.progress(LABEL, round(99 * (1 - math.exp(-self.passes / 15))), 100)

        self.passes += 1
        self.adaptations += adapt
        executor = self.executor if points > 1 else None
        found = spread_calls(calls, label=LABEL, progress=report, executor=executor)
        return Posteriors.join(found, self.order)

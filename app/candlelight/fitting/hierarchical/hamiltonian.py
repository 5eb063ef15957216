"""Hamiltonian Monte Carlo for many independent blocks of coordinates at once."""

import math
from collections.abc import Callable

import numpy as np

from candlelight.core.columns import Bools, Floats

TARGET_ACCEPTANCE = 0.8
LENGTH = 2.1  # of a trajectory. A standard normal forgets its start at π/2; skewed posteriors need longer.
MOST_STEPS = 12  # of a trajectory
JITTER = 0.4, 1.4  # the range of the random factor on a step size: short steps get into narrow places
# A proposal diverges if its error in the energy passes Stan's limit although its steps were short. Long steps
# are meant to fail at times, and leave nothing unexplored as long as short ones succeed.
DIVERGENT, SHORT = 1000, 0.8


class Hamiltonian:
    """Moves positions (chains, blocks, coordinates) of about unit scale. Each block has its own step size."""

    def __init__(self, blocks: int, random: np.random.Generator) -> None:
        self.random, self.sizes, self.steps = random, np.full((blocks, 1), 0.4), 4
        self.errors = np.zeros((1, blocks))  # in the energy, of the last proposal
        self.diverged = np.zeros(1, bool)  # for each chain: whether any block's last proposal did

    def propose(
        self,
        position: Floats,
        heights: Floats,
        gradient: Floats,
        density: Callable[[Floats], tuple[Floats, Floats]],
    ) -> Bools:
        """For each block, whether to accept the position with which `density` was last called."""
        momentum = self.random.standard_normal(position.shape)
        factors = self.random.uniform(*JITTER, heights.shape)
        sizes = np.minimum(self.sizes, 1.2 * LENGTH / self.steps) * factors[..., None]
        before = np.vecdot(momentum, momentum) / 2 - heights
        for step in range(self.steps):
            momentum += sizes * gradient / (1 if step else 2)
            position = position + sizes * momentum
            heights, gradient = density(position)
        momentum += sizes * gradient / 2
        errors = np.vecdot(momentum, momentum) / 2 - heights - before
        self.errors = np.where(np.isnan(errors), np.inf, errors)
        self.diverged = np.any((self.errors > DIVERGENT) & (factors < SHORT), axis=1)
        return np.asarray(self.errors < self.random.standard_exponential(heights.shape))

    def tune(self, gain: float) -> None:
        """Moves the step sizes towards the target, and takes enough steps for nine blocks in ten."""
        acceptance = np.exp(-np.maximum(self.errors, 0)).mean(axis=0)[:, None]
        self.sizes = np.minimum(self.sizes * np.exp(gain * (acceptance - TARGET_ACCEPTANCE)), 1.0)
        self.steps = min(math.ceil(LENGTH / np.quantile(self.sizes, 0.1)), MOST_STEPS)

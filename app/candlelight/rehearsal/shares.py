"""Means and shares over simulations, each with its Monte Carlo error."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from candlelight.analysis.twostage.results import Z95
from candlelight.core.choices import Floats, Ints


@dataclass(frozen=True)
class Share:
    """`low` and `high` are Wilson's 95% interval, which stays honest at 0 and 1, where `error` is 0."""

    share: float
    error: float
    low: float
    high: float
    of: int

    @classmethod
    def counted(cls, hits: int, of: int) -> Self:
        share, pull = hits / of, Z95**2 / of
        error = math.sqrt(share * (1 - share) / of)
        centre = (share + pull / 2) / (1 + pull)
        reach = Z95 * math.sqrt(error**2 + pull / (4 * of)) / (1 + pull)
        return cls(share, error, centre - reach if hits else 0.0, centre + reach if hits < of else 1.0, of)


@dataclass(frozen=True)
class Mean:
    mean: float
    error: float

    @classmethod
    def over(cls, values: Floats, who: Ints | None = None) -> Self:
        """Values of one person (`who`) are not independent, and the error allows for that."""
        deviations = values - values.mean()
        pulls = deviations if who is None else np.bincount(who, deviations)
        return cls(float(values.mean()), math.sqrt(pulls @ pulls) / len(values))

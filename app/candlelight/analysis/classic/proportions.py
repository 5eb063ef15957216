"""Shares of choices and their differences, on whole arrays, with intervals that hold for ten people.

A share gets Wilson's interval, on as many independent choices as its clustering is worth. A difference gets
Newcombe's (1998), which joins two of Wilson's and allows for people on both sides. Its p-value is the level
at which that interval reaches 0, so the two always agree.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from candlelight.core.columns import Bools, Floats, Ints
from candlelight.fitting.results import Z95


@dataclass(frozen=True)
class Shares:
    """An entry per group. `clusters` and `influence` have one for each person within a group."""

    n: Floats
    people: Floats
    share: Floats  # NaN where there is no choice
    effective: Floats
    clusters: Ints  # group * people + person
    influence: Floats
    everyone: int

    @classmethod
    def of(cls, yes: Bools, group: Ints, person: Ints, groups: int, everyone: int) -> Self:
        """`group` and `person` number each choice, below `groups` and `everyone`."""
        clusters, cluster = np.unique(group * everyone + person, return_inverse=True)
        own, sizes = clusters // everyone, np.bincount(cluster)
        n, people = (np.bincount(each, minlength=groups).astype(float) for each in (group, own))
        with np.errstate(all="ignore"):
            share = np.bincount(group, yes, groups) / n
            influence = (np.bincount(cluster, yes) - sizes * share[own]) / n[own]
            # As if two more people had always chosen one option, since few people show little spread.
            variance = (
                (np.bincount(own, influence**2, groups) + 2 * share * (1 - share) / people**2)
                * people
                / (people + 1)
            )
            effective = np.clip(np.nan_to_num(share * (1 - share) / variance), people, n)
        return cls(n, people, share, effective, clusters, influence, everyone)

    def interval(self, z: float | Floats = Z95) -> tuple[Floats, Floats]:
        with np.errstate(all="ignore"):
            prior = z**2 / self.effective
            centre = (self.share + prior / 2) / (1 + prior)
            reach = np.sqrt(prior * self.share * (1 - self.share) + prior**2 / 4) / (1 + prior)
        return np.maximum(centre - reach, 0), np.minimum(centre + reach, 1)


@dataclass(frozen=True)
class Differences:
    """The later share less the earlier. All is NaN for a group that lacks one of them."""

    difference: Floats
    low: Floats
    high: Floats
    p: Floats


def t_test(difference: float, se: float, df: int) -> tuple[float, float, float]:
    """The ends of the 95% interval for a difference of shares, and its p-value."""
    from scipy.special import stdtr, stdtrit

    reach = float(stdtrit(df, 0.975)) * se
    return (
        max(-1.0, difference - reach),
        min(1.0, difference + reach),
        2 * float(stdtr(df, -abs(difference) / se)),
    )


def differences(earlier: Shares, later: Shares) -> Differences:
    from scipy.special import ndtr

    both, first, second = np.intersect1d(earlier.clusters, later.clusters, return_indices=True)
    groups, difference = len(earlier.n), later.share - earlier.share
    covariance = np.bincount(
        both // earlier.everyone, earlier.influence[first] * later.influence[second], groups
    )
    with np.errstate(all="ignore"):
        # Newcombe's correction for continuity, without which a high correlation would leave no width.
        covariance = np.minimum(covariance, np.maximum(0, covariance - 0.5 / earlier.people / later.people))
        variances = (
            np.bincount(own.clusters // own.everyone, own.influence**2, groups) for own in (earlier, later)
        )
        correlation = np.nan_to_num(covariance / np.sqrt(np.multiply(*variances)), posinf=0, neginf=0)

    def interval(z: float | Floats) -> tuple[Floats, Floats]:
        (low_1, high_1), (low_2, high_2) = earlier.interval(z), later.interval(z)
        down, up = (
            np.sqrt(np.maximum(one**2 + other**2 - 2 * correlation * one * other, 0))
            for one, other in (
                (later.share - low_2, high_1 - earlier.share),
                (high_2 - later.share, earlier.share - low_1),
            )
        )
        return difference - down, difference + up

    excluding, holding = np.zeros(groups), np.full(groups, 40.0)
    for _ in range(40):
        middle = (excluding + holding) / 2
        low, high = interval(middle)
        holds = (low <= 0) & (high >= 0)
        excluding, holding = np.where(holds, excluding, middle), np.where(holds, middle, holding)
    return Differences(
        difference, *interval(Z95), np.where(np.isnan(difference), np.nan, 2 * ndtr(-excluding))
    )

"""What people did in their rounds, with no model: rates by block, learning, and responses to outcomes."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from candlelight.analysis.classic.by_problem import FEWEST_PEOPLE
from candlelight.analysis.classic.proportions import Shares, t_test
from candlelight.analysis.feedback.measures import RoundMeasures
from candlelight.analysis.feedback.responses import OutcomeEffect, effect_of
from candlelight.core.columns import Bools, Floats, Ints, Labels
from candlelight.core.conditions import natural
from candlelight.core.records import Record

LONGEST_LAG = 10


@dataclass(frozen=True)
class RoundRate(Record):
    share: float
    low: float
    high: float
    choices: int
    participants: int


@dataclass(frozen=True)
class RateChange(Record):
    """From `low` on, all is None where a side has too few people for a test."""

    earlier: RoundRate
    later: RoundRate
    difference: float
    low: float | None
    high: float | None
    p: float | None

    @classmethod
    def of(cls, values: Floats, person: Labels, earlier: Bools, later: Bools) -> Self | None:
        """People on both sides are paired. None where a side has no value."""
        sides = [_shares(values, person, own, np.zeros(len(values), np.intp), 1) for own in (earlier, later)]
        [first], [second] = map(_rates, sides)
        if first is None or second is None:
            return None
        difference, df = second.share - first.share, min(first.participants, second.participants) - 1
        if df + 1 < FEWEST_PEOPLE:
            return cls(first, second, difference, None, None, None)
        influence = np.zeros(len(person.names))
        for sign, own in zip((-1, 1), sides, strict=True):
            influence[own.clusters] += sign * own.influence * np.sqrt(own.people / (own.people - 1))
        # Few people may agree by chance, so the variance is at least Agresti and Caffo's (2000), which is
        # that of independent choices.
        smoothed = (
            ((own.share * own.choices + 1) / (own.choices + 2), own.choices + 2) for own in (first, second)
        )
        se = math.sqrt(max(influence @ influence, sum(share * (1 - share) / n for share, n in smoothed)))
        return cls(first, second, difference, *t_test(difference, se, df))


@dataclass(frozen=True)
class RoundsSummary(Record):
    """Of all rounds, or of one condition's."""

    participants: int
    rounds: int
    rates: dict[str, RoundRate | None]  # by measure, as is the next
    by_block: dict[str, list[RoundRate | None]]
    by_problem: dict[str, list[RoundRate | None]]  # the share choosing B in each block
    learning: RateChange | None  # maximisation in the last fifth of each sequence, against the first
    responses: dict[str, list[OutcomeEffect]]  # by the kind of outcome: from the next round on


def _shares(values: Floats, person: Labels, keep: Bools, group: Ints, groups: int) -> Shares:
    own = keep & ~np.isnan(values)
    return Shares.of(values[own] > 0, group[own], person.codes[own], groups, len(person.names))


def _rates(shares: Shares) -> list[RoundRate | None]:
    rows = np.array([shares.share, *shares.interval(), shares.n, shares.people]).T.tolist()
    return [
        RoundRate(share, low, high, int(n), int(people)) if n else None
        for share, low, high, n, people in rows
    ]


def blocks_of(longest: int) -> list[tuple[int, int]]:
    """The first and last round of each: about five blocks, or ten in a long task."""
    size = -(-longest // (5 if longest <= 50 else 10))
    return [(first, min(first + size - 1, longest)) for first in range(1, longest + 1, size)]


def summarise(measures: RoundMeasures, keep: Bools, lags: int = LONGEST_LAG) -> RoundsSummary:
    """Of the rows that `keep` marks, in the blocks of the whole table. Responses span `lags` rounds."""
    rounds, person = measures.rounds, measures.rounds.participant
    blocks = blocks_of(int(rounds.round.max()))
    block, problems = rounds.history.length // blocks[0][1], problem_names(measures)
    cell, cells = problems.codes * len(blocks) + block, len(problems.names) * len(blocks)
    chose_b = _rates(_shares(measures.values["chose_b"], person, keep, cell, cells))
    curves = {name: chose_b[k * len(blocks) : (k + 1) * len(blocks)] for k, name in enumerate(problems.names)}
    first, last = measures.ends
    effects = {
        name: [
            effect_of(measures, events, keep, lag)
            for lag in range(1, 1 + (1 if name == "good_outcome" else lags))
        ]
        for name, events in measures.events.items()
    }
    return RoundsSummary(
        participants=len(np.unique(person.codes[keep])),
        rounds=int(keep.sum()),
        rates={
            name: _rates(_shares(own, person, keep, 0 * block, 1))[0] for name, own in measures.values.items()
        },
        by_block={
            name: _rates(_shares(own, person, keep, block, len(blocks)))
            for name, own in measures.values.items()
        },
        by_problem={name: curves[name] for name in sorted(curves, key=natural) if any(curves[name])},
        learning=RateChange.of(measures.values["maximisation"], person, keep & first, keep & last),
        responses={name: list(filter(None, own)) for name, own in effects.items() if own[0]},
    )


def problem_names(measures: RoundMeasures) -> Labels:
    """With its study, where there are several."""
    study, problem = measures.rounds.study, measures.rounds.problem
    if len(study.present()) < 2:
        return problem
    pairs, codes = np.unique(np.stack([study.codes, problem.codes], axis=1), axis=0, return_inverse=True)
    return Labels(codes, tuple(f"{problem.names[own]} ({study.names[where]})" for where, own in pairs))

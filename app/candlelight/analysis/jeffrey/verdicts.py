"""Whether invariance held, and whether Jeffrey's rule predicted the new judgment.

Each verdict rests on several mean differences. It is "held" if each is shown to lie within the margin, and
"failed" if one that is not differs from 0, by Holm's test over all groups. A test that is merely not
significant leaves it "undecided".
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from candlelight.analysis.jeffrey.answers import Answers
from candlelight.analysis.jeffrey.measures import measures_of, signed_jeffrey_error
from candlelight.analysis.jeffrey.statistics import tidy
from candlelight.core.columns import Floats
from candlelight.core.significance import LEVEL, holm

FEWEST_PEOPLE = 10
# Many people repeat their number and a few move far, so a small sample may hold none of those who move.
# The equivalence test therefore adds one person who moved this much, in the direction that speaks against it.
UNSEEN_MOVE = 0.25
BIAS, EXCESS = "Pr2(G) − prediction", "Jeffrey error − total error"

Outcome = Literal["held", "failed", "undecided"]


@dataclass(frozen=True)
class MeanDifference:
    """From `low` on, all is None with fewer than `FEWEST_PEOPLE`."""

    n: int
    mean: float
    within_margin: float | None  # the share of people; None for a difference between groups
    low: float | None = None
    high: float | None = None
    p: float | None = None
    equivalence_p: float | None = None
    p_holm: float | None = None

    @property
    def is_small(self) -> bool:
        return self.equivalence_p is not None and self.equivalence_p < LEVEL

    @property
    def is_there(self) -> bool:
        return not self.is_small and self.p_holm is not None and self.p_holm < LEVEL


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    differences: dict[str, MeanDifference]


def shifts(answers: Answers) -> dict[str, Floats]:
    """What invariance holds to be 0 on average."""
    questions = (f"G|{cell}" for cell in answers.cells)
    return {f"Pr({question})": answers.after(question) - answers.before(question) for question in questions}


def prediction_errors(answers: Answers) -> dict[str, Floats]:
    """The rule should be right on average, and miss by no more than people's own new estimates do."""
    measures = measures_of(answers)
    return {
        BIAS: signed_jeffrey_error(answers),
        EXCESS: measures["jeffrey_error"].values - measures["total_error"].values,
    }


def decide(groups: Sequence[Mapping[str, Floats]], margin: float) -> list[Verdict]:
    """A verdict for each of `groups`, which holds each person's differences by name."""
    tests = [
        {
            name: _test(values, margin, name == EXCESS)
            for name, own in group.items()
            if len(values := tidy(own[~np.isnan(own)]))
        }
        for group in groups
    ]
    return verdicts_of(tests, [len(own) == len(group) for own, group in zip(tests, groups, strict=True)])


def verdicts_of(tests: Sequence[Mapping[str, MeanDifference]], complete: Sequence[bool]) -> list[Verdict]:
    """With Holm's p-values over all the `tests`. Only a `complete` set of them can hold."""
    adjusted = holm({(k, name): test.p for k, own in enumerate(tests) for name, test in own.items()})
    verdicts = []
    for k, own in enumerate(tests):
        found = {name: replace(test, p_holm=adjusted[k, name]) for name, test in own.items()}
        held = complete[k] and all(test.is_small for test in found.values())
        failed = any(test.is_there and (name != EXCESS or test.mean > 0) for name, test in found.items())
        verdicts.append(Verdict("held" if held else "failed" if failed else "undecided", found))
    return verdicts


def _interval(values: Floats, t: float, se: float) -> tuple[float, float]:
    """Student's interval. Where a few people moved far, Cornish and Fisher's term for skewness extends it.

    The end nearer 0 stays, so that the interval agrees with the t test.
    """
    mean = float(values.mean())
    skewness = float(np.mean((values - mean) ** 3) / values.std(ddof=1) ** 3)
    further = skewness * (1 + 2 * t**2) / (6 * math.sqrt(len(values))) * (skewness * mean > 0)
    return max(-1.0, mean + (min(further, 0) - t) * se), min(1.0, mean + (max(further, 0) + t) * se)


def _test(values: Floats, margin: float, only_above: bool) -> MeanDifference:
    from scipy.special import stdtr, stdtrit

    n, mean = len(values), float(values.mean())
    found = MeanDifference(n, mean, float(np.mean(np.abs(values) <= margin)))
    if n < FEWEST_PEOPLE:
        return found

    def with_unseen(move: float) -> tuple[float, float]:
        padded = np.append(values, move)
        return float(padded.mean()), max(float(padded.std(ddof=1)), 1e-12) / math.sqrt(n + 1)

    (below, below_se), (above, above_se) = with_unseen(-UNSEEN_MOVE), with_unseen(UNSEEN_MOVE)
    worst = max((above - margin) / above_se, -math.inf if only_above else (-margin - below) / below_se)
    # Where everyone moved alike a t test is not defined, and the sign test stands in.
    se = float(values.std(ddof=1)) / math.sqrt(n)
    p = 2 * float(stdtr(n - 1, -abs(mean) / se)) if np.ptp(values) else 2 * 0.5**n if mean else 1.0
    low, high = _interval(values, float(stdtrit(n - 1, 0.975)), se) if np.ptp(values) else (None, None)
    return replace(found, low=low, high=high, p=p, equivalence_p=float(stdtr(n, worst)))

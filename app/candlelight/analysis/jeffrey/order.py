"""Whether the order of successive experiences changed the final judgments, and whether the rule foresaw it.

The rule's prediction of a person's final Pr(G) applies their first conditional probabilities to their final
probabilities of the cells. Applying the rule step by step, under invariance, comes to the same.
"""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from candlelight.analysis.jeffrey.answers import Answers
from candlelight.analysis.jeffrey.cells import ScenarioPart
from candlelight.analysis.jeffrey.measures import signed_jeffrey_error
from candlelight.analysis.jeffrey.statistics import Summary, summarise, tidy
from candlelight.analysis.jeffrey.verdicts import FEWEST_PEOPLE, MeanDifference, Verdict, verdicts_of
from candlelight.core.columns import Floats
from candlelight.core.significance import LEVEL

FINAL, PREDICTED, ERROR = "Pr(G)", "Predicted Pr(G)", "Pr(G) − prediction"
ORDER_EFFECT = {"failed": "found", "held": "absent", "undecided": "undecided"}  # by a verdict's outcome
_SEPARATORS = (r"\s*(?:-?>|→)\s*", r"[\W_]+then[\W_]+", r"[\W_]+", r"(?<=.)(?=.)")


@dataclass(frozen=True)
class OrderGroup:
    """The people who had one order, and answered after its last experience."""

    order: str
    participants: int
    unfinished: int  # who answered after an earlier experience only
    final: dict[str, Summary]  # Pr(G), each cell's probability, `PREDICTED` and `ERROR`
    by_phase: list[dict[str, float | None]]  # their means in each phase


@dataclass(frozen=True)
class OrderDifference(MeanDifference):
    """`mean` is `higher` less `lower`: of the orders tested, those that lie furthest apart.

    `p` is for the hypothesis that all orders are equal. The interval allows for the number of pairs.
    """

    higher: str = ""
    lower: str = ""


@dataclass(frozen=True)
class OrderEffect:
    """Two or more orders of the same experiences, in one scenario, study and arm."""

    scenario: str
    study: str
    arm: str
    label: str
    orders: list[OrderGroup]
    commutativity: Verdict  # "held" if the final judgments are alike in all orders
    prediction: Verdict  # "held" if the rule's error is alike in all orders


def experiences_in(group: str, number: int) -> tuple[str, ...] | None:
    """The `number` experiences that a group's name lists, as in `a>b`, `a then b`, `a-b` or `AB`."""
    lists = (re.split(separator, group.casefold().strip()) for separator in _SEPARATORS)
    return next((tuple(names) for names in lists if len(names) == number), None)


def compare_orders(parts: Sequence[ScenarioPart], margin: float) -> list[OrderEffect]:
    """`parts` hold experimental participants only. `margin` is that of the equivalence tests."""
    found = []
    for part in parts:
        sets = [orders for orders in _same_experiences(part.answers).values() if len(orders) > 1]
        for orders in sets:
            label = f"{part.label}, {' or '.join(orders)}" if len(sets) > 1 else part.label
            found.append(_effect(part, label, orders, margin))
    commutativity = _corrected([effect.commutativity for effect in found])
    prediction = _corrected([effect.prediction for effect in found])
    return [
        replace(effect, commutativity=one, prediction=other)
        for effect, one, other in zip(found, commutativity, prediction, strict=True)
    ]


def _same_experiences(answers: Answers) -> dict[tuple[str, ...], dict[str, Answers]]:
    """The groups, gathered by the experiences that their names list."""
    sets: dict[tuple[str, ...], dict[str, Answers]] = {}
    for name in sorted(answers.group.present()):
        own = answers.where(answers.group.equals(name))
        if own.experiences > 1 and (listed := experiences_in(name, own.experiences)):
            sets.setdefault(tuple(sorted(listed)), {})[name] = own
    return sets


def _judged(pair: Answers) -> dict[str, Floats]:
    """What is compared between orders, for each person, in the later of two phases."""
    error = signed_jeffrey_error(pair)
    cells = {f"Pr({cell})": pair.after(cell) for cell in pair.cells if cell in pair.questions}
    return {FINAL: pair.after("G"), **cells, PREDICTED: pair.after("G") - error, ERROR: error}


def _effect(part: ScenarioPart, label: str, orders: Mapping[str, Answers], margin: float) -> OrderEffect:
    groups, finals = [], {}
    for name, everyone in orders.items():
        last = everyone.experiences + 1
        own = everyone.where(everyone.answered(last))
        phases = [_judged(own.between(1, phase)) for phase in range(1, last + 1)]
        finals[name] = phases[-1]
        groups.append(
            OrderGroup(
                order=name,
                participants=len(own.values),
                unfinished=len(everyone.values) - len(own.values),
                final={what: summarise(values) for what, values in phases[-1].items()},
                by_phase=[{what: summarise(v).mean for what, v in phase.items()} for phase in phases],
            )
        )
    tests: dict[str, MeanDifference] = {
        what: test
        for what in groups[0].final
        if what != PREDICTED and (test := _test({name: own[what] for name, own in finals.items()}, margin))
    }
    errors = {ERROR: tests.pop(ERROR)} if ERROR in tests else {}
    return OrderEffect(
        part.scenario,
        part.study,
        part.arm,
        label,
        groups,
        Verdict("undecided", tests),
        Verdict("undecided", errors),
    )


def _corrected(verdicts: Sequence[Verdict]) -> list[Verdict]:
    """With Holm's p-values over all of them, and the outcomes that follow."""
    return verdicts_of([own.differences for own in verdicts], [bool(own.differences) for own in verdicts])


def _test(orders: Mapping[str, Floats], margin: float) -> OrderDifference | None:
    """Orders with too few people take no part, and then nothing shows that all orders are alike."""
    from scipy.special import stdtr, stdtrit

    known = {name: tidy(values[~np.isnan(values)]) for name, values in orders.items()}
    tested = {name: values for name, values in known.items() if len(values) >= FEWEST_PEOPLE}
    if len(tested) < 2:
        return None
    names, sizes = list(tested), np.array([len(values) for values in tested.values()], float)
    means = np.array([values.mean() for values in tested.values()])
    # Answers are typed in whole per cents, so even people who all agree leave that much room.
    variances = np.maximum([values.var(ddof=1) for values in tested.values()], 0.01**2 / 12)

    def welch(one: int, other: int) -> tuple[float, float]:
        """The standard error of a difference, and its degrees of freedom."""
        parts = (variances / sizes)[[one, other]]
        return math.sqrt(parts.sum()), float(parts.sum() ** 2 / (parts**2 / (sizes[[one, other]] - 1)).sum())

    def equivalence(one: int, other: int) -> float:
        se, df = welch(one, other)
        return float(stdtr(df, (abs(means[one] - means[other]) - margin) / se))

    pairs = list(combinations(range(len(names)), 2))
    lower, *_, higher = np.argsort(means, kind="stable").tolist()
    difference, (se, df) = float(means[higher] - means[lower]), welch(higher, lower)
    reach = float(stdtrit(df, 1 - LEVEL / 2 / len(pairs))) * se
    return OrderDifference(
        n=int(sizes.sum()),
        mean=difference,
        within_margin=None,
        low=max(-1.0, difference - reach),
        high=min(1.0, difference + reach),
        p=equal_means_p(sizes, means, variances),
        equivalence_p=max(equivalence(*pair) for pair in pairs) if len(tested) == len(orders) else 1.0,
        higher=names[higher],
        lower=names[lower],
    )


def equal_means_p(sizes: Floats, means: Floats, variances: Floats) -> float:
    """The Brown-Forsythe test of equal means, with Mehrotra's degrees of freedom for the numerator.

    It assumes no equal variances. With two groups it is Welch's t test.
    """
    from scipy.special import fdtrc

    shares = sizes / sizes.sum()
    parts = (1 - shares) * variances
    statistic = sizes @ (means - shares @ means) ** 2 / parts.sum()
    between = parts.sum() ** 2 / ((1 - 2 * shares) @ variances**2 + (shares @ variances) ** 2)
    within = parts.sum() ** 2 / (parts**2 / (sizes - 1)).sum()
    return float(fdtrc(between, within, statistic))

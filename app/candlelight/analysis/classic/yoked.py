"""Yoked people against their donors, who saw the same draws. Each donor's set of pairs counts once."""

import math
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from candlelight.analysis.classic.proportions import t_test
from candlelight.analysis.descriptive.measures import measures_of, with_true_problems
from candlelight.core.choices import Choices
from candlelight.core.columns import Bools, Floats, Ints
from candlelight.core.conditions import conditions
from candlelight.core.records import Record
from candlelight.core.significance import holm

MEASURES = {
    "underweighting": "Chose as if underweighting the rare outcome",
    "higher_expected_value": "Chose the higher expected value",
}
FEWEST_DONORS = 5  # for a test


@dataclass(frozen=True)
class PairedShare(Record):
    """The yoked people's share less their donors'. From `low` on, all is None where there is no test."""

    donors: int
    donor: float
    yoked: float
    difference: float
    low: float | None = None
    high: float | None = None
    p: float | None = None
    p_holm: float | None = None  # over the measures


@dataclass(frozen=True)
class Yoking(Record):
    condition: str  # of the yoked people
    participants: int
    without_donor: int  # yoked people whose donor is not among those analysed
    choices: int  # that both of a pair made
    agreement: float  # the share of those in which they chose alike
    measures: dict[str, PairedShare]


def compare_yoked(choices: Choices) -> list[Yoking]:
    """For each condition whose people name a `donor`. Empty where the table has no such column."""
    if "donor" not in choices.column_names:
        return []
    named, place = (
        choices.column("donor"),
        {name: code for code, name in enumerate(choices.participant.names)},
    )
    donor = np.array([place.get(name, -1) for name in named.names])[named.codes]
    yoked = ~named.equals("")
    if "sampling" in choices.column_names:  # a yoked person may have blocks of their own too
        yoked &= choices.column("sampling").equals("yoked")
    if not yoked.any():
        return []
    found = measures_of(with_true_problems(choices))
    values = {name: np.fmax(found[f"{name}_description"], found[f"{name}_experience"]) for name in MEASURES}
    rows, partner = np.flatnonzero(yoked), _partners(choices, donor, yoked)
    results = []
    for condition in conditions(choices.where(yoked)):
        own = rows[condition.rows]
        paired = own[partner[own] >= 0]
        if not len(paired):
            continue
        shares = {
            name: _paired(value[partner[paired]], value[paired], donor[paired])
            for name, value in values.items()
        }
        adjusted = holm({name: share.p for name, share in shares.items() if share})
        people, matched = (len(np.unique(choices.participant.codes[each])) for each in (own, paired))
        agreement = float(np.mean(choices.chose_a[paired] == choices.chose_a[partner[paired]]))
        measures = {name: replace(share, p_holm=adjusted[name]) for name, share in shares.items() if share}
        results.append(Yoking(condition.name, matched, people - matched, len(paired), agreement, measures))
    return results


def _partners(choices: Choices, donor: Ints, yoked: Bools) -> Ints:
    """For each yoked row, the donor's row with the same problem, met for the same time; otherwise -1."""
    width = len(choices.problem.names)
    sampled = np.flatnonzero(choices.experience & ~yoked)
    offered: dict[int, list[int]] = {}
    for row, key in zip(
        sampled.tolist(),
        (choices.participant.codes * width + choices.problem.codes)[sampled].tolist(),
        strict=True,
    ):
        offered.setdefault(key, []).append(row)
    partner, met = np.full(len(choices), -1), Counter[tuple[int, int, bool]]()
    for row in np.flatnonzero(yoked & (donor >= 0)).tolist():
        key = int(donor[row] * width + choices.problem.codes[row])
        if theirs := offered.get(key):
            seen = int(choices.participant.codes[row]), key, bool(choices.experience[row])
            partner[row] = theirs[met[seen] % len(theirs)]
            met[seen] += 1
    return partner


def _paired(donors: Floats, yoked: Floats, donor: Ints) -> PairedShare | None:
    known = ~np.isnan(donors + yoked)
    if not known.any():
        return None
    group = np.unique(donor[known], return_inverse=True)[1]
    first, second = (np.bincount(group, own[known]) / np.bincount(group) for own in (donors, yoked))
    gaps, count = second - first, len(first)
    share = PairedShare(count, float(first.mean()), float(second.mean()), float(gaps.mean()))
    if count < FEWEST_DONORS or np.ptp(gaps) < 1e-12:
        return share
    low, high, p = t_test(share.difference, float(gaps.std(ddof=1)) / math.sqrt(count), count - 1)
    return replace(share, low=low, high=high, p=p)

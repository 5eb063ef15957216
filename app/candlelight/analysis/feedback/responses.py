"""How an outcome changes the choices that follow it.

Chance decides which outcome a round shows, so rounds with and without it are compared like the arms of an
experiment: within each problem, and within those who had just made the same choice. Each person's own rates
after one outcome and after another would be biased instead (Miller & Sanjurjo 2018).
"""

import math
from dataclasses import dataclass

import numpy as np

from candlelight.analysis.classic.proportions import t_test
from candlelight.analysis.feedback.measures import Events, RoundMeasures
from candlelight.core.columns import Bools, Floats
from candlelight.core.records import Record

FEWEST_PEOPLE = 10  # who met the outcome


@dataclass(frozen=True)
class OutcomeEffect(Record):
    """The share choosing the outcome's option `lag` rounds after it, less that after its other outcomes."""

    lag: int
    times: int  # that the outcome was shown
    participants: int  # who were shown it
    difference: float
    low: float
    high: float
    p: float


def effect_of(measures: RoundMeasures, events: Events, keep: Bools, lag: int = 1) -> OutcomeEffect | None:
    """Among the rows that `keep` marks. None where too few people met the outcome."""
    later = measures.chose_a_after(lag)[events.rows]
    usable = keep[events.rows] & ~np.isnan(later)
    rows, happened = events.rows[usable], events.happened[usable]
    chose_it = later[usable] != events.option[usable]
    cell = 2 * measures.problem[rows] + measures.rounds.chose_a[rows]
    sizes = np.bincount(cell)[cell]

    def mean(values: Bools) -> Floats:
        return np.bincount(cell, values)[cell] / sizes

    chance, person = mean(happened), measures.rounds.participant.codes[rows]
    cause, response = happened - chance, chose_it - mean(chose_it)
    if (people := len(np.unique(person[cause > 0]))) < FEWEST_PEOPLE:
        return None
    total = float(cause @ cause)
    difference = float(cause @ response) / total
    scores = np.bincount(person, cause * (response - difference * cause))
    # Errors clustered by person allow for people who respond differently. With few rare outcomes they can
    # be far too small, so the variance over all the ways that the outcomes could have fallen is a floor.
    clustered = float(scores @ scores) * people / (people - 1)
    shuffled = float((chance * (1 - chance) * sizes / np.maximum(sizes - 1, 1)) @ response**2)
    if not (se := math.sqrt(max(clustered, shuffled)) / total):
        return None
    return OutcomeEffect(lag, int((cause > 0).sum()), people, difference, *t_test(difference, se, people - 1))

"""The typical equivalent of each option, and the decision weight that it implies."""

from dataclasses import dataclass

import numpy as np

from candlelight.analysis.models.beliefs import weigh_evidence
from candlelight.analysis.population import PopulationFit
from candlelight.analysis.twostage import certainty_equivalents
from candlelight.analysis.twostage.rows import unsampled
from candlelight.core.columns import Floats
from candlelight.core.conditions import natural
from candlelight.core.option_words import option_in_words
from candlelight.core.records import Record
from candlelight.core.tables.valuations import Valuations


@dataclass(frozen=True)
class ValuedOption(Record):
    """Medians over the valuations of one option in one condition. An interval counts as its middle."""

    study: str
    problem: str
    option: str  # in words
    n: int
    expected_value: float | None  # None where the table gives no probabilities
    equivalent: float
    quartiles: tuple[float, float]
    open_ended: int  # answers beyond the lowest or the highest price
    predicted: float | None  # for the typical person; None without a fit
    # For an option with two outcomes of one sign, and about the more extreme of them:
    domain: str | None = None  # "gain" or "loss"
    probability: float | None = None  # as described, or as believed after the draws
    weight: float | None = None  # that would give the equivalent, under the fitted utility


def by_option(valuations: Valuations, fit: PopulationFit | None) -> list[ValuedOption]:
    """`valuations` are of one condition, and `fit` is to them. One with `vary` has no single curve."""
    valuations = valuations.where(~unsampled(valuations))
    missing = np.full(len(valuations), np.nan)
    predicted, chances, weights = missing, missing, missing
    if fit and not fit.vary:
        predicted = certainty_equivalents(valuations, fit.estimates)
        chances, weights = _implied_weights(valuations, fit)
    equivalents, open_ended = valuations.equivalent, np.isinf(valuations.high - valuations.low)
    key = valuations.problem_numbers()
    order, found = np.argsort(key, kind="stable"), []
    for rows in np.split(order, np.flatnonzero(np.diff(key[order])) + 1) if len(key) else ():
        row = rows[0]
        amounts, stated = valuations.outcomes[row, 0], valuations.probabilities[row, 0]
        pairs = [(x, p) for x, p in zip(amounts.tolist(), stated.tolist(), strict=True) if x == x]
        known, weight = not np.isnan(stated).any(), _median(weights[rows])
        lower, median, upper = np.quantile(equivalents[rows], [0.25, 0.5, 0.75]).tolist()
        found.append(
            ValuedOption(
                study=valuations.study.names[valuations.study.codes[row]],
                problem=valuations.problem.names[valuations.problem.codes[row]],
                option=option_in_words(pairs) if known else " or ".join(f"{x:g}" for x, _ in pairs),
                n=len(rows),
                expected_value=sum(x * p for x, p in pairs) if known else None,
                equivalent=median,
                quartiles=(lower, upper),
                open_ended=int(open_ended[rows].sum()),
                predicted=_median(predicted[rows]),
                domain=None if weight is None else "gain" if pairs[0][0] > 0 else "loss",
                probability=_median(chances[rows]),
                weight=weight,
            )
        )
    return sorted(found, key=lambda own: (natural(own.study), natural(own.problem)))


def _median(values: Floats) -> float | None:
    known = values[~np.isnan(values)]
    return float(np.median(known)) if len(known) else None


@np.errstate(all="ignore")
def _implied_weights(valuations: Valuations, fit: PopulationFit) -> tuple[Floats, Floats]:
    """By row, the more extreme outcome's believed probability and its weight. NaN for other options.

    The weight w solves u(equivalent) = w u(extreme) + (1 - w) u(other).
    """
    estimates, evidence = fit.estimates, weigh_evidence(valuations, fit.specification.beliefs)
    mass = evidence.at(estimates)[:, 0]
    best, worst = valuations.best, valuations.worst
    simple = ((~np.isnan(valuations.outcomes[:, 0])).sum(axis=1) == 2) & (best * worst >= 0)
    gains = best > 0
    chance_of_best = np.where(
        evidence.believed[:, 0].sum(axis=0) > 1, mass[0] / mass.sum(axis=0), evidence.believed[0, 0]
    )

    def utility(amounts: Floats) -> Floats:
        found: Floats = np.sign(amounts) * (np.abs(amounts) / np.maximum(best, -worst)) ** estimates["alpha"]
        return found

    share = (utility(valuations.equivalent) - utility(worst)) / (utility(best) - utility(worst))
    chances, weights = (
        np.where(simple, np.where(gains, own, 1 - own), np.nan) for own in (chance_of_best, share)
    )
    return chances, weights

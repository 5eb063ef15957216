"""Value updating (Hertwig, Barron, Weber & Erev 2006).

Draw t from an option moves its value the share t^-phi of the way to that draw's utility. With phi = 1 all
draws count alike; below 1 later ones count more.
"""

from collections.abc import Sequence

import numpy as np

from candlelight.analysis.models.beliefs import Beliefs, by_slot, recorded_draws, signs_of
from candlelight.analysis.models.learning import SignedAmounts
from candlelight.analysis.models.model import Model
from candlelight.analysis.models.standard import ALPHA, LAMBDA, POWER_SIGMA, STAGE_ONE
from candlelight.core.choices import Choices, Floats, Ints
from candlelight.core.tables.rounds import ranges
from candlelight.fitting.protocols import Prediction, Predictor, Usage, Values


class DrawTimes:
    """The times 1, 2, 3 ... once for each run of rows that share phi, as far as its longest sequence goes."""

    def __init__(self, runs: Ints, row: Ints, place: Ints, last: Ints) -> None:
        """`runs` are their first rows. A draw has a `row`, a `place`, and its sequence's `last` place."""
        self.runs, run = runs, np.searchsorted(runs, row, "right") - 1
        self.lengths = np.zeros(len(runs), np.intp)
        np.maximum.at(self.lengths, run, last + 1)
        starts = (np.cumsum(self.lengths) - self.lengths)[run]
        self.own, self.last = starts + place, starts + last
        self.log_time = np.log(ranges(np.ones_like(runs), self.lengths))

    def weights(self, phi: Floats) -> tuple[Floats, Floats]:
        """Each draw's final weight, which is its rate times what every later draw retains, and its slope."""
        log_rate = -self.log_time * phi.astype(float).repeat(self.lengths)
        retained = np.where(self.log_time > 0, -np.expm1(log_rate), 1.0)
        kept = np.cumsum(np.log(retained))
        kept_slope = np.cumsum(self.log_time * np.exp(log_rate) / retained)
        weight = (log_rate - kept).take(self.own)
        weight += kept.take(self.last)
        slope = kept_slope.take(self.last)
        slope -= (kept_slope + self.log_time).take(self.own)
        slope *= np.exp(weight, out=weight)
        return weight, slope


class ValueUpdating(Predictor):
    analytic = True

    def __init__(self, choices: Choices, beliefs: Beliefs, unit: float, usage: Usage) -> None:
        self.draws = recorded_draws(choices)
        self.times: DrawTimes | None = None
        drawn = by_slot(choices.counts) > 0
        self.cell = np.ravel_multi_index((self.draws.slot, self.draws.option, self.draws.row), drawn.shape)
        # A described option beside a sampled one is worth its expected utility.
        self.stated = np.where(choices.sampled_options.T, 0.0, by_slot(choices.probabilities))
        amounts = np.where(drawn | (self.stated > 0), by_slot(choices.outcomes), 0.0)
        self.amounts = SignedAmounts(amounts.T, unit, Usage())
        self.features = signs_of(amounts) | ({"phi"} if (drawn.sum(axis=0) > 1).any() else set())

    def __call__(self, values: Values, by: Sequence[str]) -> Prediction:
        phi = np.atleast_1d(values["phi"])
        runs = np.flatnonzero(np.diff(phi, prepend=np.nan))
        if self.times is None or not np.array_equal(runs, self.times.runs):
            place, length = self.draws.positions()
            self.times = DrawTimes(runs, self.draws.row, place, length - 1)
        weights, weight_slopes = map(self._per_outcome, self.times.weights(phi[runs]))
        weights += self.stated

        utility, by_alpha, by_aversion = self.amounts.utilities(values["alpha"], values["lambda"])
        sigma, lead = values["sigma"], (utility * weights).sum(axis=(0, 1))
        terms = {"alpha": by_alpha * weights, "lambda": by_aversion * weights, "phi": utility * weight_slopes}
        slopes = [lead if name == "sigma" else sigma * terms[name].sum(axis=(0, 1)) for name in by]
        return Prediction(sigma * lead, np.reshape(slopes, (len(by), len(lead))))

    def _per_outcome(self, per_draw: Floats) -> Floats:
        return np.bincount(self.cell, per_draw, self.stated.size).astype(float).reshape(self.stated.shape)


MODEL = Model(
    "value-updating",
    predictor=ValueUpdating,
    parameters={"alpha": ALPHA, "lambda": LAMBDA, "sigma": POWER_SIGMA, "phi": STAGE_ONE["phi"]},
    title="Value updating",
    summary="Each draw moves the option's value part of the way to that draw's utility.",
    uses_prior=False,
    uses_order=True,
)

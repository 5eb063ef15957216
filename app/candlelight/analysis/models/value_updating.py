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
from candlelight.core.choices import Choices, Draws, Floats
from candlelight.fitting.protocols import Prediction, Predictor, Usage, Values


class ValueUpdating(Predictor):
    analytic = True

    def __init__(self, choices: Choices, beliefs: Beliefs, unit: float, usage: Usage) -> None:
        draws = recorded_draws(choices)
        order = np.lexsort((draws.option, draws.row))  # one option's sequence after another
        self.draws = Draws(draws.row[order], draws.option[order], draws.slot[order])
        place, length = self.draws.positions()
        self.last = np.arange(len(place)) + length - 1 - place
        self.log_time = np.log1p(place)
        drawn = by_slot(choices.counts) > 0
        # A described option beside a sampled one is worth its expected utility.
        self.stated = np.where(choices.sampled_options.T, 0.0, by_slot(choices.probabilities))
        amounts = np.where(drawn | (self.stated > 0), by_slot(choices.outcomes), 0.0)
        self.amounts, self.shape = SignedAmounts(amounts.T, unit, Usage()), choices.counts.shape
        self.features = signs_of(amounts) | ({"phi"} if (drawn.sum(axis=0) > 1).any() else set())

    def __call__(self, values: Values, by: Sequence[str]) -> Prediction:
        phi = values["phi"]
        log_rate = -self.log_time * (
            phi[self.draws.row].astype(float) if isinstance(phi, np.ndarray) else phi
        )
        retained = np.where(self.log_time > 0, -np.expm1(log_rate), 1.0)
        # A draw's final weight is its rate, times what every later draw retains.
        weight = np.exp(log_rate + self._after(np.log(retained)))
        weight_slope = weight * (self._after(self.log_time * np.exp(log_rate) / retained) - self.log_time)

        utility, by_alpha, by_aversion = self.amounts.utilities(values["alpha"], values["lambda"])
        weights, sigma = self._per_outcome(weight) + self.stated, values["sigma"]
        lead = (utility * weights).sum(axis=(0, 1))
        terms = {
            "alpha": by_alpha * weights,
            "lambda": by_aversion * weights,
            "phi": utility * self._per_outcome(weight_slope),
        }
        slopes = [lead if name == "sigma" else sigma * terms[name].sum(axis=(0, 1)) for name in by]
        return Prediction(sigma * lead, np.reshape(slopes, (len(by), len(lead))))

    def _after(self, per_draw: Floats) -> Floats:
        """For each draw, the sum over the later draws from the same option."""
        running = np.cumsum(per_draw)
        return running[self.last] - running

    def _per_outcome(self, per_draw: Floats) -> Floats:
        return by_slot(self.draws.tally(self.shape, per_draw))


MODEL = Model(
    "value-updating",
    predictor=ValueUpdating,
    parameters={"alpha": ALPHA, "lambda": LAMBDA, "sigma": POWER_SIGMA, "phi": STAGE_ONE["phi"]},
    title="Value updating",
    summary="Each draw moves the option's value part of the way to that draw's utility.",
    uses_prior=False,
    uses_order=True,
)

"""Value updating (Hertwig, Barron, Weber & Erev 2006).

Draw t from an option moves its value the share t^-phi of the way to that draw's utility. With phi = 1 all
draws count alike; below 1 later ones count more.
"""

from collections.abc import Sequence

import numpy as np

from candlelight.analysis.twostage.beliefs import Beliefs, by_slot, recorded_draws
from candlelight.analysis.twostage.model import Content, Model, Prediction, Values
from candlelight.core.choices import Choices, Draws, Floats

_NUDGE = 1e-7


class ValueUpdating:
    def __init__(self, choices: Choices, beliefs: Beliefs, unit: float, by_row: bool) -> None:
        draws = recorded_draws(choices)
        order = np.lexsort((draws.option, draws.row))  # one option's sequence after another
        self.draws = Draws(draws.row[order], draws.option[order], draws.slot[order])
        place, length = self.draws.positions()
        self.last = np.arange(len(place)) + length - 1 - place
        self.log_time = np.log1p(place)
        drawn = by_slot(choices.counts) > 0
        amounts = np.where(drawn, by_slot(choices.outcomes), 0.0) / unit
        self.loss = amounts < 0
        self.signs = np.sign(amounts) * np.array([[1.0], [-1.0]])
        self.log_sizes = np.log(np.where(amounts == 0, 1.0, np.abs(amounts)))
        gains, losses = amounts.max(axis=(0, 1)) > 0, amounts.min(axis=(0, 1)) < 0
        names = {"alpha", "sigma", "phi"} if (drawn.sum(axis=0) > 1).any() else {"alpha", "sigma"}
        self.content = Content.of(names, gains, losses)

    def __call__(self, values: Values, by: Sequence[str]) -> Prediction:
        log_odds, slopes = self._predict(values, by)

        def curvature(load: Floats) -> Floats:
            nudged = (self._predict({**values, name: values[name] * (1 + _NUDGE)}, by)[1] for name in by)
            return np.array(
                [(moved - slopes) @ load / (values[n] * _NUDGE) for n, moved in zip(by, nudged, strict=True)]
            )

        return Prediction(log_odds, slopes, curvature)

    def _predict(self, values: Values, by: Sequence[str]) -> tuple[Floats, Floats]:
        phi = values["phi"]
        log_rate = -self.log_time * (phi[self.draws.row] if isinstance(phi, np.ndarray) else phi)
        retained = np.where(self.log_time > 0, -np.expm1(log_rate), 1.0)
        # A draw's final weight is its rate, times what every later draw retains.
        weight = np.exp(log_rate + self._after(np.log(retained)))
        weight_slope = weight * (self._after(self.log_time * np.exp(log_rate) / retained) - self.log_time)

        utility = self.signs * np.exp(values["alpha"] * self.log_sizes) * values["sigma"]
        utility = np.where(self.loss, utility * values["lambda"], utility)
        parts = utility * self._per_outcome(weight)
        terms = {
            "alpha": parts * self.log_sizes,
            "lambda": parts * self.loss / values["lambda"],
            "sigma": parts / values["sigma"],
            "phi": utility * self._per_outcome(weight_slope),
        }
        slopes = np.zeros((len(by), parts.shape[-1]))
        for index, name in enumerate(by):
            if name in terms:
                slopes[index] = terms[name].sum(axis=(0, 1))
        return parts.sum(axis=(0, 1)), slopes

    def _after(self, per_draw: Floats) -> Floats:
        """For each draw, the sum over the later draws from the same option."""
        running = np.cumsum(per_draw)
        return running[self.last] - running

    def _per_outcome(self, per_draw: Floats) -> Floats:
        return by_slot(self.draws.tally(self.signs.shape[::-1], per_draw))


MODEL = Model(
    title="Value updating",
    summary="Each draw moves the option's value part of the way to that draw's utility.",
    predictor=ValueUpdating,
    uses_prior=False,
    uses_order=True,
)

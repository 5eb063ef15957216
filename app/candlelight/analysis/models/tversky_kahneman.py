"""The two-stage model with Tversky and Kahneman's (1992) weighting.

w(p) = p^gamma / (p^gamma + (1 - p)^gamma)^(1 / gamma).
"""

from functools import partial

import numpy as np

from candlelight.analysis.twostage.model import Model, Value, Weighting
from candlelight.analysis.twostage.valuation import ProspectTheory
from candlelight.analysis.twostage.weighting import logistic
from candlelight.core.choices import Floats

LOWEST_GAMMA = 0.28  # below it the function is not increasing


def tversky_kahneman(logit: Floats, delta: Value, gamma: Value) -> tuple[Floats, Floats, Floats, Floats]:
    log_p, log_q = -np.logaddexp(0, -logit), -np.logaddexp(0, logit)
    log_sum = np.logaddexp(gamma * log_p, gamma * log_q)
    share = logistic(gamma * logit)  # of p^gamma in that sum
    weight = np.exp(gamma * log_p - log_sum / gamma)
    by_logit = (gamma - share) * np.exp(log_q) + (1 - share) * np.exp(log_p)
    by_gamma = log_p + log_sum / gamma**2 - (share * log_p + (1 - share) * log_q) / gamma
    return weight, weight * by_logit, np.zeros_like(weight), weight * by_gamma


WEIGHTING = Weighting(("gamma",), tversky_kahneman)
MODEL = Model(
    title="Tversky-Kahneman weighting",
    summary="The two-stage model with Tversky and Kahneman's one-parameter weighting function.",
    predictor=partial(ProspectTheory, WEIGHTING),
    weighting=WEIGHTING,
    lowest={"gamma_gain": LOWEST_GAMMA, "gamma_loss": LOWEST_GAMMA},
)

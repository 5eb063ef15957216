"""Pieces that several weighting families share."""

import numpy as np

from candlelight.analysis.twostage.model import Value, Weighting
from candlelight.core.choices import Floats


def logistic(x: Floats) -> Floats:
    result: Floats = 0.5 + 0.5 * np.tanh(0.5 * x)
    return result


def linear_in_log_odds(logit: Floats, delta: Value, gamma: Value) -> tuple[Floats, Floats, Floats, Floats]:
    weight = logistic(np.log(delta) + gamma * logit)
    slope = weight * (1 - weight)
    return weight, slope * gamma, slope / delta, slope * logit


GOLDSTEIN_EINHORN = Weighting(("delta", "gamma"), linear_in_log_odds)
# With both parameters left at 1, w(p) = p.
UNWEIGHTED = Weighting((), linear_in_log_odds)

"""The two-stage model with Prelec's (1998) weighting: w(p) = exp(-delta * (-ln p)^gamma).

Here a higher `delta` lowers the weights, the reverse of Goldstein and Einhorn's.
"""

from functools import partial

import numpy as np

from candlelight.analysis.twostage.model import Model, Value, Weighting
from candlelight.analysis.twostage.valuation import ProspectTheory
from candlelight.core.choices import Floats


def prelec(logit: Floats, delta: Value, gamma: Value) -> tuple[Floats, Floats, Floats, Floats]:
    surprise = np.logaddexp(0, -logit)  # -ln p
    exponent = delta * surprise**gamma
    weight = np.exp(-exponent)
    fall = weight * exponent
    return weight, fall * gamma * -np.expm1(-surprise) / surprise, -fall / delta, -fall * np.log(surprise)


WEIGHTING = Weighting(("delta", "gamma"), prelec)
MODEL = Model(
    title="Prelec weighting",
    summary="The two-stage model with Prelec's two-parameter weighting function.",
    predictor=partial(ProspectTheory, WEIGHTING),
    weighting=WEIGHTING,
)

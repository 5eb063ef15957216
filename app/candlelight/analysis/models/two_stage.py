"""Aydogan's (2017) model, with Goldstein and Einhorn's (1987) weighting function."""

from functools import partial

from candlelight.analysis.twostage.model import Model
from candlelight.analysis.twostage.valuation import ProspectTheory
from candlelight.analysis.twostage.weighting import GOLDSTEIN_EINHORN

MODEL = Model(
    title="Two-stage model",
    summary="Beliefs from a prior and the draws, then prospect theory with Goldstein-Einhorn weighting.",
    predictor=partial(ProspectTheory, GOLDSTEIN_EINHORN),
    weighting=GOLDSTEIN_EINHORN,
)

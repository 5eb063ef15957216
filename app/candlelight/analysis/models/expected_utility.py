"""The two-stage model without probability weighting."""

from functools import partial

from candlelight.analysis.twostage.model import Model
from candlelight.analysis.twostage.valuation import ProspectTheory
from candlelight.analysis.twostage.weighting import UNWEIGHTED

MODEL = Model(
    title="Expected utility",
    summary="The same beliefs and utility as the two-stage model, with probabilities taken at face value.",
    predictor=partial(ProspectTheory, UNWEIGHTED),
)

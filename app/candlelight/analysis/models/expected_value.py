"""Expected value; under experience, the natural mean (Hertwig & Pleskac 2008)."""

from functools import partial

from candlelight.analysis.twostage.model import Model
from candlelight.analysis.twostage.valuation import ProspectTheory
from candlelight.analysis.twostage.weighting import UNWEIGHTED

MODEL = Model(
    title="Expected value",
    summary="Favours the higher expected value or, under experience, the higher mean of the draws.",
    predictor=partial(ProspectTheory, UNWEIGHTED),
    without=frozenset({"alpha", "lambda"}),
    uses_prior=False,
)

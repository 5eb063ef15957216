"""The two-stage model of decisions from experience (Aydogan 2017), and all that follows from a fit."""

from candlelight.analysis.twostage.beliefs import (
    OUTCOME_RULES,
    PRIORS,
    RECENCIES,
    OutcomeRule,
    Prior,
    Recency,
)
from candlelight.analysis.twostage.comparison import Comparison, compare_models
from candlelight.analysis.twostage.curves import BeliefCurve, WeightingCurve, belief_curves, weighting_curves
from candlelight.analysis.twostage.estimation import Settings, fit
from candlelight.analysis.twostage.individuals import Individuals, fit_individuals
from candlelight.analysis.twostage.model import MEANINGS, NEUTRAL, SYMBOLS, models
from candlelight.analysis.twostage.prediction import choice_probabilities, choice_slopes, probability_of_a
from candlelight.analysis.twostage.profile import Profile, profile_c
from candlelight.analysis.twostage.rates import ChoiceRates, choice_rates
from candlelight.analysis.twostage.resampling import Bootstrap, bootstrap
from candlelight.analysis.twostage.results import Estimate, Fit, Flag
from candlelight.analysis.twostage.significance import (
    BayesFactor,
    CTest,
    GapTest,
    bayes_factor,
    c_test,
    gap_test,
)

__all__ = [
    "MEANINGS",
    "NEUTRAL",
    "OUTCOME_RULES",
    "PRIORS",
    "RECENCIES",
    "SYMBOLS",
    "BayesFactor",
    "BeliefCurve",
    "Bootstrap",
    "CTest",
    "ChoiceRates",
    "Comparison",
    "Estimate",
    "Fit",
    "Flag",
    "GapTest",
    "Individuals",
    "OutcomeRule",
    "Prior",
    "Profile",
    "Recency",
    "Settings",
    "WeightingCurve",
    "bayes_factor",
    "belief_curves",
    "bootstrap",
    "c_test",
    "choice_probabilities",
    "choice_rates",
    "choice_slopes",
    "compare_models",
    "fit",
    "fit_individuals",
    "gap_test",
    "models",
    "probability_of_a",
    "profile_c",
    "weighting_curves",
]

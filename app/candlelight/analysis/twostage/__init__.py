"""The two-stage model of decisions from experience (Aydogan 2017): fitting it, and what follows from a fit."""

from candlelight.analysis.twostage.beliefs import (
    OUTCOME_RULES,
    PRIORS,
    RECENCIES,
    OutcomeRule,
    Prior,
    Recency,
)
from candlelight.analysis.twostage.estimation import Settings, fit
from candlelight.analysis.twostage.model import MEANINGS, NEUTRAL, SYMBOLS, models
from candlelight.analysis.twostage.prediction import choice_probabilities, choice_slopes, probability_of_a
from candlelight.analysis.twostage.results import Estimate, Fit, Flag

__all__ = [
    "MEANINGS",
    "NEUTRAL",
    "OUTCOME_RULES",
    "PRIORS",
    "RECENCIES",
    "SYMBOLS",
    "Estimate",
    "Fit",
    "Flag",
    "OutcomeRule",
    "Prior",
    "Recency",
    "Settings",
    "choice_probabilities",
    "choice_slopes",
    "fit",
    "models",
    "probability_of_a",
]

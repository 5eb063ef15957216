"""The curves of the paper's figures: beliefs against observed frequency, and weighting functions."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from candlelight.analysis.twostage.model import find_model
from candlelight.analysis.twostage.results import Z95, Fit, Result
from candlelight.analysis.twostage.weighting import logistic
from candlelight.core.choices import Floats


@dataclass(frozen=True)
class WeightingCurve(Result):
    domain: str  # "gain" or "loss"
    probability: list[float]
    weight: list[float]
    low: list[float] | None  # a pointwise 95% band; None where the fit has no errors for this curve
    high: list[float] | None


@dataclass(frozen=True)
class BeliefCurve(Result):
    sample_size: int
    frequency: list[float]
    belief: list[float]


def weighting_curves(fit: Fit, points: int = 61) -> list[WeightingCurve]:
    """A curve for each domain whose weighting was fitted. Points crowd towards the steep ends."""
    weighting = find_model(fit.model).weighting
    inner = np.sin(np.linspace(0, np.pi / 2, points)[1:-1]) ** 2
    curves = []
    for domain in ("gain", "loss"):
        names = [f"delta_{domain}", f"gamma_{domain}"]
        fitted = [name for name in names if name in fit.parameters]
        if weighting is None or not fitted:
            continue
        delta, gamma = (fit.estimates.get(name, 1.0) for name in names)
        weight, _, *slopes = weighting.function(np.log(inner / (1 - inner)), delta, gamma)
        low = high = None
        if all(fit.parameters[name].se for name in fitted):
            columns = [list(fit.parameters).index(name) for name in fitted]
            gradient = np.array([slopes[names.index(name)] for name in fitted])
            variance = (gradient * (fit.covariance[np.ix_(columns, columns)] @ gradient)).sum(axis=0)
            # The delta method on the logit of the weight, so that the band stays between 0 and 1.
            held = np.clip(weight, 1e-12, 1 - 1e-12)
            centre, reach = np.log(held / (1 - held)), Z95 * np.sqrt(np.abs(variance)) / (held * (1 - held))
            low, high = _with_ends(logistic(centre - reach)), _with_ends(logistic(centre + reach))
        curves.append(WeightingCurve(domain, _with_ends(inner), _with_ends(weight), low, high))
    return curves


def belief_curves(c: float, sample_sizes: Sequence[int] = (5, 10, 20, 40), k: int = 2) -> list[BeliefCurve]:
    """The belief in one of `k` outcomes after each count that this c allows."""
    curves = []
    for size in sample_sizes:
        counts = np.arange(size + 1)
        counts = counts[(c >= 0) | (np.minimum(counts, (size - counts) // (k - 1)) * k > -c)]
        curves.append(BeliefCurve(size, (counts / size).tolist(), ((c / k + counts) / (c + size)).tolist()))
    return curves


def _with_ends(values: Floats) -> list[float]:
    return [0.0, *values.tolist(), 1.0]

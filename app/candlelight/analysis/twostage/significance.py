"""The description-experience gap, the test of c, and Bayes factors."""

import math
from dataclasses import dataclass
from typing import Literal, Unpack

import numpy as np

from candlelight.analysis.twostage.ascent import PERFECT, Optimum
from candlelight.analysis.twostage.estimation import Prepared, Settings, prepare
from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.analysis.twostage.results import Z95, Fit, Result, Tabulated
from candlelight.analysis.twostage.search import hold_c
from candlelight.analysis.twostage.uncertainty import c_floor
from candlelight.core.choices import Choices
from candlelight.core.errors import InvalidInput, NotEnoughData


@dataclass(frozen=True)
class Gap(Result):
    """One parameter. All from `se` on is None where either fit has no standard error for it."""

    description: float
    experience: float
    difference: float  # experience minus description
    depends_on_unit: bool  # true of sigma: its test changes between cents and pounds
    se: float | None = None
    low: float | None = None
    high: float | None = None
    z: float | None = None
    p: float | None = None


@dataclass(frozen=True, repr=False)
class GapTest(Tabulated):
    parameters: dict[str, Gap]
    shared_participants: int  # who gave both kinds of choice


@dataclass(frozen=True, repr=False)
class CTest(Tabulated):
    """Whether c differs from 0. `statistic` is z, or the likelihood ratio divided by `design_effect`."""

    estimate: float
    method: Literal["wald", "likelihood-ratio"]
    one_sided: bool  # 0 is the lowest c that the choices allow
    statistic: float | None = None
    p: float | None = None
    design_effect: float | None = None
    undefined: str | None = None  # why there is no p


@dataclass(frozen=True)
class BayesFactor(Result):
    log10: float
    value: float | None  # None beyond 10^300 either way


def normal_p(z: float) -> float:
    """Two-sided. `math.erfc` spares a plain fit the time that SciPy takes to load."""
    return math.erfc(abs(z) / math.sqrt(2))


def gap_test(description: Fit, experience: Fit) -> GapTest:
    """A Wald test of each parameter that both fits have. People in both contribute their joint covariance."""
    if (description.mode, experience.mode) != ("description", "experience"):
        raise InvalidInput("A gap test takes a fit to description, then a fit to experience.")
    if description.model != experience.model:
        raise InvalidInput("A gap test needs two fits of the same model.")
    everyone = dict.fromkeys(description.participant_names + experience.participant_names)
    place = {name: index for index, name in enumerate(everyone)}
    rows = [[place[name] for name in fit.participant_names] for fit in (description, experience)]
    gaps = {}
    for name, described in description.parameters.items():
        if (experienced := experience.parameters.get(name)) is None:
            continue
        difference = experienced.estimate - described.estimate
        pull = np.zeros(len(place))
        for fit, own, sign in zip((description, experience), rows, (-1, 1), strict=True):
            pull[own] += sign * fit.influence[:, list(fit.parameters).index(name)]
        se = math.sqrt(pull @ pull)
        test: tuple[float, ...] = ()
        if described.se and experienced.se and se > 1e-6 * described.se:
            test = (
                se,
                difference - Z95 * se,
                difference + Z95 * se,
                difference / se,
                normal_p(difference / se),
            )
        gaps[name] = Gap(described.estimate, experienced.estimate, difference, name == "sigma", *test)
    return GapTest(gaps, len(rows[0]) + len(rows[1]) - len(place))


def bayes_factor(first: Fit, second: Fit) -> BayesFactor:
    """How much better `first` predicts the choices than `second`, from their BICs."""
    if (first.n, first.mode, first.participant_names) != (second.n, second.mode, second.participant_names):
        raise InvalidInput(
            f"A Bayes factor needs two fits to the same choices ({first.n} and {second.n} here)."
        )
    log10 = (second.bic - first.bic) / 2 / math.log(10)
    return BayesFactor(log10, 10**log10 if abs(log10) < 300 else None)


def c_test(choices: Choices, **settings: Unpack[Settings]) -> CTest:
    """Wald's test; or, where 0 is the floor or c has no error, a cluster-adjusted likelihood ratio."""
    return c_test_of(with_free_c(choices, settings))


def c_test_of(prepared: Prepared) -> CTest:
    """For a caller that also wants the fit, so that the search runs once. c must be among its parameters."""
    fit = prepared.fit()
    c, one_sided = fit.parameters["c"], fit.c_floor == 0
    if c.se and not one_sided:
        return CTest(c.estimate, "wald", False, c.estimate / c.se, normal_p(c.estimate / c.se))
    try:
        effect = design_effect(prepared.likelihood, prepared.optima[0])
    except NotEnoughData as error:
        return CTest(c.estimate, "likelihood-ratio", one_sided, undefined=str(error))
    null = hold_c(prepared.likelihood, 0.0, prepared.optima)
    statistic = max(0.0, 2 * (fit.log_likelihood - null.log_likelihood)) / effect
    p = normal_p(math.sqrt(statistic)) / (2 if one_sided else 1)
    return CTest(c.estimate, "likelihood-ratio", one_sided, statistic, p, effect)


def with_free_c(choices: Choices, settings: Settings) -> Prepared:
    prepared = prepare(choices, **settings)
    if prepared.beliefs.prior != "carnap":
        raise InvalidInput("c is estimated only for choices from experience, under the carnap prior.")
    if "c" not in prepared.likelihood.names:
        raise NotEnoughData("No option is believed to have more than one outcome, so c has no effect.")
    return prepared


def design_effect(likelihood: Likelihood, best: Optimum) -> float:
    """The clustered variance of c over the variance that independent choices would give.

    A likelihood ratio divided by it is chi-squared again (Rotnitzky & Jewell 1990).
    """
    people, names = len(likelihood.participants), likelihood.names
    if people <= len(names):
        raise NotEnoughData(f"This needs more participants ({people} here) than parameters ({len(names)}).")
    interior = "c" not in best.at_bound
    if not interior:  # the derivatives by c are 0 or infinite at a bound, so take them a little inside
        best = hold_c(likelihood, (c_floor(best) or 0.0) + 0.5, [best])
    found = likelihood.evaluate(best.values, observed=interior, scores=True)
    assert found.scores is not None
    free = [index for index, name in enumerate(names) if name == "c" or name not in best.at_bound]
    c = free.index(names.index("c"))
    for full in (found.observed, found.expected):
        if full is None or (np.diag(full)[free] <= 0).any():
            continue
        scale = np.sqrt(np.diag(full)[free])
        information = full[np.ix_(free, free)] / np.outer(scale, scale)
        if np.linalg.eigvalsh(information)[0] > 1e-8 and found.log_likelihood < PERFECT:
            response = np.linalg.inv(information)[c]
            effect = people * np.var(found.scores[:, free] / scale @ response, ddof=1) / response[c]
            if effect > 1e-6:
                return float(effect)
    raise NotEnoughData("These choices do not tell c apart from the other parameters.")

"""Standard errors at an optimum, and the flags that say where there are none."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from candlelight.analysis.twostage.ascent import PERFECT, Optimum
from candlelight.analysis.twostage.likelihood import Evaluation, Likelihood
from candlelight.analysis.twostage.results import Z95, Estimate, Flag
from candlelight.core.choices import Floats
from candlelight.core.wording import listing

# Curvature along a direction of the log-scale coordinates. Below this, multiplying parameters by e
# costs less than 0.0005 in log-likelihood.
FLAT = 1e-3


@dataclass(frozen=True)
class Uncertainty:
    parameters: dict[str, Estimate]
    flags: list[Flag]
    covariance: Floats
    influence: Floats
    log_likelihood: float


def reported(likelihood: Likelihood, values: dict[str, float]) -> dict[str, float]:
    """`values` with sigma in the table's own unit."""
    sigma = values["sigma"] / likelihood.unit ** values.get("alpha", 1.0)
    return {name: sigma if name == "sigma" else values[name] for name in likelihood.names}


def assess(likelihood: Likelihood, optimum: Optimum, clustered: bool = True) -> Uncertainty:
    """Errors are the sandwich over participants, or with `clustered=False` from the Hessian alone."""
    names, people = likelihood.names, len(likelihood.participants)
    found = likelihood.evaluate(optimum.values, observed=True, scores=True)
    assert found.scores is not None
    inverse, flat = _invert(likelihood, optimum, found)
    flat += [name for name in _dragged(optimum, found) if name not in flat]
    estimates = reported(likelihood, optimum.values)

    to_reported = np.eye(len(names))
    sigma = names.index("sigma")
    to_reported[sigma, sigma] = estimates["sigma"] / optimum.values["sigma"]
    if "alpha" in names:
        to_reported[sigma, names.index("alpha")] = -estimates["sigma"] * math.log(likelihood.unit)
        if "alpha" in flat and "sigma" not in flat:
            flat.append("sigma")
    # The scores add up to 0 at the optimum; centring takes out what the search leaves of that.
    influence = (
        (found.scores - found.scores.mean(axis=0))
        @ inverse
        @ to_reported.T
        * math.sqrt(people / max(people - 1, 1))
    )
    covariance = influence.T @ influence if clustered else to_reported @ inverse @ to_reported.T
    variances = np.diag(covariance)

    flags = _flags(likelihood, optimum, found, flat, clustered)
    alike = [n for n, v in zip(names, variances, strict=True) if v <= (1e-6 * estimates[n]) ** 2]
    lacking = {name for flag in flags for name in flag.parameters}
    if alike := [name for name in alike if name not in lacking]:
        message = "The participants do not differ in their choices, so there is no clustered standard error"
        flags.append(Flag("no_variation", f"{message} for {listing(alike)}.", tuple(alike)))
    floor = c_floor(optimum)
    parameters = {
        name: Estimate(value) if name in {*lacking, *alike} else _with_interval(name, value, variance, floor)
        for (name, value), variance in zip(estimates.items(), variances, strict=True)
    }
    return Uncertainty(parameters, flags, covariance, influence, found.log_likelihood)


def c_floor(optimum: Optimum) -> float | None:
    return optimum.space.floor(optimum.values.get("phi", 1.0))[0] if "c" in optimum.values else None


def _invert(likelihood: Likelihood, optimum: Optimum, found: Evaluation) -> tuple[Floats, list[str]]:
    """The inverse of the observed information over the directions that have any, and who lacks it."""
    assert found.observed is not None
    bound = optimum.at_bound
    free = [name for name in optimum.space.names if name not in bound]
    basis = optimum.space.values(optimum.point)[1][:, [name in free for name in optimum.space.names]]
    loose = np.zeros(len(free))
    directions = np.eye(len(free))
    # The expected information shows exactly where the design is blind; the observed one, any other flatness.
    for information in (found.expected, found.observed):
        along = basis @ directions
        curvatures, axes = np.linalg.eigh(along.T @ information @ along)
        firm = curvatures > FLAT + 1e-12 * curvatures.max(initial=0)
        loose += ((directions @ axes[:, ~firm]) ** 2).sum(axis=1)
        directions, curvatures = directions @ axes[:, firm], curvatures[firm]
    along = basis @ directions
    return (along / curvatures) @ along.T, [
        name for name, share in zip(free, loose, strict=True) if share > 1e-4
    ]


def _dragged(optimum: Optimum, found: Evaluation) -> list[str]:
    """Parameters held only by another's bound, as gamma is when it rises without end along with c."""
    if not optimum.at_bound:
        return []
    basis = optimum.space.values(optimum.point)[1]
    curvatures, axes = np.linalg.eigh(basis.T @ found.expected @ basis)
    shares = (axes[:, curvatures < 10 * FLAT] ** 2).sum(axis=1)
    loose = [name for name, share in zip(optimum.space.names, shares, strict=True) if share > 0.05]
    return [name for name in loose if name not in optimum.at_bound]


def rival_flags(likelihood: Likelihood, best: Uncertainty, others: Sequence[Optimum]) -> list[Flag]:
    """A flag if another optimum fits about as well, with values that the intervals leave out."""
    for other in others:
        behind = best.log_likelihood - other.log_likelihood
        outside = [
            name
            for name, value in reported(likelihood, other.values).items()
            if (own := best.parameters[name]).low is not None
            and own.high is not None
            and not own.low <= value <= own.high
        ]
        if outside and behind < Z95**2 / 2:
            message = (
                f"A second optimum, only {behind:.2f} lower in log-likelihood, puts {listing(outside)} "
                "outside the 95% interval, so the errors understate the doubt."
            )
            return [Flag("rival_optimum", message, tuple(outside))]
    return []


def _flags(
    likelihood: Likelihood, optimum: Optimum, found: Evaluation, flat: list[str], clustered: bool
) -> list[Flag]:
    names, people = likelihood.names, len(likelihood.participants)
    flags = []
    if found.log_likelihood > PERFECT:
        message = (
            "The model predicts every choice without error, as do many other values of its parameters. "
            "These estimates are only one such set."
        )
        return [Flag("perfect_fit", message, names)]
    if not optimum.converged:
        message = "The search did not converge. These values are where it stopped, not estimates."
        flags.append(Flag("not_converged", message, names))
    for name in optimum.at_bound:
        message = (
            f"{name} is at its bound ({reported(likelihood, optimum.values)[name]:.4g}), so it has no "
            "standard error, and the other errors treat it as known."
        )
        flags.append(Flag("at_bound", message, (name,)))
    if flat:
        message = (
            f"These choices do not identify {listing(flat)}: very different values fit them equally well "
            "(the Hessian is singular)."
        )
        flags.append(Flag("singular", message, tuple(flat)))
    if clustered and people <= len(names):
        message = f"Clustered errors need more participants ({people}) than parameters ({len(names)})."
        flags.append(Flag("few_participants", message, names))
    elif clustered and found.scores is not None:
        informed = np.count_nonzero(found.scores, axis=0)
        doubted = {name for flag in flags for name in flag.parameters}
        if thin := [n for n, k in zip(names, informed, strict=True) if k <= len(names) and n not in doubted]:
            message = f"Too few participants made choices that bear on {listing(thin)} for a clustered error."
            flags.append(Flag("few_informative", message, tuple(thin)))
    return flags


def _with_interval(name: str, value: float, variance: float, floor: float | None) -> Estimate:
    """The interval is symmetric in the logarithm of the distance from the floor, which it cannot cross.

    That of c takes Wald's limits where they decide whether it holds 0, so that it agrees with Wald's test.
    Wald's upper limit throughout would be too low: it covered a true c only 83% to 90% of the time.
    """
    se = math.sqrt(variance)
    base = floor if name == "c" and floor is not None else 0.0
    factor = math.exp(min(Z95 * se / (value - base), 100.0))
    low, high = base + (value - base) / factor, base + (value - base) * factor
    if name == "c":
        low = max(value - Z95 * se, base)
        high = wald if (wald := value + Z95 * se) < 0 else high
    return Estimate(value, se, low, high)

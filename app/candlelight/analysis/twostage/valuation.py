"""Stage two: cumulative prospect theory and the logit rule, with first and second derivatives.

Summed by parts, an option's gains are worth the sum over its outcomes of (the step in utility down to the
next outcome) * w(the chance of this outcome or better), and likewise its losses. A *cut* is one such division
of the outcomes. Its logit comes from the mass on each side, so no cumulative sum has to reach 1.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from candlelight.analysis.twostage.beliefs import Beliefs, Evidence, c_limits, weigh_evidence
from candlelight.analysis.twostage.distinct import distinct
from candlelight.analysis.twostage.model import Content, Prediction, Value, Values, Weighting
from candlelight.core.choices import Choices, Floats, Ints

_FOR_A = np.array([[1.0], [-1.0]])
_NUDGE = 1e-7
# Given a number per cut or row, the sum of that number times its matrix of second derivatives.
Bend = Callable[[Floats], Floats]


class Cuts:
    """The decision weights of one domain's cuts. `masses` is (1 + scaled parts, 2 sides of the cut, ...)."""

    def __init__(self, masses: Floats, scaled_by: Sequence[str], weighting: Weighting) -> None:
        self.masses, self.scaled_by, self.weighting = masses, tuple(scaled_by), weighting

    def weights(self, delta: Value, gamma: Value, scales: Sequence[Value]) -> tuple[Floats, Bend]:
        """Rows of w and its derivatives by delta, gamma and each of `scaled_by`."""
        mass = self.masses[0]
        for scale, part in zip(scales, self.masses[1:], strict=True):
            mass = mass + scale * part
        positive = mass > 0
        uncertain = positive[0] & positive[1]
        mass = np.where(uncertain, mass, 1.0)
        logit = np.log(mass[0] / mass[1])
        ratios = self.masses[1:] / mass
        logit_slopes = ratios[:, 0] - ratios[:, 1]

        function = self.weighting.function
        weight, *first = function(logit, delta, gamma)
        table = np.empty((3 + len(scales), *logit.shape))
        table[0] = np.where(uncertain, weight, positive[0])
        table[1], table[2] = first[1], first[2]
        np.multiply(first[0], logit_slopes, out=table[3:])
        table[1:] *= uncertain

        def bend(load: Floats) -> Floats:
            # A family states first derivatives only; differencing them over the few distinct cuts is cheap.
            load = load * uncertain
            nudges = _NUDGE * np.array([1.0, delta, gamma])[:, None]
            moves = nudges * np.eye(3)[:, :, None]
            moved = function(logit + moves[0], delta + moves[1], gamma + moves[2])[1:]
            second = (np.array(moved) - np.array(first)[:, None]) * (load / nudges)
            total = np.empty((len(table) - 1, len(table) - 1))
            total[:2, :2] = second[1:, 1:].sum(axis=2)
            total[:2, 2:] = second[0, 1:] @ logit_slopes.T
            total[2:, :2] = total[:2, 2:].T
            pull = load * first[0]
            total[2:, 2:] = (
                (logit_slopes * second[0, 0]) @ logit_slopes.T
                - (ratios[:, 0] * pull) @ ratios[:, 0].T
                + (ratios[:, 1] * pull) @ ratios[:, 1].T
            )
            return total

        return table, bend


class Domain:
    """The gains, or the losses, of the rows that have any: their worth in A less their worth in B."""

    def __init__(
        self, name: str, evidence: Evidence, unit: float, weighting: Weighting, by_row: bool
    ) -> None:
        self.name = name
        outward = slice(None) if name == "gain" else slice(None, None, -1)  # the most extreme outcome first
        sizes = np.fmax(evidence.outcomes[outward] * ((1 if name == "gain" else -1) / unit), 0.0)
        parts = np.stack([evidence.fixed, *evidence.scaled.values()])[:, outward]
        self.present = ((sizes > 0) & (parts.sum(axis=0) > 0)).any(axis=(0, 1))
        self.rows: Ints | slice = slice(None)
        if self.present.mean() < 0.7:  # above that, idle rows cost less than picking out the others
            self.rows = np.flatnonzero(self.present)
            sizes, parts = sizes.take(self.rows, axis=-1), parts.take(self.rows, axis=-1)
        self.signs = (sizes > 0) * _FOR_A
        self.log_sizes = np.log(np.where(sizes > 0, sizes, 1.0))

        masses = np.empty((len(parts), 2, len(sizes) - 1, *sizes.shape[1:]))
        for cut in range(len(sizes) - 1):
            masses[:, 0, cut] = parts[:, cut] + (masses[:, 0, cut - 1] if cut else 0)
            masses[:, 1, -1 - cut] = parts[:, -1 - cut] + (masses[:, 1, -cut] if cut else 0)
        # A cut with nothing on one side has weight 0 or 1 whatever c is, also where the formula reads 0/0.
        occupied = masses.sum(axis=0) > 0
        uncertain = occupied[0] & occupied[1] & (sizes[:-1] != sizes[1:])
        masses *= uncertain
        masses[0, 0] += occupied[0] & ~uncertain
        self.risky = bool(uncertain.any())

        self.cut_of: Ints | None = None
        if not by_row and uncertain.size:
            masses = masses.reshape(len(parts), 2, -1)
            examples, place = distinct(masses.reshape(2 * len(parts), -1))
            masses, self.cut_of = masses.take(examples, axis=-1), place.reshape(uncertain.shape)
        self.cuts = Cuts(masses, list(evidence.scaled), weighting)
        self.names = ("alpha", f"delta_{name}", f"gamma_{name}", *evidence.scaled)

    def pick(self, value: Value) -> Value:
        return value[self.rows] if isinstance(value, np.ndarray) else value

    def worth(self, values: Values, slopes: bool) -> tuple[Floats, Bend]:
        """Rows of the worth and, if asked, its derivatives by each of `names`."""
        alpha, delta, gamma, *scales = (self.pick(values[name]) for name in self.names)
        table, bend_weights = self.cuts.weights(delta, gamma, scales)
        wanted = table if slopes else table[:1]
        weights = wanted if self.cut_of is None else wanted.take(self.cut_of, axis=1, mode="wrap")

        utility = alpha * self.log_sizes
        np.exp(utility, out=utility)
        utility *= self.signs
        steps = utility[:-1] - utility[1:]
        result = np.empty((1 + slopes * len(self.names), utility.shape[-1]))
        _sum_by_parts(steps, weights[0], utility[-1], result[0])
        if slopes:
            utility *= self.log_sizes  # from here on, its derivative by alpha
            step_slopes = utility[:-1] - utility[1:]
            _sum_by_parts(step_slopes, weights[0], utility[-1], result[1])
            np.einsum("kon,pkon->pn", steps, weights[1:], out=result[2:])

        def bend(load: Floats) -> Floats:
            total = np.zeros((len(self.names), len(self.names)))
            twice = utility * self.log_sizes
            total[0, 0] = _sum_by_parts(twice[:-1] - twice[1:], weights[0], twice[-1], None) @ load
            if self.cut_of is not None:
                total[0, 1:] = total[1:, 0] = weights[1:].reshape(len(table) - 1, -1) @ (
                    (step_slopes * load).ravel()
                )
                by_cut = np.bincount(self.cut_of.ravel(), (steps * load).ravel())
                total[1:, 1:] = bend_weights(by_cut.astype(float))
            return total

        return result, bend


def _sum_by_parts(steps: Floats, weights: Floats, last: Floats, out: Floats | None) -> Floats:
    total: Floats = np.einsum("kon,kon->n", steps, weights, out=out)
    total += last[0]
    total += last[1]
    return total


class ProspectTheory:
    """The `Predictor` of every model that values believed probabilities by rank and sign."""

    def __init__(self, weighting: Weighting, choices: Choices, beliefs: Beliefs, unit: float, by_row: bool):
        evidence = weigh_evidence(choices, beliefs)
        self.size = len(choices)
        gain, loss = (Domain(name, evidence, unit, weighting, by_row) for name in ("gain", "loss"))
        self.domains = [domain for domain in (gain, loss) if domain.present.any()]
        parameters = {"alpha", "sigma"}
        for domain in self.domains:
            if domain.risky:
                parameters |= {f"{name}_{domain.name}" for name in weighting.parameters} | {*evidence.scaled}
        limits = _tightest(c_limits(evidence)) if "c" in evidence.scaled else None
        self.content = Content.of(parameters, gain.present, loss.present, limits)

    def __call__(self, values: Values, by: Sequence[str]) -> Prediction:
        place = {name: index for index, name in enumerate(by)}
        sigma, aversion = values["sigma"], values["lambda"]
        log_odds, slopes = np.zeros(self.size), np.zeros((len(by), self.size))
        pieces = []
        for domain in self.domains:
            worth, bend = domain.worth(values, bool(by))
            factor = domain.pick(sigma if domain.name == "gain" else -sigma * aversion)
            worth *= factor
            log_odds[domain.rows] += worth[0]
            for name, slope in zip(domain.names, worth[1:], strict=False):
                if name in place:
                    slopes[place[name]][domain.rows] += slope
            if domain.name == "loss" and "lambda" in place:
                slopes[place["lambda"]][domain.rows] = worth[0] / domain.pick(aversion)
            pieces.append(_Piece(domain, worth, bend, factor))
        if "sigma" in place:
            np.divide(log_odds, sigma, out=slopes[place["sigma"]])
        return Prediction(log_odds, slopes, lambda load: _sum_curvature(pieces, values, by, load))


@dataclass(frozen=True)
class _Piece:
    domain: Domain
    worth: Floats  # already times `factor`
    bend: Bend
    factor: Value


def _sum_curvature(pieces: Sequence[_Piece], values: Values, by: Sequence[str], load: Floats) -> Floats:
    total = np.zeros((len(by), len(by)))
    for piece in pieces:
        domain = piece.domain
        own = load[domain.rows]
        sums = piece.worth @ own
        inner = np.array([[name == other for other in domain.names] for name in by], dtype=float)
        # A domain's part of the log odds is proportional to sigma and, for losses, to lambda.
        factors = ("sigma", "lambda") if domain.name == "loss" else ("sigma",)
        outer = np.array([1 / values[name] if name in factors else 0.0 for name in by])
        cross = np.outer(outer, inner @ sums[1:])
        total += piece.factor * (inner @ piece.bend(own) @ inner.T) + cross + cross.T
        total += sums[0] * (np.outer(outer, outer) - np.diag(outer**2))
    return total


def _tightest(limits: Floats) -> Floats:
    """The (u, v) among `limits` that can give the least u + phi * v for some positive phi."""
    u, v = limits.reshape(2, -1)
    kept = []
    while len(u) and np.isfinite(least := u.min()):
        kept.append((least, v[u == least].min()))
        lower = v < kept[-1][1]
        u, v = u[lower], v[lower]
    return np.array(kept).reshape(-1, 2)

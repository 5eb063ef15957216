"""Stage one: which outcomes a person believes possible, and the evidence for each.

Arrays here have the shape (slots, 2 options, rows), so that NumPy's inner loops run over rows.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np

from candlelight.analysis.models.standard import STAGE_ONE
from candlelight.core.choices import Bools, Choices, Draws, Floats
from candlelight.core.errors import InvalidInput
from candlelight.core.tables.rounds import Rounds
from candlelight.fitting.parameters import Floor

Prior = Literal["diffuse", "ignorance", "carnap"]
OutcomeRule = Literal[
    "seen", "known", "context", "comprehensive", "context-published", "comprehensive-published"
]
Recency = Literal["second-half", "phi"]
PRIORS: tuple[Prior, ...] = get_args(Prior)
OUTCOME_RULES: tuple[OutcomeRule, ...] = get_args(OutcomeRule)
RECENCIES: tuple[Recency, ...] = get_args(Recency)

# Amounts (choices, 2 options, outcomes; best first, NaN where not believed) -> positive weights, same shape.
Distribution = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Beliefs:
    """The settings of stage one. With `outcomes=None` each row follows what its study disclosed."""

    prior: Prior = "carnap"
    outcomes: OutcomeRule | None = None
    recency: Recency | None = None
    distribution: Distribution | None = None

    def __post_init__(self) -> None:
        for label, value, allowed in (
            ("prior", self.prior, PRIORS),
            ("outcome rule", self.outcomes, (None, *OUTCOME_RULES)),
            ("recency variant", self.recency, (None, *RECENCIES)),
        ):
            if value not in allowed:
                known = ", ".join(name for name in allowed if name)
                raise InvalidInput(f"There is no {label} {value!r}. Choose from: {known}.")


@dataclass(frozen=True)
class BeliefMass:
    """An outcome's believed probability is proportional to `fixed` + the sum of parameter * `scaled`.

    Outcomes are best first, with NaN as padding. A slot without any mass has no effect.
    """

    outcomes: Floats
    fixed: Floats
    scaled: dict[str, Floats]  # by "c" (the prior distribution) and by "phi" (the earlier draws)

    def parts(self) -> Floats:
        return np.stack([self.fixed, *self.scaled.values()])

    def at(self, estimates: Mapping[str, float]) -> Floats:
        """Each outcome's mass. A parameter that is not among the `estimates` is neutral."""
        parts = (estimates.get(name, STAGE_ONE[name].idle) * part for name, part in self.scaled.items())
        return sum(parts, self.fixed)

    @cached_property
    def believed(self) -> Bools:
        found: Bools = sum(self.scaled.values(), self.fixed) > 0
        return found

    @cached_property
    def believed_outcomes(self) -> Floats:
        """`outcomes`, where a slot without mass repeats the next believed outcome, or else the last."""
        filled = np.where(self.believed, self.outcomes, np.nan)
        for slot in reversed(range(len(filled) - 1)):
            np.fmax(filled[slot], filled[slot + 1], out=filled[slot])
        for slot in range(1, len(filled)):
            np.fmin(filled[slot], filled[slot - 1], out=filled[slot])
        np.copyto(filled, 0.0, where=np.isnan(filled))  # an option that was never sampled
        return filled

    def compact(self) -> "BeliefMass":
        """With the believed outcomes in the first slots, and no more slots than they need."""
        order = np.argsort(~self.believed, axis=0, kind="stable")[: max(1, self.believed.sum(axis=0).max())]
        outcomes, fixed, *scaled = (
            np.take_along_axis(own, order, 0) for own in (self.outcomes, *self.parts())
        )
        return BeliefMass(outcomes, fixed, dict(zip(self.scaled, scaled, strict=True)))

    def features(self) -> frozenset[str]:
        """See `signs_of`; and "c" or "phi", if some belief depends on it."""
        outcomes = self.believed_outcomes
        return signs_of(outcomes) | set(self.scaled if (outcomes[0] != outcomes[-1]).any() else ())

    def floors(self) -> dict[str, Floor]:
        return {"c": Floor("phi", _tightest(*c_limits(self)))} if "c" in self.scaled else {}


def signs_of(amounts: Floats) -> frozenset[str]:
    """Whether rows have "gains", "losses", and both at once: "mixed"."""
    gains, losses = amounts.max(axis=(0, 1)) > 0, amounts.min(axis=(0, 1)) < 0
    found = {"gains": gains, "losses": losses, "mixed": gains & losses}
    return frozenset(name for name, rows in found.items() if rows.any())


def prior_title(prior: Prior) -> str:
    return "Carnap prior" if prior == "carnap" else f"{prior} prior"


def by_slot(table: Floats) -> Floats:
    return np.ascontiguousarray(table.T)


def weigh_evidence(choices: Choices, beliefs: Beliefs) -> BeliefMass:
    outcomes = by_slot(choices.outcomes)
    if not choices.experience.any():
        return BeliefMass(outcomes, by_slot(choices.probabilities), {})

    counts = by_slot(choices.counts)
    scaled = {}
    if beliefs.recency:
        draws = recorded_draws(choices)
        earlier = by_slot(draws.tally(choices.counts.shape, draws.in_earlier_half()))
        if beliefs.recency == "phi":
            scaled["phi"] = earlier
    remembered = counts - earlier if beliefs.recency == "second-half" else counts
    fixed = counts - earlier if beliefs.recency else counts
    sampled = choices.sampled_options.T
    if not sampled.all():
        fixed = np.where(sampled, fixed, by_slot(choices.probabilities))
    evidence = BeliefMass(outcomes, fixed, scaled)
    if beliefs.prior == "diffuse":
        return evidence
    choices.require_counts()

    believed = (remembered > 0) & sampled
    if beliefs.outcomes in (None, "known"):
        told = sampled & (choices.disclosed.equals("list") | (beliefs.outcomes == "known"))
        if told.any():
            believed |= told & ~np.isnan(outcomes) & (by_slot(choices.probabilities) != 0)
    elif beliefs.outcomes != "seen":
        borrowed = _borrowed(choices, outcomes, remembered, believed, str(beliefs.outcomes))
        evidence, believed = _widen(evidence, believed, np.where(sampled, borrowed, np.nan))

    share = _prior_shares(evidence.outcomes, believed, beliefs.distribution)
    if beliefs.prior == "ignorance":
        return BeliefMass(evidence.outcomes, evidence.fixed + share * believed.sum(axis=0), evidence.scaled)
    return BeliefMass(evidence.outcomes, evidence.fixed, {"c": share, **evidence.scaled})


def c_limits(evidence: BeliefMass) -> tuple[Floats, Floats]:
    """Two of (slots, 2 options, rows): a slot's belief is positive while c > -(first + phi * second)."""
    share = evidence.scaled["c"]
    binding = (share > 0) & (share < 1)
    divisor = np.where(binding, share, 1.0)
    earlier = evidence.scaled["phi"] / divisor if "phi" in evidence.scaled else np.zeros(share.shape)
    return np.where(binding, evidence.fixed / divisor, np.inf), earlier


def _tightest(u: Floats, v: Floats) -> Floats:
    """The pairs (u, v) that can give the least u + phi * v for some positive phi."""
    kept = []
    while u.size and np.isfinite(least := u.min()):
        kept.append((least, v[u == least].min()))
        lower = v < kept[-1][1]
        u, v = u[lower], v[lower]
    return np.array(kept).reshape(-1, 2)


def recorded_draws(choices: Choices) -> Draws:
    if isinstance(choices, Rounds):
        return choices.history.as_draws()
    if choices.draws is None:
        raise InvalidInput("This model needs the order of the draws: give a table of draws too.")
    return choices.draws


def _borrowed(choices: Choices, outcomes: Floats, counts: Floats, seen: Bools, rule: str) -> Floats:
    """The outcomes that each option takes over from the other, NaN where there is none."""
    kinds = seen.sum(axis=0)
    if rule.startswith("comprehensive"):
        lent = seen if rule == "comprehensive" else seen & (kinds > 1).any(axis=0)
        return np.where(lent, outcomes, np.nan)[:, ::-1]

    lends = seen & (kinds > 1) & (kinds[::-1] == 1)
    frequency = np.where(lends, counts if rule == "context" else by_slot(choices.probabilities), np.inf)
    if np.isnan(frequency).any():
        raise InvalidInput(
            "The outcome rule 'context-published' needs the true probabilities (a_p1, b_p1 ...), "
            "and some are missing. The rule 'context' needs none."
        )
    rarest = lends & (frequency <= frequency.min(axis=0) + 1e-12)
    if rule == "context":
        rarest &= rarest.sum(axis=0) == 1
    worst: Floats = np.fmin.reduce(np.where(rarest, outcomes, np.nan), axis=0, keepdims=True)
    return worst[:, ::-1]


def _widen(evidence: BeliefMass, seen: Bools, borrowed: Floats) -> tuple[BeliefMass, Bools]:
    """Merge borrowed outcomes into each option's own; also return which slots are believed."""
    outcomes = np.concatenate([np.where(seen | (evidence.fixed > 0), evidence.outcomes, np.nan), borrowed])
    slots = max(1, int((~np.isnan(outcomes)).sum(axis=0).max()))
    order = np.argsort(-outcomes, axis=0, kind="stable")[:slots]
    outcomes = np.take_along_axis(outcomes, order, axis=0)

    def arrange(own: Floats, filler: float = 0.0) -> Floats:
        return np.take_along_axis(np.concatenate([own, np.full_like(borrowed, filler)]), order, axis=0)

    believed = (arrange(seen.astype(float), 1.0) > 0) & ~np.isnan(outcomes)
    believed[1:] &= outcomes[1:] != outcomes[:-1]  # the stable sort puts a borrowed duplicate second
    scaled = {name: arrange(mass) for name, mass in evidence.scaled.items()}
    return BeliefMass(outcomes, arrange(evidence.fixed), scaled), believed


def _prior_shares(outcomes: Floats, believed: Bools, distribution: Distribution | None) -> Floats:
    weights = believed.astype(float)
    if distribution is not None:
        amounts = np.where(believed, outcomes, np.nan).T
        given = np.asarray(distribution(amounts), dtype=float)
        if given.shape != amounts.shape:
            raise InvalidInput(
                f"The prior distribution must return a weight per amount: shape {amounts.shape}, "
                f"not {given.shape}."
            )
        weights = np.where(believed, given.T, 0.0)
        wrong = believed & ~(np.isfinite(weights) & (weights > 0))
        if wrong.any():
            raise InvalidInput(
                f"The prior distribution gives the outcome {outcomes[wrong][0]:g} the weight "
                f"{weights[wrong][0]:g}. Every outcome believed possible needs a positive one."
            )
    total = weights.sum(axis=0)
    shares: Floats = weights / np.where(total > 0, total, 1.0)
    return shares

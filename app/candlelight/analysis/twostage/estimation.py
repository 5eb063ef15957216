"""One pooled maximum-likelihood fit."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypedDict, Unpack

from candlelight.analysis.twostage.ascent import Optimum
from candlelight.analysis.twostage.beliefs import Beliefs, Distribution, OutcomeRule, Prior, Recency
from candlelight.analysis.twostage.likelihood import Likelihood
from candlelight.analysis.twostage.model import find_model
from candlelight.analysis.twostage.results import Fit, Flag
from candlelight.analysis.twostage.rows import select
from candlelight.analysis.twostage.search import refine, search
from candlelight.analysis.twostage.uncertainty import assess, c_floor, rival_flags
from candlelight.core.choices import Choices, Mode, arms_named
from candlelight.core.errors import InvalidInput


class Settings(TypedDict, total=False):
    """Which rows to fit, and with what. Every analysis of choices takes these."""

    study: str | None  # default: all, pooled
    arm: str | None  # default: all, pooled, which is flagged
    mode: Mode | None  # default: experience, if there is any
    prior: Prior | None  # default: carnap
    outcomes: OutcomeRule | None  # default: known where the outcomes were listed, otherwise seen
    recency: Recency | None
    distribution: Distribution | None  # default: equal weight on each outcome believed possible
    model: str  # default: two-stage


@dataclass(frozen=True)
class Prepared:
    """The rows that the settings select, ready to be fitted."""

    choices: Choices
    study: str | None
    arm: str | None
    mode: Mode
    model: str
    beliefs: Beliefs
    left_out: dict[str, int]

    @cached_property
    def likelihood(self) -> Likelihood:
        return Likelihood.prepare(self.choices, find_model(self.model), self.beliefs)

    @cached_property
    def optima(self) -> list[Optimum]:
        return search(self.likelihood)

    def fit(self, start: Mapping[str, float] | None = None, clustered: bool = True) -> Fit:
        likelihood = self.likelihood
        if start is None:
            best, *others = self.optima
        else:
            sigma = start.get("sigma", 1.0) * likelihood.unit ** start.get("alpha", 1.0)
            best, others = refine(likelihood, [{**start, "sigma": sigma}]), []
        others = [other for other in others if other.converged and other.space.c is None]
        found = assess(likelihood, best, clustered)
        return Fit(
            model=self.model,
            study=self.study,
            arm=self.arm,
            mode=self.mode,
            prior=self.prior,
            outcomes=self.outcomes,
            recency=self.beliefs.recency,
            n=len(self.choices),
            participants=len(likelihood.participants),
            log_likelihood=found.log_likelihood,
            bic=-2 * found.log_likelihood + len(likelihood.names) * math.log(len(self.choices)),
            converged=best.converged,
            clustered=clustered,
            parameters=found.parameters,
            flags=(*found.flags, *rival_flags(likelihood, found, others), *self.cautions()),
            left_out=self.left_out,
            c_floor=c_floor(best),
            other_optima=tuple(other.log_likelihood for other in others),
            participant_names=likelihood.participants,
            covariance=found.covariance,
            influence=found.influence,
        )

    @property
    def prior(self) -> Prior | None:
        return self.beliefs.prior if self.mode == "experience" and find_model(self.model).uses_prior else None

    @property
    def outcomes(self) -> str | None:
        if self.prior is None:
            return None
        listed = self.choices.disclosed.equals("list")
        return self.beliefs.outcomes or (
            "known" if listed.all() else "seen and known" if listed.any() else "seen"
        )

    def cautions(self) -> list[Flag]:
        flags = []
        if "lambda" in self.likelihood.names and not self.likelihood.mixed:
            message = (
                "No choice sets a gain against a loss, so lambda rests only on gains and losses sharing one "
                "sigma: it may reflect noise as much as loss aversion."
            )
            flags.append(Flag("no_mixed_prospects", message, ("lambda",)))
        if len(arms := self.choices.arm.present()) > 1:
            message = f"This pools {arms_named(arms)}. If they differ, the estimates describe none of them."
            flags.append(Flag("pooled_arms", message))
        chose_a = self.choices.chose_a
        if chose_a.all() or not chose_a.any():
            message = (
                f"Every choice was {'A' if chose_a[0] else 'B'}, so the estimates may say more about how the "
                "options were labelled than about preferences."
            )
            flags.append(Flag("same_choice", message))
        return flags


def prepare(choices: Choices, **settings: Unpack[Settings]) -> Prepared:
    if unknown := settings.keys() - Settings.__annotations__.keys():
        raise TypeError(
            f"Unknown setting {unknown.pop()!r}. The settings are: {', '.join(Settings.__annotations__)}."
        )
    name, study, arm = settings.get("model", "two-stage"), settings.get("study"), settings.get("arm")
    model = find_model(name)
    beliefs = Beliefs(
        settings.get("prior") or "carnap",
        settings.get("outcomes"),
        settings.get("recency"),
        settings.get("distribution"),
    )
    if not model.uses_prior:
        beliefs = Beliefs("diffuse")
    rows, mode, left_out = select(
        choices, study, arm, settings.get("mode"), model.uses_order or bool(beliefs.recency)
    )
    if mode == "description":
        if model.uses_order:
            raise InvalidInput(
                f"The model {name!r} learns from draws, so it cannot fit choices from description."
            )
        beliefs = Beliefs("diffuse")
    return Prepared(rows, study, arm, mode, name, beliefs, left_out)


def fit(choices: Choices, *, start: Mapping[str, float] | None = None, **settings: Unpack[Settings]) -> Fit:
    """Fit a model by maximum likelihood, with errors clustered by participant.

    With `start`, such as the estimates from similar data, it climbs from there and seeks no other optimum.
    """
    return prepare(choices, **settings).fit(start)

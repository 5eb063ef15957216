"""A choice model: its parameters, and how it values an option."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from candlelight.analysis.models.beliefs import Beliefs
from candlelight.analysis.models.functions import UserFunction
from candlelight.analysis.models.prospect_theory import DOMAINS, Family, ProspectTheory
from candlelight.analysis.models.standard import ALPHA, LAMBDA, POWER_SIGMA, SIGMA, STAGE_ONE
from candlelight.analysis.models.value_rule import ValueRule
from candlelight.analysis.models.weighting import DELTA, GAMMA, GOLDSTEIN_EINHORN, AnalyticWeighting
from candlelight.core.choices import Choices
from candlelight.core.errors import InvalidInput
from candlelight.fitting.formulas import term_in_words
from candlelight.fitting.parameters import Parameter
from candlelight.fitting.protocols import Predictor, Usage

# (rows, stage one, the amount that counts as 1, how it will be called)
PredictorFactory = Callable[[Choices, Beliefs, float, Usage], Predictor]


class Model:
    """A model of choices between two options. Give it `value`, or `weighting` and `utility`, or `predictor`.

    name: what results call it, such as "mean-risk".
    value: a function of `outcomes`, `beliefs` and the parameters that gives each option's value. Both arrays
        have the shape (outcomes, options), best first; unused places repeat the worst outcome with a belief
        of 0. Stage one and the logit rule, with `c`, `phi` and `sigma`, come with it.
    weighting: a function of `p` and its parameters, in place of the two-stage model's. Each parameter is
        estimated for gains and for losses, as `gamma` becomes `gamma_gain` and `gamma_loss`.
    utility: a function of a positive amount and its parameters, in place of the power function. A loss is
        worth `-lambda` times the utility of its size, and 0 is worth 0.
    predictor: for anything else, such as learning across trials. It makes a `Predictor` of the log odds from
        whole people's rows, in their order, and gets no parameter that `parameters` does not list.
    parameters: each one that the functions take, by name. An entry for a standard one replaces it.
    title, summary: for reports.
    uses_prior: False gives it relative frequencies, with no `c`.
    uses_order: it needs the draws one by one, so it has no account of description.
    has_start: it values an option that has shown nothing yet, so every round with feedback counts.

    A function gets each parameter as a number or as an array along its last axis. It needs no derivatives.
    """

    answer = "choice"  # what it explains, as results count it

    def __init__(
        self,
        name: str,
        *,
        value: Callable[..., Any] | None = None,
        weighting: Callable[..., Any] | AnalyticWeighting | None = None,
        utility: Callable[..., Any] | None = None,
        predictor: PredictorFactory | None = None,
        parameters: Mapping[str, Parameter] | None = None,
        title: str = "",
        summary: str = "",
        uses_prior: bool = True,
        uses_order: bool = False,
        has_start: bool = False,
    ) -> None:
        declared = _checked(name, parameters or {})
        if sum(map(bool, (value, weighting or utility, predictor))) != 1:
            raise InvalidInput("A model takes either `value`, or `weighting` and `utility`, or `predictor`.")
        self.name, self.title, self.summary = name, title or name, summary
        self.uses_prior, self.uses_order, self.has_start = uses_prior, uses_order, has_start
        self._predictor = predictor
        self._value = value and UserFunction.of("value", value, ("outcomes", "beliefs"), declared)
        self._utility = utility and UserFunction.of("utility", utility, ("an amount",), declared)
        self.family: Family | None = None
        functions = [function for function in (self._value, self._utility) if function]
        own = {name: declared[name] for function in functions for name in function.arguments}
        taken = set(own)
        if weighting or utility:
            shapes = declared if weighting else {"delta": DELTA, "gamma": GAMMA} | declared
            self.family = Family.of(weighting or GOLDSTEIN_EINHORN, shapes)
            taken |= set(self.family.parameters)
            own = (
                (own if utility else {"alpha": ALPHA}) | {"lambda": LAMBDA} | _by_domain(self.family, shapes)
            )
        standard = {"sigma": SIGMA if functions else POWER_SIGMA} | (STAGE_ONE if uses_prior else {})
        if clash := own.keys() & standard.keys():
            raise InvalidInput(
                f"The name {clash.pop()!r} belongs to stage one or the logit rule. Choose another."
            )
        self.parameters = dict(declared) if predictor else own | standard
        for unused in (name for name in declared if name not in taken and not predictor):
            if unused not in self.parameters:
                raise InvalidInput(f"No function of the model {name!r} takes the parameter {unused!r}.")
            usual = self.parameters[unused]
            kept = {"needs": usual.needs, "label": declared[unused].label or usual.label}
            self.parameters[unused] = replace(declared[unused], **kept)  # type: ignore[arg-type]

    def __repr__(self) -> str:
        return f"<Model {self.name!r}: {', '.join(self.parameters)}>"

    @property
    def independent_rows(self) -> bool:
        """Whether a choice depends on its own row alone, so that rows may be sorted and merged."""
        return self._predictor is None

    @property
    def side_by_side(self) -> int:
        """How many sequences of rounds it should be given at once, if that matters to its speed."""
        return int(getattr(self._predictor, "side_by_side", 0))

    @property
    def has_power_utility(self) -> bool:
        return self.family is not None and self._utility is None

    def predictor(self, choices: Choices, beliefs: Beliefs, unit: float, usage: Usage) -> Predictor:
        if self._predictor:
            return self._predictor(choices, beliefs, unit, usage)
        if self._value:
            return ValueRule(self._value, choices, beliefs, usage)
        assert self.family is not None
        return ProspectTheory(self.family, self._utility, choices, beliefs, unit, usage)

    def label(self, name: str) -> str:
        """What a parameter, or a coefficient such as `gamma_gain:age`, means."""
        own, _, term = name.partition(":")
        label = self.parameters[own].label or own
        return f"effect of {term_in_words(term)} on {label}" if term else label

    def heading(self, name: str) -> str:
        """For a row of a report's table, as in: λ: loss aversion."""
        symbol, label = self.symbol(name), self.label(name)
        return label if ":" in name or symbol == label else f"{symbol}: {label}"

    def symbol(self, name: str) -> str:
        own, colon, term = name.partition(":")
        return (self.parameters[own].symbol or own) + (f"{colon} {term}" if term else "")


def _checked(name: str, parameters: Mapping[str, Parameter]) -> dict[str, Parameter]:
    if not (isinstance(name, str) and re.fullmatch(r"\w[\w .+-]{0,59}", name)):
        raise InvalidInput(f"A model's name is up to 60 letters, digits, spaces and hyphens, not {name!r}.")
    for own, parameter in parameters.items():
        if not (isinstance(own, str) and own.isidentifier() and isinstance(parameter, Parameter)):
            raise InvalidInput(
                f"Write each parameter as 'name': Parameter(start=...), not {own!r}: {parameter!r}."
            )
    return dict(parameters)


def _by_domain(family: Family, declared: Mapping[str, Parameter]) -> dict[str, Parameter]:
    return {
        f"{name}_{domain}": replace(
            declared[name],
            label=f"{declared[name].label or name}, {plural}",
            symbol=(declared[name].symbol or name) + ("⁺" if domain == "gain" else "⁻"),
            needs=frozenset({f"uncertain {plural}"}),
        )
        for domain, plural in DOMAINS.items()
        for name in family.parameters
    }

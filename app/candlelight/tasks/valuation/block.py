"""The block in which people say what each of several options is worth to them."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from candlelight.core.model import Name, label
from candlelight.core.prospects import Problem
from candlelight.tasks.choices.description import FORMATS, Format, describe_both, format_objections
from candlelight.tasks.sampling_rules import RULES, SamplingRule, require_draws
from candlelight.tasks.task import Block, Objection, Planning, StudyView, Task, unknown
from candlelight.tasks.valuation.prices import prices_between, valued_options
from candlelight.tasks.valuation.simulated import ValuationSimulation
from candlelight.tasks.valuation.step import DrawRules, Method, ValuationStep

MAX_DRAWS = 500
When = dict[str, list[str] | bool]
_SAMPLED: When = {"mode": ["experience"]}
_FREE: When = _SAMPLED | {"rule": ["free"]}
Draws = Annotated[int, Field(ge=1, le=MAX_DRAWS)]


class ValuationBlock(Block):
    """Certainty equivalents: people set one option at a time against sure amounts."""

    model_config = ConfigDict(title="Valuation of options")

    type: Literal["valuation"]
    problems: Annotated[Name, label("Which options?", refers="problem set")]
    """Each uncertain option of this problem set is valued by itself. A listed problem needs no option B."""
    mode: Annotated[
        Literal["description", "experience"],
        label(
            "How do people learn about an option?",
            options={"description": "It is described", "experience": "They draw from it"},
        ),
    ] = "description"
    """Those who draw cannot go back to drawing once they have seen a sure amount."""
    method: Annotated[
        Method,
        label(
            "How is its worth found?",
            options={"list": "A price list with one switch", "bisection": "A few choices, by bisection"},
        ),
    ] = "list"
    """Either way the answer is the two neighbouring sure amounts between which the preference turns."""
    prices: Annotated[
        int, Field(ge=3, le=49), label("Sure amounts in the list", when={"method": ["list"]})
    ] = 19
    """They divide the range evenly, so 19 give steps of a twentieth."""
    offers: Annotated[
        int, Field(ge=2, le=7), label("Choices for each option", when={"method": ["bisection"]})
    ] = 5
    """Each halves the range, so 5 narrow it to a thirty-second."""
    format: Annotated[
        Format, label("How are the chances shown?", options=FORMATS, when={"mode": ["description"]})
    ] = "percentages"
    """For options that are described."""
    rule: Annotated[SamplingRule, label("How do people sample?", options=RULES, when=_SAMPLED)] = "free"
    """Random draws are independent. A shuffled deck holds each outcome with exactly its true frequency."""
    draws: Annotated[
        Draws | None, label("Draws from the option", when=_SAMPLED | {"rule": ["fixed", "matched"]})
    ] = None
    """How often everyone draws, unless sampling is free."""
    minimum: Annotated[Draws, label("Fewest draws", when=_FREE)] = 1
    """In free sampling, people cannot go on before this."""
    maximum: Annotated[Draws, label("Most draws", when=_FREE)] = 100
    """In free sampling, people must then go on."""
    disclose: Annotated[
        Literal["list", "nothing"],
        label(
            "What are people told of the outcomes?",
            options={"list": "What they are", "nothing": "Nothing"},
            when=_SAMPLED,
        ),
    ] = "list"
    """The sure amounts run from the option's worst outcome to its best. If people are told nothing, they run
    from the worst outcome of the whole set to its best, so that they give nothing away."""
    history: Annotated[bool, label("Keep earlier draws on the screen", when=_SAMPLED)] = False
    """Otherwise people must remember what they drew."""
    outcome_ms: Annotated[
        int, Field(ge=0, le=10_000), label("Time that an outcome stays", rare=True, when=_SAMPLED)
    ] = 500
    """In milliseconds."""
    pick: Annotated[
        Annotated[int, Field(ge=1)] | None, label("Options for each person", empty="All of them")
    ] = None
    """Gives each person a random subset of this size. Valuations of the same set and size share it."""
    shuffle: Annotated[bool, label("Shuffle the options", rare=True)] = True
    """Whether the order is random for each person."""
    practice: Annotated[Name | None, label("Practice options", refers="problem set", empty="No practice")] = (
        None
    )
    """A problem set to practise on first. It is neither analysed nor paid."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        needs = {
            "prices": ("method", "list"),
            "offers": ("method", "bisection"),
            "format": ("mode", "description"),
        }
        needs |= dict.fromkeys(("minimum", "maximum"), ("rule", "free"))
        sampling = ("rule", "draws", "minimum", "maximum", "disclose", "history", "outcome_ms")
        for setting, (other, value) in (
            *((name, ("mode", "experience")) for name in sampling),
            *needs.items(),
        ):
            if (
                getattr(self, other) != value
                and getattr(self, setting) != type(self).model_fields[setting].default
            ):
                raise ValueError(f"'{setting}' applies only with '{other}: {value}'")
        require_draws(self.rule, self.draws, "the option")
        if self.minimum > self.maximum:
            raise ValueError(
                f"at least {self.minimum} draws are required, so 'maximum' cannot be {self.maximum}"
            )
        return self

    def problem_set(self) -> str:
        return self.problems

    def steps(self, planning: Planning) -> Iterator[ValuationStep]:
        study, chance = planning.study, planning.chance(self.name)
        pool, wording = valued_options(study.problems[self.problems]), study.wording
        size = min(self.pick, len(pool)) if self.pick and not planning.exhaustive else len(pool)
        picked = planning.chance(f"valued/{self.problems}").sample(range(len(pool)), size)
        main = [pool[index] for index in sorted(picked)]
        if self.shuffle:
            chance.shuffle(main)
        practice, sampling = valued_options(study.problems.get(self.practice or "", ())), self._sampling()
        for stretch, whole in ((practice, _span(practice)), (main, _span(pool))):
            for number, problem in enumerate(stretch, 1):
                span = whole if self.disclose == "nothing" else _span([problem])
                yield ValuationStep(
                    stage=self.name,
                    problem=problem,
                    practice=stretch is practice,
                    trial=next(planning.trials),
                    number=number,
                    count=len(stretch),
                    method=self.method,
                    prices=self._prices(span, study),
                    span=span,
                    units=wording.units,
                    a_side=chance.randrange(2),
                    fast_ms=study.fast_ms,
                    described=None if sampling else describe_both(problem, self.format, wording)[0],
                    format=None if sampling else self.format,
                    sampling=sampling,
                )

    def simulation(self, planning: Planning) -> ValuationSimulation:
        pool, sampling = valued_options(planning.study.problems[self.problems]), self._sampling()
        whole = _span(pool) if self.disclose == "nothing" else None
        return ValuationSimulation(
            kinds=frozenset({"valuation"}),
            problem_set=self.problems,
            pick=self.pick,
            mode=self.mode,
            rule=self.rule if sampling else "",
            disclosed=self.disclose if sampling else "",
            fixed_draws=self.draws,
            sampling=sampling,
            prices={each.name: self._prices(whole or _span([each]), planning.study) for each in pool},
        )

    def objections(self, study: StudyView) -> Iterator[Objection]:
        yield from super().objections(study)
        for setting in ("problems", "practice"):
            if (name := getattr(self, setting)) in study.problems:
                yield from self._of_set(setting, valued_options(study.problems[name]), study)
            elif name:
                yield from unknown(setting, [name], list(study.problems), "problem set")

    def _of_set(self, setting: str, options: Sequence[Problem], study: StudyView) -> Iterator[Objection]:
        if not options:
            yield (setting,), "every option of this set is a sure amount, so there is nothing to value."
        elif setting == "problems" and self.pick and self.pick > len(options):
            yield ("pick",), f"the set has only {len(options)} uncertain options."
        if len({each.name.casefold() for each in options}) < len(options):
            yield (setting,), "two options would have the same name, as -A or -B is added. Rename a problem."
        yield from format_objections(options, self.format)
        deck = self.draws if self.rule == "matched" and self.draws else 0
        if misfit := next((each.name for each in options if deck % each.a.denominator()), None):
            least = math.lcm(*(each.a.denominator() for each in options))
            fix = f"Use a multiple of {least}." if least <= MAX_DRAWS else "Round the probabilities."
            yield ("draws",), f"{deck} cards cannot give the frequencies of '{misfit}'. {fix}"

    def _prices(self, span: tuple[float, float], study: StudyView) -> tuple[float, ...]:
        count = self.prices if self.method == "list" else 2**self.offers - 1
        return prices_between(*span, count, study.wording.units.currency)

    def _sampling(self) -> DrawRules | None:
        if self.mode == "description":
            return None
        limits = {"minimum": self.draws or self.minimum, "maximum": self.draws or self.maximum}
        return DrawRules(**self.model_dump(include={"rule", "disclose", "history", "outcome_ms"}), **limits)


def _span(options: Sequence[Problem]) -> tuple[float, float]:
    """The worst and the best of their outcomes."""
    outcomes = [outcome for each in options for outcome in each.a.outcomes] or [0.0]
    return min(outcomes), max(outcomes)


def valuing(blocks: Sequence[Block]) -> list[ValuationBlock]:
    """Those of `blocks` in which options are valued."""
    return [block for block in blocks if isinstance(block, ValuationBlock)]


def sets_of_single_options(blocks: Sequence[Block]) -> set[str]:
    """The problem sets that are valued and that no other block names, so that they need no option B."""
    valuers = valuing(blocks)
    others = (
        value for block in blocks if block not in valuers for setting, value in block if setting in _SETS
    )
    return {name for block in valuers for name in (block.problems, block.practice) if name} - set(others)


_SETS = ("problems", "practice", "checks")

TASK = Task(
    blocks=[ValuationBlock],
    example="""
problems: {bets: {list: [{a: [[8, 0.25], [0, 0.75]]}, {a: [[5, 0.5], [-3, 0.5]], b: [[2, 0.5], [0, 0.5]]}]}}
blocks:
  - {type: valuation, problems: bets, method: bisection, format: icons, practice: bets}
  - {type: valuation, problems: bets, mode: experience, rule: matched, draws: 4, history: true}
""",
)

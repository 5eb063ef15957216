"""Blocks for decisions from experience: sampling for oneself, or yoked to someone who did."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import count
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from candlelight.core.model import Name, label
from candlelight.core.prospects import Disclosure, Problem, Prospect
from candlelight.tasks.base import Json
from candlelight.tasks.choices.block import ChoiceBlock
from candlelight.tasks.choices.description import (
    FORMATS,
    DescriptionStep,
    Format,
    describe,
    describe_both,
    format_objections,
)
from candlelight.tasks.choices.sampling import Asked, Draw, SamplingStep, sampled_trials
from candlelight.tasks.choices.simulated import SamplingSimulation, YokedSimulation
from candlelight.tasks.choices.trials import OPTIONS, ChoiceStep
from candlelight.tasks.sampling_rules import RULES, SamplingRule, require_draws
from candlelight.tasks.simulated import ChoiceSimulation
from candlelight.tasks.task import Block, Objection, Planning, StudyView, Task, unknown

MAX_DRAWS = 1000
_FREE: dict[str, list[str] | bool] = {"rule": ["free"]}
_MADE_UP_DRAWS = 10  # about the median of free sampling


class SamplingBlock(ChoiceBlock):
    """Decisions from experience: people draw from two options, then choose once."""

    model_config = ConfigDict(title="Choices from sampling")

    type: Literal["sampling"]
    rule: Annotated[SamplingRule, label("How do people sample?", options=RULES)] = "free"
    """Random draws are independent. A deck is shuffled, and holds each outcome with exactly the
    true frequencies."""
    draws: Annotated[
        Annotated[int, Field(ge=1, le=MAX_DRAWS // 2)] | None,
        label("Draws from each option", when={"rule": ["fixed", "matched"]}),
    ] = None
    """How often everyone draws from each option, unless sampling is free."""
    minimum: Annotated[
        int, Field(ge=1, le=MAX_DRAWS // 2), label("Fewest draws from each option", when=_FREE)
    ] = 1
    """In free sampling, people cannot choose before this."""
    minimum_total: Annotated[
        int, Field(ge=2, le=MAX_DRAWS), label("Fewest draws in all", when=_FREE, rare=True)
    ] = 2
    """In free sampling. Equal to `maximum`, it fixes a total that people split as they like."""
    maximum: Annotated[int, Field(ge=2, le=MAX_DRAWS), label("Most draws in all", when=_FREE)] = 200
    """In free sampling, people must then choose."""
    cost: Annotated[Decimal, Field(ge=0, le=10**9, decimal_places=6), label("Cost of a draw", rare=True)] = (
        Decimal(0)
    )
    """The price of a draw, in the unit of the outcomes. It is charged in trials played for the bonus."""
    history: Annotated[bool, label("Keep earlier draws on the screen")] = False
    """Otherwise people must remember what they drew."""
    disclose: Annotated[
        Disclosure,
        label(
            "What are people told of the outcomes?",
            options={"nothing": "Nothing", "number": "How many there are", "list": "What they are"},
        ),
    ] = "nothing"
    """They are never told the probabilities."""
    described: Annotated[
        Literal["neither", "A", "B"],
        label(
            "Is one option described instead?",
            options={"neither": "No, both are sampled", "A": "Option A is", "B": "Option B is"},
        ),
    ] = "neither"
    """Its outcomes and chances are shown, and people draw only from the other option."""
    format: Annotated[
        Format, label("How are its chances shown?", options=FORMATS, when={"described": ["A", "B"]})
    ] = "percentages"
    """For the option that is described."""
    estimates: Annotated[bool, label("Ask for estimates")] = False
    """After choosing, people judge each sampled outcome that they saw or were told of."""
    ask_for: Annotated[
        Asked,
        label(
            "What do they judge?",
            options={
                "probability": "Its probability",
                "frequency": "How often they drew it",
                "future-frequency": "How often it would come in 100 draws",
            },
            when={"estimates": ["true"]},
        ),
    ] = "probability"
    """A frequency is typed as a whole number."""
    outcome_ms: Annotated[int, Field(ge=0, le=10_000), label("Time that an outcome stays", rare=True)] = 500
    """In milliseconds."""

    @model_validator(mode="after")
    def _possible(self) -> Self:
        require_draws(self.rule, self.draws, "each option")
        for setting in ("minimum", "minimum_total", "maximum"):
            if self.rule != "free" and getattr(self, setting) != SamplingBlock.model_fields[setting].default:
                raise ValueError(f"'{setting}' is for free sampling; {self.rule} sampling goes by 'draws'")
        if self.ask_for != "probability" and not self.estimates:
            raise ValueError("'ask_for' needs 'estimates: true'")
        _, least, most = self.limits()
        if least > most:
            raise ValueError(f"at least {least} draws are required, so 'maximum' cannot be {most}")
        return self

    @property
    def described_option(self) -> int | None:
        return None if self.described == "neither" else OPTIONS.index(self.described)

    def limits(self) -> tuple[int, int, int]:
        """The fewest draws per option, and the fewest and most in all."""
        sampled = 2 if self.described == "neither" else 1
        if self.draws:
            return self.draws, sampled * self.draws, sampled * self.draws
        total = self.minimum_total if self.minimum_total > 2 else 0  # the default only means one from each
        return self.minimum, max(total, sampled * self.minimum), self.maximum

    def _step(self, planning: Planning, problem: Problem, place: dict[str, Any]) -> SamplingStep:
        wording = planning.study.wording
        minimum, minimum_total, maximum = self.limits()
        a, b = (tuple(map(wording.amount, option.outcomes)) for option in problem.options)
        if (option := self.described_option) is not None:
            description = describe_both(problem, self.format, wording)[option]
            place = place | {"described": option, "description": description, "format": self.format}
        return SamplingStep(
            problem=problem,
            rule=self.rule,
            minimum=minimum,
            minimum_total=minimum_total,
            maximum=maximum,
            amounts=(a, b),
            disclose=self.disclose,
            history=self.history,
            estimates=self.estimates,
            ask_for=self.ask_for,
            outcome_ms=self.outcome_ms,
            cost=(self.cost, wording.units) if self.cost else None,
            **place,
        )

    def simulation(self, planning: Planning) -> ChoiceSimulation | None:
        return SamplingSimulation(
            kinds=frozenset({"sampling"}),
            problem_set=self.problems,
            pick=self.pick,
            mode="experience",
            rule=self.rule,
            disclosed=self.disclose,
            fixed_draws=self.draws,
            limits=self.limits(),
            cost=self.cost,
            outcome_ms=self.outcome_ms,
            estimates=self.estimates,
            described=self.described_option,
            time_limit_ms=self.time_limit_ms,
        )

    def _check_probability(self) -> float:
        return self.draws // 2 / self.draws if self.draws else 0.5  # one that a deck can hold

    def objections(self, study: StudyView) -> Iterator[Objection]:
        yield from super().objections(study)
        if self.rule == "matched" and self.draws:
            sampled = [option for option in (0, 1) if option != self.described_option]
            sizes = {
                problem.name: math.lcm(*(problem.options[option].denominator() for option in sampled))
                for problem in self._shown(study)
            }
            if misfit := next((name for name, size in sizes.items() if self.draws % size), None):
                least = math.lcm(*sizes.values())
                fix = f"Use a multiple of {least}." if least <= MAX_DRAWS // 2 else "Round the probabilities."
                yield (
                    ("draws",),
                    f"{self.draws} cards cannot give the frequencies of problem '{misfit}'. {fix}",
                )
        yield from self._misleading_checks(study)
        if self.described != "neither":
            yield from format_objections(self._shown(study), self.format)


class YokedBlock(Block):
    """Gives each person the trials and draws of someone who finished a sampling block in another arm."""

    model_config = ConfigDict(title="Choices from another person’s draws")

    type: Literal["yoked"]
    donor: Annotated[Name, label("Whose draws?", refers="sampling block")]
    """The sampling block that is copied. Its display settings apply here too, but draws cost nothing
    and there is no time limit."""
    show: Annotated[
        Literal["replay", "described"],
        label(
            "How are the draws shown?",
            options={"replay": "Replayed one by one", "described": "Described as frequencies"},
        ),
    ] = "replay"
    """A description gives the sample’s frequencies, and not the true chances."""
    format: Annotated[
        Format, label("How are the frequencies shown?", options=FORMATS, when={"show": ["described"]})
    ] = "percentages"
    """For draws that are described."""
    order: Annotated[
        Literal["same", "reversed"],
        label(
            "In which order are they replayed?",
            options={"same": "As they were drawn", "reversed": "From last to first"},
            when={"show": ["replay"]},
        ),
    ] = "same"
    """The reversed sequence has the same sample, and so isolates the effect of order."""

    @model_validator(mode="after")
    def _has_an_order(self) -> Self:
        if self.order == "reversed" and self.show != "replay":
            raise ValueError("a description has no order. Remove 'order', or use 'show: replay'")
        return self

    def source(self, study: StudyView) -> SamplingBlock:
        return _sampling_blocks(study)[self.donor]

    def donor_arm(self, study: StudyView) -> str | None:
        source = _sampling_blocks(study).get(self.donor)
        return source.arms[0] if source and source.arms and len(source.arms) == 1 else None

    def steps(self, planning: Planning) -> Iterator[ChoiceStep]:
        donated = sampled_trials(planning.donor or (), self.donor)
        rule = "yoked" if donated else "unyoked"
        trials, backwards = donated or list(self._made_up(planning)), self.order == "reversed"
        # Numbered afresh, since the donor's trials that ran out of time are missing.
        sizes, numbers = Counter(step.role == "practice" for step, _ in trials), Counter[bool]()
        for step, draws in trials:
            numbers[practice := step.role == "practice"] += 1
            place: dict[str, Any] = {"stage": self.name, "trial": next(planning.trials)}
            place |= {"number": numbers[practice], "count": sizes[practice]}
            # A described sample can lack outcomes, and an exhaustive plan must hold them all.
            if self.show == "described" and not planning.exhaustive:
                yield self._described(planning, step, draws, rule, place)
            else:
                limits = {"minimum": 0, "minimum_total": len(draws), "maximum": len(draws)}
                replay = {"script": tuple(draws[::-1] if backwards else draws), "backwards": backwards}
                yield step.model_copy(
                    update=place | limits | replay | {"rule": rule, "cost": None, "time_limit_ms": None}
                )

    def simulation(self, planning: Planning) -> YokedSimulation | None:
        if (source := self.source(planning.study).simulation(planning)) is None:
            return None
        replayed = self.show == "replay"
        return YokedSimulation(
            kinds=source.kinds if replayed else source.kinds | {"description"},
            problem_set=source.problem_set,
            pick=source.pick,
            mode="experience" if replayed else "description",
            rule="yoked",
            disclosed=source.disclosed if replayed else "",
            fixed_draws=source.fixed_draws,
            donor=self.donor,
            described=source.described if replayed else None,
            source=replace(source, time_limit_ms=None),
        )

    def objections(self, study: StudyView) -> Iterator[Objection]:
        yield from super().objections(study)
        yield from unknown("donor", [self.donor], list(_sampling_blocks(study)), "sampling block")
        if self.donor not in _sampling_blocks(study):
            return
        donor_arm = self.donor_arm(study)
        if donor_arm is None:
            yield ("donor",), f"give block '{self.donor}' exactly one arm, whose people are the donors."
        elif self.is_in(donor_arm):
            yield ("arms",), f"list the arms that are yoked, leaving out the donors' arm '{donor_arm}'."
        if self.show == "described" and (source := self.source(study)).described != "neither":
            yield from format_objections(source._shown(study), self.format)

    def _described(
        self, planning: Planning, step: SamplingStep, draws: list[Draw], rule: str, place: dict[str, Any]
    ) -> DescriptionStep:
        """The sample becomes the problem: it is what the person sees, chooses between and is paid by."""
        options, shown = list[Prospect](), list[Json]()
        for prospect, counts in zip(step.problem.options, step.tally(draws), strict=True):
            if not (total := sum(counts)):  # the option that the donor, too, had a description of
                options.append(prospect)
                shown.append(describe_both(step.problem, self.format, planning.study.wording)[len(shown)])
                continue
            options.append(Prospect.of(zip(prospect.outcomes, (n / total for n in counts), strict=True)))
            shown.append(describe(options[-1], self.format, total, planning.study.wording))
        return DescriptionStep(
            problem=Problem(name=step.problem.name, a=options[0], b=options[1]),
            format=self.format,
            shown=(shown[0], shown[1]),
            fast_ms=planning.study.fast_ms,
            sampling=rule,
            **step.model_dump(include={"role", "a_side", "labels", "confidence"}),
            **place,
        )

    def _made_up(self, planning: Planning) -> Iterator[tuple[SamplingStep, list[Draw]]]:
        """Samples for a preview, which has no donor."""
        chance = planning.chance(self.name)
        steps = self.source(planning.study).steps(replace(planning, trials=count(1)))
        for step, _ in sampled_trials([(step, ()) for step in steps], self.donor):
            draws = []
            for number in range(min(step.maximum, max(step.minimum_total, _MADE_UP_DRAWS))):
                option = number % 2 if step.described is None else 1 - step.described
                prospect = step.problem.options[option]
                draws.append((option, prospect.outcomes.index(prospect.draw(chance))))
            yield step, draws


def _sampling_blocks(study: StudyView) -> dict[str, SamplingBlock]:
    return {block.name: block for block in study.blocks if isinstance(block, SamplingBlock)}


TASK = Task(blocks=[SamplingBlock, YokedBlock])

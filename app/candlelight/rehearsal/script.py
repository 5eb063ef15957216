"""A study file reduced to what a simulation needs. It is small, so that it travels to workers cheaply."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from candlelight.analysis.people import People
from candlelight.core.choices import Floats, Ints, Mode
from candlelight.core.outlook import Outlook
from candlelight.core.prospects import as_arrays
from candlelight.design import Cell, Design
from candlelight.tasks.choice import ChoiceBlock
from candlelight.tasks.experience import SamplingBlock, YokedBlock

MOST_CONDITIONS = 12  # beyond this, results only pool them


@dataclass(frozen=True)
class Trials:
    """The analysed choices that one block gives one arm."""

    block: str
    arm: int
    problem_set: str
    problems: range  # the set's rows in `Script.outcomes`
    count: int  # per person
    sampling: SamplingBlock | None  # how the draws come about, be they a donor's
    yoked: bool = False
    described: bool = False  # a donor's draws are shown as frequencies

    @property
    def mode(self) -> Mode:
        return "experience" if self.sampling and not self.described else "description"

    @property
    def rule(self) -> str:
        return "yoked" if self.yoked else self.sampling.rule if self.sampling else ""


@dataclass(frozen=True)
class Questions:
    """The judgments that one scenario asks of one cell."""

    scenario: str
    cell: int
    group: str
    control: bool
    codes: tuple[str, ...]
    outlook: Outlook


@dataclass(frozen=True)
class Script:
    people: People
    cells: tuple[Cell, ...]
    arms: tuple[str, ...]
    quotas: tuple[int | None, ...]  # by arm, as is the next
    screens: tuple[bool, ...]  # whether a quiz can end the run
    trials: tuple[Trials, ...]  # those of donors come before those that are yoked to them
    problem_names: tuple[str, ...]
    outcomes: Floats  # (problems, 2 options, slots), as is the next
    probabilities: Floats
    questions: tuple[Questions, ...]

    @classmethod
    def of(cls, design: Design) -> Self:
        used = dict.fromkeys(block.problems for block in design.blocks if isinstance(block, ChoiceBlock))
        problems, places = [], {}
        for name in used:
            problems += design.problems[name]
            places[name] = range(len(problems) - len(design.problems[name]), len(problems))
        outcomes, probabilities = as_arrays(problems) if problems else np.empty((2, 0, 2, 1))
        cells, arms = tuple(design.cells()), tuple(design.arm_names)
        return cls(
            people=design.people,
            cells=cells,
            arms=arms,
            quotas=tuple(arm.quota for arm in design.arms),
            screens=tuple(any(b.can_end_run and b.is_in(arm) for b in design.blocks) for arm in arms),
            trials=tuple(sorted(_trials(design, places), key=lambda trials: trials.yoked)),
            problem_names=tuple(problem.name for problem in problems),
            outcomes=outcomes,
            probabilities=probabilities / probabilities.sum(axis=2, keepdims=True),
            questions=tuple(_questions(design, cells)),
        )

    def with_people(self, **changes: object) -> Self:
        return replace(self, people=self.people.model_copy(update=changes))

    @property
    def modes(self) -> list[Mode]:
        return sorted({trials.mode for trials in self.trials})

    @cached_property
    def arm_of(self) -> Ints:
        """By cell."""
        return np.array([self.arms.index(cell.arm) for cell in self.cells])

    @cached_property
    def arm_weights(self) -> Floats:
        return np.bincount(self.arm_of, [cell.weight for cell in self.cells]).astype(float)

    @cached_property
    def conditions(self) -> list[str]:
        """By trials: the arm, as results name it. One that meets a mode under several rules is split."""
        rules = {(each.arm, each.mode, each.rule) for each in self.trials}
        several = Counter((arm, mode) for arm, mode, _ in rules)
        return [
            self.arms[each.arm]
            + (f" ({each.rule})" if each.rule and several[each.arm, each.mode] > 1 else "")
            for each in self.trials
        ]

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """The (experience, description) conditions whose gaps the results test apart from the pooled one."""
        own = dict.fromkeys(zip(self.conditions, (each.mode for each in self.trials), strict=True))
        sampled, described = (
            [name for name, mode in own if mode == m] for m in ("experience", "description")
        )
        if len(own) <= 2 or len(set(self.conditions)) > MOST_CONDITIONS:
            return []
        return [(a, b) for a in sampled for b in described if a == b or not (a in described and b in sampled)]

    def allocate(self, participants: int) -> Ints:
        """People per cell, as when each newcomer gets the least-filled cell of the least-filled arm.

        A study that is larger than all its arms' quotas together keeps their proportions.
        """
        cell_weights = np.array([cell.weight for cell in self.cells])
        quotas = np.array([quota or np.inf for quota in self.quotas])
        if quotas.sum() < participants:
            in_arms = _fill(participants, quotas)
        else:
            in_arms = _fill(participants, self.arm_weights, quotas)
        return np.concatenate([_fill(n, cell_weights[self.arm_of == arm]) for arm, n in enumerate(in_arms)])

    def numbers_per_person(self, cells: Ints) -> float:
        """The mean number of outcome slots and judgments, by which time and memory grow."""
        in_arms = np.bincount(self.arm_of, cells)
        slots = sum(in_arms[trials.arm] * trials.count for trials in self.trials) * self.outcomes.shape[2]
        judgments = sum(cells[asked.cell] * len(asked.codes) for asked in self.questions)
        return max(1.0, float(slots + 2 * judgments) / int(cells.sum()))


def _fill(people: int, weights: Floats, room: Floats | None = None) -> Ints:
    # The k-th person of a group arrives when it is k / weight full.
    place = np.arange(people)[:, None]
    turn = np.where(place < (np.inf if room is None else room), place / weights, np.inf)
    return np.bincount(np.argsort(turn, axis=None, kind="stable")[:people] % len(weights), None, len(weights))


def _trials(design: Design, places: dict[str, range]) -> list[Trials]:
    found = []
    for block in design.blocks:
        source = block.source(design) if isinstance(block, YokedBlock) else block
        if not isinstance(source, ChoiceBlock):
            continue
        problems = places[source.problems]
        found += [
            Trials(
                block=block.name,
                arm=index,
                problem_set=source.problems,
                problems=problems,
                count=source.pick or len(problems),
                sampling=source if isinstance(source, SamplingBlock) else None,
                yoked=isinstance(block, YokedBlock),
                described=isinstance(block, YokedBlock) and block.show == "described",
            )
            for index, arm in enumerate(design.arm_names)
            if block.is_in(arm)
        ]
    return found


def _questions(design: Design, cells: Sequence[Cell]) -> list[Questions]:
    found = []
    for name, block in design.scenarios().items():
        codes = tuple(block.asked(design.wording))
        for index, cell in enumerate(cells):
            if block.is_in(cell.arm):
                group, control = dict(cell.levels).get(name, ""), cell.arm in block.control_arms
                found.append(Questions(name, index, group, control, codes, block.outlook(group)))
    return found

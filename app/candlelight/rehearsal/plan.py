"""A study file reduced to what a simulation needs. It is small, so that it travels to workers cheaply."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from candlelight.core.choices import Floats, Ints, Mode
from candlelight.core.prospects import as_arrays
from candlelight.design import Cell, Design
from candlelight.simulation.people import People
from candlelight.tasks.choices.simulated_rounds import FeedbackSimulation
from candlelight.tasks.simulated import ChoiceSimulation, JudgmentSimulation, Simulation
from candlelight.tasks.task import used_problem_sets
from candlelight.tasks.valuation.block import valuing
from candlelight.tasks.valuation.prices import valued_options
from candlelight.tasks.valuation.simulated import ValuationSimulation


@dataclass(frozen=True)
class Trials:
    """The analysed choices that one block gives one arm."""

    block: str
    arm: int
    problems: range  # the set's rows in `SimulationPlan.outcomes`
    count: int  # per person
    simulation: ChoiceSimulation

    @property
    def problem_set(self) -> str:
        return self.simulation.problem_set

    @property
    def mode(self) -> Mode:
        return self.simulation.mode


@dataclass(frozen=True)
class RoundsBlock:
    """The rounds with feedback that one block gives one arm."""

    block: str
    arm: int
    problems: range  # as in `Trials`
    simulation: FeedbackSimulation

    @property
    def sequences(self) -> int:
        """The problems that each person plays."""
        return self.simulation.pick or len(self.problems)

    @property
    def count(self) -> int:
        return self.sequences * self.simulation.rounds


@dataclass(frozen=True)
class Questions:
    """The judgments that one scenario asks of one cell."""

    cell: int
    simulation: JudgmentSimulation


@dataclass(frozen=True)
class SimulationPlan:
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
    left_out: Mapping[str, bool]  # blocks that cannot be simulated, and whether each can earn a bonus
    valued: tuple[Trials, ...] = ()  # the blocks of valuations, whose problems are single options
    played: tuple[RoundsBlock, ...] = ()

    @classmethod
    def of(cls, design: Design) -> Self:
        """What is simulated of `design`, as each of its blocks says."""
        problems, places = [], {}
        for name in used_problem_sets(design.blocks):
            problems += design.problems[name]
            places[name] = range(len(problems) - len(design.problems[name]), len(problems))
        single = {}
        for name in used_problem_sets(valuing(design.blocks)):
            problems += (options := valued_options(design.problems[name]))
            single[name] = range(len(problems) - len(options), len(problems))
        outcomes, probabilities = as_arrays(problems) if problems else np.empty((2, 0, 2, 1))
        cells, arms = tuple(design.cells()), tuple(design.arm_names)
        simulations = [design.simulations(cell) for cell in cells]
        left_out = _left_out(design, simulations)
        trials: dict[tuple[str, str], Trials] = {}
        valued: dict[tuple[str, str], Trials] = {}
        played: dict[tuple[str, str], RoundsBlock] = {}
        questions = []
        for name in (block.name for block in design.blocks if block.name not in left_out):
            for index, cell in enumerate(cells):
                if isinstance(found := simulations[index].get(name), JudgmentSimulation):
                    questions.append(Questions(index, found))
                elif isinstance(found, FeedbackSimulation):
                    played[name, cell.arm] = RoundsBlock(
                        name, arms.index(cell.arm), places[found.problem_set], found
                    )
                elif isinstance(found, ChoiceSimulation):
                    rows, blocks = (
                        (single, valued) if isinstance(found, ValuationSimulation) else (places, trials)
                    )
                    own, arm = rows[found.problem_set], arms.index(cell.arm)
                    blocks[name, cell.arm] = Trials(name, arm, own, found.pick or len(own), found)
        return cls(
            people=design.people.completed(),
            cells=cells,
            arms=arms,
            quotas=tuple(arm.quota for arm in design.arms),
            screens=tuple(any(b.can_end_run and b.is_in(arm) for b in design.blocks) for arm in arms),
            trials=tuple(sorted(trials.values(), key=lambda each: each.simulation.donor is not None)),
            problem_names=tuple(problem.name for problem in problems),
            outcomes=outcomes,
            probabilities=probabilities / probabilities.sum(axis=2, keepdims=True),
            questions=tuple(questions),
            left_out=left_out,
            valued=tuple(valued.values()),
            played=tuple(played.values()),
        )

    def with_people(self, **changes: object) -> Self:
        return replace(self, people=self.people.model_copy(update=changes))

    @property
    def modes(self) -> list[Mode]:
        return sorted({trials.mode for trials in self.trials})

    @property
    def fitted(self) -> tuple[Trials | RoundsBlock, ...]:
        """Every block to whose answers a model is fitted."""
        return self.trials + self.valued + self.played

    @property
    def most_choices(self) -> int:
        """The most that one block asks of a person. A report fits each block apart."""
        return max((trials.count for trials in self.fitted), default=0)

    @cached_property
    def arm_of(self) -> Ints:
        """By cell."""
        return np.array([self.arms.index(cell.arm) for cell in self.cells])

    @cached_property
    def arm_weights(self) -> Floats:
        return np.bincount(self.arm_of, [cell.weight for cell in self.cells]).astype(float)

    def even_cells(self, numbers: int, fewest: int, most: int) -> Ints:
        """Equally many people in one cell of each arm: as many as `numbers` allows, within these limits."""
        cells = (np.diff(self.arm_of, prepend=-1) > 0).astype(np.intp)
        return cells * int(np.clip(numbers / (self.numbers_per_person(cells) * cells.sum()), fewest, most))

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
        slots = sum(in_arms[trials.arm] * trials.count for trials in self.fitted) * self.outcomes.shape[2]
        judgments = sum(
            cells[asked.cell] * len(asked.simulation.codes) * len(asked.simulation.outlooks)
            for asked in self.questions
        )
        return max(1.0, float(slots + 2 * judgments) / int(cells.sum()))


def _fill(people: int, weights: Floats, room: Floats | None = None) -> Ints:
    # The k-th person of a group arrives when it is k / weight full.
    place = np.arange(people)[:, None]
    turn = np.where(place < (np.inf if room is None else room), place / weights, np.inf)
    return np.bincount(np.argsort(turn, axis=None, kind="stable")[:people] % len(weights), None, len(weights))


def _left_out(design: Design, simulations: list[dict[str, Simulation | None]]) -> dict[str, bool]:
    """The blocks with analysed or paid steps that no simulation stands for. `simulations` are by cell."""
    found: dict[str, bool] = {}
    for arm in design.arm_names:
        cells = [pair for pair in zip(design.cells(), simulations, strict=True) if pair[0].arm == arm]
        # Orders of parts give the same steps, but a block's versions need not.
        for cell, own in {cell.levels: (cell, own) for cell, own in cells}.values():
            for block, step in design.steps_with_blocks(cell, ""):
                simulation, paid = own[block.name], step.payoff_range() is not None
                # Choices are drawn for a whole arm at once.
                if isinstance(simulation, ChoiceSimulation | FeedbackSimulation):
                    usable = step.kind in simulation.kinds and simulation == cells[0][1][block.name]
                else:
                    usable = isinstance(simulation, JudgmentSimulation) and step.kind in simulation.kinds
                if (step.analysed or paid) and not usable:
                    found[block.name] = found.get(block.name, False) or paid
    return found

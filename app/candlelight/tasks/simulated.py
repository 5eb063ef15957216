"""How a block is simulated for many people at once, on whole arrays. Rehearsals ask; blocks answer.

`who` is an array that says which person each row belongs to. The serving process loads this module, so
tasks import NumPy only within the methods that simulate.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Protocol

from candlelight.simulation.outlook import Outlook

if TYPE_CHECKING:
    from numpy.random import Generator

    from candlelight.core.choices import Choices, Floats, Ints, Mode


class Players(Protocol):
    """What simulations ask of simulated people. `simulation.crowd.Crowd` answers it."""

    def sample_sizes(
        self, who: "Ints", minimum: int, minimum_total: int, maximum: int, rng: "Generator"
    ) -> "Ints": ...

    def response_ms(self, action: str, who: "Ints", rng: "Generator") -> "Floats": ...

    def judgments(
        self, outlooks: tuple[Outlook, ...], rng: "Generator"
    ) -> dict[tuple[int, str], "Floats"]: ...


@dataclass(frozen=True, kw_only=True)
class Simulation:
    """A block's analysed steps, on arrays. It is sent to workers, so it holds only plain settings."""

    # The kinds of step that it stands for. A block that plans another analysed or paid kind is left out of
    # rehearsals, so a new kind is never simulated as the one from which it inherits.
    kinds: frozenset[str]

    def step_ms(self, players: Players, who: "Ints", rng: "Generator") -> "Floats | float":
        """The time that each person spends in one step, beyond its `timed_actions` and `display_ms`."""
        return 0.0


@dataclass(frozen=True)
class DrawnTrials:
    """One block's trials, for the people in `who`."""

    who: "Ints"
    problem: "Ints"  # (people, trials)
    counts: "Floats"  # (people, trials, 2 options, slots): how often each outcome was drawn


class TrialContext(Protocol):
    """The study that is being simulated, as one block in one arm sees it."""

    @property
    def who(self) -> "Ints":
        """The arm's people who finish."""

    @property
    def players(self) -> Players: ...

    @property
    def rng(self) -> "Generator": ...

    def problems(self) -> tuple["Ints", "Floats"]:
        """Each person's problems (people, trials), and their probabilities (people, trials, 2, slots)."""

    def trials_of(self, block: str) -> DrawnTrials:
        """What the people of a donor block got."""


@dataclass(frozen=True, kw_only=True)
class ChoiceSimulation(Simulation, ABC):
    """Trials that each end in one choice between two options, and in one row of the choices table."""

    problem_set: str
    pick: int | None  # trials per person; None for the whole set
    mode: "Mode"
    rule: str = ""  # how the draws come about, as in the column `sampling`
    disclosed: str = ""
    fixed_draws: int | None = None  # from each option, where everyone draws equally often
    donor: str | None = None  # the block whose trials are copied, which is therefore simulated first
    described: int | None = None  # under experience, the option that is described in place of being sampled
    time_limit_ms: int | None = None  # where there is one, some trials end without a choice

    @abstractmethod
    def draw_trials(self, context: TrialContext) -> DrawnTrials:
        """Who meets which problems, and what they draw."""

    def shown(
        self, outcomes: "Floats", probabilities: "Floats", counts: "Floats"
    ) -> tuple["Floats", "Floats", "Floats"]:
        """The drawn trials as people face them. Each array has the shape (rows, 2 options, slots)."""
        return outcomes, probabilities, counts

    def follow_up_ms(self, choices: "Choices", players: Players, rng: "Generator") -> "Floats | float":
        """By row of this block's `choices`: the time for questions whose number depends on the draws."""
        return 0.0

    @abstractmethod
    def payoffs(self, choices: "Choices", rng: "Generator") -> tuple[list[float], list[Decimal]]:
        """The outcome and the cost of each row that is picked for the bonus, as in `Step.payoff`."""


@dataclass(frozen=True, kw_only=True)
class JudgmentSimulation(Simulation):
    """The questions that one scenario asks of one cell."""

    scenario: str
    group: str
    control: bool
    codes: tuple[str, ...]
    outlooks: tuple[Outlook, ...]  # one for each experience

    def asked(self) -> list[tuple[int, str]]:
        """The phase and the code of each row that a person leaves in the judgments table."""
        last = len(self.outlooks) + 1
        return [
            (phase, code) for phase in range(last if self.control else 1, last + 1) for code in self.codes
        ]

    def answers(self, players: Players, rng: "Generator") -> dict[tuple[int, str], "Floats"]:
        """Everyone's answer, by phase and code."""
        return players.judgments(self.outlooks, rng)


def draw_from_chosen(choices: "Choices", rng: "Generator") -> list[float]:
    """For each row of `choices`, one outcome of the option that was chosen."""
    rows, option = range(len(choices)), (~choices.chose_a).astype(int)
    slot = rng.multinomial(1, choices.probabilities[rows, option]).argmax(axis=1)
    won: list[float] = choices.outcomes[rows, option, slot].tolist()
    return won

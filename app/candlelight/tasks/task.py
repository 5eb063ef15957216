"""What a task declares: its blocks in the study file, its steps, and the columns of its rows."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from random import Random
from typing import Annotated, ClassVar, Literal, Protocol, Self

from candlelight.core.model import Name, StudyFileModel, label
from candlelight.core.prospects import Problem
from candlelight.core.wording import suggest
from candlelight.tasks.base import History, Step
from candlelight.tasks.simulated import Simulation
from candlelight.tasks.wording import Wording

# Where in a block's settings something is wrong, and what.
Objection = tuple[tuple[str | int, ...], str]


@dataclass(frozen=True, slots=True)
class ExportColumn:
    type: Literal["text", "integer", "number", "boolean"]
    description: str
    optional: bool = False  # exported only if some row has it


BLOCK = ExportColumn("text", "The block of the study file that the row belongs to.")
RT = ExportColumn("number", "Response time in milliseconds, by the browser's monotonic clock.")


class StudyView(Protocol):
    """What a block may know of the study around it."""

    @property
    def problems(self) -> Mapping[str, Sequence[Problem]]: ...
    @property
    def blocks(self) -> Sequence["Block"]: ...
    @property
    def arm_names(self) -> list[str]: ...
    @property
    def fast_ms(self) -> int: ...
    @property
    def wording(self) -> Wording: ...


@dataclass
class Planning:
    """One run's plan in the making."""

    study: StudyView
    arm: str
    levels: Mapping[str, str]  # by block name
    seed: str
    donor: History | None
    exhaustive: bool = False  # every problem that anyone could get, and not one person's subset
    steps: list[Step] = field(default_factory=list)  # so far
    trials: Iterator[int] = field(default_factory=lambda: count(1))

    def chance(self, purpose: str) -> Random:
        return Random(f"{self.seed}/plan/{purpose}")


class Block(StudyFileModel):
    """A stretch of the study, as the study file gives it."""

    can_end_run: ClassVar[bool] = False

    type: str
    """The kind of block."""
    name: Annotated[Name, label("Name of this block", empty="Named after its kind")]
    """Names the block in the timeline, the results and the exports. Participants do not see it."""
    arms: Annotated[list[Name] | None, label("Who gets this block?", refers="arm", empty="everyone")] = None
    """With no arm chosen, everyone gets it."""
    part: Annotated[Name | None, label("Counterbalanced part", rare=True)] = None
    """Neighbouring blocks with the same part name stay together, and the order of the parts is balanced over
    people."""

    @abstractmethod
    def steps(self, planning: Planning) -> Iterator[Step]: ...

    def simulation(self, planning: Planning) -> Simulation | None:
        """How its analysed steps are simulated on arrays, for the arm and the versions in `planning`.

        A block that has such steps and gives no simulation is left out of rehearsals, which say so.
        """
        return None

    def as_frozen(self) -> Self:
        """The block as a new version stores it. What is tidied here stays as it was in earlier versions."""
        return self

    def standard_wordings(self, wording: Wording) -> dict[str, str]:
        """The texts, by key, that a setting with the control `wordings` can replace."""
        return {}

    def problem_set(self) -> str | None:
        """The set from which it picks its analysed trials."""
        return None

    def is_in(self, arm: str) -> bool:
        return self.arms is None or arm in self.arms

    def levels(self) -> list[str]:
        """Versions of the block, to be balanced over people."""
        return []

    def donor_arm(self, study: StudyView) -> str | None:
        """The arm whose finished runs this block copies from."""
        return None

    def admission(self, wording: Wording) -> str | None:
        """Markdown that the debriefing must add, where the block misleads people."""
        return None

    def objections(self, study: StudyView) -> Iterator[Objection]:
        """What is wrong with the settings, seen against the rest of the study."""
        return unknown("arms", self.arms or [], study.arm_names, "arm")


@dataclass(frozen=True)
class Task:
    """What a module of this package, or an entry point in the group `candlelight.tasks`, adds."""

    blocks: Sequence[type[Block]] = ()
    steps: Sequence[type[Step]] = ()
    tables: Mapping[str, Mapping[str, ExportColumn]] = field(default_factory=dict)
    # An installed package's folder that holds `templates/participant/steps` and `static/participant/steps`.
    assets: Path | None = None
    # A study file's text, without `slug`, `title` and `consent`, by which the contract tests play its steps.
    example: str = ""


def used_problem_sets(blocks: Sequence[Block]) -> list[str]:
    """The sets from which `blocks` pick analysed trials, in the order of first use."""
    return list(dict.fromkeys(filter(None, (block.problem_set() for block in blocks))))


def unknown(setting: str, names: Sequence[str], known: Sequence[str], what: str) -> Iterator[Objection]:
    for name in names:
        if name not in known:
            yield (setting,), f"there is no {what} '{name}'. {suggest(name, known)}"

"""What an analysis works on, and how its sections become a result."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Protocol

from candlelight.core.choices import Choices
from candlelight.core.errors import NotEnoughData
from candlelight.core.judgments import Judgments
from candlelight.core.progress import Progress, silent
from candlelight.core.tables.rounds import Rounds
from candlelight.core.tables.valuations import Valuations
from candlelight.documents.document import Document, Section
from candlelight.documents.result import Result

if TYPE_CHECKING:
    import polars as pl


class StudyDesign(Protocol):
    """What an analysis may ask of a `Design`, whose package imports this one."""

    @property
    def wording(self) -> Any: ...

    def scenarios(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True)
class Job:
    """What an analysis works on, and with."""

    source: str = ""  # the study's title or the file's name
    choices: Choices | None = None
    rounds: Rounds | None = None
    valuations: Valuations | None = None
    judgments: Judgments | None = None
    beliefs: "pl.DataFrame | None" = None  # probabilities that participants judged after sampling
    records: "Mapping[str, pl.DataFrame]" = field(default_factory=dict)  # a study's other tables, by name
    sessions: "Job | None" = None  # for a follow-up: its answers together with those of the sessions before
    design: "StudyDesign | None" = None
    sample: Section | None = None  # who took part in a study, and who was excluded
    simulated: str = ""  # if any of the data are simulated, a sentence that says so
    notes: tuple[str, ...] = ()  # sentences on what reading the table had to work out or leave out
    progress: Progress = silent
    executor: Executor | None = None

    @property
    def tables(self) -> list[Choices | Judgments]:
        """Those that have answers."""
        return [own for own in vars(self).values() if isinstance(own, Choices | Judgments) and len(own)]

    def modelling(self, mode: str | None = None) -> "Job":
        """With the table to fit as its `choices`: the rounds for the `mode` feedback, or else the first."""
        fitted = [own for own in self.tables if isinstance(own, Choices)]
        chosen = self.rounds if mode == "feedback" and self.rounds else next(iter(fitted), None)
        return replace(self, choices=chosen)

    def need_choices(self) -> Choices:
        if self.choices is None or not len(self.choices):
            raise NotEnoughData("This analysis needs choices between options, and there are none yet.")
        return self.choices

    def groups(self) -> dict[str, list[str]]:
        """The names of the studies and of the arms in the data, under "study" and "arm"."""
        return {
            column: sorted({name for table in self.tables for name in table.column(column).present() if name})
            for column in ("study", "arm")
        }

    def result(self, title: str, data: dict[str, Any], sections: list[Section]) -> Result:
        """These sections under the job's name and label, after who took part and how the table was read."""
        from candlelight.analysis.common import table_notes

        opening = filter(None, (self.sample, table_notes.section(self.tables, self.notes)))
        document = Document(
            title=self.source or title,
            subtitle=title if self.source else "",
            simulated=self.simulated,
            sections=[*opening, *sections],
        )
        return Result(data, document)

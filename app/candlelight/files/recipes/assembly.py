"""Stacks and joins a recipe's files into the tables that the readers check."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from candlelight.core.errors import InvalidInput
from candlelight.files.recipes.entries import ReadRows, read_entry
from candlelight.files.recipes.joining import joined, left_out_with
from candlelight.files.recipes.kinds import KINDS
from candlelight.files.recipes.loading import RecipeSource
from candlelight.files.recipes.model import ROW
from candlelight.files.sources.cells import as_texts
from candlelight.files.sources.layout import DRAWS, LOG, Layout
from candlelight.files.sources.limits import MAX_SHEETS, require_within
from candlelight.files.tables.draws import JOINED_ON
from candlelight.files.tables.keys import shared_columns
from candlelight.files.tables.log import split_log
from candlelight.files.tables.options import read_options, with_last_shares
from candlelight.files.tables.problems import with_a_row_per_problem
from candlelight.files.tables.source import SourceTable, stacked


def _read(source: RecipeSource, kind: str, notes: list[str], layout: Layout | None = None) -> ReadRows:
    if not source.recipe.entries(kind):
        raise InvalidInput(f"{source.name} names no file of {kind}.")
    layout, parts, cells = layout or KINDS[kind].layout, [], 0
    for entry in source.recipe.entries(kind):
        for part in read_entry(source, entry, layout, KINDS[kind].answer, notes):
            table = with_a_row_per_problem(part.kept) if kind == "problems" else part.kept
            parts.append(replace(part, kept=with_last_shares(table) if KINDS[kind].has_options else table))
            cells += (len(table) + len(part.left_out)) * (len(table.columns) + len(table.others))
            require_within(source.name, len(parts), MAX_SHEETS, f"tables of {kind}")
            require_within(source.name, cells, layout.limits.cells, f"or more cells of {kind}")
    if len({part.kept.origins[0].name for part in parts}) > 1:
        parts = [ReadRows(_people_apart(part.kept), _people_apart(part.left_out)) for part in parts]
    return ReadRows(stacked([part.kept for part in parts]), stacked([part.left_out for part in parts]))


def _people_apart(table: SourceTable) -> SourceTable:
    """Row 2 of one file and row 2 of another are two people, so such an id also names its file."""
    origin = table.origins[0]
    if origin.headings.get("participant") != ROW:
        return table
    ids = as_texts(table.columns["participant"])
    return table.with_columns({"participant": replace(ids, values=ids.values + f" ({origin.name})")})


def _require(table: SourceTable, names: Sequence[str]) -> SourceTable:
    for name in names:
        blank = table.columns[name].blank if name in table.columns else np.ones(len(table) or 1, bool)
        if (
            blank.any()
            and name not in (origin := table.origin_of(int(blank.argmax()) * bool(len(table)))).headings
        ):
            raise InvalidInput(
                f"Nothing gives the {name} of the rows of {origin.name}. Say which column holds it, "
                "or that it is the same in every row."
            )
    return table


def _with_participants(source: RecipeSource, answers: ReadRows) -> ReadRows:
    if not source.recipe.entries("participants"):
        return answers
    return joined(answers, _read(source, "participants", answers.kept.notes), "participant")


def _joined(source: RecipeSource, answers: ReadRows, paired: bool = True) -> ReadRows:
    """With what the recipe says of their participants and problems. `paired` problems have two options."""
    _require(answers.kept, ["participant"])
    answers = _with_participants(source, answers)
    if not source.recipe.entries("problems"):
        return answers
    problems = _read(source, "problems", answers.kept.notes)
    if paired:  # so that a fault is named in its own file
        read_options(problems.kept, np.ones(len(problems.kept), bool))
    return joined(answers, problems, "problem")


@dataclass(frozen=True)
class RecipeTables:
    """A method for each kind of table that a recipe can give."""

    source: RecipeSource

    def choices(self, mode: str | None = None) -> tuple[SourceTable, SourceTable | None]:
        """The choices, and their draws if there are any. `mode` is for choices that are given none."""
        notes: list[str] = []
        is_log = bool(self.source.recipe.entries("draws")) and not self.source.recipe.entries("choices")
        answers = _read(self.source, "draws", notes, LOG) if is_log else _read(self.source, "choices", notes)
        answers = _joined(self.source, answers)
        if is_log:
            _require(answers.kept, [name for name in LOG.required if name not in answers.kept.columns])
            return split_log(answers.kept)
        return self._with_draws(answers, mode, ["choice", "mode"], bool(self.source.recipe.entries("draws")))

    def valuations(self, mode: str | None = None) -> tuple[SourceTable, SourceTable | None]:
        """As `choices`. The recipe's draws are theirs unless it has choices too."""
        answers = _joined(self.source, _read(self.source, "valuations", []), paired=False)
        drawn = bool(self.source.recipe.entries("draws")) and "choices" not in self.source.recipe.gives
        return self._with_draws(answers, mode, ["mode"], drawn)

    def _with_draws(
        self, answers: ReadRows, mode: str | None, required: list[str], drawn: bool
    ) -> tuple[SourceTable, SourceTable | None]:
        table = _require(answers.kept.with_mode(mode), required)
        if not drawn:
            return table, None
        draws = self.draws(table.notes)
        return table, draws.where(~left_out_with(draws, answers, shared_columns(table, draws, JOINED_ON)))

    def draws(self, notes: list[str] | None = None) -> SourceTable:
        return _require(_read(self.source, "draws", [] if notes is None else notes).kept, DRAWS.lacking(()))

    def judgments(self) -> SourceTable:
        table = _with_participants(self.source, _read(self.source, "judgments", [])).kept
        return _require(table, table.layout.required)

    def rounds(self) -> SourceTable:
        table = _joined(self.source, _read(self.source, "rounds", [])).kept
        return _require(table, table.layout.lacking(()))

    def problems(self, layout: Layout) -> SourceTable:
        """The problems alone, within the limits of `layout`."""
        return _read(self.source, "problems", [], layout).kept

"""Reads the files of one entry of a recipe into our columns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import PurePath

import numpy as np
import polars as pl

from candlelight.core.columns import Bools, Floats, Ints, plain_heading
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count, listing
from candlelight.files.recipes.loading import RecipeSource
from candlelight.files.recipes.model import FILE, IMPLIED, ROW, RecipeEntry
from candlelight.files.sources.cells import Cells, Numbers, Texts, as_texts
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.layout import Layout, Wanted, is_share
from candlelight.files.sources.names import distinct_headings, plain_code, position_of
from candlelight.files.sources.numbers import NOT_AVAILABLE, parse_number
from candlelight.files.sources.opening import Source, file_name, open_grid, open_grids
from candlelight.files.sources.surveys import without_extra_headers
from candlelight.files.tables.draws import JOINED_ON
from candlelight.files.tables.keys import key_of
from candlelight.files.tables.source import (
    Origin,
    RepeatedCells,
    SourceTable,
    filled_rows,
    other_cells,
    stacked,
)


@dataclass(frozen=True)
class ReadRows:
    kept: SourceTable
    left_out: SourceTable  # on purpose, so that other tables' rows about them can go too


def read_entry(
    source: RecipeSource, entry: RecipeEntry, layout: Layout, answer: str, notes: list[str]
) -> Iterator[ReadRows]:
    """The rows of each file and sheet that the entry names. `answer` is the column that questions fill."""
    for file in source.named(entry.file):
        for grid in _grids(file, entry, layout):
            yield _Reader(without_extra_headers(grid), file_name(file), entry, layout, notes).rows(answer)


def _grids(file: Source, entry: RecipeEntry, layout: Layout) -> list[Grid]:
    """The header is the row with the headings that the entry speaks of."""
    mapping = {ours: theirs for ours, theirs in entry.columns.items() if theirs not in IMPLIED}
    given = {*entry.columns, *entry.set, *layout.derivable}
    named = [ours for ours, theirs in mapping.items() if theirs]
    named += map(plain_heading, [*entry.questions, *entry.where, *entry.drop])
    expected = tuple(dict.fromkeys(named or [name for name in layout.required if name not in given]))
    sought = replace(layout, required=expected or layout.required, derivable=())
    wanted = Wanted((sought,), mapping, entry.header_row and entry.header_row - 1)
    if entry.sheet is None:
        return [open_grid(file, wanted)]
    if grids := open_grids(file, wanted, sheet=entry.sheet):
        return grids
    sheets = [grid.sheet for grid in open_grids(file, wanted, sheet="*", headings_only=True) if grid.sheet]
    known = f"It has {listing(sheets[:30])}." if sheets else "It holds just one table."
    raise InvalidInput(f"{file_name(file)} has no sheet '{entry.sheet}' with anything on it. {known}")


def _lookup(texts: Texts, codes: Sequence[str], labels: Mapping[str, str], any_case: bool = True) -> Ints:
    """For each distinct text, its position among `codes`, or -1. A code also stands for its value label."""
    exact = {
        plain_code(labels[key]): k for k, code in enumerate(codes) if (key := plain_code(code)) in labels
    }
    exact |= {plain_code(code): position for position, code in enumerate(codes)}
    loose = {code.casefold(): position for code, position in exact.items()} if any_case else {}
    empty = exact.get("", -1)
    found = (
        exact.get(text, loose.get(text.casefold(), empty if text == "NA" else -1))
        for text in map(plain_code, texts.values.to_list())
    )
    return np.fromiter(found, np.intp, len(texts.values))


class _Reader:
    def __init__(self, grid: Grid, file: str, entry: RecipeEntry, layout: Layout, notes: list[str]) -> None:
        self.grid, self.file, self.entry, self.layout, self.notes = grid, file, entry, layout, notes
        self.headings = distinct_headings(grid.headings)
        self.row_numbers = np.arange(grid.first_row, grid.first_row + grid.rows)
        self.sources = self._sources()
        self.ratings: list[Floats] = []  # every number that was divided by the scale

    def position(self, theirs: str) -> int:
        if (found := position_of(theirs, self.headings)) is not None:
            return found
        named = list(filter(None, self.headings))
        near = get_close_matches(theirs[:200], named, n=1)
        hint = f" Did you mean '{near[0][:200]}'?" if near else ""
        known = ", ".join(heading[:40] for heading in named[:40]) or "none"
        raise InvalidInput(
            f"{self.grid.name} has no column '{theirs[:200]}'.{hint} Its columns are: {known}."
        )

    def _sources(self) -> dict[str, str]:
        """Their heading for each of our columns, including those that already have our name."""
        entry = self.entry
        sources = {ours: theirs for ours, theirs in entry.columns.items() if theirs}
        used = {
            self.position(theirs) for theirs in (*sources.values(), *entry.questions) if theirs not in IMPLIED
        }
        for position, name in enumerate(map(plain_heading, self.grid.headings)):
            free = position not in used and name not in entry.columns and name not in entry.set
            if name and free and (self.layout.knows(name) or name in entry.values):
                if name in sources:
                    raise InvalidInput(
                        f"{self.grid.name} has two columns named '{name}'. Say which is meant."
                    )
                sources[name] = self.headings[position]
        return sources

    def cells(self, theirs: str, number: bool | None) -> Cells:
        if theirs == ROW:
            numbers = Numbers(self.row_numbers.astype(float))
            return numbers if number else as_texts(numbers)
        if theirs in IMPLIED:
            return Texts.repeated(
                PurePath(self.file).stem if theirs == FILE else self.grid.sheet, self.grid.rows
            )
        return self.grid.cells(self.position(theirs), number)

    def labels(self, theirs: str) -> Mapping[str, str]:
        return {} if theirs in IMPLIED else self.grid.value_labels.get(self.position(theirs), {})

    def selection(self, filled: Bools) -> Bools:
        keep = filled.copy()
        for rules, wanted in ((self.entry.where, True), (self.entry.drop, False)):
            for theirs, codes in rules.items():
                texts, ids = as_texts(self.cells(theirs, False)), theirs == self.sources.get("participant")
                found = _lookup(texts, codes, self.labels(theirs), any_case=not ids)[texts.codes]
                self._refuse_near_misses(theirs, texts, codes, any_case=not ids)
                if (out := keep & ((found >= 0) != wanted)).any():
                    shown = listing([f"“{code}”" if code else "empty" for code in codes[:8]], "or")
                    self.notes.append(
                        f"{count(int(out.sum()), 'row was', 'rows were')} left out of {self.grid.name}, "
                        f"where {theirs} is {'not ' * wanted}{shown}{' and so on' * (len(codes) > 8)}."
                    )
                keep &= ~out
        if filled.any() and not keep.any():
            names = listing([*self.entry.where, *self.entry.drop])
            raise InvalidInput(f"No row of {self.grid.name} is left once rows are selected by {names}.")
        return keep

    def _refuse_near_misses(self, theirs: str, texts: Texts, codes: Sequence[str], any_case: bool) -> None:
        """A value that selects no row is a slip if the file has it with other leading zeros or case."""
        present = [plain_code(text) for text in texts.values.to_list()]
        spelt = {text.casefold() if any_case else text for text in present}
        alike = {text.casefold().lstrip("0"): text for text in present if text}
        for code in filter(None, map(plain_code, codes)):
            near = alike.get(code.casefold().lstrip("0"))
            if near and (code.casefold() if any_case else code) not in spelt:
                raise InvalidInput(
                    f"The recipe selects rows by the {theirs} '{code[:60]}', but {self.grid.name} "
                    f"has '{near[:60]}'. Spell them alike in both."
                )

    def constant(self, ours: str, text: str, rows: int) -> Cells:
        """Numbers in a recipe are read alike, whatever the file's decimal mark and scale."""
        if not self.layout.is_number(ours):
            return Texts.repeated(text, rows)
        return Numbers(np.full(rows, self.number(ours, text)))

    def number(self, ours: str, text: str) -> float:
        try:
            return parse_number(text.strip(), {".": "."}, share=True)
        except ValueError as fault:
            raise InvalidInput(
                f"The recipe gives {self.grid.name} the {ours} '{text[:60]}', which {fault}."
            ) from None

    def translated(
        self, table: SourceTable, ours: str, theirs: str, codes: Mapping[str, str]
    ) -> tuple[Cells, Bools]:
        """A column in our codes and on our scale, and the rows whose code stands for an empty cell."""
        cells, number = table.columns.get(ours) or table.others[ours], self.layout.is_number(ours)
        if number or ours in ("choice", "option"):
            codes = dict.fromkeys(self.entry.missing, "") | dict(codes)
        scale = int(self.entry.scale or 1) if number and is_share(ours) else 1
        if not codes and scale == 1:
            return cells, np.zeros(len(table), bool)
        texts, meanings = as_texts(cells), [meaning.strip() for meaning in codes.values()]
        found = _lookup(texts, list(codes), {} if number else self.labels(theirs), ours != "participant")
        written = pl.Series([*meanings, None], dtype=pl.String).gather(found)
        emptied = (written == "").fill_null(False).to_numpy()[texts.codes]
        if not number:
            return replace(texts, values=written.fill_null(texts.values)), emptied
        rest = replace(texts, values=texts.values.set(written.is_not_null(), ""))
        source = table if isinstance(cells, Texts) else replace(table, settled_marks={".": "."})
        numbers = source.with_columns({ours: rest}).numbers(ours, share=is_share(ours))
        if scale != 1:
            rated = ~rest.values.str.contains("[%/]").to_numpy()[rest.codes]
            table.refuse_any(
                rated & ((numbers < 0) | (numbers > scale)), ours, f"is not on the scale from 0 to {scale}"
            )
            self.ratings.append(numbers[rated & ~np.isnan(numbers)])
            numbers[rated] = np.round(numbers[rated] / scale, 15)
        given = np.array([*(self.number(ours, meaning) for meaning in meanings), np.nan])
        return Numbers(np.where(found[texts.codes] >= 0, given[found[texts.codes]], numbers)), emptied

    def rows(self, answer: str) -> ReadRows:
        entry, grid, layout = self.entry, self.grid, self.layout
        asked = {answer} if entry.questions else set()
        if unknown := entry.values.keys() - self.sources.keys() - asked:
            raise InvalidInput(
                f"The recipe has codes for '{min(unknown)}', but reads no such column from {grid.name}. "
                "Under 'values', a column goes by Candlelight's name for it."
            )
        sources = {ours: theirs for ours, theirs in self.sources.items() if ours not in asked}
        found = {
            ours: self.cells(theirs, layout.is_number(ours) if layout.knows(ours) else None)
            for ours, theirs in sources.items()
        }
        answers = {theirs: self.cells(theirs, layout.is_number(answer)) for theirs in entry.questions}
        taken = {
            self.position(theirs) for theirs in (*self.sources.values(), *answers) if theirs not in IMPLIED
        }
        taken |= {
            k for k, name in enumerate(map(plain_heading, grid.headings)) if name in entry.columns | entry.set
        }
        others = other_cells(grid, layout, taken, {*found, *entry.set})
        origin = Origin(grid.name, sources)
        whole = SourceTable(
            layout, {}, others, self.row_numbers, (origin,), None, grid.separator, grid.marks, self.notes
        )
        # Every number of the file helps to settle its decimal mark.
        numeric = {
            f"{answer}{k}": cells for k, cells in enumerate(answers.values()) if layout.is_number(answer)
        }
        marks = replace(
            whole, layout=replace(layout, numbers=f"(?:{layout.numbers})\\d*"), columns=found | numeric
        ).marks
        whole = replace(whole, settled_marks=marks).with_columns(found)
        read = [cells for ours, cells in found.items() if sources[ours] not in IMPLIED and layout.knows(ours)]
        filled = filled_rows([*read, *answers.values()], grid.rows)
        keep = self.selection(filled)
        whole = whole.with_columns(
            {ours: self.constant(ours, text, grid.rows) for ours, text in entry.set.items()}
        )
        unanswered = np.zeros(grid.rows, bool)
        for ours in (ours for ours in sources if not layout.is_number(ours)):
            cells, emptied = self.translated(whole, ours, sources[ours], entry.values.get(ours, {}))
            whole = whole.with_columns({ours: cells})
            if ours == answer:
                unanswered = keep & emptied
        self._count_unanswered(int(unanswered.sum()))
        keep &= ~unanswered
        table = whole.where(keep)
        for ours in filter(layout.is_number, sources):
            cells = self.translated(table, ours, sources[ours], entry.values.get(ours, {}))[0]
            table = table.with_columns({ours: cells})
        if sources.get("draw") == ROW:
            table = _numbered(table)
        if answers:
            table = self._melted(
                table, answer, {theirs: cells.where(keep) for theirs, cells in answers.items()}
            )
        self._refuse_needless_scale()
        keys = {name: cells for name, cells in whole.columns.items() if name in JOINED_ON}
        left_out = replace(whole, layout=replace(layout, required=()), columns=keys, others={})
        return ReadRows(table, left_out.where(filled & ~keep))

    def _refuse_needless_scale(self) -> None:
        """A workbook shows 80% where it stores 0.8, which a scale of 100 would make 0.008."""
        ratings = np.concatenate([[], *self.ratings])
        if (ratings <= 1).all() and (ratings % 1).any():
            raise InvalidInput(
                f"The probabilities in {self.grid.name} are already from 0 to 1, as are a workbook's cells "
                f"that show a percent sign. Leave out the scale of {self.entry.scale}. If they really are "
                "that small, write them with a percent sign."
            )

    def _count_unanswered(self, cells: int) -> None:
        if cells:
            self.notes.append(
                f"In {self.grid.name}, {count(cells, 'cell has', 'cells have')} no answer to read."
            )

    def _melted(self, people: SourceTable, answer: str, answers: Mapping[str, Cells]) -> SourceTable:
        """A row per answer. Empty cells give none, as most are questions that the person was not asked."""
        bare, parts, rows = replace(people, others={}), [], []
        for theirs, question in self.entry.questions.items():
            origin = Origin(self.grid.name, {**people.origins[0].headings, answer: theirs[:60]})
            constants = {
                ours: self.constant(ours, text, len(bare)) for ours, text in question.constants.items()
            }
            part = replace(bare, origins=(origin,)).with_columns(constants | {answer: answers[theirs]})
            cells = self.translated(
                part, answer, theirs, self.entry.values.get(answer, {}) | question.values
            )[0]
            texts = as_texts(cells)
            given = ~texts.values.str.to_lowercase().is_in(NOT_AVAILABLE).to_numpy()[texts.codes]
            parts.append(part.with_columns({answer: cells}).where(given))
            rows.append(np.flatnonzero(given))
        person = np.concatenate(rows)
        self._count_unanswered(len(people) * len(answers) - len(person))
        table = stacked(parts)
        about = {name: cells for name, cells in people.others.items() if name not in table.others}
        return replace(table, repeated=(RepeatedCells(about, person),)).where(
            np.argsort(person, kind="stable")
        )


def _numbered(draws: SourceTable) -> SourceTable:
    """Numbers each choice's draws in the order of their rows, which must follow each other."""
    key = key_of(draws, JOINED_ON)
    opens = np.diff(key, prepend=-1) != 0
    first = np.unique(key, return_index=True)[1][key]
    draws.refuse_any(
        opens & (first < np.arange(len(key))),
        "problem",
        lambda row: (
            f"this participant's draws in this problem began in {draws.place(first[row])}, and other rows "
            "lie between. Give the column that numbers the draws or, if it was shown twice, the trials"
        ),
    )
    return draws.with_columns({"draw": Numbers(np.arange(1.0, len(key) + 1) - first)})

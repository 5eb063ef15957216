"""A table as named columns, which refuses a cell by its own file, row and heading."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import accumulate, chain, count
from typing import NoReturn, Self

import numpy as np

from candlelight.core.columns import (
    Bools,
    ColumnSource,
    Floats,
    Ints,
    Labels,
    OtherColumns,
    RepeatedColumn,
    plain_heading,
)
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import listing
from candlelight.files.sources.cells import (
    Cells,
    LazyColumn,
    Numbers,
    Texts,
    as_texts,
    blank_like,
    concatenated,
    folded,
)
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.layout import Layout, Wanted, is_share
from candlelight.files.sources.limits import MAX_COUNT
from candlelight.files.sources.numbers import Readings, read_marks


@dataclass(frozen=True)
class Origin:
    """A file or a sheet that rows came from."""

    name: str
    headings: Mapping[str, str]  # by our name for a column, as the file spells them


@dataclass(frozen=True)
class RepeatedCells:
    """Columns with a row for each person or problem, and which of those `rows` each answer has.

    Written out beside every answer, a survey's hundreds of columns would take gigabytes.
    """

    columns: Mapping[str, Cells]
    rows: Ints


@dataclass(frozen=True)
class SourceTable:
    """A table without its titles and empty rows. Methods take our column names and row indices from 0."""

    layout: Layout
    columns: Mapping[str, Cells]
    others: Mapping[str, Cells]  # the columns that the layout does not know
    row_numbers: Ints  # as the user's spreadsheet shows them
    origins: tuple[Origin, ...]
    origin: Ints | None = None  # each row's, if there are several
    separator: str | None = None
    settled_marks: Readings | None = None
    # Sentences on what reading had to work out or leave out. Tables made from this one share the list.
    notes: list[str] = field(default_factory=list)
    repeated: tuple[RepeatedCells, ...] = ()  # further `others`

    @property
    def other_names(self) -> list[str]:
        return [*(name for part in self.repeated for name in part.columns), *self.others]

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def name(self) -> str:
        names = list(dict.fromkeys(origin.name for origin in self.origins))
        if len(names) == 1:
            return names[0]
        return f"The table from {listing(names) if len(names) < 4 else f'{names[0]} and other files'}"

    def origin_of(self, row: int) -> Origin:
        return self.origins[0 if self.origin is None else self.origin[row]]

    def place(self, row: int, *, with_file: bool = False) -> str:
        """As in "row 5", or "row 5 of pilot.csv" where the file is asked for or in doubt."""
        name = self.origin_of(row).name
        return f"row {self.row_numbers[row]}" + (f" of {name}" if with_file or name != self.name else "")

    def where(self, keep: Bools | Ints) -> Self:
        """The rows that are marked, or whose indices are given."""
        if keep.dtype == bool and keep.all():
            return self
        return replace(
            self,
            columns={name: cells.where(keep) for name, cells in self.columns.items()},
            others={name: cells.where(keep) for name, cells in self.others.items()},
            row_numbers=self.row_numbers[keep],
            origin=None if self.origin is None else self.origin[keep],
            repeated=tuple(replace(part, rows=part.rows[keep]) for part in self.repeated),
        )

    def with_columns(self, added: Mapping[str, Cells]) -> Self:
        """Each is added, or takes the place of the column of that name."""
        known = {name: cells for name, cells in added.items() if self.layout.knows(name)}
        others = {name: cells for name, cells in added.items() if name not in known}
        return replace(
            self,
            columns={**self.columns, **known},
            others={**self.others, **others},
            settled_marks=self.marks,
        )

    def with_mode(self, mode: str | None) -> Self:
        """With this `mode` in every row, unless it has that column."""
        if mode is None or "mode" in self.columns:
            return self
        return self.with_columns({"mode": Texts.repeated(mode, len(self))})

    def as_layout(self, layout: Layout, without: Collection[str] = ()) -> Self:
        """The same rows as another kind of table, `without` some columns."""
        cells = {name: own for name, own in self.columns.items() if name not in without}
        return replace(self, layout=layout, columns={}, settled_marks=self.marks).with_columns(cells)

    def refuse(self, row: int, column: str, cause: str) -> NoReturn:
        origin = self.origin_of(row)
        heading = origin.headings.get(column, column)
        raise InvalidInput(f"{origin.name}, row {self.row_numbers[row]}, column {heading}: {cause}.")

    def refuse_any(self, faulty: Bools, column: str, cause: str | Callable[[int], str]) -> None:
        """Refuses the first faulty row, if there is one. A `cause` in text follows the cell's value."""
        if faulty.any():
            row = int(faulty.argmax())
            message = f"{self.shown(row, column)} {cause}" if isinstance(cause, str) else cause(row)
            others = int(faulty.sum()) - 1
            self.refuse(row, column, message + (f" (and {others:,} more like it)" if others else ""))

    def shown(self, row: int, column: str) -> str:
        text = self.columns[column].shown(row) if column in self.columns else ""
        return "an empty cell" if not text else repr(text[:60])

    def labels(self, column: str) -> Labels:
        """Text, in sorted order. Spellings that differ only in letter case are one label, except in ids.

        A required column must be filled. In any other, an empty cell and R's NA read as "".
        """
        if column not in self.columns:
            return Labels.blank(len(self))
        cells = as_texts(self.columns[column])
        required = column in self.layout.required
        labels = cells.labels(absent="" if required else "NA", any_case=column != "participant")
        if required and "" in labels.names:
            self.refuse_any(cells.blank, column, lambda row: "this cell must be filled")
        return labels

    def one_of(self, column: str, allowed: tuple[str, ...], advice: str = "") -> Labels:
        """A text column whose names are exactly `allowed`, in that order."""
        found = self.labels(column)
        order = {folded(name): code for code, name in enumerate(allowed)}
        codes = np.array([order.get(folded(name), -1) for name in found.names], np.intp)[found.codes]
        self.refuse_any(codes < 0, column, f"is not {' or '.join(filter(None, allowed))}{advice}")
        return Labels(codes, allowed)

    @cached_property
    def marks(self) -> Readings:
        if self.settled_marks is not None:
            return self.settled_marks
        numeric = (cells for name, cells in self.columns.items() if self.layout.is_number(name))
        return read_marks((cells.values for cells in numeric if isinstance(cells, Texts)), self.separator)

    def _parsed(self, column: str, cells: Texts, share: bool) -> Floats:
        values, faults = cells.parsed(self.marks, share=share)
        faulty = np.isin(cells.codes, list(faults))
        if faulty.any():
            self.refuse_any(faulty, column, faults[int(cells.codes[faulty.argmax()])])
        return values.take(cells.codes)

    def numbers(self, column: str, *, share: bool = False) -> Floats:
        """Finite numbers, and NaN for empty cells. A `share` may be a percentage or a fraction."""
        if column not in self.columns:
            return np.full(len(self), np.nan)
        cells = self.columns[column]
        numbers = self._parsed(column, cells, share) if isinstance(cells, Texts) else cells.values
        self.refuse_any(np.isinf(numbers), column, "is not a finite number")
        return numbers + 0.0  # a copy, in which -0 is 0

    def probabilities(self, column: str) -> Floats:
        """Numbers from 0 to 1, and NaN for empty cells."""
        numbers = self.numbers(column, share=True)
        cause = "is not a probability: write it from 0 to 1 or with a percent sign, or give its scale"
        self.refuse_any((numbers < 0) | (numbers > 1), column, cause)
        return numbers

    def counts(self, column: str) -> Floats:
        """Whole numbers from 0 up, and NaN for empty cells."""
        numbers = self.numbers(column)
        self.refuse_any(numbers < 0, column, "is negative, which a count cannot be")
        hint = f". A relative frequency is read as {column.replace('_n', '_f')}" if "_n" in column else ""
        self.refuse_any(np.floor(numbers) < numbers, column, f"is not a whole number{hint}")
        self.refuse_any(numbers > MAX_COUNT, column, f"is past the limit of {MAX_COUNT:,}")
        return numbers

    def kept(self, *known: str) -> OtherColumns:
        """The columns that the layout does not know, and those of the `known` ones that the table has."""
        lazy = partial(LazyColumn, separator=self.separator, marks=self.marks)
        columns: dict[str, ColumnSource] = {
            name: lazy(self.columns[name]) for name in known if name in self.columns
        }
        columns |= {name: lazy(own) for name, own in self.others.items()}
        for part in self.repeated:
            used, rows = np.unique(part.rows, return_inverse=True)  # nobody else's text may hide numbers
            columns |= {
                name: RepeatedColumn(lazy(own.where(used)), rows) for name, own in part.columns.items()
            }
        return OtherColumns(columns, np.arange(len(self)))


def other_cells(
    grid: Grid, layout: Layout, taken: Collection[int], used: Collection[str] = ()
) -> dict[str, Cells]:
    """The columns not `taken`. A heading that is known, `used` or repeated gets a number: `note_2`."""
    found: dict[str, Cells] = {}
    for position, heading in enumerate(map(plain_heading, grid.headings)):
        if heading and position not in taken:
            names = chain([heading], (f"{heading}_{number}" for number in count(2)))
            name = next(name for name in names if not (name in found or name in used or layout.knows(name)))
            with suppress(InvalidInput):  # it holds lists or the like, which no analysis can use
                found[name] = grid.cells(position, None)
    return found


def filled_rows(columns: Collection[Cells], rows: int) -> Bools:
    filled = np.zeros(rows, bool)
    for cells in columns:
        if (filled := filled | ~cells.blank).all():
            break
    return filled


def table_of(grid: Grid, wanted: Wanted) -> SourceTable:
    """The grid's columns under the names of the first wanted layout."""
    layout = wanted.layouts[0]
    positions = wanted.positions(grid.name, grid.headings)
    found = {name: grid.cells(position, layout.is_number(name)) for name, position in positions.items()}
    others = other_cells(grid, layout, set(positions.values()))
    origin = Origin(
        grid.name, {name: grid.headings[position].strip() for name, position in positions.items()}
    )
    rows = np.arange(grid.first_row, grid.first_row + grid.rows)
    table = SourceTable(layout, found, others, rows, (origin,), None, grid.separator, grid.marks)
    return table.where(filled_rows(found.values(), grid.rows))


def stacked(tables: Sequence[SourceTable]) -> SourceTable:
    """One under the other, with empty cells where a table lacks a column.

    Numbers are parsed first, since each file has its own decimal mark.
    """
    if len(tables) == 1:
        return tables[0]
    by_row = {name for table in tables for name in table.others}
    if not all(len(own.repeated) == 1 and by_row.isdisjoint(own.repeated[0].columns) for own in tables):
        tables = list(map(_written_out, tables))
    first = tables[0]
    names = {name for table in tables for name in (*table.columns, *table.others)}
    first.layout.limits.require_shape(first.name, sum(map(len, tables)), len(names))
    sizes = list(map(len, tables))
    starts = accumulate((len(table.origins) for table in tables), initial=0)
    origin = [
        start + (np.zeros(len(table), np.intp) if table.origin is None else table.origin)
        for start, table in zip(starts, tables, strict=False)
    ]
    separators = {table.separator for table in tables}
    return SourceTable(
        first.layout,
        _together([parsed(table).columns for table in tables], sizes),
        _together([table.others for table in tables], sizes),
        np.concatenate([table.row_numbers for table in tables]),
        tuple(each for table in tables for each in table.origins),
        np.concatenate(origin),
        ";" if ";" in separators else first.separator,
        first.marks if all(table.marks == first.marks for table in tables) else {},
        first.notes,
        (_all_repeated([table.repeated[0] for table in tables]),) if first.repeated else (),
    )


def _together(parts: Sequence[Mapping[str, Cells]], sizes: Sequence[int]) -> dict[str, Cells]:
    example = {name: cells for part in parts for name, cells in part.items()}
    return {
        name: concatenated(
            [part.get(name) or blank_like(like, size) for part, size in zip(parts, sizes, strict=True)]
        )
        for name, like in example.items()
    }


def _all_repeated(parts: Sequence[RepeatedCells]) -> RepeatedCells:
    sizes = [max((len(cells.blank) for cells in part.columns.values()), default=1) for part in parts]
    rows = [
        start + part.rows * bool(part.columns)
        for start, part in zip(accumulate(sizes, initial=0), parts, strict=False)
    ]
    return RepeatedCells(_together([part.columns for part in parts], sizes), np.concatenate(rows))


def _written_out(table: SourceTable) -> SourceTable:
    if not table.repeated:
        return table
    table.layout.limits.require_shape(table.name, len(table), len(table.other_names))
    cells = {name: own.where(part.rows) for part in table.repeated for name, own in part.columns.items()}
    return replace(table, others={**table.others, **cells}, repeated=())


def parsed(table: SourceTable) -> SourceTable:
    """With numbers in place of text in the columns that are to hold them."""
    texts = (name for name, cells in table.columns.items() if isinstance(cells, Texts))
    numbers = filter(table.layout.is_number, texts)
    return table.with_columns({name: Numbers(table.numbers(name, share=is_share(name))) for name in numbers})

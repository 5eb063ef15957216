"""Joins a table of problems or of participants to the answers."""

from dataclasses import replace

import numpy as np

from candlelight.core.columns import Bools, Ints
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count, listing
from candlelight.files.recipes.entries import ReadRows
from candlelight.files.sources.cells import Cells, Numbers, as_texts, blank_like, concatenated, folded
from candlelight.files.tables.derived import has_outcomes
from candlelight.files.tables.keys import key_of, matching_rows, shared_columns
from candlelight.files.tables.source import RepeatedCells, SourceTable, parsed, stacked

JOINED_BY = {
    "problem": ("problem", "study", "arm"),
    "participant": ("participant", "study", "arm", "session"),
}


def _codes(cells: Cells) -> Ints:
    if isinstance(cells, Numbers):
        return np.unique(np.round(cells.values, 9) + 0.0, return_inverse=True)[1]
    return cells.labels().codes


def left_out_with(table: SourceTable, other: ReadRows, names: list[str]) -> Bools:
    """The rows of `table` that belong to none of `other`'s kept rows, but to one that was left out."""
    if not len(other.left_out) or not all(name in other.left_out.columns for name in names):
        return np.zeros(len(table), bool)
    return (matching_rows(table, other.left_out, names) >= 0) & (matching_rows(table, other.kept, names) < 0)


def _constant_columns(other: SourceTable, names: list[str]) -> dict[str, Cells]:
    """Rows may repeat, as when problems are taken from a log, but must then agree in what we read."""
    key = key_of(other, names)
    first = np.unique(key, return_index=True)[1][key]
    found = {}
    for name, cells in {**other.columns, **other.others}.items():
        differs = np.zeros(len(other), bool)
        if len(other) > key.max(initial=0) + 1:
            codes = _codes(cells)
            differs = codes != codes[first]
        if name in other.columns:
            other.refuse_any(
                differs,
                name,
                lambda row: (
                    f"{other.place(first[row])} is about the same {names[0]}, and differs here. If they "
                    "belong to different arms or studies, say which, both here and for the answers"
                ),
            )
        if name not in names and not differs.any():
            found[name] = cells
    return found


def _refuse_unmatched(table: SourceTable, other: ReadRows, names: list[str], row: Ints) -> None:
    """Someone may be absent from a table of participants, unless that could hide a slip or an exclusion."""
    subject, unmatched = names[0], row < 0
    if subject == "problem":
        unmatched &= ~has_outcomes(table)
    elif not (unmatched.all() or len(other.left_out)):
        ids, listed = table.labels(subject), other.kept.labels(subject)
        spare = listed[np.setdiff1d(np.arange(len(other.kept)), row)].present()
        alike = {folded(name).lstrip("0") for name in spare}
        unmatched &= np.array([folded(name).lstrip("0") in alike for name in ids.names])[ids.codes]
    table.refuse_any(
        unmatched,
        subject,
        lambda at: (
            f"no row of {other.kept.name.replace('The table', 'the table')} has "
            f"{listing(f'{name} {table.shown(at, name)}' for name in names)}. Spell them alike in both"
        ),
    )
    if subject == "participant" and (row < 0).any():
        absent = count(len(table.labels(subject)[np.flatnonzero(row < 0)].present()), "participant")
        table.notes.append(f"{other.kept.name} has no row for {absent}.")


def joined(answers: ReadRows, other: ReadRows, subject: str) -> ReadRows:
    """`answers` with the columns of a table that has a row per `subject`: problem or participant."""
    table = parsed(answers.kept)
    for each in (table, other.kept):
        if subject not in each.columns:
            raise InvalidInput(
                f"{each.name} needs a column for the {subject}, by which the tables are joined."
            )
    names = shared_columns(table, other.kept, JOINED_BY[subject])
    if names[:1] != [subject]:
        raise InvalidInput(f"{other.kept.name} names no {subject}.")
    left_out = answers.left_out
    if (gone := left_out_with(table, other, names)).any():
        table.notes.append(
            f"{count(int(gone.sum()), 'row')} of answers went with the {subject}s that were left out."
        )
        left_out, table = stacked([left_out, replace(table, repeated=()).where(gone)]), table.where(~gone)
    row = matching_rows(table, other.kept, names)
    _refuse_unmatched(table, other, names, row)
    added, about, taken = {}, {}, set(table.other_names)
    for name, cells in _constant_columns(parsed(other.kept), names).items():
        if name in taken or (table.layout.knows(name) and name not in other.kept.columns):
            continue
        cells = concatenated([cells, blank_like(cells, 1)])  # which the row -1 picks
        if not table.layout.knows(name):
            about[name] = cells
        elif name in table.columns:
            added[name] = _agreed(table, name, cells.where(row), other.kept.name)
        else:
            added[name] = cells.where(row)
    table = replace(table, repeated=(*table.repeated, RepeatedCells(about, row)))
    return ReadRows(table.with_columns(added), left_out)


def _agreed(table: SourceTable, name: str, theirs: Cells, source: str) -> Cells:
    """Each fills the other's empty cells."""
    ours, rows = table.columns[name], np.arange(len(table))
    both = concatenated([ours, theirs if isinstance(ours, Numbers) else as_texts(theirs)])
    own, given = _codes(both).reshape(2, -1)
    table.refuse_any(
        ~ours.blank & ~theirs.blank & (own != given),
        name,
        lambda row: f"{table.shown(row, name)} differs from the '{theirs.shown(row)}' in {source}",
    )
    return both.where(rows + len(table) * ours.blank)

"""Reads a table of choices, with its draws if there are any."""

from collections.abc import Mapping
from dataclasses import replace

from candlelight.core.choices import Choices
from candlelight.core.columns import plain_heading
from candlelight.core.errors import InvalidInput
from candlelight.files.sources.layout import CHOICES, DRAWS, LOG, Wanted
from candlelight.files.sources.opening import Source, open_grid
from candlelight.files.table import as_recipe, peek, read_table
from candlelight.files.tables.choices import choices_of
from candlelight.files.tables.log import split_log
from candlelight.files.tables.source import SourceTable, table_of


def read_choices(
    source: Source,
    *,
    draws: Source | None = None,
    columns: Mapping[str, str] | None = None,
    mode: str | None = None,
    notes: list[str] | None = None,
) -> Choices:
    """Choices from a file, a recipe or a data frame.

    `draws` is a table of draws. By default it is a workbook's own sheet of draws, if it has one.
    `columns` maps our names to the files': `{"choice": "resp"}`.
    `mode` is that of a table with no such column: "description" or "experience".
    `notes` is a list that gets a sentence for each thing that reading had to work out or leave out.
    """
    if mode not in (None, "description", "experience"):
        raise InvalidInput(f"There is no mode {mode!r}. Choose from: description, experience.")
    if found := as_recipe(source, columns):
        table, drawn = found.choices(mode)
        if draws is not None:
            if drawn is not None:
                raise InvalidInput(
                    f"{found.source.name} names its own draws, so no other table of draws can be given."
                )
            drawn = _read_draws(draws, {})
    else:
        table, drawn = _tables(source, draws, dict(columns or {}), mode)
    choices = choices_of(table, drawn)
    if notes is not None:
        notes += dict.fromkeys(table.notes)
    return choices


def _tables(
    source: Source, draws: Source | None, mapping: dict[str, str], mode: str | None
) -> tuple[SourceTable, SourceTable | None]:
    own = {ours: theirs for ours, theirs in mapping.items() if not _only_in_draws(ours)}
    grid = open_grid(source, Wanted((CHOICES,), own))
    names = (log := Wanted((LOG,), mapping)).names(grid.headings)
    if draws is None and not LOG.lacking(names) and "a_n1" not in names and "draws" not in grid.sheets:
        return split_log(table_of(grid, log))
    if draws is None and len(grid.sheets) > 1 and ("draws" in grid.sheets or _has_draws(source, mapping)):
        draws = source
    supplied = ("mode",) * (mode is not None) + ("a_x1", "b_x1") * (draws is not None)
    table = table_of(grid, Wanted((replace(CHOICES, derivable=(*CHOICES.derivable, *supplied)),), own))
    return table.with_mode(mode), None if draws is None else _read_draws(draws, mapping)


def _only_in_draws(column: str) -> bool:
    return DRAWS.knows(plain_heading(column)) and not CHOICES.knows(plain_heading(column))


def _draws_mapping(source: Source, mapping: Mapping[str, str]) -> dict[str, str]:
    """One mapping serves both tables; a shared column is mapped here only if this table has that name."""
    mapping = {ours: theirs for ours, theirs in mapping.items() if DRAWS.knows(plain_heading(ours))}
    if mapping:
        present = set(map(plain_heading, peek(source, columns=mapping, layouts=(DRAWS,)).columns))
        mapping = {o: t for o, t in mapping.items() if _only_in_draws(o) or plain_heading(t) in present}
    return mapping


def _read_draws(source: Source, mapping: Mapping[str, str]) -> SourceTable:
    if found := as_recipe(source):
        return found.draws()
    return read_table(source, DRAWS, columns=_draws_mapping(source, mapping))


def _has_draws(workbook: Source, mapping: Mapping[str, str]) -> bool:
    return peek(workbook, columns=_draws_mapping(workbook, mapping), layouts=(DRAWS,)).kind == "draws"

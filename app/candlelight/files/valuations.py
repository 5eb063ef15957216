"""Reads a table of certainty equivalents, with its draws if there are any."""

from collections.abc import Mapping
from dataclasses import replace

from candlelight.core.errors import InvalidInput
from candlelight.core.tables.valuations import Valuations
from candlelight.files.sources.layout import DRAWS, VALUATIONS, Wanted
from candlelight.files.sources.opening import open_grid
from candlelight.files.table import Source, as_recipe, read_table
from candlelight.files.tables.source import table_of
from candlelight.files.tables.valuations import valuations_of

OWN_DRAWS = replace(DRAWS, kind="valuation_draws")  # the sheet of a workbook that holds them


def read_valuations(
    source: Source,
    *,
    draws: Source | None = None,
    columns: Mapping[str, str] | None = None,
    mode: str | None = None,
    notes: list[str] | None = None,
    answered: bool = True,
) -> Valuations:
    """Valuations from a file, a recipe or a data frame.

    `draws` is a table of draws from option A. By default it is a workbook's sheet `valuation_draws`, if any.
    `columns` maps our names to those of the file of valuations: `{"equivalent": "ce"}`.
    `mode` is that of a table with no such column: "description" or "experience".
    `notes` is a list that gets a sentence for each thing that reading had to work out or leave out.
    Unless the table must be `answered`, only its options are read.
    """
    if mode not in (None, "description", "experience"):
        raise InvalidInput(f"Valuations have no mode {mode!r}. Choose from: description, experience.")
    if found := as_recipe(source, columns):
        table, drawn = found.valuations(mode)
        if drawn is not None and draws is not None:
            raise InvalidInput(
                f"{found.source.name} names its own draws, so no other table of draws can be given."
            )
    else:
        layout = replace(VALUATIONS, derivable=VALUATIONS.derivable + ("mode",) * bool(mode))
        grid = open_grid(source, wanted := Wanted((layout,), columns or {}))
        table, drawn = table_of(grid, wanted).with_mode(mode), None
        if draws is None and OWN_DRAWS.kind in grid.sheets:
            drawn = read_table(source, OWN_DRAWS)
    valuations = valuations_of(table, drawn if draws is None else read_table(draws, DRAWS), answered)
    if notes is not None:
        notes += dict.fromkeys(table.notes)
    return valuations

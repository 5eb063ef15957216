"""Reads a table of repeated choices with feedback."""

from collections.abc import Mapping

from candlelight.core.tables.rounds import Rounds
from candlelight.files.sources.layout import ROUNDS
from candlelight.files.table import Source, as_recipe, read_table
from candlelight.files.tables.rounds import rounds_of


def read_rounds(
    source: Source, *, columns: Mapping[str, str] | None = None, notes: list[str] | None = None
) -> Rounds:
    """Rounds with feedback from a file, a recipe or a data frame.

    `columns` maps our names to the file's: `{"round": "trial"}`.
    `notes` is a list that gets a sentence for each thing that reading had to work out or leave out.
    """
    found = as_recipe(source, columns)
    table = found.rounds() if found else read_table(source, ROUNDS, columns=columns)
    rounds = rounds_of(table)
    if notes is not None:
        notes += dict.fromkeys(table.notes)
    return rounds

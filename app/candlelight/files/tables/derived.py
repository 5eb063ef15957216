"""What a table leaves out and its other columns tell: problems' names, and outcomes that only draws show."""

import numpy as np
import polars as pl

from candlelight.core.columns import Bools, Floats, Ints, Labels
from candlelight.core.errors import NotEnoughData
from candlelight.core.prospects import MAX_OUTCOMES
from candlelight.core.wording import count
from candlelight.files.sources.cells import Cells, Numbers
from candlelight.files.sources.limits import MAX_CELLS, require_within
from candlelight.files.tables.draws import choice_of_each, drawn
from candlelight.files.tables.keys import key_of
from candlelight.files.tables.options import Options, slot_numbers
from candlelight.files.tables.source import SourceTable, filled_rows

SAME_PROBLEM = ("study", "arm", "session", "block", "problem")


def named_by_outcomes(table: SourceTable, options: Options) -> Labels:
    """`p1`, `p2` ... for each distinct pair of options, in the order in which they first appear."""
    parts = (options.outcomes, np.round(options.probabilities, 9))
    cells = np.hstack([part.reshape(len(table), -1) for part in parts])
    _, first, codes = np.unique(
        pl.from_numpy(cells, orient="row").hash_rows(), return_index=True, return_inverse=True
    )
    table.notes.append(
        f"The table names no problems. Their outcomes and probabilities tell {len(first):,} apart, which are "
        "numbered as they first appear."
    )
    return Labels(np.argsort(np.argsort(first))[codes], tuple(f"p{k + 1}" for k in range(len(first))))


def has_outcomes(table: SourceTable) -> Bools:
    names = (f"{side}_x{number}" for side in "ab" for number in slot_numbers(table, side))
    amounts = [Numbers(table.numbers(name)) for name in names]
    return filled_rows(amounts, len(table))


def in_slots(group: Ints, groups: int, *values: Floats) -> list[Floats]:
    """Each of `values` as an array (slots, groups), with a group's entries in order and then NaN."""
    order = np.argsort(group, kind="stable")
    slot = np.arange(len(group)) - np.searchsorted(group[order], group[order])
    slots = int(slot.max(initial=0)) + 1
    require_within("An option", slots, MAX_OUTCOMES, "different outcomes")
    require_within("The table", 6 * slots * groups, MAX_CELLS, "cells for outcomes")
    arrays = [np.full((slots, groups), np.nan) for _ in values]
    for array, own in zip(arrays, values, strict=True):
        array[slot, group[order]] = own[order]
    return arrays


def with_drawn_outcomes(
    table: SourceTable, unlisted: Bools, draws: SourceTable
) -> tuple[SourceTable, SourceTable]:
    """Gives the `unlisted` choices the outcomes that anybody drew in their problem. Also returns the draws.

    A choice is left out, with its draws, if nobody drew from one of its options.
    """
    sampled = table.one_of("mode", ("description", "experience")).equals("experience")
    row, (option, outcome) = choice_of_each(table, sampled, draws), drawn(draws)
    problem = key_of(table, SAME_PROBLEM) if "problem" in table.columns else np.arange(len(table))
    added: dict[str, Cells] = {}
    keep = np.ones(len(table), bool)
    for index, side in enumerate("ab"):
        own = (row >= 0) & (option == index)
        seen = pl.DataFrame({"problem": problem[row[own]], "outcome": outcome[own]}).unique(
            maintain_order=True
        )
        (slots,) = in_slots(seen["problem"].to_numpy(), problem.max() + 1, seen["outcome"].to_numpy())
        require_within(table.name, 6 * len(slots) * len(table), MAX_CELLS, "cells for outcomes")
        keep &= ~(unlisted & np.isnan(slots[0, problem]))
        for number, amounts in enumerate(slots, 1):
            name = f"{side}_x{number}"
            added[name] = Numbers(np.where(unlisted, amounts[problem], table.numbers(name)))
    table.notes.append(
        "The problems' true outcomes and probabilities are not given, so each option is taken to have the "
        "outcomes that were drawn from it in that problem, by anybody. What needs the true probabilities, "
        "such as the rare outcome and the expected value, is left out. A table of problems would supply them."
    )
    if not keep.any():
        raise NotEnoughData(f"In no problem of {table.name} were both options drawn from.")
    if not keep.all():
        lost = count(int((~keep).sum()), "choice was", "choices were")
        table.notes.append(f"{lost} left out, as nobody drew from one of the two options.")
    return table.with_columns(added).where(keep), draws.where((row < 0) | keep[row])

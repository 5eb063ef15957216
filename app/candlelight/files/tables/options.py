"""Turns the numbered columns `a_x1, a_p1, a_n1 ...` into each option's outcomes, probabilities and counts."""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np

from candlelight.core.choices import Bools, Floats
from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import MAX_AMOUNT, MAX_OUTCOMES
from candlelight.files.sources.cells import Cells, Numbers
from candlelight.files.sources.layout import THIRD_OPTION
from candlelight.files.sources.limits import MAX_CELLS, SMALLEST_AMOUNT, require_within
from candlelight.files.tables.source import SourceTable

# Probabilities rounded to three decimals may each be off by this much. They are rescaled to add up to 1.
ROUNDING = 0.0005 + 1e-12
COARSE_ROUNDING = 0.005 + 1e-9  # to two decimals
# Two decimals could hide a rare outcome that was left out, so they must stand for a simple fraction.
DENOMINATORS = (3, 6, 7, 8, 9, 12)


class Options(NamedTuple):
    """Arrays of shape (rows, 2, slots), as in `Choices`, except that counts not given are NaN."""

    outcomes: Floats
    probabilities: Floats
    counts: Floats


def slot_numbers(table: SourceTable, side: str) -> list[str]:
    starts = tuple(f"{side}_{part}" for part in "xpnf")
    return sorted({column[3:] for column in table.columns if column.startswith(starts)}, key=int)


def read_amounts(table: SourceTable, column: str) -> Floats:
    amounts = table.numbers(column)
    size = np.abs(amounts)
    table.refuse_any(size > MAX_AMOUNT, column, f"is too large: an amount can be at most {MAX_AMOUNT:,.0f}")
    cause = f"is too small: an amount other than 0 must be at least {SMALLEST_AMOUNT:g}"
    table.refuse_any((size > 0) & (size < SMALLEST_AMOUNT), column, cause)
    return amounts


def _refuse_a_third_option(table: SourceTable) -> None:
    for column in table.other_names:
        if THIRD_OPTION.fullmatch(column) and not (empty := table.kept().labels(column).equals("")).all():
            cause = (
                "this is a third option, and only choices between two can be analysed. Remove these rows, "
                "or rename the column if it means something else"
            )
            table.refuse(int(empty.argmin()), column, cause)


def with_last_shares(table: SourceTable) -> SourceTable:
    """Where one outcome of an option has no column for its probability or frequency, it gets the rest."""
    added: dict[str, Cells] = {}
    for side, part in product("ab", "pf"):
        numbers = [number for number in slot_numbers(table, side) if f"{side}_x{number}" in table.columns]
        lacking = [number for number in numbers if f"{side}_{part}{number}" not in table.columns]
        if len(lacking) != 1 or not any(name[:3] in (f"a_{part}", f"b_{part}") for name in table.columns):
            continue
        given = [table.probabilities(f"{side}_{part}{number}") for number in numbers if number not in lacking]
        rest = np.round(1 - np.nansum([np.zeros(len(table)), *given], axis=0), 15).clip(0)
        unknown = np.isnan(table.numbers(f"{side}_x{lacking[0]}"))
        if given:
            unknown |= np.isnan(given).all(axis=0)
        added[f"{side}_{part}{lacking[0]}"] = Numbers(np.where(unknown, np.nan, rest))
        if part == "p":
            table.notes.append(
                f"Outcome {lacking[0]} of option {side.upper()} has no probability in the table, so it "
                + ("takes what the others leave." if given else "is taken to be sure.")
            )
    return table.with_columns(added) if added else table


def _as_fractions(p: Floats, doubtful: Bools) -> bool:
    """Turns 0.33, 0.33, 0.33 into thirds, in place, and says whether it found any such row."""
    rows = np.flatnonzero(doubtful)
    for denominator in DENOMINATORS:
        given = p[:, rows]
        parts = np.round(given * denominator)
        wrong = (np.abs(parts / denominator - given) > COARSE_ROUNDING) | ((parts == 0) & (given > 0))
        fits = ~wrong.any(0) & (np.nansum(parts, axis=0) == denominator)
        p[:, rows[fits]] = parts[:, fits] / denominator
        rows = rows[~fits]
    return len(rows) < int(doubtful.sum())


def _read_side(
    table: SourceTable,
    side: str,
    numbers: list[str],
    sampled: Bools,
    counts: Mapping[str, Floats],
    x: Floats,
    p: Floats,
    n: Floats,
) -> None:
    """Fills `x`, `p` and `n`, each (slots, rows), with one option's checked cells."""
    for slot, number in enumerate(numbers):
        x[slot] = read_amounts(table, f"{side}_x{number}")
        p[slot] = table.probabilities(f"{side}_p{number}")
        name = f"{side}_n{number}"
        n[slot] = np.where(sampled, counts[name] if name in counts else table.counts(name), 0)
        orphaned = np.isnan(x[slot]) & ((p[slot] > 0) | (n[slot] > 0))
        table.refuse_any(orphaned, f"{side}_x{number}", "has a probability or a count beside it")
        impossible = (p[slot] == 0) & (n[slot] > 0)
        table.refuse_any(impossible, f"{side}_p{number}", "is the probability of an outcome that was drawn")
    listed = ~np.isnan(x)
    table.refuse_any(listed.sum(0) == 0, f"{side}_x1", lambda row: f"option {side.upper()} has no outcome")
    stated = ~sampled | (listed & ~np.isnan(p)).any(0)
    if stated.any() and not any(f"{side}_p{number}" in table.columns for number in numbers):
        raise InvalidInput(
            f"Nothing gives the probabilities of option {side.upper()} in {table.name}. Only choices from "
            f"experience can do without them. Say which columns hold them ({side}_p1, {side}_p2 …)."
        )
    for slot, number in enumerate(numbers):
        cause = "needs its outcome's probability; only under experience may an option have none at all"
        table.refuse_any(stated & listed[slot] & np.isnan(p[slot]), f"{side}_p{number}", cause)
    total = np.nansum(p, axis=0)
    uneven = stated & (np.abs(total - 1) > ROUNDING * listed.sum(0))
    if uneven.any() and _as_fractions(p, uneven):
        table.notes.append("Rounded probabilities, such as 0.33 three times, were read as exact fractions.")
        total = np.nansum(p, axis=0)
        uneven &= np.abs(total - 1) > 1e-9
    table.refuse_any(
        uneven,
        f"{side}_p{numbers[0]}",
        lambda row: (
            f"the probabilities of option {side.upper()} add up to {total[row]:.6g}, not 1"
            + (". If it otherwise pays 0, give it one more outcome, 0" if len(numbers) == 1 else "")
        ),
    )
    rounded = stated & (np.abs(total - 1) > 1e-12)
    p[:, rounded] /= total[rounded]
    # Tables pad a sure option with "0, probability 0", which is no possible outcome.
    unused = ~listed | (p == 0)
    for values, padding in ((x, np.nan), (p, 0), (n, 0)):
        np.putmask(values, unused, padding)


def _best_first(x: Floats, p: Floats, n: Floats) -> None:
    """Sorts each option's outcomes and merges equal ones, in place. Arrays are (slots, rows)."""
    if (np.isnan(x[1:]) | (x[1:] < x[:-1])).all():
        return
    order = np.argsort(-x, axis=0, kind="stable")
    order *= x.shape[1]
    order += np.arange(x.shape[1])
    for values in (x, p, n):
        values[:] = values.take(order)
    rows = np.flatnonzero((x[1:] == x[:-1]).any(0))
    if rows.size:
        for slot in range(len(x) - 1, 0, -1):
            same = rows[x[slot, rows] == x[slot - 1, rows]]
            for values in (p, n):
                values[slot - 1, same] += values[slot, same]
                values[slot, same] = 0
            x[slot, same] = np.nan
        _best_first(x, p, n)


def described_options(table: SourceTable, experience: Bools) -> Bools | None:
    """`Choices.stated`, from the column `described_option`."""
    if "described_option" not in table.columns:
        return None
    named = table.one_of("described_option", ("", "A", "B"))
    cause = "names the only described option, so the choice's mode must be experience"
    table.refuse_any(~experience & (named.codes > 0), "described_option", cause)
    return np.stack([named.equals(letter) for letter in "AB"], axis=1) if named.codes.any() else None


def read_options(
    table: SourceTable,
    sampled: Bools,
    counts: Mapping[str, Floats] | None = None,
    stated: Bools | None = None,
) -> Options:
    """`sampled` marks the rows under experience, which may leave out probabilities.

    `counts` stands in for columns such as `a_n1`. `stated` is as in `Choices`.
    """
    _refuse_a_third_option(table)
    table = with_last_shares(table)
    sides = {side: slot_numbers(table, side) for side in "ab"}
    for side in (side for side, numbers in sides.items() if not numbers):
        raise InvalidInput(
            f"{table.name} does not say what option {side.upper()} pays. It needs columns of outcomes "
            f"({side}_x1, {side}_x2 …), a table of problems or, under experience, the draws."
        )
    slots = max(map(len, sides.values()))
    require_within(table.name, slots, MAX_OUTCOMES, "outcomes in an option")
    require_within(table.name, 6 * slots * len(table), MAX_CELLS, "cells for outcomes")
    # Rows come last while reading, so that each column is one stretch of memory.
    shape = (2, slots, len(table))
    arrays = [np.full(shape, np.nan), np.zeros(shape), np.zeros(shape)]
    for option, (side, numbers) in enumerate(sides.items()):
        _read_side(
            table,
            side,
            numbers,
            sampled if stated is None else sampled & ~stated[:, option],
            counts or {},
            *(values[option, : len(numbers)] for values in arrays),
        )
        _best_first(*(values[option] for values in arrays))
    while np.isnan(arrays[0][:, slots - 1]).all() and slots > 1:
        slots -= 1
    # Popping frees each array as soon as it has been turned.
    return Options(*(np.ascontiguousarray(arrays.pop(0)[:, :slots].transpose(2, 0, 1)) for _ in range(3)))

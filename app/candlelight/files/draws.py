"""Joins a table of draws to the choices that they led to."""

import numpy as np

from candlelight.core.choices import Bools, Draws, Floats, Ints, Labels
from candlelight.core.errors import InvalidInput
from candlelight.files.cells import folded
from candlelight.files.keys import combined, refuse_repeats
from candlelight.files.table import Table


def _codes_in(ours: Labels, theirs: Labels) -> Ints:
    """`theirs` in the codes of `ours`; a name that `ours` lacks gets one code past the end."""
    codes = {folded(name): code for code, name in enumerate(ours.names)}
    return np.array([codes.get(folded(name), len(codes)) for name in theirs.names], np.intp)[theirs.codes]


def _choice_of_each(choices: Table, sampled: Bools, draws: Table) -> Ints:
    """The row of `choices` that each draw belongs to, or -1."""
    rows = np.flatnonzero(sampled)
    columns = [name for name in ("participant", "study", "problem", "trial") if name in choices.columns]
    columns = [name for name in columns if name in draws.columns and not draws.columns[name].blank.all()]
    both = []
    for name in columns:
        ours = choices.labels(name)
        both.append(np.concatenate([ours.codes[rows], _codes_in(ours, draws.labels(name))]))
    distinct, key = np.unique(combined(both), return_inverse=True)
    ours_key, theirs_key = key[: len(rows)], key[len(rows) :]
    draws.refuse_any(
        np.bincount(ours_key, minlength=len(distinct))[theirs_key] > 1,
        "problem",
        "was met more than once by this participant, so both tables need a trial (or study) column",
    )
    owner = np.full(len(distinct), -1, np.intp)
    owner[ours_key] = rows
    found: Ints = owner[theirs_key]
    if (found < 0).all() and len(rows):
        raise InvalidInput(
            f"No row of {draws.name} has the same {', '.join(columns)} as a choice from experience "
            f"in {choices.name}."
        )
    return found


def join_draws(choices: Table, sampled: Bools, outcomes: Floats, draws: Table) -> Draws:
    """Draws that led to no choice, as when someone left while sampling, are ignored."""
    option = draws.one_of("option", ("A", "B")).codes
    number, outcome = draws.counts("draw"), draws.numbers("outcome")
    for column, values in (("draw", number), ("outcome", outcome)):
        draws.refuse_any(np.isnan(values), column, "is not a number")
    row = _choice_of_each(choices, sampled, draws)
    joined = row >= 0

    slot = np.full(len(draws), -1, np.intp)
    for candidate in range(outcomes.shape[2]):
        slot[outcomes[row, option, candidate] == outcome] = candidate
    draws.refuse_any(
        joined & (slot < 0),
        "outcome",
        lambda at: (
            f"{draws.shown(at, 'outcome')} is not a possible outcome of option {'AB'[option[at]]} "
            f"in row {choices.row_numbers[row[at]]} of {choices.name}"
        ),
    )
    key = combined([row + 1, np.unique(number, return_inverse=True)[1]])
    key[~joined] = -1 - np.flatnonzero(~joined)
    refuse_repeats(
        draws, key, "draw", lambda first: f"this choice has a draw with that number in row {first}"
    )
    order = np.argsort(key, kind="stable")[np.count_nonzero(~joined) :]
    return Draws(row[order], option[order], slot[order])

"""Joins a table of draws to the choices that they led to."""

import numpy as np

from candlelight.core.choices import Bools, Draws, Floats, Ints
from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count, listing
from candlelight.files.sources.cells import folded
from candlelight.files.tables.keys import codes_in, combined, key_of, refuse_repeats, shared_columns
from candlelight.files.tables.options import Options
from candlelight.files.tables.source import SourceTable

JOINED_ON = ("participant", "study", "arm", "session", "block", "problem", "trial")


def choice_of_each(choices: SourceTable, sampled: Bools, draws: SourceTable) -> Ints:
    """The row of `choices` that each draw belongs to, or -1."""
    rows, columns = np.flatnonzero(sampled), shared_columns(choices, draws, JOINED_ON)
    both = []
    for name in columns:
        ours = choices.labels(name)
        both.append(np.concatenate([ours.codes[rows], codes_in(ours, draws.labels(name))]))
    distinct, key = np.unique(combined(both), return_inverse=True)
    ours_key, theirs_key = key[: len(rows)], key[len(rows) :]
    draws.refuse_any(
        np.bincount(ours_key, minlength=len(distinct))[theirs_key] > 1,
        "problem",
        "was met more than once by this participant, so both tables need a trial (or study) column"
        if "problem" in columns
        else lambda at: (
            "this participant made several choices, so both tables need a problem or trial column"
        ),
    )
    owner = np.full(len(distinct), -1, np.intp)
    owner[ours_key] = rows
    found: Ints = owner[theirs_key]
    if (found < 0).all() and len(rows):
        raise InvalidInput(
            f"No row of {draws.name} has the same {', '.join(columns)} as a choice from experience "
            f"in {choices.name}. {_mismatch(choices, rows, draws, np.arange(len(draws)))}"
        )
    return found


def _mismatch(choices: SourceTable, bare: Ints, draws: SourceTable, stray: Ints) -> str:
    """Shows one of the choices without draws beside one of the stray draws, as like it as there is."""
    columns = shared_columns(choices, draws, JOINED_ON)
    ours = [choices.columns[name].shown(bare[0]) for name in columns]
    alike = np.zeros(len(stray), np.intp)
    for name, value in zip(columns, ours, strict=True):
        labels = draws.labels(name)
        same = [folded(each).lstrip("0") == folded(value).lstrip("0") for each in labels.names]
        alike += np.array(same)[labels.codes[stray]]
    nearest = stray[alike.argmax()]

    def row(table: SourceTable, at: int) -> str:
        cells = listing(f"{name} {table.shown(at, name)}" for name in columns)
        return f"Row {table.row_numbers[at]} of {table.origin_of(at).name} has {cells}."

    cause = "Spell them alike in both tables, or remove the draws that led to no choice."
    if alike.max() == len(columns):
        cause = "They differ only in leading zeros or letter case. Spell them alike in both tables."
    return f"{row(choices, bare[0])} {row(draws, nearest)} {cause}"


def _refuse_strays(choices: SourceTable, expected: Bools, draws: SourceTable, row: Ints) -> None:
    """Draws with no choice beside choices with no draws are likely the same trials, spelled in two ways."""
    stray = np.flatnonzero(row < 0)
    bare = np.flatnonzero(expected & (np.bincount(row + 1, minlength=len(choices) + 1)[1:] == 0))
    if len(stray) and len(bare):
        raise InvalidInput(
            f"{draws.name} has {count(len(stray), 'draw')} matching no choice, while {choices.name} has "
            f"{count(len(bare), 'choice')} from experience with no draws. "
            + _mismatch(choices, bare, draws, stray)
        )


def _refuse_draws_as_trials(choices: SourceTable, draws: SourceTable, stray: Bools) -> None:
    """Many labs call a draw a trial. Joined on that, each choice would keep just one of its draws."""
    columns = shared_columns(choices, draws, JOINED_ON)
    if "trial" in columns and len(np.unique(key_of(draws, columns))) == len(draws):
        draws.refuse_any(
            stray,
            "trial",
            "matches no choice. Every draw has a trial of its own, so this column seems to number the draws. "
            "Read it as the column draw",
        )


def _refuse_gaps(draws: SourceTable, order: Ints, row: Ints, number: Ints, person: Ints) -> None:
    """`order` sorts the draws to check by choice and number. The other arrays are in that order."""
    opens = np.diff(row, prepend=-1) != 0
    expected = np.roll(number, 1) + 1
    # Some labs number on through a session, or through the file. Then a choice may start anywhere.
    through = person if len(np.unique(person[opens])) < opens.sum() else np.zeros_like(person)
    runs_on = opens.sum() > 1 and len(np.unique(combined([through, number]))) == len(number)
    expected[opens] = number[opens] if runs_on else np.minimum(number[opens], 1)
    lacking = np.full(len(draws), -1)
    lacking[order] = np.where(number != expected, expected, -1)
    draws.refuse_any(
        lacking >= 0,
        "draw",
        lambda at: (
            f"this choice has draw {draws.shown(at, 'draw')} but no draw {lacking[at]}, so some of its draws "
            "are missing. Restore them or, if none is missing, number its draws without gaps"
        ),
    )


def drawn(draws: SourceTable) -> tuple[Ints, Floats]:
    """Each draw's option, where 0 is A, and its outcome."""
    option, outcome = draws.one_of("option", ("A", "B")).codes, draws.numbers("outcome")
    draws.refuse_any(np.isnan(outcome), "outcome", "is not a number")
    return option, outcome


def join_draws(choices: SourceTable, sampled: Bools, options: Options, draws: SourceTable) -> Draws:
    """Draws that led to no choice, as when someone left midway, are ignored if no choice lacks its own."""
    outcomes = options.outcomes
    (option, outcome), number = drawn(draws), draws.counts("draw")
    draws.refuse_any(np.isnan(number), "draw", "is not a number")
    row = choice_of_each(choices, sampled, draws)
    joined = row >= 0
    _refuse_strays(choices, sampled & (options.counts != 0).any((1, 2)), draws, row)
    if stray := int((~joined).sum()):
        _refuse_draws_as_trials(choices, draws, ~joined)
        choices.notes.append(f"{count(stray, 'draw')} led to no choice, and went unused.")

    slot = np.full(len(draws), -1, np.intp)
    for candidate in range(outcomes.shape[2]):
        slot[outcomes[row, option, candidate] == outcome] = candidate
    draws.refuse_any(
        joined & (slot < 0),
        "outcome",
        lambda at: (
            f"{draws.shown(at, 'outcome')} is not a possible outcome of option {'AB'[option[at]]} "
            f"in {choices.place(row[at], with_file=True)}"
        ),
    )
    key = combined([row + 1, np.unique(number, return_inverse=True)[1]])
    key[~joined] = -1 - np.flatnonzero(~joined)
    refuse_repeats(draws, key, "draw", lambda first: f"this choice has a draw with that number in {first}")
    order = np.argsort(key, kind="stable")[np.count_nonzero(~joined) :]
    # Counts that the table gives must agree with the draws, which shows whether any is missing.
    unsure = order[(sampled & np.isnan(options.counts).any((1, 2)))[row[order]]]
    person = choices.labels("participant").codes[row[unsure]]
    _refuse_gaps(draws, unsure, row[unsure], number[unsure].astype(np.intp), person)
    return Draws(row[order], option[order], slot[order]).compact()

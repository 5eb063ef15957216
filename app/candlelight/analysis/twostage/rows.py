"""Which choices a fit uses."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Union, get_args

import numpy as np

from candlelight.core.choices import Bools, Choices, Draws, Ints, Labels, Mode
from candlelight.core.errors import InvalidInput, NotEnoughData
from candlelight.core.tables.rounds import Rounds, ranges

if TYPE_CHECKING:
    from candlelight.files.table import Source

ChoiceTable = Union[Choices, "Source"]

SLOTS_PER_CHUNK = 20_000
NO_ORDER = "the order of the draws is not recorded"
NOTHING_SHOWN = "an option had shown nothing yet"


def as_choices(table: ChoiceTable, mode: Mode | None = None, *, answered: bool = True) -> Choices:
    """`table`, read if it is a path or a data frame.

    `mode` is that of a table with no such column. Unless it must be `answered`, it needs no choices.
    """
    if isinstance(table, Choices):
        return table
    from candlelight.files.answers import kinds_in, read_modelled  # these load polars
    from candlelight.files.unanswered import read_unanswered

    if answered or mode == "feedback" or kinds_in(table, ("choices", "rounds"), mode=mode) == ["rounds"]:
        return read_modelled(table, mode=mode)
    return read_unanswered(table, mode)


def rows_per_chunk(choices: Choices) -> int:
    """As many as stay in the processor's cache."""
    return max(64, SLOTS_PER_CHUNK // choices.outcomes.shape[2])


def take(choices: Choices, rows: Ints, with_draws: bool) -> Choices:
    """These rows, in any order and any number of times."""
    draws = choices.draws if with_draws else None
    if draws is not None:
        sought = rows.astype(draws.row.dtype)  # or else NumPy would convert all the draws
        first = np.searchsorted(draws.row, sought)
        lengths = np.searchsorted(draws.row, sought, "right") - first
        own = ranges(first, lengths)
        draws = Draws(np.repeat(np.arange(len(rows)), lengths), draws.option[own], draws.slot[own])
    return choices.pick(rows, draws)


def by_participant(choices: Choices) -> Iterator[Choices]:
    """Each participant's rows, in time that grows with the table and not with their number."""
    codes = choices.participant.codes
    parts = np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes)))
    for name, rows in zip(choices.participant.names, parts, strict=False):
        if len(rows):
            yield replace(
                take(choices, rows, True), participant=Labels(np.zeros(len(rows), np.intp), (name,))
            )


def unsampled(choices: Choices) -> Bools:
    """Choices from experience in which an option was neither described nor drawn from."""
    slots = choices.counts.shape[2]
    drawn = choices.counts.reshape(-1, slots) @ np.ones(slots) > 0
    if choices.stated is not None:
        drawn |= choices.stated.ravel()
    blind: Bools = choices.experience & ~(drawn[0::2] & drawn[1::2])
    return blind


def unordered(choices: Choices) -> Bools:
    """Choices whose draws were not recorded one by one."""
    missing = np.full(len(choices), not isinstance(choices, Rounds))
    if choices.draws is not None:
        missing[choices.draws.row] = False
    return missing


def within(choices: Choices, study: str | None, arm: str | None) -> Bools:
    """The rows of that study and arm. None stands for all."""
    keep = np.ones(len(choices), dtype=bool)
    for noun, plural, labels, name in (
        ("study", "studies", choices.study, study),
        ("arm", "arms", choices.arm, arm),
    ):
        if name is None:
            continue
        if not labels.equals(name).any():
            names = ", ".join(filter(None, labels.present()))
            known = f"Its {plural} are: {names}." if names else f"It names no {plural}."
            raise InvalidInput(f"The table has no {noun} {name!r}. {known}")
        keep &= labels.equals(name)
    return keep


def in_mode(choices: Choices, mode: Mode) -> Bools:
    if mode not in get_args(Mode):
        raise InvalidInput(f"There is no mode {mode!r}. Choose from: {', '.join(get_args(Mode))}.")
    if not (rows := choices.mode.equals(mode)).any():
        instead = " These are rounds, whose mode is feedback." * isinstance(choices, Rounds)
        raise NotEnoughData(f"There are no choices from {mode}.{instead}")
    return rows


def learning_mode(choices: Choices) -> Mode:
    """The mode in which the people of this table learn from outcomes."""
    return "feedback" if isinstance(choices, Rounds) else "experience"


def select(
    choices: Choices,
    study: str | None,
    arm: str | None,
    mode: Mode | None,
    needs_order: bool,
    has_start: bool = False,
) -> tuple[Choices, Mode, dict[str, int]]:
    """The rows to fit, their mode, and how many of that study, arm and mode were left out, by reason."""
    keep = within(choices, study, arm)
    mode = mode or (learning_mode(choices) if (keep & choices.experience).any() else "description")
    keep &= in_mode(choices, mode)
    place = f"choices from {mode}" + (f" in study {study!r}" if study is not None else "")
    place += f" in arm {arm!r}" if arm is not None else ""
    if not keep.any():
        raise NotEnoughData(f"There are no {place}.")

    rows, left_out = choices.where(keep), dict[str, int]()
    if mode == "experience":
        faults = {"an option was never sampled": unsampled(rows)}
        if needs_order:
            faults[NO_ORDER] = unordered(rows)
        rows = leave_out(rows, faults, left_out, place)
    elif mode == "feedback" and not has_start:
        rows = leave_out(rows, {NOTHING_SHOWN: unsampled(rows)}, left_out, place)
    return rows, mode, left_out


def leave_out(choices: Choices, faults: Mapping[str, Bools], left_out: dict[str, int], place: str) -> Choices:
    """The rows with none of these faults. The others are counted in `left_out`, each under its first."""
    keep = np.ones(len(choices), dtype=bool)
    for reason, faulty in faults.items():
        if count := int(np.count_nonzero(keep & faulty)):
            left_out[reason] = count
            keep &= ~faulty
        if not keep.any():
            advice = " Give a table of draws too." if reason == NO_ORDER else ""
            raise NotEnoughData(f"None of the {place} can be used: {reason}.{advice}")
    return choices.where(keep)

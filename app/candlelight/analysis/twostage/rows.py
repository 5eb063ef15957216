"""Which choices a fit uses, and how a long table is cut into pieces that stay in the processor's cache."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from candlelight.core.choices import Bools, Choices, Draws, Labels, Mode
from candlelight.core.errors import InvalidInput, NotEnoughData

SLOTS_PER_CHUNK = 20_000
NO_ORDER = "the order of the draws is not recorded"


def chunks(choices: Choices) -> Iterator[tuple[slice, Choices]]:
    size = max(64, SLOTS_PER_CHUNK // choices.outcomes.shape[2])
    if 0 < len(choices) <= size:
        yield slice(None), choices
        return
    for start in range(0, len(choices), size):
        rows = slice(start, start + size)
        yield rows, _section(choices, rows)


def by_participant(choices: Choices) -> Iterator[Choices]:
    """Each participant's rows, in time that grows with the table and not with their number."""
    order = np.argsort(choices.participant.codes, kind="stable")
    draws = choices.draws
    if draws is not None:
        row = np.argsort(order)[draws.row]
        moved = np.argsort(row, kind="stable")
        draws = Draws(row[moved], draws.option[moved], draws.slot[moved])
    grouped = choices.pick(order, draws)
    sizes = np.bincount(choices.participant.codes)
    for name, size, stop in zip(choices.participant.names, sizes, np.cumsum(sizes), strict=False):
        if size:
            own = _section(grouped, slice(stop - size, stop))
            yield replace(own, participant=Labels(np.zeros(size, np.intp), (name,)))


def _section(choices: Choices, rows: slice) -> Choices:
    draws = choices.draws
    if draws is not None:
        own = slice(*np.searchsorted(draws.row, [rows.start, rows.stop]))
        draws = Draws(draws.row[own] - rows.start, draws.option[own], draws.slot[own])
    return choices.pick(rows, draws)


def unsampled(choices: Choices) -> Bools:
    """Choices from experience in which an option was never drawn from."""
    slots = choices.counts.shape[2]
    drawn = choices.counts.reshape(-1, slots) @ np.ones(slots) > 0
    blind: Bools = choices.experience & ~(drawn[0::2] & drawn[1::2])
    return blind


def unordered(choices: Choices) -> Bools:
    """Choices whose draws were not recorded one by one."""
    missing = np.ones(len(choices), dtype=bool)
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


def select(
    choices: Choices, study: str | None, arm: str | None, mode: Mode | None, needs_order: bool
) -> tuple[Choices, Mode, dict[str, int]]:
    """The rows to fit, their mode, and how many of that study, arm and mode were left out, by reason."""
    if mode not in (None, "description", "experience"):
        raise InvalidInput(f"There is no mode {mode!r}. Choose from: description, experience.")
    keep = within(choices, study, arm)
    mode = mode or ("experience" if (keep & choices.experience).any() else "description")
    keep &= choices.experience == (mode == "experience")
    place = f"choices from {mode}" + (f" in study {study!r}" if study is not None else "")
    place += f" in arm {arm!r}" if arm is not None else ""
    if not keep.any():
        raise NotEnoughData(f"There are no {place}.")

    left_out = {}
    if mode == "experience":
        faults = {"an option was never sampled": unsampled(choices)}
        if needs_order:
            faults[NO_ORDER] = unordered(choices)
        for reason, faulty in faults.items():
            if count := int(np.count_nonzero(keep & faulty)):
                left_out[reason] = count
                keep &= ~faulty
            if not keep.any():
                advice = " Give a table of draws too." if reason == NO_ORDER else ""
                raise NotEnoughData(f"None of the {place} can be used: {reason}.{advice}")
    return choices.where(keep), mode, left_out

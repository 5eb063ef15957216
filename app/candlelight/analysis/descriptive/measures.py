"""The descriptive measures of each choice. NaN marks a choice to which a measure does not apply."""

from dataclasses import replace

import numpy as np

from candlelight.analysis.twostage.rows import unsampled
from candlelight.core.choices import NOISE, Bools, Choices, Draws, Floats, Ints, Labels

RARE = 0.2  # the highest probability that a rare outcome may have
ROWS_AT_ONCE = 5000  # since sorting their draws takes some 60 bytes for each
PROBLEM_TYPES = ("risky against safe", "risky against risky", "safe against safe")


def with_true_problems(choices: Choices) -> Choices:
    """A description of draws takes the options that they came from, out of a row that sampled its problem.

    Judged by its sample, it would lose the very trials in which the rare outcome went unseen, and the gap
    would show the sampling error that yoking is meant to remove. With no such row, probabilities are unknown.
    """
    if choices.describes_draws is None or not choices.describes_draws.any():
        return choices
    problem = choices.problem_numbers()
    sampled_in = np.full(problem.max() + 1, -1)
    sampled_in[problem[choices.experience]] = np.flatnonzero(choices.experience)
    source = np.where(choices.describes_draws, sampled_in[problem], np.arange(len(choices)))
    unknown = source < 0
    for shown in np.moveaxis(choices.outcomes, 2, 0):  # a later version may give the name to another problem
        possible = (choices.outcomes[source] == shown[:, :, None]).any(axis=2) | np.isnan(shown)
        unknown |= ~possible.all(axis=1)
    source[unknown] = np.flatnonzero(unknown)
    probabilities = choices.probabilities[source]
    probabilities[unknown] = np.nan
    return replace(choices, outcomes=choices.outcomes[source], probabilities=probabilities)


def _risky(choices: Choices) -> Bools:
    """(rows, 2): whether each option has more than one outcome."""
    risky: Bools = (~np.isnan(choices.outcomes)).sum(axis=2) > 1
    return risky


def problem_types(choices: Choices) -> Labels:
    return Labels(np.array([2, 0, 1])[_risky(choices).sum(axis=1)], PROBLEM_TYPES)


def _only(applies: Bools, values: Floats | Bools) -> Floats:
    return np.where(applies, values, np.nan)


def _ratio(above: Floats, below: Floats | Ints) -> Floats:
    return above / np.where(below > 0, below, np.nan)


def rare_outcome(choices: Choices) -> tuple[Bools, Ints, Ints]:
    """Whether each problem has a rare outcome, and its option and slot."""
    chances = np.where(np.isnan(choices.outcomes), np.inf, choices.probabilities).reshape(len(choices), -1)
    least = chances.min(axis=1)  # NaN where probabilities were not given
    alone = (chances <= least[:, None] + NOISE).sum(axis=1) == 1
    option, slot = np.divmod(chances.argmin(axis=1), choices.outcomes.shape[2])
    return alone & (least <= RARE + NOISE), option, slot


def _switch_rate(draws: Draws, rows: int) -> Floats:
    follows = draws.row[1:] == draws.row[:-1]
    switched = follows & (draws.option[1:] != draws.option[:-1])
    switches = np.bincount(draws.row[1:][switched], minlength=rows).astype(float)
    return _ratio(switches, np.bincount(draws.row, minlength=rows) - 1)


def _by_order(draws: Draws, shape: tuple[int, ...]) -> tuple[Floats, Floats, Floats]:
    """Each choice's switch rate, and its counts in the earlier and in the later half of its draws."""
    switch_rate, earlier, later = np.empty(shape[0]), np.empty(shape), np.empty(shape)
    for first in range(0, shape[0], ROWS_AT_ONCE):
        rows = slice(first, first + ROWS_AT_ONCE)
        own = slice(*np.searchsorted(draws.row, np.array([rows.start, rows.stop], draws.row.dtype)))
        part, size = Draws(draws.row[own] - first, draws.option[own], draws.slot[own]), earlier[rows].shape
        early = part.in_earlier_half()
        earlier[rows], later[rows] = part.tally(size, early), part.tally(size, 1 - early)
        switch_rate[rows] = _switch_rate(part, size[0])
    return switch_rate, earlier, later


def measures_of(choices: Choices) -> dict[str, Floats]:
    """By name, a value for each choice. Those that apply to both modes end in the mode's name."""
    rows = np.arange(len(choices))
    listed = ~np.isnan(choices.outcomes)
    draws = choices.counts.sum(axis=2)
    sampled = choices.experience & (draws.sum(axis=1) > 0)
    counted = sampled if choices.uncounted is None else sampled & ~choices.uncounted
    risky, drawable = _risky(choices), choices.sampled_options
    # Beside a sampled option, a described one's probabilities take the place of a sample.
    stated = np.zeros((len(choices), 2), bool) if choices.stated is None else choices.stated
    told, mixed = np.where(stated[..., None], choices.probabilities, 0.0), stated[:, 0] | stated[:, 1]
    one_risky = counted & ~mixed & (risky.sum(axis=1) == 1)
    has_rare, option, slot = rare_outcome(choices)
    has_rare &= ~stated[rows, option]
    rare_count = choices.counts[rows, option, slot]
    rare_share = _ratio(rare_count, draws[rows, option])
    found = {
        "draws": _only(counted, draws.sum(axis=1)),
        "draws_a": _only(counted & drawable[:, 0], draws[:, 0]),
        "draws_b": _only(counted & drawable[:, 1], draws[:, 1]),
        "draws_risky": _only(one_risky, (draws * risky).sum(axis=1)),
        "draws_safe": _only(one_risky, (draws * ~risky).sum(axis=1)),
        "never_seen": _only(sampled, (listed & (choices.counts + told == 0)).any(axis=(1, 2))),
        "rare_never_seen": _only(sampled & has_rare, rare_count == 0),
        "sampling_error": _only(sampled & has_rare, rare_share - choices.probabilities[rows, option, slot]),
        "higher_sample_mean": _only(sampled, choices.chose_higher(choices.counts + told)),
    }
    if choices.draws is not None:
        switch_rate, earlier, later = _by_order(choices.draws, choices.counts.shape)
        found["switch_rate"] = _only(~mixed, switch_rate)
        found["earlier_half"] = choices.chose_higher(earlier + told)
        found["later_half"] = choices.chose_higher(later + told)

    best, worst = slot == 0, slot == listed[rows, option].sum(axis=1) - 1
    chose_its_option = choices.chose_a == (option == 0)
    informed = ~unsampled(choices)
    in_both_modes = {
        "chose_a": _only(sampled | ~choices.experience, choices.chose_a),
        "higher_expected_value": _only(informed, choices.chose_higher(choices.probabilities)),
        "underweighting": _only(informed & has_rare & (best | worst), chose_its_option == worst),
    }
    for name, values in in_both_modes.items():
        found[f"{name}_description"] = _only(~choices.experience, values)
        found[f"{name}_experience"] = _only(choices.experience, values)
    return found

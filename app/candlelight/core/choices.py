"""A validated table of choices, as arrays."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Literal, Self

import numpy as np

from candlelight.core.columns import Bools, Floats, Ints, Labels, NamedColumns, OtherColumns
from candlelight.core.errors import NotEnoughData
from candlelight.core.wording import count, listing

__all__ = [
    "NEEDS_COUNTS",
    "NOISE",
    "WRITTEN_PROBLEM",
    "Bools",
    "Choices",
    "Draws",
    "Floats",
    "Ints",
    "Labels",
    "Mode",
    "arms_named",
]

Mode = Literal["description", "experience", "feedback"]
# The column that holds the file's own names, where some name covered several gambles and was numbered.
WRITTEN_PROBLEM = "problem_as_written"
NOISE = 1e-12  # differences below this, relative to the outcomes' size, are ties
NEEDS_COUNTS = (
    "relative frequencies but no numbers of draws. That is enough for the diffuse prior. The ignorance and "
    "Carnap priors also need how many times each option was drawn from (a_draws and b_draws), or the draws."
)


@dataclass(frozen=True)
class Draws:
    """Draws sorted by choice, then in the order drawn. Some choices may have none recorded."""

    row: Ints
    option: Ints  # 0 is A, 1 is B
    slot: Ints  # the outcome drawn is `outcomes[row, option, slot]`

    def compact(self) -> Self:
        """In a quarter of the memory. A table's limits keep the numbers within these types."""
        types: dict[str, Any] = {"row": np.int32, "option": np.int8, "slot": np.int8}
        return replace(self, **{name: getattr(self, name).astype(kind) for name, kind in types.items()})

    def positions(self) -> tuple[Ints, Ints]:
        """Each draw's place in its own option's sequence, from 0, and that sequence's length."""
        sequence = self.row * 2 + self.option
        order = np.argsort(sequence, kind="stable")
        lengths = np.bincount(sequence)
        place = np.empty_like(order)
        place[order] = np.arange(len(order)) - (np.cumsum(lengths) - lengths)[sequence[order]]
        return place, lengths[sequence]

    def in_earlier_half(self) -> Floats:
        """How much each draw counts in the earlier half of its option's: 1, 0, or 0.5 for a middle one."""
        place, length = self.positions()
        return np.clip(length / 2 - place, 0, 1)

    def tally(self, shape: tuple[int, ...], weights: Floats | None = None) -> Floats:
        """How often each outcome was drawn, in the `shape` of `Choices.counts`."""
        cell = np.ravel_multi_index((self.row, self.option, self.slot), shape)
        return np.bincount(cell, weights, math.prod(shape)).astype(float).reshape(shape)


@dataclass(frozen=True)
class Choices(NamedColumns):
    """A row per choice. `outcomes`, `probabilities` and `counts` have the shape (rows, 2 options, slots).

    An option's outcomes are distinct, best first, and padded with NaN. Padding has probability 0 and count 0.
    `probabilities` is NaN in real slots where the table gave none, which only experience allows.
    Rows are in the order of the file, whose other columns are reached by `column` and `numbers`.
    """

    participant: Labels
    study: Labels  # "" where the table has none, as for `arm` and `disclosed`
    arm: Labels
    problem: Labels
    disclosed: Labels
    experience: Bools
    chose_a: Bools
    outcomes: Floats
    probabilities: Floats
    counts: Floats
    draws: Draws | None = None
    # Rows whose description is of somebody's draws, so that their options are samples of the problem's.
    describes_draws: Bools | None = None
    others: OtherColumns = field(default_factory=OtherColumns)
    # Rows whose `counts` are relative frequencies, since the table does not say how many draws there were.
    uncounted: Bools | None = None
    # (rows, 2): in a choice from experience, an option that was described and could not be drawn from.
    stated: Bools | None = None

    @property
    def sampled_options(self) -> Bools:
        """(rows, 2): the options that people could know only from draws."""
        both = np.broadcast_to(self.experience[:, None], (len(self), 2))
        return both if self.stated is None else both & ~self.stated

    @property
    def mode(self) -> Labels:
        return Labels(self.experience.astype(np.intp), ("description", "experience"))

    @property
    def lacks_counts(self) -> bool:
        return self.uncounted is not None and bool(self.uncounted.any())

    def require_counts(self) -> None:
        """For whatever depends on the size of a sample, as every prior but the diffuse one does."""
        if self.lacks_counts:
            raise NotEnoughData(f"These choices have {NEEDS_COUNTS}")

    def chose_higher(self, weights: Floats) -> Floats:
        """1 where the option with the higher mean under these `weights` was chosen, else 0; NaN for ties."""
        outcomes, total = np.nan_to_num(self.outcomes), weights.sum(axis=2)
        means = np.einsum("ros,ros->ro", outcomes, weights) / np.where(total > 0, total, np.nan)
        lead = means[:, 0] - means[:, 1]
        return np.where(
            np.abs(lead) > NOISE * np.abs(outcomes).max(axis=(1, 2)), (lead > 0) == self.chose_a, np.nan
        )

    def __len__(self) -> int:
        return len(self.chose_a)

    def __repr__(self) -> str:
        people = count(len(self.participant.present()), "participant")
        draws = "" if self.draws is None else f"; {count(len(self.draws.row), 'draw')}"
        return f"<Choices: {len(self):,} by {people}, {self.experience.sum():,} from experience{draws}>"

    def _fixed(self) -> dict[str, Callable[[], Labels | Floats]]:
        texts: dict[str, Callable[[], Labels | Floats]] = {
            name: partial(getattr, self, name)
            for name in ("participant", "study", "arm", "problem", "disclosed", "mode")
        }
        texts["choice"] = lambda: Labels((~self.chose_a).astype(np.intp), ("A", "B"))
        return texts | {
            f"{side}_{part}{slot + 1}": partial(self._slot, values, option, slot)
            for option, side in enumerate("ab")
            for slot in range(self.outcomes.shape[2])
            for part, values in zip("xpn", (self.outcomes, self.probabilities, self.counts), strict=True)
        }

    def _slot(self, values: Floats, option: int, slot: int) -> Floats:
        return np.where(np.isnan(self.outcomes[:, option, slot]), np.nan, values[:, option, slot])

    def where(self, keep: Bools) -> Self:
        """The rows where `keep` is true, with their draws."""
        rows = np.flatnonzero(keep)
        if len(rows) == len(self):
            return self
        draws = self.draws
        if draws is not None:
            wanted = keep[draws.row]
            kept = slice(None) if wanted.all() else wanted  # a slice shares the options and slots
            place = np.cumsum(keep, dtype=draws.row.dtype) - 1
            draws = Draws(place[draws.row[kept]], draws.option[kept], draws.slot[kept])
        return self.pick(rows, draws)

    def pick(self, rows: slice | Ints, draws: Draws | None) -> Self:
        """These rows, with `draws` already numbered to match."""
        columns: dict[str, Any] = {
            # For an array of several dimensions, `take` is three times as fast as indexing.
            name: own.take(rows, axis=0)
            if isinstance(own, np.ndarray) and not isinstance(rows, slice)
            else own[rows]
            for name, own in vars(self).items()
            if name != "draws" and own is not None
        }
        return replace(self, **columns, draws=draws)

    def problem_numbers(self) -> Ints:
        """Each row's problem, from 0. One name in two studies is two problems."""
        keys = self.study.codes * len(self.problem.names) + self.problem.codes
        return np.unique(keys, return_inverse=True)[1]

    def arms_in(self, mode: Mode) -> list[str]:
        return self.arm[np.flatnonzero(self.mode.equals(mode))].present()


def arms_named(arms: Sequence[str]) -> str:
    """Two or more, by name while they are few."""
    return f"the arms {listing(f'“{arm}”' for arm in arms)}" if len(arms) <= 6 else count(len(arms), "arm")

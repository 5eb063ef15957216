"""The likelihood with a set of parameters for each person."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from candlelight.core.columns import Bools, Floats, Ints
from candlelight.fitting.chunks import Chunk, Linearised, divide
from candlelight.fitting.likelihood import Likelihood
from candlelight.fitting.protocols import Observations, Usage
from candlelight.fitting.space import Space

MOST_SETS = 8192  # people times `sets` in one part, since callers keep several numbers for each


@dataclass(frozen=True)
class PersonLikelihood:
    """Of some people. `several` holds copies of them, so that a small table spends less time on calls."""

    space: Space
    single: Chunk
    several: Chunk

    @classmethod
    def divide(
        cls,
        observations: Observations,
        likelihood: Likelihood,
        dtype: Any = np.float64,
        among: Bools | None = None,
        sets: int = 1,
    ) -> Iterator[Self]:
        """All participants, or those `among` them. `sets`, a power of 2, is the least evaluated at once."""
        space, person, keys = (
            replace(likelihood.space, by_row=True),
            likelihood.person,
            observations.grouping(),
        )
        usage, size = Usage(True, dtype), observations.rows_per_chunk * 8 // np.dtype(dtype).itemsize
        wanted = np.arange(len(person)) if among is None else np.flatnonzero(among[person])
        most_rows = max(1, MOST_SETS // sets * len(person) // len(likelihood.participants))
        for own in divide(person[wanted], min(size, most_rows)):
            given = observations, wanted[own], person[wanted[own]], keys, likelihood.designs, usage
            single = Chunk.of(*given)
            copies = min(sets, 2 ** max(0, (size // len(own)).bit_length() - 1))
            yield cls(space, single, single if copies == 1 else Chunk.of(*given, copies))

    @property
    def people(self) -> Ints:
        return self.single.people

    @np.errstate(all="ignore")
    def evaluate(self, points: Floats) -> tuple[Floats, Floats]:
        """Log-likelihoods (sets, people) and their gradients at `points` (coordinates, sets, people)."""
        count, sets, people = points.shape
        chunk = self.several if sets % self.several.copies == 0 else self.single
        heights, gradients = np.empty((sets, people)), np.empty(points.shape)
        for start in range(0, sets, chunk.copies):
            own = slice(start, start + chunk.copies)
            found = chunk.linearise(self.space, points[:, own].reshape(count, -1))
            terms = chunk.response(found.prediction.predicted)
            heights[own] = chunk.by_person(terms.log_likelihood).reshape(-1, people)
            sums = _by_person(chunk, np.multiply(found.slopes, terms.residual, out=found.slopes))
            if found.jacobian is not None:
                sums = np.einsum("qn,qkn->kn", sums, found.jacobian)
            gradients[:, own] = sums.reshape(count, -1, people)
        failed = ~np.isfinite(heights + gradients.sum(axis=0))
        heights[failed], gradients[:, failed] = -np.inf, 0.0
        return heights, gradients

    @np.errstate(all="ignore")
    def information(self, points: Floats) -> Floats:
        """Fisher's, (people, coordinates, coordinates), at `points` (coordinates, people)."""
        found: Linearised = self.single.linearise(self.space, points)
        weighted = found.slopes * self.single.response(found.prediction.predicted).variance
        total = np.empty((points.shape[1], len(weighted), len(weighted)))
        for index, slope in enumerate(found.slopes):
            total[:, index, index:] = total[:, index:, index] = _by_person(
                self.single, weighted[index:] * slope
            ).T
        if found.jacobian is not None:
            jacobian = found.jacobian.transpose(2, 0, 1)
            total = jacobian.transpose(0, 2, 1) @ total @ jacobian
        total[~np.isfinite(total).all(axis=(1, 2))] = 0.0
        return total


def _by_person(chunk: Chunk, by_row: Floats) -> Floats:
    """(parameters, people), summed also over the outputs of a prediction that has several."""
    sums = chunk.by_person(by_row)
    return sums if sums.ndim == 2 else sums.sum(axis=1)


def personal_values(likelihood: Likelihood, space: Space, points: Floats) -> dict[str, Floats]:
    """The free parameters, in the table's unit, at each person's mean covariates.

    `points` has a column for each person, or several such sets of columns side by side.
    """
    rows, sets = np.bincount(likelihood.person), points.shape[1] // len(likelihood.participants)
    means = {
        name: np.tile([np.bincount(likelihood.person, own) / rows for own in design], sets)
        for name, design in likelihood.designs.items()
    }
    values = space.in_unit(space.values(points, means)[0])
    return {name: values[name] for name in space.free}

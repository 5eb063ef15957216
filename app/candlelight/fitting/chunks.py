"""The rows of some people with their predictor, and the predictor's slopes by a space's coordinates."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np

from candlelight.core.columns import Floats, Ints
from candlelight.fitting.protocols import Observations, Prediction, Predictor, Response, Usage
from candlelight.fitting.space import Space
from candlelight.fitting.sparing import large_predictor

# Steps of finite differences, on the working scale. The second is larger, since it differences the first.
SLOPE_STEP, HESSIAN_STEP = 1e-6, 1e-4


@dataclass(frozen=True)
class Linearised:
    """A prediction with its derivatives. Those by the coordinates are `jacobian`' times `slopes`."""

    prediction: Prediction
    slopes: Floats
    jacobian: Floats | None  # None where `slopes` are by the coordinates already


@dataclass(frozen=True)
class Chunk:
    """Whole people, each perhaps in several copies, so that one call serves several sets of parameters."""

    predictor: Predictor
    response: Response
    rows: Ints  # in the table
    people: Ints  # among all participants
    copies: int
    designs: Mapping[str, Floats]
    dtype: Any
    # The rows form runs, each of one person. Copy k of person i is numbered k * people + i.
    run_starts: Ints
    run_lengths: Ints
    run_people: Ints
    runs_by_person: Ints
    first_runs: Ints

    @classmethod
    def of(
        cls,
        observations: Observations,
        rows: Ints,
        person: Ints,
        keys: Ints | None,
        designs: Mapping[str, Floats],
        usage: Usage,
        copies: int = 1,
    ) -> Self:
        """`rows` are sorted by `person`. `keys`, like `designs`, are for the whole table."""
        first = np.diff(person, prepend=-1) > 0
        people = person[first]
        person = (np.cumsum(first) - 1 + np.arange(copies)[:, None] * len(people)).ravel()
        rows = np.tile(rows, copies)
        if keys is not None:
            order = np.argsort(keys[rows], kind="stable")
            rows, person = rows[order], person[order]
        starts = np.flatnonzero(np.diff(person, prepend=-1))
        by_person = np.argsort(person[starts], kind="stable")
        build = partial(observations.predictor, rows, person, usage)
        # The large ones are those that hold copies of people, or every choice's history.
        predictor = large_predictor(build) if usage.by_row or keys is None else build()
        dtype = usage.dtype if predictor.analytic else np.float64
        return cls(
            predictor=predictor,
            response=observations.response(rows, Usage(usage.by_row, dtype, usage.workspace)),
            rows=rows,
            people=people,
            copies=copies,
            designs={name: design[:, rows].astype(dtype) for name, design in designs.items()},
            dtype=dtype,
            run_starts=starts,
            run_lengths=np.diff(starts, append=len(rows)),
            run_people=person[starts],
            runs_by_person=by_person,
            first_runs=np.flatnonzero(np.diff(person[starts][by_person], prepend=-1)),
        )

    def to_rows(self, by_person: Floats) -> Floats:
        return by_person.astype(self.dtype)[..., self.run_people].repeat(self.run_lengths, axis=-1)

    def by_person(self, by_row: Floats) -> Floats:
        """Sums along the last axis."""
        runs = np.add.reduceat(by_row, self.run_starts, axis=-1).astype(float)
        return np.add.reduceat(runs[..., self.runs_by_person], self.first_runs, axis=-1)

    def _values(self, space: Space, point: Floats) -> tuple[dict[str, Any], list[Any], dict[str, Any]]:
        """The result of `Space.values`, and the values as the predictor takes them."""
        if point.ndim == 1 or self.designs:
            values, rates = space.values(point if point.ndim == 1 else self.to_rows(point), self.designs)
            return values, rates, values
        values, rates = space.values(point)
        by_row = self.to_rows(np.array([values[name] for name in space.moving]))
        return values, rates, values | dict(zip(space.moving, by_row, strict=True))

    def predict(self, space: Space, point: Floats) -> Floats:
        """`point` is one for all, or has a column for each person."""
        return self.predictor(self._values(space, point)[2], ()).predicted

    def linearise(self, space: Space, point: Floats) -> Linearised:
        values, rates, given = self._values(space, point)
        prediction = self.predictor(given, tuple(space.moving) if self.predictor.analytic else ())
        if prediction.slopes is not None and not self.designs:
            return Linearised(prediction, prediction.slopes, space.jacobian(values, rates))
        slopes = np.zeros((len(space.names), *prediction.predicted.shape), self.dtype)
        if prediction.slopes is not None:
            for slope, index in zip(prediction.slopes, space.moving.values(), strict=True):
                slopes[index] += slope * rates[index]
        else:
            for index, name in enumerate(space.free):
                if space.parameters[name].multiplier and name not in space.tied.values():
                    slopes[index] = prediction.predicted  # its scale is the logarithm
                else:
                    moved, step = _moved(space, point, index, SLOPE_STEP)
                    slopes[index] = (self.predict(space, moved) - prediction.predicted) / step
        for name, design in self.designs.items():
            shape = (len(design), *[1] * (slopes.ndim - 2), -1)
            slopes[space.terms[name]] = slopes[space.free.index(name)] * design.reshape(shape)
        return Linearised(prediction, slopes, None)

    def hessian(self, space: Space, point: Floats, at_point: Linearised, weights: Floats) -> Floats:
        """The weighted sum of the rows' second derivatives by the coordinates. May overwrite `at_point`."""
        if at_point.prediction.hessian is not None and at_point.jacobian is not None:
            return at_point.jacobian.T @ at_point.prediction.hessian(weights) @ at_point.jacobian

        def gradient(own: Linearised) -> Floats:
            total: Floats = own.slopes.reshape(len(own.slopes), weights.size) @ weights.ravel()
            return total if own.jacobian is None else total @ own.jacobian

        base, rows = gradient(at_point), []
        for index in range(len(point)):
            moved, step = _moved(space, point, index, HESSIAN_STEP)
            rows.append((gradient(self.linearise(space, moved)) - base) / step)
        return np.reshape(rows, (len(point), len(point)))


def _moved(space: Space, point: Floats, index: int, step: float) -> tuple[Floats, float]:
    """A step along one coordinate, backwards if it would pass the limit."""
    if point.ndim == 1 and point[index] + step > space.limits[1][index]:
        step = -step
    moved = point.copy()
    moved[index] += step
    return moved, step


def divide(person: Ints, size: int) -> Iterator[Ints]:
    """The rows of whole people, sorted by person, in nearly equal parts of about `size` at most."""
    if not len(person):
        return
    order = np.argsort(person, kind="stable")
    ends = np.cumsum(np.bincount(person))
    parts = -(-len(person) // size)
    cuts = np.unique(ends[np.searchsorted(ends, np.arange(1, parts + 1) * len(person) // parts)])
    yield from np.split(order, cuts[:-1])

"""The likelihood of a model on prepared rows, with one set of parameters for everyone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from candlelight.core.columns import Floats, Ints
from candlelight.core.errors import InvalidInput
from candlelight.fitting.chunks import Chunk, divide
from candlelight.fitting.constraints import Constraints
from candlelight.fitting.formulas import Covariates
from candlelight.fitting.parameters import Floor
from candlelight.fitting.protocols import Observations, Usage, Workspace
from candlelight.fitting.space import Space

LARGE = 50_000  # rows, from which a search saves evaluations: see `sample`, and `climb`


@dataclass(frozen=True)
class Evaluation:
    """Derivatives are by the space's coordinates."""

    log_likelihood: float
    gradient: Floats
    expected: Floats  # Fisher's information
    observed: Floats | None  # minus the Hessian
    scores: Floats | None  # (participants, coordinates)


@dataclass(frozen=True)
class Likelihood:
    chunks: tuple[Chunk, ...]
    space: Space
    participants: tuple[str, ...]
    person: Ints  # each row's place among `participants`
    features: frozenset[str]
    designs: Mapping[str, Floats]  # the covariates of each varied parameter
    workspace: Workspace
    weights: Floats | None = None  # how often each row counts

    @classmethod
    def prepare(
        cls,
        observations: Observations,
        constraints: Constraints,
        covariates: Mapping[str, tuple[Covariates, Floats]],
    ) -> Self:
        """`covariates` holds, for each varied parameter, what `Covariates.of` gave."""
        codes, parameters = observations.participant.codes, observations.parameters
        person = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
        designs = {name: design for name, (_, design) in covariates.items()}
        usage, keys = Usage(by_row=bool(designs)), observations.grouping()
        # In a table of a few chunks, the calls for one more cost more than the cache saves.
        size = observations.rows_per_chunk * (1 if len(person) >= LARGE else 2)
        chunks = [
            Chunk.of(observations, rows, person[rows], keys, designs, usage) for rows in divide(person, size)
        ]
        features = frozenset[str]().union(*(chunk.predictor.features for chunk in chunks))
        used = tuple(name for name, parameter in parameters.items() if parameter.needs <= features)
        leaders = {constraints.tie.get(name, name) for name in used}
        designs = {name: design for name, design in designs.items() if name in leaders}
        chunks = [replace(chunk, designs={name: chunk.designs[name] for name in designs}) for chunk in chunks]
        space = Space(
            parameters=parameters,
            used=used,
            fixed=constraints.fix,
            tied=constraints.tie,
            varied={name: covariates[name][0] for name in designs},
            floors={name: floor for name, floor in _floors(chunks).items() if name in used},
            unit=observations.unit,
            by_row=usage.by_row,
        )
        space.check_floors()
        names = tuple(observations.participant.present())
        return cls(tuple(chunks), space, names, person, features, designs, usage.workspace)._calibrated()

    def _calibrated(self) -> Self:
        """With starts and units taken from the data, so that cents and pounds give one search."""
        parameters = dict(self.space.parameters)
        for name, scale in self.space.scales.items():
            if parameters[name].start in scale.ends:  # the working scale has no point there
                parameters[name] = replace(parameters[name], start=float(scale.value(-2.0)[0]))
                if scale.kind == "logit" and self.space.parameters[name].start != scale.origin:
                    parameters[name] = replace(parameters[name], start=float(scale.value(2.0)[0]))
        own = replace(self, space=replace(self.space, parameters=parameters))
        starts = own.with_multiplier({})
        if starts is None:
            raise InvalidInput("The model gives a value that is not finite at its parameters' starts.")
        parameters |= {name: replace(parameters[name], start=start) for name, start in starts.items()}
        space = replace(self.space, parameters=parameters)
        if plain := [name for name, scale in space.scales.items() if scale.kind == "identity"]:
            # The unit is the change that moves the log odds by about 1.
            information = np.diag(self.evaluate(space, space.point({})).expected) * 5 / self.size
            found = {name: float(information[space.free.index(name)]) for name in plain}
            sizes = {
                n: x**-0.5 if 1e-200 < x < 1e200 else abs(parameters[n].start) or 1.0
                for n, x in found.items()
            }
            space = replace(space, sizes=sizes)
        return replace(self, space=space)

    def with_multiplier(self, start: Mapping[str, float]) -> dict[str, float] | None:
        """`start`, with the multiplier at which answers are neither random nor certain. None if it fails."""
        space = self.space
        multipliers = [name for name in space.free if space.parameters[name].multiplier][:1]
        point = space.point({**start, **dict.fromkeys(multipliers, 1.0)})
        with np.errstate(all="ignore"):
            sizes = np.concatenate(
                [np.abs(chunk.predict(space, point)) for chunk in self.sample().chunks], axis=-1
            )
        typical = float(sizes.mean())
        if not np.isfinite(typical):
            return None
        found = {n: np.clip(1 / (typical or 1.0), *space.parameters[n].bounds).item() for n in multipliers}
        return {**start, **found}

    @property
    def size(self) -> int:
        return len(self.person)

    @property
    def is_large(self) -> bool:
        return self.size >= LARGE

    @property
    def perfect(self) -> float:
        """Above this log-likelihood every answer is predicted, and there is no optimum to find."""
        return -1e-3 if self.chunks[0].response.discrete else np.inf

    def sample(self) -> Self:
        """For a large table, the likelihood of every fifth chunk. Otherwise this one itself."""
        return replace(self, chunks=self.chunks[::5]) if self.is_large and self.chunks[1:] else self

    def weighted(self, weights: Floats) -> Self:
        """The likelihood in which each row counts `weights` times."""
        return replace(self, weights=weights)

    def _in_table_order(self, parts: list[Floats]) -> Floats:
        found = np.empty((*parts[0].shape[:-1], self.size))
        for chunk, part in zip(self.chunks, parts, strict=True):
            found[..., chunk.rows] = part
        return found

    @np.errstate(all="ignore")
    def predict(self, space: Space, point: Floats) -> Floats:
        return self._in_table_order([chunk.predict(space, point) for chunk in self.chunks])

    @np.errstate(all="ignore")
    def by_row(self, space: Space, point: Floats) -> Floats:
        """Each row's log-likelihood."""
        return self._in_table_order([c.response(c.predict(space, point)).log_likelihood for c in self.chunks])

    @np.errstate(all="ignore")  # far from the optimum a model may overflow, and that step is then refused
    def evaluate(
        self, space: Space, point: Floats, observed: bool = False, scores: bool = False
    ) -> Evaluation:
        count = len(point)
        total, gradient = 0.0, np.zeros(count)
        expected, curvature = np.zeros((count, count)), np.zeros((count, count))
        by_person = np.zeros((len(self.participants), count)) if scores else None
        for chunk in self.chunks:
            found = chunk.linearise(space, point)
            terms = chunk.response(found.prediction.predicted)
            height, residual, variance = terms.log_likelihood, terms.residual, terms.variance
            if self.weights is not None:
                weights = self.weights[chunk.rows]
                height, residual, variance = height * weights, residual * weights, variance * weights
            slopes = found.slopes.reshape(len(found.slopes), residual.size)
            jacobian = np.eye(count) if found.jacobian is None else found.jacobian
            total += float(height.sum())
            gradient += slopes @ residual.ravel() @ jacobian
            expected += jacobian.T @ ((slopes * variance.ravel()) @ slopes.T) @ jacobian
            if by_person is not None:
                own = chunk.by_person(found.slopes * residual)
                by_person[chunk.people] = own.sum(axis=tuple(range(1, own.ndim - 1))).T @ jacobian
            if observed and terms.observed is not None:
                own = terms.observed() * (1 if self.weights is None else self.weights[chunk.rows])
                surplus = np.einsum("abn,qbn->qan", own, found.slopes) - found.slopes * variance
                curvature -= jacobian.T @ (slopes @ surplus.reshape(slopes.shape).T) @ jacobian
            if observed:
                curvature += chunk.hessian(space, point, found, residual)
        if not np.isfinite(total + expected.sum() + curvature.sum()):
            total, gradient, expected, curvature = -np.inf, np.zeros(count), np.eye(count), 0 * np.eye(count)
        hessian = expected - (curvature + curvature.T) / 2 if observed else None
        return Evaluation(total, gradient, expected, hessian, by_person)


def _floors(chunks: list[Chunk]) -> dict[str, Floor]:
    found: dict[str, Floor] = {}
    for name, floor in (item for chunk in chunks for item in chunk.predictor.floors.items()):
        found[name] = (
            replace(floor, lines=np.vstack([found[name].lines, floor.lines])) if name in found else floor
        )
    return found

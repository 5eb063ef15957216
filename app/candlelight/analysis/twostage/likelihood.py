"""The logit likelihood of a model on prepared rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from candlelight.analysis.twostage.beliefs import Beliefs
from candlelight.analysis.twostage.distinct import distinct
from candlelight.analysis.twostage.model import NEUTRAL, Model, Predictor
from candlelight.analysis.twostage.rows import chunks
from candlelight.analysis.twostage.weighting import logistic
from candlelight.core.choices import Bools, Choices, Floats, Ints

# glibc returns NumPy's temporaries to the system after each evaluation, and taking them back costs a fit a
# sixth of its time. Once a block this large has been freed, it keeps up to twice as much (see mallopt(3)).
np.empty(8 << 20, np.uint8)


@dataclass(frozen=True)
class Evaluation:
    """Derivatives are by `Likelihood.names`."""

    log_likelihood: float
    gradient: Floats
    expected: Floats  # Fisher's information
    observed: Floats | None  # minus the Hessian
    scores: Floats | None  # (participants, parameters)


@dataclass(frozen=True)
class Chunk:
    predictor: Predictor
    participant: Ints
    chose_a: Bools
    row_of: Ints | None  # the predictor's row for each choice, where repeated problems share one

    def tally(self, weights: Floats | None) -> tuple[Floats, Floats]:
        """How often A, and how often either option, was chosen in each of the predictor's rows."""
        total = np.ones(len(self.chose_a)) if weights is None else weights[self.participant]
        if self.row_of is None:
            return total * self.chose_a, total
        return np.bincount(self.row_of, total * self.chose_a), np.bincount(self.row_of, total)  # type: ignore[return-value]

    def per_choice(self, values: Floats) -> Floats:
        return values if self.row_of is None else values.take(self.row_of, axis=-1)

    def add_by_participant(self, per_choice: Floats, totals: Floats) -> None:
        """Add (parameters, choices) into (participants, parameters)."""
        first = self.participant.min()
        sums = np.array([np.bincount(self.participant - first, row) for row in per_choice]).T
        totals[first : first + len(sums)] += sums


@dataclass(frozen=True)
class Likelihood:
    """Amounts count in multiples of `unit`, also for `sigma`, so cents and pounds give one search."""

    chunks: tuple[Chunk, ...]
    tallies: tuple[tuple[Floats, Floats], ...]
    names: tuple[str, ...]
    participants: tuple[str, ...]
    unit: float
    limits: Floats  # see `Content.limits`
    mixed: bool
    lowest: Mapping[str, float]

    @classmethod
    def prepare(cls, choices: Choices, model: Model, beliefs: Beliefs, by_person: bool = False) -> Self:
        present = np.bincount(choices.participant.codes) > 0
        participant = (np.cumsum(present) - 1)[choices.participant.codes]
        unit = typical_amount(choices)
        parts = []
        for rows, part in chunks(choices):
            chose_a, row_of = part.chose_a, None
            if not (by_person or part.experience.any()):
                part, row_of = _one_of_each(part)
            parts.append(
                Chunk(model.predictor(part, beliefs, unit, by_person), participant[rows], chose_a, row_of)
            )
        contents = [part.predictor.content for part in parts]
        found = set().union(*(content.parameters for content in contents))
        if any(content.gains for content in contents) and any(content.losses for content in contents):
            found.add("lambda")
        return cls(
            chunks=tuple(parts),
            tallies=tuple(part.tally(None) for part in parts),
            names=tuple(name for name in NEUTRAL if name in found - model.without),
            participants=tuple(choices.participant.present()),
            unit=unit,
            limits=np.concatenate([content.limits for content in contents]),
            mixed=any(content.mixed for content in contents),
            lowest=model.lowest,
        )

    @property
    def size(self) -> int:
        return sum(len(chunk.chose_a) for chunk in self.chunks)

    def weighted(self, weights: Floats) -> Self:
        """The likelihood in which each participant counts `weights` times."""
        return replace(self, tallies=tuple(chunk.tally(weights) for chunk in self.chunks))

    def log_odds(self, values: Mapping[str, float]) -> Floats:
        """Of choosing A, for each choice."""
        full = {**NEUTRAL, **values}
        return np.concatenate([chunk.per_choice(chunk.predictor(full, ()).log_odds) for chunk in self.chunks])

    def evaluate(
        self, values: Mapping[str, float], observed: bool = False, scores: bool = False
    ) -> Evaluation:
        full, count = {**NEUTRAL, **values}, len(self.names)
        total, gradient = 0.0, np.zeros(count)
        expected, curvature = np.zeros((count, count)), np.zeros((count, count))
        by_participant = np.zeros((len(self.participants), count)) if scores else None
        for chunk, (chose_a, chosen) in zip(self.chunks, self.tallies, strict=True):
            prediction = chunk.predictor(full, self.names)
            log_odds, slopes = prediction.log_odds, prediction.slopes
            height, residual, variance = _logit_terms(log_odds, chose_a, chosen)
            total += height
            gradient += slopes @ residual
            expected += (slopes * variance) @ slopes.T
            if observed:
                curvature += prediction.curvature(residual)
            if by_participant is not None:
                own = chunk.per_choice(slopes) * (chunk.chose_a - chunk.per_choice(logistic(log_odds)))
                chunk.add_by_participant(own, by_participant)
        hessian = expected - (curvature + curvature.T) / 2 if observed else None
        return Evaluation(total, gradient, expected, hessian, by_participant)

    def evaluate_people(self, values: Floats) -> tuple[float, Floats]:
        """The log-likelihood and its gradient at `values` (participants, parameters). Needs `by_person`."""
        total, gradient = 0.0, np.zeros_like(values)
        for chunk, tally in zip(self.chunks, self.tallies, strict=True):
            by_row = dict(zip(self.names, values.T.take(chunk.participant, axis=1), strict=True))
            prediction = chunk.predictor({**NEUTRAL, **by_row}, self.names)
            height, residual, _ = _logit_terms(prediction.log_odds, *tally)
            total += height
            chunk.add_by_participant(prediction.slopes * residual, gradient)
        return total, gradient


def _logit_terms(log_odds: Floats, chose_a: Floats, chosen: Floats) -> tuple[float, Floats, Floats]:
    """The log-likelihood, and by row its first derivative and minus its second, exact far into the tails."""
    odds = np.exp(-np.abs(log_odds))  # of the less likely option
    favoured = log_odds > 0
    surplus = chose_a - chosen * favoured  # choices of A beyond those of a person who never errs
    likelier = 1 / (1 + odds)
    errors = chosen * odds * likelier
    height = float(surplus @ log_odds - chosen @ np.log1p(odds))
    return height, surplus + errors * (2.0 * favoured - 1), errors * likelier


def typical_amount(choices: Choices) -> float:
    """The geometric mean of the sizes of the amounts other than 0."""
    sizes = np.abs(choices.outcomes.ravel())
    sizes = sizes[sizes > 0]
    return float(np.exp(np.log(sizes).mean())) if len(sizes) else 1.0


def _one_of_each(choices: Choices) -> tuple[Choices, Ints]:
    """The distinct described problems, and the place among them of each choice."""
    size = len(choices)
    examples, place = distinct(
        [*choices.outcomes.reshape(size, -1).T, *choices.probabilities.reshape(size, -1).T]
    )
    keep = np.zeros(size, dtype=bool)
    keep[examples] = True
    return choices.where(keep), (np.cumsum(keep) - 1)[examples][place]

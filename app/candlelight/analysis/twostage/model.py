"""What a choice model gives the estimator, and how models are found."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Protocol, Self

import numpy as np

from candlelight.analysis.twostage.beliefs import Beliefs
from candlelight.core.choices import Bools, Choices, Floats
from candlelight.core.discovery import collect
from candlelight.core.errors import InvalidInput

# Every parameter, in the order reported, with the value at which it has no effect.
NEUTRAL = {
    "alpha": 1.0,
    "lambda": 1.0,
    "delta_gain": 1.0,
    "gamma_gain": 1.0,
    "delta_loss": 1.0,
    "gamma_loss": 1.0,
    "sigma": 1.0,
    "c": 0.0,
    "phi": 1.0,
}
SYMBOLS = dict(zip(NEUTRAL, ("α", "λ", "δ⁺", "γ⁺", "δ⁻", "γ⁻", "σ", "c", "φ"), strict=True))
MEANINGS = {
    "alpha": "utility curvature",
    "lambda": "loss aversion",
    "delta_gain": "elevation of weights, gains",
    "gamma_gain": "sensitivity to probability, gains",
    "delta_loss": "elevation of weights, losses",
    "gamma_loss": "sensitivity to probability, losses",
    "sigma": "choice sensitivity",
    "c": "weight of the prior, in draws",
    "phi": "weight of earlier draws",
}
Value = float | Floats
Values = Mapping[str, Value]


@dataclass(frozen=True)
class Weighting:
    """A family of probability weighting functions."""

    parameters: tuple[str, ...]  # which of "delta" and "gamma" it has
    # (logit p, delta, gamma) -> w, and its derivatives by each of the three
    function: Callable[[Floats, Value, Value], tuple[Floats, Floats, Floats, Floats]]


@dataclass(frozen=True)
class Prediction:
    log_odds: Floats  # of choosing A
    slopes: Floats  # (parameters, rows): derivatives of the log odds
    # Given a number per row, the sum of that number times the row's matrix of second derivatives.
    curvature: Callable[[Floats], Floats]


@dataclass(frozen=True)
class Content:
    """What a set of rows holds, and so what it can tell about."""

    parameters: frozenset[str]  # those that some row depends on, `lambda` apart
    gains: bool
    losses: bool
    mixed: bool  # some choice sets a gain against a loss
    # Rows of (u, v): every believed probability is positive while c > -(u + phi * v) for each.
    limits: Floats

    @classmethod
    def of(cls, parameters: set[str], gains: Bools, losses: Bools, limits: Floats | None = None) -> Self:
        """`gains` and `losses` say which rows have any."""
        gain, loss, mixed = (bool(rows.any()) for rows in (gains, losses, gains & losses))
        return cls(frozenset(parameters), gain, loss, mixed, np.empty((0, 2)) if limits is None else limits)


class Predictor(Protocol):
    """A model applied to fixed rows."""

    @property
    def content(self) -> Content: ...

    def __call__(self, values: Values, by: Sequence[str]) -> Prediction:
        """Predict at `values`, which holds every name in `NEUTRAL`, with derivatives by the names in `by`."""


@dataclass(frozen=True)
class Model:
    title: str
    summary: str
    # (rows, stage one, the amount that counts as 1, whether parameters will differ by row)
    predictor: Callable[[Choices, Beliefs, float, bool], Predictor]
    weighting: Weighting | None = None
    without: frozenset[str] = frozenset()  # parameters held at their neutral value
    uses_prior: bool = True
    uses_order: bool = False  # needs the draws one by one, so it has no account of description
    lowest: Mapping[str, float] = field(default_factory=dict)  # where a parameter must stay above 0


@cache
def models() -> dict[str, Model]:
    found = collect("candlelight.analysis.models", "MODEL")
    return {name.replace("_", "-"): model for name, model in found.items()}


def find_model(name: str) -> Model:
    if name not in models():
        raise InvalidInput(f"There is no model {name!r}. Choose from: {', '.join(models())}.")
    return models()[name]

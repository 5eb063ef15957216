"""The result of one fit."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import TYPE_CHECKING, Any

import numpy as np

from candlelight.analysis.twostage.beliefs import Prior, Recency
from candlelight.core.choices import Floats, Mode
from candlelight.core.printable import Printable

if TYPE_CHECKING:
    from candlelight.core.document import Table

Z95 = 1.959963984540054
INTERNAL = {"internal": True}


class Result:
    """A frozen dataclass that converts to strict JSON."""

    def to_dict(self) -> dict[str, Any]:
        shown = (f.name for f in fields(self) if not f.metadata.get("internal"))  # type: ignore[arg-type]
        return {name: _plain(getattr(self, name)) for name in shown}


def _plain(value: object) -> object:
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [_plain(item) for item in value]
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


class Tabulated(Result, Printable):
    """A result that also prints as a table, and converts to a data frame."""

    def table(self) -> "Table":
        from candlelight.analysis.twostage.tables import tabulate

        return tabulate(self)


@dataclass(frozen=True)
class Estimate(Result):
    """`low` and `high` bound a 95% interval. They and `se` are None where a flag says why."""

    estimate: float
    se: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Flag(Result):
    code: str
    message: str
    parameters: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Fit(Tabulated):
    model: str
    study: str | None
    arm: str | None
    mode: Mode
    prior: Prior | None  # None, like `outcomes`, where the model has no stage one
    outcomes: str | None  # the rule used; "seen and known" where rows differ in what was disclosed
    recency: Recency | None
    n: int
    participants: int
    log_likelihood: float
    bic: float
    converged: bool
    clustered: bool  # otherwise the errors come from the Hessian alone, as for one person
    parameters: dict[str, Estimate]
    flags: tuple[Flag, ...]
    left_out: dict[str, int]  # choices, by reason
    c_floor: float | None  # the lowest c that these choices allow
    other_optima: tuple[float, ...]  # the log-likelihoods of lower optima that the search met
    participant_names: tuple[str, ...] = field(repr=False, metadata=INTERNAL)
    # In the order of `parameters`; meaningful for those that have a standard error.
    covariance: Floats = field(repr=False, compare=False, metadata=INTERNAL)
    # (participants, parameters): each person's pull on the estimates. It gives joint covariances.
    influence: Floats = field(repr=False, compare=False, metadata=INTERNAL)

    @property
    def estimates(self) -> dict[str, float]:
        return {name: parameter.estimate for name, parameter in self.parameters.items()}

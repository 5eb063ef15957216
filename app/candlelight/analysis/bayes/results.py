"""The result of a hierarchical fit."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from candlelight.analysis.models import Model
from candlelight.core.choices import Mode
from candlelight.core.records import INTERNAL, Record
from candlelight.documents.printable import Printable
from candlelight.fitting.hierarchical.trace import import_arviz
from candlelight.fitting.results import Flag

if TYPE_CHECKING:
    import xarray as xr

    from candlelight.documents.document import Table


@dataclass(frozen=True)
class Posterior(Record):
    """A posterior: its median, standard deviation and central 95%."""

    estimate: float
    sd: float
    low: float
    high: float
    above_zero: float  # the posterior probability
    r_hat: float | None  # None, like `ess`, if the chains never moved
    ess: float | None  # the lesser of the bulk and the tail effective sample size


@dataclass(frozen=True)
class ModeGroup(Record):
    """The people of one mode. Each dictionary ends in the names of the parameters."""

    n: int
    prior: str | None
    outcomes: str | None
    recency: str | None
    median: dict[str, Posterior]  # of the population
    spread: dict[str, Posterior]  # the standard deviation between people, on the working scale
    effects: dict[str, Posterior]  # of the covariates in `vary`
    people: dict[str, dict[str, Posterior]]
    left_out: dict[str, int]
    hyperpriors: dict[str, tuple[float, float, float]]  # the centre, width and spread of each


@dataclass(frozen=True)
class Diagnostics(Record):
    chains: int
    draws_per_chain: int
    warm_up: int
    divergences: int
    worst_r_hat: float | None  # over every quantity, each person's included
    least_ess: float | None
    converged: bool
    seconds: float = field(compare=False)


@dataclass(frozen=True, repr=False)
class Hierarchical(Record, Printable):
    model: str
    study: str | None
    seed: int
    groups: dict[Mode, ModeGroup]
    gap: dict[str, Posterior]  # between the population medians: experience minus description
    correlation: dict[str, Posterior]  # between a person's values in the two modes, where people gave both
    diagnostics: Diagnostics
    flags: tuple[Flag, ...]
    trace: "xr.DataTree" = field(compare=False, metadata=INTERNAL)  # every draw
    definition: Model = field(compare=False, metadata=INTERNAL)

    def to_arviz(self) -> Any:
        """The draws as ArviZ wants them: `InferenceData` before its version 1, then a `DataTree`."""
        arviz = import_arviz()
        return arviz.from_datatree(self.trace) if arviz.__version__.startswith("0.") else self.trace

    def table(self) -> "Table":
        from candlelight.analysis.twostage.printing import figures, text
        from candlelight.documents.document import Column, Table

        blocks = {f"{mode.capitalize()}, median": group.median for mode, group in self.groups.items()}
        blocks |= {f"{mode.capitalize()}, spread": group.spread for mode, group in self.groups.items()}
        blocks |= {f"{mode.capitalize()}, effect": group.effects for mode, group in self.groups.items()}
        blocks |= {"Gap": self.gap, "Correlation": self.correlation}
        return Table(
            name="population",
            title="Hierarchical model: the population",
            columns=[
                *text("Quantity", "Parameter"),
                *figures("Estimate", "SD", "Low", "High"),
                *text("R-hat"),
                Column(label="ESS", style="integer"),
            ],
            rows=[
                [block, name, s.estimate, s.sd, s.low, s.high, s.r_hat, s.ess]
                for block, summaries in blocks.items()
                for name, s in summaries.items()
            ],
            notes=[
                "Posterior medians; Low and High bound the central 95%. A spread is the standard deviation "
                "between people on the working scale. ESS is the effective sample size.",
                *(flag.message for flag in self.flags),
            ],
            grouped=True,
        )

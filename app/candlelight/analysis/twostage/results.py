"""The result of one fit."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from candlelight.analysis.models.beliefs import Prior, Recency, prior_title
from candlelight.analysis.models.equivalents import ValuationModel
from candlelight.analysis.twostage.prediction import (
    certainty_equivalents,
    choice_probabilities,
    simulate_choices,
)
from candlelight.analysis.twostage.rows import ChoiceTable
from candlelight.analysis.twostage.specification import Estimates, Specification
from candlelight.core.choices import Choices, Floats, Mode
from candlelight.core.errors import InvalidInput
from candlelight.core.records import INTERNAL, Record
from candlelight.core.wording import count, number
from candlelight.documents.printable import Printable
from candlelight.fitting.ascent import Optimum
from candlelight.fitting.likelihood import Likelihood
from candlelight.fitting.protocols import Observations
from candlelight.fitting.results import Estimate, Flag

if TYPE_CHECKING:
    from candlelight.documents.document import Table


@dataclass(frozen=True, repr=False)
class Fit(Record, Printable):
    model: str
    study: str | None
    arm: str | None
    mode: Mode
    prior: Prior | None  # None, like `outcomes`, where the model has no stage one
    outcomes: str | None  # the rule used; "seen and known" where rows differ in what was disclosed
    recency: Recency | None
    fix: dict[str, float]
    tie: dict[str, str]
    vary: dict[str, str]
    n: int
    participants: int
    free: int  # the number of values estimated, which BIC counts
    log_likelihood: float
    bic: float
    converged: bool
    clustered: bool  # otherwise the errors come from the Hessian alone, as for one person
    parameters: dict[str, Estimate]  # with those fixed or tied, then coefficients such as `gamma_gain:age`
    flags: tuple[Flag, ...]
    left_out: dict[str, int]  # choices, by reason
    c_floor: float | None  # the lowest c that these choices allow
    other_optima: tuple[float, ...]  # the log-likelihoods of lower optima that the search met
    participant_names: tuple[str, ...] = field(metadata=INTERNAL)
    # In the order of `parameters`; meaningful for those that have a standard error.
    covariance: Floats = field(compare=False, metadata=INTERNAL)
    # (participants, parameters): each person's influence on the estimates. It gives joint covariances.
    influence: Floats = field(compare=False, metadata=INTERNAL)
    specification: Specification = field(compare=False, metadata=INTERNAL)
    optimum: Optimum = field(compare=False, metadata=INTERNAL)
    likelihood: Likelihood | None = field(compare=False, metadata=INTERNAL)  # for a test of nested fits
    observations: Observations | None = field(compare=False, metadata=INTERNAL)

    @property
    def estimates(self) -> Estimates:
        found = {name: parameter.estimate for name, parameter in self.parameters.items()}
        return Estimates(found, self.specification, self.optimum.space)

    def without_rows(self) -> Self:
        """Far smaller, and enough for everything but a test of nested fits."""
        return replace(self, likelihood=None, observations=None)

    def predict(self, problems: ChoiceTable) -> Floats:
        """The chance of choosing A in each row of `problems`, a table of choices that needs no `choice`.

        Rows are taken to be of this fit's mode unless the table has the column `mode`. A fit to
        valuations gives each option's certainty equivalent instead.
        """
        valued = isinstance(self.specification.model, ValuationModel)
        return (certainty_equivalents if valued else choice_probabilities)(
            problems, self.estimates, mode=self.mode
        )

    def simulate(self, problems: ChoiceTable, seed: int = 0) -> Choices:
        """`problems`, as for `predict`, with choices drawn from this fit. The same `seed` gives the same."""
        if isinstance(self.specification.model, ValuationModel):
            raise InvalidInput("A fit to valuations simulates no choices. `predict` gives its equivalents.")
        return simulate_choices(problems, self.estimates, mode=self.mode, seed=seed)

    def table(self, called: Callable[[str], str] = str) -> "Table":
        """`called` gives the word for a parameter in the notes."""
        from candlelight.analysis.twostage.printing import constraint_notes, estimates_table, left_out_notes

        notes = [
            f"{count(self.n, self.specification.model.answer)} by {count(self.participants, 'participant')}. "
            f"Log-likelihood {number(self.log_likelihood)}, BIC {number(self.bic)}.",
            f"Errors {'are clustered by participant' if self.clustered else 'come from the Hessian'}. "
            "Low and High bound a 95% interval.",
            *constraint_notes(self.optimum.space, self.fix, self.tie, called),
            *left_out_notes(self.left_out),
            *(flag.message for flag in self.flags),
        ]
        model = self.specification.model
        return estimates_table("fit", f"{model.title}: {described(self)}", model, self.parameters, notes)


def described(fit: Any) -> str:
    """The settings of a pooled or a population fit, for its title."""
    settings = [
        fit.study and f"study {fit.study}",
        fit.arm and f"arm {fit.arm}",
        fit.mode,
        fit.prior and prior_title(fit.prior),
        fit.outcomes and f"{fit.outcomes} outcomes",
        fit.recency and f"recency {fit.recency}",
    ]
    return ", ".join(filter(None, settings))

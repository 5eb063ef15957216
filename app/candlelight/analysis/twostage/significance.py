"""The description-experience gap, the test of c, and Bayes factors."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Unpack

import numpy as np

from candlelight.analysis.twostage.estimation import Prepared, prepare
from candlelight.analysis.twostage.results import Fit
from candlelight.analysis.twostage.rows import ChoiceTable
from candlelight.analysis.twostage.specification import FitSettings
from candlelight.core.errors import InvalidInput, NotEnoughData
from candlelight.core.records import Record
from candlelight.core.wording import count, listing, number
from candlelight.documents.printable import Printable
from candlelight.fitting.nesting import RatioTest, ratio_test
from candlelight.fitting.results import Z95
from candlelight.fitting.search import hold
from candlelight.fitting.uncertainty import design_effect

if TYPE_CHECKING:
    from candlelight.documents.document import Table


@dataclass(frozen=True)
class Gap(Record):
    """One parameter. All from `se` on is None where either fit has no standard error for it."""

    description: float
    experience: float
    difference: float  # experience minus description
    depends_on_unit: bool  # true of sigma: its test changes between cents and pounds
    se: float | None = None
    low: float | None = None
    high: float | None = None
    z: float | None = None
    p: float | None = None


@dataclass(frozen=True, repr=False)
class GapTest(Record, Printable):
    parameters: dict[str, Gap]
    shared_participants: int  # who gave both kinds of choice

    def table(self) -> "Table":
        from candlelight.analysis.twostage.printing import P, Table, figures, text

        shared = f" {count(self.shared_participants, 'participant')} gave both kinds of choice."
        return Table(
            name="gap",
            title="The gap: experience minus description",
            columns=[*text("Parameter"), *figures("Description", "Experience", "Difference", "SE", "z"), P],
            rows=[
                [n, g.description, g.experience, g.difference, g.se, g.z, g.p]
                for n, g in self.parameters.items()
            ],
            notes=[
                f"Wald tests.{shared if self.shared_participants else ''}",
                "The test of sigma depends on the unit of the amounts.",
            ],
        )


@dataclass(frozen=True, repr=False)
class CTest(Record, Printable):
    """Whether c differs from 0. `statistic` is z, or the likelihood ratio divided by `design_effect`."""

    estimate: float
    method: Literal["wald", "likelihood-ratio"]
    one_sided: bool  # 0 is the lowest c that the choices allow
    statistic: float | None = None
    p: float | None = None
    design_effect: float | None = None
    undefined: str | None = None  # why there is no p

    def table(self) -> "Table":
        from candlelight.analysis.twostage.printing import P, Table, figures, text

        return Table(
            name="c-test",
            title="c against 0",
            columns=[*figures("Estimate"), *text("Test"), *figures("Statistic"), P],
            rows=[
                [
                    self.estimate,
                    self.method + (", one-sided" if self.one_sided else ""),
                    self.statistic,
                    self.p,
                ]
            ],
            notes=[self.undefined] if self.undefined else [],
        )


@dataclass(frozen=True)
class BayesFactor(Record):
    log10: float
    value: float | None  # None beyond 10^300 either way


@dataclass(frozen=True, repr=False)
class NestedTest(Printable, Record):
    """`f`, `df` and `p` are for the typical person. They are None where `undefined` says why."""

    restrictions: int
    f: float | None
    df: tuple[int, int] | None
    p: float | None
    undefined: str | None
    pooled: RatioTest  # of the pooled fits, which may differ where no person's parameters do

    def table(self) -> "Table":
        from candlelight.analysis.twostage.printing import P, Table, figures, text

        pooled = self.pooled
        return Table(
            name="nested-test",
            title="The fuller model against the restricted one",
            columns=[*text("Test"), *figures("F", "df1", "df2"), P],
            rows=[
                ["Of the typical person", self.f, *(self.df or (None, None)), self.p],
                ["Of the pooled fits", pooled.f, *pooled.df, pooled.p],
            ],
            notes=[
                "A small p speaks against the restricted model. The verdict is that for the typical person: "
                "where people differ, pooled fits can show a difference that none of them has.",
                *filter(None, [self.undefined]),
                f"The pooled test{', which is one-sided,' * pooled.one_sided} divides the likelihood ratio "
                f"of {number(pooled.likelihood_ratio, digits=2)} by a design effect of "
                f"{number(pooled.design_effect, digits=2)}, because a participant's choices are not "
                f"independent.",
            ],
        )


def normal_p(z: float) -> float:
    """Two-sided. `math.erfc` spares a plain fit the time that SciPy takes to load."""
    return math.erfc(abs(z) / math.sqrt(2))


def gap_test(description: Fit, experience: Fit) -> GapTest:
    """A Wald test of each parameter that both fits have. People in both contribute their joint covariance."""
    if (description.mode, experience.mode) != ("description", "experience"):
        raise InvalidInput("A gap test takes a fit to description, then a fit to experience.")
    if description.model != experience.model:
        raise InvalidInput("A gap test needs two fits of the same model.")
    everyone = dict.fromkeys(description.participant_names + experience.participant_names)
    place = {name: index for index, name in enumerate(everyone)}
    rows = [[place[name] for name in fit.participant_names] for fit in (description, experience)]
    gaps = {}
    for name, described in description.parameters.items():
        if (experienced := experience.parameters.get(name)) is None:
            continue
        difference = experienced.estimate - described.estimate
        influence = np.zeros(len(place))
        for fit, own, sign in zip((description, experience), rows, (-1, 1), strict=True):
            influence[own] += sign * fit.influence[:, list(fit.parameters).index(name)]
        se = math.sqrt(influence @ influence)
        test: tuple[float, ...] = ()
        if described.se and experienced.se and se > 1e-6 * described.se:
            test = (
                se,
                difference - Z95 * se,
                difference + Z95 * se,
                difference / se,
                normal_p(difference / se),
            )
        gaps[name] = Gap(described.estimate, experienced.estimate, difference, name == "sigma", *test)
    return GapTest(gaps, len(rows[0]) + len(rows[1]) - len(place))


def _require_same_choices(what: str, first: Fit, second: Fit) -> None:
    if (first.n, first.mode, first.participant_names) != (second.n, second.mode, second.participant_names):
        only_one = first.left_out.keys() ^ second.left_out.keys()
        advice = (
            f" Only one of them leaves out those in which {listing(sorted(only_one))}. Remove these rows "
            f"from the table first, or let the analysis `fit` test what is fixed, tied or varied."
        )
        sizes = f"{first.n:,} and {second.n:,} here"
        raise InvalidInput(f"{what} needs two fits to the same choices ({sizes}).{advice * bool(only_one)}")


def bayes_factor(first: Fit, second: Fit) -> BayesFactor:
    """How much better `first` predicts the choices than `second`, from their BICs."""
    _require_same_choices("A Bayes factor", first, second)
    log10 = (second.bic - first.bic) / 2 / math.log(10)
    return BayesFactor(log10, 10**log10 if abs(log10) < 300 else None)


def c_test(choices: ChoiceTable, **settings: Unpack[FitSettings]) -> CTest:
    """Wald's test; or, where 0 is the floor or c has no error, a cluster-adjusted likelihood ratio.

    `choices` and `settings` are as for `fit`.
    """
    return c_test_of(with_free_c(choices, settings))


def c_test_of(prepared: Prepared) -> CTest:
    """For a caller that also wants the fit, so that the search runs once. c must be among its parameters."""
    fit = prepared.fit()
    c, one_sided = fit.parameters["c"], fit.c_floor == 0
    if c.se and not one_sided:
        return CTest(c.estimate, "wald", False, c.estimate / c.se, normal_p(c.estimate / c.se))
    try:
        effect = design_effect(prepared.likelihood, prepared.optima[0], "c")
    except NotEnoughData as error:
        return CTest(c.estimate, "likelihood-ratio", one_sided, undefined=str(error))
    null = hold(prepared.likelihood, "c", 0.0, prepared.optima)
    statistic = max(0.0, 2 * (fit.log_likelihood - null.log_likelihood)) / effect
    p = normal_p(math.sqrt(statistic)) / (2 if one_sided else 1)
    return CTest(c.estimate, "likelihood-ratio", one_sided, statistic, p, effect)


def with_free_c(choices: ChoiceTable, settings: FitSettings) -> Prepared:
    """`prepare`, which refuses settings under which c is not estimated."""
    prepared = prepare(choices, **settings)
    if prepared.prior != "carnap":
        raise InvalidInput(
            "c is estimated only for choices from experience or with feedback, under the carnap prior."
        )
    space = prepared.likelihood.space
    if "c" in (*space.fixed, *space.tied, *space.varied):
        raise InvalidInput("This analysis needs one free c, and c is fixed, tied or varied here.")
    if "c" not in space.free:
        raise NotEnoughData("No option is believed to have more than one outcome, so c has no effect.")
    return prepared


def nested_test(restricted: Fit, full: Fit) -> NestedTest:
    """Tests `restricted` against `full`, of which it is a special case, for the typical person.

    Both are fits to the same choices. `restricted` may fix or tie more, vary less, or be a simpler model.
    """
    from candlelight.fitting.population.restrictions import wald_test  # a plain fit has no use for it

    _require_same_choices("A test of nested fits", restricted, full)
    if restricted.likelihood is None or full.likelihood is None or full.observations is None:
        raise InvalidInput("A test of nested fits needs two pooled fits, not those of one person.")
    both = (restricted.likelihood, restricted.optimum), (full.likelihood, full.optimum)
    pooled = ratio_test(*both)
    try:
        found = wald_test(*both, full.observations)
    except NotEnoughData as error:
        return NestedTest(pooled.restrictions, None, None, None, str(error), pooled)
    return NestedTest(pooled.restrictions, found.f, found.df, found.p, None, pooled)

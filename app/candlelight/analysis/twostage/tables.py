"""How results print. Apart from them, because a document's classes are slow to import."""

from collections.abc import Mapping
from functools import singledispatch

from candlelight.analysis.twostage.beliefs import prior_title
from candlelight.analysis.twostage.comparison import Comparison
from candlelight.analysis.twostage.individuals import Individuals
from candlelight.analysis.twostage.model import MEANINGS, find_model
from candlelight.analysis.twostage.profile import Profile
from candlelight.analysis.twostage.rates import ChoiceRates
from candlelight.analysis.twostage.resampling import Bootstrap
from candlelight.analysis.twostage.results import Estimate, Fit, Tabulated
from candlelight.analysis.twostage.significance import CTest, GapTest
from candlelight.core.document import Column, Table
from candlelight.core.wording import count, number

P = Column(label="p", style="p")


@singledispatch
def tabulate(result: Tabulated) -> Table:
    raise NotImplementedError(type(result))


def text(*labels: str) -> list[Column]:
    return [Column(label=label) for label in labels]


def figures(*labels: str) -> list[Column]:
    return [Column(label=label, style="general", digits=4) for label in labels]


def left_out_notes(left_out: Mapping[str, int]) -> list[str]:
    return [f"Left out: {count(n, 'choice')} in which {reason}." for reason, n in left_out.items()]


def _estimates(name: str, title: str, parameters: Mapping[str, Estimate], notes: list[str]) -> Table:
    return Table(
        name=name,
        title=title,
        columns=[*text("Parameter", "Meaning"), *figures("Estimate", "SE", "Low", "High")],
        rows=[[name, MEANINGS[name], p.estimate, p.se, p.low, p.high] for name, p in parameters.items()],
        notes=notes,
    )


@tabulate.register
def _fit(fit: Fit) -> Table:
    settings = [
        fit.study and f"study {fit.study}",
        fit.arm and f"arm {fit.arm}",
        fit.mode,
        fit.prior and prior_title(fit.prior),
        fit.outcomes and f"{fit.outcomes} outcomes",
        fit.recency and f"recency {fit.recency}",
    ]
    notes = [
        f"{count(fit.n, 'choice')} by {count(fit.participants, 'participant')}. "
        f"Log-likelihood {number(fit.log_likelihood)}, BIC {number(fit.bic)}.",
        f"Errors {'are clustered by participant' if fit.clustered else 'come from the Hessian'}. "
        "Low and High bound a 95% interval.",
        *left_out_notes(fit.left_out),
        *(flag.message for flag in fit.flags),
    ]
    title = f"{find_model(fit.model).title}: {', '.join(filter(None, settings))}"
    return _estimates("fit", title, fit.parameters, notes)


@tabulate.register
def _bootstrap(result: Bootstrap) -> Table:
    notes = [
        f"{count(result.replicates, 'replicate')} with seed {result.seed}; {result.failed} failed. "
        "Low and High are the 2.5th and 97.5th percentiles.",
        *(flag.message for flag in result.flags),
    ]
    return _estimates("bootstrap", "Bootstrap over participants", result.parameters, notes)


@tabulate.register
def _gap(test: GapTest) -> Table:
    shared = f" {count(test.shared_participants, 'participant')} gave both kinds of choice."
    return Table(
        name="gap",
        title="The gap: experience minus description",
        columns=[*text("Parameter"), *figures("Description", "Experience", "Difference", "SE", "z"), P],
        rows=[
            [n, g.description, g.experience, g.difference, g.se, g.z, g.p] for n, g in test.parameters.items()
        ],
        notes=[
            f"Wald tests.{shared if test.shared_participants else ''}",
            "The test of sigma depends on the unit of the amounts.",
        ],
    )


@tabulate.register
def _c_test(test: CTest) -> Table:
    return Table(
        name="c-test",
        title="c against 0",
        columns=[*figures("Estimate"), *text("Test"), *figures("Statistic"), P],
        rows=[
            [test.estimate, test.method + (", one-sided" if test.one_sided else ""), test.statistic, test.p]
        ],
        notes=[test.undefined] if test.undefined else [],
    )


@tabulate.register
def _profile(profile: Profile) -> Table:
    high = "no upper limit" if profile.high is None else number(profile.high)
    low = number(profile.low) + (" (its floor)" if profile.reaches_floor else "")
    return Table(
        name="profile",
        title=f"Profile of c: {number(profile.estimate)}, with a 95% interval from {low} to {high}",
        columns=[*text("c", "Log-likelihood", "Statistic", *profile.points[0].parameters)],
        rows=[[p.c, p.log_likelihood, p.statistic, *p.parameters.values()] for p in profile.points],
        notes=[
            f"The statistic is the likelihood ratio over a design effect of {number(profile.design_effect)}."
        ],
    )


@tabulate.register
def _individuals(result: Individuals) -> Table:
    return Table(
        name="individuals",
        title=f"A fit per participant: {result.mode}",
        columns=[
            *text("Participant", "N"),
            *figures("Log-likelihood", *result.summary),
            *text("Not identified"),
        ],
        rows=[
            [
                *(person, fit.n, fit.log_likelihood),
                *(fit.estimates.get(name) for name in result.summary),
                ", ".join(name for name in result.summary if name not in result.identified[person]),
            ]
            for person, fit in result.fits.items()
        ],
        notes=left_out_notes(result.left_out),
    )


@tabulate.register
def _comparison(result: Comparison) -> Table:
    labels = "Parameters", "Log-likelihood", "BIC", "ΔBIC", "Held out", "Behind best", "SE"
    return Table(
        name="comparison",
        title=f"Models of the same {count(result.n, 'choice')} from {result.mode}",
        columns=[*text("Model"), *(Column(label=label, digits=1) for label in labels)],
        rows=[
            [
                *(m.title, len(m.fit.parameters), m.fit.log_likelihood, m.fit.bic, m.delta_bic),
                *((held.log_likelihood, held.behind_best, held.se) if (held := m.held_out) else [None] * 3),
            ]
            for m in result.models
        ],
        notes=[
            f"Held out: the log-likelihood of participants left out of the fit, in {result.folds} folds.",
            *(f"{title} is left out. {reason}" for title, reason in result.skipped.items()),
            *left_out_notes(result.left_out),
        ][0 if result.folds else 1 :],
    )


@tabulate.register
def _rates(rates: ChoiceRates) -> Table:
    return Table(
        name="choice-rates",
        title=f"Share choosing A from {rates.mode}",
        columns=text("Study", "Problem", "N", "Predicted", "Observed"),
        rows=[[rate.study, rate.problem, rate.n, rate.predicted, rate.observed] for rate in rates.problems],
        notes=[f"Root mean squared error {number(rates.rmse)}, correlation {number(rates.correlation)}."],
    )

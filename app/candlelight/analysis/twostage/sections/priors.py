"""Stage one: which prior fits best, how much it weighs, and which outcomes people hold possible."""

from functools import partial
from typing import Any

import numpy as np

from candlelight.analysis import twostage
from candlelight.analysis.common import conditions
from candlelight.analysis.common.job import Job
from candlelight.analysis.twostage import OUTCOME_RULES, CTest, Fit, Profile, bayes_factor, charts
from candlelight.analysis.twostage.printing import for_a_report
from candlelight.analysis.twostage.profile import profile_of
from candlelight.analysis.twostage.rows import learning_mode
from candlelight.analysis.twostage.sections import cells, estimates
from candlelight.analysis.twostage.sections.cells import CHAPTER, PRIOR_NAMES
from candlelight.analysis.twostage.sections.fits import Fits, under_rules
from candlelight.analysis.twostage.significance import c_test_of, with_free_c
from candlelight.core.choices import Mode
from candlelight.core.parallel import spread_chunks
from candlelight.core.wording import listing, number, p_value
from candlelight.documents.document import Cell, Figure, Number, Section

PROFILE_TITLE = "How much does the prior weigh?"
WHY_APART = {  # by whether the test is one-sided
    True: "the interval is two-sided",
    False: "the likelihood is lopsided, which only the interval allows for",
}


def prior_section(fits: Fits) -> Section:
    title = "The priors by BIC"
    if len(fits.ranked) < 2:
        return cells.missing(
            "priors", title, "Priors are not ranked, as fewer than two of their fits converged."
        )
    best, *others = fits.ranked
    unranked = "".join(
        f" The fit with {PRIOR_NAMES[prior]} did not converge, and is not ranked."
        for prior, fit in fits.experience.items()
        if not fit.converged
    )
    factors = [bayes_factor(best, other) for other in others]
    against = " and ".join(
        f"{cells.factor_text(factor)} against {PRIOR_NAMES[str(other.prior)]}"
        for other, factor in zip(others, factors, strict=True)
    )
    curves = {"Ignorance: c = 2": twostage.belief_curves(2)}
    if fits.experience["carnap"].converged and (c := fits.experience["carnap"].parameters.get("c")):
        curves[f"Carnap: c = {number(c.estimate, digits=2)}"] = twostage.belief_curves(c.estimate)
    figure = Figure(
        name="beliefs",
        title="Beliefs against observed frequency",
        caption="For an option with two outcomes. Under the diffuse prior beliefs lie on the diagonal. A "
        "positive c pulls them towards a half, and the more so the fewer the draws.",
        spec=charts.beliefs(curves),
    )
    return Section(
        name="priors",
        chapter=CHAPTER,
        title=title,
        summary=f"Under the outcome rule “{best.outcomes}”, {PRIOR_NAMES[str(best.prior)]} has the lowest "
        f"BIC. Its Bayes factor is {against}.{unranked} {cells.BIC}",
        blocks=[figure],
        methods="Priors were compared by BIC, which counts choices as independent, and by the Bayes factor "
        "exp(ΔBIC/2).",
    )


def profiles(job: Job, mode: Mode | None = None, **settings: Any) -> conditions.Found:
    """The profile and test of c, in each condition and pooled. `settings` are those of a fit."""
    mode = mode or learning_mode(job.need_choices())

    def analyse(own: Job) -> conditions.Found:
        fitted: Any = settings | {"mode": mode}
        prepared = with_free_c(own.need_choices(), fitted)
        profile, test = profile_of(prepared, job.progress), c_test_of(prepared)
        section = profile_section(profile, test)
        section.left_out.extend(cells.left_out(prepared.left_out, f"the fits to {mode}"))
        return profile.to_dict() | {"test": test.to_dict()}, [section]

    whole, vary = analyse(job), settings.get("vary")
    choices = conditions.selected(job.need_choices(), mode=mode, **settings)
    return conditions.by_condition(analyse, job, choices, conditions.split(choices, vary), whole, vary)


def profile_section(profile: Profile, test: CTest | None) -> Section:
    low = number(profile.low, digits=2) + (
        " (the lowest that the data allow)" if profile.reaches_floor else ""
    )
    high = "upwards, with no upper limit" if profile.high is None else f"to {number(profile.high, digits=2)}"
    summary = (
        f"In the pooled fit, Carnap's c, the weight of the prior counted in draws, is "
        f"{number(profile.estimate, digits=2)}. Its 95% profile interval runs from {low} {high}."
    )
    methods = "The interval for c came from its profile likelihood, adjusted for clustering."
    if test and test.p is not None:
        how = "Wald test" if test.method == "wald" else "cluster-adjusted likelihood ratio test"
        how = f"{'one' if test.one_sided else 'two'}-sided {how}"
        summary += f" A {how} of c = 0 gives {p_value(test.p)}."
        if (test.p < 0.05) == (profile.low <= 0 and (profile.high is None or profile.high >= 0)):
            summary += f" The test and the interval disagree about 0 because {WHY_APART[test.one_sided]}."
        methods += f" A {how} compared c with 0."
    summary += " This describes the pooled fit, and is no verdict on the typical person."
    caption = "The interval holds every c where the curve lies below the dashed line."
    if others := [profile.model.symbol(name) for name in profile.trades_off]:
        caption += (
            f" The more the best {listing(others)} must change with c, the harder they are to tell from it."
        )
    figure = Figure(
        name="profile-of-c",
        title="Profile of c",
        caption=caption,
        spec=charts.profile(profile),
    )
    points = for_a_report(profile.table(), profile.model).model_copy(
        update={"folded": True, "title": "Points of the profile"}
    )
    return Section(
        name="profile",
        chapter=profile.model.title,
        title=PROFILE_TITLE,
        summary=summary,
        blocks=[figure, points],
        methods=methods,
    )


def _lowest_bic(best: Fit | None, pooled: Fits) -> str:
    factor = pooled.against_diffuse(best) if best else None
    if best is None or factor is None:
        return "The rules are not ranked, as the fits that this needs did not converge."
    if factor.log10 <= 0:
        return "The diffuse prior, under which only the outcomes that were drawn count, has the lowest BIC."
    return (
        f"The lowest BIC comes from {PRIOR_NAMES[str(best.prior)]} with the rule “{best.outcomes}”, "
        f"under which an option's possible outcomes are {cells.RULES[str(best.outcomes)]}. "
        f"Its Bayes factor against the diffuse prior is {cells.factor_text(factor)}. {cells.BIC}"
    )


def outcome_rules(job: Job, pooled: Fits, stage_one: dict[str, Any]) -> tuple[dict[str, Any], Section]:
    """The paper's Table 2, with every rule."""
    unstated = np.isnan(job.need_choices().probabilities).any()
    rules = [rule for rule in OUTCOME_RULES if not (unstated and rule == "context-published")]
    others = [rule for rule in rules if rule != pooled.experience["carnap"].outcomes]
    refits = spread_chunks(
        partial(under_rules, pooled, job.need_choices(), stage_one),
        [[rule] for rule in others],
        label="Fitting each outcome rule",
        progress=job.progress,
        executor=job.executor,
    )
    by_rule = dict.fromkeys(rules, pooled) | dict(zip(others, refits, strict=True))
    everything = [fits.experience[prior] for fits in by_rule.values() for prior in ("ignorance", "carnap")]
    diffuse = pooled.experience["diffuse"]
    best = min((fit for fit in everything if fit.converged), key=lambda fit: fit.bic, default=None)
    columns: dict[str, dict[str, Cell]] = {}
    for rule, fits in by_rule.items():
        shown = estimates.column(fits, fits.experience["carnap"], cells.parameters_of(everything))
        columns[rule] = {key: cell for key, cell in shown.items() if key not in ("Participants", "Choices")}
        for label, prior in (("BIC", "carnap"), ("BIC with the ignorance prior", "ignorance")):
            fit = fits.experience[prior]
            lowest = best is not None and fit.converged and fit.bic == best.bic
            columns[rule][label] = Number(value=fit.bic, strong=lowest)
    notes = [
        "Estimates for experience under Carnap's prior, with clustered standard errors.",
        estimates.NOTES[1],
        f"Bayes factors are against the diffuse prior, whose BIC is {number(diffuse.bic)} under any rule.",
        "The two published rules come nearest to Table 2 of Aydogan (2017); they are inferred from its "
        "numbers, and not stated in the paper.",
        *cells.flag_notes({rule: fits.experience["carnap"] for rule, fits in by_rule.items()}),
    ]
    summary = _lowest_bic(best, pooled)
    if best and not all(fit.converged for fit in everything):
        summary += " Fits that did not converge are not ranked."
    table = estimates.side_by_side("outcome-rules", "Estimates under each outcome rule", columns, notes)
    data = {str(rule): fits.to_dict() for rule, fits in by_rule.items()}
    title = "Rules for the outcomes that people hold possible"
    return data, Section(
        name="outcome-rules",
        chapter=CHAPTER,
        title=title,
        summary=summary,
        blocks=[table],
        left_out=["The rule “context-published”: it needs every true probability."] if unstated else [],
    )

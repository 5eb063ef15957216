"""The slower analyses: competing models, the bootstrap, and a fit per participant. Each is of one mode."""

from collections.abc import Callable
from functools import partial
from typing import Any

from candlelight.analysis import twostage
from candlelight.analysis.common import conditions
from candlelight.analysis.common.job import Job
from candlelight.analysis.models import find_model
from candlelight.analysis.twostage import charts
from candlelight.analysis.twostage.printing import for_a_report
from candlelight.analysis.twostage.rows import learning_mode
from candlelight.analysis.twostage.sections import cells
from candlelight.core.choices import Mode
from candlelight.core.errors import NotEnoughData
from candlelight.core.wording import count, listing, number
from candlelight.documents.document import Cell, Column, Figure, Number, Section, Table, Text

Part = tuple[dict[str, Any], Section]


def per_mode(
    part: Callable[..., Part], job: Job, mode: Mode | None = None, **settings: Any
) -> tuple[dict[str, Any], list[Section]]:
    """By condition, for the mode asked for or each that the data have. It fails only if every mode does."""

    def analyse(own: Job, mode: str) -> conditions.Found:
        data, section = part(own, mode=mode, **settings)
        return data, [section.model_copy(update={"chapter": CHAPTERS[part.__name__]})]

    choices = conditions.selected(job.need_choices(), **settings)
    data, sections = {}, []
    # With no such rows, the analysis itself says what the table lacks.
    present = [] if find_model(settings.get("model")).uses_order else choices.mode.present()
    vary = settings.get("vary")
    for each in [mode] if mode else present or [learning_mode(choices)]:
        own = conditions.selected(choices, mode=each)
        try:
            data[each], found = conditions.by_condition(
                partial(analyse, mode=each), job, own, conditions.split(own, vary), analyse(job, each), vary
            )
        except NotEnoughData as error:
            lacking = cells.missing(f"{part.__name__}-{each}", each.capitalize(), str(error))
            found = [lacking.model_copy(update={"chapter": CHAPTERS[part.__name__]})]
        sections += found
    if not data:
        raise NotEnoughData(" ".join(dict.fromkeys(section.summary for section in sections)))
    return data, sections


def comparison(job: Job, **settings: Any) -> Part:
    found = twostage.compare_models(
        job.need_choices(), progress=job.progress, executor=job.executor, **settings
    )
    ranked = sorted((m for m in found.models if m.fit.converged), key=lambda m: m.fit.bic)
    if len(ranked) < 2:
        raise NotEnoughData(
            f"Models of {found.mode} are not ranked, as fewer than two of their fits converged."
        )
    best, second = ranked[:2]
    summary = (
        f"Of the pooled fits, “{best.title}” has the lowest BIC, "
        f"{number(second.fit.bic - best.fit.bic, digits=1)} below that of “{second.title}”."
    )
    unranked = [f"“{m.title}”" for m in found.models if not m.fit.converged]
    methods = "Pooled fits of competing models to the same choices were described by BIC"
    columns = ["Model", "Parameters", *(Column(label=x, digits=1) for x in ("Log-likelihood", "BIC", "ΔBIC"))]
    rows: list[list[Cell]] = [
        [
            m.title,
            m.fit.free,
            m.fit.log_likelihood,
            Number(value=m.fit.bic, strong=m is best),
            m.fit.bic - best.fit.bic,
        ]
        for m in ranked
    ]
    notes = [cells.BIC, *(f"{title} is not compared. {why}" for title, why in found.skipped.items())]
    caption = "Further left is better. Large differences are compressed."
    if held := [(model, model.held_out) for model in ranked if model.held_out]:
        leader, score = min(held, key=lambda pair: pair[1].behind_best)
        unseen = "people" if found.over == "participants" else "problems"
        summary += (
            f" For {unseen} that it was not fitted to, “{leader.title}” has the highest log-likelihood, and "
            f"gets {number(score.accuracy, 'percent')} of the choices right."
        )
        methods += f", and by {found.folds}-fold cross-validation over {found.over} (seed {found.seed})"
        columns += [Column(label="Held-out deficit", digits=1), Column(label="Right", style="percent")]
        for row, (model, own) in zip(rows, held, strict=True):
            row += [Number(value=own.behind_best, se=own.se or None, strong=model is leader), own.accuracy]
        notes.append(
            f"The deficit is how far the log-likelihood of held-out {found.over} falls below the best "
            f"model's ({number(score.log_likelihood, digits=1)}), with its standard error."
        )
        caption += " Lines span one standard error each way."
    if unranked:
        summary += f" Not ranked, as the search did not converge: {listing(unranked)}."
        notes += [f"{title} did not converge, and is not ranked." for title in unranked]
    behind = {
        m.title: (m.fit.bic - best.fit.bic, (m.held_out.behind_best, m.held_out.se) if m.held_out else None)
        for m in ranked
    }
    name, title = f"comparison-{found.mode}", f"Pooled fits to the same {count(found.n, 'choice')}"
    return found.to_dict(), Section(
        name=name,
        title=f"Models of {found.mode}",
        summary=summary,
        blocks=[
            Figure(
                name=f"{name}-chart",
                title="Distance from the best",
                caption=caption,
                spec=charts.comparison(behind),
            ),
            Table(name=name, title=title, columns=columns, rows=rows, notes=notes),
        ],
        left_out=cells.left_out(found.left_out, "the comparison of models"),
        methods=f"{methods}.",
    )


def bootstrap(job: Job, *, replicates: int, seed: int, **settings: Any) -> Part:
    choices = job.need_choices()
    found = twostage.bootstrap(
        choices, replicates=replicates, seed=seed, progress=job.progress, executor=job.executor, **settings
    )
    fit = twostage.fit(choices, **settings)
    rows: list[list[Cell]] = [
        [
            found.model.heading(name),
            cells.interval_cell(own),
            cells.figure(own.se),
            cells.figure(fit.parameters[name].se),
        ]
        for name, own in found.parameters.items()
    ]
    ratios = [
        own.se / se for name, own in found.parameters.items() if own.se and (se := fit.parameters[name].se)
    ]
    summary = (
        f"The fit to {cells.fitted(fit.mode, fit.prior)} was repeated on {replicates:,} resamples of people."
    )
    if ratios:
        summary += (
            f" Its errors are {number(min(ratios), digits=2)} to {number(max(ratios), digits=2)} "
            "times the clustered ones. Where they differ much, trust the bootstrap's interval."
        )
    name = f"bootstrap-{fit.mode}"
    table = Table(
        name=name,
        title="Bootstrap intervals",
        columns=["Parameter", "Estimate", "Bootstrap SE", "Clustered SE"],
        rows=rows,
        notes=[
            "Intervals run from the 2.5th to the 97.5th percentile.",
            *(flag.message for flag in found.flags),
        ],
    )
    figure = Figure(
        name=f"{name}-chart",
        title="Estimates across the resamples",
        caption="The darker bars lie within the 95% interval. The most extreme 1% are not drawn.",
        spec=charts.bootstrap(found),
    )
    failed = [f"{count(found.failed, 'resample')} in the bootstrap of {fit.mode}: no convergence."]
    return found.to_dict(), Section(
        name=name,
        title=f"Bootstrap of {fit.mode}",
        summary=summary,
        blocks=[figure, table],
        left_out=cells.left_out(fit.left_out, f"the fits to {fit.mode}") + failed * bool(found.failed),
        methods=f"Bootstrap intervals came from {replicates:,} resamples of participants (seed {seed}).",
    )


def individuals(job: Job, **settings: Any) -> Part:
    found = twostage.fit_individuals(
        job.need_choices(), progress=job.progress, executor=job.executor, **settings
    )
    people, name = len(found.fits), f"individuals-{found.mode}"
    whole = sum(
        len(found.identified[person]) == len(fit.parameters) - len(fit.fix)
        for person, fit in found.fits.items()
    )
    summary = (
        f"Each of {count(people, 'participant')} got a fit of their own to "
        f"{cells.fitted(found.mode, next(iter(found.fits.values())).prior)}. "
        f"For {whole:,} of them, their choices pin down every parameter that they bear on."
    )
    estimated = {each: sum(each in fit.parameters for fit in found.fits.values()) for each in found.summary}
    if weak := [
        found.model.symbol(each) for each, s in found.summary.items() if s.identified < estimated[each] / 2
    ]:
        summary += f" Most estimates of {listing(weak)} are not identified."
    spreads = Table(
        name=f"{name}-spread",
        title="Spread across participants",
        columns=["Parameter", "Estimates", "Identified", "Lower quartile", "Median", "Upper quartile"],
        rows=[
            [
                found.model.heading(each),
                estimated[each],
                s.identified,
                *map(cells.figure, (s.lower_quartile, s.median, s.upper_quartile)),
            ]
            for each, s in found.summary.items()
        ],
        notes=["Quartiles are of all who have an estimate, identified or not."],
    )
    figure = Figure(
        name=f"{name}-chart",
        title="Each participant's estimates",
        caption=f"A point is a person, in order of estimate; a panel shows {charts.MAX_POINTS} at most. "
        "Large values are compressed.",
        spec=charts.individuals(found),
    )
    advice = "Noise spreads separate fits wider than people differ. The hierarchical model allows for that."
    return found.to_dict(), Section(
        name=name,
        title=f"Individuals under {found.mode}",
        summary=summary,
        blocks=[
            *(
                figure,
                spreads,
                for_a_report(found.table(), found.model).model_copy(update={"name": name, "folded": True}),
            ),
            Text(text=advice, tone="note"),
        ],
        left_out=cells.left_out(found.left_out, f"the fits to {found.mode}"),
        methods="The model was also fitted to each participant by maximum likelihood. A parameter counted as "
        "not identified if it lay at a bound, had no standard error, or had a very wide interval.",
    )


CHAPTERS = {"comparison": "Competing models", "bootstrap": "Bootstrap", "individuals": "Individuals"}

"""The sections that present a hierarchical fit."""

import numpy as np

from candlelight.analysis.bayes import Hierarchical, Posterior, charts
from candlelight.analysis.common import conditions
from candlelight.analysis.twostage.printing import for_a_report
from candlelight.analysis.twostage.sections import cells
from candlelight.core.choices import Choices, Mode
from candlelight.core.conditions import Condition
from candlelight.core.wording import count, listing, number
from candlelight.documents.document import Cell, Column, Fact, Figure, Number, Section, Table, Text


def compared(choices: Choices, vary: dict[str, str] | None = None) -> list[Condition]:
    """What gets a model of its own: each experience with the description that it is compared with."""
    parts = conditions.split(choices, vary)
    joined = []
    for one, other in conditions.pairs(choices, parts):
        sampled, described = parts[one].rows, parts[other].rows
        rows = np.union1d(sampled[choices.experience[sampled]], described[~choices.experience[described]])
        levels = parts[one].levels | {
            f"against description in {column}": level
            for column, level in parts[other].levels.items()
            if parts[one].levels.get(column) != level
        }
        joined.append(Condition(levels, rows, len(choices)))
    return joined or parts


def sections(found: Hierarchical) -> list[Section]:
    gap = [_gap(found)] if found.gap else []
    return [_population(found), *gap, *(_people(found, mode) for mode in found.groups), _convergence(found)]


def _interval(summary: Posterior | None) -> Number | None:
    return cells.figure(summary.estimate, low=summary.low, high=summary.high) if summary else None


def _names(found: Hierarchical) -> list[str]:
    return [
        name
        for name in found.definition.parameters
        if any(name in group.median for group in found.groups.values())
    ]


def _population(found: Hierarchical) -> Section:
    groups = found.groups
    table = Table(
        name="population",
        title="The typical person, and how much people differ",
        columns=[
            "Parameter",
            *(f"{mode.capitalize()}: {part}" for mode in groups for part in ("median", "spread")),
        ],
        rows=[
            [
                found.definition.heading(name),
                *(
                    _interval(part.get(name))
                    for group in groups.values()
                    for part in (group.median, group.spread)
                ),
            ]
            for name in _names(found)
        ],
        notes=[
            "Posterior medians with central 95% intervals. A spread is the standard deviation between people "
            "on the working scale. For a positive parameter that is the log: at 0.4, two thirds of them lie "
            "within a factor of 1.5 of the median."
        ],
    )
    sizes = listing(
        f"{count(group.n, 'choice')} by {count(len(group.people), 'participant')} from "
        f"{cells.fitted(mode, group.prior)}"
        for mode, group in groups.items()
    )
    study = f" in study {found.study}" if found.study else ""
    return Section(
        name="population",
        title="The population",
        summary=f"The model gives each person their own parameters, and was fitted{study} to {sizes}. "
        "Where people differ, their median is not what a pooled fit estimates.",
        blocks=[*(Text(text=flag.message, tone="warning") for flag in found.flags), table, *_effects(found)],
        left_out=[
            line
            for mode, group in groups.items()
            for line in cells.left_out(group.left_out, f"the fit to {mode}")
        ],
        methods=_methods(found),
    )


def _effects(found: Hierarchical) -> list[Table]:
    rows: list[list[Cell]] = [
        [mode.capitalize(), found.definition.label(name), _interval(effect), effect.above_zero]
        for mode, group in found.groups.items()
        for name, effect in group.effects.items()
    ]
    table = Table(
        name="effects",
        title="What the parameters depend on",
        columns=["Mode", "Effect", "Estimate", "Probability that it is positive"],
        rows=rows,
        notes=[
            "Posterior medians with central 95% intervals. An effect is added on the parameter's working "
            "scale. Its median above is the value at the first level of each category, with each number at 0."
        ],
        grouped=True,
    )
    return [table] if rows else []


def _methods(found: Hierarchical) -> str:
    priors = {name: own for group in found.groups.values() for name, own in group.hyperpriors.items()}
    stated = [
        f"{c:.3g}, {w:.3g} and {s:.3g} for {found.definition.symbol(n)}" for n, (c, w, s) in priors.items()
    ]
    run, believing = found.diagnostics, found.groups.get("experience") or found.groups.get("feedback")
    beliefs = ""
    if believing and believing.prior:
        recency = f" and the recency variant '{believing.recency}'" if believing.recency else ""
        beliefs = f"Beliefs followed {cells.PRIOR_NAMES[believing.prior]} with the outcome rule "
        beliefs += f"'{believing.outcomes}'{recency}. "
    return (
        f"{beliefs}Each participant's parameters were normal in the population on their working scale, which "
        "for a positive one is the log (c above its floor; under power utility, σ for amounts in multiples "
        "of their geometric mean). Medians had normal priors and spreads Rayleigh priors, whose centre, "
        f"width and modal spread were {'; '.join(stated)}. "
        + ("Correlations between a person's two modes had uniform priors. " if found.correlation else "")
        + f"The posterior was sampled with Hamiltonian Monte Carlo, moving the people and the population in "
        f"turn: {run.chains} chains of {count(run.draws_per_chain, 'draw')} after {run.warm_up:,} of "
        f"warm-up, seed {found.seed}."
    )


def _gap(found: Hierarchical) -> Section:
    gaps = {name: gap for name, gap in found.gap.items() if name != "sigma"}
    told = listing(
        f"{number(gap.estimate, digits=2)} for {found.definition.symbol(name)} "
        f"({number(gap.low, digits=2)} to {number(gap.high, digits=2)})"
        for name, gap in (gaps or found.gap).items()
    )
    summary = (
        f"Experience minus description, with its 95% posterior interval, is {told}. These intervals describe "
        "each parameter alone and do not allow for their number. The report gives the verdict on the gap."
    )
    if not found.diagnostics.converged:
        summary += " This is provisional, as the sampler's checks raised a doubt."
    within = ["Correlation within a person"] if found.correlation else []
    table = Table(
        name="posterior-gap",
        title="Experience minus description, for the typical person",
        columns=["Parameter", "Gap", Column(label="Probability that it is positive"), *within],
        rows=[
            [
                *(found.definition.heading(name), _interval(gap), gap.above_zero),
                *(_interval(found.correlation[name]) for _ in within),
            ]
            for name, gap in found.gap.items()
        ],
        notes=[
            "Posterior medians with central 95% intervals. The gap in σ depends on the unit of the amounts."
        ],
    )
    posterior = found.trace["posterior"].to_dataset()["gap"]
    figure = Figure(
        name="posterior-gap-chart",
        title="The posterior of the gap",
        caption="How probable each size of the gap is, given the choices. The dashed line marks no gap.",
        spec=charts.gap(
            {name: posterior.sel(gap_parameter=name).values.ravel() for name in gaps or found.gap},
            found.definition,
        ),
    )
    return Section(
        name="posterior-gap",
        title="The description-experience gap",
        summary=summary,
        blocks=[figure, table],
        headline=[
            Fact(
                label=f"Estimated gap in {found.definition.symbol(name)}",
                value=number(gap.estimate, digits=2),
                detail=f"95% posterior interval {number(gap.low, digits=2)} to {number(gap.high, digits=2)}; "
                f"not a test"
                + ("" if found.diagnostics.converged else "; provisional, as the chains are in doubt"),
            )
            for name, gap in gaps.items()
            if name.startswith("gamma") or found.definition.family is None
        ],
    )


def _people(found: Hierarchical, mode: Mode) -> Section:
    group, name = found.groups[mode], f"people-{mode}"
    figure = Figure(
        name=f"{name}-chart",
        title="Each participant's parameters",
        caption="A point is a person's posterior median, in order of size, and its line their 95% interval.",
        spec=charts.people(group, found.definition),
    )
    table = Table(
        name=name,
        title=f"Each participant under {mode}",
        columns=["Participant", *(found.definition.symbol(parameter) for parameter in group.median)],
        rows=[[person, *map(_interval, own.values())] for person, own in group.people.items()],
        notes=["Posterior medians with central 95% intervals."],
        folded=True,
    )
    return Section(
        name=name,
        title=f"Individuals under {mode}",
        summary="The less a person's own choices say, the more their estimates lean on the population's.",
        blocks=[figure, table],
    )


def _convergence(found: Hierarchical) -> Section:
    run = found.diagnostics
    verdict = "The chains passed every check" if run.converged else "The chains did not pass every check"
    return Section(
        name="convergence",
        title="Convergence",
        summary=f"{verdict}. The largest R-hat is {number(run.worst_r_hat)}, the least effective sample size "
        f"{number(run.least_ess, 'integer')}, and {count(run.divergences, 'transition')} diverged.",
        blocks=[
            for_a_report(found.table(), found.definition).model_copy(
                update={"name": "diagnostics", "title": "R-hat and ESS", "folded": True}
            )
        ],
        headline=[Fact(label="Chains", value="Converged" if run.converged else "In doubt")],
    )

"""The sections on power: for parameters, choice rates, rounds with feedback and Jeffrey's rule."""

import math
from collections.abc import Sequence
from itertools import groupby

from candlelight.analysis.models import Model
from candlelight.core.wording import count
from candlelight.documents.document import Block, Cell, Column, Fact, Figure, Number, Section, Table
from candlelight.rehearsal.power import Power
from candlelight.rehearsal.sections import charts
from candlelight.rehearsal.sections.phrases import how_many, interval, percent, rounded
from candlelight.rehearsal.study import Rehearsal

CHAPTER = "Power"
MOST_DRAWN = 12  # figures, one for each scenario and group
_CAPTION = (
    "Each point is a share of simulated studies, and its band the 95% Monte Carlo interval. "
    "The dashed lines mark the 5% level and the power wanted."
)
_NOTES = [
    "Brackets hold 95% Monte Carlo intervals. “No test” counts the studies that allowed none, which count as "
    "finding nothing.",
    "Needed counts everyone who starts. † marks a number that comes from large-sample theory.",
]
_GAP = "The true gap is the median under experience less that under description."
_LARGEST_GAP = (
    "The true gap is the largest difference between the medians of two conditions that are compared. "
    "Experience means sampling."
)


def sections(rehearsal: Rehearsal, model: Model) -> list[Section]:
    """One for each topic that the study has."""
    claims, rates, conduct, verdicts, paper = (
        [each for each in rehearsal.power if each.test.topic == topic]
        for topic in ("parameters", "rates", "feedback", "jeffrey", "paper")
    )
    return [
        *([_gap(rehearsal, claims, model)] if claims else []),
        *(
            _rates(rehearsal, each, beside_gap=bool(claims and _has_verdicts(rehearsal, claims[0])))
            for each in rates
        ),
        *([_feedback(rehearsal, conduct)] if conduct else []),
        *([_jeffrey(rehearsal, verdicts)] if verdicts else []),
        *([_paper(rehearsal, paper)] if paper else []),
    ]


def hardest(real: Sequence[Power]) -> Power:
    """The one that needs most participants."""
    return max(real, key=lambda each: each.needed.participants if each.needed else math.inf)


def _has_verdicts(rehearsal: Rehearsal, any_gap: Power) -> bool:
    return (any_gap.points[rehearsal.participants].undefined or 0) <= rehearsal.replications / 2


def _gap(rehearsal: Rehearsal, powers: Sequence[Power], model: Model) -> Section:
    any_gap, size = powers[0], count(rehearsal.participants, "participant")
    overall = sorted((each for each in powers if not each.test.scope), key=lambda each: not each.real)

    def meaning(each: Power) -> str:
        return model.label(each.test.parameter) if each.test.parameter else "in any parameter"

    blocks: list[Block] = [
        Table(
            name="gap-power",
            title=f"What the report claims, with {size}",
            columns=["Claim", "Meaning", "True gap", *_columns(rehearsal)],
            rows=[[e.test.title, meaning(e), e.difference, *_cells(rehearsal, e)] for e in overall],
            notes=[*_NOTES, _LARGEST_GAP if "feedback" in rehearsal.modes.values() else _GAP],
        ),
        _by_size("gap-power-by-size", overall),
    ]
    if len(any_gap.points) > 1:
        curves = {each.test.title: each for each in overall if each.real or each is any_gap}
        figure = Figure(
            name="gap-power-curves",
            title="Power against the number of participants",
            caption=f"The point at {rehearsal.participants:,} is simulated, and the others are projected. "
            f"The band is the 95% Monte Carlo interval. The dashed lines mark the 5% level and the power "
            f"wanted.",
            spec=charts.power_curves(curves, rehearsal.wanted_power, columns=3, width=245),
        )
        blocks.insert(0, figure)
    if apart := [each for each in powers if each.test.scope]:
        blocks.append(_scoped(rehearsal, "gap-power-by-contrast", "Each contrast", "Contrast", apart, True))
    tested = _has_verdicts(rehearsal, any_gap)
    label = "Power to claim any gap" if any_gap.real else "False claims of a gap"
    return Section(
        name="gap-power",
        chapter=CHAPTER,
        title="Finding the gap",
        summary="Power is the share of studies whose report claims a difference in the typical person's "
        "parameters. The report corrects for all the parameters and contrasts that it tests."
        if tested
        else f"With {size} and these problems, most studies allow no verdict on the parameters.",
        blocks=blocks,
        folded=not tested,
        headline=[_fact(rehearsal, label, any_gap), *_needed_fact(rehearsal, any_gap)] if tested else [],
        methods=_methods(rehearsal, "the population model's contrasts with Holm's correction")
        + (
            f" Other sizes were projected from studies of {rehearsal.projected_from:,}, by scaling each "
            "real effect's mean z score with the root of the size."
        )
        * (len(any_gap.points) > 1),
    )


def _rates(rehearsal: Rehearsal, each: Power, beside_gap: bool) -> Section:
    point = each.points[rehearsal.participants]
    advice = f" For {percent(rehearsal.wanted_power)} power, {how_many(rehearsal, each)}." * each.real
    figure = Figure(
        name="rates-power-curve",
        title="Power of the choice rates against the number of participants",
        caption=_CAPTION,
        spec=charts.power_curves({each.test.title: each}, rehearsal.wanted_power, columns=1, width=420),
    )
    facts = [_fact(rehearsal, "Power of the choice rates", each), *_needed_fact(rehearsal, each)]
    return Section(
        name="rates-power",
        chapter=CHAPTER,
        title="Choice rates",
        summary=f"In {percent(point.power.share)} of studies, the share who choose A differs between "
        f"conditions in some problem.{advice} Rates can differ with no gap in any parameter, because small "
        f"samples miss rare outcomes.",
        blocks=[figure, _by_size("rates-power-by-size", [each])],
        folded=beside_gap,
        headline=[] if beside_gap else facts,
        methods=_methods(rehearsal, "the differences in choice rates, with Holm's correction over problems"),
    )


def _feedback(rehearsal: Rehearsal, powers: Sequence[Power]) -> Section:
    table = Table(
        name="feedback-power",
        title=f"What the report claims of the rounds, with {count(rehearsal.participants, 'participant')}",
        columns=["Claim", Column(label="True difference", style="percent"), *_columns(rehearsal)],
        rows=[[_claim(each), each.difference, *_cells(rehearsal, each)] for each in powers],
        notes=_NOTES,
    )
    return Section(
        name="feedback-power",
        chapter=CHAPTER,
        title="Learning, and the response to outcomes",
        summary="These claims about the rounds need no model. The true difference is the one that "
        f"{rehearsal.population:,} simulated people show.",
        blocks=[table, _by_size("feedback-power-by-size", powers)],
        methods=_methods(rehearsal, "the tests of learning and of responses, with Holm's correction"),
    )


def _jeffrey(rehearsal: Rehearsal, powers: Sequence[Power]) -> Section:
    size, wanted = rehearsal.participants, rehearsal.wanted_power
    real = [each for each in powers if each.real]
    reached = sum(each.points[size].power.share >= wanted for each in real)
    blocks: list[Block] = [
        Figure(
            name=f"jeffrey-power-{index}",
            title=f"The right verdicts: {scope}",
            caption=_CAPTION,
            spec=charts.power_curves({e.test.title: e for e in group}, wanted, columns=2, width=340),
        )
        for index, (scope, group) in enumerate(groupby(real, key=lambda each: each.test.scope), 1)
        if index <= MOST_DRAWN
    ]
    return Section(
        name="jeffrey-power",
        chapter=CHAPTER,
        title="Verdicts on Jeffrey's rule",
        summary="The report says whether invariance, and the rule's prediction, held or failed; otherwise it "
        f"is undecided. The right verdict is the one that {rehearsal.population:,} simulated people get.",
        blocks=[
            *blocks,
            _scoped(rehearsal, "jeffrey-power-main", "The verdicts", "Scenario", powers, False),
            _by_size("jeffrey-power-by-size", powers),
        ],
        headline=[
            Fact(label=f"Verdicts with {percent(wanted)} power", value=f"{reached} of {len(real)}"),
            *(_needed_fact(rehearsal, hardest(real)) if real else []),
        ],
        methods=_methods(rehearsal, f"the verdicts on Jeffrey's rule, with a margin of {rehearsal.margin:g}"),
    )


def _paper(rehearsal: Rehearsal, powers: Sequence[Power]) -> Section:
    table = _scoped(rehearsal, "jeffrey-power-other", "The paper's tests at 5%", "Scenario", powers, False)
    ranked = [[*row, e.wilcoxon and e.wilcoxon.share] for row, e in zip(table.rows, powers, strict=True)]
    update = {
        "columns": [*table.columns, Column(label="Wilcoxon", style="percent", digits=0)],
        "rows": ranked,
        "notes": [
            *table.notes,
            "The last column is the share for Wilcoxon's test. An equivalence test has something to find "
            f"when the true difference is within {rehearsal.margin:g}.",
        ],
    }
    return Section(
        name="jeffrey-paper-power",
        chapter=CHAPTER,
        title="The paper's tests",
        summary="The power of each t test of Zhao and Osherson (2010), one by one and with no correction.",
        blocks=[table.model_copy(update=update), _by_size("jeffrey-paper-power-by-size", powers)],
        folded=True,
    )


def _scoped(
    rehearsal: Rehearsal, name: str, title: str, scope: str, powers: Sequence[Power], folded: bool
) -> Table:
    return Table(
        name=name,
        title=f"{title}, with {count(rehearsal.participants, 'participant')}",
        columns=[scope, "Claim", "True difference", *_columns(rehearsal)],
        rows=[[e.test.scope, e.test.title, e.difference, *_cells(rehearsal, e)] for e in powers],
        notes=_NOTES,
        grouped=True,
        folded=folded,
    )


def _columns(rehearsal: Rehearsal) -> list[str]:
    return ["Studies", f"Needed for {percent(rehearsal.wanted_power)}", "No test"]


def _cells(rehearsal: Rehearsal, each: Power) -> list[Cell]:
    point, needed = each.points[rehearsal.participants], each.needed
    if needed is None:
        cell: Cell = None if each.real else "nothing to find"
    elif needed.basis == "at most":
        cell = f"≤ {needed.participants:,}"
    else:
        mark, low = "†" * (needed.basis != "interpolated"), needed.high and needed.low
        cell = Number(value=needed.participants, low=low, high=needed.high, mark=mark)
    return [interval(point.power), cell, point.undefined]


def _by_size(name: str, powers: Sequence[Power]) -> Table:
    points = powers[0].points.values()
    return Table(
        name=name,
        title="By the number of participants",
        columns=["Claim", *(f"{point.participants:,}{'†' * (point.undefined is None)}" for point in points)],
        rows=[[_claim(each), *(interval(p.power) for p in each.points.values())] for each in powers],
        notes=["Brackets hold 95% Monte Carlo intervals."]
        + ["† is projected, and not simulated."] * any(point.undefined is None for point in points),
        folded=True,
    )


def _claim(each: Power) -> str:
    claim = ": ".join(filter(None, [each.test.scope, each.test.title]))
    return claim[0].upper() + claim[1:] if each.test.topic == "feedback" else claim


def _fact(rehearsal: Rehearsal, label: str, each: Power) -> Fact:
    share = each.points[rehearsal.participants].power
    detail = f"Monte Carlo interval {percent(share.low)} to {percent(share.high)}"
    return Fact(label=label, value=percent(share.share), detail=detail)


def _needed_fact(rehearsal: Rehearsal, each: Power) -> list[Fact]:
    if (needed := each.needed) is None:
        return []
    reach = f"{needed.low:,} to {rounded(needed.high):,}" if needed.high else f"at least {needed.low:,}"
    return [
        Fact(
            label=f"Needed for {percent(rehearsal.wanted_power)} power",
            value=f"{rounded(needed.participants):,}",
            detail="or fewer" if needed.basis == "at most" else f"Monte Carlo interval {reach}",
        )
    ]


def _methods(rehearsal: Rehearsal, tests: str) -> str:
    studies = count(rehearsal.replications, "simulated study", "simulated studies")
    return (
        f"The power of {tests}, at the 5% level, was estimated from {studies} of "
        f"{count(rehearsal.participants, 'participant')} (seed {rehearsal.seed}), of whom "
        f"{percent(rehearsal.finish)} finished."
    )

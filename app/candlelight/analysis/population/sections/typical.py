"""The typical person's parameters, how much people differ, and each person's own."""

from collections.abc import Mapping

from candlelight.analysis.models.beliefs import prior_title
from candlelight.analysis.population import charts
from candlelight.analysis.population.results import PopulationFit
from candlelight.analysis.population.sections.findings import usual_range
from candlelight.analysis.population.sections.words import CHAPTER, capital, heading, meaning
from candlelight.analysis.twostage.printing import constraint_notes
from candlelight.analysis.twostage.sections import cells
from candlelight.core.wording import count
from candlelight.documents.document import Block, Cell, Column, Figure, Section, Table

SUMMARY = (
    "The model gives each person their own parameters. The median is the typical person's value, and the "
    "spread says how much people differ."
)


def methods(fits: Mapping[str, PopulationFit], seed: int) -> str:
    first = next(iter(fits.values()))
    model = first.specification.model
    named = cells.MODEL_IN_WORDS if model.name == "two-stage" else f"the model “{model.title}”"
    if model.answer == "valuation":
        named = named.removesuffix(" and a logit choice rule").replace("utility, ", "utility and ")
        named += (
            ". An option's certainty equivalent was the inverse utility of its value, with a normal error in "
            "proportion to the range of its outcomes, and an answer that gave an interval was fitted as one"
        )
    said = (
        f"{model.answer.capitalize()}s were modelled with {named}. Each participant's parameters were drawn "
        f"from a correlated normal population, on the log scale where they are positive. Its medians and "
        f"spreads were estimated in each condition by penalised marginal likelihood, with importance "
        f"sampling (seed {seed}), and errors came from the sandwich estimator over participants."
    )
    if believing := next((fit for fit in fits.values() if fit.prior), None):
        said += (
            f" Beliefs under {believing.mode} followed the {prior_title(believing.prior or 'carnap')}"
            + ", whose weight was estimated and shared by everyone" * (believing.prior == "carnap")
            + f". The outcomes believed possible in an option were {cells.RULES[str(believing.outcomes)]}."
        )
    return said


def left_out(fits: Mapping[str, PopulationFit]) -> list[str]:
    return [
        line for name, fit in fits.items() for line in cells.left_out(fit.left_out, f"the fits to {name}")
    ]


def glossary(fits: Mapping[str, PopulationFit], folded: bool = False) -> list[Table]:
    """None where the model's parameters are all a user's own."""
    model = next(iter(fits.values())).specification.model
    names = dict.fromkeys(name for fit in fits.values() for name in fit.parameters)
    rows: list[list[Cell]] = [
        [heading(model, n), said] for n in names if (said := meaning(model, n).explained)
    ]
    title = "What the parameters mean"
    table = Table(name="parameters", title=title, columns=["Parameter", "Meaning"], rows=rows, folded=folded)
    return [table] if rows else []


def _table(fits: Mapping[str, PopulationFit]) -> Table:
    model = next(iter(fits.values())).specification.model
    rows: list[list[Cell]] = [
        [
            *(heading(model, name), capital(condition), fit.participants),
            *(cells.figure(own.median, low=own.low, high=own.high, digits=2), own.spread),
        ]
        for name in dict.fromkeys(name for fit in fits.values() for name in fit.parameters)
        for condition, fit in fits.items()
        if (own := fit.parameters.get(name))
    ]
    notes = [
        "Brackets hold 95% intervals. The spread is the standard deviation between people, for a positive "
        "parameter on the log scale: at 0.4, two thirds of people lie within a factor of 1.5 of the median. "
        "A parameter with no spread is the same for everyone.",
        *["Here σ is for amounts in the table's own unit."] * ("sigma" in model.parameters),
        *(
            note
            for fit in fits.values()
            for note in constraint_notes(fit.solution.space, fit.fix, fit.tie, model.symbol)
        ),
        *(flag.message for fit in fits.values() for flag in fit.flags),
    ]
    return Table(
        name="population",
        title="Medians and spreads",
        columns=["Parameter", "Condition", "Participants", "Median", Column(label="Spread", digits=2)],
        rows=rows,
        notes=list(dict.fromkeys(notes)),
        grouped=True,
    )


def _figure(fits: Mapping[str, PopulationFit]) -> list[Figure]:
    rows = [
        {"panel": heading(fit.specification.model, name), "label": capital(condition), "value": own.median}
        | {"low": own.low, "high": own.high}
        | dict(zip(("from", "to"), usual_range(fit, name) or (None, None), strict=True))
        for condition, fit in fits.items()
        for name, own in fit.parameters.items()
        if own.low is not None
    ]
    if not rows:
        return []
    caption = "A point is the median, and its line the 95% interval. The band holds two thirds of people."
    return [
        Figure(name="population-chart", title="The population", caption=caption, spec=charts.medians(rows))
    ]


def _people(fit: PopulationFit, condition: str, name: str) -> list[Block]:
    model = fit.specification.model
    names = [n for n in next(iter(fit.people.values())) if n in fit.parameters and fit.parameters[n].spread]
    if not names:
        return []
    note = "The less a person's own choices say, the more their estimates are shrunken towards the median."
    figure = Figure(
        name=f"{name}-chart",
        title=f"Each person's estimates: {condition}",
        caption=f"A point is a person; a panel shows {charts.MOST_PEOPLE} at most. {note}",
        spec=charts.people({heading(model, n): [own[n] for own in fit.people.values()] for n in names}),
    )
    table = Table(
        name=name,
        title=f"Estimates for {count(len(fit.people), 'participant')}: {condition}",
        columns=["Participant", *(Column(label=model.symbol(n), style="general") for n in names)],
        rows=[[person, *(own[n] for n in names)] for person, own in fit.people.items()],
        notes=[
            note,
            "So they vary less than people do. To test a difference between groups, use a contrast.",
        ],
        folded=True,
    )
    return [figure, table]


def section(fits: Mapping[str, PopulationFit], seed: int, *, folded: bool) -> Section:
    """`fits` are by the name of their condition."""
    return Section(
        name="population",
        chapter=CHAPTER,
        title="The typical person, and how much people differ",
        summary=SUMMARY,
        blocks=[_table(fits), *_figure(fits)],
        folded=folded,
        left_out=left_out(fits),
        methods=methods(fits, seed),
    )


def people_section(fits: Mapping[str, PopulationFit], *, drawn: bool) -> Section:
    """With `drawn`, each table has a figure too."""
    blocks = [
        block
        for k, (condition, fit) in enumerate(fits.items(), 1)
        for block in _people(fit, condition, f"people-{k}" if len(fits) > 1 else "people")
        if drawn or isinstance(block, Table)
    ]
    return Section(
        name="people",
        chapter=CHAPTER,
        title="Each person's parameters",
        summary="Each person's estimates rest on their own choices, steadied by everyone else's.",
        blocks=blocks,
        folded=True,
    )

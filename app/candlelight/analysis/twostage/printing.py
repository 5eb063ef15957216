"""What the results' tables share. Results import it only to print, since a document's classes load slowly."""

from collections.abc import Callable, Mapping

from candlelight.analysis.models import Model
from candlelight.core.wording import count, listing
from candlelight.documents.document import Cell, Column, Table
from candlelight.fitting.results import Estimate
from candlelight.fitting.space import Space

__all__ = [
    "Column",
    "P",
    "Table",
    "constraint_notes",
    "estimates_table",
    "figures",
    "for_a_report",
    "left_out_notes",
    "text",
]

P = Column(label="p", style="p")


def text(*labels: str) -> list[Column]:
    return [Column(label=label) for label in labels]


def figures(*labels: str) -> list[Column]:
    return [Column(label=label, style="general", digits=4) for label in labels]


def left_out_notes(left_out: Mapping[str, int]) -> list[str]:
    return [f"Left out: {count(n, 'choice')} in which {reason}." for reason, n in left_out.items()]


def constraint_notes(
    space: Space, fix: Mapping[str, float], tie: Mapping[str, str], called: Callable[[str], str] = str
) -> list[str]:
    """A sentence for each parameter that is fixed, tied or varied. `called` gives the word for a name."""
    notes = [f"{called(name)} is fixed at {value:g}." for name, value in fix.items()]
    notes += [f"{called(name)} is tied to {called(leader)}." for name, leader in tie.items()]
    for name, covariates in space.varied.items():
        scale, own = space.scales[name], called(name)
        working = own if scale.kind == "identity" else f"the {scale.kind} of {own}"
        working += f"'s distance from {scale.origin:g}" if scale.kind == "log" and scale.origin else ""
        notes.append(
            f"{own} depends on {covariates.formula.text}. Its row gives its value where "
            f"{listing(covariates.base())}, and each effect is added to {working}."
        )
    return notes


def for_a_report(table: Table, model: Model) -> Table:
    """`table` with the symbols and labels that a reader knows, in place of the names that Python takes."""
    labels = [column.label for column in table.columns]
    kept = [place for place, label in enumerate(labels) if label != "Meaning"]

    def cell(label: str, value: Cell) -> Cell:
        if label == "Not identified":
            return ", ".join(map(model.symbol, filter(None, str(value).split(", "))))
        return model.heading(str(value)) if label == "Parameter" else value

    columns = [
        own.model_copy(update={"label": model.symbol(own.label)})
        if own.label.partition(":")[0] in model.parameters
        else own
        for own in map(table.columns.__getitem__, kept)
    ]
    rows = [[cell(labels[place], row[place]) for place in kept] for row in table.rows]
    return table.model_copy(update={"columns": columns, "rows": rows})


def estimates_table(
    name: str, title: str, model: Model, parameters: Mapping[str, Estimate], notes: list[str]
) -> Table:
    return Table(
        name=name,
        title=title,
        columns=[*text("Parameter", "Meaning"), *figures("Estimate", "SE", "Low", "High")],
        rows=[[name, model.label(name), p.estimate, p.se, p.low, p.high] for name, p in parameters.items()],
        notes=notes,
    )

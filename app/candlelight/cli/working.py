"""What the commands that analyse have in common: options, and the way results come out."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from candlelight.cli.output import say
from candlelight.core.errors import InvalidInput

if TYPE_CHECKING:
    from candlelight.documents.result import Result


def in_a_folder(path: Path | None) -> Path | None:
    """Checked first, so that a slip does not cost a long analysis."""
    if path and not path.parent.is_dir():
        raise InvalidInput(f"There is no folder {path.parent} to write {path.name} in.")
    return path


TableFile = Annotated[
    Path, typer.Argument(help="A table (CSV, Excel, ods, Parquet, R, Stata or SPSS), or a recipe.")
]
DrawsFile = Annotated[Path | None, typer.Option("--draws", help="The table of draws behind the choices.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=YOURS", help="A column with another name: participant=subject."),
]
Out = Annotated[
    Path | None,
    typer.Option("--out", help="Write one self-contained HTML page.", dir_okay=False, callback=in_a_folder),
]
Export = Annotated[
    Path | None,
    typer.Option("--export", help="Write tables (CSV, LaTeX) and figures (SVG, PDF, PNG) to this folder."),
]
Study = Annotated[str | None, typer.Option("--study", help="Only this study. By default all are pooled.")]
Arm = Annotated[str | None, typer.Option("--arm", help="Only this arm. By default all are pooled.")]
Mode = Annotated[
    str | None, typer.Option("--mode", help="description or experience, for a table that names no mode.")
]
Outcomes = Annotated[
    str | None,
    typer.Option(
        "--outcomes",
        help="Which outcomes people believe possible: seen, known, context, comprehensive, context-published "
        "or comprehensive-published. By default known where they were listed, and otherwise seen.",
    ),
]
Recency = Annotated[str | None, typer.Option("--recency", help="Favour later draws: second-half or phi.")]
ModelName = Annotated[
    str | None, typer.Option("--model", help="A built-in or installed model. By default two-stage.")
]
Fix = Annotated[
    list[str] | None,
    typer.Option("--fix", metavar="NAME=VALUE", help="Hold a parameter at a value: alpha=1."),
]
Tie = Annotated[
    list[str] | None,
    typer.Option("--tie", metavar="NAME=OTHER", help="Give one the value of another: gamma_loss=gamma_gain."),
]
Vary = Annotated[
    list[str] | None,
    typer.Option("--vary", metavar="NAME=FORMULA", help='Let one depend on columns: "gamma_gain=age + arm".'),
]


def model_settings(
    model: str | None, fix: list[str] | None, tie: list[str] | None, vary: list[str] | None
) -> dict[str, Any]:
    """Those of the four options that were given, as `fit` takes them."""
    fixed = {}
    for name, value in pairs("--fix", fix).items():
        try:
            fixed[name] = float(value)
        except ValueError:
            raise InvalidInput(f"--fix takes a number, as in {name}=0.5, and got {value!r}.") from None
    given = {"model": model, "fix": fixed, "tie": pairs("--tie", tie), "vary": pairs("--vary", vary)}
    return {name: value for name, value in given.items() if value}


def pairs(option: str, given: list[str] | None) -> dict[str, str]:
    found: dict[str, str] = {}
    for pair in given or ():
        name, _, value = (part.strip() for part in pair.partition("="))
        if not (name and value):
            raise InvalidInput(f"{option} takes NAME=VALUE, and got {pair!r}.")
        if found.setdefault(name, value) != value:
            raise InvalidInput(f"{option} gives {name} twice.")
    return found


def deliver(result: "Result", as_json: bool, out: Path | None = None, export: Path | None = None) -> None:
    """The document is printed only if it goes nowhere else."""
    if out:
        result.save(out)
        say(f"Wrote {out}")
    if export:
        result.export(export)
        say(f"Wrote the tables and figures to {export}")
    if as_json:
        sys.stdout.buffer.write(result.numbers() + b"\n")
    elif not (out or export):
        from rich.console import Console

        from candlelight.documents.terminal import rich_document

        Console(width=None if sys.stdout.isatty() else 160).print(rich_document(result.document))

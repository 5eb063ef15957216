"""`candlelight study`: the commands that work on a study file alone."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from candlelight.cli.output import AsJson, print_json
from candlelight.core.errors import InvalidInput

commands = typer.Typer(help="Write, check and open studies.", no_args_is_help=True)


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="study")


@commands.command()
def new(template: Annotated[str | None, typer.Argument(help="Leave it out to list them.")] = None) -> None:
    """Print a commented study file to start from."""
    from candlelight.core.wording import suggest
    from candlelight.design import templates

    known = templates()
    if template is None:
        for name, text in known.items():
            print(f"{name:20}{text.partition(chr(10))[0].removeprefix('# ')}")
    elif template in known:
        typer.echo(known[template].encode(), nl=False)  # as bytes, so that a redirect saves UTF-8
    else:
        raise InvalidInput(f"There is no template '{template}'. {suggest(template, list(known))}")


@commands.command()
def check(file: Path, as_json: AsJson = False) -> None:
    """Validate a study file, show its cells and its budget, and warn of what it cannot identify."""
    from candlelight.design import load_file
    from candlelight.design.budget import bonus_warnings, require_rate
    from candlelight.rehearsal import identification
    from candlelight.rehearsal.budget import budget

    design = load_file(file)
    require_rate(design)
    cost, warnings = budget(design), [*bonus_warnings(design), *identification.warnings(design)]
    total = sum(arm.weight for arm in design.arms)
    cells = [(cell.name, cell.weight / total, len(design.plan(cell, ""))) for cell in design.cells()]
    if as_json:
        listed = [{"name": name, "share": share, "steps": steps} for name, share, steps in cells]
        print_json(
            {"slug": design.slug, "cells": listed, "budget": cost and cost.model_dump(), "warnings": warnings}
        )
        return
    print(f"{file.name} is a valid study: {design.slug}")
    for name, share, steps in cells:
        print(f"  {name}: {share:.0%} of participants, {steps} steps")
    for sentence in cost.sentences() if cost else ():
        print(sentence)
    for warning in warnings:
        print(f"Warning: {warning}")


@commands.command()
def schema() -> None:
    """Print the study file's JSON Schema, for an editor to check and complete against."""
    from candlelight import design

    print_json(design.schema())


@commands.command()
def settings() -> None:
    """Print every setting of the study file, as Markdown."""
    from candlelight.design.reference import reference

    typer.echo(reference().encode(), nl=False)


@commands.command()
def strings(language: Annotated[str, typer.Argument(help="en or de.")] = "en") -> None:
    """Print every standard participant-facing text, ready to translate and paste into a study file."""
    import yaml

    from candlelight.design.strings import standard_strings

    texts, width = {"strings": standard_strings(language)}, 10_000  # a text a line
    yaml.safe_dump(
        texts, sys.stdout.buffer, encoding="utf-8", allow_unicode=True, sort_keys=False, width=width
    )

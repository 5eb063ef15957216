"""Gathers the commands, and turns an error into its message."""

import gc
import os
import sys
from typing import Annotated

import typer

from candlelight.core.discovery import collect
from candlelight.core.errors import CandlelightError


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"candlelight {version('candlelight')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def build() -> typer.Typer:
    app = typer.Typer(
        help="Run and analyse experiments on judgment and choice under uncertainty.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for register in collect(__package__, "register").values():
        register(app)
    return app


def main() -> None:
    # Our matrices are small, so BLAS threads only cost start-up time and compete with worker processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)  # by default, a sixth of the start-up goes on searching the imports for garbage
    try:
        build()()
    except (CandlelightError, OSError) as error:
        sys.exit(f"Error: {error}")

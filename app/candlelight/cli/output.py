"""What every command prints with: results on standard output, all else on standard error."""

import sys
from typing import Annotated

import orjson
import typer

AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]


def print_json(document: object) -> None:
    sys.stdout.buffer.write(orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)

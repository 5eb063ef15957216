"""CSV that a spreadsheet opens without running any of it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from candlelight.core.spreadsheets import LIKE_A_FORMULA, NEGATIVE_NUMBER

if TYPE_CHECKING:
    import polars as pl

BATCH_BYTES = 1 << 21


def write_csv(path: Path, batches: Iterable["pl.DataFrame"], *, missing: str = "") -> None:
    """UTF-8 with no byte-order mark. Numbers keep every digit."""
    import polars as pl

    text = pl.col(pl.String)
    risky = text.str.contains(LIKE_A_FORMULA) & ~text.str.contains(NEGATIVE_NUMBER)
    guarded = pl.when(risky).then("'" + text).otherwise(text).name.keep()
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        for index, batch in enumerate(batches):
            file.write(
                batch.with_columns(guarded).write_csv(include_header=not index, null_value=missing).encode()
            )


def read_back(path: Path, schema: "pl.Schema") -> Iterator["pl.DataFrame"]:
    """The very rows that `write_csv` was given, in at least one batch. polars would map the whole file."""
    import polars as pl

    with path.open("rb") as file:
        header = file.readline()
        while True:
            text = file.read(BATCH_BYTES) + file.readline()
            while text.count(b'"') % 2 and (line := file.readline()):  # a cell with a line break in it
                text += line
            yield pl.read_csv(header + text, schema=schema).with_columns(
                pl.col(pl.String).str.strip_prefix("'")
            )
            if not file.peek(1):
                return

"""Data frames in memory."""

from functools import cache
from typing import Any

import numpy as np
import polars as pl

from candlelight.core.errors import InvalidInput
from candlelight.files.sources.cells import Cells, Numbers, Texts, cells_of
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.limits import Limits

NAME = "The data frame"


def polars_grid(name: str, frame: pl.DataFrame) -> Grid:
    def cells(position: int, number: bool | None) -> Cells:
        column = frame.to_series(position)
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
            raise InvalidInput(f"{name}, column {column.name}: holds {column.dtype}, not text or numbers.")
        return cells_of(column, number=number)

    return Grid(name, frame.columns, cells, frame.height)


def pandas_grid(name: str, frame: Any) -> Grid:
    """Column by column, since polars' own conversion needs pyarrow and fails on columns of mixed types."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index()
    series = cache(lambda: [column for _, column in frame.items()])  # a look at the headings needs none

    def cells(position: int, number: bool | None) -> Cells:
        column = series()[position]
        if number is not False and isinstance(column.dtype, np.dtype) and column.dtype.kind in "fiu":
            return Numbers.of(column.to_numpy(copy=not number))  # a kept column outlives the call
        try:
            codes, values = column.array.factorize()
        except TypeError:
            raise InvalidInput(f"{name}, column {column.name}: holds lists, not text or numbers.") from None
        texts = [
            str(v).removesuffix(".0") if isinstance(v, float) else str(v).strip() for v in values.tolist()
        ]
        # An empty cell has the code -1.
        return Texts(codes + 1, pl.Series(["", *texts], dtype=pl.String))

    return Grid(name, [str(heading) for heading in frame.columns.tolist()], cells, len(frame))


def open_frame(frame: Any, limits: Limits) -> Grid:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, pl.DataFrame) and not (hasattr(frame, "iloc") and frame.ndim == 2):
        raise InvalidInput(f"Expected a path, or a pandas or polars data frame, not {type(frame).__name__}.")
    limits.require_shape(NAME, *frame.shape)
    return polars_grid(NAME, frame) if isinstance(frame, pl.DataFrame) else pandas_grid(NAME, frame)

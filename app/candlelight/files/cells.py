"""A column held as its distinct values, so that each spelling is cleaned and parsed once."""

import unicodedata
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from candlelight.core.choices import Bools


def folded(text: str) -> str:
    """The same for spellings that differ only in letter case, or in how Unicode composes a letter."""
    return unicodedata.normalize("NFKC", text).casefold()


def categorical() -> pl.Categorical:
    """A text type with a dictionary of its own, which is freed with its column."""
    return pl.Categorical(pl.Categories.random())


@dataclass(frozen=True)
class Cells:
    """Row `i` holds `values[codes[i]]`: trimmed text ("" when empty), or a float (NaN when empty)."""

    codes: NDArray[np.integer[Any]]
    values: pl.Series

    @classmethod
    def coded(cls, codes: NDArray[np.integer[Any]], values: pl.Series) -> Self:
        """From a dictionary and its codes, in which the dictionary's length is an empty cell."""
        padded = values.cast(pl.String).extend_constant("", 1).fill_null("")
        return cls(codes, padded.str.strip_chars())

    @classmethod
    def of(cls, column: pl.Series, *, number: bool) -> Self:
        if column.dtype.is_float():
            column = column.fill_nan(None)
            if column.dtype == pl.Float32:  # 0.8, as Stata stores it, must not become 0.800000012
                column = column.cast(pl.String).cast(pl.Float64)
        if column.dtype.is_numeric():
            if number:
                return cls(np.arange(len(column), dtype=np.uint32), column.cast(pl.Float64).fill_null(np.nan))
            column = column.cast(pl.String).str.strip_suffix(".0")
        kind = column.dtype
        if not isinstance(kind, pl.Categorical) or kind.categories.is_global():
            kind = categorical()
            column = column.cast(pl.String).cast(kind)
        values = kind.categories.to_series()
        return cls.coded(column.to_physical().fill_null(len(values)).to_numpy(), values)

    @property
    def is_text(self) -> bool:
        return self.values.dtype == pl.String

    def blank(self) -> Bools:
        empty: Bools = (self.values == "" if self.is_text else self.values.is_nan()).to_numpy()[self.codes]
        return empty

    def shown(self, row: int) -> str:
        value = self.values[int(self.codes[row])]
        return value if self.is_text else f"{value:.15g}"

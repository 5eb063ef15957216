"""A column of cells. Text is held as its distinct values, so that each is cleaned and parsed once."""

import unicodedata
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from candlelight.core.choices import Bools, Floats


def folded(text: str) -> str:
    """The same for spellings that differ in letter case, in Unicode form, or as 3 and 3.0 do."""
    if text.endswith(".0") and text[:-2].isdigit():  # pandas saves a column with gaps as floats
        return text[:-2]
    return unicodedata.normalize("NFKC", text).casefold()


def categorical() -> pl.Categorical:
    """A text type with a dictionary of its own, which is freed with its column."""
    return pl.Categorical(pl.Categories.random())


@dataclass(frozen=True)
class Texts:
    """Row `i` holds `values[codes[i]]`, which is trimmed, and "" for an empty cell."""

    codes: NDArray[np.integer[Any]]
    values: pl.Series

    @classmethod
    def of(cls, column: pl.Series) -> Self:
        if column.dtype.is_float():
            column = column.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
        kind = column.dtype
        if not isinstance(kind, pl.Categorical) or kind.categories.is_global():
            kind = categorical()
            column = column.cast(pl.String).cast(kind)
        values, codes = kind.categories.to_series().str.strip_chars(), column.to_physical()
        if codes.has_nulls():
            values, codes = values.extend_constant("", 1), codes.fill_null(len(values))
        return cls(codes.to_numpy(), values)

    @cached_property
    def blank(self) -> Bools:
        empty: Bools = (self.values == "").to_numpy().take(self.codes)
        return empty

    def shown(self, row: int) -> str:
        return str(self.values[int(self.codes[row])])

    def where(self, keep: Bools) -> Self:
        return replace(self, codes=self.codes[keep])


@dataclass(frozen=True)
class Numbers:
    """Cells that were stored as numbers. NaN is an empty one."""

    values: Floats

    @classmethod
    def of(cls, values: NDArray[np.number[Any]]) -> Self:
        if values.dtype == np.float32:  # 0.8, as Stata stores it, must not become 0.800000012
            return cls(pl.Series(values).cast(pl.String).cast(pl.Float64).to_numpy())
        return cls(np.asarray(values, np.float64))

    @property
    def blank(self) -> Bools:
        return np.isnan(self.values)

    def shown(self, row: int) -> str:
        return "" if np.isnan(self.values[row]) else f"{self.values[row]:.15g}"

    def where(self, keep: Bools) -> Self:
        return replace(self, values=self.values[keep])


Cells = Texts | Numbers


def cells_of(column: pl.Series, *, number: bool) -> Cells:
    """`number` says whether the column is meant to hold numbers."""
    if not number or not column.dtype.is_numeric():
        return Texts.of(column)
    return Numbers.of((column if column.dtype.is_float() else column.cast(pl.Float64)).to_numpy())

"""The columns of a table by name: those that the analyses define, and any others that its file had."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from candlelight.core.errors import InvalidInput

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


@lru_cache(maxsize=1024)
def plain_heading(heading: str) -> str:
    """`Participant`, ` A X1 ` and `a.x1` read as `participant`, `a_x1` and `a_x1`."""
    return re.sub(r"[\s._-]+", "_", heading.strip().strip("\ufeff").lower())


@dataclass(frozen=True)
class Labels:
    """A text column: row `i` reads `names[codes[i]]`. Some names may be unused after a selection."""

    codes: Ints
    names: tuple[str, ...]

    @classmethod
    def of_numbers(cls, numbers: Floats) -> Self:
        """In numerical order, with "" for NaN."""
        values, codes = np.unique(numbers + 0.0, return_inverse=True)
        return cls(codes, tuple("" if v != v else repr(v).removesuffix(".0") for v in values.tolist()))

    @classmethod
    def blank(cls, rows: int) -> Self:
        return cls(np.zeros(rows, np.intp), ("",))

    def __getitem__(self, rows: slice | Ints) -> Self:
        return replace(self, codes=self.codes[rows])

    def equals(self, name: str) -> Bools:
        matches: Bools = self.codes == (self.names.index(name) if name in self.names else -1)
        return matches

    @property
    def is_constant(self) -> bool:
        return len(self.names) == 1 or bool((self.codes == self.codes[:1]).all())

    def present(self) -> list[str]:
        return [self.names[code] for code in np.flatnonzero(np.bincount(self.codes))]

    def compact(self) -> Self:
        """Without the names that no row has."""
        used, codes = np.unique(self.codes, return_inverse=True)
        return replace(self, codes=codes, names=tuple(self.names[code] for code in used.tolist()))

    def as_numbers(self) -> Floats | None:
        """NaN where empty, or None if some name is not a plain number."""
        try:
            values = np.array([float(name or "nan") for name in self.names])
        except ValueError:
            return None
        return None if np.isinf(values).any() else values[self.codes]


class ColumnSource(Protocol):
    """A whole column. A reader may put off converting it until it is asked for."""

    @property
    def labels(self) -> Labels: ...

    @property
    def numbers(self) -> Floats | None: ...


@dataclass(frozen=True)
class Converted:
    """A `ColumnSource` that needs no reader."""

    labels: Labels
    numbers: Floats | None = None


@dataclass(frozen=True, eq=False)
class RepeatedColumn:
    """A `ColumnSource` with these `rows` of a shorter one, as a person's age stands beside each answer."""

    source: ColumnSource
    rows: Ints

    @property
    def labels(self) -> Labels:
        return self.source.labels[self.rows]

    @property
    def numbers(self) -> Floats | None:
        return None if self.source.numbers is None else self.source.numbers[self.rows]


@dataclass(frozen=True, eq=False)
class OtherColumns:
    """Whole columns and the `rows` selected from them, so that a selection costs the same for any number."""

    columns: Mapping[str, ColumnSource] = field(default_factory=dict)
    rows: Ints = field(default_factory=lambda: np.zeros(0, np.intp))

    def __getitem__(self, rows: slice | Ints) -> Self:
        return replace(self, rows=self.rows[rows]) if self.columns else self

    def labels(self, name: str) -> Labels:
        return self.columns[name].labels[self.rows]

    def numbers(self, name: str) -> Floats | None:
        whole = self.columns[name].numbers
        return None if whole is None else whole[self.rows]

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets only the selected rows, and needs no file reader."""
        shared = {id(own.rows): own.rows for own in self.columns.values() if isinstance(own, RepeatedColumn)}
        rows = {key: whole[self.rows] for key, whole in shared.items()}
        own = {
            name: RepeatedColumn(
                Converted(column.source.labels, column.source.numbers), rows[id(column.rows)]
            )
            if isinstance(column, RepeatedColumn)
            else Converted(self.labels(name).compact(), self.numbers(name))
            for name, column in self.columns.items()
        }
        return type(self), (own, np.arange(len(self.rows)))


class NamedColumns(ABC):
    """A table whose columns can be asked for by name, in any spelling that a heading may have."""

    others: OtherColumns

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _fixed(self) -> dict[str, Callable[[], Labels | Floats]]:
        """How to get each of the columns that this kind of table always has."""

    @property
    def column_names(self) -> list[str]:
        return list(dict.fromkeys([*self._fixed(), *self.others.columns]))

    def _known(self, name: str) -> str:
        if plain_heading(name) not in self.column_names:
            known = ", ".join(self.column_names)
            raise InvalidInput(f"The table has no column {name!r}. Its columns are: {known}.")
        return plain_heading(name)

    def column(self, name: str) -> Labels:
        """The column `name` as text, with "" where it is empty."""
        name = self._known(name)
        found = self._fixed()[name]() if name in self._fixed() else self.others.labels(name)
        return found if isinstance(found, Labels) else Labels.of_numbers(found)

    def numbers(self, name: str) -> Floats | None:
        """The column `name` as numbers, with NaN where it is empty; None if it is not numeric."""
        name = self._known(name)
        if name not in self._fixed():
            return self.others.numbers(name)
        found = self._fixed()[name]()
        return found.as_numbers() if isinstance(found, Labels) else found

"""How large a table may be. docs/data-formats.md states these."""

from dataclasses import dataclass

from candlelight.core.errors import TooLarge

MAX_BYTES = 2 * 1024**3  # of a file, and of a workbook once unpacked
MAX_ROWS = 50_000_000
MAX_COLUMNS = 5_000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000  # a sheet is read as one dense rectangle, at 32 bytes a cell
MAX_SHEETS = 1_000  # tables in one file, and in one recipe
MAX_PARTITION = 100  # cells B1 to Bk
MAX_COUNT = 10**9  # draws of one outcome, and the number of a draw
SMALLEST_AMOUNT = 1e-30  # other than 0; powers of smaller ones leave the range of a float
HEADER_ROWS = 100  # the header is looked for among this many rows


def require_within(name: str, amount: int, limit: int, unit: str) -> None:
    if amount > limit:
        raise TooLarge(f"{name} has {amount:,} {unit}, and the limit is {limit:,}.")


@dataclass(frozen=True)
class Limits:
    """What a kind of table may hold. These are checked before its cells are read, and count empty rows."""

    size: int = MAX_BYTES
    rows: int = MAX_ROWS
    cells: int = MAX_CELLS

    def require_shape(self, name: str, rows: int, columns: int) -> None:
        require_within(name, rows, self.rows, "rows")
        require_within(name, columns, MAX_COLUMNS, "columns")
        require_within(name, rows * columns, self.cells, "cells")

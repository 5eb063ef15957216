"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import compress, islice

import polars as pl

from candlelight.core.errors import InvalidInput
from candlelight.core.spreadsheets import GUARDED
from candlelight.files.sources.cells import Cells, Numbers, categorical, cells_of
from candlelight.files.sources.encoding import as_utf8
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.layout import RECOGNISED, Wanted
from candlelight.files.sources.limits import HEADER_ROWS
from candlelight.files.sources.numbers import Readings, read_marks

SEPARATORS = ",;\t| "
HEAD_BYTES = 1 << 18
# Spaces before a quoted field hide its quotes from polars.
LATE_QUOTES = r'^"(.*)"$'


BACKSLASHED = re.compile(rb'\\"(?![,;\t|\n])')  # a quotation mark within a text, as R's write.table saves it
HEADING = re.compile(r"(?=.*[^\W\d])[^;\t|]*", re.DOTALL)  # it has a letter, and no other separator
# Stands in for points while decimal commas are read, so that no number with a point is taken.
POINT = "\x01"


def _utf8(name: str, data: bytes) -> bytes:
    if b"\0" in (text := as_utf8(data)):
        raise InvalidInput(
            f"{name} is not a table in CSV (UTF-8 is safest), Excel, ods, Parquet, R, Stata or SPSS."
        )
    text = text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return text if text.endswith(b"\n") else text + b"\n"  # polars panics at a stray quote that ends a file


def _records(text: bytes, separator: str) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), encoding="utf-8", errors="ignore", newline="")
    trimmed = (line.rstrip(" \n") + "\n" for line in lines) if separator == " " else lines
    return csv.reader(trimmed, delimiter=separator, skipinitialspace=True)


def _has_row_names(width: int, rows: list[list[str]], separator: str) -> bool:
    """R's write.table starts each row with its name, and gives that column no heading."""
    if not rows or any(len(cells) != width + 1 for cells in rows):
        return False
    names = [cells[0] for cells in rows]
    numbered = all(name.isdigit() for name in names)
    # The extra cell might instead follow a last separator, or be the decimals after a comma.
    filled = any(cells[-1] for cells in rows) and (separator != "," or (numbered and len(rows) > 1))
    return len(set(names)) == len(names) and filled


def _header(text: bytes, wanted: Wanted) -> tuple[str, int, list[str], list[list[str]]]:
    """The separator under which some row looks most like a header; its index and cells; the next rows."""
    candidates = []
    for separator in SEPARATORS:
        try:
            rows = list(islice(_records(text[:HEAD_BYTES], separator), HEADER_ROWS))
        except csv.Error:  # under the wrong separator, a quotation mark may never close
            rows = [[]]
        row = wanted.header_row(rows)
        headings, width = rows[row], len(rows[row])
        share = wanted.fit(headings)[0]
        below = [cells for cells in rows[row + 1 : -1 if len(text) > HEAD_BYTES else None] if any(cells)]
        even = width > 1 and sum(abs(len(cells) - width) <= 1 for cells in below) >= 0.9 * len(below)
        named = sum(bool(HEADING.fullmatch(cell)) for cell in headings)
        # Any title has spaces, so they separate only where they give all the columns, or even rows.
        if separator != " " or share == 1 or even:
            merit = share if share >= RECOGNISED else 0, named > 1 and separator != " ", even, named
            candidates.append((merit, separator, row, headings, below))
    _, separator, row, headings, below = max(candidates, key=lambda candidate: candidate[0])
    return separator, row, [""] * _has_row_names(len(headings), below, separator) + headings, below


def _regular(name: str, text: bytes, separator: str, header_row: int, width: int) -> bytes:
    """The table from its header on, as strict CSV; or a refusal of the row at which that is impossible."""
    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    row = header_row
    try:
        for row, cells in enumerate(islice(_records(text, separator), header_row, None), header_row + 1):
            if any(cell.strip() for cell in cells[width:]):
                raise InvalidInput(
                    f"{name}, row {row}: has {len(cells)} cells, and the header has {width}. "
                    f"A value that contains '{separator}' must be in quotation marks."
                )
            if any(cell.count(separator) >= width - 1 and "\n" in cell for cell in cells):
                raise InvalidInput(f"{name}, row {row}: a quotation mark is opened and not closed.")
            writer.writerow(cells[:width] if row > header_row + 1 else [""] * width)
    except csv.Error as error:
        raise InvalidInput(f"{name}, row {row + 1}: a quotation mark is opened and not closed.") from error
    return out.getvalue().encode()


def _as_text(table: bytes, separator: str, width: int) -> pl.DataFrame:
    """007 is not 7, and what a comma means depends on the whole file."""
    schema = {str(position): categorical() for position in range(width)}
    return pl.read_csv(table, separator=separator, has_header=False, schema=schema).slice(1)


def _as_numbers(table: bytes, separator: str, numeric: list[bool], comma: bool) -> pl.DataFrame:
    """Far quicker and smaller than text where amounts seldom repeat, but only for plain numbers."""
    schema = {
        str(position): pl.Float64() if number else categorical() for position, number in enumerate(numeric)
    }
    absent = {name: "NA" for name, number in zip(schema, numeric, strict=True) if number}
    return pl.read_csv(
        table.replace(b".", POINT.encode()) if comma else table,
        separator=separator,
        has_header=False,
        skip_rows=1,
        schema=schema,
        null_values=absent,
        decimal_comma=comma,
    )


def _rows(
    name: str, text: bytes, separator: str, header_row: int, numeric: list[bool], marks: Readings
) -> tuple[pl.DataFrame, bool]:
    """The rows, and whether their numbers were read with decimal commas. `marks` is from the first rows.

    polars is much faster than the csv module, but strict, and it cannot name a faulty row.
    """
    *titles, table = text.split(b"\n", header_row)
    if separator != " " and not any(title.count(b'"') % 2 for title in titles):
        comma = marks.get(",") == "." and separator != "," and POINT.encode() not in table
        # Where semicolons separate, the point in 1.250 is in doubt unless other numbers settle it.
        if comma or marks.get(".") == "." or separator != ";":
            with suppress(pl.exceptions.PolarsError):
                return _as_numbers(table, separator, numeric, comma), comma
        with suppress(pl.exceptions.PolarsError):
            return _as_text(table, separator, len(numeric)), False
    return _as_text(_regular(name, text, separator, header_row, len(numeric)), ",", len(numeric)), False


def open_delimited(name: str, data: bytes, wanted: Wanted, headings_only: bool) -> Grid:
    text = _utf8(name, data)
    if not text or text.isspace():
        raise InvalidInput(f"{name} is empty.")
    if BACKSLASHED.search(text, 0, HEAD_BYTES) and text.startswith(b'"'):
        text = BACKSLASHED.sub(b'""', text)
    separator, header_row, headings, below = _header(text, wanted)
    width = len(headings)
    wanted.limits.require_shape(name, text.count(b"\n"), width)
    texts = {
        position for column, position in wanted.pairs(headings) if not wanted.layouts[0].is_number(column)
    }
    numbers = {position for _, position in wanted.pairs(headings)} - texts
    numeric = [position in numbers for position in range(width)]
    first = [cell.strip() for cells in below for cell in compress(cells, numeric)]
    marks = read_marks([pl.Series(first, dtype=pl.String)], separator)
    frame, comma = pl.DataFrame(), False
    if width and not headings_only:
        frame, comma = _rows(name, text, separator, header_row, numeric, marks)
    settled = marks if separator != "," and pl.Float64 in frame.dtypes and marks else None

    @cache
    def cells(position: int, number: bool | None) -> Cells:
        found = cells_of(frame.to_series(position), number=number)
        if isinstance(found, Numbers):
            return found
        values = found.values.str.replace_all(POINT, ".", literal=True) if comma else found.values
        return replace(found, values=values.str.replace(LATE_QUOTES, "$1").str.replace(GUARDED, "$1"))

    rows = len(below) if headings_only else frame.height
    return Grid(name, headings, cells, rows, header_row + 2, separator, settled)

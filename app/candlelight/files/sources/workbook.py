"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache, partial, reduce
from typing import Any
from xml.parsers import expat

import polars as pl

from candlelight.core.errors import TooLarge
from candlelight.files.sources.cells import Cells, Texts
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.layout import ANSWERS, Wanted
from candlelight.files.sources.limits import HEADER_ROWS, MAX_SHEET_CELLS, MAX_SHEETS, Limits, require_within
from candlelight.files.sources.names import is_named

WIDE_COLUMN = re.compile(rb"""r=["']([A-Z]{2,})[0-9]""")
# A sheet of 26 columns stays within the limit up to Excel's last row, and 16,384 columns up to row 3,000.
DEEP_ROW = re.compile(rb"""r=["'][A-Z]+([0-9]{4,})""")
NEVER_ANALYSED = re.compile(r"^practice_|_left_out(_\d+)?$")  # sheets of an export, with the same columns
SPLIT = {"draws", *(layout.kind for layout in ANSWERS)}
ERROR_TYPE = re.compile(rb"""t=["']e["']""")
ERROR_CELL = re.compile(rb"""(<(?:\w+:)?c\b[^<>]*\st=["'])e(?=["'])""")
# LibreOffice saves an error as an empty string, with the error's name as the text that the cell shows.
ODS_ERROR = re.compile(rb"""office:string-value=""(?=[^<>]*value-type="error")""")


@dataclass(frozen=True)
class _Sheet:
    name: str
    headings: list[str]
    texts: pl.DataFrame  # the rows under the header
    header_row: int
    parts: tuple[str, ...]  # the sheets that it was read from


def _refuse_extent(name: str, width: int, height: int, limits: Limits) -> None:
    if width * height > (most := min(MAX_SHEET_CELLS, limits.cells)):
        raise TooLarge(
            f"{name} has a sheet that reaches row {height:,} and column {width:,}, and the "
            f"limit is {most:,} cells. Delete stray cells, or save it as CSV."
        )


def _survey(name: str, data: bytes, limits: Limits) -> set[str]:
    """Names the parts that have error cells, and refuses a sheet that is too large.

    One stray cell far down and to the right would make the reader allocate all the cells between.
    """
    with_errors = set()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        for part in archive.infolist():
            width, height, tail = 26, 1000, b""
            with archive.open(part) as stream:
                while chunk := stream.read(1 << 22):
                    chunk, tail = tail + chunk, chunk[-32:]
                    if ERROR_TYPE.search(chunk):
                        with_errors.add(part.filename)
                    for letters in set(WIDE_COLUMN.findall(chunk)):
                        width = max(width, reduce(lambda total, code: total * 26 + code - 64, letters, 0))
                    height = max([height, *map(int, set(DEEP_ROW.findall(chunk)))])
                    _refuse_extent(name, width, height, limits)
    return with_errors


class _OdsSurvey:
    """Refuses a sheet that is too large. One element may stand for any number of rows, cells or spaces."""

    def __init__(self, name: str, limits: Limits) -> None:
        self.name, self.limits = name, limits
        self.row = self.column = self.width = self.height = self.text = 0
        self.has_errors = False

    def element(self, tag: str, attributes: dict[str, str]) -> None:
        if not attributes and tag == "text:p":  # half of all elements
            return
        if tag == "table:table":
            self.row = self.width = self.height = 0
        elif tag == "table:table-row":
            self.row, self.column = self.row + abs(int(attributes.get("table:number-rows-repeated", 1))), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self.column += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if "office:value-type" in attributes or any(
                key.startswith("office:") or key == "table:formula" for key in attributes
            ):
                self.has_errors |= attributes.get("calcext:value-type") == "error"
                if self.column > self.width or self.row > self.height:
                    self.width, self.height = max(self.width, self.column), self.row
                    _refuse_extent(self.name, self.width, self.height, self.limits)
        elif tag == "text:s":
            self.text += abs(int(attributes.get("text:c", 1)))
            require_within(self.name, self.text, self.limits.size, "bytes when unpacked")


def _errors_as_text(data: bytes, parts: set[str], mend: Callable[[bytes], bytes]) -> bytes:
    """The reader takes #DIV/0! for an empty cell. As text, it is refused just as it is in a CSV file."""
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for part in dict.fromkeys(old.namelist()):
            content = old.read(part)
            new.writestr(part, mend(content) if part in parts else content)
    return out.getvalue()


def _rejoined(sheets: list[_Sheet]) -> list[_Sheet]:
    """An export continues a table that fills the sheet `draws_1` on `draws_2`, and so on."""
    joined: list[_Sheet] = []
    for sheet in sheets:
        if joined and joined[-1].headings == sheet.headings:
            last, stem = joined[-1], joined[-1].parts[0].removesuffix("_1")
            if stem in SPLIT and last.parts[0] != stem and sheet.name == f"{stem}_{len(last.parts) + 1}":
                texts = pl.concat([last.texts, sheet.texts])
                joined[-1] = replace(last, name=stem, texts=texts, parts=(*last.parts, sheet.name))
                continue
        joined.append(sheet)
    return joined


def _titles(name: str, titles: Sequence[str], pattern: str | None) -> list[str]:
    """The sheets to load: those that fit the pattern, with their continuations."""
    require_within(name, len(titles), MAX_SHEETS, "sheets")
    if pattern is None:
        return [title for title in titles if not NEVER_ANALYSED.search(title)] or list(titles)
    stems = {title: title.rpartition("_")[0] for title in titles}
    return [
        t for t, stem in stems.items() if is_named(t, pattern) or (stem in SPLIT and is_named(stem, pattern))
    ]


def _sheets(texts: dict[str, pl.DataFrame], wanted: Wanted) -> list[_Sheet]:
    sheets = []
    for title, frame in texts.items():
        if top := frame.head(HEADER_ROWS).fill_null("").rows():
            row = wanted.header_row(top)
            sheets.append(_Sheet(title, list(top[row]), frame.slice(row + 1), row, (title,)))
    return _rejoined(sheets)


def _grid(name: str, sheet: _Sheet, alone: bool, floats: Callable[[_Sheet], pl.DataFrame] | None) -> Grid:
    exact_cells = floats and cache(partial(floats, sheet))

    def cells(position: int, number: bool | None) -> Cells:
        texts = sheet.texts.to_series(position)
        if number and len(texts) and exact_cells:
            # Read as text, a number is cut to nine decimals. Read as a float, TRUE is 1 and "5%" is lost.
            exact = exact_cells().to_series(position)
            cut_short = (texts.cast(pl.Float64, strict=False) != exact).fill_null(False)
            texts = exact.cast(pl.String).zip_with(cut_short, texts)
        return Texts.of(texts)

    place = name if alone else f"{name}, sheet {sheet.name}"
    return Grid(place, sheet.headings, cells, sheet.texts.height, sheet.header_row + 2, sheet=sheet.name)


def open_workbook(
    name: str, data: bytes, wanted: Wanted, pattern: str | None, headings_only: bool
) -> list[Grid]:
    """The sheets of an xlsx or ods file that has been checked, or those that fit `pattern`."""
    import fastexcel  # only these files should pay for its import

    book = fastexcel.read_excel(data)
    load = partial(book.load_sheet, header_row=None)
    rows = HEADER_ROWS + 1 if headings_only else None
    texts = {
        title: load(title, skip_rows=0, n_rows=rows, dtypes="string").to_polars()
        for title in _titles(name, book.sheet_names, pattern)
    }

    def floats(sheet: _Sheet) -> pl.DataFrame:
        below = sheet.header_row + 1
        return pl.concat(load(part, skip_rows=below, dtypes="float").to_polars() for part in sheet.parts)

    return [_grid(name, sheet, len(book.sheet_names) == 1, floats) for sheet in _sheets(texts, wanted)]


# An analysis opens a workbook for its header, and then for each of its tables.
@lru_cache(maxsize=1)
def checked_xlsx(name: str, data: bytes, limits: Limits) -> bytes:
    """The workbook as `open_workbook` needs it, or a refusal of its size."""
    with_errors = _survey(name, data, limits)
    return _errors_as_text(data, with_errors, partial(ERROR_CELL.sub, rb"\1str")) if with_errors else data


@lru_cache(maxsize=1)
def checked_ods(name: str, data: bytes, limits: Limits) -> bytes:
    """As `checked_xlsx`."""
    survey, parser = _OdsSurvey(name, limits), expat.ParserCreate()
    parser.StartElementHandler = survey.element
    with zipfile.ZipFile(io.BytesIO(data)) as archive, archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    return _errors_as_text(data, {"content.xml"}, partial(ODS_ERROR.sub, b"")) if survey.has_errors else data


def open_xls(name: str, data: bytes, wanted: Wanted, pattern: str | None) -> list[Grid]:
    """By xlrd, which keeps error cells, and holds no more cells than the file has."""
    import xlrd

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return "true" if cell.value else "false"
        return cell.value if isinstance(cell.value, str) else repr(cell.value).removesuffix(".0")

    texts = {}
    with xlrd.open_workbook(
        file_contents=data, logfile=io.StringIO(), on_demand=True, ragged_rows=True
    ) as book:
        for title in _titles(name, book.sheet_names(), pattern):
            sheet = book.sheet_by_name(title)
            _refuse_extent(name, sheet.ncols, sheet.nrows, wanted.limits)
            rows = [[*map(text, row), *[""] * (sheet.ncols - len(row))] for row in sheet.get_rows()]
            texts[title] = pl.DataFrame(
                rows, dict.fromkeys(map(str, range(sheet.ncols)), pl.String), orient="row"
            )
        return [_grid(name, sheet, book.nsheets == 1, None) for sheet in _sheets(texts, wanted)]

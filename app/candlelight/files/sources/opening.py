"""Opens a file or a data frame as grids of cells, whatever it was saved by."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

import polars as pl

from candlelight.core.columns import plain_heading
from candlelight.core.errors import CandlelightError, InvalidInput
from candlelight.files.sources import delimited, frames, packages, parquet, r_data, workbook
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.layout import Wanted
from candlelight.files.sources.limits import MAX_SHEETS, require_within
from candlelight.files.sources.names import NamedSource, is_named

# A path, a file's (name, bytes), or a pandas or polars data frame. pandas is optional, hence Any.
Source = str | PathLike[str] | tuple[str, bytes] | pl.DataFrame | Any

OLD_EXCEL = b"\xd0\xcf\x11\xe0"
WORKBOOKS = {"xl/workbook.xml": workbook.checked_xlsx, "content.xml": workbook.checked_ods}
ZIPPED_TABLES = (".csv", ".tsv", ".txt", ".dat", ".parquet", ".dta", ".sav")


@contextmanager
def _readable(name: str, saved_as: str) -> Iterator[None]:
    """The parsers share no base class for "this file is damaged", and polars may panic on one."""
    try:
        yield
    except (CandlelightError, MemoryError):
        raise
    except (Exception, pl.exceptions.PanicException) as error:
        cause = str(error).strip().partition("\n")[0][:200] or "it is damaged"
        raise InvalidInput(f"{name} cannot be read as {saved_as}: {cause}") from error


def content(source: str | PathLike[str] | tuple[str, bytes], limit: int) -> tuple[str, bytes]:
    """A file's name and its bytes, of which there may be `limit`."""
    if isinstance(source, tuple):
        require_within(source[0], len(source[1]), limit, "bytes")
        return source
    path = Path(source).expanduser()
    try:
        require_within(path.name, path.stat().st_size, limit, "bytes")
        return path.name, path.read_bytes()
    except OSError as error:
        raise InvalidInput(f"{path} cannot be opened: {error.strerror}.") from error


def _only_table(name: str, data: bytes, wanted: Wanted, headings_only: bool) -> Grid:
    if data.startswith(b"PAR1"):
        with _readable(name, "Parquet"):
            return parquet.open_parquet(name, data, wanted.limits, headings_only)
    if package := packages.package_of(data):
        with _readable(name, f"a file from {package}"):
            return packages.open_package(name, data, package, wanted.limits, headings_only)
    return delimited.open_delimited(name, data, wanted, headings_only)


def _zipped(name: str, data: bytes, wanted: Wanted, sheet: str | None, headings_only: bool) -> list[Grid]:
    """Workbooks are zip files too. Survey tools deliver their CSV in one."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(part.file_size for part in archive.infolist())
        require_within(name, size, wanted.limits.size, "bytes when unpacked")
        for mark, checked in WORKBOOKS.items():
            if mark in archive.namelist():
                return workbook.open_workbook(
                    name, checked(name, data, wanted.limits), wanted, sheet, headings_only
                )
        members = {
            part: str(path.with_suffix(""))
            for part in archive.infolist()
            if (path := PurePosixPath(part.filename)).suffix.lower() in ZIPPED_TABLES
            and not path.name.startswith(".")
            and part.file_size
        }
        if not members:
            raise InvalidInput(f"{name} is not a workbook, and has no CSV file in it. Unpack it first.")
        require_within(name, len(members), MAX_SHEETS, "tables")
        return [
            replace(_only_table(part.filename, archive.read(part), wanted, headings_only), sheet=title)
            for part, title in members.items()
            if is_named(title, sheet) or is_named(part.filename, sheet)
        ]


def open_grids(
    source: Source, wanted: Wanted, *, sheet: str | None = None, headings_only: bool = False
) -> list[Grid]:
    """A file's tables whose name fits the pattern `sheet`. None leaves out an export's unanalysed ones.

    The format is told from the first bytes, since files often carry the wrong extension.
    """
    if not isinstance(source, str | PathLike | tuple):
        return [frames.open_frame(source, wanted.limits)]
    name, data = content(source, wanted.limits.size)
    if data.startswith(b"PK\x03\x04"):
        with _readable(name, "an xlsx workbook, an ods workbook or a zip file"):
            return _zipped(name, data, wanted, sheet, headings_only)
    if data.startswith(OLD_EXCEL):
        with _readable(name, "an xls workbook without a password"):
            return workbook.open_xls(name, data, wanted, sheet)
    if data.startswith(r_data.COMPRESSED):
        with _readable(name, "a compressed file"):
            data = r_data.unpacked(name, data, wanted.limits)
    if data.startswith(r_data.SIGNATURES):
        with _readable(name, "a file from R"):
            return [grid for grid in r_data.open_r(name, data, wanted.limits) if is_named(grid.sheet, sheet)]
    only = _only_table(name, data, wanted, headings_only)
    return [only] if is_named("", sheet) else []


def open_grid(source: Source, wanted: Wanted, *, headings_only: bool = False) -> Grid:
    """The table that is named after the wanted kind, even if empty; or else the one with its columns."""
    grids = open_grids(source, wanted, headings_only=headings_only)
    grids = [grid for grid in grids if not workbook.NEVER_ANALYSED.search(grid.sheet)] or grids
    if not grids:
        raise InvalidInput(f"{file_name(source)} is empty.")
    if len(grids) == 1 and not grids[0].sheet:
        return grids[0]
    kinds = [layout.kind for layout in wanted.layouts]
    named = [grid for grid in grids if plain_heading(grid.sheet) in kinds and wanted.fit(grid.headings)[0]]

    def merit(grid: Grid) -> tuple[float, bool, int]:
        share, layout = wanted.fit(grid.headings)
        return share, grid.rows > 0, -kinds.index(layout.kind)

    best = max(named or grids, key=merit)
    rivals = [grid.sheet for grid in named or grids if merit(grid) == merit(best)]
    layout = wanted.fit(best.headings)[1]
    if len(rivals) > 1 and not layout.lacking(wanted.names(best.headings)):
        raise InvalidInput(
            f"{file_name(source)} has {layout.kind} on several sheets ({', '.join(rivals[:20])}). "
            f"A recipe can say which to read, or stack them. Or name the one to read '{layout.kind}'."
        )
    return replace(best, sheets=tuple(plain_heading(grid.sheet) for grid in grids if grid.rows))


def file_name(source: Source) -> str:
    """It is "" for a data frame."""
    if isinstance(source, tuple):
        return str(source[0])
    if isinstance(source, NamedSource):
        return source.name
    return Path(source).name if isinstance(source, str | PathLike) else ""

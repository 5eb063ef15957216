"""R's .rds and .RData files. They are parsed as data, and no R code in them is run."""

import bz2
import gzip
import io
import lzma
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

from candlelight.core.errors import InvalidInput
from candlelight.files.sources.frames import pandas_grid
from candlelight.files.sources.grid import Grid
from candlelight.files.sources.limits import MAX_SHEETS, Limits, require_within

_OPENERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open} | {
    b"BZh%d1AY" % level: bz2.open for level in range(1, 10)
}
COMPRESSED = tuple(_OPENERS)
SIGNATURES = (b"RDX2\n", b"RDX3\n", b"RDA2\n", b"RDA3\n", b"X\n\0\0\0", b"A\n2\n", b"A\n3\n")


def unpacked(name: str, data: bytes, limits: Limits) -> bytes:
    """R compresses its files with gzip, bzip2 or xz."""
    opener = next(opener for signature, opener in _OPENERS.items() if data.startswith(signature))
    out = io.BytesIO()
    with opener(io.BytesIO(data)) as stream:
        while out.write(stream.read(1 << 22)):
            require_within(name, out.tell(), limits.size, "or more bytes when unpacked")
    return out.getvalue()


def _frames(title: str, value: Any) -> Iterator[tuple[str, Any]]:
    """Data frames and matrices with named columns, also inside lists: `study$choices`."""
    if hasattr(value, "iloc") and value.ndim == 2:
        yield title, value
    elif hasattr(value, "to_pandas") and value.ndim == 2:
        yield title, value.to_pandas().reset_index(drop=True)
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _frames(f"{title}${key}" if title else str(key), item)


@lru_cache(maxsize=1)  # an analysis opens a file for its header, and then for each of its tables
def open_r(name: str, data: bytes, limits: Limits) -> list[Grid]:
    import rdata  # it loads pandas, which only these files should pay for

    expansions = dict(rdata.parser.DEFAULT_ALTREP_MAP)
    expanded = 0

    def sequence(expand: Any, state: Any) -> Any:
        """R stores 1:n as three numbers."""
        nonlocal expanded
        expanded += int(state.value[0])
        require_within(name, int(state.value[0]), limits.rows, "rows")
        require_within(name, expanded, limits.cells, "cells")
        return expand(state)

    for kind in (b"compact_intseq", b"compact_realseq"):
        expansions[kind] = partial(sequence, expansions[kind])
    with warnings.catch_warnings(action="ignore"):  # of classes, such as tibble, that are read as their base
        parsed = rdata.parser.parse_data(data, altrep_constructor_dict=expansions)
        convert = partial(rdata.conversion.convert, default_encoding=parsed.extra.encoding or "utf8")
        found: list[tuple[str, Any]] = []
        node = parsed.object
        if not data.startswith(b"RD"):
            found += _frames("", convert(node))
        while data.startswith(b"RD") and node.tag is not None:  # a workspace is a chain of named objects
            with suppress(Exception):  # it may hold functions and fitted models, which need not be understood
                found += _frames(str(convert(node.tag)), convert(node.value[0]))
            node = node.value[1]
    if not found:
        raise InvalidInput(f"{name} has no data frame in it.")
    require_within(name, len(found), MAX_SHEETS, "tables")
    grids = []
    for title, frame in found:
        limits.require_shape(name, *frame.shape)
        grids.append(replace(pandas_grid(f"{name}, object {title}" if title else name, frame), sheet=title))
    return grids

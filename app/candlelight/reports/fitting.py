"""One fit of a table in any form."""

from collections.abc import Mapping
from typing import Unpack

from candlelight.analysis import twostage
from candlelight.core.choices import Choices
from candlelight.files.choices import read_choices
from candlelight.files.table import Source


def fit(
    table: Source, /, *, start: Mapping[str, float] | None = None, **settings: Unpack[twostage.Settings]
) -> twostage.Fit:
    """Fits a model by maximum likelihood to what `read_choices` gave, or to a file or a data frame."""
    return twostage.fit(table if isinstance(table, Choices) else read_choices(table), start=start, **settings)

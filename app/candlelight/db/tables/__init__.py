"""The tables, a module per subject."""

from sqlalchemy import MetaData

from candlelight.core.discovery import collect
from candlelight.db.schema import metadata


def whole_schema() -> MetaData:
    collect(__name__, "__name__")
    return metadata

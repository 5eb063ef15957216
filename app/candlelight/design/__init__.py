"""The study file: reading it, checking it, and planning runs from it."""

from candlelight.design.document import Mistake, StudyFileError
from candlelight.design.explanation import schema
from candlelight.design.loading import files_beside, load, load_file, read_source, referenced_files, templates
from candlelight.design.study import Cell, Design

__all__ = [
    "Cell",
    "Design",
    "Mistake",
    "StudyFileError",
    "files_beside",
    "load",
    "load_file",
    "read_source",
    "referenced_files",
    "schema",
    "templates",
]

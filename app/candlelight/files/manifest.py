"""`export.json`: lists an export's files. It is put in place last, so only a whole export has one."""

import hashlib
from datetime import datetime
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ValidationError

from candlelight.core.errors import InvalidInput

MANIFEST = "export.json"


def _inside(name: str) -> str:
    if Path(name).anchor or ".." in Path(name).parts:
        raise ValueError("a listed file must lie within the export")
    return name


class Manifest(BaseModel):
    study: str
    title: str
    format: str
    simulated: str
    read_at: datetime
    candlelight: str  # its version
    rows: dict[str, int]  # by table
    files: dict[Annotated[str, AfterValidator(_inside)], str]  # SHA-256 by path

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValidationError):
            raise InvalidInput(f"{folder} is not an export: it has no {MANIFEST} by Candlelight.") from None

    def altered(self, folder: Path) -> list[str]:
        """The listed files that are missing, or not as they were written."""
        return [
            name
            for name, expected in self.files.items()
            if not (folder / name).is_file() or _checksum(folder / name) != expected
        ]


def checksums(folder: Path) -> dict[str, str]:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): _checksum(path) for path in files}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

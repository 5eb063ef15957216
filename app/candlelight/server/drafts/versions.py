"""The frozen versions of a study: what changed in each, and its own files."""

import io
from datetime import datetime
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from pydantic import BaseModel, Field
from sqlalchemy import Row, func, select

from candlelight.design import Design
from candlelight.design.builder.changes import between_versions
from candlelight.design.merging import difference
from candlelight.design.versions import Snapshot
from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.runs.tables import runs
from candlelight.server.studies import service as studies
from candlelight.server.studies.access import require
from candlelight.server.studies.tables import version_files, versions


class Version(BaseModel):
    number: int
    created_at: datetime
    runs: int = Field(description="Real runs.")
    source: str
    changes: list[str] = Field(description="The lines of the study file that differ from the version before.")
    summary: list[str] = Field(
        description="What changed since the version before, in words, attachments included."
    )


def snapshot(frozen: Row[Any]) -> Snapshot:
    """Of a row of `versions`."""
    return Snapshot(frozen.source, Design.model_validate(frozen.design))


def history(db: Database, actor: Actor, slug: str) -> list[Version]:
    """The frozen versions, newest first."""
    real = select(func.count()).where(runs.c.version_id == versions.c.id, runs.c.kind == "real")
    query = select(versions, real.scalar_subquery().label("runs")).order_by(versions.c.number)
    listed, before = [], None
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        opened = query.where(versions.c.study_id == study.id, versions.c.number.is_not(None))
        for row in connection.execute(opened):
            present = snapshot(row)
            lines: list[str] = difference(before.source, present.source) if before else []
            summary: list[str] = list(map(str, between_versions(before, present))) if before else []
            listed.append(Version(**row._mapping, changes=lines, summary=summary))
            before = present
    return listed[::-1]


def as_download(db: Database, actor: Actor, slug: str, number: int) -> tuple[str, bytes]:
    """The name and content of version `number`: its study file, zipped with its attachments if it has any."""
    with db.read() as connection:
        frozen = studies.version(connection, require(connection, actor, slug, "viewer"), number)
        kept = connection.execute(select(version_files).filter_by(version_id=frozen.id)).all()
    source, files = snapshot(frozen).with_files({row.name: row.content for row in kept})
    name = f"{slug}-{number}"
    if not files:
        return f"{name}.yaml", source.encode()
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for member, content in {f"{name}.yaml": source.encode(), **files}.items():
            archive.writestr(member, content)
    return f"{name}.zip", packed.getvalue()

"""What an analysis is of, a study or an upload: who may see it, and whether its data have changed."""

from dataclasses import dataclass
from typing import Any

import orjson
from sqlalchemy import ColumnElement, Connection, Row

from candlelight.analysis.common.kind import Kind
from candlelight.core.errors import Conflict, Forbidden, InvalidInput
from candlelight.core.secrets import digest
from candlelight.server.actors import Actor, Role
from candlelight.server.analyses import uploads
from candlelight.server.analyses.tables import analyses
from candlelight.server.runs import cohort
from candlelight.server.runs.cohort import Runs
from candlelight.server.studies import access
from candlelight.server.studies import service as studies


@dataclass(frozen=True)
class Subject:
    study: Row[Any] | None = None
    upload: Row[Any] | None = None

    @property
    def key(self) -> dict[str, int | None]:
        return {"study_id": self.study and self.study.id, "upload_id": self.upload and self.upload.id}

    @property
    def owns(self) -> list[ColumnElement[bool]]:
        """The conditions that pick its analyses."""
        return [analyses.c[column] == value for column, value in self.key.items() if value is not None]

    def hides(self, kind: Kind[Any]) -> bool:
        return self.study is not None and kind.reads != "design" and studies.results_hidden(self.study)

    def require_shown(self, kind: Kind[Any]) -> None:
        if self.hides(kind):
            raise Forbidden("This study's results are hidden until it is closed.")

    def require_analysable(self, kind: Kind[Any]) -> None:
        self.require_shown(kind)
        if self.upload and kind.reads == "design":
            raise InvalidInput(f"“{kind.title}” works on a study's design, not on an uploaded table.")
        if self.upload and not self.upload.complete:
            raise Conflict("This upload is incomplete. Delete it, and upload the file again.")
        if self.upload and not self.upload.confirmed:
            raise Conflict("These files cannot be analysed until a recipe says how they are read.")

    def runs(self, connection: Connection, kind: Kind[Any], asked: Runs | None) -> Runs:
        if self.study is None or kind.reads == "design":
            return "all"
        return asked or cohort.default_runs(connection, self.study.id)

    def fingerprint(self, connection: Connection, kind: Kind[Any], runs: Runs) -> str:
        """Changes whenever the input of such an analysis does."""
        if self.study is None:
            return digest(orjson.dumps(self.upload and (self.upload.recipe or self.upload.columns)).decode())
        if kind.reads == "design":
            return studies.fingerprint(self.study.draft, studies.attachments(connection, self.study.id))
        return cohort.fingerprint(connection, self.study.id, runs)


def find(
    connection: Connection,
    actor: Actor,
    study: str | None,
    upload: int | None,
    role: Role,
    *,
    lock: bool = False,
) -> Subject:
    """The `study` (a slug) or the `upload` (an id). A study needs `role`; `lock` keeps writers out."""
    if study is not None and upload is None:
        return Subject(study=access.require(connection, actor, study, role, lock=lock))
    if upload is not None and study is None:
        return Subject(upload=uploads.require(connection, actor, upload, lock=lock))
    raise InvalidInput("Name either a study or an upload.")

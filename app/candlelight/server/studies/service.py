"""A study's life: created, opened as a frozen version, paused, closed, archived."""

from collections.abc import Mapping
from datetime import datetime
from hashlib import sha256
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, insert, select, update

from candlelight import design
from candlelight.core.errors import Conflict, Forbidden, NotFound
from candlelight.core.secrets import digest
from candlelight.design.budget import require_rate
from candlelight.design.versions import Snapshot
from candlelight.files.recipes.loading import read_with
from candlelight.server.accounts import audit
from candlelight.server.accounts.service import adopt_ownerless_studies
from candlelight.server.accounts.tables import members
from candlelight.server.actors import Actor, Role
from candlelight.server.db.database import Database, insert_unless_present
from candlelight.server.studies import series
from candlelight.server.studies.access import require
from candlelight.server.studies.tables import studies, study_files, version_files, versions

State = Literal["draft", "open", "paused", "closed", "archived"]
Move = Literal["pause", "resume", "close", "archive", "restore"]


class _Rule(NamedTuple):
    before: tuple[State, ...]
    after: State
    role: Role
    done: str


MOVES: dict[Move, _Rule] = {
    "pause": _Rule(("open",), "paused", "editor", "Paused"),
    "resume": _Rule(("paused", "closed"), "open", "editor", "Resumed"),
    "close": _Rule(("open", "paused"), "closed", "editor", "Closed"),
    "archive": _Rule(("closed",), "archived", "owner", "Archived"),
    "restore": _Rule(("archived",), "closed", "owner", "Restored"),
}


class Study(BaseModel):
    slug: str
    title: str
    state: State
    version: int | None = Field(description="The frozen version that new runs get.")
    role: Role = Field(description="The caller's.")
    hide_results: bool
    created_at: datetime


def link(base_url: str, slug: str) -> str:
    """The address at which participants enter the study `slug`."""
    return f"{base_url}/s/{slug}"


def get(db: Database, actor: Actor, slug: str, role: Role = "viewer") -> Study:
    """The study `slug`, if `actor` has at least `role` in it."""
    with db.read() as connection:
        return Study(**require(connection, actor, slug, role)._mapping)


def create(db: Database, actor: Actor, source: str, files: Mapping[str, bytes]) -> Study:
    """A draft, from a valid study file."""
    loaded = design.load(source, files)
    with db.write() as connection:
        if not _add(connection, actor, loaded, source):
            raise Conflict(f"The short name “{loaded.slug}” is taken. Choose another.")
        attach(connection, require(connection, actor, loaded.slug, "owner").id, files)
    return get(db, actor, loaded.slug)


def open_source(
    db: Database, actor: Actor, source: str, files: Mapping[str, bytes], *, replace_draft: bool = False
) -> Study:
    """Stores, freezes and opens a study file. The same file again makes no new version."""
    loaded = design.load(source, files)
    with db.write() as connection:
        _add(connection, actor, loaded, source)
        study = editable(connection, actor, loaded.slug)
        current = current_version(connection, study)
        if not replace_draft and study.draft not in (source, current and current.source):
            raise Conflict(
                f"“{loaded.slug}” has edits in the dashboard that were never opened, and this file would "
                "replace them. Open them there, or use --replace-draft."
            )
        attach(connection, study.id, files)
        _open(connection, actor, study, source, loaded)
    return get(db, actor, loaded.slug)


def open_draft(db: Database, actor: Actor, slug: str, reviewed: str | None = None) -> Study:
    """Freezes the draft, if it differs from the current version, and admits participants unless paused.

    `reviewed` is the fingerprint of the draft that the actor looked at.
    """
    with db.read() as connection:
        study = require(connection, actor, slug, "editor")
        source, files = study.draft, attachments(connection, study.id)
    loaded = design.load(source, files)
    with db.write() as connection:
        study = editable(connection, actor, slug)
        present = fingerprint(study.draft, attachments(connection, study.id))
        if present != fingerprint(source, files) or reviewed not in (None, present):
            raise Conflict("Someone changed the draft just now. Look at it, and open it again.")
        _open(connection, actor, study, source, loaded)
    return get(db, actor, slug)


def move(db: Database, actor: Actor, slug: str, which: Move) -> Study:
    """None of these freezes the draft, or stops a run under way. Repeating one is harmless."""
    rule = MOVES[which]
    with db.write() as connection:
        study = require(connection, actor, slug, rule.role, lock=True)
        if study.state != rule.after:
            if study.state not in rule.before:
                raise Conflict(
                    f"Only a study that is {' or '.join(rule.before)} can be {rule.done.lower()}; "
                    f"“{slug}” is {'a draft' if study.state == 'draft' else study.state}."
                )
            reveals = which == "close" and results_hidden(study)
            if reveals and study.role != "owner":
                raise Forbidden(
                    "Closing this study shows its hidden results, so only an owner can close it. "
                    "You can pause it, which also admits nobody new."
                )
            change(connection, study, state=rule.after)
            detail = "This showed the hidden results." if reveals else ""
            audit.record(connection, actor, f"{rule.done} the study", study.id, detail)
    return get(db, actor, slug)


def hide_results(db: Database, actor: Actor, slug: str, hidden: bool) -> Study:
    """While set, nobody sees results until the study is closed. The log shows who lifted it, and when."""
    with db.write() as connection:
        study = require(connection, actor, slug, "owner", lock=True)
        if study.hide_results != hidden:
            change(connection, study, hide_results=hidden)
            audit.record(connection, actor, "Hid the results" if hidden else "Revealed the results", study.id)
    return get(db, actor, slug)


def results_hidden(study: Row[Any] | Study) -> bool:
    """Whether the study keeps its results from the team, which it can do until it is closed."""
    return study.hide_results and study.state not in ("closed", "archived")


def delete_draft(db: Database, actor: Actor, slug: str) -> None:
    """Deletes a study that was never opened. `actor` must be an owner."""
    with db.write() as connection:
        study = require(connection, actor, slug, "owner", lock=True)
        if study.state != "draft":
            raise Conflict("A study that has been opened may hold answers. Close and archive it instead.")
        connection.execute(delete(studies).where(studies.c.id == study.id))
        audit.record(connection, actor, "Deleted a draft", detail=slug)


def editable(connection: Connection, actor: Actor, slug: str) -> Row[Any]:
    """The study's row, locked for a change."""
    study = require(connection, actor, slug, "editor", lock=True)
    if study.state == "archived":
        raise Conflict("This study is archived. An owner can restore it.")
    return study


def change(connection: Connection, study: Row[Any], **values: object) -> None:
    """Sets the columns in `values` on the study's row. The caller has checked access."""
    connection.execute(update(studies).where(studies.c.id == study.id).values(**values))


def current_version(connection: Connection, study: Row[Any]) -> Row[Any] | None:
    """The row of `versions` that new runs get; None for a study that was never opened."""
    return None if study.version is None else version(connection, study, study.version)


def version(connection: Connection, study: Row[Any], number: int) -> Row[Any]:
    """The row of the study's frozen version `number`."""
    query = select(versions).where(versions.c.study_id == study.id, versions.c.number == number)
    if found := connection.execute(query).first():
        return found
    raise NotFound(f"This study has no version {number}.")


def is_frozen_as(frozen: Row[Any] | None, source: str, loaded: design.Design) -> bool:
    """Whether a row of `versions` holds this file, with the same problems and pictures.

    The rest of a design follows from its file, but for the standard texts and defaults that a release adds.
    """
    if frozen is None or frozen.source != source:
        return False
    opened = design.Design.model_validate(frozen.design)
    return (opened.problems, opened.images) == (loaded.problems, loaded.images)


def attachments(connection: Connection, study_id: int) -> dict[str, bytes]:
    """The contents of the draft's attachments, by name."""
    rows = connection.execute(select(study_files).where(study_files.c.study_id == study_id).order_by("name"))
    return {row.name: row.content for row in rows}


def fingerprint(source: str, files: Mapping[str, bytes]) -> str:
    """A hash that changes whenever the study file `source` or one of its `files` does."""
    return digest(repr((source, [(name, sha256(content).hexdigest()) for name, content in files.items()])))


def attach(connection: Connection, study_id: int, files: Mapping[str, bytes]) -> None:
    """Adds `files` to the draft, in place of any that have the same names."""
    connection.execute(
        delete(study_files).where(study_files.c.study_id == study_id, study_files.c.name.in_(files))
    )
    for name, content in files.items():
        connection.execute(insert(study_files).values(study_id=study_id, name=name, content=content))


def _add(connection: Connection, actor: Actor, loaded: design.Design, source: str) -> bool:
    """False if the slug is taken."""
    added = insert_unless_present(connection, studies).values(
        slug=loaded.slug, title=loaded.title, draft=source
    )
    study_id = connection.scalar(added.returning(studies.c.id))
    if study_id is None:
        return False
    if actor.is_operator:
        adopt_ownerless_studies(connection)
    else:
        connection.execute(insert(members).values(study_id=study_id, account_id=actor.id, role="owner"))
    audit.record(connection, actor, "Created the study", study_id)
    return True


def _open(connection: Connection, actor: Actor, study: Row[Any], source: str, loaded: design.Design) -> None:
    number, follows_id = study.version, series.earlier_for(connection, actor, study, loaded)
    if not is_frozen_as(current_version(connection, study), source, loaded):
        require_rate(loaded)
        number, frozen = (number or 0) + 1, loaded.model_dump(mode="json")
        added = insert(versions).values(study_id=study.id, number=number, source=source, design=frozen)
        version_id = connection.execute(added.returning(versions.c.id)).scalar_one()
        files = attachments(connection, study.id)
        sheets = Snapshot(source, loaded).spreadsheets().values()
        for name in {name for sheet in sheets for name in read_with(sheet, files)}:
            kept = {"version_id": version_id, "name": name, "content": files[name]}
            connection.execute(insert(version_files).values(kept))
    state = "paused" if study.state == "paused" else "open"
    if (number, state) != (study.version, study.state):
        audit.record(connection, actor, "Opened the study", study.id, f"Version {number}")
    change(
        connection,
        study,
        state=state,
        version=number,
        draft=source,
        title=loaded.title,
        follows_id=follows_id,
    )

"""Tables that a researcher brings from elsewhere. Only the account that uploaded one can see it.

They are stored unread: parsing is the job of the worker, or of a child process.
"""

import io
import itertools
from collections import Counter, abc
from collections.abc import Sequence
from datetime import datetime
from pathlib import PureWindowsPath
from typing import Annotated, Any, BinaryIO, NamedTuple

from pydantic import BaseModel, Field, StringConstraints
from sqlalchemy import ColumnElement, Connection, Row, delete, func, insert, select, true, update

from candlelight.core.errors import Conflict, InvalidInput, NotFound, TooLarge
from candlelight.files.recipes.loading import RecipeSource
from candlelight.files.recipes.model import parse_recipe
from candlelight.files.sources import yaml_document
from candlelight.files.sources.names import is_recipe
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.analyses.tables import upload_pieces, uploads
from candlelight.server.db.database import Database
from candlelight.server.db.paging import Page, paged

MAX_BYTES = 1024**3  # all the files together
MAX_FILES = 500
MAX_ACCOUNT_BYTES = 5 * 1024**3
MAX_ACCOUNT_UPLOADS = 500
PIECE_BYTES = 1024**2
RECIPE_NAME = "The recipe"  # in messages
_LISTED = [column for column in uploads.c if column.name != "outlines"]  # which can be large

Heading = Annotated[str, StringConstraints(min_length=1, max_length=200)]


class Mapping(BaseModel):
    columns: dict[Heading, Annotated[str, StringConstraints(max_length=200)]] = Field(
        max_length=1000,
        description="Candlelight's name for a column, then the file's, or an empty text to read none.",
        examples=[{"choice": "resp"}],
    )


class UploadLayout(BaseModel):
    """What the worker saw when it last opened the files."""

    holds: str = Field(description="The kind of table that the columns come nearest to, such as `choices`.")
    headings: list[str]
    draws_headings: list[str]
    wanted: dict[str, dict[str, bool]] = Field(description="Each kind of table's columns: true if required.")
    found: dict[str, str] = Field(description="The heading that each of Candlelight's columns was read from.")


class ProblemsFor(BaseModel):
    study: str
    problem_set: str


class Upload(BaseModel):
    id: int
    name: str
    draws_name: str | None
    size: int = Field(description="In bytes.")
    columns: dict[str, str]
    layout: UploadLayout | None
    more_names: list[str] = Field(description="The files besides `name` and `draws_name`.")
    recipe: str | None = Field(description="The YAML by which the files are read, if they need one.")
    draft: str | None = Field(description="The recipe that the dashboard's form is working on.")
    confirmed: bool = Field(description="False while the files wait for a recipe, and cannot be analysed.")
    complete: bool = Field(description="False if the transfer broke off.")
    problems_for: ProblemsFor | None = Field(description="Set while the files are made a study's problems.")
    created_at: datetime


class Incoming(NamedTuple):
    name: str
    content: BinaryIO


def _owned_by(actor: Actor) -> ColumnElement[bool]:
    return true() if actor.is_operator else uploads.c.account_id == actor.id


def require(connection: Connection, actor: Actor, upload_id: int, *, lock: bool = False) -> Row[Any]:
    """The row of one of the actor's uploads. `lock` keeps writers out until the transaction ends."""
    query = select(*_LISTED).where(uploads.c.id == upload_id, _owned_by(actor))
    if found := connection.execute(query.with_for_update(key_share=True) if lock else query).first():
        return found
    raise NotFound("There is no such upload that you can see.")


def get(db: Database, actor: Actor, upload_id: int) -> Upload:
    """One of the actor's uploads, without its content."""
    with db.read() as connection:
        return Upload(**require(connection, actor, upload_id)._mapping)


def listing(db: Database, actor: Actor, page: int = 1) -> Page[Upload]:
    """One page of the actor's uploads, newest first."""
    with db.read() as connection:
        query = (
            select(*_LISTED)
            .where(_owned_by(actor), uploads.c.problems_for.is_(None))
            .order_by(uploads.c.id.desc())
        )
        return paged(connection, query, page, lambda row: Upload(**row._mapping))


def by_recipe(text: str, files: abc.Mapping[str, bytes]) -> RecipeSource:
    """A source that can read `files`, and nothing else."""
    return RecipeSource(RECIPE_NAME, parse_recipe(RECIPE_NAME, text), files)


def require_answers(text: str) -> None:
    """Refuses a recipe that is faulty or unfinished, or that gives nothing to analyse."""
    if by_recipe(text, {}).recipe.gives == ("problems",):
        raise InvalidInput(f"{RECIPE_NAME} names no choices, draws or other answers to analyse.")


def _name(file: Incoming) -> str:
    return "".join(filter(str.isprintable, PureWindowsPath(file.name).name))[:200] or "table"


def _recipe_among(files: Sequence[Incoming], guided: bool) -> str | None:
    if len(recipes := [file for file in files if is_recipe(file.name)]) > 1:
        raise InvalidInput(f"An upload has one recipe, and these are {len(recipes)}.")
    for file in recipes:
        text = yaml_document.yaml_text(_name(file), file.content.read(yaml_document.MAX_BYTES + 1))
        parse_recipe(_name(file), text, draft=guided)
        if not guided:
            require_answers(text)
        return text
    return None


def store(
    db: Database,
    actor: Actor,
    table: Incoming | None = None,
    draws: Incoming | None = None,
    more: Sequence[Incoming] = (),
    *,
    guided: bool = False,
    problems_for: ProblemsFor | None = None,
) -> Upload:
    """Keeps a `table`, its `draws` and any `more` files as a new upload. One of them may be a recipe.

    A `guided` upload is not analysed until its recipe is confirmed. `problems_for` marks a sheet of problems.
    """
    recipe = _recipe_among([file for file in (table, draws, *more) if file], guided)
    tables = [file for file in (table, *more) if file and not is_recipe(file.name)]
    if not tables:
        raise InvalidInput(
            "Upload the files that the recipe names with it." if recipe else "Choose a file to upload."
        )
    parts = {"table": tables[0]} | ({"draws": draws} if draws and not is_recipe(draws.name) else {})
    parts |= {str(position): file for position, file in enumerate(tables[1:])}
    names = {part: _name(file) for part, file in parts.items()}
    if twice := [name for name, times in Counter(names.values()).items() if times > 1 and (more or guided)]:
        raise InvalidInput(f"Two of the files are called {twice[0]}. Rename one.")
    sizes = {part: file.content.seek(0, io.SEEK_END) for part, file in parts.items()}
    if empty := [names[part] for part, size in sizes.items() if not size]:
        raise InvalidInput(f"{empty[0]} is empty.")
    if len(parts) > MAX_FILES:
        raise TooLarge(f"An upload may have {MAX_FILES} files. A zip file of them counts as one.")
    row: dict[str, object] = {
        "name": names.pop("table"),
        "draws_name": names.pop("draws", None),
        "more_names": list(names.values()),
        "draft" if guided else "recipe": recipe,
        "confirmed": not guided and (recipe is not None or len(tables) == 1),
    }
    if problems_for:
        row["problems_for"] = problems_for.model_dump()
    upload_id = _reserve(db, actor, row, sum(sizes.values()))
    try:
        for part, file in parts.items():
            file.content.seek(0)
            for number in itertools.count():
                if not (content := file.content.read(PIECE_BYTES)):
                    break
                with db.write() as connection:
                    piece = {"upload_id": upload_id, "part": part, "number": number, "content": content}
                    connection.execute(insert(upload_pieces), piece)
    except Exception:
        remove(db, actor, upload_id)
        raise
    with db.write() as connection:
        connection.execute(update(uploads).where(uploads.c.id == upload_id).values(complete=True))
        audit.record(connection, actor, "Uploaded a table", detail=f"Upload {upload_id}")
    return get(db, actor, upload_id)


def _reserve(db: Database, actor: Actor, row: dict[str, object], size: int) -> int:
    if size > MAX_BYTES:
        raise TooLarge(f"An upload may have {MAX_BYTES >> 30} GB. Parquet files are far smaller than CSV.")
    with db.write() as connection:
        used = select(func.count(), func.coalesce(func.sum(uploads.c.size), 0)).where(_owned_by(actor))
        count, stored = connection.execute(used).one()
        if count >= MAX_ACCOUNT_UPLOADS or stored + size > MAX_ACCOUNT_BYTES:
            raise TooLarge(
                f"An account may keep {MAX_ACCOUNT_UPLOADS} uploads, of {MAX_ACCOUNT_BYTES >> 30} GB in all. "
                "Delete some first."
            )
        added = insert(uploads).values(**row, account_id=actor.id, size=size)
        return int(connection.execute(added.returning(uploads.c.id)).one().id)


def map_columns(db: Database, actor: Actor, upload_id: int, mapping: Mapping) -> Upload:
    """Results that were computed under another mapping are then out of date."""
    with db.write() as connection:
        upload = require(connection, actor, upload_id)
        if upload.recipe or not upload.confirmed:
            raise Conflict("This upload is read by a recipe, so its columns are mapped there.")
        columns = dict(sorted(mapping.columns.items()))
        connection.execute(update(uploads).where(uploads.c.id == upload_id).values(columns=columns))
    return get(db, actor, upload_id)


def remove(db: Database, actor: Actor, upload_id: int) -> None:
    """Deletes the files, and every result computed from them."""
    with db.write() as connection:
        require(connection, actor, upload_id)
        connection.execute(update(uploads).where(uploads.c.id == upload_id).values(complete=False))
        keys = select(upload_pieces.c.part, upload_pieces.c.number).where(
            upload_pieces.c.upload_id == upload_id
        )
        pieces = connection.execute(keys).all()
    for part, number in pieces:
        with db.write() as connection:
            connection.execute(delete(upload_pieces).filter_by(upload_id=upload_id, part=part, number=number))
    with db.write() as connection:
        connection.execute(delete(uploads).where(uploads.c.id == upload_id))
        audit.record(connection, actor, "Deleted an upload", detail=f"Upload {upload_id}")


def files(connection: Connection, upload_id: int) -> dict[str, bytes]:
    """Each of an upload's files, by name. The caller has checked access."""
    if not (upload := connection.execute(select(*_LISTED).filter_by(id=upload_id)).first()):
        raise NotFound("The upload was deleted.")
    parts = {upload.name: "table"} | {name: str(position) for position, name in enumerate(upload.more_names)}
    if upload.draws_name:
        parts[f"draws-{upload.name}" if upload.draws_name == upload.name else upload.draws_name] = "draws"
    return {name: content(connection, upload_id, part) for name, part in parts.items()}


def content(connection: Connection, upload_id: int, part: str) -> bytes:
    """The bytes of an upload's `part`, "table" or "draws". The caller has checked access."""
    query = select(upload_pieces.c.content).filter_by(upload_id=upload_id, part=part)
    return b"".join(connection.scalars(query.order_by(upload_pieces.c.number)))

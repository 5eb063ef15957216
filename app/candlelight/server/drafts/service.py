"""The draft of a study: its file and attachments, which are valid at all times."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, insert, select

from candlelight import design
from candlelight.core.errors import Conflict, InvalidInput, NotFound, TooLarge
from candlelight.design import budget, editing, merging
from candlelight.design.consistency import bonus_objections
from candlelight.design.document import MAX_CHARACTERS, Place, YamlDocument
from candlelight.design.loading import MAX_FILE_BYTES
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.db.database import Database
from candlelight.server.platforms.channels import Recruiting
from candlelight.server.studies import passes
from candlelight.server.studies import service as studies
from candlelight.server.studies.access import require
from candlelight.server.studies.tables import study_files, versions

LEFT_BEHIND = (
    "A copy has the design and its attachments. It leaves behind the participants and their data, the team, "
    "the recruiting settings with their completion codes and links, the exclusion rules, and the hiding of "
    "results."
)
MOST_FILES, MOST_BYTES = 100, 20_000_000
_TRIES = 5


class Draft(BaseModel):
    source: str = Field(description="The study file.")
    files: dict[str, int] = Field(description="The size of each attachment, in bytes.")
    arms: list[str]
    unopened: bool = Field(description="Whether it differs from the version that new runs get.")
    fingerprint: str


class Template(BaseModel):
    name: str
    summary: str
    source: str


class Clash(Conflict):
    """Someone else changed the same lines. `merged` has both edits, and the caller's where they clash."""

    def __init__(self, theirs: str, merged: str) -> None:
        super().__init__("Someone else has changed the same lines meanwhile. Nothing was saved.")
        self.theirs, self.merged = theirs, merged


@dataclass(frozen=True)
class Stored:
    study: Row[Any]
    source: str
    files: dict[str, bytes]
    current: Row[Any] | None  # the version that new runs get

    def load(self) -> design.Design:
        return _design(self.source, tuple(self.files.items()))


def templates() -> list[Template]:
    """The study files that a new study can start from."""
    return [
        Template(name=name, summary=source.partition("\n")[0].removeprefix("# "), source=source)
        for name, source in design.templates().items()
    ]


def start(
    db: Database,
    actor: Actor,
    slug: str,
    title: str | None,
    *,
    template: str | None,
    copy_of: str | None,
    following: bool = False,
) -> studies.Study:
    """A new draft from a template, or from another study's draft, as its follow-up if `following`."""
    if copy_of is not None:
        original = stored(db, actor, copy_of)
        source, files = original.source, original.files
        if following:
            source = editing.put(source, ("follow_up",), {"of": copy_of, "after_days": editing.as_typed(7)})
    elif template in design.templates():
        source, files = design.templates()[template], {}
    else:
        raise InvalidInput(f"Choose one of the templates: {', '.join(design.templates())}.")
    source = editing.put(source, ("slug",), slug)
    try:
        return studies.create(db, actor, editing.put(source, ("title",), title) if title else source, files)
    except design.StudyFileError as error:
        # The caller has not seen the file, so its line numbers would mean nothing.
        causes = (
            f"{mistake.place.replace('slug', 'short name')}: {mistake.message}" for mistake in error.mistakes
        )
        raise InvalidInput(" ".join(f"The {cause}" for cause in causes)) from None


def stored(db: Database, actor: Actor, slug: str) -> Stored:
    """The draft as it is stored, with the contents of its attachments."""
    with db.read() as connection:
        return _stored(connection, require(connection, actor, slug, "viewer"))


def get(db: Database, actor: Actor, slug: str) -> Draft:
    """The draft's text, arms and attachment sizes, and whether it has changes that are not yet open."""
    return described(stored(db, actor, slug))


def described(draft: Stored) -> Draft:
    """As `get`, of a draft that has been read."""
    loaded = draft.load()
    return Draft(
        source=draft.source,
        files={name: len(content) for name, content in draft.files.items()},
        arms=loaded.arm_names,
        unopened=not studies.is_frozen_as(draft.current, draft.source, loaded),
        fingerprint=studies.fingerprint(draft.source, draft.files),
    )


def check(draft: Stored, source: str) -> tuple[design.Design | None, Sequence[design.Mistake]]:
    """The design that `source` would give in place of the draft's file, or else its mistakes."""
    try:
        loaded = _load(draft.study.slug, source, draft.files)
        _require_rate(draft.source, source)
    except design.StudyFileError as error:
        return None, error.mistakes
    return loaded, ()


def warnings(db: Database, actor: Actor, slug: str) -> list[str]:
    """Sentences on what the draft cannot identify, and on its payment. They never keep it from opening."""
    from candlelight.rehearsal import identification  # loads NumPy

    draft = stored(db, actor, slug)
    loaded = draft.load()
    on_prolific = Recruiting.model_validate(draft.study.recruiting).channel == "prolific"
    return [
        *budget.bonus_warnings(loaded),
        *(budget.prolific_warnings(loaded) if on_prolific else ()),
        *identification.warnings(loaded),
    ]


def save(db: Database, actor: Actor, slug: str, source: str, base: str | None = None) -> None:
    """`base` is the text that `source` is an edit of. What others have saved since then is kept."""

    def edit(draft: Stored) -> tuple[str, dict[str, bytes]]:
        mine, theirs = _plain_lines(source), _plain_lines(draft.source)
        if mine == theirs:
            return draft.source, draft.files
        if base is not None:
            _require_rate(theirs, mine)
        if base is None or _plain_lines(base) == theirs:
            return mine, draft.files
        if len(base) > MAX_CHARACTERS:
            raise TooLarge(f"The base is over {MAX_CHARACTERS:,} characters.")
        _load(slug, mine, draft.files)  # first, so that mistakes are reported at the caller's own lines
        merged, clashed = merging.merge(_plain_lines(base), mine, theirs)
        if clashed or not _is_valid(slug, merged, draft.files):
            raise Clash(theirs, merged)
        return merged, draft.files

    _change(db, actor, slug, edit, "Edited the design")


def amend(
    db: Database, actor: Actor, slug: str, changes: Sequence[tuple[Place, editing.Plain | None]]
) -> tuple[str, str]:
    """Sets or removes single settings, all or none. Gives the study file before and after."""

    def edit(draft: Stored) -> tuple[str, dict[str, bytes]]:
        source = _plain_lines(draft.source)
        for place, value in changes:
            source = editing.put(source, place, value)
        _require_rate(draft.source, source)
        return source, draft.files

    return _change(db, actor, slug, edit, "Edited the design")


def attach(db: Database, actor: Actor, slug: str, files: Mapping[str, bytes]) -> None:
    """Replaces those of the same name, unless that would make the draft invalid."""
    check_files(files)

    def edit(draft: Stored) -> tuple[str, dict[str, bytes]]:
        check_files(together := {**draft.files, **files})
        return draft.source, together

    _change(db, actor, slug, edit, "Attached", ", ".join(files))


def detach(db: Database, actor: Actor, slug: str, name: str) -> None:
    """Removes the attachment `name`, unless the design uses it."""

    def edit(draft: Stored) -> tuple[str, dict[str, bytes]]:
        _content(draft, name)
        if name in design.referenced_files(draft.source):
            raise Conflict(f"The design uses {name}. Take it out of the design first.")
        return draft.source, {other: content for other, content in draft.files.items() if other != name}

    _change(db, actor, slug, edit, "Removed an attachment", name)


def attachment(db: Database, actor: Actor, slug: str, name: str) -> bytes:
    """The content of the draft's attachment `name`."""
    return _content(stored(db, actor, slug), name)


def check_files(files: Mapping[str, bytes]) -> None:
    """Refuses attachments, given as contents by name, that are misnamed, too large or too many."""
    for name, content in files.items():
        if not (name.strip(".") and name.isprintable() and len(name) <= 100) or set(name) & set("/\\"):
            raise InvalidInput("A file needs a plain name of at most 100 characters, with no slash.")
        if len(content) > MAX_FILE_BYTES:
            raise TooLarge(f"{name} is over the limit of {MAX_FILE_BYTES:,} bytes.")
    if len(files) > MOST_FILES or sum(map(len, files.values())) > MOST_BYTES:
        raise TooLarge(f"A study can have {MOST_FILES} attachments, of {MOST_BYTES:,} bytes together.")


def preview(db: Database, actor: Actor, base_url: str, slug: str, arm: str | None = None) -> str:
    """A link that plays the draft as a test run, good for a day."""
    draft = stored(db, actor, slug)
    loaded = draft.load()
    if arm is not None and arm not in loaded.arm_names:
        raise InvalidInput(f"The draft has no such arm. It has: {', '.join(loaded.arm_names)}.")
    with db.write() as connection:
        study = require(connection, actor, slug, "editor")
        same = select(versions).where(versions.c.study_id == study.id, versions.c.source == draft.source)
        known = connection.execute(same.order_by(versions.c.id.desc()).limit(1)).first()
        if known is None or not studies.is_frozen_as(known, draft.source, loaded):
            frozen = {"study_id": study.id, "source": draft.source, "design": loaded.model_dump(mode="json")}
            known = connection.execute(insert(versions).values(frozen).returning(versions.c.id)).one()
        return f"{studies.link(base_url, slug)}?pass={passes.issue(connection, known.id, 'preview', arm)}"


def _stored(connection: Connection, study: Row[Any]) -> Stored:
    files = studies.attachments(connection, study.id)
    return Stored(study, study.draft, files, studies.current_version(connection, study))


def _change(
    db: Database,
    actor: Actor,
    slug: str,
    edit: Callable[[Stored], tuple[str, dict[str, bytes]]],
    action: str,
    detail: str = "",
) -> tuple[str, str]:
    """Validates outside the transaction, which would hold participants up, and starts over if overtaken."""
    studies.get(db, actor, slug, "editor")
    for _ in range(_TRIES):
        before = stored(db, actor, slug)
        source, files = edit(before)
        loaded = _load(slug, source, files)
        with db.write() as connection:
            study = studies.editable(connection, actor, slug)
            if (study.draft, studies.attachments(connection, study.id)) != (before.source, before.files):
                continue
            if (source, files) != (before.source, before.files):
                studies.change(
                    connection, study, draft=source, title=study.title if study.version else loaded.title
                )
                mine = delete(study_files).where(study_files.c.study_id == study.id)
                connection.execute(mine.where(study_files.c.name.not_in(files)))
                studies.attach(connection, study.id, dict(files.items() - before.files.items()))
                audit.record(connection, actor, action, study.id, detail)
            return _plain_lines(before.source), source
    raise Conflict("Others keep changing the draft. Nothing was saved; try again.")


@lru_cache(maxsize=4)
def _design(source: str, files: tuple[tuple[str, bytes], ...]) -> design.Design:
    """Every page of the builder needs both the saved draft and the edited one."""
    return design.load(source, dict(files), stored=True)


def _load(slug: str, source: str, files: Mapping[str, bytes]) -> design.Design:
    loaded = _design(source, tuple(files.items()))
    if mistakes := [YamlDocument(source).mistake(*each) for each in bonus_objections(loaded)]:
        raise design.StudyFileError(mistakes)
    if loaded.slug != slug:
        advice = f"this must stay '{slug}', which is in the study's links. For another name, make a copy."
        raise design.StudyFileError([YamlDocument(source).mistake(("slug",), advice)])
    return loaded


def _require_rate(before: str, after: str) -> None:
    """Refuses an edit that brings in a bonus with no rate."""

    def lacks_rate(source: str) -> bool:
        bonus = editing.value_at(YamlDocument(source).data, ("payment", "bonus"))
        return isinstance(bonus, dict) and bonus.get("rate") is None

    if lacks_rate(after) and not lacks_rate(before):
        advice = "choose the 'rate': how much money one unit of outcome is worth, such as 0.01."
        raise design.StudyFileError([YamlDocument(after).mistake(("payment", "bonus", "rate"), advice)])


def _is_valid(slug: str, source: str, files: Mapping[str, bytes]) -> bool:
    try:
        _load(slug, source, files)
    except design.StudyFileError:
        return False
    return True


def _content(draft: Stored, name: str) -> bytes:
    if name not in draft.files:
        raise NotFound("The study has no such attachment.")
    return draft.files[name]


def _plain_lines(text: str) -> str:
    """Browsers send every line break as CR LF."""
    return text.replace("\r\n", "\n")

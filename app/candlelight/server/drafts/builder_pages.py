"""The study builder. Each request carries the file as edited so far, and only saving stores it."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Annotated
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from pydantic import Field, TypeAdapter, ValidationError
from starlette.datastructures import FormData, UploadFile

from candlelight.core.errors import InvalidInput
from candlelight.design import StudyFileError
from candlelight.design.builder import buttons, changes, fields, panels, screens
from candlelight.design.builder.fields import RefusedEntry, typed
from candlelight.design.builder.parts import MISFIT, build
from candlelight.design.loading import MAX_FILE_BYTES
from candlelight.server.accounts.page_guard import Sent, SignedIn, accepts_upload
from candlelight.server.actors import Actor
from candlelight.server.dashboard.rendering import redirect, render
from candlelight.server.db.database import Database
from candlelight.server.drafts import adoption, builder_view
from candlelight.server.drafts import service as drafts
from candlelight.server.drafts.builder_view import WorkingCopy
from candlelight.server.studies import service as studies
from candlelight.server.studies.page_guard import study_router
from candlelight.server.web.dependencies import Db
from candlelight.tasks.base import Json

router = study_router()
# The form carries the longest study file four times over, at up to four bytes a letter, and one upload.
_FORM_BYTES = 10_000_000 + MAX_FILE_BYTES
_ACTIONS: TypeAdapter[list[Json]] = TypeAdapter(Annotated[list[Json], Field(max_length=2000)])


@router.get("/design")
def builder_page(request: Request, db: Db, actor: SignedIn, slug: str) -> Response:
    source = drafts.stored(db, actor, slug).source.replace("\r\n", "\n")
    asked = {name: request.query_params.getlist(name) for name in request.query_params}
    return _page(request, db, actor, slug, replace(_carried(asked), source=source, base=source))


@router.post("/design")
@accepts_upload(_FORM_BYTES)
def submit(request: Request, db: Db, actor: SignedIn, slug: str, form: Sent) -> Response:
    """`do` names a button. `check` is sent while someone types, and with none the page only changes."""
    studies.get(db, actor, slug, "editor")
    sent = _texts(form)
    copy, button = _carried(sent), typed(sent, "do")
    if button == "undo" and copy.undo:
        return _page(request, db, actor, slug, replace(copy, source=copy.undo, undo="", done=""))
    try:
        copy = _edited(db, actor, slug, copy, _with_uploads(db, actor, slug, form, sent), button)
    except InvalidInput as error:
        key = error.key if isinstance(error, RefusedEntry) else ""
        refused = replace(copy, at=typed(sent, "was"), typed=sent, refusal=(key, str(error)))
        return _page(request, db, actor, slug, refused, 422)
    if button in ("save", "restore") or button.startswith("guide:"):
        copy = replace(copy, source=buttons.without_empty_rows(copy.source))
        return _save(request, db, actor, slug, copy, guided=button.startswith("guide:"))
    return _page(request, db, actor, slug, copy)


@router.post("/design/screen")
@accepts_upload(_FORM_BYTES)
def act_in_preview(db: Db, actor: SignedIn, slug: str, form: Sent) -> Response:
    """The live preview's step after the `actions` taken in it, or null if they finish it."""
    studies.get(db, actor, slug, "editor")
    draft, sent = drafts.stored(db, actor, slug), _texts(form)
    copy = _carried(sent)
    copy = replace(copy, source=fields.with_fields(copy.source, sent, list(draft.files)))
    shown, preview = builder_view.preview_of(draft, copy, panels.panel(build(copy.source), copy.at), None)
    if shown is None or preview is None or preview.step is None:
        raise InvalidInput(MISFIT)
    try:
        actions = _ACTIONS.validate_json(typed(sent, "actions"))
    except ValidationError:
        raise InvalidInput(MISFIT) from None
    return JSONResponse(screens.after_actions(shown[0], preview.step, actions))


def _texts(form: FormData) -> dict[str, list[str]]:
    sent: dict[str, list[str]] = {}
    for name, value in form.multi_items():
        if isinstance(value, str):
            sent.setdefault(name, []).append(value.replace("\r\n", "\n"))
    return sent


def _carried(sent: fields.Sent) -> WorkingCopy:
    """A button's value follows the hidden field of the same name. Another page starts at its beginning."""
    at = typed(sent, "at")

    def position(name: str) -> int:
        text = typed(sent, name)
        return int(text) if text.isdecimal() and len(text) < 7 and typed(sent, "was") in (at, "") else 0

    source, base, undo = (sent.get(name, [""])[-1] for name in ("source", "base", "undo"))
    return WorkingCopy(
        source,
        base,
        at,
        position("screen"),
        position("version"),
        position("page"),
        typing=typed(sent, "typing"),
        tried=bool(typed(sent, "tried")),
        undo=undo,
        done=typed(sent, "done"),
    )


def _edited(
    db: Database, actor: Actor, slug: str, copy: WorkingCopy, sent: fields.Sent, button: str
) -> WorkingCopy:
    files = drafts.stored(db, actor, slug).files
    source, at = fields.with_fields(copy.source, sent, list(files)), copy.at
    if source != copy.source:
        copy = replace(copy, undo="", done="")  # undoing would take the typing with it
    if ":" in button and (pressed := buttons.press(source, button, sent, files)):
        copy = replace(copy, undo=source if pressed.done else "", done=pressed.done, screen=0)
        source, at = pressed.source, build(pressed.source).nearest(pressed.focus).key
    elif button == "restore":
        source = adoption.undone(db, actor, slug, source) or source
    named = fields.with_new_names(source, sent)
    # While someone types, the fields must keep their names, which hold the name of their problem set.
    if button != "check" and named != source:
        for old, new in zip(build(source)["problems"].parts, build(named)["problems"].parts, strict=True):
            if old.name != new.name and old.holds(at):
                at = new.key + at.removeprefix(old.key)
        source = named
    return replace(copy, source=source, at=at)


def _with_uploads(
    db: Database, actor: Actor, slug: str, form: FormData, sent: dict[str, list[str]]
) -> fields.Sent:
    """Attaches each file sent as `upload:KEY` or `picture:KEY`, and puts it into the field `KEY`."""
    for name, upload in form.multi_items():
        if isinstance(upload, UploadFile) and (file := upload.filename):
            use, _, key = name.partition(":")
            try:
                drafts.attach(db, actor, slug, {file: upload.file.read(MAX_FILE_BYTES + 1)})
            except InvalidInput as error:
                causes = (
                    [each.message for each in error.mistakes]
                    if isinstance(error, StudyFileError)
                    else [str(error)]
                )
                raise RefusedEntry(key, f"It was not uploaded: {' '.join(causes)}") from None
            picture = f"{typed(sent, f'set:{key}')}\n\n![{PurePath(file).stem}](<{file}>)"
            sent[f"set:{key}"] = [picture if use == "picture" else file]
    return sent


def _save(
    request: Request, db: Database, actor: Actor, slug: str, copy: WorkingCopy, *, guided: bool
) -> Response:
    """`guided` goes on to the guided upload of a spreadsheet for the problem set that is being edited."""
    try:
        drafts.save(db, actor, slug, copy.source, copy.base)
    except StudyFileError:
        return _page(request, db, actor, slug, replace(copy, tried=True), 422, unsaved=True)
    except drafts.Clash as clash:
        theirs = changes.between_files(copy.base, clash.theirs)
        with suppress(InvalidInput):  # lines that were joined may not make a file
            build(clash.merged)
            copy = replace(copy, source=clash.merged)
        return _page(request, db, actor, slug, replace(copy, base=clash.theirs, undo=""), 409, theirs=theirs)
    if guided:
        query = urlencode({"set": copy.at.removeprefix("problems.")})
        return redirect(request, f"/studies/{slug}/design/problem-sheet?{query}")
    place = {"at": copy.at, "screen": copy.screen, "version": copy.version, "page": copy.page}
    query = urlencode({name: value for name, value in place.items() if value})
    return redirect(request, f"/studies/{slug}/design?{query}", "The draft is saved.")


def _page(
    request: Request,
    db: Database,
    actor: Actor,
    slug: str,
    copy: WorkingCopy,
    status: int = 200,
    **values: object,
) -> Response:
    draft = drafts.stored(db, actor, slug)
    shown = (
        builder_view.view(draft, copy, request.app.state.root) | {"theirs": None, "unsaved": False} | values
    )
    can_restore = adoption.undone(db, actor, slug, copy.source) is not None
    return render(
        request, "design.html", status, draft=drafts.described(draft), can_restore=can_restore, **shown
    )

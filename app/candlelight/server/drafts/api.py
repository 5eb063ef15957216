"""A study's draft, its attachments, previews and versions."""

from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, JsonValue

from candlelight.design.budget import Budget
from candlelight.design.editing import as_typed
from candlelight.design.loading import MAX_FILE_BYTES
from candlelight.server.accounts.api_guard import Caller
from candlelight.server.drafts import service as drafts
from candlelight.server.drafts import versions
from candlelight.server.studies.api_guard import study_router
from candlelight.server.web.dependencies import BaseUrl, Db, RowId
from candlelight.server.web.limits import allow_body
from candlelight.server.web.saving import download
from candlelight.server.web.shapes import Body, Link

router = study_router("Design")

# Described by hand, because the route reads its body only after it knows who is asking.
_BYTES = {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}


class Edit(Body):
    source: str = Field(description="The whole study file.")
    base: str | None = Field(
        None, description="The text that you started from. With it, what others saved meanwhile is kept."
    )


class SettingChange(Body):
    place: list[str | int] = Field(
        min_length=1, max_length=10, description='Such as `["blocks", 2, "pick"]`, counting from 0.'
    )
    value: JsonValue = Field(description="Null removes it.")


class Amendment(Body):
    settings: list[SettingChange] = Field(max_length=50)


class PreviewRequest(Body):
    arm: str | None = None


@router.get("/design")
def read_draft(db: Db, actor: Caller, slug: str) -> drafts.Draft:
    """The study file as last edited."""
    return drafts.get(db, actor, slug)


@router.put("/design")
def replace_draft(db: Db, actor: Caller, slug: str, body: Edit) -> drafts.Draft:
    """A mistake gets 422 with its line, and a clash with another edit 409. Neither changes anything."""
    drafts.save(db, actor, slug, body.source, body.base)
    return drafts.get(db, actor, slug)


@router.patch("/design")
def change_settings(db: Db, actor: Caller, slug: str, body: Amendment) -> drafts.Draft:
    """Changes single settings, all or none, and keeps the file's comments."""
    drafts.amend(db, actor, slug, [(tuple(each.place), as_typed(each.value)) for each in body.settings])
    return drafts.get(db, actor, slug)


@router.get("/design/warnings")
def read_warnings(db: Db, actor: Caller, slug: str) -> list[str]:
    """Sentences on the parameters that the draft cannot identify, and on its payment."""
    return drafts.warnings(db, actor, slug)


@router.get("/design/budget")
def read_budget(db: Db, actor: Caller, slug: str) -> Budget | None:
    """The draft's smallest, mean and largest bonus, and its whole cost. Null if it has no payment."""
    from candlelight.rehearsal.budget import budget  # loads NumPy

    return budget(drafts.stored(db, actor, slug).load())


@router.put("/design/attachments/{name}", status_code=204, openapi_extra={"requestBody": _BYTES})
async def attach_file(request: Request, db: Db, actor: Caller, slug: str, name: str) -> None:
    """The body is a spreadsheet or a picture, of at most 5 MB, for the study file to name."""
    allow_body(request, MAX_FILE_BYTES)
    await run_in_threadpool(drafts.attach, db, actor, slug, {name: await request.body()})


@router.get("/design/attachments/{name}", response_class=Response, responses={200: _BYTES})
def download_attachment(db: Db, actor: Caller, slug: str, name: str) -> Response:
    """The file as it was attached."""
    return download(name, drafts.attachment(db, actor, slug, name))


@router.delete("/design/attachments/{name}", status_code=204)
def remove_attachment(db: Db, actor: Caller, slug: str, name: str) -> None:
    """Refused while the draft names it."""
    drafts.detach(db, actor, slug, name)


@router.post("/design/previews", status_code=201)
def preview_draft(db: Db, actor: Caller, base_url: BaseUrl, slug: str, body: PreviewRequest) -> Link:
    """A link that plays the draft as a test run, good for a day."""
    return Link(link=drafts.preview(db, actor, base_url, slug, body.arm))


@router.get("/versions")
def list_versions(db: Db, actor: Caller, slug: str) -> list[versions.Version]:
    """The frozen versions, newest first."""
    return versions.history(db, actor, slug)


@router.get("/versions/{number}/file", response_class=Response, responses={200: _BYTES})
def download_version(db: Db, actor: Caller, slug: str, number: RowId) -> Response:
    """The version's study file. If it uses attachments, a zip file that also holds them as they were."""
    return download(*versions.as_download(db, actor, slug, number))

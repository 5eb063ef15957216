"""Who is using the dashboard, and whether a form really came from it."""

import hmac
from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, Request
from starlette.datastructures import FormData

from candlelight.core.errors import Forbidden
from candlelight.services import sign_in
from candlelight.services.access import Actor
from candlelight.services.studies import Study
from candlelight.web.dashboard import cookies
from candlelight.web.dependencies import READING, Db, study_at_hand
from candlelight.web.limits import allow_body

Route = TypeVar("Route", bound=Callable[..., object])


async def check_csrf(request: Request) -> None:
    if request.method in READING:
        return
    secret = request.cookies.get(cookies.SIGN_IN)
    sent = request.headers.get("x-csrf-token") or (
        await request.form(max_fields=20_000, max_part_size=2**22)
    ).get("csrf")
    if not (secret and hmac.compare_digest(str(sent).encode(), cookies.csrf_token(secret).encode())):
        raise Forbidden("This form is out of date, or came from another site. Reload it and try again.")


def identified(request: Request, db: Db) -> Actor:
    request.state.actor = actor = sign_in.identify(db, request.cookies.get(cookies.SIGN_IN, ""))
    return actor


async def _signed_in(request: Request, actor: Annotated[Actor, Depends(identified)]) -> Actor:
    if limit := getattr(request.scope["endpoint"], "upload_limit", None):
        allow_body(request, limit)
    await check_csrf(request)
    return actor


SignedIn = Annotated[Actor, Depends(_signed_in)]


async def _sent(request: Request, actor: SignedIn) -> FormData:
    return await request.form()


Sent = Annotated[FormData, Depends(_sent)]


def accepts_upload(limit: int) -> Callable[[Route], Route]:
    """Lets a signed-in caller send `limit` bytes. The route takes its fields from `Sent`, not `Form`."""

    def mark(route: Route) -> Route:
        vars(route)["upload_limit"] = limit
        return route

    return mark


def _study(request: Request, actor: SignedIn, slug: str) -> Study:
    request.state.study = study = study_at_hand(request, actor, slug)
    return study


CurrentStudy = Annotated[Study, Depends(_study)]


def study_router() -> APIRouter:
    """Pages under /studies/{slug}, closed to all but the study's team."""
    return APIRouter(prefix="/studies/{slug}", dependencies=[Depends(_study)], include_in_schema=False)

"""A study's first page, which keeps itself up to date."""

from typing import Annotated

from fastapi import Form, Request, Response

from candlelight.core.wording import count
from candlelight.server.accounts.page_guard import SignedIn
from candlelight.server.actors import Actor
from candlelight.server.analyses import results
from candlelight.server.dashboard.rendering import fragment, redirect, render
from candlelight.server.db.database import Database
from candlelight.server.monitoring import service as monitoring
from candlelight.server.monitoring.bot_visits import MOST_BOTS, send_bots
from candlelight.server.platforms.exits import ENDINGS
from candlelight.server.runs.cohort import Runs
from candlelight.server.studies.page_guard import study_router
from candlelight.server.web.dependencies import Db

router = study_router()


@router.get("")
def overview(request: Request, db: Db, actor: SignedIn, slug: str, runs: Runs | None = None) -> Response:
    return render(request, "overview.html", most_bots=MOST_BOTS, **_values(db, actor, slug, runs))


@router.get("/watch")
def watch(request: Request, db: Db, actor: SignedIn, slug: str, runs: Runs | None = None) -> Response:
    return fragment(request, "watch.html", **_values(db, actor, slug, runs))


@router.post("/bots")
def start_bots(
    request: Request,
    db: Db,
    actor: SignedIn,
    slug: str,
    participants: Annotated[int, Form(ge=1, le=MOST_BOTS)],
) -> Response:
    send_bots(db, actor, slug, participants)
    message = f"{count(participants, 'bot')} will now take the study. This page follows them."
    return redirect(request, f"/studies/{slug}?runs=test", message)


def _values(db: Database, actor: Actor, slug: str, asked: Runs | None) -> dict[str, object]:
    seen = monitoring.overview(db, actor, slug, asked)
    headline = results.headline(db, actor, slug, seen.runs) if seen.analysed else None
    return {"overview": seen, "results": headline, "asked": asked, "endings": ENDINGS}

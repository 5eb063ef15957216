"""Opening, pausing, closing and archiving a study."""

from typing import Annotated

from babel import Locale
from fastapi import Form, Request, Response

from candlelight.design.budget import lacks_rate
from candlelight.design.builder import panels
from candlelight.design.builder.changes import between_versions
from candlelight.design.builder.oversights import oversights
from candlelight.design.builder.parts import build
from candlelight.design.payment import money
from candlelight.design.versions import Snapshot
from candlelight.server.accounts.page_guard import SignedIn
from candlelight.server.dashboard.rendering import Typed, redirect, render
from candlelight.server.drafts import service as drafts
from candlelight.server.drafts import versions
from candlelight.server.platforms.channels import RECRUITERS
from candlelight.server.recruiting import service as recruiting
from candlelight.server.studies import lineage
from candlelight.server.studies import service as studies
from candlelight.server.studies.page_guard import study_router
from candlelight.server.web.dependencies import BaseUrl, Db

router = study_router()


@router.get("/open")
def review(request: Request, db: Db, actor: SignedIn, base_url: BaseUrl, slug: str) -> Response:
    from candlelight.rehearsal.budget import budget  # loads NumPy

    entry = recruiting.entry(db, actor, base_url, slug)
    draft = drafts.stored(db, actor, slug)
    loaded, current = draft.load(), versions.snapshot(draft.current) if draft.current else None
    return render(
        request,
        "open.html",
        design=loaded,
        budget=budget(loaded),
        lacks_rate=lacks_rate(loaded),
        money=money,
        language=Locale.parse(loaded.wording.units.locale).english_name,
        fingerprint=studies.fingerprint(draft.source, draft.files),
        changes=between_versions(current, Snapshot(draft.source, loaded)) if current else [],
        renamed=lineage.renamed_arms(current.design, loaded) if current else {},
        warnings=drafts.warnings(db, actor, slug),
        oversights=oversights(draft.source, loaded, draft.files),
        titles=list(map(panels.item_title, build(draft.source)["blocks"].parts)),
        entry=entry,
        recruiter=RECRUITERS.get(entry.channel),
    )


@router.post("/open")
def open_study(request: Request, db: Db, actor: SignedIn, slug: str, reviewed: Typed = "") -> Response:
    study = studies.open_draft(db, actor, slug, reviewed or None)
    if study.state == "paused":
        message = f"Version {study.version} is ready. The study is still paused, until you resume it."
        return redirect(request, f"/studies/{slug}", message)
    return redirect(request, f"/studies/{slug}/recruit", f"Version {study.version} is open to participants.")


@router.post("/state/{move}")
def change_state(request: Request, db: Db, actor: SignedIn, slug: str, move: studies.Move) -> Response:
    return redirect(request, f"/studies/{slug}", f"The study is {studies.move(db, actor, slug, move).state}.")


@router.post("/hide-results")
def hide_results(
    request: Request, db: Db, actor: SignedIn, slug: str, hidden: Annotated[bool, Form()] = True
) -> Response:
    studies.hide_results(db, actor, slug, hidden)
    message = "Results are hidden until the study is closed." if hidden else "Results are shown."
    return redirect(request, f"/studies/{slug}/design", message)


@router.post("/delete")
def delete_draft(request: Request, db: Db, actor: SignedIn, slug: str) -> Response:
    studies.delete_draft(db, actor, slug)
    return redirect(request, "/", "The draft is deleted.")

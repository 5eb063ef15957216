"""The list of participants, each one's timeline, and exclusions."""

from typing import Annotated, Literal

from fastapi import Form, Request, Response

from candlelight.core.secrets import new_secret
from candlelight.services import cohort, exclusions, participants, payments, timeline
from candlelight.services.cohort import Runs
from candlelight.services.exclusions import Measure, Remark, Rule, Threshold
from candlelight.services.participants import Filter
from candlelight.web.dashboard.guard import SignedIn, study_router
from candlelight.web.dashboard.pages import redirect, render
from candlelight.web.dependencies import Db, PageNumber

router = study_router()


@router.get("/participants")
def listing(
    request: Request,
    db: Db,
    actor: SignedIn,
    slug: str,
    runs: Runs | None = None,
    arm: str = "",
    only: Literal[Filter, ""] = "",
    page: PageNumber = 1,
) -> Response:
    people = participants.listed(db, actor, slug, runs, arm=arm, only=only or None, page=page)
    return render(
        request, "participants.html", people=people, arm=arm, only=only, flag_words=cohort.flag_words
    )


@router.get("/participants/{reference}")
def participant(
    request: Request, db: Db, actor: SignedIn, slug: str, reference: str, page: PageNumber = 1
) -> Response:
    return render(
        request,
        "participant.html",
        timeline=timeline.timeline(db, actor, slug, reference, page),
        account=payments.account(db, actor, slug, reference),
        money=payments.money,
        flag_words=cohort.flag_words,
        adjustment_key=new_secret(),
    )


@router.post("/participants/{reference}/exclude")
def exclude(
    request: Request, db: Db, actor: SignedIn, slug: str, reference: str, reason: Annotated[Remark, Form()]
) -> Response:
    exclusions.exclude(db, actor, slug, reference, reason)
    return redirect(request, f"/studies/{slug}/participants/{reference}", "Excluded from the analysis.")


@router.post("/participants/{reference}/restore")
def restore(request: Request, db: Db, actor: SignedIn, slug: str, reference: str) -> Response:
    exclusions.restore(db, actor, slug, reference)
    return redirect(request, f"/studies/{slug}/participants/{reference}", "No longer excluded.")


@router.get("/exclusions")
def rules(request: Request, db: Db, actor: SignedIn, slug: str) -> Response:
    measures = [(name, test.wording.format("…").capitalize()) for name, test in exclusions.MEASURES.items()]
    return render(request, "exclusions.html", rules=exclusions.rules(db, actor, slug), measures=measures)


@router.post("/exclusions")
def set_rule(
    request: Request,
    db: Db,
    actor: SignedIn,
    slug: str,
    measure: Annotated[Measure, Form()],
    threshold: Annotated[Threshold, Form()],
) -> Response:
    exclusions.set_rule(db, actor, slug, Rule(measure=measure, threshold=threshold))
    return redirect(request, f"/studies/{slug}/exclusions", "The rule is in force.")


@router.post("/exclusions/remove")
def remove_rule(
    request: Request, db: Db, actor: SignedIn, slug: str, measure: Annotated[Measure, Form()]
) -> Response:
    exclusions.remove_rule(db, actor, slug, measure)
    return redirect(request, f"/studies/{slug}/exclusions", "The rule is removed.")

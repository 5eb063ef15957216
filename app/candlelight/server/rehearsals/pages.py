"""The Rehearse tab: one form for a rehearsal or for better problems, with the people that both simulate."""

import re
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response

from candlelight.analysis.common.prose import readable
from candlelight.catalogue.entries import catalogue
from candlelight.catalogue.registry import kind_named
from candlelight.core.errors import Conflict, Forbidden, InvalidInput, NotEnoughData
from candlelight.core.wording import count
from candlelight.rehearsal import assumptions
from candlelight.rehearsal.kinds import Choosing
from candlelight.server.accounts.page_guard import SignedIn
from candlelight.server.actors import Actor
from candlelight.server.analyses import service as analyses
from candlelight.server.analyses import uploads
from candlelight.server.analyses.forms import Like
from candlelight.server.dashboard import refusals
from candlelight.server.dashboard.rendering import redirect, render
from candlelight.server.db.database import Database
from candlelight.server.drafts import service as drafts
from candlelight.server.lifecycle import listing
from candlelight.server.rehearsals import service as rehearsals
from candlelight.server.studies.page_guard import study_router
from candlelight.server.web.dependencies import Db, RowId
from candlelight.simulation.people import People
from candlelight.tasks.task import used_problem_sets

router = study_router()

KINDS = ("rehearsal", "problems")
_PEOPLE = "people."


async def _typed(request: Request) -> dict[str, str]:
    return {name: str(value).strip() for name, value in (await request.form()).items()}


def _flat(people: dict[str, Any]) -> dict[str, Any]:
    """By the names of the form's fields."""
    nested = {
        f"{setting}.{name}": value
        for setting in assumptions.BY_PARAMETER
        for name, value in people.get(setting, {}).items()
    }
    plain = {name: value for name, value in people.items() if name not in assumptions.BY_PARAMETER}
    return {_PEOPLE + name: value for name, value in (plain | nested).items()}


def _fields(people: People) -> dict[str, Any]:
    feedback = dict.fromkeys(people.experience, "") | people.feedback  # empty: as under experience
    return _flat(people.model_dump() | {"spread": people.spreads, "feedback": feedback})


def _in_words(error: InvalidInput) -> str:
    """A mistake in the simulated people names its setting as the study file does: `experience.gamma_gain`."""
    return readable(
        re.sub(r"\b(description|experience|feedback|spread)\.", r"\1, ", str(error)).replace(
            "Input should", "this must"
        )
    )


def _page(
    request: Request,
    db: Database,
    actor: Actor,
    slug: str,
    typed: dict[str, Any],
    status: int = 200,
    error: str = "",
) -> Response:
    from candlelight.analysis.twostage import PRIORS  # these load NumPy
    from candlelight.rehearsal.identification import warnings
    from candlelight.rehearsal.plan import SimulationPlan

    draft = drafts.stored(db, actor, slug).load()
    model, plan = draft.people.choice_model, SimulationPlan.of(draft)
    modes = sorted(
        {block.mode for block in plan.trials + plan.valued} | ({"experience"} if plan.played else set())
    )
    settings = {each.name: each for kind in KINDS for each in catalogue(kind)[0].settings}
    values = {name: each.default for name, each in settings.items()} | _fields(draft.people)
    if draft.quota:
        values["participants"] = draft.quota
    pilots = [
        (f"study:{each.slug}", each.title)
        for each in listing.listed(db, actor)
        if each.finished or each.simulated
    ]
    pilots += [(f"upload:{each.id}", each.name) for each in uploads.listing(db, actor).items]
    return render(
        request,
        "rehearse.html",
        status,
        error=error,
        settings=settings,
        values=values | typed,
        model=model.title,
        parameters=[
            (n, model.symbol(n), model.label(n)) for n in model.parameters if n in draft.people.experience
        ],
        modes=[*modes, "feedback"] if plan.played else modes,
        compares_feedback=bool(plan.played) and "experience" in plan.modes,
        priors=PRIORS,
        used_sets=used_problem_sets(draft.blocks),
        all_sets=list(draft.problems),
        judged=bool(draft.scenarios()),
        warnings=warnings(draft),
        pilots=pilots,
        asked=analyses.listing(db, actor, study=slug, of_design=True).items,
    )


@router.get("/rehearse")
def rehearse(
    request: Request,
    db: Db,
    actor: SignedIn,
    slug: str,
    pilot: Annotated[str, Query(pattern=r"^(study:[a-z0-9-]{1,60}|upload:[0-9]{1,9})?$")] = "",
    like: Like = None,
) -> Response:
    if like:
        earlier = {
            name: value for name, value in analyses.get(db, actor, like).settings.items() if value is not None
        }
        return _page(request, db, actor, slug, earlier | _flat(earlier.get("people", {})))
    if not pilot:
        return _page(request, db, actor, slug, {})
    where, _, which = pilot.partition(":")
    try:
        if where == "study":
            found = rehearsals.pilot(db, actor, study=which)
        else:
            found = rehearsals.pilot(db, actor, upload=int(which))
    except (Conflict, Forbidden, NotEnoughData) as error:
        return _page(request, db, actor, slug, {"chosen_pilot": pilot}, error=str(error))
    if found.people["model"] != drafts.stored(db, actor, slug).load().people.model:
        other = "The pilot was fitted with another model than the one that this study's people follow."
        return _page(request, db, actor, slug, {"chosen_pilot": pilot}, error=other)
    return _page(
        request, db, actor, slug, _flat(found.people) | {"pilot": found.pilot, "chosen_pilot": pilot}
    )


@router.post("/rehearse")
def start(
    request: Request, db: Db, actor: SignedIn, slug: str, typed: Annotated[dict[str, str], Depends(_typed)]
) -> Response:
    kind = "problems" if typed.get("kind") == "problems" else "rehearsal"
    settings: dict[str, Any] = {
        s.name: typed[s.name] for s in catalogue(kind)[0].settings if typed.get(s.name)
    }
    people = drafts.stored(db, actor, slug).load().people
    unchanged = {name: str(value) for name, value in _fields(people).items()}
    edited = {
        name.removeprefix(_PEOPLE): value
        for name, value in typed.items()
        if name in unchanged and value not in ("", unchanged[name])
    }
    refusals.require_valid(kind_named(kind).settings, settings)
    try:
        settings["people"] = assumptions.nested(edited)
        people = assumptions.changed(people, settings["people"])
        if kind == "problems" and "parameters" in settings:
            Choosing.model_construct(parameters=settings["parameters"]).wanted(people)
        analysis = analyses.request(db, actor, kind, settings, study=slug)
    except InvalidInput as error:
        return _page(request, db, actor, slug, typed, 422, _in_words(error))
    return redirect(request, f"/analyses/{analysis.id}")


@router.post("/rehearse/{analysis_id}/take-problems")
def take_problems(request: Request, db: Db, actor: SignedIn, slug: str, analysis_id: RowId) -> Response:
    taken = rehearsals.take_problems(db, actor, slug, analysis_id)
    message = f"The draft now has the {count(taken, 'chosen problem')}. Rehearse it to see what they gain."
    return redirect(request, f"/studies/{slug}/rehearse", message)

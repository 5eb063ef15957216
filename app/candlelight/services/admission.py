"""The door: what a link shows, and who gets a run."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, insert, select, update

from candlelight.core.errors import NotFound, TooFrequent
from candlelight.core.secrets import digest, new_secret
from candlelight.db.database import insert_unless_present
from candlelight.db.schema import now
from candlelight.db.tables.runs import identities, refusals, runs, steps, visits
from candlelight.db.tables.studies import links, studies, versions
from candlelight.design import Cell, Design
from candlelight.services import assignment, passes
from candlelight.services.history import frozen_design, histories
from candlelight.services.protocol import Arrival, Join
from candlelight.services.recruiters import Identity, JoinRefused, Recruiting
from candlelight.services.replies import ending_view, reply_without_run
from candlelight.tasks.base import Ending, Json

# No 0, 1, I, L or O, since references are read aloud; no vowels, so that none is a word or reads as 1E5.
_REFERENCE_LETTERS = "BCDFGHJKMNPQRSTVWXZ"
_NAME = re.compile(r"[\w-]{1,200}", re.ASCII)


@dataclass(frozen=True)
class Door:
    """A study as one link leads to it."""

    study: Row[Any]
    version_id: int
    design: Design
    kind: str = "real"
    arm: str | None = None

    @property
    def status(self) -> str:
        if self.kind != "real":
            return "open"
        return "closed" if self.study.state == "archived" else str(self.study.state)


def find_door(connection: Connection, slug: str, query: Mapping[str, str], *, lock: bool = False) -> Door:
    wanted = select(*studies.c["id", "state", "version", "recruiting"]).where(studies.c.slug == slug)
    if lock:
        # FOR NO KEY UPDATE: rows that merely refer to the study need not wait.
        wanted = wanted.with_for_update(key_share=True)
    study = connection.execute(wanted).first() if _NAME.fullmatch(slug) else None
    if study is not None and "pass" in query:
        test = passes.check(connection, study.id, query["pass"])
        return Door(study, test.version_id, frozen_design(connection, test.version_id), test.kind, test.arm)
    if study is None or study.version is None:
        raise NotFound("There is no study at this address. Check the link that you were given.")
    version_id = connection.execute(
        select(versions.c.id).where(versions.c.study_id == study.id, versions.c.number == study.version)
    ).scalar_one()
    return Door(study, version_id, frozen_design(connection, version_id))


def admit(connection: Connection, arrival: Arrival) -> Json | None:
    """None once the key opens a run; else the reply for someone who gets none. Refuses before writing."""
    join = arrival.join
    door = find_door(connection, arrival.slug, join.query, lock=True)
    if connection.scalar(select(runs.c.id).where(runs.c.key_digest == digest(join.key))) is not None:
        return None
    recruiting = Recruiting.model_validate(door.study.recruiting) if door.kind == "real" else Recruiting()
    link = _unspent_link(connection, door, join.query["link"]) if "link" in join.query else None
    identity = recruiting.identify(join.query) if link is None else None
    if identity is not None and _resume(connection, door, identity, join):
        return None
    if door.status != "open":
        raise JoinRefused("not_open", f"This study is {door.status}.")

    stranger = door.kind == "real" and link is None and identity is None and not arrival.vouched
    if stranger and assignment.wasted_a_studyful(connection, door.design, arrival.neighbours):
        raise TooFrequent("Too many runs from this network have been abandoned.")

    ending: Ending = "no_consent" if join.device_ok else "unsuitable_device"
    if join.consent and join.device_ok:
        place = assignment.assign(
            connection, door.design, door.study.id, door.version_id, door.kind, door.arm
        )
        if place is not None:
            run_id = _start(connection, door, join, *place, stranger=stranger)
            _record_origin(connection, door, run_id, link, identity)
            return None
        ending = "full"
    connection.execute(
        insert_unless_present(connection, refusals),
        {"key_digest": digest(join.key), "study_id": door.study.id, "kind": door.kind, "ending": ending},
    )
    way_out = recruiting.exit(ending, identity.person if identity else None)
    return reply_without_run(ending_view(door.design, ending, way_out, None), door.kind)


def _unspent_link(connection: Connection, door: Door, secret: str) -> Row[Any]:
    wanted = select(links).where(links.c.study_id == door.study.id, links.c.secret == secret)
    link = connection.execute(wanted).first() if _NAME.fullmatch(secret) and door.kind == "real" else None
    if link is not None and link.kind == "personal" and link.run_id is not None:
        raise JoinRefused("already_started", "This personal link has been used.")
    if link is None or link.spent:
        raise JoinRefused("link_invalid", "This link is not valid, or no longer.")
    return link


def _resume(connection: Connection, door: Door, identity: Identity, join: Join) -> bool:
    """Moves a returning person's run to their new key, if the recruiter's unguessable id agrees."""
    known = connection.execute(
        select(identities).filter_by(
            study_id=door.study.id, recruiter=identity.recruiter, person=identity.person
        )
    ).first()
    if known is None:
        return False
    if known.submission is None or not secrets.compare_digest(known.submission, identity.submission or ""):
        raise JoinRefused("already_started", "This id has already started the study.")
    connection.execute(update(runs).where(runs.c.id == known.run_id).values(key_digest=digest(join.key)))
    return True


def _start(
    connection: Connection, door: Door, join: Join, cell: Cell, donor_id: int | None, *, stranger: bool
) -> int:
    seed, at = new_secret(), now()
    donor = None if donor_id is None else histories(connection, [donor_id])[donor_id]
    plan = door.design.plan(cell, seed, donor)
    run = {
        "study_id": door.study.id,
        "version_id": door.version_id,
        "key_digest": digest(join.key),
        "reference": "-".join(
            "".join(secrets.choice(_REFERENCE_LETTERS) for _ in range(5)) for _ in range(2)
        ),
        "kind": door.kind,
        "arm": cell.arm,
        "cell": cell.name,
        "seed": seed,
        "donor_id": donor_id,
        "length": len(plan),
        "state": plan[0].start(),
        "started_at": at,
        "seen_at": at,
        "stranger": stranger,
        "holds_until": assignment.hold(
            door.design, stranger=stranger, started_at=at, at=at, actions=0, ending=None
        ),
    }
    run_id: int = connection.execute(insert(runs).returning(runs.c.id), run).scalar_one()
    connection.execute(
        insert(steps),
        [
            {
                "run_id": run_id,
                "position": position,
                "stage": step.stage,
                "spec": step.model_dump(mode="json"),
            }
            for position, step in enumerate(plan)
        ],
    )
    connection.execute(
        insert(visits), {"run_id": run_id, "page": join.page, "after_number": 0, "gap_ms": 0, "at": at}
    )
    return run_id


def _record_origin(
    connection: Connection, door: Door, run_id: int, link: Row[Any] | None, identity: Identity | None
) -> None:
    if identity is not None:
        connection.execute(insert(identities).values(run_id=run_id, study_id=door.study.id, **vars(identity)))
    if link is not None:
        personal = link.kind == "personal"
        connection.execute(update(links).where(links.c.id == link.id).values(run_id=run_id, spent=personal))
        if not personal:
            connection.execute(update(runs).where(runs.c.id == run_id).values(seat=link.label))

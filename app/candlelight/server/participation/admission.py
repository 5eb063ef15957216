"""What a link shows, and who gets a run."""

import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from candlelight.core.errors import CandlelightError, NotFound
from candlelight.core.secrets import digest, new_secret
from candlelight.design import Cell, Design
from candlelight.server.db.bulk import insert_rows
from candlelight.server.db.database import insert_unless_present
from candlelight.server.db.schema import now
from candlelight.server.participation import devices, follow_ups
from candlelight.server.participation.protocol import Arrival, Join
from candlelight.server.participation.replies import consent_view, ending_view, reply_without_run
from candlelight.server.platforms import exits, signed_links
from candlelight.server.platforms.channels import (
    RECRUITERS,
    Exit,
    JoinRefused,
    RecruiterIdentity,
    Recruiting,
    Way,
    identity_in,
)
from candlelight.server.runs import assignment, former, kept, returning
from candlelight.server.runs.history import histories
from candlelight.server.runs.tables import former_keys, identities, refusals, runs, steps, visits
from candlelight.server.studies import passes
from candlelight.server.studies.frozen import frozen_design, open_version
from candlelight.server.studies.tables import links, studies, versions
from candlelight.server.submissions.reading import await_returns
from candlelight.tasks.base import Ending, Json

_NAME = re.compile(r"[\w-]{1,200}", re.ASCII)
_KNOWN = select(
    *runs.c["id", "study_id", "version_id", "key_digest", "kind", "entry", "ending"],
    identities.c.submission,
    versions.c.number.label("version"),
).select_from(runs.join(versions).outerjoin(identities, identities.c.run_id == runs.c.id))
_Known = Row[*tuple[Any, ...]]


@dataclass(frozen=True)
class LinkTarget:
    """A study as one link leads to it."""

    study: Row[Any]
    version_id: int
    design: Design
    kind: str = "real"
    arm: str | None = None

    @property
    def version(self) -> int | None:
        """The number of the version that newcomers get. A test link is tied to its own."""
        return self.study.version if self.kind == "real" else None

    @property
    def status(self) -> str:
        if self.kind != "real":
            return "open"
        return "closed" if self.study.state == "archived" else str(self.study.state)


def resolve_link(
    connection: Connection, slug: str, query: Mapping[str, str], *, lock: bool = False
) -> LinkTarget:
    """The study and version that a link leads to. `query` may hold a test pass; `lock` locks the study."""
    wanted = select(
        *studies.c[
            "id",
            "state",
            "version",
            "recruiting",
            "earlier_exits",
            "follows_id",
            "signing_secret",
            "embedders",
        ]
    ).where(studies.c.slug == slug)
    if lock:
        # FOR NO KEY UPDATE: rows that merely refer to the study need not wait.
        wanted = wanted.with_for_update(key_share=True)
    study = connection.execute(wanted).first() if _NAME.fullmatch(slug) else None
    if study is not None and "pass" in query:
        test = passes.check(connection, study.id, query["pass"])
        return LinkTarget(
            study, test.version_id, frozen_design(connection, test.version_id), test.kind, test.arm
        )
    if study is None or (version_id := open_version(connection, study.id)) is None:
        raise NotFound("There is no study at this address. Check the link that you were given.")
    return LinkTarget(study, version_id, frozen_design(connection, version_id))


def admit(connection: Connection, arrival: Arrival) -> Json | None:
    """None once the key opens a run; else the reply for someone who gets none. Refuses before writing."""
    join = arrival.join
    target = resolve_link(connection, arrival.slug, join.query, lock=True)
    known = _KNOWN.where(runs.c.key_digest == digest(join.key))
    run: _Known | None = connection.execute(known).first()
    if run is not None:
        if run.study_id != target.study.id:
            raise JoinRefused("link_invalid", "This key belongs to another study.")
        return _come_back(connection, target, run, join)
    if target.kind == "real" and "link" not in join.query and (run := _recognise(connection, target, join)):
        return _come_back(connection, target, run, join)
    if target.kind == "real" and (run := _recognise_by_code(connection, target, join)):
        return _come_back(connection, target, run, join)
    return _welcome(connection, target, arrival)


def _welcome(connection: Connection, target: LinkTarget, arrival: Arrival) -> Json | None:
    """Someone with no run. All that would keep them out is said before they are asked for consent."""
    join, design = arrival.join, target.design
    if target.status != "open":
        raise JoinRefused("not_open", f"This study is {target.status}.")
    way, link, identity = _way_in(connection, target, arrival)
    values = (
        Recruiting.model_validate(target.study.recruiting).kept_values(join.query) if way != "test" else {}
    )
    earlier = _earlier_run(connection, target, join, identity)

    ending: Ending
    if not (join.device_ok and devices.suits(design, join.device)):
        ending = "unsuitable_device"
    elif join.consent is False:
        ending = "no_consent"
    elif not (place := _place(connection, target, earlier)):
        if way == "prolific":
            await_returns(connection, target.study.id)
        ending = "full"
    elif not _agreed_to(join, target.version):
        view = consent_view(design, target.version, join.version, returning=False)
        return reply_without_run(view, target.kind, "consent")
    else:
        devices.require(design, join.device)
        run_id = _start(connection, target, join, way, earlier, *place)
        _record_origin(connection, target, run_id, link, identity)
        kept.store(connection, run_id, values)
        return None
    connection.execute(
        insert_unless_present(connection, refusals),
        {"key_digest": digest(join.key), "study_id": target.study.id, "kind": target.kind, "ending": ending},
    )
    way_out = exits.way_out(target.study, way, ending, exits.Leaver(identity, values))
    return reply_without_run(ending_view(design, ending, way_out, None), target.kind)


def _earlier_run(
    connection: Connection, target: LinkTarget, join: Join, identity: RecruiterIdentity | None
) -> Row[Any] | None:
    """In a follow-up, the newcomer's run in the study before. A test run needs none."""
    if target.design.follow_up is None or target.kind == "preview":
        return None
    if target.kind == "bot":
        return follow_ups.earlier_bot(connection, target.study)
    return follow_ups.earlier_run(connection, target.study, target.design.follow_up, join.query, identity)


def _place(
    connection: Connection, target: LinkTarget, earlier: Row[Any] | None
) -> tuple[Cell, int | None] | None:
    design, study_id = target.design, target.study.id
    assign = partial(assignment.assign, connection, design, study_id, target.version_id, target.kind)
    if earlier is None or design.follow_up is None or not design.follow_up.same_arm:
        return assign(target.arm)
    arm, cell = follow_ups.place_of(connection, earlier)
    if (place := assign(arm, cell)) or target.kind != "real":
        return place or assign(None)
    # The arm is yoked and has no donor yet, or was added to the earlier study alone. Either can be mended.
    if assignment.Quotas(design, assignment.places(connection, study_id)).has_room(arm):
        raise JoinRefused("follow_up_not_ready", f"The arm “{arm}” cannot take anyone yet.")
    return None


def _come_back(connection: Connection, target: LinkTarget, run: _Known, join: Join) -> Json | None:
    """Someone whose run exists. Its own version's consent form and device rule apply."""
    if run.ending is None:
        design = frozen_design(connection, run.version_id)
        if not (join.device_ok and devices.suits(design, join.device)):
            # With no exit, since its code would end their submission while the run can go on elsewhere.
            view = ending_view(design, "unsuitable_device", Exit(), None) | {"under_way": True}
            return reply_without_run(view, run.kind)
        if join.consent is False:
            _withdraw(connection, run.id)
            way_out = exit_of(connection, run.id, "no_consent")
            return reply_without_run(ending_view(design, "no_consent", way_out, None), run.kind)
        version = run.version if run.kind == "real" else None
        if not _agreed_to(join, version):
            view = consent_view(design, version, join.version, returning=True)
            return reply_without_run(view, run.kind, "consent")
        devices.require(design, join.device)
    _move(connection, run, digest(join.key))
    return None


def exit_of(connection: Connection, run_id: int, ending: Ending) -> Exit:
    """The code and the address with which a run leaves at `ending`."""
    ids = identities.c["recruiter", "person", "submission", "recruiter_study"]
    run = connection.execute(
        select(*ids, *runs.c["entry", "reference", "arm"], *studies.c["recruiting", "earlier_exits"])
        .select_from(runs.join(studies).outerjoin(identities, identities.c.run_id == runs.c.id))
        .where(runs.c.id == run_id)
    ).one()
    identity = RecruiterIdentity(*run[: len(ids)]) if run.person else None
    leaver = exits.Leaver(identity, kept.of_run(connection, run_id), run.reference, run.arm)
    return exits.way_out(run, run.entry, ending, leaver)


def end_early(connection: Connection, run_id: int, ending: Ending) -> None:
    """Ends an unfinished run with `ending` and no pay, and frees its place."""
    at = now()
    unfinished = update(runs).where(runs.c.id == run_id, runs.c.ending.is_(None))
    connection.execute(unfinished.values(ending=ending, state=None, ended_at=at, holds_until=at))


def _withdraw(connection: Connection, run_id: int) -> None:
    """The flag shows the team, in lists and exports, whose answers so far have lost their consent."""
    flags = connection.execute(select(runs.c.flags).filter_by(id=run_id).with_for_update()).scalar_one()
    connection.execute(update(runs).filter_by(id=run_id).values(flags=flags | {"withdrew_consent": 1}))
    end_early(connection, run_id, "no_consent")


def _agreed_to(join: Join, version: int | None) -> bool:
    return bool(join.consent) and join.version in (None, version)


def _way_in(
    connection: Connection, target: LinkTarget, arrival: Arrival
) -> tuple[Way, Row[Any] | None, RecruiterIdentity | None]:
    """The way that a newcomer takes, with the link or the recruiter's id that lets them in."""
    query = arrival.join.query
    if "link" in query:
        link = _unspent_link(connection, target, query["link"])
        return link.kind, link, None
    if target.kind != "real":
        return "test", None, None
    recruiting = Recruiting.model_validate(target.study.recruiting)
    if identity := recruiting.identify(query):
        signed = recruiting.signed_links and identity.recruiter == "prolific" and not arrival.vouched
        if signed and not signed_links.is_proven(target.study.signing_secret, identity, query):
            raise JoinRefused("link_unverified", "Prolific has not signed this link, or it has expired.")
        return cast(Way, identity.recruiter), None, identity
    return "program" if arrival.vouched else "public", None, None


def _unspent_link(connection: Connection, target: LinkTarget, secret: str) -> Row[Any]:
    wanted = select(links).where(links.c.study_id == target.study.id, links.c.secret == secret)
    link = connection.execute(wanted).first() if _NAME.fullmatch(secret) and target.kind == "real" else None
    if link is not None and link.kind == "personal" and link.run_id is not None:
        raise JoinRefused("already_started", "This personal link has been used.")
    if link is None or link.spent:
        raise JoinRefused("link_invalid", "This link is not valid, or no longer.")
    return link


def _recognise(connection: Connection, target: LinkTarget, join: Join) -> _Known | None:
    """The run of the person whom the link names, by any recruiter, if its unguessable id agrees."""
    for identity in filter(None, (identity_in(join.query, channel) for channel in RECRUITERS)):
        theirs = _KNOWN.where(
            identities.c.study_id == target.study.id,
            identities.c.recruiter == identity.recruiter,
            func.lower(identities.c.person) == identity.person.lower(),
        )
        started = connection.execute(theirs).all()
        for run in started:
            if run.submission and secrets.compare_digest(
                run.submission.lower(), (identity.submission or "").lower()
            ):
                return run
        if started:
            raise JoinRefused("already_started", "This id has already started the study.")
        if former.took_part(connection, target.study.id, identity.recruiter, identity.person):
            raise JoinRefused("already_took_part", "This id has already taken part in the study.")
    return None


def _recognise_by_code(connection: Connection, target: LinkTarget, join: Join) -> _Known | None:
    """The run in this follow-up of the person whose return code was given. Only they know it."""
    if not (target.study.follows_id and (typed := join.query.get(returning.PARAMETER))):
        return None
    earlier = returning.with_code(connection, target.study.follows_id, typed)
    theirs = _KNOWN.where(runs.c.study_id == target.study.id)
    return earlier and connection.execute(theirs.where(runs.c.earlier_id == earlier.id)).first()


def _move(connection: Connection, run: _Known, key_digest: str) -> None:
    """From now on only this key opens the run. The one before is kept, to tell its device so."""
    if key_digest != run.key_digest:
        connection.execute(update(runs).filter_by(id=run.id).values(key_digest=key_digest))
        connection.execute(
            delete(former_keys).where(former_keys.c.key_digest.in_([key_digest, run.key_digest]))
        )
        connection.execute(insert(former_keys).values(key_digest=run.key_digest, run_id=run.id))


def why_unknown(connection: Connection, key_digest: str) -> CandlelightError:
    """The error for a key that opens no run."""
    if connection.execute(select(former_keys).filter_by(key_digest=key_digest)).first():
        return JoinRefused("open_elsewhere", "This run has moved to another device.")
    return NotFound("No run has this key.")


def _start(
    connection: Connection,
    target: LinkTarget,
    join: Join,
    way: Way,
    earlier: Row[Any] | None,
    cell: Cell,
    donor_id: int | None,
) -> int:
    seed, at = new_secret(), now()
    donor = None if donor_id is None else histories(connection, [donor_id])[donor_id]
    plan = target.design.plan(cell, seed, donor)
    run = {
        "study_id": target.study.id,
        "version_id": target.version_id,
        "key_digest": digest(join.key),
        "reference": "-".join("".join(secrets.choice(returning.LETTERS) for _ in range(5)) for _ in range(2)),
        "kind": target.kind,
        "arm": cell.arm,
        "cell": cell.name,
        "seed": seed,
        "donor_id": donor_id,
        "length": len(plan),
        "state": plan[0].start(),
        "started_at": at,
        "seen_at": at,
        "entry": way,
        "holds_until": assignment.reserved_until(target.design, at, at),
    }
    if target.kind == "bot" and _NAME.fullmatch(person := join.query.get("person", "")):
        run["simulated_person"] = person
    if earlier is not None:
        run |= {
            "earlier_id": earlier.id,
            "reference": earlier.reference,
            "simulated_person": earlier.simulated_person,
        }
    run_id: int = connection.execute(insert(runs).returning(runs.c.id), run).scalar_one()
    insert_rows(
        connection,
        steps,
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
    connection: Connection,
    target: LinkTarget,
    run_id: int,
    link: Row[Any] | None,
    identity: RecruiterIdentity | None,
) -> None:
    if identity is not None:
        connection.execute(
            insert(identities).values(run_id=run_id, study_id=target.study.id, **vars(identity))
        )
    if link is not None:
        personal = link.kind == "personal"
        connection.execute(update(links).where(links.c.id == link.id).values(run_id=run_id, spent=personal))
        if not personal:
            connection.execute(update(runs).where(runs.c.id == run_id).values(seat=link.label))

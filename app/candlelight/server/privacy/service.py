"""Finds a person, hands over or erases their data, and cuts a study's ties to identities."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import chain
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import ColumnElement, Connection, Row, Select, delete, func, or_, select, update

from candlelight.core.errors import Conflict
from candlelight.core.wording import count, listing
from candlelight.server.accounts import audit
from candlelight.server.accounts.tables import audit_log
from candlelight.server.actors import Actor
from candlelight.server.analyses import service as analyses
from candlelight.server.db.database import Database
from candlelight.server.db.purge import erasing
from candlelight.server.db.schema import now
from candlelight.server.exclusions.rules import BY_RULE
from candlelight.server.payments import service as payments
from candlelight.server.payments.batches import on_their_way
from candlelight.server.payments.tables import ledger
from candlelight.server.runs import cohort, former, kept, participants, remarks, returning, timeline
from candlelight.server.runs.participants import Participant
from candlelight.server.runs.remarks import EXCLUDED, SHORTEST_ID, without
from candlelight.server.runs.tables import identities, link_parameters, runs
from candlelight.server.studies import series
from candlelight.server.studies.access import require
from candlelight.server.studies.tables import links, studies
from candlelight.server.submissions.tables import prolific_connections, submissions

SearchTerm = remarks.Remark  # within the same limits
UNLINKED, ERASED = "(unlinked)", "(erased)"


class StoredIdentity(BaseModel):
    recruiter: str
    person: str
    submission: str | None


class PersonalData(BaseModel):
    """Everything that is stored about one person, but for the secrets that open their run."""

    study: str
    read_at: datetime
    participant: Participant
    identity: StoredIdentity | None
    link_label: str | None
    link_parameters: dict[str, str]
    prolific_status: str | None
    other_sessions: list[str] = Field(description="Earlier and later studies that hold more about them.")
    payments: list[payments.LedgerEntry]
    payout: dict[str, object] | None
    steps: list[timeline.ReplayedStep]


class IdentityCounts(BaseModel):
    recruiter_ids: int
    link_labels: int
    link_parameters: int = Field(description="Runs for which parameters of the link are kept.")
    unpaid: int = Field(description="Linked people with payments that are in no paid batch yet.")
    under_way: int = Field(description="Linked people who are still taking part.")


def find(db: Database, actor: Actor, slug: str, clue: str) -> list[Participant]:
    """By any id or kept parameter, a personal link's label or a reference code: whole, in any letter case."""
    with db.read() as connection:
        study = require(connection, actor, slug, "editor")
        sought = func.lower(clue)
        recruited = select(identities.c.run_id).where(
            identities.c.study_id == study.id,
            or_(func.lower(identities.c.person) == sought, func.lower(identities.c.submission) == sought),
        )
        invited = select(links.c.run_id).where(_personal(study.id), func.lower(links.c.label) == sought)
        passed_on = select(link_parameters.c.run_id).where(func.lower(link_parameters.c.value) == sought)
        typed = "".join(filter(str.isalnum, clue)).upper()
        matches = or_(
            func.replace(runs.c.reference, "-", "") == typed,
            *(runs.c.id.in_(own) for own in (recruited, invited, passed_on)),
        )
        query = participants.selection().where(runs.c.study_id == study.id, matches).order_by(runs.c.id)
        found = [participants.described(row) for row in connection.execute(query.limit(50))]
    with db.write() as connection:
        audit.record(connection, actor, "Looked for a person", study.id, f"{len(found)} found")
    return found


def personal_data(db: Database, actor: Actor, slug: str, reference: str) -> PersonalData:
    """What is stored about the participant with this `reference` code. `actor` must be an editor."""
    with db.read() as connection:
        study = require(connection, actor, slug, "editor")
        run = participants.find(connection, study.id, reference)
        identity = connection.execute(select(identities).filter_by(run_id=run.id)).first()
        replayed = timeline.replay(connection, run, 1, run.length)
        data = PersonalData(
            study=slug,
            read_at=now(),
            participant=replayed.participant,
            identity=StoredIdentity(**identity._mapping) if identity else None,
            link_label=connection.scalar(
                select(links.c.label).where(_personal(study.id), links.c.run_id == run.id)
            ),
            link_parameters=kept.of_run(connection, run.id),
            prolific_status=connection.scalar(select(submissions.c.status).filter_by(run_id=run.id)),
            other_sessions=_other_sessions(connection, run.id),
            payments=payments.account_of(connection, run).entries,
            payout=replayed.payout,
            steps=replayed.items,
        )
    with db.write() as connection:
        audit.record(connection, actor, "Downloaded a person's data", study.id, reference)
    return data


def other_sessions(db: Database, actor: Actor, slug: str, reference: str) -> list[str]:
    """The slugs of the earlier and later studies in which this person has a run too."""
    with db.read() as connection:
        run = participants.find(connection, require(connection, actor, slug, "viewer").id, reference)
        return _other_sessions(connection, run.id)


def _other_sessions(connection: Connection, run_id: int) -> list[str]:
    others = [run.study_id for run in returning.of_same_person(connection, run_id) if run.id != run_id]
    return list(connection.scalars(select(studies.c.slug).where(studies.c.id.in_(others)).order_by("id")))


def erase(db: Database, actor: Actor, slug: str, reference: str) -> None:
    """In every session: the run, its identity, remarks on it, and stored results. Amounts stay, unlinked."""
    with db.read() as connection:
        asked = require(connection, actor, slug, "owner")
        own = returning.of_same_person(connection, participants.find(connection, asked.id, reference).id)
    analyses.forget_one_by_one(db, [run.study_id for run in own])
    with erasing(db) as connection:
        asked = require(connection, actor, slug, "owner")
        sessions = {study.id: study for study in series.members(connection, asked.id, lock=True)}
        own = returning.of_same_person(connection, participants.find(connection, asked.id, reference).id)
        locked = [participants.find(connection, run.study_id, reference, lock=True) for run in own]
        ids = remarks.recruiter_ids(connection, runs.c.id.in_([run.id for run in own]))
        for known, run in zip(own, locked, strict=True):
            _erase_run(connection, actor, sessions[known.study_id], run)
        for study_id in sessions:
            _remove_names(connection, study_id, chain([reference], *ids.values()), ERASED)


def _erase_run(connection: Connection, actor: Actor, study: Row[Any], run: Row[Any]) -> None:
    former.remember(connection, study.id, run.id)
    connection.execute(update(ledger).filter_by(run_id=run.id).values(note=""))
    connection.execute(
        update(links).where(_personal(study.id), links.c.run_id == run.id).values(label=UNLINKED)
    )
    mentions = (audit_log.c.study_id == study.id) & audit_log.c.detail.contains(run.reference)
    connection.execute(update(audit_log).where(mentions).values(detail=ERASED))
    connection.execute(delete(runs).filter_by(id=run.id))
    cohort.note_change(connection, study.id)
    analyses.forget_study(connection, study.id)
    audit.record(
        connection, actor, "Erased a person's data", study.id, f"A {run.kind} run in the arm {run.arm}"
    )


def identity_counts(db: Database, actor: Actor, slug: str) -> IdentityCounts:
    """How many runs can still be traced to a person, in a study and its earlier and later sessions."""
    with db.read() as connection:
        sessions = series.members(connection, require(connection, actor, slug, "viewer").id)
        return _total([_identity_counts(connection, study.id) for study in sessions])


def unlink(db: Database, actor: Actor, slug: str) -> IdentityCounts:
    """Returns what was cut. An id in any session would name the person in all, so it covers them all."""
    # Searching every answer takes a second in a large study, so it is done before the lock is taken.
    with db.read() as connection:
        sessions = series.members(connection, require(connection, actor, slug, "owner").id)
        _unlinkable(connection, slug, sessions)
        theirs = runs.c.study_id.in_([study.id for study in sessions])
        searched = set(connection.execute(select(*runs.c["id", "number"]).where(theirs)))
        changes = remarks.answers_to_clean(connection, theirs, remarks.recruiter_ids(connection, theirs))
    with erasing(db) as connection:
        sessions = series.members(connection, require(connection, actor, slug, "owner").id, lock=True)
        cuts = _unlinkable(connection, slug, sessions)
        # One session's texts may hold another's ids, so all are cleaned before any id is deleted.
        for study in sessions:
            own = runs.c.study_id == study.id
            ids = remarks.recruiter_ids(connection, own)
            _remove_names(connection, study.id, chain.from_iterable(ids.values()), remarks.HIDDEN_ID)
            moved_on = set(connection.execute(select(*runs.c["id", "number"]).where(own))) - searched
            changes += remarks.answers_to_clean(connection, runs.c.id.in_([run.id for run in moved_on]), ids)
        remarks.clean_answers(connection, changes)
        for study, cut in zip(sessions, cuts, strict=True):
            _unlink_study(connection, actor, study, cut)
    return _total(cuts)


def _unlinkable(connection: Connection, slug: str, sessions: Sequence[Row[Any]]) -> list[IdentityCounts]:
    """What unlinking would cut in each of `sessions`. Raises `Conflict` if it is too early."""
    if running := [study.slug for study in sessions if study.state not in ("closed", "archived")]:
        which = "the study" if running == [slug] else listing(f"“{each}”" for each in running)
        raise Conflict(f"Close {which} first: without the ids, people could take part again.")
    cuts = [_identity_counts(connection, study.id) for study in sessions]
    if under_way := _total(cuts).under_way:
        raise Conflict(
            f"{count(under_way, 'person is', 'people are')} still taking part, and could not be paid "
            "or sent back without their id. Unlink once they have finished or run out of time."
        )
    for study in sessions:
        if sent := connection.scalar(on_their_way(study.id)):
            raise Conflict(
                f"Prolific batch {sent} of “{study.slug}” was sent, but is not yet marked as paid. "
                f"Settle it first: without the ids, nobody could tell who has been paid."
            )
    return cuts


def _unlink_study(connection: Connection, actor: Actor, study: Row[Any], cut: IdentityCounts) -> None:
    former.remember(connection, study.id)
    for table in (identities, submissions, prolific_connections):
        connection.execute(delete(table).filter_by(study_id=study.id))
    own = select(runs.c.id).filter_by(study_id=study.id)
    connection.execute(delete(link_parameters).where(link_parameters.c.run_id.in_(own)))
    # The order of the links alone would tell whose run is whose. A used one stays spent.
    connection.execute(update(links).where(_personal(study.id)).values(label=UNLINKED, run_id=None))
    detail = f"{count(cut.recruiter_ids, 'recruiter id')} and {count(cut.link_labels, 'link label')}"
    audit.record(connection, actor, "Unlinked all identities", study.id, detail)


def _total(counts: Sequence[IdentityCounts]) -> IdentityCounts:
    fields = IdentityCounts.model_fields
    return IdentityCounts(**{name: sum(getattr(own, name) for own in counts) for name in fields})


def _personal(study_id: int) -> ColumnElement[bool]:
    return (links.c.study_id == study_id) & (links.c.kind == "personal")


def _identity_counts(connection: Connection, study_id: int) -> IdentityCounts:
    def number(query: Select[Any]) -> int:
        return connection.execute(select(func.count()).select_from(query.subquery())).scalar_one()

    recruited = select(identities.c.run_id).filter_by(study_id=study_id)
    labelled = select(links.c.run_id).where(_personal(study_id), links.c.label != UNLINKED)
    passed_on = select(link_parameters.c.run_id).join(runs).filter_by(study_id=study_id).distinct()
    linked = select(runs.c.id).where(or_(*(runs.c.id.in_(own) for own in (recruited, labelled, passed_on))))
    return IdentityCounts(
        recruiter_ids=number(recruited),
        link_labels=number(labelled),
        link_parameters=number(passed_on),
        unpaid=number(linked.where(runs.c.id.in_(payments.unpaid_runs(study_id)))),
        under_way=number(linked.where(cohort.status(now()) == "under_way")),
    )


def _remove_names(connection: Connection, study_id: int, names: Iterable[str], stand_in: str) -> None:
    """Puts `stand_in` for each of `names` in all of a study's remarks, whomever they are about."""
    sought = [name for name in names if len(name) >= SHORTEST_ID]
    for column, is_remark in (
        (runs.c.exclusion, ~runs.c.exclusion.startswith(BY_RULE)),
        (ledger.c.note, ledger.c.note != ""),
        (audit_log.c.detail, audit_log.c.action == EXCLUDED),
    ):
        table = column.table
        stored = select(table.c.id, column).where(table.c.study_id == study_id, is_remark)
        for row_id, text in connection.execute(stored).all():
            if (cleaned := without(text, sought, stand_in)) != text:
                connection.execute(update(table).filter_by(id=row_id).values({column: cleaned}))

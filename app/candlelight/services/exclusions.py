"""Leaves runs out of the analysis, by hand or by standing rule. Nothing is deleted, and pay is the same."""

from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field, StringConstraints
from sqlalchemy import Connection, Row, delete, func, insert, select, update

from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count
from candlelight.db.database import Database
from candlelight.db.tables.exclusions import exclusion_rules
from candlelight.db.tables.runs import identities, runs
from candlelight.db.tables.studies import studies
from candlelight.services import audit, participants
from candlelight.services.access import Actor, require
from candlelight.services.participants import Participant
from candlelight.services.studies import editable

Measure = Literal["failed_checks", "fast_answers", "minutes", "minutes_away", "reloads", "missed_viewings"]
Remark = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")
]
Threshold = Annotated[float, Field(gt=0, le=100_000)]
_BY_RULE = "Rule: "


class _Test(NamedTuple):
    wording: str
    applies: Callable[[Row[Any], float], bool]


def _at_least(*flags: str, unit: int = 1) -> Callable[[Row[Any], float], bool]:
    return lambda run, threshold: sum(run.flags.get(flag, 0) for flag in flags) / unit >= threshold


MEASURES: dict[Measure, _Test] = {
    "failed_checks": _Test("failed {} or more checks", _at_least("failed_check")),
    "minutes": _Test(
        "finished in under {} minutes",
        lambda run, threshold: (run.ended_at - run.started_at).total_seconds() / 60 < threshold,
    ),
    "fast_answers": _Test("gave {} or more fast answers", _at_least("fast")),
    "minutes_away": _Test("was away for {} minutes or more", _at_least("away_ms", unit=60_000)),
    "reloads": _Test("reloaded {} or more times", _at_least("reloads")),
    "missed_viewings": _Test(
        "missed {} or more viewings", _at_least("viewing_unconfirmed", "viewing_hidden")
    ),
}


class Rule(BaseModel):
    model_config = ConfigDict(extra="forbid")

    measure: Measure
    threshold: Threshold = Field(description="`minutes` excludes below it; the others, from it up.")

    @property
    def reason(self) -> str:
        return _BY_RULE + MEASURES[self.measure].wording.format(f"{self.threshold:g}")

    def applies(self, run: Row[Any]) -> bool:
        return MEASURES[self.measure].applies(run, self.threshold)


class StandingRule(BaseModel):
    measure: Measure
    threshold: float
    reason: str
    excluded: int = Field(description="Runs that it now excludes, test runs among them.")


_SCREENED = select(*runs.c["id", "ending", "exclusion", "flags", "started_at", "ended_at"])


def exclude(db: Database, actor: Actor, slug: str, reference: str, reason: str) -> Participant:
    with db.write() as connection:
        study = editable(connection, actor, slug)
        run = participants.find(connection, study.id, reference, lock=True)
        refuse_identifying(connection, run.id, reason)
        if reason.startswith(_BY_RULE):
            raise InvalidInput(f"Only a rule's reason starts with “{_BY_RULE}”. Word it otherwise.")
        if run.exclusion != reason:
            _mark(connection, [run.id], reason)
            _log(connection, actor, study.id, "Excluded a run", f"{reference}: {reason}")
    return participants.get(db, actor, slug, reference)


def restore(db: Database, actor: Actor, slug: str, reference: str) -> Participant:
    """This overrides a rule, until that rule is set again."""
    with db.write() as connection:
        study = editable(connection, actor, slug)
        run = participants.find(connection, study.id, reference, lock=True)
        if run.exclusion is not None:
            _mark(connection, [run.id], None)
            _log(connection, actor, study.id, "Restored a run", reference)
    return participants.get(db, actor, slug, reference)


def rules(db: Database, actor: Actor, slug: str) -> list[StandingRule]:
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        reasons = (
            select(runs.c.exclusion, func.count()).filter_by(study_id=study.id).group_by(runs.c.exclusion)
        )
        counts = dict(connection.execute(reasons).all())
        return [
            StandingRule(**dict(rule), reason=rule.reason, excluded=counts.get(rule.reason, 0))
            for rule in _rules(connection, study.id)
        ]


def set_rule(db: Database, actor: Actor, slug: str, rule: Rule) -> list[StandingRule]:
    """Holds everyone to it who has finished or will. It replaces any rule on the same measure."""
    _change_rule(db, actor, slug, rule.measure, rule)
    return rules(db, actor, slug)


def remove_rule(db: Database, actor: Actor, slug: str, measure: Measure) -> list[StandingRule]:
    """Restores the runs that it excluded, unless another rule applies to them."""
    _change_rule(db, actor, slug, measure, None)
    return rules(db, actor, slug)


def screen(connection: Connection, run_id: int) -> None:
    """Holds a run that has just finished to its study's rules."""
    if standing := _rules(connection, select(runs.c.study_id).filter_by(id=run_id).scalar_subquery()):
        run = connection.execute(_SCREENED.filter_by(id=run_id)).one()
        if run.exclusion is None and (reason := _first_reason(standing, run)):
            _mark(connection, [run_id], reason)


def refuse_identifying(connection: Connection, run_id: int, remark: str) -> None:
    """Remarks are exported and logged, and recruiter ids must be neither."""
    known = connection.execute(select(*identities.c["person", "submission"]).filter_by(run_id=run_id)).first()
    words = "".join(sign if sign.isalnum() or sign in "_-" else " " for sign in remark.casefold()).split()
    if any(name and name.casefold() in words for name in known or ()):
        raise InvalidInput("Leave the recruiter's id out of this text: it is kept apart from identities.")


def _change_rule(db: Database, actor: Actor, slug: str, measure: Measure, new: Rule | None) -> None:
    with db.write() as connection:
        study = editable(connection, actor, slug)
        # Unfinished runs are locked too: each then either ends before this is read, or meets the new rule.
        everyone = _SCREENED.filter_by(study_id=study.id).order_by(runs.c.id).with_for_update()
        finished = [run for run in connection.execute(everyone) if run.ending == "done"]
        standing = {rule.measure: rule for rule in _rules(connection, study.id)}
        old = standing.pop(measure, None)
        if (changed := new or old) is None:
            return
        connection.execute(delete(exclusion_rules).filter_by(study_id=study.id, measure=measure))
        added = [new] if new else []
        for rule in added:
            connection.execute(insert(exclusion_rules).values(study_id=study.id, **dict(rule)))
        moves: dict[str | None, list[int]] = {}
        for run in finished:
            freed = old is not None and run.exclusion == old.reason
            if freed or run.exclusion is None:
                reason = _first_reason([*standing.values(), *added] if freed else added, run)
                if reason != run.exclusion:
                    moves.setdefault(reason, []).append(run.id)
        for reason, run_ids in moves.items():
            _mark(connection, run_ids, reason)
        excluded, restored = len(moves.get(changed.reason, ())), len(moves.get(None, ()))
        detail = f"{changed.reason}. Excluded {count(excluded, 'run')}, restored {restored:,}."
        _log(
            connection,
            actor,
            study.id,
            "Set an exclusion rule" if new else "Removed an exclusion rule",
            detail,
        )


def _rules(connection: Connection, study_id: Any) -> list[Rule]:
    stored = select(*exclusion_rules.c["measure", "threshold"]).filter_by(study_id=study_id)
    return [Rule(**row._mapping) for row in connection.execute(stored.order_by(exclusion_rules.c.id))]


def _first_reason(standing: Iterable[Rule], run: Row[Any]) -> str | None:
    return next((rule.reason for rule in standing if rule.applies(run)), None)


def _mark(connection: Connection, run_ids: list[int], reason: str | None) -> None:
    for start in range(0, len(run_ids), 10_000):  # both databases limit a statement's parameters
        some = runs.c.id.in_(run_ids[start : start + 10_000])
        connection.execute(update(runs).where(some).values(exclusion=reason))


def _log(connection: Connection, actor: Actor, study_id: int, action: str, detail: str) -> None:
    connection.execute(update(studies).filter_by(id=study_id).values(revision=studies.c.revision + 1))
    audit.record(connection, actor, action, study_id, detail)

"""Leaves runs out of the analysis, by hand or by standing rule. Nothing is deleted, and pay is the same.

Each change takes `confirm`, which says whether it may change the places: see `quotas.announced`.
"""

from collections import Counter
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, delete, func, select, update

from candlelight.core.errors import InvalidInput
from candlelight.core.wording import count
from candlelight.server.accounts import audit
from candlelight.server.actors import Actor
from candlelight.server.db.database import Database, insert_unless_present
from candlelight.server.exclusions import rules as exclusion_rules
from candlelight.server.exclusions.rules import (
    BY_RULE,
    DEFAULTS,
    SCREENED,
    Measure,
    ReadAhead,
    Rule,
    first_reason,
    reading,
)
from candlelight.server.exclusions.tables import rule_overrides
from candlelight.server.runs import cohort, participants, quotas
from candlelight.server.runs.participants import Participant
from candlelight.server.runs.remarks import EXCLUDED, refuse_identifying
from candlelight.server.runs.tables import runs
from candlelight.server.studies.access import require
from candlelight.server.studies.service import editable

_Moves = dict[str | None, list[Row[Any]]]  # runs by their new reason; None restores them


class StandingRule(BaseModel):
    measure: Measure
    threshold: float
    reason: str
    default: bool = Field(description="A new study has this rule.")
    excluded: int = Field(description="Real runs that it now excludes.")
    excluded_tests: int = Field(description="Bots and previews that it now excludes.")


class RuleMove(BaseModel):
    reference: str
    arm: str
    test: bool = Field(description="A bot or a preview.")
    reason: str | None = Field(description="Why the run would be excluded. Null if it would be restored.")
    value: float = Field(description="What the rule measures, for this run.")


class RuleEffect(BaseModel):
    finished: dict[str, int] = Field(description="Real runs that have finished, by arm.")
    moves: list[RuleMove] = Field(description="The runs whose exclusion would change.")
    places: str = Field(description="What that would do to the places under a quota. Empty if nothing.")


def exclude(
    db: Database, actor: Actor, slug: str, reference: str, reason: str, confirm: bool | None = True
) -> Participant:
    """Leaves out the run with this `reference` code. The `reason` is published with the data."""
    with db.write() as connection:
        study = editable(connection, actor, slug)
        run = participants.find(connection, study.id, reference, lock=True)
        refuse_identifying(connection, run.id, reason)
        if reason.startswith(BY_RULE):
            raise InvalidInput(f"Only a rule's reason starts with “{BY_RULE}”. Word it otherwise.")
        if run.exclusion != reason:
            with quotas.announced(connection, study, confirm):
                _mark(connection, [run.id], reason)
            _log(connection, actor, study.id, EXCLUDED, f"{reference}: {reason}")
    return participants.get(db, actor, slug, reference)


def restore(
    db: Database, actor: Actor, slug: str, reference: str, confirm: bool | None = True
) -> Participant:
    """For a finished run this overrides each rule in force, until that rule is set again."""
    with db.write() as connection:
        study = editable(connection, actor, slug)
        run = participants.find(connection, study.id, reference, lock=True)
        if run.exclusion is not None:
            with quotas.announced(connection, study, confirm):
                _mark(connection, [run.id], None)
            if run.status == "finished":
                override = insert_unless_present(connection, rule_overrides)
                for rule in exclusion_rules.in_force(connection, study.id):
                    connection.execute(override.values(run_id=run.id, measure=rule.measure))
            _log(connection, actor, study.id, "Restored a run", reference)
    return participants.get(db, actor, slug, reference)


def rules(db: Database, actor: Actor, slug: str) -> list[StandingRule]:
    """The rules in force, each with how many runs it excludes."""
    with db.read() as connection:
        study = require(connection, actor, slug, "viewer")
        reasons = select(runs.c.exclusion, func.count()).filter_by(study_id=study.id).group_by("exclusion")
        real = dict(connection.execute(reasons.where(runs.c.kind == "real")).all())
        tests = dict(connection.execute(reasons.where(runs.c.kind != "real")).all())
        return [
            StandingRule(
                **dict(rule),
                reason=rule.reason,
                default=DEFAULTS.get(rule.measure) == rule.threshold,
                excluded=real.get(rule.reason, 0),
                excluded_tests=tests.get(rule.reason, 0),
            )
            for rule in exclusion_rules.in_force(connection, study.id)
        ]


def set_rule(
    db: Database, actor: Actor, slug: str, rule: Rule, confirm: bool | None = True
) -> list[StandingRule]:
    """Holds everyone to it who has finished or will. It replaces any rule on the same measure."""
    _change_rule(db, actor, slug, rule.measure, rule, confirm)
    return rules(db, actor, slug)


def remove_rule(
    db: Database, actor: Actor, slug: str, measure: Measure, confirm: bool | None = True
) -> list[StandingRule]:
    """Restores the runs that it excluded, unless another rule applies to them."""
    _change_rule(db, actor, slug, measure, None, confirm)
    return rules(db, actor, slug)


def try_rule(db: Database, actor: Actor, slug: str, measure: Measure, new: Rule | None) -> RuleEffect:
    """What setting the rule `new` would do now, or with None, removing that on `measure`. Changes nothing."""
    ahead = _read_ahead(db, actor, slug, measure, new)
    with db.write() as connection:
        study, places = editable(connection, actor, slug), ""
        with connection.begin_nested() as trial:
            finished, moves = _replace_rule(connection, study, measure, new, ahead)
            try:
                _apply(connection, study, moves, confirm=False)
            except quotas.PlacesChange as effect:
                places = str(effect)
            trial.rollback()
        return RuleEffect(
            finished=Counter(run.arm for run in finished if run.kind == "real"),
            moves=[
                RuleMove(
                    **run._mapping,
                    test=run.kind != "real",
                    reason=reason,
                    value=reading(connection, measure, run, ahead),
                )
                for reason, moved in moves.items()
                for run in moved
            ],
            places=places,
        )


def screen(connection: Connection, run_id: int) -> None:
    """Holds a run that has just finished to its study's rules."""
    run = connection.execute(SCREENED.add_columns(runs.c.study_id).filter_by(id=run_id)).one()
    if run.exclusion is None:
        standing = exclusion_rules.in_force(connection, run.study_id)
        if reason := first_reason(connection, standing, run, {}):
            _mark(connection, [run_id], reason)


def _change_rule(
    db: Database, actor: Actor, slug: str, measure: Measure, new: Rule | None, confirm: bool | None
) -> None:
    ahead = _read_ahead(db, actor, slug, measure, new)
    with db.write() as connection:
        study = editable(connection, actor, slug)
        if (changed := new or _rule_on(connection, study.id, measure)) is None:
            return
        _, moves = _replace_rule(connection, study, measure, new, ahead)
        _apply(connection, study, moves, confirm)
        real = {reason: sum(run.kind == "real" for run in moved) for reason, moved in moves.items()}
        effect = f"Excluded {count(real.get(changed.reason, 0), 'real run')}, restored {real.get(None, 0):,}."
        action = "Set an exclusion rule" if new else "Removed an exclusion rule"
        _log(connection, actor, study.id, action, f"{changed.reason}. {effect}")


def _read_ahead(db: Database, actor: Actor, slug: str, measure: Measure, new: Rule | None) -> ReadAhead:
    with db.read() as connection:
        study = require(connection, actor, slug, "editor")
        return exclusion_rules.read_ahead(connection, study.id, _rule_on(connection, study.id, measure), new)


def _rule_on(connection: Connection, study_id: int, measure: Measure) -> Rule | None:
    return {rule.measure: rule for rule in exclusion_rules.in_force(connection, study_id)}.get(measure)


def _replace_rule(
    connection: Connection, study: Row[Any], measure: Measure, new: Rule | None, ahead: ReadAhead
) -> tuple[list[Row[Any]], _Moves]:
    """Stores the rule. Returns the finished runs, and those whose exclusion must now change."""
    # Unfinished runs are locked too: each then either ends before this is read, or meets the new rule.
    everyone = SCREENED.add_columns(*runs.c["reference", "arm"]).filter_by(study_id=study.id)
    locked = connection.execute(everyone.order_by(runs.c.id).with_for_update())
    finished = [run for run in locked if run.ending == "done"]
    old = _rule_on(connection, study.id, measure)
    exclusion_rules.store(connection, study.id, measure, new)
    of_study = rule_overrides.c.run_id.in_(select(runs.c.id).filter_by(study_id=study.id))
    connection.execute(delete(rule_overrides).where(of_study).filter_by(measure=measure))
    return finished, _moves(connection, study.id, finished, old, new, ahead)


def _apply(connection: Connection, study: Row[Any], moves: _Moves, confirm: bool | None) -> None:
    with quotas.announced(connection, study, confirm):
        for reason, moved in moves.items():
            _mark(connection, [run.id for run in moved], reason)


def _moves(
    connection: Connection,
    study_id: int,
    finished: list[Row[Any]],
    old: Rule | None,
    new: Rule | None,
    ahead: ReadAhead,
) -> _Moves:
    """The runs whose exclusion changes now that `new` has replaced `old`, by their new reason."""
    standing = exclusion_rules.in_force(connection, study_id)
    stored = connection.execute(select(rule_overrides).join(runs).where(runs.c.study_id == study_id))
    overridden = {(row.run_id, row.measure) for row in stored}
    moves: _Moves = {}
    for run in finished:
        if old and run.exclusion == old.reason:
            candidates = [rule for rule in standing if (run.id, rule.measure) not in overridden]
        elif new and run.exclusion is None:
            candidates = [new]
        else:
            continue
        if (reason := first_reason(connection, candidates, run, ahead)) != run.exclusion:
            moves.setdefault(reason, []).append(run)
    return moves


def _mark(connection: Connection, run_ids: list[int], reason: str | None) -> None:
    for start in range(0, len(run_ids), 10_000):  # both databases limit a statement's parameters
        some = runs.c.id.in_(run_ids[start : start + 10_000])
        connection.execute(update(runs).where(some).values(exclusion=reason))


def _log(connection: Connection, actor: Actor, study_id: int, action: str, detail: str) -> None:
    cohort.note_change(connection, study_id)
    audit.record(connection, actor, action, study_id, detail)

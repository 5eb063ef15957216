"""Keeps identities out of free text: reasons for exclusions, notes in the ledger, and typed answers."""

import re
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import StringConstraints
from sqlalchemy import ColumnElement, Connection, Text, bindparam, cast, select, update

from candlelight.core.errors import InvalidInput
from candlelight.server.runs.tables import events, identities, link_parameters, runs

Remark = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")
]
EXCLUDED = "Excluded a run"  # the audit log's entry that repeats a reason
HIDDEN_ID = "(recruiter id)"

# The shape of Prolific's and Connect's ids, so also those of people in other studies or yet to come.
_ID_SHAPE = re.compile(r"[0-9a-f]{24}", re.IGNORECASE)
SHORTEST_ID = 4  # characters; anything shorter is more likely a count than somebody else's id
_UNMISTAKABLE = 8  # characters, from which an id is found inside a word too


def recruiter_ids(connection: Connection, which: ColumnElement[bool]) -> dict[int, list[str]]:
    """The person's and the submission's id, and kept parameters that look like ids, for the `runs` picked.

    They include those of the person's other sessions, in which they have the same reference.
    """
    own = runs.alias()
    sessions = select(runs.c.id).join_from(runs, own, own.c.reference == runs.c.reference).where(which)
    recruited = sessions.join(identities, identities.c.run_id == own.c.id)
    passed_on = sessions.join(link_parameters, link_parameters.c.run_id == own.c.id)
    found: dict[int, list[str]] = {}
    for run_id, *names in connection.execute(recruited.add_columns(*identities.c["person", "submission"])):
        found.setdefault(run_id, []).extend(filter(None, names))
    for run_id, value in connection.execute(passed_on.add_columns(link_parameters.c.value)):
        # A word or a small number, such as a condition, identifies nobody.
        if len(value) >= _UNMISTAKABLE and not value.isalpha():
            found.setdefault(run_id, []).append(value)
    return found


def refuse_identifying(connection: Connection, run_id: int, remark: str) -> None:
    """Refuses a `remark` on a run that holds anybody's recruiter id: viewers and exports get remarks."""
    study_id = select(runs.c.study_id).filter_by(id=run_id).scalar_subquery()
    known = recruiter_ids(connection, runs.c.study_id == study_id)
    names = [name for run, ids in known.items() for name in ids if len(name) >= SHORTEST_ID or run == run_id]
    if _ID_SHAPE.search(remark) or without(remark, names, "") != remark:
        raise InvalidInput(
            "Leave the recruiter's id out of this text, which others can read. "
            "Name a participant by their reference code."
        )


def without(text: str, names: Iterable[str], stand_in: str) -> str:
    """`text` with `stand_in` in the place of each of `names`, in any letter case."""
    lower = text.lower()
    for name in names:
        if name.lower() in lower:
            literal = re.escape(name)
            pattern = literal if len(name) >= _UNMISTAKABLE else rf"(?<![^\W_]){literal}(?![^\W_])"
            text = re.sub(pattern, stand_in, text, flags=re.IGNORECASE)
    return text


def anonymous(answer: dict[str, Any], own_ids: Iterable[str]) -> dict[str, Any]:
    """An action or its record, without `own_ids` in what was typed. People are often asked for them."""
    if not isinstance(typed := answer.get("value"), str):
        return answer
    return answer | {
        "value": without(typed, (name for name in own_ids if len(name) >= SHORTEST_ID), HIDDEN_ID)
    }


def answers_to_clean(
    connection: Connection, which: ColumnElement[bool], ids: dict[int, list[str]]
) -> list[dict[str, Any]]:
    """The changes that make the answers of the `runs` picked `anonymous`. `ids` are their `recruiter_ids`."""
    typed = select(*events.c["run_id", "number", "action", "record"]).where(
        events.c.run_id.in_(select(runs.c.id).where(which)),
        cast(events.c.action, Text).contains('"value":"'),
    )
    return [
        {"run": run_id, "event": number, "action": cleaned, "record": anonymous(record, ids[run_id])}
        for run_id, number, action, record in connection.execute(typed)
        if (cleaned := anonymous(action, ids.get(run_id, []))) != action
    ]


def clean_answers(connection: Connection, changes: list[dict[str, Any]]) -> None:
    """Stores what `answers_to_clean` gave."""
    if changes:
        event = update(events).filter_by(run_id=bindparam("run"), number=bindparam("event"))
        connection.execute(event, changes)

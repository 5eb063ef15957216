"""Which of a study's runs are meant, and where each stands."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ColumnElement, Connection, case, func, select, update

from candlelight.core.secrets import digest
from candlelight.server.db.schema import now
from candlelight.server.runs.assignment import LEFT
from candlelight.server.runs.tables import runs
from candlelight.server.studies import series
from candlelight.server.studies.service import results_hidden
from candlelight.server.studies.tables import studies

Runs = Literal["real", "test", "all"]
Status = Literal["finished", "under_way", "abandoned", "screened_out"]

KINDS = {"real": ["real"], "test": ["bot", "preview"], "all": ["real", "bot", "preview"]}
# What every page and report calls each status. Exports and the API use the keys.
STATUSES: dict[Status, str] = {
    "finished": "Finished",
    "under_way": "Under way",
    "abandoned": "Abandoned",
    "screened_out": "Screened out",
}

# By name: a label, and its description in the codebook. A task may raise others.
FLAGS = {
    "failed_check": ("Failed checks", "Attention and dominance checks failed."),
    "fast": ("Fast answers", "Answers given faster than the study's fast_ms."),
    "reloads": ("Reloads", "Page loads after the first."),
    "away_ms": ("Time away", "Milliseconds for which the tab was hidden."),
    "viewing_unconfirmed": ("Unconfirmed viewings", "Viewings that the browser never reported as shown."),
    "viewing_hidden": ("Hidden viewings", "Viewings during which the tab was hidden."),
}
# The same for flags that only some studies have.
_OCCASIONAL = {
    "timed_out": ("Time-outs", "Choices that were not made within the time limit."),
    LEFT: (
        "Returned or timed out",
        "1 if Prolific showed the submission as returned or timed out before the run ended.",
    ),
}


def flag_words(name: str) -> tuple[str, str]:
    """The title and the explanation of the flag `name`."""
    return (FLAGS | _OCCASIONAL).get(
        name, (name.replace("_", " ").capitalize(), "How often a task raised this flag.")
    )


def among(study_id: int, which: Runs) -> ColumnElement[bool]:
    """The SQL condition for a study's real runs or test runs, as `which` says."""
    return (runs.c.study_id == study_id) & runs.c.kind.in_(KINDS[which])


def status(at: datetime) -> ColumnElement[str]:
    """An abandoned run has given up its place. Unless it has ended, it can go on if a place is free."""
    return case(
        (runs.c.ending == "done", "finished"),
        (runs.c.ending == "failed_quiz", "screened_out"),
        (runs.c.ending.is_not(None), "abandoned"),
        (runs.c.holds_until > at, "under_way"),
        else_="abandoned",
    )


def count(connection: Connection, study_id: int, which: Runs) -> int:
    """How many real runs or test runs a study has, as `which` says."""
    return connection.execute(select(func.count()).where(among(study_id, which))).scalar_one()


def default_runs(connection: Connection, study_id: int) -> Runs:
    """Real runs, unless there are only test runs: such a study should not look empty."""
    return (
        "test" if not count(connection, study_id, "real") and count(connection, study_id, "test") else "real"
    )


def note_change(connection: Connection, study_id: int) -> None:
    """Changes the `fingerprint`. Call it when runs are excluded, restored or erased."""
    connection.execute(update(studies).filter_by(id=study_id).values(revision=studies.c.revision + 1))


def fingerprint(connection: Connection, study_id: int, which: Runs) -> str:
    """Changes when a run starts, lapses, ends, or is excluded, restored or erased, and with each version."""
    *earlier, study = series.up_to(connection, study_id)
    # A follow-up's report also covers the sessions before it.
    before = [(each.revision, results_hidden(each)) for each in earlier]
    fates = select(runs.c.arm, status(now()).label("status")).where(among(study_id, which)).subquery()
    counts = connection.execute(select(*fates.c, func.count()).group_by(*fates.c))
    return digest(repr([(study.revision, study.version), *before, *sorted(map(tuple, counts))]))

"""Reads a study's rows from one snapshot, a few runs at a time. The serving process never calls it."""

import gc
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import IO, Any

from sqlalchemy import Connection, Row

from candlelight import tasks
from candlelight.core.progress import Progress
from candlelight.files.dataset import LEFT_OUT, DataTable, Variable
from candlelight.server.exports.scales import Scores, add_scales, scores_in
from candlelight.server.runs import cohort, participants, remarks
from candlelight.server.runs.cohort import Runs
from candlelight.server.runs.history import histories
from candlelight.server.runs.tables import runs
from candlelight.tasks.base import Event, History, Json

RECORDS_PER_BATCH = 20_000  # steps and events in memory at once; a single run is never split
_ALWAYS = ("choices", "draws", "judgments")

_PARTICIPANT = Variable(
    "participant", "text", "The person's reference code, which is random. They keep it in a follow-up."
)
_STUDY = Variable("study", "text", "The study's short name.")
_ARM = Variable("arm", "text", "The arm that the person was assigned to.")
_SIMULATED = Variable("simulated", "boolean", "Whether this is a test run: a bot or a preview.")
_ABOUT_RUNS = (
    Variable("cell", "text", "The arm with its counterbalancing, such as block order or card colour."),
    Variable("version", "integer", "The frozen version of the design. Empty for a preview of a draft."),
    Variable("kind", "text", "real, bot or preview."),
    Variable(
        "status", "text", "finished, under_way, abandoned (gave up its place) or screened_out (by the quiz)."
    ),
    Variable("stage", "text", "Where an unfinished run stopped."),
    Variable("exclusion", "text", "Why the run was excluded, if it was."),
    Variable("analysed", "boolean", f"Finished and not excluded. Others' rows are in the {LEFT_OUT} tables."),
    Variable("donor", "text", "The participant whose draws a yoked run was given."),
    Variable("started_at", "text", "The time of consent, in UTC (ISO 8601)."),
    Variable("ended_at", "text", "The time of the last answer, if the run has ended."),
    Variable("minutes", "number", "The time between those two."),
)


def read_tables(
    connection: Connection,
    study: Row[Any],
    which: Runs,
    scratch: IO[bytes],
    progress: Progress,
    *,
    left_out: bool,
    only: Container[int] | None = None,
) -> dict[str, DataTable]:
    """Every table that has rows, and the usual four in any case. `only` has the ids of the runs wanted."""
    query = participants.selection().add_columns(runs.c.number, runs.c.donor_id, runs.c.ending)
    everyone = connection.execute(query.where(cohort.among(study.id, which)).order_by(runs.c.id)).all()
    everyone = [run for run in everyone if only is None or run.id in only]
    tables = {"participants": _participants(everyone, study.slug, which, scratch)}
    declared = tasks.tables()
    for suffix in ("", LEFT_OUT):
        for name in dict.fromkeys([*_ALWAYS, *declared]):
            own = [Variable(column, **asdict(about)) for column, about in declared[name].items()]
            tables[name + suffix] = DataTable(name + suffix, [*_leading(name, which), *own], scratch)
    consenting = (run for run in everyone if run.ending != "no_consent")
    wanted = [run for run in consenting if left_out or _is_analysed(run)]
    done, scores = 0, dict[str, Scores]()
    for batch in _batches(wanted):
        progress("Reading answers", done, len(wanted))
        with _without_cycle_collection():
            history = histories(connection, [run.id for run in batch])
            for name, rows in _rows(connection, batch, history, study.slug, which).items():
                tables[name].append(rows)
            scores |= {run.reference: scores_in(history[run.id]) for run in batch}
        done += len(batch)
    add_scales(tables, scores, {run.reference for run in wanted if _is_analysed(run)})
    return {name: table for name, table in tables.items() if table.rows or name in ("participants", *_ALWAYS)}


@contextmanager
def _without_cycle_collection() -> Iterator[None]:
    """A batch is many small objects with no cycles. Searching them would take a third of the time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _is_analysed(run: Row[Any]) -> bool:
    return run.status == "finished" and run.exclusion is None


def _leading(table: str, which: Runs) -> list[Variable]:
    """Draws are many, and their choice already names study and arm."""
    who = [_PARTICIPANT] if table.endswith("draws") else [_PARTICIPANT, _STUDY, _ARM]
    return who if which == "real" else [*who, _SIMULATED]


def _leading_values(table: str, which: Runs, run: Row[Any], slug: str) -> Json:
    values = {"participant": run.reference, "study": slug, "arm": run.arm, "simulated": run.kind != "real"}
    return {variable.name: values[variable.name] for variable in _leading(table, which)}


def _batches(wanted: Sequence[Row[Any]]) -> Iterator[list[Row[Any]]]:
    batch: list[Row[Any]] = []
    records = 0
    for run in wanted:
        batch.append(run)
        records += run.length + run.number
        if records >= RECORDS_PER_BATCH:
            yield batch
            batch, records = [], 0
    if batch:
        yield batch


def _rows(
    connection: Connection, batch: list[Row[Any]], history: dict[int, History], slug: str, which: Runs
) -> dict[str, list[Json]]:
    ids = remarks.recruiter_ids(connection, runs.c.id.in_(history))
    tables: defaultdict[str, list[Json]] = defaultdict(list)
    for run in batch:
        own: defaultdict[str, list[Json]] = defaultdict(list)
        for step, events in history[run.id]:
            if step.kind == "question" and run.id in ids:
                events = [
                    Event(remarks.anonymous(event.record, ids[run.id]), event.rt_ms) for event in events
                ]
            for table, row in step.rows(events):
                own[table].append(row)
        for table, rows in own.items():
            leading = _leading_values(table, which, run, slug)
            tables[table if _is_analysed(run) else table + LEFT_OUT] += [row | leading for row in rows]
    return tables


def _participants(everyone: Sequence[Row[Any]], slug: str, which: Runs, scratch: IO[bytes]) -> DataTable:
    flags = [*cohort.FLAGS, *sorted({name for run in everyone for name in run.flags} - set(cohort.FLAGS))]
    counted = [Variable(name, "integer", cohort.flag_words(name)[1]) for name in flags]
    table = DataTable("participants", [*_leading("participants", which), *_ABOUT_RUNS, *counted], scratch)
    references = {run.id: run.reference for run in everyone}
    for batch in _batches(everyone):
        table.append(
            [
                _leading_values("participants", which, run, slug)
                | {
                    name: run._mapping[name]
                    for name in ("cell", "version", "kind", "status", "stage", "exclusion")
                }
                | {"analysed": _is_analysed(run), "donor": references.get(run.donor_id)}
                | _times(run)
                | {name: run.flags.get(name, 0) for name in flags}
                for run in batch
            ]
        )
    return table


def _times(run: Row[Any]) -> Json:
    times: Json = {
        name: f"{at:%Y-%m-%dT%H:%M:%SZ}" for name in ("started_at", "ended_at") if (at := run._mapping[name])
    }
    return times | {
        "minutes": run.ended_at and round((run.ended_at - run.started_at).total_seconds() / 60, 3)
    }

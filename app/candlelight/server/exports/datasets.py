"""A study's data for an analysis. It goes through the file readers, as an export of it would."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain
from tempfile import TemporaryFile

import numpy as np
import polars as pl
from sqlalchemy import select

from candlelight.analysis.common.job import Job
from candlelight.core.choices import Draws
from candlelight.core.errors import NotFound
from candlelight.core.progress import Progress, silent
from candlelight.core.wording import count, listing
from candlelight.design import Design
from candlelight.documents.document import Section, Table
from candlelight.files.choices import read_choices
from candlelight.server.db.database import Database
from candlelight.server.exports import sessions
from candlelight.server.exports.snapshot import read_tables
from candlelight.server.runs import cohort
from candlelight.server.runs.cohort import Runs
from candlelight.server.studies.frozen import frozen_design
from candlelight.server.studies.tables import studies, versions

DRAWS_AT_ONCE = 40_000


@dataclass(frozen=True)
class StudyData:
    job: Job
    fingerprint: str


def load(db: Database, study_id: int, which: Runs, progress: Progress = silent) -> StudyData:
    """Those who finished and are not excluded, and a count of the rest."""
    with TemporaryFile() as scratch:
        with db.read() as connection:
            study = connection.execute(select(studies).filter_by(id=study_id)).first()
            if study is None:
                raise NotFound("The study has been deleted.")
            fingerprint = cohort.fingerprint(connection, study_id, which)
            current = select(versions.c.id).filter_by(study_id=study_id, number=study.version)
            design = study.version and frozen_design(connection, connection.execute(current).scalar_one())
            tables = read_tables(connection, study, which, scratch, progress, left_out=False)
            tables |= sessions.joined_tables(connection, study, which, scratch, progress)
        batches = {name: table.batches() for name, table in tables.items()}
        return StudyData(job_from(batches, study.title, design), fingerprint)


def job_from(batches: Mapping[str, Iterator[pl.DataFrame]], title: str, design: Design | None) -> Job:
    """`batches` are of the tables of a study's analysed runs, from its database or from an archive.

    Participants, choices, draws and judgments are always there, and others only if they have rows.
    """
    tables = {name: pl.concat(own) for name, own in batches.items() if name != "draws"}
    first = next(batches["draws"])
    draws = _draws(tables["choices"], chain([first], batches["draws"])) if len(first) else None
    answers = sessions.answers_in([tables | {"draws": first.clear()}])
    if draws:
        answers["choices"] = replace(answers["choices"], draws=draws)
    return Job(
        source=title,
        **answers,
        beliefs=_beliefs(tables.get("estimates")),
        records=_records(tables),
        sessions=sessions.joined_job(tables),
        design=design,
        sample=_sample(tables["participants"], [arm.name for arm in design.arms] if design else []),
        simulated=simulated_note(tables["participants"]),
    )


def _draws(choices: pl.DataFrame, batches: Iterator[pl.DataFrame]) -> Draws:
    """Joined to `choices` for a few people at a time, since all at once takes 200 bytes a draw."""
    parts = []
    for drawn in _whole_people(batches):
        rows = choices["participant"].is_in(drawn["participant"].unique().implode()).arg_true().to_numpy()
        found = read_choices(choices[rows], draws=drawn).draws
        assert found is not None
        parts.append(replace(found, row=rows[found.row]).compact())
    parts.sort(key=lambda part: int(part.row[0]))
    return Draws(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))


def _whole_people(batches: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """The same rows, cut only where the participant changes."""
    waiting = next(batches)
    for batch in batches:
        waiting = pl.concat([waiting, batch])
        last = waiting["participant"] == waiting["participant"][-1]
        if len(waiting) >= DRAWS_AT_ONCE and not last.all():
            yield waiting.filter(~last)
            waiting = waiting.filter(last)
    yield waiting


def _records(tables: Mapping[str, pl.DataFrame]) -> dict[str, pl.DataFrame]:
    """What the report needs beside the answers. Time-outs are counted against the choices of their block."""
    kept = {name: tables[name] for name in ("timeouts", "estimates", "answers") if name in tables}
    made = ("choices", "rounds") if "timeouts" in tables else ()
    return kept | {name: tables[name].select("arm", "block") for name in made if name in tables}


def _beliefs(estimates: pl.DataFrame | None) -> pl.DataFrame | None:
    """How often an outcome was drawn is a memory, and not a belief about its probability."""
    if estimates is None or "asked" not in estimates.columns:
        return estimates
    return estimates.filter(pl.col("asked").ne_missing("frequency"))


def simulated_note(people: pl.DataFrame) -> str:
    """The sentence that labels test runs among `people` as simulated; empty if there are none."""
    tests = len(people.filter(pl.col("kind") != "real"))
    if not tests:
        return ""
    if tests == len(people):
        return (
            "These data are simulated: they come from test runs (bots and previews), not from participants."
        )
    return f"These data are partly simulated: {tests:,} of the {len(people):,} runs are bots or previews."


def _sample(people: pl.DataFrame, designed: list[str]) -> Section:
    arms = list(dict.fromkeys([*designed, *sorted(people["arm"].unique())]))
    status = pl.col("status")
    excluded = people.filter(status == "finished", pl.col("exclusion").is_not_null())
    reasons = Counter(excluded["exclusion"])
    under_way = people.filter(status == "under_way")
    unshown = ("finished",) if len(under_way) else ("finished", "under_way")
    causes = {
        label: people.filter(status == name) for name, label in cohort.STATUSES.items() if name not in unshown
    }
    causes |= {f"Excluded ({reason})": excluded.filter(exclusion=reason) for reason in sorted(reasons)}
    analysed = people.filter("analysed")

    def per_arm(group: pl.DataFrame) -> list[int]:
        counts = Counter(group["arm"])
        return [counts[arm] for arm in arms]

    def in_words(group: pl.DataFrame) -> str:
        return listing(f"{n:,} in {arm}" for arm, n in zip(arms, per_arm(group), strict=True) if n)

    groups = {"Started": people} | causes | {"Analysed": analysed}
    rows = [[label, *per_arm(group), len(group)] for label, group in groups.items()]
    unfinished = len(people) - len(analysed) - len(excluded) - len(under_way)
    going_on = f"{count(len(under_way), 'is', 'are')} still under way, " if len(under_way) else ""
    summary = (
        f"Of {count(len(people), 'person', 'people')} who started, {going_on}{unfinished:,} did not finish "
        f"and {count(len(excluded), 'was excluded', 'were excluded')}, leaving {len(analysed):,}."
    )
    return Section(
        name="sample",
        title="Who took part",
        summary=summary,
        blocks=[
            Table(
                name="participants",
                title="Participants per arm",
                columns=["", *arms, "Total"],
                rows=rows,
                folded=len(analysed) == len(people),
            )
        ],
        left_out=[f"{label}: {in_words(group)}." for label, group in causes.items() if len(group)],
        methods=summary,
    )

"""The most informative problems of a pool."""

import re

from pydantic import Field, field_validator

from candlelight.analysis.people import People
from candlelight.core.prospects import MAX_PROBLEMS
from candlelight.reports.kinds import Job, Kind
from candlelight.reports.kinds.rehearsal import Simulating
from candlelight.reports.result import Result
from candlelight.tasks.task import suggest

MOST_TRIALS = 500


class Choosing(Simulating):
    problem_set: str | None = Field(
        None, title="Set to replace", description="Needed if the blocks use several.", max_length=60
    )
    trials: int | None = Field(
        None, title="Problems to choose", description="By default as many as now.", ge=1, le=MOST_TRIALS
    )
    parameters: str = Field(
        "gamma, c",
        title="Parameters",
        description="What they should be informative about. gamma and delta stand for both of a pair.",
        max_length=200,
    )
    pool: str | None = Field(
        None,
        title="Pool",
        description="A problem set of the study file. By default generated.",
        max_length=60,
    )
    candidates: int = Field(
        2000, title="Candidates", description="The size of a generated pool.", ge=2, le=MAX_PROBLEMS
    )

    @field_validator("parameters")
    @classmethod
    def _are_parameters(cls, text: str) -> str:
        known = ["gamma", "delta", *People().experience]
        names = re.findall(r"[^\s,;]+", text.lower())
        for name in names or [""]:
            if name not in known:
                raise ValueError(f"there is no parameter '{name}'. {suggest(name, known)}".removesuffix("."))
        return ", ".join(names)


def compute(settings: Choosing, job: Job) -> Result:
    from candlelight.rehearsal import pool
    from candlelight.rehearsal.selection import select
    from candlelight.reports.rehearsal.problems import present

    design = settings.design_of(job)
    replaced = pool.set_to_replace(design, settings.problem_set)
    candidates = pool.candidates(design, replaced, settings.pool, settings.candidates, settings.seed)
    selection = select(
        design,
        replaced,
        candidates,
        trials=settings.trials or min(len(design.problems[replaced]), MOST_TRIALS),
        parameters=settings.parameters.split(", "),
        seed=settings.seed,
        progress=job.progress,
        executor=job.executor,
    )
    return present(selection, design, replaced, len(candidates), settings.pilot)


KIND = Kind(
    title="Better problems",
    description="The problems of a pool that say most about the parameters that you care about.",
    reads="design",
    settings=Choosing,
    compute=compute,
)

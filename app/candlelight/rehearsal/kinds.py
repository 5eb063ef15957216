"""The kinds of analysis that read a study's design: its rehearsal, and better problems for it."""

import re
from typing import Any

from pydantic import Field, field_validator

from candlelight.analysis.common.job import Job
from candlelight.analysis.common.kind import Kind
from candlelight.analysis.common.settings import AnalysisSettings, Margin, Seed
from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import MAX_PROBLEMS
from candlelight.core.wording import suggest
from candlelight.design import Design
from candlelight.documents.result import Result
from candlelight.rehearsal import assumptions
from candlelight.simulation.people import People


class Simulating(AnalysisSettings):
    seed: Seed = 0
    people: dict[str, Any] = Field(
        {}, title="People", description="Changes to the study file's `people`, with the same settings."
    )
    pilot: str = Field(
        "", title="Pilot", description="What those changes came from, if a pilot.", max_length=300
    )

    @field_validator("people")
    @classmethod
    def _are_settings(cls, changes: dict[str, Any]) -> dict[str, Any]:
        """A parameter that the two-stage model lacks may be another model's, so `design_of` checks it."""
        usual, checked = People(), dict(changes)
        for setting in () if "model" in changes else assumptions.BY_PARAMETER:
            if isinstance(given := changes.get(setting), dict):
                checked[setting] = {name: value for name, value in given.items() if name in usual.experience}
        assumptions.changed(usual, checked)
        return changes

    def design_of(self, job: Job) -> Design:
        assert isinstance(job.design, Design)
        return job.design.model_copy(update={"people": assumptions.changed(job.design.people, self.people)})


class Rehearsing(Simulating):
    participants: int = Field(
        200, title="Participants", description="How many start, over all arms.", ge=2, le=100_000
    )
    replications: int | None = Field(
        None,
        title="Replications",
        description="How often the study is simulated. By default 120 times, 40 with feedback, or 500 if "
        "no model is fitted.",
        ge=1,
        le=100_000,
    )
    power: float = Field(
        0.8, title="Power wanted", description="For the number of participants needed.", ge=0.5, le=0.99
    )
    precision: float = Field(
        0.1,
        title="Precision wanted",
        description="For a median: 0.1 asks for a 95% interval of ±10%.",
        ge=0.01,
        le=1,
    )
    margin: Margin = 0.05


def _rehearsal(settings: Rehearsing, job: Job) -> Result:
    from candlelight.rehearsal.sections.whole import present
    from candlelight.rehearsal.study import rehearse

    design = settings.design_of(job)
    rehearsal = rehearse(
        design,
        participants=settings.participants,
        replications=settings.replications,
        seed=settings.seed,
        wanted_power=settings.power,
        wanted_precision=settings.precision,
        margin=settings.margin,
        progress=job.progress,
        executor=job.executor,
    )
    return present(rehearsal, design, settings.pilot)


REHEARSAL = Kind(
    title="Rehearsal",
    description="Power, precision, duration and budget, from playing the study with simulated people.",
    reads="design",
    settings=Rehearsing,
    compute=_rehearsal,
)

MOST_TRIALS = 500
ENOUGH_TRIALS = 24  # what a smaller set grows to, if the study gets a warning


class Choosing(Simulating):
    problem_set: str | None = Field(
        None, title="Set to replace", description="Needed if the blocks use several.", max_length=60
    )
    trials: int | None = Field(
        None,
        title="Problems to choose",
        description="By default as many as now, or 24 if those are too few.",
        ge=1,
        le=MOST_TRIALS,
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

    def wanted(self, people: People) -> list[str]:
        """The names in `parameters`, which must be those of the model that `people` follow."""
        pairs = [name.removesuffix("_gain") for name in people.experience if name.endswith("_gain")]
        known = {name.lower(): name for name in (*pairs, *people.experience)}
        if self.parameters == Choosing.model_fields["parameters"].default and "gamma" not in known:
            return list(people.experience)
        names = re.findall(r"[^\s,;]+", self.parameters.lower())
        for name in names or [""]:
            if name not in known:
                raise InvalidInput(f"There is no parameter '{name}'. {suggest(name, list(known))}")
        return [known[name] for name in names]


def _problems(settings: Choosing, job: Job) -> Result:
    from candlelight.rehearsal.identification import warnings
    from candlelight.rehearsal.problems import pool
    from candlelight.rehearsal.problems.selection import select
    from candlelight.rehearsal.sections.problems import present

    design = settings.design_of(job)
    replaced, wanted = pool.set_to_replace(design, settings.problem_set), settings.wanted(design.people)
    usual = max(len(design.problems[replaced]), ENOUGH_TRIALS if warnings(design) else 1)
    candidates = pool.candidates(design, replaced, settings.pool, settings.candidates, settings.seed)
    selection = select(
        design,
        replaced,
        candidates,
        trials=settings.trials or min(usual, MOST_TRIALS),
        parameters=wanted,
        seed=settings.seed,
        progress=job.progress,
        executor=job.executor,
    )
    return present(selection, design, replaced, len(candidates), settings.pilot)


PROBLEMS = Kind(
    title="Better problems",
    description="The problems of a pool that say most about the parameters that you care about.",
    reads="design",
    settings=Choosing,
    compute=_problems,
)

KINDS = {"rehearsal": REHEARSAL, "problems": PROBLEMS}

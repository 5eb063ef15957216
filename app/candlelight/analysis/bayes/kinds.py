"""The hierarchical Bayesian model."""

from typing import TYPE_CHECKING

from pydantic import Field

from candlelight.analysis.common.job import Job
from candlelight.analysis.common.kind import Kind, with_settings
from candlelight.analysis.common.settings import OneFit, Seed
from candlelight.documents.result import Result

if TYPE_CHECKING:
    from candlelight.analysis.bayes import Hierarchical


class SamplerSettings(OneFit):
    draws_per_chain: int = Field(
        1000, title="Draws per chain", description="More give smoother intervals.", ge=20, le=20_000
    )
    warm_up: int = Field(
        300, title="Warm-up", description="Steps per chain that only tune the sampler.", ge=20, le=5000
    )
    chains: int = Field(4, title="Chains", description="Separate runs, which must agree.", ge=2, le=16)
    seed: Seed = 0


def sample(settings: SamplerSettings, job: Job) -> "Hierarchical":
    from candlelight.analysis.bayes import fit_hierarchical

    return fit_hierarchical(
        job.need_choices(), progress=job.progress, executor=job.executor, **settings.model_dump()
    )


def present(settings: SamplerSettings, job: Job, whole: "Hierarchical") -> Result:
    """`whole`, which is what `sample` gave, after a model of each condition where there are several."""
    from candlelight.analysis.bayes.sections import compared, sections
    from candlelight.analysis.common import conditions

    def shown(found: "Hierarchical") -> conditions.Found:
        return found.to_dict(), sections(found)

    choices = conditions.selected(job.need_choices(), **settings.model_dump())
    data, found = conditions.by_condition(
        lambda own: shown(sample(settings, own)),
        job,
        choices,
        compared(choices, settings.vary),
        shown(whole),
        settings.vary,
    )
    return with_settings(job.result(KIND.title, data | settings.as_data(), found), settings)


KIND: Kind[SamplerSettings] = Kind(
    title="Hierarchical model",
    description="How people differ, each person's parameters steadied by everyone else's, and the posterior "
    "of the gap. Bayesian; takes seconds to minutes.",
    reads="choices",
    settings=SamplerSettings,
    compute=lambda settings, job: present(settings, job, sample(settings, job)),
)

KINDS = {"hierarchical": KIND}

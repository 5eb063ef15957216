"""The profile likelihood of c."""

from candlelight.analysis import twostage
from candlelight.reports.kinds import Job, Kind
from candlelight.reports.kinds.shared import Selection
from candlelight.reports.result import Result


def compute(settings: Selection, job: Job) -> Result:
    from candlelight.reports.twostage.priors import profile_section

    choices, asked = job.need_choices(), settings.model_dump()
    profile = twostage.profile_c(choices, mode="experience", progress=job.progress, **asked)
    test = twostage.c_test(choices, mode="experience", **asked)
    data = profile.to_dict() | {"test": test.to_dict()}
    return job.result("Profile of c", data, [profile_section(profile, test)])


KIND = Kind(
    title="Profile of c",
    description="An interval for the weight of the prior that allows for its trade-off with γ.",
    reads="choices",
    settings=Selection,
    compute=compute,
)

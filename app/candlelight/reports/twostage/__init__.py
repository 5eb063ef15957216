"""The chapter on the two-stage model."""

from typing import Any

from candlelight.analysis.twostage import profile_c
from candlelight.core.document import Section
from candlelight.core.errors import NotEnoughData
from candlelight.reports.kinds import Job
from candlelight.reports.twostage import arms, cells, checks, estimates, priors
from candlelight.reports.twostage.fits import Fits, fit_all
from candlelight.reports.twostage.gap import gap_section

MAX_STUDIES = 100  # past this, a column `study` is unlikely to name studies


def present(job: Job, stage_one: dict[str, Any]) -> tuple[dict[str, Any], list[Section]]:
    """`stage_one` has the settings `outcomes` and `recency`."""
    choices = job.need_choices()
    names = choices.study.present()
    separate = names if 1 < len(names) <= MAX_STUDIES else []
    fitted: list[Fits] = []
    for study in (None, *separate):
        job.progress("Fitting the two-stage model", len(fitted), 1 + len(separate))
        fitted.append(fit_all(choices, study, stage_one))
    pooled, *studies = fitted
    if not pooled.labelled:
        raise NotEnoughData(" ".join(pooled.lacking.values()))
    data: dict[str, Any] = {"pooled": pooled.to_dict(), "studies": [fits.to_dict() for fits in studies]}
    by_arm = arms.fit_each(choices, stage_one, job.progress)
    data["arms"] = {arm: fits.to_dict() for arm, fits in by_arm.items()}
    table = estimates.estimates_section(pooled, studies, by_arm)
    if len(names) > MAX_STUDIES:
        table.left_out.append(
            f"Fits by study: there are {len(names):,} studies, and the limit is {MAX_STUDIES}."
        )
    gap = gap_section(pooled)
    if arms.are_pooled(choices):
        data["gaps_between_arms"], gap = arms.gap_section(pooled, by_arm, gap)
    sections = [table, gap, estimates.weighting_section(pooled)]
    if not any(fit.flags for fit in pooled.labelled.values()):
        sections.reverse()  # pictures first, unless the table has warnings that must be read before them

    if pooled.experience:
        sections.append(priors.prior_section(pooled))
        try:
            profile = profile_c(choices, mode="experience", progress=job.progress, **stage_one)
            data["profile_of_c"] = profile.to_dict()
            sections.append(priors.profile_section(profile, pooled.c_test))
        except NotEnoughData as error:
            sections.append(cells.missing("profile", priors.PROFILE_TITLE, str(error)))
        data["outcome_rules"], section = priors.outcome_rules(job, pooled, stage_one)
        sections.append(section)
        if job.beliefs is not None and len(job.beliefs):
            data["judged_beliefs"], section = checks.judged_beliefs(job.beliefs, choices, pooled, stage_one)
            sections.append(section)
    data["choice_rates"], section = checks.predictions(choices, pooled, stage_one)
    return data, [*sections, section]

"""One fit of one model, with the tests of its constraints."""

from typing import Any

from candlelight.analysis.common.conditions import Found, as_pooled, pooled_in, selected
from candlelight.analysis.common.job import Job
from candlelight.analysis.twostage.constrained import fit_and_test
from candlelight.analysis.twostage.printing import for_a_report
from candlelight.analysis.twostage.sections import cells
from candlelight.core.wording import count, number
from candlelight.documents.document import Section

METHODS = (
    "Restrictions and effects were tested by Wald's test on the medians of the population model, with errors "
    "clustered by participant."
)


def present(job: Job, **settings: Any) -> Found:
    """`settings` are those of `fit`."""
    found = fit_and_test(job.need_choices(), **settings)
    fit, model, tests = found.fit, found.fit.specification.model, found.tables()
    likelihood = (
        f"The log-likelihood for {count(fit.n, model.answer)} from {fit.mode} is "
        f"{number(fit.log_likelihood)}."
    )
    section = Section(
        name="fit",
        title=model.title,
        summary=" ".join(filter(None, [model.summary, likelihood, *found.sentences()])),
        blocks=[for_a_report(fit.table(model.symbol), model), *tests],
        left_out=cells.left_out(fit.left_out, "the fit"),
        methods=METHODS if tests else "",
    )
    pools = pooled_in(selected(job.need_choices(), fit.study, fit.arm, fit.mode), fit.vary)
    return found.to_dict(), [as_pooled(section, pools)]

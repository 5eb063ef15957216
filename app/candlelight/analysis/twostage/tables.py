"""How results print. Apart from them, because a document's classes are slow to import."""

from candlelight.analysis.twostage.model import MEANINGS, find_model
from candlelight.analysis.twostage.results import Fit
from candlelight.core.document import Column, Table
from candlelight.core.wording import count, number


def fit_title(fit: Fit) -> str:
    settings = [
        fit.study and f"study {fit.study}",
        fit.mode,
        fit.prior and f"{fit.prior} prior",
        fit.outcomes and f"{fit.outcomes} outcomes",
        fit.recency and f"recency {fit.recency}",
    ]
    return f"{find_model(fit.model).title}: {', '.join(filter(None, settings))}"


def fit_table(fit: Fit) -> Table:
    numbers = [Column(label=label, style="general", digits=4) for label in ("Estimate", "SE", "Low", "High")]
    return Table(
        name="fit",
        title=fit_title(fit),
        columns=[Column(label="Parameter"), Column(label="Meaning"), *numbers],
        rows=[[name, MEANINGS[name], p.estimate, p.se, p.low, p.high] for name, p in fit.parameters.items()],
        notes=[
            f"{count(fit.n, 'choice')} by {count(fit.participants, 'participant')}. "
            f"Log-likelihood {number(fit.log_likelihood)}, BIC {number(fit.bic)}.",
            "Errors are clustered by participant. Low and High bound a 95% interval.",
            *(f"Left out: {count(n, 'choice')} in which {reason}." for reason, n in fit.left_out.items()),
            *(flag.message for flag in fit.flags),
        ],
    )

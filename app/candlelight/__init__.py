"""Experiments on judgment and choice under uncertainty.

Each name is imported when it is first used, so that commands and the server load only what they need.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from candlelight.analysis.bayes import fit_hierarchical
    from candlelight.analysis.twostage import bayes_factor, choice_probabilities, gap_test
    from candlelight.core.errors import CandlelightError
    from candlelight.files.choices import read_choices
    from candlelight.files.judgments import read_judgments
    from candlelight.reports.fitting import fit
    from candlelight.services.direct import analyse, jeffrey, report
    from candlelight.services.rehearsing import choose_problems, rehearse

__all__ = [
    "CandlelightError",
    "analyse",
    "bayes_factor",
    "choice_probabilities",
    "choose_problems",
    "fit",
    "fit_hierarchical",
    "gap_test",
    "jeffrey",
    "read_choices",
    "read_judgments",
    "rehearse",
    "report",
]

_HOMES = {
    "analysis.bayes": ("fit_hierarchical",),
    "analysis.twostage": ("bayes_factor", "choice_probabilities", "gap_test"),
    "core.errors": ("CandlelightError",),
    "files.choices": ("read_choices",),
    "files.judgments": ("read_judgments",),
    "reports.fitting": ("fit",),
    "services.direct": ("analyse", "jeffrey", "report"),
    "services.rehearsing": ("choose_problems", "rehearse"),
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__

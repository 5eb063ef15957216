"""The words and cells that the sections on the two-stage model share."""

from collections.abc import Iterable, Mapping

from candlelight.analysis.twostage import BayesFactor, Estimate, Fit
from candlelight.core.wording import count, listing, number
from candlelight.documents.document import Number, Section

CHAPTER = "Two-stage model"
PRIOR_NAMES = {"diffuse": "the diffuse prior", "ignorance": "the ignorance prior", "carnap": "Carnap's prior"}
STARS = "* p < .05, ** p < .01, *** p < .001."
BIC = (
    "BIC and Bayes factors count each choice as independent, so they overstate the evidence and give no "
    "verdict."
)
MODEL_IN_WORDS = (
    "Aydogan's (2017) two-stage model: cumulative prospect theory with power utility, Goldstein–Einhorn "
    "weighting and a logit choice rule"
)
RULES = {
    "seen": "those drawn from it",
    "known": "its true outcomes",
    "seen and known": "its true outcomes where these had been listed, and otherwise those drawn from it",
    "context": "those drawn from it and, if it showed only one, the other option's least-drawn outcome",
    "comprehensive": "all those drawn from either option",
    "context-published": "those drawn from it and, if it showed only one, "
    "the least likely one drawn from the other option",
    "comprehensive-published": "all those drawn from either option, provided that one option showed several",
}


def fitted(mode: str, prior: str | None) -> str:
    return f"{mode} with {PRIOR_NAMES[prior]}" if prior and mode != "description" else mode


def parameters_of(fits: Iterable[Fit]) -> list[str]:
    """Those that any of `fits` has, in their model's order."""
    fits = list(fits)
    fitted = dict.fromkeys(name for fit in fits for name in fit.parameters)
    declared = (name for fit in fits for name in fit.specification.model.parameters if name in fitted)
    return list(dict.fromkeys([*declared, *fitted]))


def figure(value: float | None, **more: object) -> Number:
    """Three decimals, unless that would hide the number: sigma is tiny where amounts are in millions."""
    tiny = value is not None and 0 < abs(value) < 0.01
    return Number.model_validate({"value": value, "style": "general" if tiny else "fixed", **more})


def estimate_cell(estimate: Estimate | None, mark: str = "") -> Number | None:
    return figure(estimate.estimate, se=estimate.se, mark=mark) if estimate else None


def interval_cell(estimate: Estimate) -> Number:
    return figure(estimate.estimate, low=estimate.low, high=estimate.high)


def factor_cell(factor: BayesFactor) -> Number:
    """Past the range of a float there is no value to give, and the mark says which way."""
    if factor.value is None:
        return Number(value=None, mark="≫" if factor.log10 > 0 else "≪")
    return Number(value=factor.value, style="fixed" if 0.1 <= factor.value < 100 else "general", digits=2)


def factor_text(factor: BayesFactor) -> str:
    """Of the better model against the worse."""
    return "over a million" if factor.value is None or factor.value > 1e6 else number(factor.value, "general")


def missing(name: str, title: str, what: str) -> Section:
    return Section(name=name, chapter=CHAPTER, title=title, summary=what, missing=True)


def left_out(counts: Mapping[str, int], of: str) -> list[str]:
    return [f"{count(n, 'choice')} in {of}: {reason}." for reason, n in counts.items()]


def flag_notes(fits: Mapping[str, Fit]) -> list[str]:
    """Each flag once, after the fits that raised it."""
    raised: dict[str, list[str]] = {}
    for label, fit in fits.items():
        for flag in fit.flags:
            raised.setdefault(flag.message, []).append(label)
    return [
        message if len(labels) == len(fits) else f"{listing(labels)}: {message}"
        for message, labels in raised.items()
    ]

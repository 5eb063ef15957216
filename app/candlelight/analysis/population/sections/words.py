"""Parameters, conditions and sizes in plain words."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from candlelight.analysis.common.implied import place
from candlelight.analysis.models import Model
from candlelight.analysis.population.contrasts import Contrast
from candlelight.analysis.population.implied import ImpliedContrast
from candlelight.analysis.population.results import PopulationFit
from candlelight.core.conditions import CONDITION_COLUMNS
from candlelight.core.wording import MINUS, count, listing, number, p_value
from candlelight.fitting.formulas import term_in_words
from candlelight.fitting.population.contrasts import Effect, Pair, differing

CHAPTER = "How people valued the options"
WEIGHTING = "sensitivity to probability"
LEARNING = ("learning rate", "decay of memory", "noise in memory")


@dataclass(frozen=True)
class Meaning:
    phrase: str  # fits: the typical person's ... was higher
    explained: str = ""
    lower: str = ""  # fits: which means ...
    higher: str = ""


# By label, since a user's model may give a familiar name to something else.
MEANINGS = {
    "utility curvature": Meaning(
        "sensitivity to amounts",
        "At 1, twice the amount is worth twice as much. Below 1, it is worth less than that.",
        "that large amounts counted for less against small ones",
        "that large amounts counted for more against small ones",
    ),
    "loss aversion": Meaning(
        "loss aversion",
        "Above 1, a loss counts for more than a gain of the same size.",
        "that losses counted for less against gains",
        "that losses counted for more against gains",
    ),
    "choice sensitivity": Meaning(
        "choice consistency",
        "The higher it is, the more surely a person picks the option that they value more.",
        "that people less often picked the option that the model says they valued more",
        "that people more often picked the option that the model says they valued more",
    ),
    "error of valuations": Meaning(
        "noise in valuations",
        "The standard deviation of a person's equivalents around the model's, as a share of the range of the "
        "option's outcomes.",
        "that valuations kept closer to the model",
        "that valuations strayed further from the model",
    ),
    "weight of the prior, in draws": Meaning(
        "weight on prior beliefs",
        "Counted in draws. At 0, people believe the frequencies that they saw. Above 0, their beliefs lean "
        "towards equal chances.",
        "that beliefs leaned less towards equal chances",
        "that beliefs leaned more towards equal chances",
    ),
    "weight of earlier draws": Meaning(
        "weight on earlier draws",
        "Below 1, the later half of the draws counts for more than the earlier half.",
        "that recent draws counted for more",
        "that recent draws counted for less",
    ),
    "learning rate": Meaning(
        "learning rate",
        "The share of the way that an option's value moves towards each outcome. At 1, only the last counts.",
        "that each new outcome changed an option's value less",
        "that each new outcome changed an option's value more",
    ),
    "decay of memory": Meaning(
        "decay of memory",
        "Near 0, all earlier outcomes count alike. The higher it is, the more the recent ones count.",
        "that recent outcomes counted for less",
        "that recent outcomes counted for more",
    ),
    "noise in memory": Meaning(
        "noise in memory",
        "At 0.71, outcomes count by how well they are remembered. Below that, frequent and recent ones count "
        "for still more. Above it, all that were seen count more alike.",
        "less weight on rare and distant outcomes",
        "more weight on rare and distant outcomes",
    ),
}
for _domain in ("gains", "losses"):
    MEANINGS[f"{WEIGHTING}, {_domain}"] = Meaning(
        f"sensitivity to the probability of {_domain}",
        f"Below 1, rare {_domain} get more weight and likely ones less. Above 1, the reverse.",
        f"more weight on rare {_domain}, other things equal",
        f"less weight on rare {_domain}, other things equal",
    )
    _ways = [f"{way} willingness to take risks with {_domain}" for way in ("less", "more")]
    _ways = _ways if _domain == "gains" else _ways[::-1]
    _chance = f"any chance of {'a gain attracts' if _domain == 'gains' else 'a loss deters'}"
    MEANINGS[f"elevation of weights, {_domain}"] = Meaning(
        f"overall weight on uncertain {_domain}", f"The higher it is, the more {_chance}.", *_ways
    )
    MEANINGS[f"lowering of weights, {_domain}"] = Meaning(
        f"discounting of uncertain {_domain}", f"The higher it is, the less {_chance}.", *_ways[::-1]
    )


def meaning(model: Model, name: str) -> Meaning:
    own, _, term = name.partition(":")
    label = model.label(own)
    found = MEANINGS.get(label) or Meaning(label.replace("_", " "))
    if not term:
        return found
    return Meaning(
        f"effect of {term_in_words(term).replace('_', ' ')} on {found.phrase}",
        "It is added on the parameter's working scale, which for a positive one is the log. 0 is no effect.",
    )


def heading(model: Model, name: str) -> str:
    """For a table or a figure, as in: Loss aversion (λ)."""
    phrase, symbol = meaning(model, name).phrase, model.symbol(name)
    return capital(phrase) + (f" ({symbol})" if ":" not in name and symbol != phrase else "")


def of_interest(model: Model, names: Iterable[str]) -> list[str]:
    """Those of `names` that a short account gives first: probability weighting or learning, if any."""
    names = list(names)
    return [name for name in names if model.label(name).startswith((WEIGHTING, *LEARNING))] or names[:2]


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def amount(value: float | None) -> str:
    """Short, and never with an exponent."""
    if value is None or not 0 < abs(value) < 0.1:
        return number(value, digits=2) if abs(value or 0) < 100 else f"{value:,.0f}".replace("-", MINUS)
    return np.format_float_positional(value, 2, fractional=False, trim="-").replace("-", MINUS)


def interval(low: float | None, high: float | None) -> str:
    return f"95% CI {amount(low)} to {amount(high)}"


def corrected(p: float | None) -> str:
    return "corrected p > .999" if (p or 0.0) > 0.999 else f"corrected {p_value(p or 0.0)}"


def size(effect: Effect | Pair) -> str:
    what = f"ratio {amount(effect.ratio)}" if effect.ratio else f"difference {amount(effect.difference)}"
    return f"{what}, {interval(effect.low, effect.high)}"


def reach(pair: Pair) -> str:
    """How large the difference could be, as in: up to 33% lower or 2% higher."""
    assert pair.low is not None and pair.high is not None
    if pair.ratio is None:
        ends = [f"{amount(-pair.low)} lower"] * (pair.low < 0)
        ends += [f"{amount(pair.high)} higher"] * (pair.high > 0)
    else:
        ends = [f"{_percent(1 - pair.low)} lower"] * (pair.low < 1)
        higher = f"{_percent(pair.high - 1)} higher" if pair.high < 3 else f"{pair.high:,.1f} times as high"
        ends += [higher] * (pair.high > 1)
    return f"up to {' or '.join(ends)}"


def _percent(share: float) -> str:
    """Rounded up, since it is a bound."""
    return f"{np.ceil(100 * share):.0f}%"


def people_in(fits: Iterable[PopulationFit]) -> int:
    return len({person for fit in fits for person in fit.people})


def some(items: Sequence[str], most: int, noun: str) -> str:
    """A list that names at most `most`, and counts the rest."""
    rest = [count(len(items) - most, f"other {noun}")] * (len(items) > most)
    # As in: sensitivity to the probability of gains and of losses.
    named = [
        item for item in items[:most] if item.replace("of losses", "of gains") not in {*items[:most]} - {item}
    ]
    both = {item for item in named if item.replace("of gains", "of losses") in {*items[:most]} - {item}}
    return listing([*(item + " and of losses" * (item in both) for item in named), *rest])


@dataclass(frozen=True)
class NamedContrast:
    """A contrast, with the words for what it compares."""

    contrast: Contrast
    name: str
    places: dict[str, str]  # by level, as in: under experience
    shared: str  # what all levels have in common, as in: in study “exp1”; or ""

    @classmethod
    def implied(cls, found: ImpliedContrast) -> Self:
        sides = found.pair.sides
        shared = found.name.removeprefix(f"{sides[1]} against {sides[0]}").removeprefix(", ")
        return cls(found.contrast, found.name, {side: place(side) for side in sides}, shared)

    @classmethod
    def asked(cls, found: Contrast) -> Self:
        by, modes = found.by.replace("_", " "), {fit.mode for fit in found.levels.values()}
        form = f"in {by} " if by in CONDITION_COLUMNS else f"where {by} is "
        places = {level: place(level) if by == "mode" else f"{form}“{level}”" for level in found.levels}
        if len(modes) > 1 and by != "mode":
            places = {level: f"{places[level]} ({fit.mode})" for level, fit in found.levels.items()}
        return cls(found, f"by {by}", places, place(modes.pop()) if len(modes) == 1 else "")

    @property
    def model(self) -> Model:
        return next(iter(self.contrast.levels.values())).specification.model

    @property
    def differing(self) -> list[str]:
        return differing(self.contrast.parameters)

    @property
    def tested(self) -> list[str]:
        return [name for name, effect in self.contrast.parameters.items() if effect.p is not None]

    def phrase(self, name: str) -> str:
        return meaning(self.model, name).phrase

    def between(self, earlier: str, later: str) -> str:
        """As in: under experience than under description."""
        shared = f", both {self.shared}" if self.shared.startswith("under") else f" {self.shared}"
        return f"{self.places[later]} than {self.places[earlier]}{shared}".rstrip()

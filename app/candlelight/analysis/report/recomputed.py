"""Where a report that was computed again differs from the stored one."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from candlelight.analysis import twostage
from candlelight.analysis.report.choices import PAPER
from candlelight.analysis.twostage import OUTCOME_RULES
from candlelight.core.choices import Choices
from candlelight.core.errors import CandlelightError

Place = tuple[str | int, ...]
# Under these flags many values fit equally well, and rounding decides at which of them the search ends.
_LOOSE = {"singular", "at_bound", "not_converged", "perfect_fit"}
_POOLED = {"two_stage", "comparison"}  # the keys of the numbers in the chapter `PAPER`
_ALWAYS = {"n", "participants", "log_likelihood", "bic"}
# The numbers that mean the same in every edition of the report. Their places are joined by slashes.
_LASTING = re.compile(
    r"numbers/("
    r"two_stage/(pooled|studies/\d+|outcome_rules/[^/]+)/(description|experience|gaps|c_test)/.*"
    r"|two_stage/profile_of_c/(estimate|low|high)"
    r"|descriptives/overall/measures/(draws\w*|\w*never_seen|switch_rate|higher_sample_mean)/(n|mean|median|se)"
    r"|jeffrey/groups/\d+/(measures|participants)/.*)"
)


@dataclass(frozen=True)
class Compared:
    numbers: int
    differences: list[str]
    unidentified: list[str]  # differences that follow from estimates which the report itself disowns
    unchecked: int = 0  # numbers of an earlier edition of the report, which this one does not compute
    improved: list[str] = field(default_factory=list)  # an earlier edition's fits that now end higher


def compare(then: dict[str, Any], now: dict[str, Any], choices: Choices | None = None) -> Compared:
    """Each side has the report's `numbers` and its `document`, as JSON. `choices` are the data behind `now`.

    Of another edition's report, only the numbers that have kept their meaning and place are compared.
    """
    same_edition = then["numbers"].get("edition") == now["numbers"].get("edition")
    fits = list(_fits(("numbers",), then["numbers"], now["numbers"]))
    improved = {
        place: f"{_path(place)}: its log-likelihood was {old['log_likelihood']:.3f}, and is now "
        f"{new['log_likelihood']:.3f}"
        for place, old, new in fits
        if not same_edition and _is_lasting((*place, "bic")) and _has_improved(old, new, choices)
    }
    moved = {place for place, old, new in fits if _has_moved(old, new)} | improved.keys()
    firm = {place for place, _, _ in fits} - moved
    resting = {_reach(place) for place in moved}
    if any(place[1] in _POOLED for place in moved):
        sections = enumerate(now["document"]["sections"])
        resting |= {("document", "sections", index) for index, own in sections if own["chapter"] == PAPER}
    numbers, differences, unidentified = 0, list[str](), list[str]()
    for place, old, new in _leaves((), then, now):
        within = {place[:end] for end in range(len(place) + 1)}
        if within & improved.keys() or not (same_edition or (_is_number(old) and _is_lasting(place))):
            continue
        numbers += _is_number(old)
        if not _agree(place, old, new):
            excused = within & resting and not within & firm and place[-1] not in _ALWAYS
            said = f"{_path(place)}: the archive has {old!r:.200}, and now it is {new!r:.200}"
            (unidentified if excused else differences).append(said)
    stored = sum(_is_number(old) for _, old, _ in _leaves((), then, then))
    unchecked = 0 if same_edition else stored - numbers
    return Compared(numbers, differences, unidentified, unchecked, list(improved.values()))


def _path(place: Place) -> str:
    return "/".join(map(str, place))


def _is_lasting(place: Place) -> bool:
    return bool(_LASTING.fullmatch(_path(place)))


def _is_flagged(fit: dict[str, Any]) -> bool:
    return any(flag["code"] in _LOOSE for flag in fit["flags"])


def _has_improved(then: dict[str, Any], now: dict[str, Any], choices: Choices | None) -> bool:
    """A flagged fit for which the search now finds a higher optimum.

    Altered data could raise a log-likelihood too, so the stored estimates must still give the stored one.
    """
    stored, place = then["log_likelihood"], ("log_likelihood",)
    higher = now["log_likelihood"] > stored and not _agree(place, stored, now["log_likelihood"])
    same_rows = all(then.get(key) == now.get(key) for key in ("n", "participants"))
    if choices is None or not (higher and same_rows and (_is_flagged(then) or _is_flagged(now))):
        return False
    settings = {key: now[key] for key in ("study", "mode", "prior", "recency")}
    settings["outcomes"] = now["outcomes"] if now["outcomes"] in OUTCOME_RULES else None
    try:
        # Rounded, since the last digit of an estimate at its bound can lie outside the range.
        estimates = {name: float(f"{own['estimate']:.13g}") for name, own in then["parameters"].items()}
        return _agree(place, stored, twostage.fit(choices, fix=estimates, **settings).log_likelihood)
    except CandlelightError:
        return False


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _pairs(then: Any, now: Any) -> list[tuple[str | int, Any, Any]]:
    if isinstance(then, dict) and isinstance(now, dict):
        return [(key, then.get(key), now.get(key)) for key in then | now]
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return [(index, old, now[index]) for index, old in enumerate(then)]
    return []


def _leaves(place: Place, then: Any, now: Any) -> Iterator[tuple[Place, Any, Any]]:
    if not (pairs := _pairs(then, now)):
        yield place, then, now
    for key, old, new in pairs:
        yield from _leaves((*place, key), old, new)


def _fits(place: Place, then: Any, now: Any) -> Iterator[tuple[Place, Any, Any]]:
    if all(isinstance(side, dict) and {"flags", "parameters"} <= side.keys() for side in (then, now)):
        yield place, then, now
    else:
        for key, old, new in _pairs(then, now):
            yield from _fits((*place, key), old, new)


def _has_moved(then: dict[str, Any], now: dict[str, Any]) -> bool:
    """A fit that is flagged both times, and ended elsewhere."""
    return (
        _is_flagged(then) and _is_flagged(now) and not all(_agree(*leaf) for leaf in _leaves((), then, now))
    )


def _reach(fit: Place) -> Place:
    """What is computed from a fit: the tests beside it, or the whole chapter from a pooled one."""
    for end, key in enumerate(fit):
        if key in ("pooled", "description", "experience"):
            return fit[:end]
    return fit


def _agree(place: Place, then: Any, now: Any) -> bool:
    """To three decimals and three significant digits: another processor ends a fit at other last digits."""
    if isinstance(then, float) and isinstance(now, float):
        # A perfect fit's log-likelihood is about 0, and has no significant digits.
        slack = 5e-4 if place[-1] in _ALWAYS else min(5e-4, 1e-3 * abs(then))
        # The end of an interval that runs into the thousands is an exponential, which magnifies last digits.
        vast = place[-1] in ("low", "high") and abs(then) > 1e3
        return math.isclose(then, now, rel_tol=1e-3 if vast else 1e-6, abs_tol=1e-9 + slack)
    return bool(then == now)

"""Choice rates in words."""

from collections.abc import Mapping, Sequence

from candlelight.analysis.classic.by_problem import FEWEST_PEOPLE, ProblemRates, RateComparison, ShareOfA
from candlelight.analysis.classic.yoked import PairedShare
from candlelight.core.significance import LEVEL
from candlelight.core.wording import count, listing, number, p_value
from candlelight.documents.document import Fact

MOST_NAMED, MOST_TILES = 6, 4


def _points(share: float | None, digits: int = 0) -> str:
    return number(share and 100 * share, digits=digits)


def _tested(found: RateComparison) -> list[ProblemRates]:
    return [own for own in found.problems if own.p is not None]


def _share_of(found: RateComparison) -> str:
    return f"{len(found.differing) or 'none'} of {count(len(_tested(found)), 'problem')}"


def compared(comparisons: Sequence[RateComparison], people: int) -> list[str]:
    """How many rates differ, by how much, and how much the rest could. One sentence if none was tested."""
    if not (tested := [own for own in comparisons if _tested(own)]):
        return [f"Comparing choice rates takes at least {FEWEST_PEOPLE} participants on each side."]
    differing = [(each, own) for each in tested for own in each.differing]
    unsure = [own for each in tested for own in _tested(each) if (own.p_holm or 0) >= LEVEL]
    if len(tested) == 1:
        extent = f"in {_share_of(tested[0])}, for {tested[0].name}"
    else:
        extent = (
            f"in {len(differing) or 'none'} of {len(differing) + len(unsure):,} comparisons of single "
            f"problems by {listing(dict.fromkeys(own.by for own in tested))}"
        )
    said = [
        f"Among {count(people, 'participant')}, the share choosing option A differed reliably {extent}, "
        f"after Holm's correction for the number of tests."
    ]
    if differing:
        found, top = max(differing, key=lambda pair: abs(pair[1].difference))
        said.append(
            f"The largest reliable difference was in problem “{top.problem}” (A: {top.a}; B: {top.b}), where "
            f"{top.later.share:.0%} against {top.earlier.share:.0%} chose A, for {found.name} (difference "
            f"{_points(top.difference)} percentage points, 95% CI {_points(top.low)} to {_points(top.high)}, "
            f"corrected {p_value(top.p_holm or 0.0)})."
        )
    if unsure:
        widest = max(abs(end or 0) for own in unsure for end in (own.low, own.high))
        said.append(
            f"{'Elsewhere a' if differing else 'A'} difference is not ruled out: by the 95% intervals, it "
            f"could be as large as {_points(widest)} percentage points."
        )
    return said


def tiles(comparisons: Sequence[RateComparison]) -> list[Fact]:
    return [
        Fact(label=f"Choice rates: {own.name}", value=_share_of(own).capitalize(), detail="differed reliably")
        for own in sorted(filter(_tested, comparisons), key=lambda own: not own.differing)[:MOST_TILES]
    ]


def alone(rates: Mapping[tuple[str, str, str], ShareOfA], people: int, mode: str) -> list[str]:
    """The rates of one condition. Empty where too few people met any problem."""
    usable = {name: own for (name, _, _), own in rates.items() if own.participants >= FEWEST_PEOPLE}
    if not usable:
        return []
    if len(usable) <= MOST_NAMED:
        shares = "was " + listing(f"{own.share:.0%} in problem “{name}”" for name, own in usable.items())
    else:
        least, *_, most = sorted(own.share for own in usable.values())
        shares = f"ranged from {least:.0%} to {most:.0%} across {len(usable):,} problems"
    reach = max(max(own.share - own.low, own.high - own.share) for own in usable.values())
    return [
        f"Among {count(people, 'participant')} who chose from {mode}, the share choosing option A {shares}.",
        f"The 95% intervals of these shares reach up to {_points(reach)} percentage points to either side.",
    ]


def paired(what: str, share: PairedShare) -> str:
    """To follow: Against their donors, they ..."""
    size = f"95% CI {_points(share.low, 1)} to {_points(share.high, 1)} percentage points"
    if share.p_holm is None or share.p_holm >= LEVEL:
        return f"did not differ reliably in how often they {what} ({size})"
    return (
        f"{'more' if share.difference > 0 else 'less'} often {what} ({size}, corrected "
        f"{p_value(share.p_holm)})"
    )

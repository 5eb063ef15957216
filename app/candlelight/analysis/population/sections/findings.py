"""The sentences that open a report on choices. They claim a difference only where `differing` does."""

import math
from collections.abc import Mapping, Sequence

from candlelight.analysis.common.implied import place
from candlelight.analysis.population.results import PopulationFit
from candlelight.analysis.population.sections.words import (
    WEIGHTING,
    NamedContrast,
    amount,
    capital,
    corrected,
    interval,
    meaning,
    of_interest,
    people_in,
    reach,
    size,
    some,
)
from candlelight.core.wording import count, listing
from candlelight.documents.document import Fact
from candlelight.fitting.population.contrasts import Pair
from candlelight.fitting.population.inference import scale_of

MOST_TOLD, MOST_TILES = 2, 4
Claim = tuple[NamedContrast, str]  # with a parameter


def claims(contrasts: Sequence[NamedContrast]) -> list[Claim]:
    """The reliable differences: those between modes first, then those in weighting, then the surest."""

    def order(claim: Claim) -> tuple[bool, bool, float | None]:
        own, name = claim
        weighting = name in of_interest(own.model, own.contrast.parameters)
        return own.contrast.by != "mode", not weighting, own.contrast.parameters[name].p

    return sorted(((own, name) for own in contrasts for name in own.differing), key=order)


def claimed(claim: Claim, *, explained: bool) -> str:
    """As in: loss aversion was higher under experience than under description (...)."""
    own, name = claim
    effect, words = own.contrast.parameters[name], meaning(own.model, name)
    sure = corrected(effect.p_holm)
    if len(effect.pairs) > 1:
        least, *_, most = sorted(effect.medians, key=effect.medians.__getitem__)
        low, high = (f"{amount(effect.medians[level])} {own.places[level]}" for level in (least, most))
        where = f" {own.shared}" * bool(own.shared)
        means = f", and a higher value means {words.higher}" * bool(explained and words.higher)
        return f"{words.phrase}{where} differed {own.name} ({sure}): it ranged from {low} to {high}{means}"
    [pair] = effect.pairs
    way, means = ("higher", words.higher) if pair.difference > 0 else ("lower", words.lower)
    medians = f"{amount(effect.medians[pair.later])} against {amount(effect.medians[pair.earlier])}; "
    return (
        f"{words.phrase} was {way} {own.between(pair.earlier, pair.later)} "
        f"({medians * (explained and not effect.at_typical_amount)}{size(effect)}, {sure})"
        + f", which means {means}"
        * bool(explained and means)
    )


def verdict(contrasts: Sequence[NamedContrast]) -> list[str]:
    """Whether anything differs, what else does, and how large the rest could be. One contrast has a test."""
    tested = [own for own in contrasts if own.tested]
    people = count(people_in(fit for own in tested for fit in own.contrast.levels.values()), "participant")
    if not (found := claims(tested)):
        effects = [own.contrast.parameters[name] for own in tested for name in own.tested]
        first = (
            f"Among {people}, no reliable difference was found {_scope(tested)} in how the typical person "
            f"weighed amounts and probabilities ({count(len(effects), 'test')}, smallest "
            f"{corrected(min(effect.p_holm or 0.0 for effect in effects))})."
        )
        return [first, f"A difference may still exist: {_still_possible(tested)}."]
    said = [f"Among {people}, the typical person's {claimed(found[0], explained=True)}."]
    if others := [claimed(claim, explained=len(found) == 2) for claim in found[1:]]:
        rest = [f"the report lists {count(len(others) - MOST_TOLD, 'more reliable difference')}"]
        said.append(f"In addition, {'; '.join(others[:MOST_TOLD] + rest * (len(others) > MOST_TOLD))}.")
    if possible := _still_possible(tested):
        said.append(f"No other parameter differed reliably, but further differences may exist: {possible}.")
    return said


def _scope(contrasts: Sequence[NamedContrast]) -> str:
    if len(contrasts) > 1:
        modes = {fit.mode for own in contrasts for fit in own.contrast.levels.values()}
        what = "feedback and the other modes" if "feedback" in modes else "experience and description"
        what = what if all(own.contrast.by == "mode" for own in contrasts) else "the conditions"
        return f"between {what}, in {len(contrasts)} comparisons,"
    [own] = contrasts
    shared = f", {own.shared}," * bool(own.shared)
    if own.contrast.by == "mode" and list(own.places) == ["description", "experience"]:
        return f"between experience and description{shared}"
    if len(own.places) > 2:
        return f"between {len(own.places)} groups {own.name}{shared}"
    return f"between {own.model.answer}s {' and '.join(reversed(own.places.values()))}{shared}"


def _extent(pair: Pair) -> float:
    ends = [end for end in (pair.low, pair.high) if end is not None]
    return max((abs(math.log(end) if pair.ratio else end) for end in ends), default=0.0)


def _still_possible(contrasts: Sequence[NamedContrast]) -> str:
    """The bounds on weighting, in the comparison that leaves most open. "" where everything differs."""
    unsettled = [
        (own, name, pair)
        for own in contrasts
        for name in own.tested
        if name not in own.differing
        for pair in own.contrast.parameters[name].pairs
    ]
    if not unsettled:
        return ""
    first = of_interest(contrasts[0].model, dict.fromkeys(name for _, name, _ in unsettled))
    unsettled.sort(key=lambda each: (each[0].contrast.by != "mode", -_extent(each[2])))
    own, _, widest = next(each for each in unsettled if each[1] in first)
    bounds = {
        name: f"{own.phrase(name)} could be {reach(pair)}"
        for name in first
        for other, each, pair in unsettled
        if other is own and each == name and (pair.earlier, pair.later) == (widest.earlier, widest.later)
    }
    head, *rest = bounds.values()
    told = ", and ".join([f"{head} {own.between(widest.earlier, widest.later)}", *rest])
    example = "for example, " * (len(contrasts) > 1 or len(own.places) > 2)
    return f"{example}by the 95% {'intervals' if rest else 'interval'}, {told}"


def estimated(fit: PopulationFit) -> list[str]:
    return [name for name, own in fit.parameters.items() if own.low is not None and name not in fit.tie]


def estimates(fit: PopulationFit, condition: str) -> list[str]:
    """One population in words, with no test. Some parameter of `fit` has an interval."""
    model, known = fit.specification.model, estimated(fit)
    first = of_interest(model, known)
    others = [n for n in known if n not in first and (n in ("alpha", "lambda") or ":" in n)][:3]

    def told(names: list[str]) -> str:
        return listing(
            f"{meaning(model, name).phrase} was {amount(own.median)} ({interval(own.low, own.high)})"
            for name in names
            if (own := fit.parameters[name])
        )

    scale = "; the further below 1, the more weight rare outcomes get" * model.label(first[0]).startswith(
        WEIGHTING
    )
    varied = fit.solution.space.varied
    levels = dict.fromkeys(level for name in first if name in varied for level in varied[name].base())
    base = f", where {listing(levels)}" if levels else ""
    said = [
        f"Among {count(fit.participants, 'participant')} who "
        f"{'chose' if model.answer == 'choice' else 'valued options'} {place(condition)}, the typical "
        f"person's {told(first)}{base}{scale}."
    ]
    if others:
        neutral = {"alpha": "value is proportional to the amount", "lambda": "losses count as much as gains"}
        at_one = [neutral[name] for name in others if name in neutral and meaning(model, name).explained]
        said.append(capital(told(others)) + (f"; at 1, {listing(at_one)}." if at_one else "."))
    if usual := usual_range(fit, first[0]):
        said.append(
            f"People differed: for about two thirds of them, {meaning(model, first[0]).phrase} is estimated "
            f"to lie between {amount(usual[0])} and {amount(usual[1])}."
        )
    return said


def usual_range(fit: PopulationFit, name: str) -> tuple[float, float] | None:
    """One spread on each side of the median. None where everyone shares the value."""
    own, scale = fit.parameters[name], scale_of(fit.solution.space, name)
    if own.spread is None:
        return None
    centre = scale.coordinate(own.median)
    low, high = sorted(float(scale.value(centre + side * own.spread)[0]) for side in (-1, 1))
    return low, high


def basis(fits: Mapping[str, PopulationFit], tests: int, pools: str) -> str:
    """What the other sentences rest on. `pools` says what the fits pool, if anything."""
    model = next(iter(fits.values())).specification.model
    name = (
        "Aydogan's (2017) two-stage version of prospect theory"
        if model.name == "two-stage"
        else f"the model “{model.title}”"
    )
    sizes = [f"{fit.participants:,} {place(condition)}" for condition, fit in fits.items()]
    sizes[0] = sizes[0].replace(" ", " people ", 1)
    who = f" by {listing(sizes)}" if len(fits) == 2 else f" in {len(fits)} conditions" * (len(fits) > 2)
    if len(fits) == 2 and (both := sum(fit.participants for fit in fits.values()) - people_in(fits.values())):
        who += f" ({both:,} did both)"
    return (
        f"The typical person is the population's median under {name}, with separate parameters for each "
        f"person, fitted to {count(sum(fit.n for fit in fits.values()), model.answer)}{who}"
        + f", pooling {pools}" * bool(pools)
        + (
            f"; p-values have Holm's correction for {tests} tests, and intervals have none."
            if tests > 1
            else "."
        )
    )


def contrast_tiles(contrasts: Sequence[NamedContrast]) -> list[Fact]:
    tested = [own for own in contrasts if own.tested]
    if len(tested) == 1 and len(tested[0].places) == 2:
        [own] = tested
        names = dict.fromkeys([*(name for _, name in claims(tested)), *of_interest(own.model, own.tested)])
        return [_parameter_tile(own, name) for name in list(names)[:MOST_TILES]]
    tested.sort(key=lambda own: not own.differing)
    return [
        Fact(
            label=capital(own.name),
            value=count(len(own.differing), "reliable difference")
            if own.differing
            else "No reliable difference",
            detail=f"in {some([own.phrase(name) for name in own.differing], 2, 'parameter')}"
            if own.differing
            else f"in {count(len(own.tested), 'parameter')}; one may still exist",
        )
        for own in tested[:MOST_TILES]
    ]


def _parameter_tile(own: NamedContrast, name: str) -> Fact:
    effect = own.contrast.parameters[name]
    [pair] = effect.pairs
    way = f"{'Higher' if pair.difference > 0 else 'Lower'} {own.places[pair.later]}"
    return Fact(
        label=capital(own.phrase(name)),
        value=way if name in own.differing else "No reliable difference",
        detail=f"{pair.later} against {pair.earlier}: {size(effect)}; {corrected(effect.p_holm)}",
    )


def estimate_tiles(fit: PopulationFit, condition: str) -> list[Fact]:
    model = fit.specification.model
    return [
        Fact(
            label=capital(meaning(model, name).phrase),
            value=amount(own.median),
            detail=f"for the typical person {place(condition)}; {interval(own.low, own.high)}",
        )
        for name in of_interest(model, estimated(fit))
        if (own := fit.parameters[name])
    ]

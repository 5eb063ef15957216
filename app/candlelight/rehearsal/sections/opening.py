"""The three to five sentences with which a rehearsal opens."""

from collections.abc import Iterator, Sequence

from candlelight.analysis.models import Model
from candlelight.core.wording import count, listing
from candlelight.rehearsal.claims import ANY_GAP
from candlelight.rehearsal.power import Power
from candlelight.rehearsal.replication import RATES
from candlelight.rehearsal.sections import recovery
from candlelight.rehearsal.sections.phrases import how_many, in_words, percent
from candlelight.rehearsal.sections.power import hardest
from candlelight.rehearsal.study import Rehearsal

MOST = 5


def findings(rehearsal: Rehearsal, model: Model) -> list[str]:
    """What matters most comes first, and the study's length fills any room that is left."""
    size, by_test = rehearsal.participants, {each.test: each for each in rehearsal.power}
    gap, rates = by_test.get(ANY_GAP), by_test.get(RATES)
    choices = [*_gap(rehearsal, gap, model)] if gap else [*_precision(rehearsal, model)]
    choices += _feedback(rehearsal, [each for each in rehearsal.power if each.test.topic == "feedback"])
    choices += [_rates(rehearsal, rates)] if rates else []
    judged = [*_jeffrey(rehearsal, [each for each in rehearsal.power if each.test.topic == "jeffrey"])]
    limits = [
        f"The design has {count(len(rehearsal.warnings), 'limitation')}, listed under “What this design "
        "cannot show”."
    ] * bool(rehearsal.warnings)
    room = MOST - len(limits)
    judged = judged[: max(2, room - len(choices))]
    said = [*choices[: room - len(judged)], *judged, *limits]
    padding = [
        f"Of {size:,} who start, about {round(size * rehearsal.finish):,} finish, and they take about "
        f"{count(max(1, round(rehearsal.forecast.all_minutes.mean)), 'minute')} each.",
        "These figures hold only if real people are like the simulated ones.",
    ]
    return said + padding[: max(len(said) < MOST, 3 - len(said))]


def _chance(rehearsal: Rehearsal, each: Power) -> str:
    return percent(each.points[rehearsal.participants].power.share)


def _gap(rehearsal: Rehearsal, gap: Power, model: Model) -> Iterator[str]:
    size, point = count(rehearsal.participants, "participant"), gap.points[rehearsal.participants]
    untested = (point.undefined or 0) / point.power.of
    noise = (
        f"{percent(point.power.low)} to {percent(point.power.high)}, allowing for chance in the simulation"
    )
    between = f"for {rehearsal.contrasts[0]}" if len(rehearsal.contrasts) == 1 else "between conditions"
    if untested > 0.5:
        yield (
            f"With {size}, the report gives no verdict on the model's parameters in {percent(untested)} of "
            "simulated studies, because there are too few people or problems."
        )
    elif gap.real:
        yield (
            f"With {size}, the report claims a difference in some parameter {between} in "
            f"{_chance(rehearsal, gap)} of simulated studies ({noise})."
        )
    else:
        yield (
            f"These people have no gap in any parameter {between}, and with {size} the report wrongly claims "
            f"one in {_chance(rehearsal, gap)} of simulated studies ({noise})."
        )
        yield (
            "To learn the power for a gap, give the simulated people the gap that you expect, and rehearse "
            "again."
        )
    real = [each for each in rehearsal.power if each.test.parameter and each.real and not each.test.scope]
    apart = [each for each in rehearsal.power if each.test.scope and each.test.title == ANY_GAP.title]
    if real and apart and untested <= 0.5:
        yield f"It claims a difference {_by_contrast(rehearsal, apart)}."
    elif real and untested <= 0.5:
        found = listing(
            f"in {in_words(model, each.test.parameter)} ({_chance(rehearsal, each)} of studies)"
            for each in real
        )
        yield f"It finds the simulated people's true gap {found}."
    if gap.real and (gap.needed or untested <= 0.5):
        each = hardest(real)
        more = (
            f"; to find each gap that often, {how_many(rehearsal, each)}" if real[1:] and gap.needed else ""
        )
        yield (
            f"For {percent(rehearsal.wanted_power)} power to claim any gap, {how_many(rehearsal, gap)}{more}."
        )


def _rates(rehearsal: Rehearsal, rates: Power) -> str:
    found = f"shows a difference in at least one problem in {_chance(rehearsal, rates)} of studies"
    if not rates.real:
        return f"The table of choice rates {found}, although hardly any is there to find."
    enough = rates.points[rehearsal.participants].power.share >= rehearsal.wanted_power
    advice = "" if enough else f"; for {percent(rehearsal.wanted_power)}, {how_many(rehearsal, rates)}"
    return f"The table of choice rates, which needs no model, {found}{advice}."


def _by_contrast(rehearsal: Rehearsal, powers: Sequence[Power]) -> str:
    return listing(
        f"for {each.test.scope} in {_chance(rehearsal, each)} of studies"
        + ("" if each.real else " (wrongly, as these people do not differ there)")
        for each in powers[:4]
    )


def _feedback(rehearsal: Rehearsal, powers: Sequence[Power]) -> Iterator[str]:
    """The comparisons of conditions come first, since they are what such a study is for."""
    if compared := [each for each in powers if each.test.scope]:
        real, wanted = [each for each in compared if each.real], rehearsal.wanted_power
        short = any(each.points[rehearsal.participants].power.share < wanted for each in real)
        yield (
            "In how often people choose as if the rare outcome got too little weight, which needs no model, "
            f"the report claims a difference {_by_contrast(rehearsal, compared)}"
            + (f"; for {percent(wanted)}, {how_many(rehearsal, hardest(real))}." if short else ".")
        )
    elif told := [f"“{each.test.title}” in {_chance(rehearsal, each)}" for each in powers if each.real]:
        yield f"Of the rounds with feedback, the report rightly says {listing(told[:3])} of studies."


def _precision(rehearsal: Rehearsal, model: Model) -> Iterator[str]:
    for condition in list(rehearsal.recovery)[:1]:
        yield recovery.precision_sentence(rehearsal, condition, model)
        if advice := recovery.size_sentence(rehearsal, condition, model):
            yield advice


def _verdicts(rehearsal: Rehearsal, powers: Sequence[Power]) -> str:
    """Groups that get the same verdict are named if they are few, and otherwise given as a range."""
    told = []
    for word in dict.fromkeys(each.test.title.split()[-1] for each in powers):
        own = [each for each in powers if each.test.title.endswith(f" {word}")]
        if len(own) <= 2:
            told += [f"“{word}” for “{each.test.scope}” in {_chance(rehearsal, each)}" for each in own]
        else:
            shares = [each.points[rehearsal.participants].power.share for each in own]
            span = " to ".join(dict.fromkeys(map(percent, (min(shares), max(shares)))))
            told.append(f"“{word}” for each of {len(own)} comparisons in {span}")
    return listing(told)


def _jeffrey(rehearsal: Rehearsal, verdicts: Sequence[Power]) -> Iterator[str]:
    real = [each for each in verdicts if each.real]
    for question, meaning in (
        ("Order effect", "whether the order of the experiences changed the final judgments"),
        ("Invariance", "whether conditional probabilities stayed the same (invariance)"),
        ("Prediction", "whether Jeffrey's rule predicted the new judgment"),
    ):
        if own := [each for each in real if each.test.title.startswith(question)]:
            yield (
                f"On {meaning}, a report on {count(rehearsal.participants, 'participant')} rightly says "
                f"{_verdicts(rehearsal, own)} of simulated studies."
            )
    if real:
        yield (
            f"To reach each of these verdicts in {percent(rehearsal.wanted_power)} of studies, "
            f"{how_many(rehearsal, hardest(real))}."
        )
    elif verdicts:
        yield "Even a very large study of these people would leave the verdicts on Jeffrey's rule undecided."

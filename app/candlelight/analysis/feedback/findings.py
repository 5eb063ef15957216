"""The sentences that open a report on rounds. Each is "" where there is nothing to say."""

from candlelight.analysis.common.implied import place
from candlelight.analysis.feedback.conduct import Conduct
from candlelight.analysis.feedback.evidence import FeedbackEvidence
from candlelight.analysis.feedback.modes import RatesCompared
from candlelight.analysis.feedback.responses import OutcomeEffect
from candlelight.analysis.feedback.summary import RateChange
from candlelight.analysis.population.sections import findings as population
from candlelight.analysis.population.sections import models
from candlelight.analysis.population.sections.words import (
    NamedContrast,
    amount,
    capital,
    corrected,
    interval,
    meaning,
    of_interest,
    size,
)
from candlelight.core.wording import count, listing, number
from candlelight.documents.document import Fact

MOST_TOLD = 2  # comparisons, or conditions
OUTCOMES = {
    "good_outcome": "an outcome above its option's mean",
    "rare_good": "a rare good outcome",
    "rare_bad": "a rare bad outcome",
}


def _points(share: float | None) -> str:
    return number(share and 100 * share, digits=1)


def _sure(found: Conduct, test: str, own: RateChange | OutcomeEffect) -> str:
    return f"95% CI {_points(own.low)} to {_points(own.high)}, {corrected(found.p_holm[test])}"


def _sized(found: Conduct, test: str, own: RateChange | OutcomeEffect) -> str:
    return f"difference {_points(own.difference)} percentage points, {_sure(found, test, own)}"


def _direction(found: Conduct, test: str, own: RateChange | OutcomeEffect) -> str:
    if not found.is_reliable(test):
        return "not reliably higher or lower"
    return f"reliably {'higher' if own.difference > 0 else 'lower'}"


def learning(found: Conduct) -> str:
    """Never ""."""
    overall, change = found.overall, found.overall.learning
    who = f"Among {count(overall.participants, 'participant')} who played {count(overall.rounds, 'round')}"
    who += f" (pooling {found.pools})" * bool(found.pools)
    said = []
    if change:
        first, last = (
            f"{change.earlier.share:.0%} in the first fifth of a problem's rounds",
            change.later.share,
        )
        if found.is_reliable("learning"):
            way = "rose" if change.difference > 0 else "fell"
            course = f"{way} from {first} to {last:.0%} in the last ({_sized(found, 'learning', change)})"
        else:
            course = f"was {first} and {last:.0%} in the last"
            if "learning" in found.p_holm:
                course += f", which is no reliable change ({_sized(found, 'learning', change)})"
        better = "with the higher expected value"
        if found.estimated and (known := overall.rates["maximisation"]):
            better = "that paid more on average"
            better += f" (known in {known.choices:,} rounds)" * (known.choices < overall.rounds)
        said.append(f"the share choosing the option {better} {course}")
    if switched := overall.rates["alternation"]:
        said.append(f"people switched options in {switched.share:.0%} of the rounds")
    return f"{who}, {'; '.join(said) or 'nobody played two rounds in a row'}."


def responses(found: Conduct, kinds: tuple[str, ...]) -> str:
    said: list[str] = []
    for kind in (kind for kind in kinds if kind in found.p_holm):
        effect = found.overall.responses[kind][0]
        how, sure = _direction(found, kind, effect), _sized(found, kind, effect)
        if said:
            said.append(f"after {OUTCOMES[kind]} it was {how} ({sure})")
        else:
            said.append(
                f"In the round after {OUTCOMES[kind]}, the share choosing that option was {how} than after "
                f"its other outcomes ({sure})"
            )
    return "; ".join(said) + "." * bool(said)


def _underweighting(found: Conduct, own: RatesCompared, change: RateChange) -> str:
    name, sides = own.by_problem.name, (place(own.by_problem.later), place(own.by_problem.earlier))
    how = _direction(found, name, change)
    return (
        f"{how} {sides[0]} ({change.later.share:.0%}) than {sides[1]} ({change.earlier.share:.0%}; "
        f"{_sized(found, name, change)})"
    )


def underweighting(found: Conduct) -> str:
    tested = [own for own in found.comparisons if own.by_problem.name in found.p_holm]
    tested.sort(key=lambda own: not found.is_reliable(own.by_problem.name))
    told = [_underweighting(found, own, own.underweighting) for own in tested if own.underweighting]
    more = f"; the report lists {count(len(told) - MOST_TOLD, 'more comparison')}" * (len(told) > MOST_TOLD)
    return (
        "In problems with a rare outcome, the share of choices made as if that outcome got too little weight "
        f"was {', and '.join(told[:MOST_TOLD])}{more}."
    ) * bool(told)


def named(evidence: FeedbackEvidence) -> list[NamedContrast]:
    return [NamedContrast.implied(own) for own in evidence.family.contrasts]


def _doubt(evidence: FeedbackEvidence) -> str:
    """A difference in the parameters of a model that misses how people learn may only reflect that."""
    for name, ranking in evidence.rankings.items():
        if (fit := evidence.family.conditions.get(name)) is None:
            continue
        own = [rank.worse for rank in ranking.models if (rank.model, rank.prior) == (fit.model, fit.prior)]
        if any(own) and ranking.models[0].model != fit.model:
            return (
                f"; but “{ranking.models[0].title}” predicted the rounds better than the model behind these "
                "figures, so they may reflect its misfit"
            )
    return ""


def parameters(evidence: FeedbackEvidence) -> list[str]:
    """The verdict on the contrasts, in up to three sentences."""
    if not evidence.family.tests:
        return []
    first, *rest = population.verdict(named(evidence))
    return [f"{first.removesuffix('.')}{_doubt(evidence)}.", *rest]


def prior_weight(evidence: FeedbackEvidence) -> str:
    """c under feedback; with c under sampling and their contrast, if the study has both."""
    weights = {
        name: f"{amount(c.median)} {place(name)} ({interval(c.low, c.high)})"
        for name, fit in evidence.family.conditions.items()
        if (c := fit.parameters.get("c")) and c.low is not None
    }
    start = "The weight on prior beliefs (c), counted in outcomes seen, was"
    for own in evidence.family.contrasts:
        if (effect := own.contrast.parameters.get("c")) and effect.p is not None:
            how = "a reliable difference" if "c" in own.differing else "no reliable difference"
            both = listing(weights[side.name] for side in (own.pair.later, own.pair.earlier))
            return f"{start} {both}, which is {how} ({size(effect)}, {corrected(effect.p_holm)})."
    return f"{start} {listing(list(weights.values())[:MOST_TOLD])}." if weights else ""


def ranking(evidence: FeedbackEvidence) -> str:
    told = [f"{place(name)}, {models.sentence(own)}" for name, own in evidence.rankings.items() if own.models]
    return capital("; ".join(told[:MOST_TOLD])) + "." * bool(told)


def estimates(evidence: FeedbackEvidence) -> str:
    """What the first condition's leading model says of the typical person. No prior is picked by its fit."""
    for name, own in evidence.rankings.items():
        leader = own.models[0].model if own.models else ""
        fit = evidence.rivals[name].get(leader) or evidence.family.conditions.get(name)
        if fit and (known := population.estimated(fit)):
            model = fit.specification.model
            told = listing(
                f"{meaning(model, each).phrase} was {amount(median.median)} "
                f"({interval(median.low, median.high)})"
                for each in of_interest(model, known)
                if (median := fit.parameters[each])
            )
            where = f" {place(name)}" * (len(evidence.rankings) > 1)
            return f"According to “{model.title}”, the typical person's {told}{where}."
    return ""


def opening(found: Conduct, evidence: FeedbackEvidence, most: int) -> list[str]:
    """From the most needed on."""
    outcomes = responses(found, ("rare_good", "rare_bad")) or responses(found, ("good_outcome",))
    reasons = obstacle(evidence)
    said = [
        *(underweighting(found), *parameters(evidence)[:1], learning(found), outcomes),
        *(ranking(evidence) or reasons, estimates(evidence)),
        "The p-values on what people chose have Holm's correction for "
        f"{count(len(found.p_holm), 'test')}, and intervals have none." * (len(found.p_holm) > 1),
    ]
    return list(filter(None, said))[:most]


def obstacle(evidence: FeedbackEvidence) -> str:
    """Why no model was fitted to some rounds."""
    return next((why for name, why in evidence.family.lacking.items() if name.startswith("feedback")), "")


def tiles(found: Conduct, evidence: FeedbackEvidence) -> list[Fact]:
    facts = []
    for rates in found.comparisons[:1]:
        if (name := rates.by_problem.name) in found.p_holm and (gap := rates.underweighting):
            way = f"{'More' if gap.difference > 0 else 'Less'} {place(rates.by_problem.later)}"
            facts.append(
                Fact(
                    label=f"Underweighting of rare outcomes, {name}",
                    value=way if found.is_reliable(name) else "No reliable difference",
                    detail=f"{gap.later.share:.0%} against {gap.earlier.share:.0%} of choices; "
                    + corrected(found.p_holm[name]),
                )
            )
    if (change := found.overall.learning) and "learning" in found.p_holm:
        way = "Rose" if change.difference > 0 else "Fell"
        facts.append(
            Fact(
                label=f"Choosing the higher {'average outcome' if found.estimated else 'expected value'}, "
                f"with feedback",
                value=way if found.is_reliable("learning") else "No reliable change",
                detail=f"from {change.earlier.share:.0%} to {change.later.share:.0%} of rounds; "
                + corrected(found.p_holm["learning"]),
            )
        )
    for kind in (kind for kind in ("rare_good", "rare_bad") if kind in found.p_holm):
        effect = found.overall.responses[kind][0]
        way = f"Chosen {'more' if effect.difference > 0 else 'less'} often"
        facts.append(
            Fact(
                label=f"An option after {OUTCOMES[kind]}",
                value=way if found.is_reliable(kind) else "No reliable change",
                detail=_sized(found, kind, effect),
            )
        )
    if len(ranked := [own for own in evidence.rankings.values() if own.models]) == 1:
        detail = (
            "predicts new participants best"
            if ranked[0].best
            else "no model leads by more than chance allows"
        )
        facts.append(
            Fact(label="Best model of the rounds", value=ranked[0].best or "Undecided", detail=detail)
        )
    return facts

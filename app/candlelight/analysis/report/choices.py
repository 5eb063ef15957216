"""The chapters of a report on choices, and which of them gives its findings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from candlelight.analysis.classic import by_problem
from candlelight.analysis.classic import sections as classic
from candlelight.analysis.common.conditions import Found, pooled_in
from candlelight.analysis.common.implied import place
from candlelight.analysis.common.job import Job
from candlelight.analysis.descriptive import sections as descriptives
from candlelight.analysis.descriptive.findings import so_far
from candlelight.analysis.models import find_model
from candlelight.analysis.population import FEWEST_CHOICES, FEWEST_PEOPLE
from candlelight.analysis.population.evidence import PopulationEvidence, gather
from candlelight.analysis.population.implied import plan
from candlelight.analysis.population.sections import chapter as population
from candlelight.analysis.population.sections import models
from candlelight.analysis.twostage.sections import by_mode
from candlelight.analysis.twostage.sections import chapter as twostage
from candlelight.analysis.twostage.specification import FitSettings
from candlelight.core.choices import Choices
from candlelight.core.conditions import conditions
from candlelight.core.errors import NotEnoughData
from candlelight.core.wording import count, listing
from candlelight.documents.document import Fact, Section, folded_chapter

POOL_FROM = 10_000  # choices; pooled fits to fewer are over before a pool of processes has paid for its start
PAPER = "Replication of Aydogan (2017)"
PAPER_NOTE = (
    "This chapter replicates the paper's analysis, which fits everyone's choices as if one person had made "
    "them. Where people differ, that finds gaps that are not there, so its stars, BIC and Bayes factors are "
    "not this report's verdict, and may disagree with it."
)
OWN_MODEL = " It always uses the paper's own model, with nothing fixed, tied or varied."
MOST_NAMED = 3  # conditions
MOST_SENTENCES = 5  # in the opening


def present(job: Job, settings: FitSettings, *, folds: int, seed: int, replicates: int | None) -> Found:
    """`settings` say what is fitted. `replicates` adds the bootstrap and individual fits."""
    choices, evidence = job.need_choices(), gather(job, settings, seed)
    data: dict[str, Any] = {"population": evidence.to_dict()}
    pooling = any(f.code == "pooled_arms" for fit in evidence.verdict.conditions.values() for f in fit.flags)
    said, tiles = population.opening(evidence, pooled_in(choices) if pooling else "")
    sizes = {own.name: _sample_size(choices.where(own.keep)) for own in plan(choices).conditions}
    few_choices = all(usual < FEWEST_CHOICES for _, usual in sizes.values())
    few_people = all(people < FEWEST_PEOPLE for people, _ in sizes.values())

    job.progress("Sampling and choice", 0, 0)
    data["descriptives"], described = descriptives.present(choices)
    data["rates"], rates = classic.present(choices, leading=not said and (few_choices or not few_people))
    description, facts = so_far(data["descriptives"]["overall"], _median_draws(choices))
    if said and choices.experience.all():  # with no gap to report, how people sampled is the news
        said[-2:-2] = description * (2 < len(said) < MOST_SENTENCES)
    if not said:
        tiles = facts
        if rates and rates[0].findings:
            reason = _no_model(choices, few_choices)
            said, tiles = [*rates[0].findings, reason, *description], rates[0].headline or tiles
            rates[0] = rates[0].model_copy(update={"findings": [], "headline": []})
        else:
            said = _no_verdict(choices, evidence, sizes, few_people, description)
            rates = [] if all(people < by_problem.FEWEST_PEOPLE for people, _ in sizes.values()) else rates

    brief = few_people and replicates is None  # the rest would only repeat that there are too few
    numbers, paper = _paper(job, settings, folds, seed, replicates, brief=brief)
    judged = [
        own.model_copy(update={"chapter": descriptives.CHAPTER}) for own in paper if own.name == "judged"
    ]
    paper = [own for own in paper if own.name != "judged" and not own.missing]
    if brief:
        paper = [own for own in paper if own.name.startswith(("estimates", "weighting"))]
    ranked = {name: own for name, own in evidence.rankings.items() if own.models}
    first, *rest = [
        *population.sections(evidence, seed),
        *rates,
        *described,
        *judged,
        *([models.section(ranked)] if ranked else []),
        *folded_chapter(PAPER, PAPER_NOTE + OWN_MODEL * _is_restricted(settings), paper),
    ]
    return data | numbers, [_opening(first, said, tiles), *rest]


def _sample_size(choices: Choices) -> tuple[int, int]:
    """The number of participants, and that of the median participant's choices."""
    each = np.unique(choices.participant.codes, return_counts=True)[1]
    return len(each), int(np.median(each))


def _median_draws(choices: Choices) -> dict[str, float]:
    """In each condition whose people sampled, if there are few enough to name."""
    draws = choices.counts.sum(axis=(1, 2))
    found = {
        f"in {own.name}": float(np.median(draws[rows]))
        for own in conditions(choices, within="mode", limit=MOST_NAMED)
        if len(rows := own.rows[draws[own.rows] > 0])
    }
    return {} if choices.lacks_counts else found


def _is_restricted(settings: FitSettings) -> bool:
    other = find_model(settings.get("model")) is not find_model(None)
    return other or any(settings.get(name) for name in ("fix", "tie", "vary"))


def _opening(section: Section, said: list[str], tiles: list[Fact]) -> Section:
    return section.model_copy(update={"findings": said, "headline": tiles})


def _no_model(choices: Choices, few_choices: bool) -> str:
    lacks = (
        "cannot separate how people weigh probabilities from what they happened to draw"
        if choices.experience.any()
        else "do not measure how people weigh probabilities"
    )
    needs = (
        f"at least {FEWEST_CHOICES} choices from each person"
        if few_choices
        else "more varied problems or choices"
    )
    return f"These rates assume no model and no prior, and {lacks}; that takes {needs}."


def _no_verdict(
    choices: Choices,
    evidence: PopulationEvidence,
    sizes: dict[str, tuple[int, int]],
    few_people: bool,
    description: list[str],
) -> list[str]:
    people = count(len(np.unique(choices.participant.codes)), "participant")
    each = [f"{number:,} {place(name)}" for name, (number, _) in sizes.items()]
    people += (
        f" ({listing(each)})"
        if 1 < len(each) <= MOST_NAMED
        else f" in {len(each)} conditions" * (len(each) > 1)
    )
    if few_people:
        why = [
            f"With {people}, there are too few for a verdict on how people value the options.",
            f"That takes at least {FEWEST_PEOPLE} participants in each condition, with {FEWEST_CHOICES} "
            f"choices each, and usually many more to find a difference; a rehearsal of the study shows how "
            f"many.",
        ]
    else:
        family = evidence.verdict
        reasons = population.obstacles(family.conditions, family.lacking).values()
        why = [
            f"The choices of {people} allow no verdict on how people value the options.",
            *list(reasons)[:1],
        ]
    return [
        *why,
        *(description or [f"The report describes the {count(len(choices), 'choice')} made so far."]),
    ]


def _paper(
    job: Job, settings: FitSettings, folds: int, seed: int, replicates: int | None, *, brief: bool
) -> Found:
    """Everything that rests on pooled fits. A `brief` chapter compares no models."""
    choices = job.need_choices()
    stage_one: dict[str, Any] = {"outcomes": settings.get("outcomes"), "recency": settings.get("recency")}
    if len(choices) < POOL_FROM and replicates is None:
        job = replace(job, executor=None)
    prior = "diffuse" if choices.lacks_counts else "carnap"
    deeper = partial(by_mode.per_mode, job=job, prior=prior, **stage_one)
    parts: dict[str, Callable[[], Found]] = {
        "two_stage": partial(twostage.present, job, stage_one),
        "comparison": partial(deeper, by_mode.comparison, folds=folds, seed=seed),
    }
    if replicates is not None:
        parts["bootstrap"] = partial(deeper, by_mode.bootstrap, replicates=replicates, seed=seed)
        parts["individuals"] = partial(deeper, by_mode.individuals)
    data: dict[str, Any] = {}
    sections = []
    if brief:
        del parts["comparison"]
        data["lacking"] = {"comparison": "There are too few participants to compare models."}
    for key, part in parts.items():
        try:
            data[key], found = part()
        except NotEnoughData as error:
            data.setdefault("lacking", {})[key] = str(error)
        else:
            sections += found
    return data, sections

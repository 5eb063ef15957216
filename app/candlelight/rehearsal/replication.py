"""One simulated study, put through the same analyses as a real one."""

import math
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from candlelight.analysis.classic.by_problem import compare_rates
from candlelight.analysis.feedback.evidence import feedback_contrasts
from candlelight.analysis.feedback.pairs import FeedbackPlan
from candlelight.analysis.population import FEWEST_CHOICES, ContrastFamily, implied
from candlelight.analysis.population.estimation import fit_each
from candlelight.core.choices import Choices, Ints
from candlelight.fitting.population.inference import Median, too_few
from candlelight.rehearsal import rounds, simulation, valuations
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.rehearsal.readings import Reading, Test

RATES = Test("choice_rates", "Choice rates differ in some problem", "rates")
Effect = tuple[str, str]  # the name of a contrast, and a parameter


@dataclass
class Replication:
    finished: int
    readings: dict[Test, Reading] = field(default_factory=dict)
    # The rest comes from the population model. Medians and flags are by the name of a condition.
    z: dict[Effect, float] = field(default_factory=dict)  # the uncorrected p-value, as a signed normal score
    claimed: set[Effect] = field(default_factory=set)  # the differences that the report would claim
    medians: dict[str, dict[str, Median]] = field(default_factory=dict)
    flags: set[tuple[str, str]] = field(default_factory=set)


def replicate(plan: SimulationPlan, cells: Ints, margin: float, rng: Generator, *, fit: bool) -> Replication:
    """A study with `cells` people in each. Without `fit`, the costly population model is left out."""
    sample = simulation.recruit(plan, cells, rng)
    found = Replication(int(sample.finished.sum()))
    choices, fitted = None, {}
    if plan.trials:
        choices = simulation.choose(sample, simulation.offer(plan, sample, rng), rng)
        if len(choices):
            found.readings |= _rates(choices)
        if len(choices) and fit:
            _record(family := _contrasts(choices, plan), found)
            fitted = family.conditions
    if plan.played and (played := rounds.play_rounds(plan, sample, rng)):
        planned = FeedbackPlan.of(played.rounds, choices or None)
        found.readings |= rounds.read_conduct(planned)
        if fit:
            _record(feedback_contrasts(planned, fitted, {"model": plan.people.model}), found)
    if plan.valued and fit and len(valued := valuations.value(plan, sample, rng).choices):
        _record(_contrasts(valued, plan), found, valuations.suffix(plan))
    if plan.questions:
        from candlelight.rehearsal.comparisons import read_comparisons  # loads SciPy

        found.readings |= read_comparisons(simulation.judge(plan, sample, rng), margin)
    return found


def _contrasts(table: Choices, plan: SimulationPlan) -> ContrastFamily:
    """Like a report, it fits no condition with too few choices a person. Such fits would be the slowest."""
    planned = implied.plan(table)
    tables, lacking = implied.prepare_each(table, planned.conditions, {"model": plan.people.model})
    lacking |= {name: too_few(own.likelihood) for name, own in tables.items() if _is_brief(own.choices)}
    names = [name for name in tables if name not in lacking]
    fits = dict(zip(names, fit_each([tables[name] for name in names]), strict=True))
    return implied.family_of(planned.pairs, fits, lacking)


def _is_brief(table: Choices) -> bool:
    return bool(np.median(np.unique(table.participant.codes, return_counts=True)[1]) < FEWEST_CHOICES)


def _rates(choices: Choices) -> dict[Test, Reading]:
    """The problem whose rates differ most clearly. Its p-value is the corrected one."""
    problems = [each for comparison in compare_rates(choices) for each in comparison.problems]
    tested = [(each.p_holm, -abs(each.difference)) for each in problems if each.p_holm is not None]
    return {RATES: Reading(-min(tested)[1], math.nan, min(tested)[0])} if tested else {}


def _record(family: ContrastFamily, found: Replication, suffix: str = "") -> None:
    from scipy.special import ndtri

    found.flags |= {(name + suffix, "too_few") for name in family.lacking}
    for name, fit in family.conditions.items():
        found.medians[name + suffix] = fit.parameters
        found.flags |= {(name + suffix, flag.code) for flag in fit.flags}
    for own in family.contrasts:
        found.claimed |= {(own.name + suffix, name) for name in own.differing}
        for name, effect in own.contrast.parameters.items():
            if effect.p is not None:
                size = -float(ndtri(max(effect.p, 1e-300) / 2))
                found.z[own.name + suffix, name] = math.copysign(size, effect.difference or 0)

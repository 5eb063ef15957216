"""Rounds with feedback: contrasts of each model's parameters, and the verdicts that need no model."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
from populations import MEDIANS, SPREADS, Design, problems
from rates import LEAST_COVERED, LEAST_REJECTED, MOST_REJECTED, monte_carlo_error, table

import candlelight
from candlelight.analysis.feedback.conduct import Conduct
from candlelight.analysis.feedback.pairs import FeedbackPlan
from candlelight.analysis.population import contrast_of
from candlelight.core.choices import Choices, Labels
from candlelight.core.tables.rounds import FEEDBACK, NOT_SHOWN, Rounds
from candlelight.fitting.population.contrasts import differing

SHARED = {"alpha": 0.85, "lambda": 1.2, "sigma": 1.1}
LEARNING = {"delta-rule": SHARED | {"rate": 0.3}, "instance-based": SHARED | {"decay": 0.6, "noise": 0.7}}
# On the working scale: the logit for the rate, and the logarithm for the others.
SPREAD = {"alpha": 0.2, "lambda": 0.25, "sigma": 0.6, "rate": 0.8, "decay": 0.4, "noise": 0.4}
LEAN = 0.26  # gives a skewness of 0.8


def unplayed(rng, who, count, length, feedback):
    """Each of `who`, which may name a person twice, meets `count` problems for `length` rounds."""
    outcomes, chances = problems(count)
    problem, blank = np.tile(np.arange(count), len(who)), Labels.blank(len(who) * count)
    sequences = Choices(
        *(Labels.of_numbers(who.repeat(count) + 0.0), blank, blank, Labels.of_numbers(problem + 0.0), blank),
        *(*np.ones((2, len(problem)), bool), outcomes[problem], chances[problem], 0 * chances[problem]),
    )
    shown = rng.multinomial(1, chances[problem, None], (len(problem), length, 2)).argmax(axis=3)
    shown[:, :, FEEDBACK.index(feedback) :] = NOT_SHOWN
    return Rounds.in_sequences(
        sequences, shown, np.ones(shown.shape[:2], bool), np.zeros((len(problem), 2), bool)
    )


@dataclass(frozen=True)
class Learners:
    """Two conditions of 8 problems with 15 rounds each."""

    model: str
    participants: int
    within: bool
    people: str  # alike, varied or skewed
    feedback: tuple[str, str]  # in each condition
    gap: dict = field(default_factory=dict)  # the second condition's median, by parameter

    def __str__(self):
        design, shown = "within" if self.within else "between", " against ".join(dict.fromkeys(self.feedback))
        return f"{self.participants} {design}, {self.people}, {shown} feedback"

    def study(self, rng):
        medians, people = LEARNING[self.model], np.arange(self.participants)
        z = rng.normal(size=(len(medians), self.participants))
        if self.people == "skewed":  # one factor correlates the parameters by ±0.5
            signs = np.resize([1, -1], len(z))[:, None]
            z = np.expm1(LEAN * signs * (z + signs * rng.normal(size=len(people))) / 2**0.5) / (LEAN * signs)
        fits = {}
        for side, feedback in enumerate(self.feedback):
            who = people if self.within else people[side::2]
            table, values = unplayed(rng, who, 8, 15, feedback), {}
            for (name, median), own in zip((medians | (self.gap if side else {})).items(), z, strict=True):
                factor = np.exp(own[who].repeat(8 * 15) * SPREAD[name] * (self.people != "alike"))
                values[name] = 1 / (1 + (1 / median - 1) / factor) if name == "rate" else median * factor
            played = candlelight.simulate_choices(
                table, values, model=self.model, seed=int(rng.integers(2**32))
            )
            fits[str(side)] = candlelight.fit_population(played, model=self.model)
        return summary(contrast_of("condition", fits))


def summary(found):
    return {
        "p": {name: effect.p for name, effect in found.parameters.items()},
        "claimed": bool(differing(found.parameters)),
        "intervals": [
            {name: (own.low, own.high) for name, own in fit.parameters.items()}
            for fit in found.levels.values()
        ],
    }


def prior_study(participants, sampling, feedback, length, rng):
    """The two-stage model's c is `sampling` for half of the people, and `feedback` for the others."""
    design = Design(participants, False, "varied", sampling, choices=24)
    choices = design.simulate(rng)
    table = unplayed(rng, np.arange(0, participants, 2), 24, length, "full")
    factors = np.exp(rng.normal(size=(participants // 2, len(MEDIANS))) * SPREADS)[table.participant.codes].T
    values = {name: median * own for (name, median), own in zip(MEDIANS.items(), factors, strict=True)}
    rounds = candlelight.simulate_choices(table, values | {"c": feedback}, seed=int(rng.integers(2**32)))
    return summary(candlelight.contrast(choices.where(choices.experience), "mode", rounds=rounds))


def conduct_study(participants, rng):
    """People who ignore the outcomes. Each leans one way in each problem, and tends to repeat a choice."""
    table, shape = unplayed(rng, np.arange(participants), 12, 25, "full"), (participants * 12, 25)
    leaning, inertia = rng.beta(1, 1, shape[0]), rng.beta(4, 1, participants).repeat(12)
    chose_a = rng.random(shape) < leaning[:, None]
    for step in range(1, shape[1]):
        chose_a[:, step] = np.where(rng.random(shape[0]) < inertia, chose_a[:, step - 1], chose_a[:, step])
    first = table.pick(np.flatnonzero(table.round == 1), None)
    single = Choices(
        *(Labels.of_numbers(first.participant.codes + float(participants)), first.study, first.arm),
        *(first.problem, first.disclosed, ~first.experience, rng.random(shape[0]) < 0.5),
        *(first.outcomes, first.probabilities, first.counts),
    )
    found = Conduct.of(FeedbackPlan.of(replace(table, chose_a=chose_a.ravel()), single), detailed=False)
    return {name: own.p for name, own in found.tests.items()} | {"any": min(found.p_holm.values())}


NO_GAP = [
    (Learners("delta-rule", 800, False, "skewed", ("partial", "full")), 200),
    (Learners("delta-rule", 200, False, "skewed", ("partial", "full")), 400),
    (Learners("delta-rule", 50, True, "varied", ("full", "full")), 200),
    (Learners("delta-rule", 50, False, "alike", ("partial", "partial")), 160),
    (Learners("instance-based", 800, False, "skewed", ("partial", "full")), 160),
    (Learners("instance-based", 200, False, "skewed", ("partial", "full")), 200),
    (Learners("instance-based", 50, False, "varied", ("full", "full")), 200),
]
WITH_GAP = [
    (Learners("delta-rule", 50, False, "varied", ("full", "full"), {"rate": 0.5}), 40),
    (Learners("instance-based", 50, False, "varied", ("full", "full"), {"decay": 1.2}), 40),
]
# Studies of 50 people, by the true c and the rounds.
PRIORS = {(0, 6): 120, (1, 6): 120, (4, 6): 80, (4, 20): 300}
CONDUCT = {
    "learning": "Learning",
    "good_outcome": "Good outcome",
    "rare_good": "Rare good",
    "rare_bad": "Rare bad",
    "feedback against description": "Underweighting",
    "any": "Any, corrected",
}


def rejected(results, name):
    return [(p := result["p"].get(name)) is not None and p < 0.05 for result in results]


def rows_of(runner, label, medians, results, least):
    """A row of rejections, and one of coverage over both conditions."""
    rejections = [runner.rate(f"{label}, {n}", rejected(results, n), least, MOST_REJECTED) for n in medians]
    claims = runner.rate(f"{label}, claims", [own["claimed"] for own in results], most=MOST_REJECTED)
    withheld = f"{100 * np.mean([None in own['p'].values() for own in results]):.1f}"
    yield label, len(results), "reject", *rejections, claims, withheld, error(len(results))
    coverage = []
    for name, median in medians.items():
        given = [side[name] for own in results for side in own["intervals"] if side[name][0] is not None]
        covered = [low <= median <= high for low, high in given]
        coverage.append(runner.rate(f"{label}, interval of {name}", covered, LEAST_COVERED) if given else "–")
    yield "", "", "cover", *coverage, "", "", error(2 * len(results))


def error(count):
    return f"{100 * monte_carlo_error(0.05, count):.1f}"


def header(medians):
    more = ["A difference is claimed", "Some test withheld", "Monte Carlo error"]
    return ["Participants", "Studies", "%", *(f"`{name}`" for name in medians), *more]


def run(runner):
    for model, medians in LEARNING.items():
        rows = []
        for design, count in (cell for cell in NO_GAP if cell[0].model == model):
            results = runner.studies(f"{model}, {design}", design.study, count)
            rows += rows_of(
                runner, str(design), medians, results, LEAST_REJECTED * (design.participants >= 200)
            )
        table(f"`{model}`, with no difference", header(medians), rows)

    rows = []
    for (c, length), count in PRIORS.items():
        label = f"50 between, varied, c = {c}" + f", {length} rounds" * (length != 6)
        results = runner.studies(
            f"sampling and feedback, {label}", partial(prior_study, 50, c, c, length), count
        )
        rows += rows_of(runner, label, MEDIANS | {"c": c}, results, 0)
    table("`two-stage`, sampling against feedback, with no difference", header([*MEDIANS, "c"]), rows)

    rows = []
    for design, count in WITH_GAP:
        [(name, value)] = design.gap.items()
        results = runner.studies(f"{design.model}, {design}, with a gap", design.study, count)
        shares = (np.mean(own) for own in (rejected(results, name), [each["claimed"] for each in results]))
        gap = f"`{name}` {LEARNING[design.model][name]:g} against {value:g}"
        rows.append((design, len(results), gap, *(f"{100 * share:.0f}" for share in shares)))
    results = runner.studies(
        "sampling and feedback, 200, with a gap", partial(prior_study, 200, 1, 4, 20), 20
    )
    shares = (np.mean(own) for own in (rejected(results, "c"), [each["claimed"] for each in results]))
    rows.append(
        (
            "200 between, varied, 20 rounds",
            len(results),
            "`c` 1 against 4",
            *(f"{100 * x:.0f}" for x in shares),
        )
    )
    table("With a difference, % of studies", ["Participants", "Studies", "Medians", "Reject", "Claim"], rows)

    rows = []
    for size in (20, 100):
        results = runner.studies(f"conduct, {size}", partial(conduct_study, size), 400, batch=200)
        shares = (
            runner.rate(
                f"{size}, {name}",
                [(p := own.get(name)) is not None and p < 0.05 for own in results],
                most=MOST_REJECTED,
            )
            for name in CONDUCT
        )
        rows.append((size, len(results), *shares, error(len(results))))
    columns = ["Participants a mode", "Studies", *CONDUCT.values(), "Monte Carlo error"]
    table("People who ignore the outcomes, % of studies that reject at 5%", columns, rows)

"""One run of a whole study. All behaviour comes from `Crowd`, as it does for bots."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.random import Generator

from candlelight.analysis.crowd import Crowd
from candlelight.core.choices import Bools, Choices, Floats, Ints, Labels
from candlelight.core.judgments import Judgments
from candlelight.rehearsal.script import Script, Trials
from candlelight.tasks.experience import SamplingBlock

_DISCLOSURES = ("", "nothing", "number", "list")


@dataclass(frozen=True)
class Sample:
    """Everyone who started."""

    crowd: Crowd
    cell: Ints
    screened_out: Bools
    finished: Bools  # only these are analysed, or donate their draws


@dataclass(frozen=True)
class Offers:
    """What people face. Nobody has chosen yet: `choices.chose_a` is a placeholder."""

    choices: Choices
    trials: Ints  # each row's place in `Script.trials`

    @property
    def who(self) -> Ints:
        return self.choices.participant.codes


def recruit(script: Script, cells: Ints, rng: Generator) -> Sample:
    """`cells` holds the number of people in each."""
    cell = np.repeat(np.arange(len(cells)), cells)
    crowd = script.people.draw(len(cell), rng)
    stays = crowd.leaves_at >= 1
    screened_out = stays & ~crowd.attentive & np.array(script.screens)[script.arm_of[cell]]
    return Sample(crowd, cell, screened_out, stays & ~screened_out)


@dataclass(frozen=True)
class _Stretch:
    """One block in one arm. All but `who` start with the axes (people, trials)."""

    who: Ints
    problem: Ints
    counts: Floats


def offer(script: Script, sample: Sample, rng: Generator) -> Offers:
    """The analysed trials of those who finish, with their draws."""
    arm = script.arm_of[sample.cell]
    orders: dict[tuple[int, str], Ints] = {}
    stretches: list[_Stretch] = []
    for trials in script.trials:
        who = np.flatnonzero(sample.finished & (arm == trials.arm))
        if trials.yoked:
            assert trials.sampling is not None
            donors = stretches[[each.block for each in script.trials].index(trials.sampling.name)]
            who = who if len(donors.who) else who[:0]
            turn = np.arange(len(who)) % max(1, len(donors.who))  # the least-used donor comes next
            stretches.append(_Stretch(who, donors.problem[turn], donors.counts[turn]))
            continue
        problem = _subsets(trials, len(who), orders, rng)
        counts = np.zeros((*problem.shape, *script.outcomes.shape[1:]))
        if trials.sampling:
            chances = script.probabilities[problem.ravel()]
            drawn = _draw(trials.sampling, chances, sample.crowd, np.repeat(who, trials.count), rng)
            counts = drawn.reshape(counts.shape)
        stretches.append(_Stretch(who, problem, counts))
    return _tabulate(script, stretches, len(arm))


def _subsets(trials: Trials, people: int, orders: dict[tuple[int, str], Ints], rng: Generator) -> Ints:
    """Each person's problems. Blocks that share a set pick from the front of one random order."""
    whole = np.broadcast_to(np.array(trials.problems), (people, len(trials.problems)))
    if trials.count == len(trials.problems):
        return whole
    if (key := (trials.arm, trials.problem_set)) not in orders:
        orders[key] = rng.permuted(whole, axis=1)
    return orders[key][:, : trials.count]


def _draw(block: SamplingBlock, probabilities: Floats, crowd: Crowd, who: Ints, rng: Generator) -> Floats:
    sizes = crowd.sample_sizes(who, *block.limits(), rng)
    if block.rule == "matched":
        dealt: Floats = np.rint(probabilities * sizes[:, :, None])
        return dealt
    return rng.multinomial(sizes, probabilities).astype(float)


def _tabulate(script: Script, stretches: list[_Stretch], people: int) -> Offers:
    problem = np.concatenate([each.problem.ravel() for each in stretches])
    trials = np.repeat(np.arange(len(stretches)), [each.problem.size for each in stretches])
    who = np.concatenate([np.repeat(each.who, each.problem.shape[1]) for each in stretches])
    counts = np.concatenate([each.counts.reshape(-1, *script.outcomes.shape[1:]) for each in stretches])
    outcomes, probabilities = script.outcomes.take(problem, 0), script.probabilities.take(problem, 0)
    if len(described := np.flatnonzero(np.array([each.described for each in script.trials])[trials])):
        outcomes[described], probabilities[described] = _as_described(outcomes[described], counts[described])
        counts[described] = 0
    disclosed = np.array(
        [
            _DISCLOSURES.index(each.sampling.disclose if each.sampling and not each.described else "")
            for each in script.trials
        ]
    )[trials]
    conditions = tuple(dict.fromkeys(script.conditions))
    choices = Choices(
        participant=Labels(who, _names(people)),
        study=Labels(np.zeros_like(who), ("",)),
        arm=Labels(np.array([conditions.index(name) for name in script.conditions])[trials], conditions),
        problem=Labels(problem, script.problem_names),
        disclosed=Labels(disclosed, _DISCLOSURES),
        experience=disclosed > 0,
        chose_a=np.zeros(len(who), bool),
        outcomes=outcomes,
        probabilities=probabilities,
        counts=counts,
    )
    return Offers(choices, trials)


def _as_described(outcomes: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """The sample becomes the problem, so an outcome that was never drawn is no part of it."""
    order = np.argsort(counts == 0, axis=2, kind="stable")
    shown = np.take_along_axis(np.where(counts > 0, outcomes, np.nan), order, axis=2)
    return shown, np.take_along_axis(counts / counts.sum(axis=2, keepdims=True), order, axis=2)


def choose(sample: Sample, offers: Offers, rng: Generator) -> Choices:
    """The table that the study's export would hold."""
    return replace(offers.choices, chose_a=sample.crowd.choose(offers.choices, offers.who, rng))


def judge(script: Script, sample: Sample, rng: Generator) -> Judgments:
    """The judgments of those who finish."""
    scenarios = tuple(dict.fromkeys(asked.scenario for asked in script.questions))
    groups = tuple(dict.fromkeys(asked.group for asked in script.questions))
    codes = tuple(dict.fromkeys(code for asked in script.questions for code in asked.codes))
    answers, labels, people, probabilities = {}, [], [], []
    for asked in script.questions:
        if (key := (asked.scenario, asked.group)) not in answers:
            answers[key] = sample.crowd.judgments(asked.outlook, rng)
        who = np.flatnonzero(sample.finished & (sample.cell == asked.cell))
        place = scenarios.index(asked.scenario), groups.index(asked.group), asked.control
        for phase in (2,) if asked.control else (1, 2):
            for code in asked.codes:
                labels.append((*place, phase, codes.index(code)))
                people.append(who)
                probabilities.append(answers[key][phase, code][who])
    scenario, group, control, phases, question = np.repeat(labels, list(map(len, people)), axis=0).T
    return Judgments(
        participant=Labels(np.concatenate(people), _names(len(sample.cell))),
        scenario=Labels(scenario, scenarios),
        group=Labels(group, groups),
        control=control.astype(bool),
        phase=phases,
        question=Labels(question, codes),
        probability=np.concatenate(probabilities),
    )


@lru_cache(maxsize=8)
def _names(people: int) -> tuple[str, ...]:
    return tuple(f"simulated-{number}" for number in range(1, people + 1))

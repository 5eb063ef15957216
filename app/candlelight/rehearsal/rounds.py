"""A simulated study's rounds with feedback, and the report's verdicts on what people did in them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from numpy.random import Generator

from candlelight.analysis.feedback.conduct import Conduct
from candlelight.analysis.feedback.pairs import FeedbackPlan
from candlelight.analysis.twostage.playing import play
from candlelight.core.choices import Choices
from candlelight.core.columns import Converted, Floats, Ints, Labels, OtherColumns
from candlelight.core.prospects import DISCLOSURES
from candlelight.core.tables.rounds import FEEDBACK, NOT_SHOWN, Rounds
from candlelight.rehearsal.plan import RoundsBlock, SimulationPlan
from candlelight.rehearsal.readings import Reading, Test
from candlelight.rehearsal.simulation import Sample, simulated_names

_TITLES = {
    "learning": "Maximisation changes over the rounds",
    "good_outcome": "People respond to a good outcome",
    "rare_good": "People respond to a rare good outcome",
    "rare_bad": "People respond to a rare bad outcome",
}


@dataclass(frozen=True)
class PlayedRounds:
    rounds: Rounds  # the table that the study's export would hold
    who: Ints  # by sequence, as is the next
    payoff: Floats  # if it is picked for the bonus

    def payoffs(self, sequences: Ints, rng: Generator) -> tuple[list[float], list[Decimal]]:
        """As `ChoiceSimulation.payoffs`. Rounds cost nothing."""
        return self.payoff[sequences].tolist(), [Decimal(0)] * len(sequences)


def _met(block: RoundsBlock, people: Ints, rng: Generator) -> tuple[Ints, Ints]:
    """For each sequence, its person and its problem's place in the set."""
    places = np.broadcast_to(np.arange(len(block.problems)), (len(people), len(block.problems)))
    return np.repeat(people, block.sequences), rng.permuted(places, axis=1)[:, : block.sequences].ravel()


def play_rounds(plan: SimulationPlan, sample: Sample, rng: Generator) -> PlayedRounds | None:
    """Those of the people in `sample` who finish. None if there are none."""
    arm, longest = plan.arm_of[sample.cell], max(own.simulation.rounds for own in plan.played)
    met = [_met(own, np.flatnonzero(sample.finished & (arm == own.arm)), rng) for own in plan.played]
    who, place = map(np.concatenate, zip(*met, strict=True))
    if not len(who):
        return None
    block = np.repeat(np.arange(len(met)), [len(people) for people, _ in met])
    problem = place + np.array([own.problems.start for own in plan.played])[block]
    outcomes, probabilities = plan.outcomes[problem], plan.probabilities[problem]

    drawn, shows = np.zeros((len(who), longest, 2), np.intp), np.zeros((len(who), longest), np.intp)
    answered, described = np.zeros(shows.shape, bool), np.zeros((len(who), 2), bool)
    for index, simulation in enumerate(own.simulation for own in plan.played):
        own, length = block == index, simulation.rounds
        amounts = simulation.draw_outcomes(place[own], outcomes[own], probabilities[own], rng)
        drawn[own, :length] = (amounts[..., None] == outcomes[own, None]).argmax(axis=3)
        shows[own, :length] = list(map(FEEDBACK.index, simulation.feedback))
        answered[own, :length] = rng.random((own.sum(), length)) >= plan.people.timeouts * simulation.timed
        described[own] = np.array(simulation.described)[place[own]]

    def labels(by_block: list[str]) -> Labels:
        names, codes = np.unique(by_block, return_inverse=True)
        return Labels(codes[block], tuple(names.tolist()))

    disclosed = np.array([DISCLOSURES.index(own.simulation.disclosed) for own in plan.played])[block]
    disclosed[described.all(axis=1)] = DISCLOSURES.index("list")
    sequences = Choices(
        participant=Labels(who, simulated_names(len(arm))),
        study=Labels.blank(len(who)),
        arm=labels([plan.arms[own.arm] for own in plan.played]),
        problem=Labels(problem, plan.problem_names),
        disclosed=Labels(disclosed, DISCLOSURES),
        experience=np.ones(len(who), bool),
        chose_a=np.ones(len(who), bool),
        outcomes=outcomes,
        probabilities=probabilities,
        counts=0 * probabilities,
        others=OtherColumns(
            {"block": Converted(labels([own.block for own in plan.played]))}, np.arange(len(who))
        ),
    )
    # As if everyone had chosen A. Playing the rounds replaces that.
    shown = np.where((shows * answered)[..., None] > np.arange(2), drawn, NOT_SHOWN)
    table = Rounds.in_sequences(sequences, shown, answered, described).where(answered.ravel())
    rounds = play(
        table, drawn[answered], lambda one, _: sample.crowd.chance_in_round(one, one.participant.codes), rng
    )

    chosen, obtained = (~rounds.chose_a).astype(np.intp), np.zeros(answered.shape)
    rows = np.arange(len(rounds))
    obtained[answered] = rounds.outcomes[rows, chosen, drawn[answered][rows, chosen]]
    payoff = [
        own.simulation.payoffs(obtained[block == index, : own.simulation.rounds], rng)
        for index, own in enumerate(plan.played)
    ]
    return PlayedRounds(rounds, who, np.concatenate(payoff))


def read_conduct(planned: FeedbackPlan) -> dict[Test, Reading]:
    """Each test that needs no model, with its corrected p-value."""
    found = Conduct.of(planned, detailed=False)
    readings = {}
    for name, own in found.tests.items():
        if name in found.p_holm:
            title, scope = (_TITLES[name], "") if name in _TITLES else ("Underweighting differs", name)
            test = Test(f"feedback/{name}", title, "feedback", scope)
            readings[test] = Reading(own.difference, math.nan, found.p_holm[name])
    return readings


def warnings(plan: SimulationPlan) -> Iterator[str]:
    model = plan.people.choice_model
    for name in dict.fromkeys(
        own.block for own in plan.played if set(own.simulation.feedback[:-1]) <= {"none"}
    ):
        fitted = (
            "nothing about learning can be estimated" if model.has_start else "the model cannot be fitted"
        )
        yield f"No round of the block '{name}' follows any feedback, so {fitted} from it."

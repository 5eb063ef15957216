"""How long a run takes, from the steps of a real plan and the pace of simulated people."""

from collections import Counter

import numpy as np
from numpy.random import Generator

from candlelight.analysis.crowd import Crowd
from candlelight.core.choices import Floats, Ints
from candlelight.design import Cell, Design
from candlelight.tasks.base import Step
from candlelight.tasks.cards import DeckStep
from candlelight.tasks.choice import ChoiceStep
from candlelight.tasks.experience import SamplingBlock, YokedBlock
from candlelight.tasks.player import Player
from candlelight.tasks.sampling import SamplingStep
from candlelight.tasks.viewing import ViewingStep

# A trial's draws are timed from this many presses, however many there are.
_TIMED_DRAWS = 10


def minutes_of(design: Design, cell: Cell, crowd: Crowd, who: Ints, rng: Generator) -> Floats:
    """From consent to the last answer, apart from probability estimates, which depend on the draws."""
    person = design.people.person(0)
    blocks = {block.name: block for block in design.blocks}
    actions, total = Counter(["continue"]), np.zeros(len(who))  # the consent form is a page to read
    for step in design.plan(cell, ""):
        actions[_action(step, person)] += 1
        if isinstance(step, DeckStep):
            total += len(step.cards) * step.card_ms
        elif isinstance(step, ViewingStep):
            total += step.duration_ms
        elif isinstance(step, SamplingStep):
            block = blocks[step.stage]
            source = block.source(design) if isinstance(block, YokedBlock) else block
            assert isinstance(source, SamplingBlock)
            draws = crowd.sample_sizes(who, *source.limits(), rng).sum(axis=1)
            presses = crowd.response_ms("draw", np.repeat(who, _TIMED_DRAWS), rng).reshape(-1, _TIMED_DRAWS)
            total += draws * np.maximum(presses, step.outcome_ms).mean(axis=1)
    for action, count in actions.items():
        total += crowd.response_ms(action, np.repeat(who, count), rng).reshape(-1, count).sum(axis=1)
    return total / 60_000


def _action(step: Step, person: Player) -> str:
    if isinstance(step, ChoiceStep):
        return "choose"
    return str(next(step.play(person, step.view(step.start(), "")))["type"])

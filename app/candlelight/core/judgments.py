"""A validated table of probability judgments, as arrays."""

from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from candlelight.core.choices import Bools, Floats, Ints, Labels
from candlelight.core.wording import count


@dataclass(frozen=True)
class Judgments:
    """A row per answer. Within a scenario, a participant has one group and one condition."""

    participant: Labels
    scenario: Labels
    group: Labels  # "" where there is none
    control: Bools
    phase: Ints  # 1 before the experience, 2 after it
    question: Labels  # G, B, G|B, G|~B, B|G, B|~G; or B1, G|B1, B1|G ... for a finer partition
    probability: Floats  # NaN where the question was left unanswered

    def __len__(self) -> int:
        return len(self.probability)

    def __repr__(self) -> str:
        people = count(len(self.participant.present()), "participant")
        scenarios = count(len(self.scenario.present()), "scenario")
        return f"<Judgments: {len(self):,} by {people} in {scenarios}>"

    def where(self, keep: Bools) -> Self:
        rows = np.flatnonzero(keep)
        return replace(self, **{field.name: getattr(self, field.name)[rows] for field in fields(self)})

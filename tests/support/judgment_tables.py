"""Tables of judgments for tests: written out, or simulated."""

import numpy as np
import polars as pl

COLUMNS = ["participant", "scenario", "group", "condition", "phase", "question", "probability"]
FIRST = {"G": 0.36, "B": 0.24, "G|B": 0.33, "G|~B": 0.37, "B|G": 0.22, "B|~G": 0.25}


def answers(participant, before, after, scenario="cards", group=""):
    """One person's rows. With no answers `before`, they are a control."""
    condition = "experimental" if before else "control"
    return [
        (participant, scenario, group, condition, phase, question, float(value))
        for phase, given in ((1, before), (2, after))
        for question, value in (given or {}).items()
    ]


def frame(*people):
    return pl.DataFrame([row for rows in people for row in rows], schema=COLUMNS, orient="row")


def simulated(seed, people=24):
    """The three built-in scenarios, in whole percentages, so that there are ties and zeros."""
    rng = np.random.default_rng(seed)

    def noisy(values):
        return {q: round(float(np.clip(v + rng.normal(0, 0.12), 0, 1)), 2) for q, v in values.items()}

    rows = []
    for scenario, group, shift in (
        ("candlelight", "blue", 0.45),
        ("candlelight", "purple", -0.1),
        ("lottery", "", 0.05),
        ("ultimatum", "", 0.15),
    ):
        asked = dict(list(FIRST.items())[: 6 if group else 4])
        for person in range(people):
            before = noisy(asked)
            after = noisy({q: v + shift * q.startswith("B") for q, v in before.items()})
            after |= {q: before[q] for q in ("G|B", "G|~B") if rng.random() < 0.4}
            rows.append(answers(f"{group}{person}", before if person % 3 else None, after, scenario, group))
    return frame(*rows)

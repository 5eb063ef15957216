"""What Zhao and Osherson (2010) print for the built-in scenarios: Tables 1 and 2, and the text."""

from dataclasses import dataclass, field

CITATION = "Zhao and Osherson (2010)"
QUESTIONS = ("G", "B", "G|B", "G|~B", "B|G", "B|~G")
WARRANTED = {"candlelight": True, "lottery": True, "ultimatum": False}
LOTTERY_NOTE = (
    "The published mean violation for the lottery, 1.42%, does not fit the paper's own formula: its 12 "
    "participants who changed their estimate (mean difference .15, SD .57) imply at least 7.7%."
)


@dataclass(frozen=True)
class Published:
    n: int  # in the experimental condition
    # (mean, SD) by question.
    before: dict[str, tuple[float, float]]
    after: dict[str, tuple[float, float]]
    control: dict[str, tuple[float, float]]
    means: dict[str, float]  # by measure
    changed: dict[str, int]  # by question
    medians: dict[str, float] = field(default_factory=dict)
    objective: dict[str, tuple[float, float | None]] = field(default_factory=dict)  # before, after
    note: str = ""


def _row(*cells: tuple[float, float]) -> dict[str, tuple[float, float]]:
    return dict(zip(QUESTIONS, cells, strict=False))


# 50 cards: 12 blue, of which 4 show a giraffe, and 38 purple, of which 14 do.
_DECK: dict[str, tuple[float, float | None]] = {
    question: (value, None)
    for question, value in zip(QUESTIONS, (18 / 50, 12 / 50, 4 / 12, 14 / 38, 4 / 18, 8 / 32), strict=True)
}

PUBLISHED = {
    ("candlelight", "blue"): Published(
        n=32,
        before=_row((0.36, 0.12), (0.33, 0.11), (0.36, 0.16), (0.34, 0.16), (0.39, 0.20), (0.36, 0.14)),
        after=_row((0.38, 0.15), (0.71, 0.26), (0.37, 0.19), (0.39, 0.16), (0.51, 0.27), (0.53, 0.25)),
        control=_row((0.37, 0.18), (0.70, 0.26), (0.39, 0.16), (0.30, 0.16), (0.58, 0.26), (0.48, 0.27)),
        means={
            "invariance_violation": 0.376,
            "invariance_violation_not_b": 0.459,
            "converse_movement": 0.883,
            "total_error": 0.07,
            "jeffrey_error": 0.10,
        },
        changed={"G|B": 18, "G|~B": 18},
        objective=_DECK,
    ),
    ("candlelight", "purple"): Published(
        n=32,
        before=_row((0.37, 0.12), (0.31, 0.12), (0.34, 0.15), (0.36, 0.14), (0.34, 0.16), (0.34, 0.17)),
        after=_row((0.37, 0.12), (0.17, 0.16), (0.28, 0.20), (0.36, 0.14), (0.23, 0.25), (0.27, 0.26)),
        control=_row((0.35, 0.09), (0.22, 0.11), (0.35, 0.12), (0.31, 0.11), (0.32, 0.20), (0.24, 0.15)),
        means={
            "invariance_violation": 0.486,
            "invariance_violation_not_b": 0.189,
            "converse_movement": 0.603,
            "total_error": 0.05,
            "jeffrey_error": 0.07,
        },
        changed={
            "G|B": 21,
            "G|~B": 16,
        },  # the paper gives the second only as its test's 15 degrees of freedom
        objective=_DECK,
    ),
    ("lottery", ""): Published(
        n=50,
        before=_row((0.29, 0.22), (0.01, 0.01), (0.77, 0.22), (0.21, 0.14)),
        after=_row((0.33, 0.25), (0.03, 0.02), (0.76, 0.20), (0.20, 0.15)),
        control=_row((0.31, 0.19), (0.04, 0.04), (0.70, 0.29), (0.29, 0.20)),
        means={
            "invariance_violation": 0.0142,
            "invariance_violation_not_b": 0.0133,
            "total_error": 0.15,
            "jeffrey_error": 0.13,
        },
        changed={"G|B": 12, "G|~B": 15},
        medians={"invariance_violation": 0.0, "invariance_violation_not_b": 0.0},
        objective={"B": (1 / 658_008, 1 / 36)},
        note=LOTTERY_NOTE,
    ),
    ("ultimatum", ""): Published(
        n=50,
        before=_row((0.65, 0.22), (0.61, 0.29), (0.75, 0.19), (0.44, 0.30)),
        after=_row((0.68, 0.22), (0.74, 0.24), (0.72, 0.20), (0.38, 0.30)),
        control=_row((0.62, 0.25), (0.63, 0.28), (0.70, 0.25), (0.36, 0.29)),
        means={"invariance_violation": 0.1871, "invariance_violation_not_b": 0.1738},
        changed={"G|B": 33, "G|~B": 38},
        medians={"invariance_violation": 0.12},
    ),
}

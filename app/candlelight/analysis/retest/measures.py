"""Each person's measures in each of two sessions, within the conditions that both sessions have."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from candlelight.analysis.classic.sample import NOT_ABOUT_PEOPLE
from candlelight.analysis.descriptive.measures import measures_of, with_true_problems
from candlelight.analysis.twostage.rows import unsampled
from candlelight.core.choices import NOISE, Choices
from candlelight.core.columns import Bools, Floats, Labels
from candlelight.core.conditions import condition_columns, conditions, in_several, natural
from candlelight.core.judgments import Judgments
from candlelight.core.tables.rounds import Rounds
from candlelight.core.tables.valuations import Valuations
from candlelight.files.answers import AnswerTable, kind_of

# By name: the label, and whether it is a share.
CHOICE_MEASURES = {
    "riskier": ("Chose the riskier option", True),
    "higher_expected_value": ("Chose the higher expected value", True),
    "underweighting": ("Chose as if underweighting the rare outcome", True),
    "draws": ("Draws per choice", False),
    "equivalent": ("Certainty equivalent, from the worst outcome to the best", True),
    "switch_rate": ("Switched between the options", True),
}


@dataclass(frozen=True)
class SessionPair:
    """Two sessions of a table, and the rows of each."""

    names: tuple[str, str]
    rows: tuple[Bools, Bools]

    @classmethod
    def of(cls, table: AnswerTable, names: tuple[str, str]) -> "SessionPair":
        first, second = map(table.column("session").equals, names)
        return cls(names, (first, second))

    def people(self, person: Labels) -> Bools:
        """By the code of a person, whether they have rows in both."""
        first, second = (np.bincount(person.codes[own], minlength=len(person.names)) > 0 for own in self.rows)
        both: Bools = first & second
        return both

    def means(self, person: Labels, values: Floats) -> tuple[Floats, Floats]:
        """Each person's mean of `values` in each session."""
        first, second = (per_person(person, np.where(own, values, np.nan)) for own in self.rows)
        return first, second


@dataclass(frozen=True)
class PairedMeasure:
    condition: str
    name: str
    label: str
    share: bool
    values: tuple[Floats, Floats]  # by the code of a person, with NaN for none


def per_person(person: Labels, values: Floats) -> Floats:
    """The mean of each person's `values` that are not NaN."""
    known, size = ~np.isnan(values), len(person.names)
    counts = np.bincount(person.codes[known], minlength=size)
    return np.bincount(person.codes[known], values[known], size) / np.where(counts > 0, counts, np.nan)


def session_pairs(table: AnswerTable | None) -> list[tuple[str, str]]:
    """Each session with the next, where some people came to both."""
    if table is None or "session" not in table.column_names:
        return []
    names = sorted(filter(None, table.column("session").present()), key=natural)
    if not len(in_several(table.participant, table.column("session"))):
        return []
    return [pair for pair in pairwise(names) if SessionPair.of(table, pair).people(table.participant).any()]


def shared_conditions(table: AnswerTable, names: tuple[str, str]) -> Iterator[tuple[str, Bools]]:
    """Each condition's name, and its rows by the people who were in it in both sessions.

    Across conditions, a difference between arms would pass for a stable difference between people. A column
    whose levels all change with the session, as the name of a block may, only names the session again.
    """
    pair = SessionPair.of(table, names)

    def recurs(column: str) -> bool:
        codes = table.column(column).codes
        return bool(np.isin(codes[pair.rows[0]], codes[pair.rows[1]]).any())

    by = [name for name in condition_columns(table) if name == "mode" or (name != "session" and recurs(name))]
    for condition in conditions(table, by=by):
        keep = condition.keep
        people = SessionPair(names, (pair.rows[0] & keep, pair.rows[1] & keep)).people(table.participant)
        if people.any():
            yield condition.name, keep & (pair.rows[0] | pair.rows[1]) & people[table.participant.codes]


def of_each_choice(choices: Choices) -> dict[str, Floats]:
    """The `CHOICE_MEASURES` of each row, with NaN where one does not apply."""
    if isinstance(choices, Valuations):
        span = choices.best - choices.worst
        return {"equivalent": (choices.equivalent - choices.worst) / np.where(span > 0, span, np.nan)}
    choices = with_true_problems(choices)
    found = measures_of(choices)
    if isinstance(choices, Rounds):  # whose counts are of rounds played, which nobody chose
        del found["draws"]
    for name in ("higher_expected_value", "underweighting"):
        found[name] = np.where(choices.experience, found[f"{name}_experience"], found[f"{name}_description"])
    outcomes, chances = np.nan_to_num(choices.outcomes), choices.probabilities
    deviations = outcomes - (outcomes * chances).sum(axis=2, keepdims=True)
    lead = np.subtract(*(chances * deviations**2).sum(axis=2).T)
    differs = np.abs(lead) > NOISE * (outcomes**2).max(axis=(1, 2))
    found["riskier"] = np.where(differs & ~unsampled(choices), (lead > 0) == choices.chose_a, np.nan)
    return {name: found[name] for name in CHOICE_MEASURES if name in found}


def of_choices(choices: Choices, names: tuple[str, str]) -> Iterator[PairedMeasure]:
    """For the sessions `names`."""
    pair, found = SessionPair.of(choices, names), of_each_choice(choices)
    for condition, keep in shared_conditions(choices, names):
        if type(choices) is not Choices:
            condition = ", ".join(filter(None, (kind_of(choices), condition)))
        for name, values in found.items():
            means = pair.means(choices.participant, np.where(keep, values, np.nan))
            yield PairedMeasure(condition, name, *CHOICE_MEASURES[name], means)


def same_choices(choices: Choices, names: tuple[str, str]) -> tuple[int, float, float] | None:
    """How often someone met a problem twice, the share of equal choices, and that share for two people."""
    pair, problems = SessionPair.of(choices, names), len(choices.problem.names)
    cells, cell = np.unique(choices.participant.codes * problems + choices.problem.codes, return_inverse=True)
    first, second = pair.means(Labels(cell, ("",) * len(cells)), choices.chose_a.astype(float))
    both = np.isfinite(first + second)
    first, second, problem = first[both], second[both], cells[both] % problems
    others = np.bincount(problem)[problem] - 1
    if not (compared := others > 0).any():
        return None
    elsewhere = (np.bincount(problem, second)[problem] - second) / np.maximum(others, 1)
    own, by_chance = (
        (first * later + (1 - first) * (1 - later))[compared].mean() for later in (second, elsewhere)
    )
    return int(compared.sum()), float(own), float(by_chance)


def of_judgments(judgments: Judgments, names: tuple[str, str]) -> Iterator[PairedMeasure]:
    """Each answer, among people who had the same evidence in both of the sessions `names`."""
    pair = SessionPair.of(judgments, names)
    for arm, keep in shared_conditions(judgments, names):
        for cell in conditions(judgments, by=("scenario", "group", "condition")):
            inside = keep & cell.keep
            for phase, code in sorted(
                {*zip(judgments.phase[inside], judgments.question.codes[inside], strict=True)}
            ):
                asked = inside & (judgments.phase == phase) & (judgments.question.codes == code)
                question = judgments.question.names[code]
                yield PairedMeasure(
                    ", ".join(filter(None, (arm, cell.name))),
                    f"{question}@{phase}",
                    f"Pr({question}) in phase {phase}",
                    True,
                    pair.means(judgments.participant, np.where(asked, judgments.probability, np.nan)),
                )


def of_people(table: AnswerTable, names: tuple[str, str]) -> Iterator[PairedMeasure]:
    """Numbers that a table gives once for each person and session, such as the score on a scale."""
    pair, person = SessionPair.of(table, names), table.participant
    for name in table.others.columns:
        if name in (*NOT_ABOUT_PEOPLE, "rt_ms") or (numbers := table.numbers(name)) is None:
            continue
        labels = table.column(name)
        if not any(len(in_several(person[rows], labels[rows])) for rows in map(np.flatnonzero, pair.rows)):
            first, second = pair.means(person, numbers)
            # Otherwise it is a setting of the study, or was asked once and copied.
            differs = len(np.unique(first[np.isfinite(first)])) > 1
            if differs and not np.array_equal(first, second, equal_nan=True):
                yield PairedMeasure(
                    "questionnaire", name, name.replace("_", " ").capitalize(), False, (first, second)
                )

"""Checks a table of repeated choices with feedback."""

from dataclasses import replace

import numpy as np

from candlelight.core.choices import WRITTEN_PROBLEM
from candlelight.core.columns import Bools, Converted, Floats, Ints, Labels, OtherColumns
from candlelight.core.conditions import CONDITION_COLUMNS
from candlelight.core.errors import NotEnoughData
from candlelight.core.prospects import DISCLOSURES
from candlelight.core.tables.rounds import DESCRIBED, FEEDBACK, MAX_ROUNDS, NOT_SHOWN, History, Rounds
from candlelight.core.wording import count, listing
from candlelight.files.sources.cells import as_texts, folded
from candlelight.files.sources.limits import MAX_CELLS, MAX_ROWS, require_within
from candlelight.files.tables.choices import MISSING_CODE
from candlelight.files.tables.derived import has_outcomes, in_slots
from candlelight.files.tables.gambles import distinct_problems
from candlelight.files.tables.keys import combined, key_of, people, refuse_repeats
from candlelight.files.tables.options import Options, read_amounts, read_options
from candlelight.files.tables.source import SourceTable

_DESCRIBED = {folded(name): code for code, name in enumerate(DESCRIBED)}
_DESCRIBED |= dict.fromkeys(("", "none", "no", "false", "0"), 0) | dict.fromkeys(("yes", "true", "1"), 3)


def rounds_of(table: SourceTable) -> Rounds:
    """What had to be worked out is added to the table's notes."""
    table = _answered(table)
    if not len(table):
        raise NotEnoughData(f"{table.name} has a header and no rounds.")
    study, arm, problem = (table.labels(name) for name in ("study", "arm", "problem"))
    participant, others = people(table, study), table.kept("trial", "session", "block", "format")
    chose_a = table.one_of("choice", ("A", "B")).equals("A")
    number = table.counts("round")
    table.refuse_any(np.isnan(number), "round", "is not a number")
    sequence = _sequences(table, participant, problem, arm, others, number.astype(np.intp))
    length = _earlier_rounds(table, participant, sequence, number.astype(np.intp))
    amounts, listed = _shown_amounts(table, chose_a), has_outcomes(table)
    options = _options(table, listed, amounts)
    described = _described(table, options)
    _refuse_changes(table, sequence, options, described)

    steps = np.zeros(sequence.max() + 1, np.intp)
    np.maximum.at(steps, sequence, length + 1)
    require_within(table.name, int(steps.sum()), MAX_ROWS, "rounds, counting those that are missing")
    if missing := int(steps.sum()) - len(table):
        table.notes.append(
            f"{count(missing, 'round is', 'rounds are')} missing before a person's last round of a problem. "
            "Each is taken to have passed without showing an outcome, as when time ran out."
        )
    history = History(np.full((steps.sum(), 2), NOT_SHOWN), (np.cumsum(steps) - steps)[sequence], length)
    history.shown[history.start + length] = slots = _slots(table, options, amounts, chose_a)
    regime = np.zeros(len(steps), np.intp)
    np.maximum.at(regime, sequence, (slots != NOT_SHOWN).sum(axis=1))

    unseen = (slots == NOT_SHOWN).all(axis=1)
    if "described" not in table.columns and unseen[length == 0].any():  # then why did people choose at all?
        table.notes.append(
            "Some problems begin without feedback, and nothing says that their options were described. So "
            "the models take people to have known only the outcomes that they were shown. If they could also "
            "read the options, the models' estimates and ranking may mislead."
        )
    disclosed = table.one_of("disclosed", DISCLOSURES)
    disclosed = replace(
        disclosed, codes=np.where(described.all(axis=1), DISCLOSURES.index("list"), disclosed.codes)
    )
    nowhere = np.zeros(len(table), bool)
    if listed.all() and (distinct := distinct_problems(problem, study, options, nowhere)) is not problem:
        others = replace(others, columns={**others.columns, WRITTEN_PROBLEM: Converted(problem)})
        problem = distinct
    return Rounds(
        *(participant, study, arm, problem, disclosed, ~nowhere, chose_a),
        *(options.outcomes, options.probabilities, history.counts(options.outcomes.shape[2])),
        others=others,
        history=history,
        described_options=described,
        regime=Labels(regime[sequence], FEEDBACK),
    )


def _answered(table: SourceTable) -> SourceTable:
    """Without the rounds in which nothing was chosen."""
    missed = as_texts(table.columns["choice"]).labels(absent="NA", any_case=True).equals("")
    if missed.any():
        table.refuse_any(
            missed & ~np.isnan(table.numbers("outcome")),
            "choice",
            lambda row: "this round has an outcome and no choice. Fill in the choice, or remove the round",
        )
        table.notes.append(f"{count(int(missed.sum()), 'round has', 'rounds have')} no choice to read.")
    return table.where(~missed)


def _numbered(key: Ints) -> Ints:
    return np.unique(key, return_inverse=True)[1]


def _sequences(
    table: SourceTable, person: Labels, problem: Labels, arm: Labels, others: OtherColumns, number: Ints
) -> Ints:
    """Each row's sequence, from 0. A person met a problem anew only where its rounds are numbered anew.

    So a column that counts blocks of rounds, or the trials of a whole session, divides no sequence.
    """

    def meetings(sequence: Ints) -> int:
        """Each sequence holds as many as the times that its commonest number occurs."""
        _, first, times = np.unique(combined([sequence, number]), return_index=True, return_counts=True)
        most = np.zeros(sequence.max() + 1, np.intp)
        np.maximum.at(most, sequence[first], times)
        return int(most.sum())

    sequence, used = _numbered(combined([person.codes, problem.codes])), list[str]()
    if (most := meetings(sequence)) == sequence.max() + 1:
        return sequence
    for name in (name for name in (*CONDITION_COLUMNS, "trial") if name == "arm" or name in others.columns):
        parts = _numbered(combined([sequence, (arm if name == "arm" else others.labels(name)).codes]))
        if sequence.max() < parts.max() < most and meetings(parts) == most:
            sequence, used = parts, [*used, name]
    refuse_repeats(
        table,
        combined([sequence, number]),
        "round",
        lambda first: (
            f"a duplicate: this participant has this round of this problem in {first}. "
            "If the problem was played twice, tell the two apart in a trial column"
        ),
    )
    table.notes.append(
        f"A problem's rounds are numbered anew in another {listing(used, 'or')}. Learning is taken to start "
        "afresh there."
    )
    return sequence


def _earlier_rounds(table: SourceTable, person: Labels, sequence: Ints, number: Ints) -> Ints:
    """How many rounds of its sequence came before each row. Numbers start at 0 or 1, or else run on."""
    sequences = sequence.max() + 1
    through = person.codes if len(person.present()) < sequences else np.zeros_like(sequence)
    if sequences > 1 and len(np.unique(combined([through, number]))) == len(number):
        order, sizes = np.lexsort((number, sequence)), np.bincount(sequence)
        earlier = np.empty_like(order)
        earlier[order] = np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        table.notes.append("The rounds are numbered on from problem to problem, so each is counted anew.")
    else:
        earlier = number - min(1, number.min())
    table.refuse_any(earlier >= MAX_ROUNDS, "round", f"is past the limit of {MAX_ROUNDS:,} rounds a problem")
    return earlier


def _shown_amounts(table: SourceTable, chose_a: Bools) -> Floats:
    """(rows, 2 options), with NaN for what the participant did not see."""
    stated = table.one_of("feedback", ("", *FEEDBACK)).codes - 1
    obtained, forgone = (read_amounts(table, name) for name in ("outcome", "forgone"))
    for place, (name, amounts) in enumerate((("outcome", obtained), ("forgone", forgone))):
        cause = "does not say what was shown, although this round's feedback says that something was"
        table.refuse_any((stated > place) & np.isnan(amounts), name, cause)
        amounts[(stated >= 0) & (stated <= place)] = np.nan
    cause = "stands beside a forgone outcome. Give the chosen option's outcome too, or neither"
    table.refuse_any(np.isnan(obtained) & ~np.isnan(forgone), "outcome", cause)
    return np.where(chose_a, [obtained, forgone], [forgone, obtained]).T


def _options(table: SourceTable, listed: Bools, amounts: Floats) -> Options:
    """Those that the table lists. Any other has the outcomes that it showed to anybody in that problem."""
    given = read_options(table.where(listed), np.ones(listed.sum(), bool)) if listed.any() else None
    if given and listed.all():
        return given
    problem, seen = key_of(table, ("study", "arm", "problem")), []
    for own in amounts.T:
        rows = np.flatnonzero(~listed & ~np.isnan(own))
        values, codes = np.unique(-own[rows], return_inverse=True)
        _refuse_missing_codes(table, -values)
        first = rows[np.unique(combined([problem[rows], codes]), return_index=True)[1]]
        seen += in_slots(problem[first], problem.max() + 1, own[first])
    slots = max(*map(len, seen), given.outcomes.shape[2] if given else 1)
    require_within(table.name, 6 * slots * len(table), MAX_CELLS, "cells for outcomes")
    outcomes = np.full((len(table), 2, slots), np.nan)
    for option, own in enumerate(seen):
        outcomes[~listed, option, : len(own)] = own.T[problem[~listed]]
    probabilities = np.where(np.isnan(outcomes), 0, np.nan)
    if given:
        for whole, part in ((outcomes, given.outcomes), (probabilities, given.probabilities)):
            whole[listed, :, : part.shape[2]] = part
    table.notes.append(
        "The problems' true outcomes and probabilities are not given, so each option is taken to have the "
        "outcomes that it showed in that problem, to anybody."
    )
    return Options(outcomes, probabilities, np.zeros_like(outcomes))


def _refuse_missing_codes(table: SourceTable, amounts: Floats) -> None:
    doubtful = [amount for amount in amounts.tolist() if MISSING_CODE.fullmatch(f"{amount:.15g}")]
    for name in ("outcome", "forgone") if doubtful else ():
        table.refuse_any(
            np.isin(table.numbers(name), doubtful),
            name,
            "may stand for an outcome that was not shown. If so, leave such cells empty, or name it under "
            "'missing' in a recipe. If it is a real amount, give the options' outcomes (a_x1, b_x1 …)",
        )


def _described(table: SourceTable, options: Options) -> Bools:
    written = table.labels("described")
    codes = np.array([_DESCRIBED.get(folded(name), -1) for name in written.names])[written.codes]
    table.refuse_any(codes < 0, "described", f"is not {listing(DESCRIBED, 'or')}")
    described: Bools = codes[:, None] & np.array([1, 2]) > 0
    table.refuse_any(
        (described & ~(options.probabilities.sum(axis=2) > 0)).any(axis=1),
        "described",
        "needs the outcomes and probabilities that were described (a_x1, a_p1 …)",
    )
    return described


def _refuse_changes(table: SourceTable, sequence: Ints, options: Options, described: Bools) -> None:
    first = np.unique(sequence, return_index=True)[1][sequence]
    cause = "differs from an earlier row of this problem. An option is described in all its rounds or in none"
    table.refuse_any((described != described[first]).any(axis=1), "described", cause)
    for part, cells in zip("xp", options, strict=False):
        differs = ~np.isclose(cells, cells[first], rtol=0, atol=1e-9 * (part == "p"), equal_nan=True)
        for option, side in enumerate("ab"):
            table.refuse_any(
                differs[:, option].sum(axis=1) > 0,
                f"{side}_{part}1",
                lambda row: (
                    f"the options differ from those in {table.place(first[row])}, a round of the same "
                    "problem. These columns list all that an option can pay, and are the same in every round"
                ),
            )


def _slots(table: SourceTable, options: Options, amounts: Floats, chose_a: Bools) -> Ints:
    matches = options.outcomes == amounts[..., None]
    slots = np.where(matches.any(axis=2), matches.argmax(axis=2), NOT_SHOWN)
    unknown, rows = (slots == NOT_SHOWN) & ~np.isnan(amounts), np.arange(len(table))
    for name, option in (("outcome", ~chose_a * 1), ("forgone", chose_a * 1)):
        for index, side in enumerate("AB"):
            cause = (
                f"is not among the outcomes that the table gives for option {side}. Give them all, or none"
            )
            table.refuse_any(unknown[rows, option] & (option == index), name, cause)
    return slots

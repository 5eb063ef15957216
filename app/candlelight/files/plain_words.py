"""Reads a table or a recipe, and says in plain words what it holds."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from candlelight.core.choices import WRITTEN_PROBLEM, Choices
from candlelight.core.columns import Ints, Labels
from candlelight.core.conditions import natural
from candlelight.core.judgments import Judgments
from candlelight.core.tables.rounds import Rounds
from candlelight.core.tables.valuations import Valuations
from candlelight.core.wording import MINUS, count, listing
from candlelight.files.answers import READERS, read_kinds
from candlelight.files.problems import read_problems
from candlelight.files.recipes.preview import Preview, ProblemRow
from candlelight.files.table import Source, peek
from candlelight.files.tables.keys import combined

EXAMPLES = 4
MOST_PROBLEMS = 12
FEWEST_TO_DOUBT, DOUBTFUL_SHARE = 30, 0.4  # choices, and the share of them that followed the higher mean
MOST_DRAWS = 8  # of one option, in a sentence


def preview(source: Source) -> Preview:
    """Raises what an analysis of `source` would, if it cannot be read."""
    header, found = peek(source), Preview()
    kinds = {header.nearest, *header.sheets}
    for kind, table in read_kinds(source, [k for k in READERS if k in kinds], notes=found.notes).items():
        _IN_WORDS[kind](found, table)
    if kinds == {"problems"}:
        problems = read_problems(source, found.notes)
        found.totals["Problems"] = len(problems)
        found.problems += [
            ProblemRow(name=p.name, a=_pays(p.a.pairs()), b=_pays(p.b.pairs()))
            for p in problems[:MOST_PROBLEMS]
        ]
    return found


def _amount(amount: float) -> str:
    return f"{amount:.10g}".replace("-", MINUS)


def _pays(pairs: Iterable[tuple[float, float]]) -> str:
    listed = [(_amount(amount), chance) for amount, chance in pairs if amount == amount]
    if not listed:
        return "amounts that nobody saw"
    if len(listed) == 1 and listed[0][1] == 1:
        return f"{listed[0][0]} for sure"
    parts = [amount if chance != chance else f"{amount} ({chance * 100:.4g}%)" for amount, chance in listed]
    return listing(parts if len(parts) <= 8 else [*parts[:7], f"{len(parts) - 7} more"], "or")


def _text(labels: Labels, row: int) -> str:
    return labels.names[int(labels.codes[row])]


def _examples(*keys: Ints) -> list[int]:
    """Rows from the start to the end of the table, including one for each combination of the keys."""
    rows = np.sort(np.unique(combined(keys), return_index=True)[1])[: EXAMPLES + 2].tolist()
    spread = np.linspace(0, len(keys[0]) - 1, EXAMPLES).astype(int).tolist()
    return sorted(list(dict.fromkeys([*rows, *spread]))[: max(EXAMPLES, len(rows))])


def _option(choices: Choices, row: int, option: int) -> str:
    return _pays(zip(choices.outcomes[row, option], choices.probabilities[row, option], strict=True))


def _drew(choices: Choices, row: int, option: int) -> str:
    amounts, counts, draws = choices.outcomes[row, option], choices.counts[row, option], choices.draws
    if not counts.any():
        return "nothing"
    if draws is not None and len(slots := draws.slot[(draws.row == row) & (draws.option == option)]):
        more = f" … ({len(slots):,} draws in all)" * (len(slots) > MOST_DRAWS)
        return ", ".join(map(_amount, amounts[slots[:MOST_DRAWS]])) + more
    seen = [(_amount(amount), times) for amount, times in zip(amounts, counts, strict=True) if times]
    if choices.uncounted is not None and choices.uncounted[row]:
        return listing(f"{amount} in {times / counts.sum():.0%} of draws" for amount, times in seen)
    return listing(f"{amount} {'once' if times == 1 else f'({times:.0f} times)'}" for amount, times in seen)


def _problem(choices: Choices, row: int) -> str:
    places = [f"{name} {text}" for name in ("study", "arm") if (text := _text(getattr(choices, name), row))]
    # Within its study and arm, a name that was numbered to tell it from another arm's needs no number.
    written = WRITTEN_PROBLEM in choices.column_names and places
    names = choices.column(WRITTEN_PROBLEM) if written else choices.problem
    return _text(names, row) + (f" ({', '.join(places)})" if places else "")


def _choice(choices: Choices, row: int) -> str:
    sides = list(zip("AB", choices.sampled_options[row], strict=True))
    told = [
        f"{side} pays {_option(choices, row, k)}" for k, (side, sampled) in enumerate(sides) if not sampled
    ]
    drew = [f"{_drew(choices, row, k)} from {side}" for k, (side, sampled) in enumerate(sides) if sampled]
    did = ", ".join(
        verb + " and ".join(own) for verb, own in (("was told that ", told), ("drew ", drew)) if own
    )
    who, chose = _text(choices.participant, row), "A" if choices.chose_a[row] else "B"
    return f"Problem {_problem(choices, row)}: Participant {who} {did}, then chose {chose}."


def _add_choices(found: Preview, choices: Choices) -> None:
    sampled = choices.experience
    found.totals |= {"Participants": len(choices.participant.present()), "Choices": len(choices)}
    if sampled.any() and not sampled.all():
        found.totals |= {"From description": int((~sampled).sum()), "From experience": int(sampled.sum())}
    _add_problems(found, choices)
    if sampled.any() and not choices.lacks_counts:
        draws = choices.counts[sampled].sum((1, 2))
        median = float(np.median(draws))
        found.totals |= {
            "Draws": int(draws.sum()),
            "Median draws per choice": median if median % 1 else int(median),
        }
    if blind := int((choices.sampled_options & (choices.counts.sum(2) == 0)).any(1).sum()):
        found.notes.append(
            f"In {count(blind, 'choice')}, an option was never drawn from. Models are fitted to the other "
            f"{int(sampled.sum()) - blind:,} from experience."
        )
    found.warnings += _signs_of_swapped_codes(choices)
    found.examples += [
        _choice(choices, row)
        for row in _examples(sampled.astype(np.intp), choices.study.codes, choices.arm.codes)
    ]


def _signs_of_swapped_codes(choices: Choices) -> list[str]:
    """People mostly take what looked better. Far fewer than half is more often a slip than a finding."""
    shown = np.where(choices.sampled_options[..., None], choices.counts, choices.probabilities)
    followed = choices.chose_higher(shown)
    followed = followed[~np.isnan(followed)]
    if len(followed) < FEWEST_TO_DOUBT or followed.mean() >= DOUBTFUL_SHARE:
        return []
    return [
        f"Only {followed.mean():.0%} of the choices went to the option that paid more on average, by what "
        "the person drew or read. That is unusual, so check that the codes for A and B are not swapped."
    ]


def _round(rounds: Rounds, row: int) -> str:
    one, sides = rounds.pick(np.array([row]), None), "AB" if rounds.chose_a[row] else "BA"
    [obtained], [forgone] = one.outcome(), one.outcome(forgone=True)
    saw = f"saw that it paid {_amount(obtained)}" if obtained == obtained else "was shown no outcome"
    saw += f" and that {sides[1]} would have paid {_amount(forgone)}" if forgone == forgone else ""
    who = _text(rounds.participant, row)
    return (
        f"Problem {_problem(rounds, row)}, round {one.round[0]}: Participant {who} chose {sides[0]}, and "
        f"{saw}."
    )


def _add_rounds(found: Preview, rounds: Rounds) -> None:
    people = "Participants with feedback" if found.totals else "Participants"
    found.totals |= {people: len(rounds.participant.present()), "Rounds": len(rounds)}
    feedback = rounds.column("feedback")
    if len(kinds := feedback.present()) > 1:
        names = {kind: "no" if kind == "none" else kind for kind in kinds}
        found.totals |= {f"With {names[kind]} feedback": int(feedback.equals(kind).sum()) for kind in kinds}
    if not found.problems:
        _add_problems(found, rounds)
    found.examples += [_round(rounds, row) for row in _examples(feedback.codes, rounds.arm.codes)]


def _valuation(valuations: Valuations, row: int) -> str:
    low, high = valuations.low[row], valuations.high[row]
    bounds = [
        f"{words} {_amount(end)}"
        for words, end in (("more than", low), ("at most", high))
        if np.isfinite(end)
    ]
    worth = _amount(low) if low == high else " and ".join(bounds)
    did = (
        f"drew {_drew(valuations, row, 0)} from an option"
        if valuations.experience[row]
        else f"was told that an option pays {_option(valuations, row, 0)}"
    )
    who = _text(valuations.participant, row)
    return f"Problem {_problem(valuations, row)}: Participant {who} {did}, and valued it at {worth}."


def _add_valuations(found: Preview, valuations: Valuations) -> None:
    found.totals |= {
        "Participants who valued" if found.totals else "Participants": len(valuations.participant.present()),
        "Valuations": len(valuations),
        "Of them, intervals": int((valuations.low < valuations.high).sum()),
        "Options valued": len(valuations.problem.present()),
    }
    rows = _examples(valuations.mode.codes, valuations.study.codes, valuations.arm.codes)
    found.examples += [_valuation(valuations, row) for row in rows]


def _add_problems(found: Preview, choices: Choices) -> None:
    key = combined([choices.study.codes, choices.arm.codes, choices.problem.codes])
    _, first, problem, sizes = np.unique(key, return_index=True, return_inverse=True, return_counts=True)
    chose_a, found.totals["Problems"] = np.bincount(problem, choices.chose_a), len(first)
    listed = sorted(
        np.argsort(first)[:2000].tolist(),
        key=lambda k: (
            key[first[k]] // len(choices.problem.names),
            natural(_text(choices.problem, int(first[k]))),
        ),
    )
    found.problems += [
        ProblemRow(
            name=_problem(choices, first[k]),
            a=_option(choices, first[k], 0),
            b=_option(choices, first[k], 1),
            choices=int(sizes[k]),
            chose_a=chose_a[k] / sizes[k],
        )
        for k in listed[:MOST_PROBLEMS]
    ]


def _judgment(judgments: Judgments, row: int) -> str:
    phase = int(judgments.phase[row])
    when = {1: "before the experience", 2: "after the experience"}.get(phase, f"after experience {phase - 1}")
    group = _text(judgments.group, row)
    about = ", ".join(filter(None, ["control" if judgments.control[row] else "experimental", group]))
    event = _text(judgments.question, row).replace("|", " given ").replace("~", "not ")
    answer = judgments.probability[row]
    said = (
        f"put the probability of {event} at {answer * 100:.4g}%"
        if answer == answer
        else f"gave none for {event}"
    )
    who, scenario = _text(judgments.participant, row), _text(judgments.scenario, row)
    return f"Scenario {scenario}: Participant {who} ({about}), {when}, {said}."


def _add_judgments(found: Preview, judgments: Judgments) -> None:
    people = judgments.participant
    found.totals |= {
        "Participants who judged" if found.totals else "Participants": len(people.present()),
        "Of them, controls": len(people[np.flatnonzero(judgments.control)].present()),
        "Judgments": int((~np.isnan(judgments.probability)).sum()),
        "Scenarios": len(judgments.scenario.present()),
    }
    rows = _examples(judgments.phase, judgments.control.astype(np.intp))
    found.examples += [_judgment(judgments, row) for row in rows]


_IN_WORDS: dict[str, Callable[[Preview, Any], None]] = {
    "choices": _add_choices,
    "rounds": _add_rounds,
    "valuations": _add_valuations,
    "judgments": _add_judgments,
}

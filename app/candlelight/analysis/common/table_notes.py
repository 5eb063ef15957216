"""How a table was understood where there was more than one way, and what no analysis tells apart."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from candlelight.core.choices import WRITTEN_PROBLEM, Choices
from candlelight.core.conditions import conditions, in_several, natural
from candlelight.core.judgments import Judgments
from candlelight.core.tables.rounds import Rounds
from candlelight.core.wording import count, listing
from candlelight.documents.document import Block, Section, Table

MAX_LISTED = 200  # problems


def section(tables: Sequence[Choices | Judgments], notes: Sequence[str] = ()) -> Section | None:
    """It opens with the reader's own `notes`. None where there is nothing to say."""
    said = list(notes)
    said += [note for table in tables for note in _about_ids(table)]
    said += [note for table in tables for note in _about_versions(table)]
    choices = next((table for table in tables if isinstance(table, Choices)), None)
    if choices is not None and not isinstance(choices, Rounds) and (repeats := _repeats(choices)):
        said.append(
            f"{count(repeats, 'choice repeats', 'choices repeat')} a problem that the same person had met in "
            "the same condition. Every result pools first and later meetings."
        )
    if (
        choices is not None
        and choices.stated is not None
        and (mixed := int(choices.stated.any(axis=1).sum()))
    ):
        said.append(
            f"In {count(mixed, 'choice')} from experience, one option was described. Models take its stated "
            "probabilities, form beliefs only about the sampled option, and weight both options alike."
        )
    blocks: list[Block] = []
    if choices is not None and WRITTEN_PROBLEM in choices.column_names:
        written = choices.column(WRITTEN_PROBLEM)
        if len(shared := in_several(written, choices.problem)):
            said.append(
                f"{count(len(shared), 'problem name covers', 'problem names cover')} more than one pair of "
                "options. Each pair is kept as a problem of its own, with a number after its name."
            )
            blocks.append(_gambles(choices.where(np.isin(written.codes, shared))))
    if not said:
        return None
    return Section(
        name="table", title="How the table was read", summary=" ".join(dict.fromkeys(said)), blocks=blocks
    )


def _about_ids(table: Choices | Judgments) -> list[str]:
    ids = table.participant.present()
    spellings = Counter(map(str.casefold, ids))
    said = []
    if alike := [f"“{name}”" for name in ids if spellings[name.casefold()] > 1]:
        said.append(
            f"Ids that differ only in letter case, such as {listing(alike[:2])}, are different people."
        )
    # An arm that was split by its sampling rule is named like `main (free)`.
    arms = table.column("arm")
    stems = np.unique([name.rpartition(" (")[0] or name for name in arms.names], return_inverse=True)[1]
    if twice := len(in_several(table.participant, type(arms)(stems[arms.codes], arms.names))):
        said.append(
            f"{count(twice, 'id occurs', 'ids occur')} in more than one arm, and each is taken as one "
            "person. If each arm numbered its own participants, give them different ids."
        )
    return said


def _about_versions(table: Choices | Judgments) -> list[str]:
    versions = table.column("version").present() if "version" in table.column_names else []
    return [f"Every result pools the table's {len(versions):,} versions of the design."] * (len(versions) > 1)


def _repeats(choices: Choices) -> int:
    key = choices.participant.codes * len(choices.problem.names) + choices.problem.codes
    return len(choices) - sum(len(np.unique(key[part.rows])) for part in conditions(choices))


def _gambles(choices: Choices) -> Table:
    # The row to show is one that states the true probabilities, if any does.
    partial = np.isnan(choices.probabilities).any((1, 2))
    order = np.argsort(partial if choices.describes_draws is None else partial | choices.describes_draws)
    _, first, sizes = np.unique(choices.problem_numbers()[order], return_index=True, return_counts=True)

    def option(row: int, side: int) -> str:
        cells = zip(choices.outcomes[row, side], choices.probabilities[row, side], strict=True)
        return ", ".join(f"{x:.15g}" + ("" if np.isnan(p) else f" ({p:.3g})") for x, p in cells if x == x)

    def name(row: int) -> str:
        return ", ".join(
            filter(None, (own.names[own.codes[row]] for own in (choices.study, choices.problem)))
        )

    listed = sorted(
        zip(order[first][:MAX_LISTED], sizes, strict=False), key=lambda each: natural(name(each[0]))
    )
    notes = ["Probabilities are in brackets. A name with no number holds the rows that fit several pairs."]
    return Table(
        name="shared-names",
        title="Problems that share a name",
        columns=["Problem", "Option A", "Option B", "Choices"],
        rows=[[name(row), option(row, 0), option(row, 1), size] for row, size in listed],
        notes=notes + [f"Only {MAX_LISTED} of {len(first):,} are listed."] * (len(first) > MAX_LISTED),
        folded=len(listed) > 10,
    )

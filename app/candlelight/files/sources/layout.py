"""Which columns a kind of table has, and how a file's headings are matched to them."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import islice, takewhile

from candlelight.core.columns import plain_heading
from candlelight.core.errors import InvalidInput
from candlelight.files.sources.limits import Limits


@dataclass(frozen=True)
class Layout:
    """`text` and `numbers` are regular expressions for the columns that have a meaning here."""

    kind: str
    required: tuple[str, ...]
    text: str
    numbers: str
    derivable: tuple[str, ...] = ()  # those of `required` that can often be worked out from the others
    limits: Limits = field(default_factory=Limits)
    # Among several layouts, a table with none of these columns is not of this one, and one with two is
    # of this one rather than of another that fits as well.
    telling: tuple[str, ...] = ()

    def lacking(self, names: Collection[str]) -> list[str]:
        """The columns that a table with these `names` cannot do without."""
        return [name for name in self.required if name not in names and name not in self.derivable]

    def is_number(self, column: str) -> bool:
        return re.fullmatch(self.numbers, column) is not None

    def knows(self, column: str) -> bool:
        return self.is_number(column) or re.fullmatch(self.text, column) is not None


def is_share(column: str) -> bool:
    """Whether it holds probabilities or relative frequencies, which may be percentages or fractions."""
    return column == "probability" or column[:3] in ("a_p", "b_p", "a_f", "b_f")


RECOGNISED = 0.5  # the share of the required names that shows a row to be the header
NUMBER = re.compile(r"\s*[-+]?[0-9]*[.,]?[0-9]+\s*")
THIRD_OPTION = re.compile(r"(c_[xpn]|[d-h]_x)\d{1,6}")
CHOICES = Layout(
    "choices",
    required=("participant", "mode", "problem", "choice", "a_x1", "b_x1"),
    text="participant|study|arm|mode|problem|trial|choice|disclosed|sampling|session|block|format"
    "|described_option",
    numbers=r"[ab]_[xpnf]\d{1,6}|[ab]_draws",
    derivable=("problem",),
)
DRAWS = Layout(
    "draws",
    required=("participant", "problem", "draw", "option", "outcome"),
    text="participant|study|arm|session|block|problem|trial|option",
    numbers="draw|outcome",
    derivable=("problem",),
)
# A row per draw that also holds the choice.
LOG = Layout(
    "choices",
    required=("participant", "draw", "option", "outcome", "choice"),
    text=f"{CHOICES.text}|option",
    numbers=f"{CHOICES.numbers}|{DRAWS.numbers}",
)
PROBLEMS = Layout(
    "problems",
    required=("problem", "a_x1", "b_x1"),
    text="problem|study|arm|mode|disclosed|format|option",
    numbers=r"[ab]_[xp]\d{1,6}|outcome|probability",
    derivable=("a_x1", "b_x1"),
)
PARTICIPANTS = Layout(
    "participants",
    required=("participant",),
    text="participant|study|arm|session|mode|disclosed|sampling|format|scenario|group|condition",
    numbers="",
)
JUDGMENTS = Layout(
    "judgments",
    required=("participant", "scenario", "condition", "phase", "question", "probability"),
    text="participant|study|arm|scenario|group|condition|question",
    numbers="phase|probability",
)
ROUNDS = Layout(
    "rounds",
    required=("participant", "problem", "round", "choice", "outcome"),
    text="participant|study|arm|problem|trial|choice|feedback|described|disclosed|session|block|format",
    numbers=r"round|outcome|forgone|[ab]_[xp]\d{1,6}",
    telling=("round", "forgone", "feedback"),
)
VALUATIONS = Layout(
    "valuations",
    required=("participant", "mode", "problem", "a_x1", "equivalent"),
    text="participant|study|arm|mode|problem|trial|disclosed|sampling|session|block|format",
    numbers=r"equivalent|low|high|a_[xpnf]\d{1,6}|a_draws",
    derivable=("problem", "equivalent"),
    telling=("equivalent",),
)
INTERVALS = replace(
    VALUATIONS, required=("participant", "mode", "problem", "a_x1", "low", "high"), telling=("low",)
)
# Of the tables that can be analysed. A kind may have several. Of two that fit equally, the first wins.
ANSWERS = (CHOICES, JUDGMENTS, LOG, ROUNDS, INTERVALS, VALUATIONS)


@dataclass(frozen=True)
class Wanted:
    """The layouts that a table may have, and the user's mapping from our column names to the file's.

    A name that is mapped to "" is read from no column, even if the file has one by that name.
    """

    layouts: tuple[Layout, ...]
    mapping: Mapping[str, str]
    header: int | None = None  # the header's index among the rows, if the user has said which it is

    @property
    def limits(self) -> Limits:
        return self.layouts[0].limits

    def pairs(self, headings: Sequence[str]) -> list[tuple[str, int]]:
        """Our names, each with the position of a heading that gives it. One heading may give several."""
        mapped: dict[str, list[str]] = {}
        for ours, theirs in self.mapping.items():
            mapped.setdefault(plain_heading(theirs), []).append(plain_heading(ours))
        taken = set(map(plain_heading, self.mapping))
        return [
            (ours, position)
            for position, name in enumerate(map(plain_heading, headings))
            if name
            for ours in mapped.get(name, [] if name in taken else [name])
        ]

    def names(self, headings: Sequence[str]) -> set[str]:
        return {name for name, _ in self.pairs(headings)}

    def fit(self, headings: Sequence[str]) -> tuple[float, Layout]:
        """The nearest layout, and the share of its required columns that these headings give."""
        names = self.names(headings)

        def merit(layout: Layout) -> tuple[float, bool]:
            told = len(names.intersection(layout.telling))
            possible = bool(told) or not layout.telling or len(self.layouts) == 1
            return possible * len(names.intersection(layout.required)) / len(layout.required), told > 1

        best = max(self.layouts, key=merit)
        return merit(best)[0], best

    def rank(self, cells: Sequence[str]) -> tuple[float, int]:
        """How much a row looks like the header: by its known names, then by its filled cells."""
        return self.fit(cells)[0], sum(bool(cell.strip()) for cell in cells)

    def header_row(self, rows: Sequence[Sequence[str]]) -> int:
        """The index of the header among a file's first rows; those above it are titles."""
        if self.header is not None:
            return min(self.header, len(rows) - 1)
        ranks = [self.rank(cells) for cells in rows]
        if max(ranks)[0] >= RECOGNISED:
            return ranks.index(max(ranks))
        # Few names are known. Data rows may be fuller than a header that leaves a cell or two unnamed.
        fullest = max(filled for _, filled in ranks)
        first, *later = (index for index, rank in enumerate(ranks) if rank[1] >= 0.75 * fullest)
        worded = takewhile(lambda index: not any(map(NUMBER.fullmatch, rows[index])), later)
        return max([first, *islice(worded, 3)], key=lambda index: ranks[index][0])

    def positions(self, name: str, headings: Sequence[str]) -> dict[str, int]:
        """Where each column to be read is. Refuses a table that lacks one, or has one twice."""
        layout = self.layouts[0]
        listing = ", ".join(heading.strip()[:40] for heading in headings[:40] if heading.strip()) or "none"
        present = set(map(plain_heading, headings))
        for ours, theirs in self.mapping.items():
            if not layout.knows(plain_heading(ours)):
                raise InvalidInput(
                    f"'{theirs}' is mapped to '{ours}', which is not a column of a {layout.kind} table. "
                    "A mapping gives Candlelight's name first, then the file's: participant=subject."
                )
            if theirs and plain_heading(theirs) not in present:
                raise InvalidInput(f"{name} has no column '{theirs}' to use as '{ours}'. It has: {listing}.")
        found: dict[str, int] = {}
        for column, position in self.pairs(headings):
            if layout.knows(column) and found.setdefault(column, position) != position:
                raise InvalidInput(f"{name} has two columns named '{column}'. Remove or rename one.")
        if missing := layout.lacking(found):
            near = get_close_matches(missing[0], sorted(present - set(found)), n=1)
            hint = "If every row has the same mode, give it, as in --mode description. " * ("mode" in missing)
            raise InvalidInput(
                f"{name} lacks {', '.join(missing)}, which a {layout.kind} table needs. Its columns are: "
                f"{listing}. Rename them or map them, as in {missing[0]}={near[0] if near else 'YOUR_NAME'}. "
                f"{hint}For a file in a shape of its own, `candlelight import` drafts a recipe."
            )
        return found

"""The controls of a card. `answers` turns what the browser sends for them back into a recipe."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from candlelight.core.conditions import natural
from candlelight.files.recipes import suggestions
from candlelight.files.recipes.kinds import OurColumn
from candlelight.files.recipes.model import FILE, OPEN, ROW, SHEET, SurveyQuestion
from candlelight.files.recipes.outline import ColumnOutline
from candlelight.files.sources.layout import is_share
from candlelight.files.sources.names import plain_code
from candlelight.server.imports.cards import Card

# A field's choice is "", or starts with one of these.
COLUMN, CONSTANT, PER_FILE = ":", "=", "*"
Options = list[tuple[str, str]]
ALWAYS_A_COLUMN = (
    "choice",
    "option",
    "outcome",
    "forgone",
    "draw",
    "round",
    "probability",
    "equivalent",
    "low",
    "high",
)
SAMPLED_BEFORE = ("choices", "valuations")  # the kinds of answer that draws can lead to
SLOT = re.compile(r"([ab])_[xpnf](\d\d?)")
PARTS = {"x": "Amount", "p": "Probability", "n": "Times drawn", "f": "Share of draws"}
TYPED_OPTIONS = {
    "a_x1": "A pays",
    "a_p1": "with probability",
    "a_x2": "or else",
    "b_x1": "B pays",
    "b_p1": "with probability",
    "b_x2": "or else",
}


@dataclass(frozen=True)
class Code:
    theirs: str
    rows: int
    ours: str


@dataclass(frozen=True)
class FormField:
    """Where one of our columns comes from."""

    column: OurColumn
    chosen: str
    options: Options
    constant: str = ""
    per_file: Sequence[str] = ()
    codes: Sequence[Code] = ()
    first: Sequence[str] = ()  # cells of the chosen column


@dataclass(frozen=True)
class RowFilter:
    heading: str = ""
    keeps: bool = False
    values: Sequence[str] = ()
    offered: dict[str, int] = field(default_factory=dict)  # to be ticked; if there are none, values are typed


@dataclass(frozen=True)
class QuestionRow:
    column: ColumnOutline
    given: dict[str, str]
    codes: Sequence[Code]


def codes_of(ours: OurColumn, column: ColumnOutline | None, given: dict[str, str]) -> list[Code]:
    """Each of their codes that needs a meaning, with the one that it has or the one that we suggest."""
    rows = {plain_code(code).casefold(): n for code, n in column.codes.items()} if column else {}
    said = {plain_code(code).casefold() for code in given}
    foreign = suggestions.foreign_codes(ours, column) if column else []
    meanings = given | {
        c: suggestions.meaning(ours, c) for c in foreign if plain_code(c).casefold() not in said
    }
    return [
        Code(code, rows.get(plain_code(code).casefold(), 0), meanings[code])
        for code in sorted(meanings, key=natural)
    ]


@dataclass
class CardForm:
    card: Card
    others: Sequence[Card]  # the recipe's other cards

    def _has(self, kind: str) -> bool:
        return any(card.uses[0].kind == kind for card in self.others)

    @property
    def is_survey(self) -> bool:
        return bool(self.card.entry.questions)

    @property
    def _only_draws(self) -> bool:
        """Whether these are draws whose answers are in another table."""
        return self.card.uses[0].kind == "draws" and any(map(self._has, SAMPLED_BEFORE))

    @property
    def lists_options(self) -> bool:
        """Whether this is the table that is expected to say what the options pay."""
        kind = self.card.uses[0].kind
        return kind == "problems" or (kind in SAMPLED_BEFORE and not self._has("problems"))

    def is_needed(self, ours: OurColumn) -> bool:
        """A table of participants, or each question of a survey, may give it instead."""
        if not ours.needed or ours.name == "participant":
            return ours.needed
        people = (card for card in self.others if card.uses[0].kind == "participants")
        asked = self.card.entry.questions.values()
        return not (
            any(card.sources.get(ours.name) or ours.name in card.entry.set for card in people)
            or (bool(asked) and all(ours.name in question.constants for question in asked))
        )

    def _field(self, ours: OurColumn) -> FormField:
        card, name = self.card, ours.name
        constants = [use.entry.set.get(name) for use in card.uses]
        heading = card.sources.get(name, "")
        options = [("", "Choose…" if self.is_needed(ours) else "Not in the file")]
        options += [
            (COLUMN + own, own[:80])
            for own in dict.fromkeys([*card.sheet.headings, heading])
            if own not in ("", OPEN, ROW, FILE, SHEET)
        ]
        implied = {ROW: "The row number", FILE: "The file's name", SHEET: "The sheet's name"}
        offered = {
            ROW: name in ("participant", "draw", "round", "trial", "problem"),
            FILE: name in ("participant", "problem"),
            SHEET: name in ("participant", "problem") and card.sheet.sheet,
        }
        options += [(COLUMN + key, text) for key, text in implied.items() if offered[key] or key == heading]
        if name not in ALWAYS_A_COLUMN or any(constants):
            options += [(CONSTANT + value, f"Always {value}") for value in ours.allowed]
            options += [(CONSTANT, "The same in every row…")] * (not ours.allowed)
            options += [(PER_FILE, "Differs from file to file…")] * (len(card.uses) > 1)
        if len(set(constants)) > 1 or (
            len(constants) > 1 and constants[0] == OPEN and card.entry.columns.get(name) == ""
        ):
            return FormField(ours, PER_FILE, options, per_file=[value or OPEN for value in constants])
        if (constant := constants[0]) is not None:
            known = next((value for value in ours.allowed if value.lower() == constant.lower()), None)
            chosen = CONSTANT if not ours.allowed else CONSTANT + known if known else ""
            return FormField(ours, chosen, options, constant=constant)
        if heading in ("", OPEN):
            return FormField(ours, "", options)
        column = card.column(heading)
        given = card.values.get(name, {})
        if name == card.kind.answer == "choice" and column and column.codes.get("", 0) > self._empty_rows:
            given = {"": ""} | given
        codes = codes_of(ours, column, given) if ours.allowed or ours.examples else []
        return FormField(ours, COLUMN + heading, options, codes=codes, first=column.first if column else ())

    @property
    def _empty_rows(self) -> int:
        return sum(
            min((own.codes.get("", 0) for own in use.sheet.columns), default=0) for use in self.card.uses
        )

    @cached_property
    def fields(self) -> list[FormField]:
        kind = self.card.kind
        skipped = (kind.answer, *kind.asked) if self.is_survey else ()
        if self._only_draws:
            skipped = tuple(own.name for own in kind.columns if not kind.layout.knows(own.name))
        return [self._field(ours) for ours in kind.columns if ours.name not in skipped]

    @cached_property
    def parts(self) -> str:
        """What can be said about each outcome: `x`, `p`, and where no draws are given, `n` and `f`."""
        card = self.card
        described = all(use.entry.set.get("mode") == "description" for use in card.uses)
        counted = card.uses[0].kind in SAMPLED_BEFORE and not (described or self._has("draws"))
        return "xp" + "nf" * (
            counted or any(name[:3] in ("a_n", "b_n", "a_f", "b_f") for name in card.sources)
        )

    @cached_property
    def outcomes(self) -> dict[str, list[list[FormField]]]:
        """By option, a row of fields for each outcome, and one to spare."""
        card = self.card
        if not card.kind.has_options or self.is_survey or self._only_draws:
            return {}
        names = [
            name for name in (*card.entry.set, *card.sources) if name in card.entry.set or card.sources[name]
        ]
        used = [(match[1], int(match[2])) for name in names if (match := SLOT.fullmatch(name))]
        return {
            side: [
                [self._field(OurColumn(f"{side}_{part}{slot}", PARTS[part], "")) for part in self.parts]
                for slot in range(1, 2 + max([1, *(slot for own, slot in used if own == side)]))
            ]
            for side in card.kind.sides
        }

    @cached_property
    def totals(self) -> dict[str, FormField]:
        """Each option's number of draws, which turns its shares into counts."""
        about = "The ignorance and Carnap priors need this beside the shares. The diffuse prior does not."
        sides = [
            side
            for side in self.outcomes
            if self.card.sources.get(f"{side}_f1") or self.card.sources.get(f"{side}_draws")
        ]
        return {
            side: self._field(OurColumn(f"{side}_draws", f"Number of draws from {side.upper()}", about))
            for side in (self.outcomes if sides else ())
        }

    @property
    def all_fields(self) -> list[FormField]:
        return [
            *self.fields,
            *(own for rows in self.outcomes.values() for row in rows for own in row),
            *self.totals.values(),
        ]

    @property
    def has_scale(self) -> bool:
        shares = any(is_share(own.column.name) for own in self.all_fields if own.chosen)
        return shares or self.card.uses[0].kind == "judgments" or self.card.entry.scale is not None

    @cached_property
    def filters(self) -> list[RowFilter]:
        """Those that there are, and an empty one."""
        found = []
        for keeps, rules in ((True, self.card.entry.where), (False, self.card.entry.drop)):
            for heading, values in rules.items():
                column = self.card.column(heading)
                offered = dict.fromkeys(values, 0) | column.codes if column and column.is_coded else {}
                offered = {code: offered[code] for code in sorted(offered, key=natural)}
                found.append(RowFilter(column.name if column else heading, keeps, values, offered))
        return [*found, RowFilter()]

    @cached_property
    def question_inputs(self) -> dict[str, str]:
        """What is asked about each column of a survey, with its label. An empty first one leaves it out."""
        kind = self.card.kind
        if kind.answer == "choice":
            return {"problem": "Problem", "mode": "Mode"} | (TYPED_OPTIONS if self.lists_options else {})
        return {
            name: own.label
            for name in (*kind.asked, "scenario", "condition", "group")
            if (own := kind.column(name))
        }

    @cached_property
    def shared_codes(self) -> list[Code]:
        """The answers that mean the same in every question of a survey."""
        answer = self.card.kind.column(self.card.kind.answer)
        given = self.card.values.get(self.card.kind.answer, {})
        return codes_of(answer, None, given) if self.is_survey and answer and answer.allowed else []

    @cached_property
    def questions(self) -> list[QuestionRow]:
        card = self.card
        if not (self.is_survey and (answer := card.kind.column(card.kind.answer))):
            return []
        asked = {
            own.name if (own := card.sheet.column(name)) else name: q
            for name, q in card.entry.questions.items()
        }
        likely = {own.name for own in suggestions.possible_questions(card.sheet)} - {
            *card.entry.columns.values(),
            *(own.chosen[1:] for own in self.fields),
        }
        shared = {
            plain_code(code).casefold() for code in (*card.values.get(answer.name, {}), *card.entry.missing)
        }
        rows = []
        for name in dict.fromkeys(
            [*(own for own in card.sheet.headings if own in likely or own in asked), *asked]
        ):
            column = card.column(name) or ColumnOutline(name=name, codes={}, distinct=0, first=[])
            question = asked.get(name, SurveyQuestion())
            given = {key: value for key, value in question.constants.items() if value != OPEN}
            codes = (
                codes_of(answer, column, question.values)
                if answer.allowed and card.kind.asked[0] in given
                else []
            )
            own_codes = [
                c
                for c in codes
                if c.theirs in question.values or plain_code(c.theirs).casefold() not in shared
            ]
            rows.append(QuestionRow(column, given, own_codes))
        return rows


def forms_of(cards: Sequence[Card]) -> list[CardForm]:
    return [CardForm(card, [other for other in cards if other is not card]) for card in cards]

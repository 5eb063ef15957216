"""Turns what the form sent into a recipe. Whatever the form did not show stays as it was."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from starlette.datastructures import FormData

from candlelight.core.columns import plain_heading
from candlelight.files.recipes import drafting
from candlelight.files.recipes.model import OPEN, Recipe, RecipeEntry, SurveyQuestion
from candlelight.server.imports.cards import Card
from candlelight.server.imports.form import COLUMN, CONSTANT, PER_FILE, CardForm, Code, FormField, codes_of


@dataclass(frozen=True)
class _Sent:
    """The fields of one card."""

    form: FormData
    prefix: str

    def text(self, name: str, otherwise: str = "") -> str:
        return str(self.form.get(f"{self.prefix}.{name}", otherwise)).strip()

    def several(self, name: str) -> list[str]:
        return list(map(str, self.form.getlist(f"{self.prefix}.{name}")))

    def listed(self, name: str) -> list[str]:
        """Typed values. Quotation marks stand for an empty cell."""
        parts = filter(None, map(str.strip, self.text(name).replace(";", ",").split(",")))
        return [part.strip('"“”') for part in parts]

    def codes(self, name: str, shown: Sequence[Code], typed: bool = False) -> dict[str, str]:
        found = {code.theirs: self.text(f"{name}.{k}", code.ours) for k, code in enumerate(shown)}
        return {theirs: ours or OPEN if typed else ours for theirs, ours in found.items()}


def _questions(form: CardForm, sent: _Sent, entry: RecipeEntry) -> None:
    kind, before = form.card.kind, entry.questions
    if form.shared_codes:
        entry.values[kind.answer] = sent.codes("answer", form.shared_codes)
    entry.questions = {}
    answer = kind.column(kind.answer)
    for k, row in enumerate(form.questions):
        given = row.given | {name: sent.text(f"question{k}.{name}") for name in form.question_inputs}
        given = {name: value for name, value in given.items() if value}
        if kind.asked[0] in given:
            values = sent.codes(f"question{k}.code", row.codes)
            if answer and not answer.allowed and row.column.name in before:
                values = before[row.column.name].values
            question = dict.fromkeys(kind.asked, OPEN) | given | {"values": values}
            entry.questions[row.column.name] = SurveyQuestion.model_validate(question)
    if not entry.questions:  # one open question keeps it a survey
        entry.questions = {next(iter(before)): SurveyQuestion.model_validate(dict.fromkeys(kind.asked, OPEN))}


def _filters(form: CardForm, sent: _Sent, entry: RecipeEntry) -> None:
    entry.where, entry.drop = {}, {}
    for k, shown in enumerate(form.filters):
        if heading := sent.text(f"filter{k}.column"):
            values = sent.several(f"filter{k}.values") if shown.offered else sent.listed(f"filter{k}.values")
            rules = entry.where if sent.text(f"filter{k}.verb") == "keep" else entry.drop
            rules[heading] = [*rules.get(heading, ()), *(values if heading == shown.heading else ())]


def _field(form: CardForm, field: FormField, sent: _Sent, entry: RecipeEntry) -> list[str | None]:
    """Sets the field's column and codes in `entry`, and gives its constant for each of the card's files."""
    name, files = field.column.name, range(len(form.card.uses))
    chosen = sent.text(f"from.{name}", field.chosen)
    entry.columns.pop(name, None)
    if chosen != field.chosen:
        entry.values.pop(name, None)
    if chosen == PER_FILE:
        constants: list[str | None] = [sent.text(f"file{k}.{name}") or OPEN for k in files]
        if set(constants) == {OPEN}:
            entry.columns[name] = ""  # with the question marks, this says that they are to differ
        return constants
    if chosen.startswith(CONSTANT):
        return [chosen[1:] or sent.text(f"constant.{name}") or OPEN for _ in files]
    entry.columns[name] = heading = chosen.removeprefix(COLUMN) or (
        OPEN if form.is_needed(field.column) else ""
    )
    if chosen == field.chosen and field.codes:
        entry.values[name] = sent.codes(f"code.{name}", field.codes, typed=not field.column.allowed)
    elif chosen != field.chosen and (codes := codes_of(field.column, form.card.column(heading), {})):
        entry.values[name] = {code.theirs: code.ours for code in codes}
    return [None for _ in files]


def _without_the_obvious(
    columns: dict[str, str], headings: Sequence[str], keep: Sequence[str]
) -> dict[str, str]:
    """A column that has our name needs no mention, and "" is needed only to set such a column aside."""
    uses = Counter(columns.values())
    free = {plain_heading(heading) for heading in headings if not uses[heading]}
    return {
        ours: theirs
        for ours, theirs in columns.items()
        if (plain_heading(theirs) != ours or uses[theirs] > 1 if theirs else ours in free or ours in keep)
    }


def _card(form: CardForm, sent: _Sent) -> list[drafting.DraftEntry]:
    card = form.card
    entry = card.entry.model_copy(update={"values": card.values}, deep=True)
    if form.is_survey:
        _questions(form, sent, entry)
    answered = CardForm(Card([replace(use, entry=entry) for use in card.uses]), form.others)
    constants = {field.column.name: _field(answered, field, sent, entry) for field in form.all_fields}
    if card.uses[0].kind == "draws":  # with a table of choices beside it, the form does not ask for these
        for name in {own.name for own in card.kind.columns} - constants.keys():
            entry.columns.pop(name, None)
            entry.values.pop(name, None)
    differing = [name for name, values in constants.items() if values[0] is not None]
    entry.columns = _without_the_obvious(entry.columns, card.sheet.headings, differing)
    _filters(form, sent, entry)
    entry.missing = sent.listed("missing")
    if form.has_scale:
        entry.scale = None if (scale := sent.text("scale", "1")) == "1" else scale
    uses = []
    for k, use in enumerate(card.uses):
        own = {name: value for name, value in use.entry.set.items() if name not in constants}
        own |= {name: value for name, values in constants.items() if (value := values[k]) is not None}
        uses.append(
            replace(
                use,
                entry=entry.model_copy(update={"file": use.entry.file, "sheet": use.entry.sheet, "set": own}),
            )
        )
    return uses


def recipe_from(forms: Sequence[CardForm], sent: FormData) -> Recipe:
    """`forms` are those that the page showed."""
    return drafting.recipe_of(
        [use for k, form in enumerate(forms) for use in _card(form, _Sent(sent, f"card{k}"))]
    )

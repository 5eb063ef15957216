"""A recipe as the form shows it: a role for each sheet, and a card for the sheets that are read alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from candlelight.core.columns import plain_heading
from candlelight.files.recipes import drafting, suggestions
from candlelight.files.recipes.drafting import SURVEY, DraftEntry
from candlelight.files.recipes.kinds import KINDS, TableKind
from candlelight.files.recipes.loading import names_given
from candlelight.files.recipes.model import Recipe, RecipeEntry
from candlelight.files.recipes.outline import ColumnOutline, SheetOutline
from candlelight.files.sources.names import is_named

ROLES = {
    **{name: kind.role for name, kind in KINDS.items()},
    SURVEY + "choices": "A survey of choices: a row for each person",
    SURVEY + "valuations": "A survey of certainty equivalents: a row for each person",
    SURVEY + "judgments": "A survey of probability judgments: a row for each person",
}


def role_of(use: DraftEntry) -> str:
    return SURVEY * bool(use.entry.questions) + use.kind


def _fit(sheet: SheetOutline, kind: str, entry: RecipeEntry) -> tuple[bool, int]:
    named = [*entry.columns.values(), *entry.questions, *KINDS[kind].layout.required]
    return plain_heading(sheet.sheet or "") == kind, sum(sheet.column(name) is not None for name in named)


def uses_of(recipe: Recipe, sheets: Sequence[SheetOutline]) -> list[DraftEntry]:
    """An entry for each sheet that the recipe reads. An absent sheet gets an outline that says so."""
    uses = []
    for kind, _, entry in recipe.each():
        found: list[SheetOutline] = []
        for file in names_given(entry.file, list(dict.fromkeys(sheet.file for sheet in sheets))):
            own = [
                s for s in sheets if s.file == file and (s.sheet is None or is_named(s.sheet, entry.sheet))
            ]
            found += own if entry.sheet or not own else [max(own, key=lambda sheet: _fit(sheet, kind, entry))]
        absent = SheetOutline(file=entry.file, sheet=entry.sheet, problem="This was not uploaded.")
        uses += [
            DraftEntry(
                kind, sheet, entry.model_copy(update={"file": sheet.file, "sheet": sheet.sheet}, deep=True)
            )
            for sheet in found or [absent]
        ]
    return uses


def with_roles(recipe: Recipe, sheets: Sequence[SheetOutline], roles: Sequence[Sequence[str]]) -> Recipe:
    """Gives each sheet its `roles`. What was said about a sheet stays as long as its role does."""
    before = uses_of(recipe, sheets)
    wanted = [
        (sheet, role)
        for sheet, own in zip(sheets, roles, strict=True)
        for role in dict.fromkeys(own)
        if role in ROLES
    ]
    # Last year's recipe serves this year's files, though they have other names.
    orphans = [use for use in before if use.sheet.problem]
    after = []
    for fresh in drafting.draft_entries(wanted):
        kept = [use for use in before if use.sheet is fresh.sheet and role_of(use) == role_of(fresh)]
        heir = next((use for use in orphans if role_of(use) == role_of(fresh)), None)
        if heir and not kept:
            orphans.remove(heir)
            fresh.entry = heir.entry.model_copy(update={"file": fresh.sheet.file, "sheet": fresh.sheet.sheet})
        after += kept or [fresh]
    return drafting.recipe_of(after)


@dataclass
class Card:
    """Sheets with the same headings, whose entries differ at most in their constants."""

    uses: list[DraftEntry]

    @property
    def entry(self) -> RecipeEntry:
        return self.uses[0].entry

    @property
    def sheet(self) -> SheetOutline:
        return self.uses[0].sheet

    @property
    def kind(self) -> TableKind:
        return KINDS[self.uses[0].kind]

    @property
    def values(self) -> dict[str, dict[str, str]]:
        merged: dict[str, dict[str, str]] = {}
        for name, codes in (item for use in self.uses for item in use.entry.values.items()):
            merged[name] = merged.get(name, {}) | codes
        return merged

    def admits(self, use: DraftEntry) -> bool:
        own, values = {"file", "sheet", "set", "values"}, self.values
        return (
            (use.kind, use.sheet.headings) == (self.uses[0].kind, self.sheet.headings)
            and use.entry.model_dump(exclude=own) == self.entry.model_dump(exclude=own)
            and all(
                values.get(name, {}).get(code, ours) == ours
                for name, codes in use.entry.values.items()
                for code, ours in codes.items()
            )
        )

    def column(self, heading: str) -> ColumnOutline | None:
        """With the codes of all the card's sheets."""
        found = [own for use in self.uses if (own := use.sheet.column(heading))]
        if not found:
            return None
        codes: dict[str, int] = {}
        for code, rows in (item for own in found for item in own.codes.items()):
            codes[code] = codes.get(code, 0) + rows
        distinct = max(len(codes.keys() - {""}), *(own.distinct for own in found))
        return found[0].model_copy(update={"codes": codes, "distinct": distinct})

    @cached_property
    def sources(self) -> dict[str, str]:
        """Their heading for each of our columns, including those that already have our name."""
        entry = self.entry
        found = {
            ours: own.name if (own := self.sheet.column(theirs)) else theirs
            for ours, theirs in entry.columns.items()
        }
        used = {*found.values(), *entry.questions}
        named = {plain_heading(heading): heading for heading in self.sheet.headings if heading not in used}
        return {ours: theirs for ours, theirs in named.items() if ours not in entry.set} | found

    def overlooked(self) -> list[str]:
        """Columns that look like outcomes or probabilities, and are not read."""
        read = {theirs for ours, theirs in self.sources.items() if ours[:2] in ("a_", "b_")}
        read |= set(self.entry.columns.values())
        alike = (own.name for own in self.sheet.columns if own.distinct and suggestions.option_column(own))
        return [name for name in alike if name not in read] if "a_x1" in self.sources else []


def cards_of(recipe: Recipe, sheets: Sequence[SheetOutline]) -> list[Card]:
    cards: list[Card] = []
    for use in uses_of(recipe, sheets):
        if card := next((card for card in cards if card.admits(use)), None):
            card.uses.append(use)
        else:
            cards.append(Card([use]))
    return cards

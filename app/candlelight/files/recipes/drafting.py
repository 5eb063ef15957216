"""Drafts a recipe from outlines of a lab's files. What would change a result is asked, or commented on."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import PurePath

from candlelight.core.columns import plain_heading
from candlelight.core.wording import listing
from candlelight.files.recipes import suggestions
from candlelight.files.recipes.kinds import KINDS, MODE, PROBABILITY, TableKind
from candlelight.files.recipes.model import FILE, OPEN, ROW, SHEET, Recipe, RecipeEntry, SurveyQuestion
from candlelight.files.recipes.outline import ColumnOutline, SheetOutline
from candlelight.files.sources.layout import is_share
from candlelight.files.sources.names import plain_code

SURVEY = "survey of "  # before a kind's name, it makes the role of a sheet with a row per person
NOT_DATA = re.compile(
    r"codebook|valuation_offers|read_?me|notes?|(practice|pilot|training|check)_.*|practice|.*_left_out"
)
# Qualtrics's response types that are not a participant's, as numbers and as text.
NOT_REAL = {
    "1",
    "2",
    "8",
    "9",
    "17",
    "survey preview",
    "survey test",
    "spam",
    "preview spam",
    "offline preview",
}
EXCLUSION = re.compile("(ex|in)clu.*|valid|outlier|dropout|finished|complete|practice|attention.*")


@dataclass
class DraftEntry:
    kind: str
    sheet: SheetOutline
    entry: RecipeEntry
    comments: list[str] = field(default_factory=list)


def recipe_of(drafted: Sequence[DraftEntry]) -> Recipe:
    own = {kind: [each.entry for each in drafted if each.kind == kind] for kind in KINDS}
    return Recipe({kind: entries for kind, entries in own.items() if entries})


def _label(sheet: SheetOutline) -> str:
    return PurePath(sheet.sheet or sheet.file).stem


def _is_rating(column: ColumnOutline) -> bool:
    return (
        column.low is not None
        and column.high is not None
        and (column.low >= 0 or column.low == -99)
        and column.high <= 100
        and column.distinct > 2
    )


def _likely_role(sheet: SheetOutline) -> str:
    found = {name: suggestions.columns_for(kind, sheet) for name, kind in KINDS.items()}
    person = sheet.column(found["participants"].get("participant", ""))
    for name, kind in KINDS.items():
        if kind.looks_like and kind.looks_like(found[name], sheet):
            return name
    if {"question", "probability"} <= found["judgments"].keys() and "choice" not in map(
        plain_heading, sheet.headings
    ):
        return "judgments"
    if {"option", "outcome"} <= found["draws"].keys() and "a_n1" not in found["choices"]:
        return (
            "draws"
            if person
            or "problem" not in found["draws"]
            or "draw" in found["draws"]
            or "choice" in found["draws"]
            else "problems"
        )
    once_each = person is not None and person.distinct == sheet.rows
    if "choice" in found["choices"] and not (once_each and suggestions.survey_tool(sheet)):
        return "choices"
    problem = sheet.column(found["problems"].get("problem", ""))
    if "a_x1" in found["problems"] and (person is None or person is problem):
        repeats = (
            problem and problem.distinct < sheet.rows and not found["problems"].keys() & {"arm", "study"}
        )
        return "choices" if repeats else "problems"
    if suggestions.survey_tool(sheet) or once_each:
        asked = suggestions.possible_questions(sheet)
        ratings, pairs = sum(map(_is_rating, asked)), sum(column.distinct <= 2 for column in asked)
        if suggestions.survey_tool(sheet):
            return SURVEY + ("judgments" if ratings >= pairs else "choices")
        return "participants"
    return ""


def likely_roles(sheets: Sequence[SheetOutline]) -> list[str]:
    """For each sheet a kind of table, which may start with `SURVEY`; or "" if it seems to hold none."""
    usable = [
        sheet.rows > 0 and not (len(sheets) > 1 and NOT_DATA.fullmatch(plain_heading(_label(sheet))))
        for sheet in sheets
    ]
    roles = [_likely_role(sheet) if use else "" for sheet, use in zip(sheets, usable, strict=True)]
    # Beside a table that is named after its kind, as in our own exports, others only look like that kind.
    named = {
        role: sheet.headings
        for role, sheet in zip(roles, sheets, strict=True)
        if _label(sheet).lower() == role
    }
    roles = [
        role * (named.get(role, sheet.headings) == sheet.headings)
        for role, sheet in zip(roles, sheets, strict=True)
    ]
    if any(usable) and not any(role and KINDS[role.removeprefix(SURVEY)].gives for role in roles):
        others = [k for k, role in enumerate(roles) if usable[k] and role != "problems"]
        if others:
            largest = max(others, key=lambda k: sheets[k].rows * len(sheets[k].columns))
            asked = suggestions.possible_questions(sheets[largest])
            rated = "problems" not in roles and 2 * sum(map(_is_rating, asked)) > len(asked)
            wide = SURVEY + ("judgments" if rated else "choices")
            role = wide if roles[largest] else "choices"
            roles = [
                role if own.headings == sheets[largest].headings and usable[k] else roles[k]
                for k, own in enumerate(sheets)
            ]
    return roles


def _questions(draft: DraftEntry, kind: TableKind, used: set[str]) -> None:
    entry, sheet = draft.entry, draft.sheet
    asked = [column for column in suggestions.possible_questions(sheet) if column.name not in used]
    likely = [
        own
        for own in asked
        if (own.distinct <= 2 + ("-99" in own.codes) if kind.answer == "choice" else own.low is not None)
    ]
    asked = likely or asked or sheet.columns
    codes = {
        own.name: [code for code in suggestions.foreign_codes(answer, own) if code != "-99"]
        for own in asked
        if (answer := kind.column(kind.answer))
    }
    shared = sorted({code for own in codes.values() for code in own})
    for column in asked:
        values = dict.fromkeys(codes[column.name], OPEN) if len(shared) > 2 else {}
        entry.questions[column.name] = SurveyQuestion.model_validate(
            dict.fromkeys(kind.asked, OPEN) | {"values": values}
        )
    if 0 < len(shared) <= 2:
        entry.values[kind.answer] = dict.fromkeys(shared, OPEN)
    draft.comments.append(
        f"It seems to have a row per person. Under 'questions', say the {listing(kind.asked)} of each column "
        "that holds an answer, and delete the others."
    )
    if any("-99" in column.codes for column in asked):
        entry.missing = ["-99"]
        draft.comments.append("-99 is taken to mean a question that was left unanswered.")
    status = sheet.column("Status") if suggestions.survey_tool(sheet) == "Qualtrics" else None
    if status and (unreal := [code for code in status.codes if code.lower() in NOT_REAL]):
        entry.drop[status.name] = unreal
        draft.comments.append("Responses that Qualtrics marks as previews, tests or spam are left out.")


def _scale(draft: DraftEntry, found: dict[str, str]) -> None:
    headings = [theirs for ours, theirs in found.items() if is_share(ours)]
    headings += draft.entry.questions if draft.kind == "judgments" else []
    highest = max((own.high or 0 for name in headings if (own := draft.sheet.column(name))), default=0)
    if highest > 1:
        draft.entry.scale = "100" if highest > 20 else OPEN
        draft.comments.append(
            f"Probabilities go up to {highest:g}. 'scale' is the number that stands for certainty."
        )


def _lists_every_outcome(sheet: SheetOutline, found: dict[str, str]) -> bool:
    """As far as the first rows tell. A lottery of many outcomes is often given by its mean and its shape."""
    listed = [own for ours, theirs in found.items() if ours[1:3] == "_x" and (own := sheet.column(theirs))]
    shown = [own for name in ("outcome", "forgone") if (own := sheet.column(found.get(name, "")))]
    amounts = {"", "NA", "0", *(plain_code(cell) for own in listed for cell in own.first)}
    return not listed or amounts.issuperset(plain_code(cell) for own in shown for cell in own.first)


def _columns(draft: DraftEntry, roles: set[str], wide: bool) -> dict[str, str]:
    kind, sheet = KINDS[draft.kind], draft.sheet
    found = suggestions.columns_for(kind, sheet)
    if wide:
        found = {
            ours: theirs
            for ours, theirs in found.items()
            if ours not in (kind.answer, *kind.asked) and ours[1] != "_"
        }
        person = sheet.column(found.get("participant", ""))
        if person is None or person.distinct < sheet.rows / 2:
            found["participant"] = ROW
    if draft.kind == "draws":
        if roles & {"choices", SURVEY + "choices", "valuations"}:
            found = {ours: theirs for ours, theirs in found.items() if kind.layout.knows(ours)}
        trial = sheet.column(found.get("trial", ""))
        if "draw" not in found:
            counts_draws = trial and len(set(trial.first[:2])) == 2
            found["draw"] = found.pop("trial") if counts_draws else ROW
    if draft.kind == "rounds" and not _lists_every_outcome(sheet, found):
        found = {ours: theirs for ours, theirs in found.items() if ours[1] != "_"}
        draft.comments.append(
            "The columns that seem to list the options lack some outcomes that were shown, so they are not "
            "read."
        )
    if draft.kind == "problems":
        if "a_x1" in found:
            found = {ours: theirs for ours, theirs in found.items() if ours not in ("option", "outcome")}
        elif chance := [
            name for name in sheet.headings if re.fullmatch(PROBABILITY.spellings, suggestions.bare(name))
        ]:
            found.setdefault("probability", chance[0])
    return found


def _entry(sheet: SheetOutline, role: str, roles: set[str]) -> DraftEntry:
    name = role.removeprefix(SURVEY)
    kind, draft = KINDS[name], DraftEntry(name, sheet, RecipeEntry(file=sheet.file, sheet=sheet.sheet))
    entry, found = draft.entry, _columns(draft, roles, name != role)
    entry.columns = {ours: theirs for ours, theirs in found.items() if plain_heading(theirs) != ours}
    if entry.columns:
        draft.comments.append("The columns were matched by their headings. Check them.")
    if name != role:
        _questions(draft, kind, set(found.values()))
    for ours in kind.columns:
        column = sheet.column(found.get(ours.name, ""))
        if column and (codes := suggestions.foreign_codes(ours, column)):
            entry.values[ours.name] = {code: suggestions.meaning(ours, code) for code in codes}
            nothing = ', or "" if nothing was chosen in that row' * (ours.name == "choice")
            told = (
                "Check what" if OPEN not in entry.values[ours.name].values() else "The file does not say what"
            )
            values = listing(ours.allowed or ours.examples, "or")
            draft.comments.append(f"{told} the codes of {column.name} mean: {values}{nothing}.")
    _scale(draft, found)
    for side in kind.sides if kind.has_options else "":
        chance = sheet.column(found.get(f"{side}_p1", ""))
        if chance and f"{side}_x2" not in found and (chance.low, chance.high) not in ((1, 1), (100, 100)):
            entry.set[f"{side}_x2"] = "0"
            draft.comments.append(
                f"Option {side.upper()} lists one outcome, and is taken to pay 0 otherwise."
            )
    for heading in sheet.headings:
        if (
            EXCLUSION.fullmatch(suggestions.bare(heading))
            and (own := sheet.column(heading))
            and 1 < len(own.codes) < 6
        ):
            values = listing(code or '""' for code in own.codes)
            draft.comments.append(
                f"Every row is kept, whether {heading} is {values}. 'where' keeps only some."
            )
    return draft


def _has(draft: DraftEntry, name: str) -> bool:
    return name in draft.entry.columns | draft.entry.set or name in map(plain_heading, draft.sheet.headings)


def _shared_start(words: list[list[str]]) -> int:
    return len(list(takewhile(lambda own: len(set(own)) == 1, zip(*words, strict=False))))


def _distinguishing(labels: list[str]) -> list[str]:
    """The words in which the labels differ: `choice_0` and `choice_1` give `0` and `1`."""
    words = [re.findall(r"[^\W\d_]+|\d+", label) for label in labels]
    start = _shared_start(words)
    end = _shared_start([own[start:][::-1] for own in words])
    short = ["-".join(own[start : len(own) - end]) for own in words]
    return short if all(short) and len(set(short)) == len(short) else labels


def _tell_apart(group: list[DraftEntry]) -> None:
    """Several sheets of one kind may be people, modes or arms."""
    first = group[0]
    if first.kind != "problems" and not _has(first, "participant"):
        for draft in group:
            draft.entry.columns["participant"] = SHEET if draft.sheet.sheet else FILE
            draft.comments.append(
                "No column names the participant, so each file or sheet is taken to be one."
            )
        return
    people = [d.sheet.column(d.entry.columns.get("participant", "participant")) for d in group]
    if first.kind == "participants" or all(own and own.distinct == 1 for own in people):
        return
    if any(_has(first, name) for name in ("arm", "study")):
        return
    labels = [_label(draft.sheet) for draft in group]
    labels = labels if len(set(labels)) == len(labels) else [draft.sheet.title for draft in group]
    for draft, label in zip(group, _distinguishing(labels), strict=True):
        if suggestions.meaning(MODE, label) == OPEN:
            draft.entry.set["arm"] = label
            draft.comments.append(
                "Each of these files is taken to be an arm. If they are separate studies, with their own "
                "participants, write 'study' for 'arm'. If they differ in nothing, delete it."
            )


def _ask_for_the_rest(draft: DraftEntry, drafted: Sequence[DraftEntry]) -> None:
    kind, entry, kinds = KINDS[draft.kind], draft.entry, {each.kind for each in drafted}
    elsewhere = [each for each in drafted if each.kind == "participants" and each is not draft]
    asked = (kind.answer, *kind.asked) if entry.questions else ()
    for ours in kind.columns:
        name = ours.name
        if (
            not ours.needed
            or _has(draft, name)
            or name in asked
            or (
                name == "choice" and draft.kind == "draws" and not kinds.isdisjoint(("choices", "valuations"))
            )
        ):
            continue
        if name != "participant" and any(_has(each, name) for each in elsewhere):
            continue
        if name == "mode":
            words = {
                suggestions.meaning(ours, word) for word in re.findall(r"[^\W\d_]+\d*", _label(draft.sheet))
            } - {OPEN}
            sampled = "draws" in kinds or any(_has(draft, each) for each in ("a_n1", "a_f1"))
            entry.set[name] = words.pop() if len(words) == 1 else "experience" if sampled else OPEN
            draft.comments.append(
                "No column says whether the choices are from description or experience. Check 'mode'."
            )
        elif name == "scenario":
            entry.set[name] = "main"
            draft.comments.append(
                "No column names the scenario, so all the answers are taken to be about one."
            )
        elif name == "condition":
            entry.set[name] = OPEN
            draft.comments.append(
                "Set the condition to experimental or control, or name its column under 'columns'."
            )
        else:
            entry.columns[name] = OPEN
            draft.comments.append(
                f"No heading seems to be the {name}. It has: {', '.join(draft.sheet.headings[:30])}."
            )
    listed = "problems" in kinds or _has(draft, "a_x1")
    if kind.gives == "choices" and not listed and (draft.kind == "draws" or "draws" not in kinds):
        draft.comments.append(
            "No table lists the problems, so their outcomes will be those that were drawn."
            if draft.kind == "draws"
            else "Nothing says what the options pay. Give a_x1, a_p1 and so on, or a table of problems."
        )


def draft_entries(uses: Sequence[tuple[SheetOutline, str]]) -> list[DraftEntry]:
    """An entry for each sheet, in the role that stands beside it."""
    roles = {role for _, role in uses}
    drafted = [_entry(sheet, role, roles) for sheet, role in uses]
    groups = defaultdict(list)
    for draft in drafted:
        groups[draft.kind].append(draft)
    for group in groups.values():
        if len(group) > 1:
            _tell_apart(group)
    for draft in drafted:
        _ask_for_the_rest(draft, drafted)
    return drafted


def draft_all(sheets: Sequence[SheetOutline]) -> list[DraftEntry]:
    """Entries for the sheets that seem to hold one of our tables."""
    return draft_entries(
        [(sheet, role) for sheet, role in zip(sheets, likely_roles(sheets), strict=True) if role]
    )

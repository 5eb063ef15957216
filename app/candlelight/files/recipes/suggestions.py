"""What a heading or a code probably means. These are suggestions: a draft or a form always shows them."""

import re
import unicodedata
from itertools import permutations

from candlelight.core.columns import plain_heading
from candlelight.files.recipes.kinds import OurColumn, TableKind
from candlelight.files.recipes.model import OPEN
from candlelight.files.recipes.outline import ColumnOutline, SheetOutline

_PARTS = {
    "x": "x|o|v|out|outcome|val|value|pay|payoff|amount|prize",
    "p": "p|pr|prob|probability|chance",
    "n": "n|count|times",
    "f": "f|rf|freq|frequency|relfreq",
}
_SIDES = {"a": "(?:opt|option|gamble)?a|left|risky", "b": "(?:opt|option|gamble)?b|right|safe|sure"}
_OPTION_COLUMNS = [
    (side, part, re.compile("".join(order)))
    for side, sides in _SIDES.items()
    for part, words in _PARTS.items()
    for order in permutations((f"(?:{sides})", f"(?:{words}){'?' * (part == 'x')}", "(?P<slot>[0-9]{1,2})?"))
]
_HIGH_AND_LOW = {"ha": "a_x1", "pha": "a_p1", "la": "a_x2", "hb": "b_x1", "phb": "b_p1", "lb": "b_x2"}
# Columns by which a survey tool's export is known, and what it adds to the questions.
_TOOLS = {
    "LimeSurvey": {"submitdate", "datesubmitted", "lastpage"},
    "Qualtrics": {"responseid", "recordeddate", "distributionchannel"},
}
_ADDED_BY_TOOLS = re.compile(
    "(start|end|recorded|submit)date|date(submitted|stamp|started|lastaction)|status|ipaddr(ess)?|progress"
    "|duration.*|finished|responseid|id|recipient.*|externalreference|location.*|distributionchannel"
    "|(user|start)language|lastpage|seed|token|refurl|.*time[0-9]*|timestamp|username|emailaddress|score"
    "|.*(firstclick|lastclick|pagesubmit|clickcount)"
)


def bare(heading: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading).casefold())


def survey_tool(sheet: SheetOutline) -> str:
    """Its name, or "" if the sheet is no such export."""
    # LimeSurvey can head a column with both its code and its text: "submitdate. Date submitted".
    names = [bare(heading.partition(". ")[0]) for heading in sheet.headings]
    if tool := next((tool for tool, marks in _TOOLS.items() if marks.intersection(names)), ""):
        return tool
    return "Google Forms" if names[:1] in (["timestamp"], ["zeitstempel"]) else ""


def possible_questions(sheet: SheetOutline) -> list[ColumnOutline]:
    return [
        column
        for column in sheet.columns
        if column.distinct and not _ADDED_BY_TOOLS.fullmatch(bare(column.name.partition(". ")[0]))
    ]


def option_column(column: ColumnOutline, side: str = "") -> str | None:
    """Our name for a column such as `outA1`, `pB2` or `safe`; or such as `prob1`, if its `side` is known."""
    name = side + bare(column.name)
    # One faulty cell must not hide a column of numbers, since reading it will name that cell.
    if not any(re.search(r"\d", code) for code in column.codes):
        return None
    for letter, part, pattern in _OPTION_COLUMNS if len(name) > 1 else ():
        if match := pattern.fullmatch(name):
            return f"{letter}_{part}{int(match['slot'] or 1)}"
    return _HIGH_AND_LOW.get(name)


def meaning(ours: OurColumn, code: str) -> str:
    """Our value for one of their codes, where its wording tells; a number never does."""
    words = (
        value
        for value, pattern in ours.allowed.items()
        if re.fullmatch(f"{value.lower()}|{pattern}", bare(code))
    )
    return OPEN if code.startswith("-") else next(words, OPEN)


def foreign_codes(ours: OurColumn, column: ColumnOutline) -> list[str]:
    """The column's codes that are not yet ours, in order."""
    known = {"", *map(str.casefold, ours.allowed)}
    listed = column.codes if (ours.allowed or ours.written) and column.is_coded else ()
    known |= {code.casefold() for code in listed if re.fullmatch(ours.written, code.casefold())}
    return sorted(
        (code for code in listed if code.casefold().removesuffix(".0") not in known), key=str.casefold
    )


def _holds_modes(mode: OurColumn, column: ColumnOutline) -> bool:
    """A column of modes is known by its codes, whatever it is called."""
    meant = {meaning(mode, code) for code in column.codes if code}
    return OPEN not in meant and (len(meant) == 2 or bare(column.name).startswith("cond"))


def columns_for(kind: TableKind, sheet: SheetOutline) -> dict[str, str]:
    """Their heading for each of our columns that one seems to be. A heading that is our name comes first."""
    found = {plain_heading(name): name for name in sheet.headings if kind.layout.knows(plain_heading(name))}
    found |= {
        own.name: name for own in kind.columns for name in sheet.headings if plain_heading(name) == own.name
    }

    def free() -> list[ColumnOutline]:
        return [column for column in sheet.columns if column.name not in found.values() and column.distinct]

    for ours in (ours for ours in kind.columns if ours.name not in found):
        names = ((bare(own.name.partition(". ")[0]), own) for own in free())
        fitting = [
            (name == "id", own)
            for name, own in names
            if ours.spellings and re.fullmatch(ours.spellings, name)
        ]
        if ours.name == "mode" and not fitting:
            fitting = [(False, own) for own in free() if _holds_modes(ours, own)]
        if ours.name == "choice" and not fitting:  # as in a column B that is 1 where B was chosen
            fitting = [
                (False, own)
                for own in free()
                if bare(own.name) in ("a", "b") and own.codes.keys() == {"0", "1"}
            ]
        if fitting and (kind.layout.kind, ours.name) != ("problems", "probability"):
            found[ours.name] = min(fitting, key=lambda pair: pair[0])[1].name
    if kind.column("round") and "round" not in found and "trial" in found:  # as most labs call a round
        found["round"] = found.pop("trial")
    if kind.has_options and "a_x1" not in found:
        options = {name: own.name for own in reversed(free()) if (name := option_column(own))}
        if kind.sides == "a":
            options = {
                name: own.name for own in reversed(free()) if (name := option_column(own, "a"))
            } | options
            options = {name: heading for name, heading in options.items() if name[0] == "a"}
        if all(f"{side}_x1" in options for side in kind.sides):
            found |= dict(
                sorted(options.items(), key=lambda pair: (pair[0][0], pair[0][3:], "xpnf".index(pair[0][2])))
            )
    return found

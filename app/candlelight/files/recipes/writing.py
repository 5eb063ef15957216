"""A recipe as YAML that a person can read and edit."""

import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from typing import Any

from candlelight.core.wording import listing
from candlelight.files.recipes.drafting import DraftEntry, recipe_of
from candlelight.files.recipes.model import Recipe, RecipeEntry
from candlelight.files.recipes.outline import SheetOutline

WIDTH = 110
HEADING = (
    "A recipe: it says how these files become Candlelight's tables, and stands wherever a table can.",
    "Paths start from its folder. 'columns' gives our name, then yours; 'values' your code, then ours.",
)
PLAIN = re.compile(r"-?\w([\w ./()|~-]*[\w)])?|\(\w+\)")
NOT_TEXT = {"null", "true", "false", "yes", "no", "on", "off"}  # to other programs that read YAML


def _inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_key(key)}: {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_inline, value))}]"
    text = str(value)
    if PLAIN.fullmatch(text) and text.lower() not in NOT_TEXT:
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\U{ord(c):08x}" for c in quoted)


def _key(key: str) -> str:
    """YAML wants a long key to be announced."""
    return ("? " if len(_inline(key)) > 1000 else "") + _inline(key)


def _comment(sentences: Sequence[str], indent: str) -> list[str]:
    printable = ("".join(c if c.isprintable() else " " for c in sentence) for sentence in sentences)
    return [f"{indent}# {line}" for text in printable for line in textwrap.wrap(text, WIDTH - 4)]


def _entry(entry: RecipeEntry, captions: Mapping[str, str]) -> list[str]:
    lines = []
    for key, value in entry.model_dump(exclude_defaults=True).items():
        line = f"{key}: {_inline(value)}"
        if isinstance(value, dict) and (key == "questions" or len(line) > WIDTH - 4):
            lines.append(f"{key}:")
            for name, item in value.items():
                lines += _comment([captions[name]], "  ") if key == "questions" and name in captions else []
                long = _key(name).startswith("? ")
                lines += (
                    [f"  {_key(name)}", f"  : {_inline(item)}"]
                    if long
                    else [f"  {_key(name)}: {_inline(item)}"]
                )
        else:
            lines.append(line)
    return [f"  - {lines[0]}", *(f"    {line}" for line in lines[1:])]


def recipe_yaml(
    recipe: Recipe,
    opening: Sequence[str] = (),
    comments: Mapping[int, Sequence[str]] | None = None,
    captions: Mapping[str, str] | None = None,
) -> str:
    """`opening` is said first. `comments` are by an entry's `id`, and `captions` by a question's heading."""
    lines = _comment([*HEADING, *opening], "")
    for kind, entries in recipe.root.items():
        lines += ["", f"{kind}:"]
        said: set[str] = set()
        for entry in entries:
            new = [comment for comment in (comments or {}).get(id(entry), ()) if comment not in said]
            said.update(new)
            lines += [*_comment(new, "  "), *_entry(entry, captions or {})]
    return "\n".join(lines if recipe.root else [*lines, "{}"]) + "\n"


def unused(drafted: Sequence[DraftEntry], sheets: Sequence[SheetOutline]) -> list[str]:
    """Sentences on the sheets that a draft leaves out."""
    used = {draft.sheet.title for draft in drafted}
    said = [f"Not used: {sheet.problem}" for sheet in sheets if sheet.problem]
    unclear = [sheet.title for sheet in sheets if sheet.title not in used and not sheet.problem]
    return said + (
        [f"Not used, as they seem to hold none of our tables: {listing(unclear)}."] if unclear else []
    )


def draft_yaml(drafted: Sequence[DraftEntry], sheets: Sequence[SheetOutline]) -> str:
    """With its comments, and with the text of each question of a survey."""
    opening = [
        "This is a draft. Read the comments, and replace every question mark.",
        *unused(drafted, sheets),
    ]
    comments = {id(draft.entry): draft.comments for draft in drafted}
    captions = {own.name: own.caption for sheet in sheets for own in sheet.columns if own.caption}
    return recipe_yaml(recipe_of(drafted), opening, comments, captions)

"""What the builder's buttons do to the study file: add, remove, move, duplicate, and fill a problem set."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from candlelight.core.errors import InvalidInput
from candlelight.core.prospects import Problem
from candlelight.core.wording import count
from candlelight.design import editing
from candlelight.design.builder import fields, panels, problem_table
from candlelight.design.builder.fields import RefusedEntry, Sent, typed
from candlelight.design.builder.parts import FormPart, block_kinds, build
from candlelight.design.document import Place, YamlDocument, place_name
from candlelight.design.editing import Plain
from candlelight.design.problems import ProblemSet

SOURCES = ("list", "generate", "file", "classic")


@dataclass(frozen=True)
class Pressed:
    source: str
    focus: Place  # the part to show next
    done: str = ""  # a sentence, where the edit took something away and can be undone


def press(source: str, button: str, sent: Sent, files: Mapping[str, bytes]) -> Pressed | None:
    """Carries out `button`, which reads `VERB:KEY` or `VERB/CHOICE:KEY`. `sent` has the form's fields.

    The page's buttons were drawn before those fields were typed. One that no longer applies does nothing.
    """
    action, _, key = button.partition(":")
    verb, _, choice = action.partition("/")
    form = build(source, list(files))
    part = form.find(key)
    if part is None or not part.place or verb not in _VERBS:
        return None
    source = fields.as_lists(source, part)
    if part.place[0] == "blocks" and len(part.place) <= 2:
        source = _with_donors_named(source, form)
    if verb in ("source", "paste", "guide") and part.control != "problem set":
        return None
    return _VERBS[verb](_Press(source, form, part, choice, sent, files))


def without_empty_rows(source: str) -> str:
    """Enter at the end of a table of problems adds a row, which must not keep the draft from being saved."""
    for problem_set in build(source)["problems"].parts:
        if any(row.value for row in problem_set["list"].parts):
            for row in reversed(problem_set["list"].parts):
                source = source if row.value else editing.put(source, row.place, None)
    return source


def problem_source(problem_set: FormPart) -> str:
    """Which of `SOURCES` the set has. One that is empty waits for its spreadsheet."""
    if problem_set["classic"].shown == ["true"]:
        return "classic"
    return next((name for name in ("list", "generate") if problem_set[name].value is not None), "file")


def resolved(problem_set: FormPart, files: Mapping[str, bytes]) -> list[Problem]:
    """The problems of a set, or none while it has a mistake."""
    try:
        return ProblemSet.model_validate(problem_set.value).resolve(str(problem_set.name), files)
    except (ValueError, KeyError):
        return []


@dataclass(frozen=True)
class _Press:
    source: str
    form: FormPart
    part: FormPart
    choice: str
    sent: Sent
    files: Mapping[str, bytes]

    def add(self) -> Pressed | None:
        part, source = self.part, self.source
        if part.place == ("blocks",):
            return self._add_block()
        value: Plain = {}
        if part.control == "absent":
            place = part.place
        elif part.control == "list":
            if not part.parts and part.default:  # the default's items stay, such as the only arm
                source = editing.put(source, part.place, part.default)
            place = (*part.place, len(part.parts or part.default or ()))
        elif part.control == "named":
            fields.require_new_name(part, name := typed(self.sent, f"new:{part.key}"), f"new:{part.key}")
            place, value = (*part.place, name), {"list": [{}]} if part.place == ("problems",) else ""
        else:
            return None
        return Pressed(_started(editing.put(source, place, value), place), place)

    def remove(self) -> Pressed | None:
        part, source, holder = self.part, self.source, self.part.parent
        if not (part.removable and holder):
            return None
        done = f"Removed: {panels.whereabouts(part)}."
        if holder.place == ("arms",) and len(holder.parts) == 1:
            source = fields.with_references(source, self.form, "arm", {part["name"].shown[0]: None})
        elif holder.place == ("arms",):
            source, lost = self._without_arm(part["name"].shown[0])
            done += f" {count(lost, 'block')} that only this arm had went with it." if lost else ""
        if part.control == "problem set":
            source = fields.with_references(source, self.form, "problem set", {str(part.name): None})
        if holder.parent and holder.parent.control == "problem set" and len(holder.parts) == 1:
            source = editing.put(source, part.place, {})  # the table stays, with an empty row
        else:
            source = fields.put(source, part, None)
        focus = holder.place or part.place
        if holder.place == ("blocks",) and len(holder.parts) > 1:
            focus = ("blocks", max(0, int(part.name) - 1))
        elif part.control == "problem set":
            focus = ("title",)
        return Pressed(fields.with_parts_listed(source, self.form), focus, done)

    def move(self) -> Pressed | None:
        target = neighbour(self.form, self.part, -1 if self.choice == "up" else 1)
        if target is None:
            return None
        return Pressed(editing.move(self.source, self.part.place, target), (*self.part.place[:-1], target))

    def duplicate(self) -> Pressed | None:
        part, holder = self.part, self.part.parent
        if holder is None or holder.control != "list":
            return None
        value = dict(part.value)
        for inner in part.parts:
            if inner.value and (inner.name == "name" or "numbered" in inner.hints):
                taken = [each[inner.name].shown[0] for each in holder.parts]
                stem = re.sub(r" \d+$", "", inner.value)[:50]
                value[inner.name] = panels.free_name(stem, taken, 2) if _is_name(stem) else stem
        end, place = (*holder.place, len(holder.parts)), (*holder.place, int(part.name) + 1)
        source = editing.move(editing.put(self.source, end, value), end, int(part.name) + 1)
        return Pressed(_started(source, place), place)

    def choose_source(self) -> Pressed | None:
        """The new source replaces the old one. A table starts with the problems that the set had."""
        part = self.part
        if self.choice not in SOURCES:
            return None
        if self.choice == problem_source(part):
            return Pressed(self.source, part.place)
        start: dict[str, Plain | None] = {
            "list": problem_table.as_rows(resolved(part, self.files)) or [{}],
            "generate": {"count": "48"},
            "file": None,
            "classic": "true",
        }
        source = _with_source(self.source, part, self.choice, start[self.choice])
        return Pressed(source, part.place, f"The set now comes from {part[self.choice].label.lower()}.")

    def paste(self) -> Pressed:
        part, key = self.part, f"paste:{self.part.key}"
        try:
            problems = problem_table.read_pasted(self.sent.get(key, [""])[-1].replace("\0", ""))
        except InvalidInput as error:
            raise RefusedEntry(key, str(error)) from None
        kept = [] if self.choice == "replace" else list(filter(None, part["list"].value or ()))
        source = _with_source(self.source, part, "list", kept + problem_table.as_rows(problems))
        return Pressed(source, (*part.place, "list", len(kept)), f"Pasted {count(len(problems), 'problem')}.")

    def guide(self) -> Pressed:
        """The guided upload starts from a saved draft, so a set that is still empty gets a stand-in."""
        part = self.part
        saved = editing.value_at(YamlDocument(typed(self.sent, "base")).data, part.place)
        return Pressed(
            editing.put(self.source, part.place, part.value or saved or {"classic": "true"}), part.place
        )

    def _add_block(self) -> Pressed | None:
        if self.choice not in block_kinds():
            return None
        arm, after = typed(self.sent, "new:arm"), self.form.find(typed(self.sent, "new:after"))
        end = index = len(self.part.parts)
        if after is not None and after.parent is self.part:
            index = int(after.name) + 1
        elif typed(self.sent, "new:after") == "consent":
            index = 0
        block: dict[str, Plain] = {"type": self.choice} | ({"arms": [arm]} if arm else {})
        source = editing.move(editing.put(self.source, ("blocks", end), block), ("blocks", end), index)
        return Pressed(_started(source, ("blocks", index)), ("blocks", index))

    def _without_arm(self, arm: str) -> tuple[str, int]:
        own = [block for block in self.form["blocks"].parts if block["arms"].value == [arm]]
        source = fields.with_references(self.source, self.form, "arm", {arm: None})
        for block in reversed(own):
            source = editing.put(source, block.place, None)
        return source, len(own)


_VERBS: dict[str, Callable[[_Press], Pressed | None]] = {
    "add": _Press.add,
    "remove": _Press.remove,
    "move": _Press.move,
    "duplicate": _Press.duplicate,
    "source": _Press.choose_source,
    "paste": _Press.paste,
    "guide": _Press.guide,
}


def neighbour(form: FormPart, item: FormPart, step: int) -> int | None:
    """The position of the item before (-1) or after (1) `item`. For a block, one that shares an arm."""
    if item.parent is None or not isinstance(item.name, int):
        return None
    others = item.parent.parts[item.name :: step][1:]
    if item.parent.place == ("blocks",):
        arms = panels.arm_names(form)
        others = [each for each in others if {*panels.arms_of(each, arms)} & {*panels.arms_of(item, arms)}]
    return int(others[0].name) if others else None


def _is_name(text: str) -> bool:
    return panels.name_objection(text, []) is None


def _with_source(source: str, problem_set: FormPart, chosen: str, value: Plain | None) -> str:
    for name in sorted(SOURCES, key=lambda name: name != chosen):
        source = editing.put(source, (*problem_set.place, name), value if name == chosen else None)
    return source


def _with_donors_named(source: str, form: FormPart) -> str:
    """A made-up name depends on the block's position, so one that is referred to is written out."""
    donors = {part.value for part in form.walk() if part.hints.get("refers") == "sampling block"}
    for block in form["blocks"].parts:
        if block["name"].value is None and panels.block_name(block) in donors:
            source = editing.put(source, block["name"].place, panels.block_name(block))
    return source


def _started(source: str, place: Place) -> str:
    """Fills in what can be guessed of the new item at `place`, and gives its required lists an item."""
    form = build(source)
    item = form.find(place_name(place))
    for part in item.parts if item else ():
        if "numbered" in part.hints:
            source = _numbered(source, part)
        elif part.value is not None or not part.required:
            continue
        elif part.control == "list":
            source = _started(editing.put(source, part.place, [{}]), (*part.place, 0))
        elif part.hints.get("refers") == "problem set" and not part.options:
            source = editing.put(source, ("problems", "main"), {"generate": {"count": "48"}})
            source = editing.put(source, part.place, "main")
        elif start := part.hints.get("start") or ("refers" in part.hints and next(iter(part.options), None)):
            source = editing.put(source, part.place, start)
    return source


def _numbered(source: str, part: FormPart) -> str:
    """Names the items of a list that need a name: all where it is required, and otherwise all of several."""
    names = [item[part.name] for item in part.path()[-3].parts]
    taken = [each.shown[0] for each in names]
    for number, each in enumerate(names, 1):
        if not each.value and (part.required or len(names) > 1):
            taken.append(panels.free_name(part.hints["numbered"], taken, number))
            source = editing.put(source, each.place, taken[-1])
    return source

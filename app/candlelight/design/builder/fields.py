"""Writes what was typed into the study file, and keeps the settings that refer to one another in step."""

import re
from collections.abc import Mapping, Sequence
from unicodedata import normalize

from candlelight.core.errors import InvalidInput
from candlelight.design import editing
from candlelight.design.builder import panels, problem_table
from candlelight.design.builder.parts import FormPart, build
from candlelight.design.document import Place, StudyFileError, YamlDocument
from candlelight.design.editing import Plain

Sent = Mapping[str, Sequence[str]]  # a form's values, by the name of their field
_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,\d\d?)")  # and not 1,500, which could mean two things


class RefusedEntry(InvalidInput):
    """What was typed in the field `key` cannot go into the file, even as a mistake to be mended later."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


def typed(sent: Sent, name: str) -> str:
    """The last value of the field `name`, as the study file would hold it."""
    return _cleaned(sent[name][-1]) if sent.get(name) else ""


def with_fields(source: str, sent: Sent, files: Sequence[str] = ()) -> str:
    """`source` with the fields `set:KEY`. Only changes are written, so that no defaults pile up."""
    form, edited = build(source, files), source
    for part in form.walk():
        if part.control == "wordings":
            edited = _with_wordings(edited, part, sent)
        elif (name := f"set:{part.key}") in sent and not part.nested and not _is_wording(part):
            # Ticks come after a hidden field, which shows that the control was on the page.
            texts = list(map(_cleaned, sent[name][1:] if part.control == "choices" else sent[name][-1:]))
            if texts != part.shown:
                edited = put(edited, part, _value(part, texts))
    return source if edited == source else _in_step(edited, form, files)


def with_new_names(source: str, sent: Sent) -> str:
    """`source` with the fields `name:KEY`, which rename problem sets and other named items."""
    form = build(source)
    for part in form.walk():
        if f"name:{part.key}" in sent and part.parent and part.parent.control == "named":
            if (name := typed(sent, f"name:{part.key}")) == part.name:
                continue
            require_new_name(part.parent, name, f"name:{part.key}")
            if part.control == "problem set":
                source = with_references(source, form, "problem set", {str(part.name): name})
            source = editing.rename(source, part.place, name)
    return source


def require_new_name(holder: FormPart, name: str, key: str) -> None:
    """Refuses, at the field `key`, a `name` that an item of `holder` cannot have."""
    if objection := panels.name_objection(name, [str(each.name) for each in holder.parts]):
        raise RefusedEntry(key, objection)


def put(source: str, part: FormPart, value: Plain | None, below: Place = ()) -> str:
    """Sets `part`, or the place `below` it. A group that this leaves empty goes too, if it can."""
    place = (*part.place, *below)
    try:
        source = editing.put(as_lists(source, part), place, value)
        holder = part if below else part.parent
        while value is None and holder and holder.place and not (holder.removable or holder.required):
            if editing.value_at(YamlDocument(source).data, holder.place) in ({}, []):
                source = editing.put(source, holder.place, None)
            holder = holder.parent
    except InvalidInput as error:
        message = error.mistakes[0].message if isinstance(error, StudyFileError) else str(error)
        raise RefusedEntry(part.key, message[:1].upper() + message[1:]) from None
    return source


def as_lists(source: str, part: FormPart) -> str:
    """Where the file has a lone item on the way to `part`, makes it the list that the form shows."""
    for holder in part.path():
        if holder.control == "list" and isinstance(holder.value, dict):
            source = editing.as_list(source, holder.place)
    return source


def with_references(source: str, form: FormPart, refers: str, names: Mapping[str, str | None]) -> str:
    """Gives new `names`, or none, to every setting that `refers` to such a thing."""
    for part in form.walk():
        if part.hints.get("refers") == refers and part.value:
            held = part.value if isinstance(part.value, list) else [part.value]
            if (new := list(filter(None, (names.get(name, name) for name in held)))) != held:
                source = put(source, part, (new if isinstance(part.value, list) else new[0]) if new else None)
    return source


def with_parts_listed(source: str, before: FormPart) -> str:
    """Lists under `counterbalance` the parts that blocks name, if they are not those of `before`."""
    form = build(source)
    old, new = ([block["part"].value for block in each["blocks"].parts] for each in (before, form))
    if {*old, None} == {*new, None}:
        return source
    return put(source, form["counterbalance"], list(dict.fromkeys(filter(None, new))) or None)


def _cleaned(text: str) -> str:
    return normalize("NFC", text.replace("\r\n", "\n").replace("\0", "")).strip()


def _is_wording(part: FormPart) -> bool:
    return part.parent is not None and part.parent.control == "wordings"


def _with_wordings(source: str, holder: FormPart, sent: Sent) -> str:
    prefix = f"set:{holder.key}."
    for name in (name for name in sent if name.startswith(prefix)):
        key, text = name.removeprefix(prefix), typed(sent, name)
        if text != ((holder.value or {}).get(key) or "").strip():
            source = put(source, holder, text or None, (key,))
    return source


def _value(part: FormPart, texts: list[str]) -> Plain | None:
    if part.control == "choices":
        return list(texts) if texts or part.default else None
    if not (text := texts[0]):
        return "" if part.removable else None
    if part.decimal and _DECIMAL_COMMA.fullmatch(text):
        return text.replace(",", ".")
    if part.control == "option":
        return problem_table.cell_value(text)
    if part.control == "lines":
        return [line.strip() for line in text.split("\n") if line.strip()]
    if part.control == "brackets" and text.startswith("["):
        try:
            return YamlDocument(f"value: {text}").data["value"]  # type: ignore[no-any-return]
        except StudyFileError:
            return text  # kept as typed, and explained when the file is checked
    return text + "\n" if part.control == "text" else text


def _in_step(source: str, before: FormPart, files: Sequence[str]) -> str:
    """Follows up the edits that led from `before` to `source`."""
    form = build(source, files)
    source = with_references(source, form, "arm", _renamed_arms(before, form))
    blocks = zip(before["blocks"].parts, form["blocks"].parts, strict=True)
    renamed = {panels.block_name(old): panels.block_name(new) for old, new in blocks}
    source = with_references(source, form, "sampling block", renamed)
    earlier = {part.key: part for part in before.walk()}
    for part in form.walk():
        if (old := earlier.get(part.key)) is None or "when" not in part.hints:
            continue
        if not part.applies and part.value is not None and (old.applies or old.value != part.value):
            source = put(source, part, None)
    return with_parts_listed(source, before)


def _renamed_arms(before: FormPart, form: FormPart) -> dict[str, str]:
    """Refuses a name that would leave the blocks unable to tell the arms apart."""
    old, new = panels.arm_names(before), panels.arm_names(form)
    for index, arm in enumerate(form["arms"].parts):
        others = new[:index] + new[index + 1 :]
        if old[index] != new[index] and (objection := panels.name_objection(new[index], others)):
            raise RefusedEntry(arm["name"].key, objection)
    return dict(zip(old, new, strict=True))

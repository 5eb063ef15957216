"""What is valid in a study but was probably not meant. Review lists these, with the page that mends each."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache

from candlelight.core.wording import listing
from candlelight.design.builder import panels
from candlelight.design.builder.parts import FormPart, build
from candlelight.design.loading import templates
from candlelight.design.study import Design
from candlelight.tasks.wording import image_names

_BONUS = re.compile(r"bonus|boni\b|prämie|played out|ausgespielt|extra (pay|money)", re.IGNORECASE)
_MONEY = re.compile(r"[£€$]|\d ?(p|pence|cents?|euros?)\b", re.IGNORECASE)
_PICTURE_MARKUP = re.compile(r"!\[[^\]]*\]\s*\(|<img\b", re.IGNORECASE)
# How PNG, JPEG, GIF and WebP files begin. Browsers go by this, and not by the name.
_RASTER = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP", re.DOTALL)
_SVG = re.compile(rb"<svg\b[^>]*\bxmlns\s*=")
_STORY = ("title", "text", "event", "not_event", "partition", "questions", "evidence")
# The settings of a task that its instructions explain.
_EXPLAINED = ("rounds", "feedback", "described", "rule", "draws", "minimum", "cost", "seconds", "method")


@dataclass(frozen=True)
class Oversight:
    text: str
    panel: str


def oversights(source: str, design: Design, files: Mapping[str, bytes]) -> list[Oversight]:
    """For the study file `source`, which with the attachments `files` gave `design`."""
    form = build(source, list(files))
    return list(dict.fromkeys([*_template_text(form), *_pictures(form, files), *_bonus(form, design)]))


@cache
def _templates() -> list[FormPart]:
    return [build(source) for source in templates().values()]


def _words(part: FormPart) -> str:
    return " ".join(part.shown[0].split())


def _texts(part: FormPart) -> list[FormPart]:
    return [each for each in part.walk() if each.control in ("line", "text", "lines") and each.value]


def _at(part: FormPart, what: str) -> Oversight:
    return Oversight(f"{panels.whereabouts(part)}: {what}", panels.panel_key(part))


def _template_text(form: FormPart) -> Iterator[Oversight]:
    if any(_words(form["consent"]) == _words(template["consent"]) for template in _templates()):
        advice = "Replace it with the text that your ethics board approved."
        yield Oversight(f"The consent form is still the template’s placeholder. {advice}", "consent")
    debriefing = form["debriefing"]
    origins = [
        each for each in _templates() if debriefing.value and _words(each["debriefing"]) == _words(debriefing)
    ]
    if origins and not any(_subject(form) == _subject(origin) for origin in origins):
        yield _at(debriefing, "it still explains the template’s study, although yours has other tasks.")
    for template in _templates():
        for theirs in template["blocks"].parts:
            for block in form["blocks"].parts:
                if block.value["type"] == theirs.value["type"] == "scenario":
                    yield from _story_left(block, theirs)
        yield from _amounts_left(form, template)
        yield from _instructions_left(form, template)


def _subject(form: FormPart) -> set[tuple[str, str]]:
    """The study's kinds of task, with the event of each scenario."""
    blocks = (block.value for block in form["blocks"].parts)
    framing = ("instructions", "quiz", "questions")
    return {(each["type"], each.get("event", "")) for each in blocks if each["type"] not in framing}


def _story_left(block: FormPart, theirs: FormPart) -> Iterator[Oversight]:
    """Pieces of a template's story in a scenario that now tells another."""
    if all(_words(block[name]) == _words(theirs[name]) for name in ("text", "event")):
        return

    def pieces(scenario: FormPart) -> Iterator[tuple[FormPart, str]]:
        for part in (part for name in _STORY for part in _texts(scenario[name])):
            texts = part.value if part.control == "lines" else [_words(part)]
            yield from ((part, text) for text in texts if " " in text)

    known = {text for _, text in pieces(theirs)}
    left = {part.key: (part, text) for part, text in pieces(block) if text in known}
    # A story that was only retouched keeps most of its words.
    old, new = (
        set(f"{_words(each['text'])} {_words(each['event'])}".lower().split()) for each in (theirs, block)
    )
    if len(old & new) < 0.7 * len(old | new) or _words(block["event"]) != _words(theirs["event"]):
        for part, text in left.values():
            yield _at(part, f"“{text[:80]}” is left from the template’s story. Check that it fits yours.")


def _instructions_left(form: FormPart, template: FormPart) -> Iterator[Oversight]:
    """A template's instructions for a block of its own that now works otherwise."""
    ours, theirs = (
        {panels.block_name(each): each for each in own["blocks"].parts} for own in (form, template)
    )
    for name, page in ours.items():
        if not (name in theirs and page.value["type"] == theirs[name].value["type"] == "instructions"):
            continue
        task = next((each for each in _later(theirs[name]) if each.child("problems")), None)
        block = task and ours.get(panels.block_name(task))
        if not (
            task
            and block
            and block.label == task.label
            and _words(page["text"]) == _words(theirs[name]["text"])
        ):
            continue
        settings = (block[each] for each in _EXPLAINED if block.child(each))
        if changed := [f"“{each.label}”" for each in settings if each.reading != task[each.name].reading]:
            what = f"it is still the template’s, but you changed {listing(changed)}. Check that it fits."
            yield _at(page["text"], what)


def _later(block: FormPart) -> list[FormPart]:
    """The blocks that all people who get `block` get after it."""
    assert block.parent
    return [
        each
        for each in block.parent.parts[int(block.name) + 1 :]
        if each.value.get("arms") in (None, block.value.get("arms"))
    ]


def _amounts_left(form: FormPart, template: FormPart) -> Iterator[Oversight]:
    """A template's sentences about money, in a study that pays otherwise."""

    def terms(study: FormPart) -> list[str]:
        payment = study["payment"].walk()
        return [part.reading for part in payment if not part.nested and "fee" not in str(part.name)]

    if template["payment"].value and terms(form) != terms(template):
        known = {_words(part) for part in _texts(template["blocks"]) if _MONEY.search(_words(part))}
        for part in _texts(form["blocks"]):
            if _words(part) in known:
                yield _at(part, "it still gives the template’s amounts of money, but the bonus has changed.")


def _pictures(form: FormPart, files: Mapping[str, bytes]) -> Iterator[Oversight]:
    for part in form.walk():
        if part.nested or not part.value:
            continue
        text = part.shown[0] if part.shown else ""
        is_markdown = part.markdown or part.place[0] == "strings"
        names = image_names(text) if is_markdown else ()
        if len(_PICTURE_MARKUP.findall(text)) > len(names):
            advice = "Use “Add a picture”." if is_markdown else "This field cannot hold pictures."
            yield _at(part, f"a picture will not show, and people will see its code as text. {advice}")
        for name in (text,) if part.hints.get("refers") == "picture" else names:
            content = files.get(name, b"")
            if not (_SVG.search(content) if name.lower().endswith(".svg") else _RASTER.match(content)):
                yield _at(
                    part, f"“{name}” will not show, as browsers cannot read it. Save it again as PNG or JPEG."
                )


def _bonus(form: FormPart, design: Design) -> Iterator[Oversight]:
    def mentions(part: FormPart) -> bool:
        return any(_BONUS.search(_words(each)) for each in _texts(part) if each.name != "name")

    arms = panels.arm_names(form)
    telling = [
        block for block in form["blocks"].parts if block.value["type"] != "questions" and mentions(block)
    ]
    if not (design.payment and design.payment.bonus):
        if telling:
            yield _at(telling[0], "it speaks of a bonus, but the study pays none.")
        return
    untold = []
    for arm in arms:
        own = [index for index, block in enumerate(design.blocks) if block.is_in(arm)]
        last_choice = max((index for index in own if design.blocks[index].problem_set()), default=own[-1])
        if not any(block.name in own and int(block.name) <= last_choice for block in telling):
            untold.append(arm)
    if untold and not mentions(form["consent"]):
        who = "Participants" if untold == arms else f"People in {listing(untold)}"
        advice = "Add instructions that say how it is won, or it cannot affect their choices."
        yield Oversight(f"{who} are never told about the bonus before they choose. {advice}", "blocks")

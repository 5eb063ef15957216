"""Works out what one page of the study builder shows."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from candlelight.design import Design
from candlelight.design.budget import Budget
from candlelight.design.builder import buttons, messages, panels, problem_table, screens
from candlelight.design.builder.fields import Sent
from candlelight.design.builder.parts import FormPart, block_kinds, build
from candlelight.design.strings import standard_strings
from candlelight.server.drafts import service as drafts
from candlelight.server.web.templating import templates
from candlelight.tasks import step_classes

ROWS = 24  # of a problem table, on one page
_WITH_PREVIEW = ("basics", "consent", "ending")


@dataclass(frozen=True)
class WorkingCopy:
    """What the page carries from one request to the next. Its file may have mistakes until it is saved."""

    source: str
    base: str  # the saved file that it is an edit of
    at: str = ""  # a page of the builder, or the key of a part on one
    screen: int = 0
    version: int = 0
    page: int = 0
    typing: str = ""  # the text that is being typed, whose screen the preview turns to
    tried: bool = False  # whether saving it has been refused
    undo: str = ""  # the file before the last button that took something away
    done: str = ""
    typed: Sent = field(default_factory=dict)  # fields to show as they were sent, after a refusal
    refusal: tuple[str, str] | None = None  # a field's key, and why


def view(draft: drafts.Stored, copy: WorkingCopy, root: str) -> dict[str, Any]:
    """The values for the builder's template. `root` is the server's path prefix."""
    form = build(copy.source, list(draft.files))
    focus = form.find(copy.at) if copy.at else None
    panel = panels.panel(form, panels.panel_key(focus) if focus else copy.at)
    loaded, mistakes = drafts.check(draft, copy.source)
    shown, preview = preview_of(draft, copy, panel, loaded)
    if focus and len(focus.place) > 3 and focus.place[::2][:2] == ("problems", "list"):
        copy = replace(copy, page=int(focus.place[3]) // ROWS)
    return {
        "copy": copy,
        "form": form,
        "panel": panel,
        "focus": focus.key if focus and focus.key != panel.key else "",
        "messages": messages.placed(form, mistakes),
        "arms": panels.arm_names(form),
        "preview": preview,
        "has_preview": panel.key in _WITH_PREVIEW or _block(panel) is not None,
        "frame": shown and preview and _frame(shown[0], root),
        "wordings": _wordings(panel, shown),
        "table": _table(panel.item, draft.files, copy.page) if _is_problem_set(panel) else None,
        "budget": _budget(loaded) if loaded and panel.key == "payment" else None,
        "kinds": block_kinds(),
        "panels": panels,
        "neighbour": buttons.neighbour,
        "in_form_words": messages.in_form_words,
    }


def preview_of(
    draft: drafts.Stored, copy: WorkingCopy, panel: panels.Panel, loaded: Design | None
) -> tuple[tuple[Design, int] | None, screens.ScreenPreview | None]:
    """The design that stands in for `copy`, with the position of the panel's block, and its screen."""
    block = _block(panel)
    if block is None and panel.key not in (*_WITH_PREVIEW, "strings"):
        return None, None
    shown = (loaded, block or 0) if loaded else screens.makeshift(copy.source, draft.files, block)
    if shown is None or panel.key == "strings":
        return shown, None
    if block is not None:
        return shown, screens.of_block(*shown, copy.version, copy.screen, copy.typing)
    design = shown[0]
    return shown, screens.of_endings(design, copy.screen) if panel.key == "ending" else screens.of_consent(
        design
    )


def _budget(design: Design) -> Budget | None:
    from candlelight.rehearsal.budget import budget  # loads NumPy

    return budget(design)


def _block(panel: panels.Panel) -> int | None:
    return int(panel.item.name) if panel.item and panel.item.place[0] == "blocks" else None


def _is_problem_set(panel: panels.Panel) -> bool:
    return panel.item is not None and panel.item.control == "problem set"


def _frame(design: Design, root: str) -> str:
    """The participant's own page, without the texts that a screen brings, so that typing never reloads it."""
    landing = design.landing() | {"title": "Preview", "consent_html": "", "contact": None, "minutes": 0}
    return templates.get_template("participant/page.html").render(
        root=root,
        landing=landing,
        kinds=list(step_classes()),
        script="../dashboard/design_screen.js",
        **dict.fromkeys(("slug", "status", "version", "personal")),
    )


def _wordings(panel: panels.Panel, shown: tuple[Design, int] | None) -> dict[str, str]:
    """The standard texts that the panel's control `wordings` can replace."""
    if panel.key == "strings":
        return standard_strings(shown[0].locale if shown else "en")
    if shown is None or _block(panel) is None:
        return {}
    return shown[0].blocks[shown[1]].standard_wordings(shown[0].wording)


def _table(problem_set: FormPart | None, files: Mapping[str, bytes], page: int) -> dict[str, Any]:
    """One page of a set's problems: parts where they can be edited, and otherwise words."""
    assert problem_set is not None
    source = buttons.problem_source(problem_set)
    items = problem_set["list"].parts if source == "list" else buttons.resolved(problem_set, files)
    pages = max(1, -(-len(items) // ROWS))
    first = ROWS * (page := min(max(page, 0), pages - 1))
    rows = []
    for item in items[first : first + ROWS]:
        if isinstance(item, FormPart):
            options = [problem_table.written_option(item[side].value) for side in "ab"]
        else:
            options = list(item.options)
        rows.append(
            (
                item,
                list(map(problem_table.in_words, options)),
                list(map(problem_table.expected_value, options)),
            )
        )
    return {"source": source, "rows": rows, "first": first, "total": len(items), "page": page, "pages": pages}

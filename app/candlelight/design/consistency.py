"""Mistakes that show only when settings are seen together."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from candlelight.core.prospects import Problem
from candlelight.core.wording import suggest
from candlelight.design.budget import arms_without_payoff
from candlelight.design.study import Design
from candlelight.tasks.base import Step
from candlelight.tasks.task import Objection, unknown
from candlelight.tasks.wording import PLACEHOLDER

MAX_CELLS = 240
# For one run.
MAX_STEPS = 2500
MAX_PLAN_BYTES = 10_000_000


def string_objections(own: Mapping[str, str], standard: Mapping[str, str]) -> Iterator[Objection]:
    for key, text in own.items():
        if key not in standard:
            yield ("strings", key), f"there is no such text. {suggest(key, list(standard))}"
            continue
        known = sorted(set(PLACEHOLDER.findall(standard[key])))
        for name in set(PLACEHOLDER.findall(text)).difference(known):
            yield ("strings", key), f"this text has no placeholder {{{name}}}. {suggest(name, known)}"


def objections(design: Design) -> list[Objection]:
    found = [*_names(design), *_problems(design), *_parts(design)]
    for index, block in enumerate(design.blocks):
        found += [(("blocks", index, *place), message) for place, message in block.objections(design)]
    if design.currency and design.unit:
        found.append((("unit",), "outcomes are shown in a 'currency' or in a 'unit'. Remove one."))
    if design.unit_forms and not design.unit:
        found.append((("unit_forms",), "these are forms of the 'unit', and the study has none."))
    return found or list(_arms(design))


def bonus_objections(design: Design) -> Iterator[Objection]:
    """For a design that has no other objections, since it must be planned."""
    if design.payment and design.payment.bonus and arms_without_payoff(design) == design.arm_names:
        yield (
            ("payment", "bonus"),
            "nothing in this study can be played out, so nobody would get this bonus. "
            "Remove it, or add a block of choices.",
        )


def _repeats(names: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Letter case does not tell names apart, as it does not when an export is read back."""
    folded = [name.casefold() for name in names]
    return ((index, name) for index, name in enumerate(names) if folded[index] in folded[:index])


def _names(design: Design) -> Iterator[Objection]:
    for setting, names in (("arms", design.arm_names), ("blocks", [block.name for block in design.blocks])):
        for index, name in _repeats(names):
            yield (setting, index, "name"), f"the name '{name}' is taken. Give each its own."


def _problems(design: Design) -> Iterator[Objection]:
    """Results are pooled by a problem's name, so one name must not mean two problems."""
    seen: dict[str, Problem] = {}
    for name, problems in design.problems.items():
        for problem in problems:
            if seen.setdefault(problem.name.casefold(), problem) != problem:
                yield (
                    ("problems", name),
                    f"a different problem is also called '{problem.name}'. Rename one.",
                )


def _parts(design: Design) -> Iterator[Objection]:
    parts = sorted({block.part for block in design.blocks if block.part})
    yield from unknown("counterbalance", design.counterbalance, parts, "block with the part")
    if len(design.counterbalance) == 1 or any(_repeats(design.counterbalance)):
        yield ("counterbalance",), "name two or more different parts, so that they can swap places."
    for index, block in enumerate(design.blocks):
        if block.part and block.part not in design.counterbalance:
            yield ("blocks", index, "part"), f"add '{block.part}' to 'counterbalance', or remove this."
    for arm in design.arm_names:
        stretches = groupby(block.part for block in design.blocks if block.is_in(arm))
        for _, part in _repeats([part for part, _ in stretches if part]):
            yield ("counterbalance",), f"the blocks of part '{part}' must follow one another."


def _arms(design: Design) -> Iterator[Objection]:
    factors = map(design.factors, design.arm_names)
    size = sum(
        math.factorial(len(parts)) * math.prod(map(len, versions.values())) for parts, versions in factors
    )
    if size > MAX_CELLS:
        yield ("arms",), f"arms, orders and versions make {size:,} cells, and the limit is {MAX_CELLS}."
        return
    cells = {cell.arm: cell for cell in design.cells()}
    for index, arm in enumerate(design.arm_names):
        blocks = design.blocks_of(cells[arm])
        donors = {donor for block in blocks if (donor := block.donor_arm(design))}
        if not blocks:
            yield ("arms", index), f"no block is for the arm '{arm}'."
        elif len(donors) > 1:
            yield ("arms", index), "an arm can be yoked to only one other arm."
        elif any(cells[donor].yoked_to for donor in donors):
            yield ("arms", index), "the donors' arm must not itself be yoked."
        elif excess := _excess(design.steps(cells[arm], "")):
            yield ("blocks",), f"a run of the arm '{arm}' would {excess}."
            return


def _excess(steps: Iterator[Step]) -> str | None:
    size = 0
    for count, step in enumerate(steps, 1):
        size += len(step.model_dump_json())
        if count > MAX_STEPS:
            return f"have over {MAX_STEPS:,} steps. Use 'pick' for fewer trials"
        if size > MAX_PLAN_BYTES:
            return f"take over {MAX_PLAN_BYTES // 10**6} MB to store. Use shorter texts, or fewer steps"
    return None

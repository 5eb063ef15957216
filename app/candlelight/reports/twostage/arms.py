"""Where one mode has several arms, a pooled gap belongs to none of them, so each arm gets fits of its own."""

from collections.abc import Mapping
from typing import Any

from candlelight.analysis.twostage import GapTest, gap_test
from candlelight.core.choices import Choices
from candlelight.core.document import Section, Text
from candlelight.core.progress import Progress
from candlelight.core.wording import count
from candlelight.reports.twostage import gap
from candlelight.reports.twostage.fits import Fits, fit_all

MAX_ARMS = 12
MAX_TOLD = 4  # comparisons that get a sentence; the tables have them all
MAX_HEADLINES = 4


def are_pooled(choices: Choices) -> bool:
    return len(choices.arms_in("description")) > 1 or len(choices.arms_in("experience")) > 1


def fit_each(choices: Choices, stage_one: dict[str, Any], progress: Progress) -> dict[str, Fits]:
    names = choices.arm.present()
    fitted: dict[str, Fits] = {}
    for name in names if are_pooled(choices) and len(names) <= MAX_ARMS else ():
        progress("Fitting each arm", len(fitted), len(names))
        fitted[name] = fit_all(choices.where(choices.arm.equals(name)), None, stage_one)
    return fitted


def _gaps(arms: Mapping[str, Fits]) -> dict[tuple[str, str], dict[str, GapTest]]:
    """By (arm of experience, arm of description) and prior. Two arms that each have both modes stay apart."""
    return {
        (name, other): {prior: gap_test(theirs.description, fit) for prior, fit in own.experience.items()}
        for name, own in arms.items()
        for other, theirs in arms.items()
        if own.experience and theirs.description and (name == other or not (own.gaps and theirs.gaps))
    }


def _between(experience: str, description: str) -> str:
    return f"in “{experience}”" if experience == description else f"“{experience}” against “{description}”"


def gap_section(pooled: Fits, arms: Mapping[str, Fits], section: Section) -> tuple[list[Any], Section]:
    """The pooled `section`, with its sentences and headline replaced by those of each pair of arms."""
    gaps = _gaps(arms)
    data = [
        {"experience": pair[0], "description": pair[1], "gaps": {p: t.to_dict() for p, t in tests.items()}}
        for pair, tests in gaps.items()
    ]
    if section.missing:
        return data, section
    if not gaps:
        summary = f"There are over {MAX_ARMS} arms, so these tests pool them. {section.summary}"
        return data, section.model_copy(update={"summary": summary, "headline": []})
    best = str(pooled.ranked[0].prior)
    said = [
        f"Experience in “{experience}” against description in “{description}”. "
        + " ".join(gap.sentence(prior, tests[prior]) for prior in dict.fromkeys(["diffuse", best]))
        for (experience, description), tests in gaps.items()
    ]
    if len(said) > MAX_TOLD:
        said[MAX_TOLD:] = [f"The tables give {count(len(said) - MAX_TOLD, 'more comparison')}."]
    tables = [
        gap.table(f"gap-tests-{number}", f"Wald tests of the gap, {_between(*pair)}", tests)
        for number, (pair, tests) in enumerate(gaps.items(), 1)
    ]
    facts = [f for pair, tests in gaps.items() for f in gap.facts(best, tests[best], f": {_between(*pair)}")]
    note = Text(text="The figure and the table below pool the arms of each mode.", tone="note")
    return data, section.model_copy(
        update={
            "summary": " ".join(said),
            "blocks": [*tables, note, *section.blocks],
            "headline": facts if len(facts) <= MAX_HEADLINES else [],
            "methods": f"{section.methods} The model was also fitted to each arm, and the tests repeated.",
        }
    )

"""The whole analysis of a study or a table."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Any

from pydantic import Field

from candlelight.analysis.common.job import Job
from candlelight.analysis.common.kind import Kind
from candlelight.analysis.common.settings import Folds, Margin, ModelSettings, Replicates, Seed, StageOne
from candlelight.analysis.jeffrey import kinds as jeffrey
from candlelight.core.errors import NotEnoughData
from candlelight.documents.document import Block, Section, Text
from candlelight.documents.result import Result

# Raised whenever the same data give another report, so that `verify` knows what it can compare.
EDITION = 6
MOST_FINDINGS, MOST_OF_A_PART = 5, 3


class Report(ModelSettings, StageOne):
    margin: Margin = 0.05
    thorough: bool = Field(
        False, title="Thorough", description="Add the bootstrap and a fit per participant."
    )
    replicates: Replicates = 1000
    folds: Folds = 10
    seed: Seed = 0

    @property
    def fitted(self) -> Any:
        """The `FitSettings` among these."""
        return self.model_dump(include={*ModelSettings.model_fields, *StageOne.model_fields})


Found = tuple[dict[str, Any], list[Section]]


@dataclass(frozen=True)
class ReportPart:
    """The chapters on one kind of table. The first section has their findings."""

    title: str
    present: Callable[[Report, Job], Found]  # its numbers are added to the report's
    # For an opening that other parts share: its findings from the most needed on, and whether all must stay.
    ranked: Callable[[list[str]], list[str]] = list
    whole: bool = False


def _on_choices(settings: Report, job: Job) -> Found:
    from candlelight.analysis.report.choices import present

    replicates = settings.replicates if settings.thorough else None
    return present(job, settings.fitted, folds=settings.folds, seed=settings.seed, replicates=replicates)


def _on_rounds(settings: Report, job: Job) -> Found:
    from candlelight.analysis.feedback.chapters import in_depth, present

    assert job.rounds is not None
    data, sections = present(job, job.rounds, settings.fitted, settings.seed, MOST_FINDINGS)
    if settings.thorough:
        numbers, more = in_depth(job, settings.fitted, settings.seed, settings.replicates)
        data, sections = data | numbers, sections + more
    return {"feedback": data}, sections


def _on_valuations(settings: Report, job: Job) -> Found:
    from candlelight.analysis.valuation.chapter import present

    return present(job, settings.fitted, settings.seed)


def _on_judgments(settings: Report, job: Job) -> Found:
    job.progress("Jeffrey's rule", 0, 0)
    data, sections = jeffrey.present(job, settings.margin)
    return {"jeffrey": data}, sections


def _of_choices(said: list[str]) -> list[str]:
    """The last sentence but one says whether the result depends on the prior."""
    return list(dict.fromkeys([said[0], said[-2], *said]))


def _of_judgments(said: list[str]) -> list[str]:
    from candlelight.analysis.jeffrey.findings import essential

    return essential(said)


# By the name of the table in a `Job`, in the order of the report.
PARTS = {
    "choices": ReportPart("Choices", _on_choices, _of_choices),
    "rounds": ReportPart("Repeated choice with feedback", _on_rounds),
    "valuations": ReportPart("Certainty equivalents", _on_valuations, _of_choices),
    "judgments": ReportPart("Jeffrey's rule", _on_judgments, _of_judgments, whole=True),
}


def _leading(data: dict[str, Any]) -> str:
    """The rounds speak first where they hold the study's only comparison, as in sampling against feedback."""
    compared = data.get("feedback", {}).get("comparisons")
    return "rounds" if compared and not data.get("population", {}).get("contrasts") else ""


def _together(parts: dict[str, list[Section]], leading: str) -> list[Section]:
    """Several parts, with one short opening. The findings that it has no room for follow it."""
    ranked = {name: PARTS[name].ranked(own[0].findings) for name, own in parts.items() if own[0].findings}
    sharing = [name for name in ranked if not PARTS[name].whole]
    room = MOST_FINDINGS - sum(len(said) for name, said in ranked.items() if name not in sharing)
    turns = list(islice(cycle(reversed(sharing)), max(room, len(sharing))))
    wanted = {
        sentence
        for name, said in ranked.items()
        for sentence in (said[: min(MOST_OF_A_PART, turns.count(name))] if name in sharing else said)
    }
    tops = [parts[name][0] for name in sorted(parts, key=lambda name: name != leading)]
    everything = [sentence for top in tops for sentence in top.findings]
    rest: list[Block] = [
        Text(text=f"{PARTS[name].title}: {' '.join(left)}")
        for name, own in parts.items()
        if (left := [sentence for sentence in own[0].findings if sentence not in wanted])
    ]
    further = Section(
        name="further-findings", title="Further findings", summary="These add to the opening.", blocks=rest
    )
    opening = {
        "findings": [sentence for sentence in everything if sentence in wanted],
        "headline": [fact for top in tops for fact in top.headline],
    }
    first, *others = (
        section if place else section.model_copy(update={"findings": [], "headline": []})
        for own in parts.values()
        for place, section in enumerate(own)
    )
    sections = [
        *[further] * bool(rest),
        first.model_copy(update=opening),
        *others,
    ]
    folded = {section.chapter for section in sections if section.chapter_note}
    return sorted(sections, key=lambda section: section.chapter in folded)


def compute(settings: Report, job: Job) -> Result:
    from candlelight.analysis.classic import sample, side_measures
    from candlelight.analysis.retest import sections as retest

    data: dict[str, Any] = {
        **settings.as_data(),
        "simulated": bool(job.simulated),
        "edition": EDITION,
    }
    parts, sections = dict[str, list[Section]](), list[Section]()
    if job.tables:
        data["participants"], sections = sample.present(job.tables[0])
    numbers, beside = side_measures.present(job)
    data, sections = data | numbers, sections + beside
    for name, part in PARTS.items():
        try:
            if getattr(job, name):
                numbers, parts[name] = part.present(settings, job)
                data |= numbers
        except NotEnoughData as error:
            sections.append(Section(name=name, title=part.title, summary=str(error), missing=True))
    sections += _together(parts, _leading(data)) if len(parts) > 1 else next(iter(parts.values()), [])
    if not sections:
        what = "Results appear here once someone has finished the study, and is not excluded."
        sections = [Section(name="nothing", title="No answers to analyse yet", summary=what, missing=True)]
    # Without `vary`, whose columns the earlier session may lack.
    numbers, across = retest.present(job, settings.seed, **settings.fitted | {"vary": {}})
    folded = next((place for place, section in enumerate(sections) if section.chapter_note), len(sections))
    return job.result("Results", data | numbers, [*sections[:folded], *across, *sections[folded:]])


KIND = Kind(
    title="Full report",
    description="The whole report again: with other settings, or with the bootstrap and individual fits.",
    reads="answers",
    settings=Report,
    compute=compute,
)

KINDS = {"report": KIND}

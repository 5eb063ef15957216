"""A Jeffrey scenario that the researcher writes."""

from collections.abc import Iterator
from itertools import permutations
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, field_validator, model_validator

from candlelight.core.model import Line, Markdown, Name, Probability, StudyFileModel, label
from candlelight.simulation.outlook import Outlook, in_succession
from candlelight.tasks.base import Step
from candlelight.tasks.clauses import as_clause
from candlelight.tasks.instructions import InstructionsStep
from candlelight.tasks.judgment import THEN, JeffreyBlock, standard_questions
from candlelight.tasks.task import Planning, Task
from candlelight.tasks.viewing import Duration, ViewingStep
from candlelight.tasks.wording import Wording

MOST_COUNTERBALANCED = 4  # kinds of evidence, which have 24 orders


class Evidence(StudyFileModel):
    """What people learn between two rounds of questions."""

    text: Annotated[Markdown | None, label("What do people learn?")] = None
    """In Markdown. With a picture, it is what people read before they look."""
    image: Annotated[Line | None, label("Picture", refers="picture", empty="No picture")] = None
    """A picture that is shown once, briefly."""
    alt: Annotated[Line | None, label("The picture in words", when={"image": True})] = None
    """What a screen reader says of the picture. It should not give the answer away."""
    duration_ms: Annotated[Duration, label("Time that the picture is shown", when={"image": True})] = 1000
    """In milliseconds."""
    group: Annotated[Name | None, label("Name of this evidence", numbered="evidence")] = None
    """Names it in the results. It is needed where there are several kinds."""
    typical: Annotated[
        Outlook | None, label("What simulated people believe", rare=True, noun="beliefs for rehearsals")
    ] = None
    """Without it, the first kind of evidence favours the first possibility, and so on."""

    @model_validator(mode="after")
    def _present(self) -> Self:
        if not (self.text or self.image):
            raise ValueError("give the evidence in 'text' or in 'image'")
        return self


class ScenarioBlock(JeffreyBlock):
    """A story of your own, in which people judge probabilities before and after uncertain evidence."""

    model_config = ConfigDict(title="Jeffrey scenario")

    type: Literal["scenario"]
    title: Annotated[Line | None, label("Heading")] = None
    """Shown above the situation and the evidence."""
    text: Annotated[Markdown, label("What is the situation?")]
    """In Markdown. It stays readable beside the questions."""
    event: Annotated[Line, label("Which event do people judge?")]
    """The event G, such as "the patient can walk". A whole sentence is fitted into the questions."""
    not_event: Annotated[Line | None, label("The opposite of that event", rare=True)] = None
    """With it, people also judge each possibility given the event, and given its opposite."""
    partition: Annotated[
        list[Line],
        Field(min_length=2, max_length=12),
        label("Which possibilities does the evidence bear on?"),
    ]
    """Exactly one must be true, as with "the ankle is broken" and "the ankle is not broken". They are B and
    ~B, or B1, B2, B3 and so on."""
    evidence: Annotated[
        list[Evidence], Field(min_length=1, max_length=12), label("Evidence", noun="kind of evidence")
    ]
    """Unless they are successive, each person gets one kind, and the kinds are balanced over people and
    analysed apart."""
    successive: Annotated[
        Literal["counterbalanced", "reversed", "fixed"] | None,
        label(
            "Does each person get several kinds of evidence?",
            empty="No, one kind each",
            options={
                "counterbalanced": "All kinds, in every order",
                "reversed": "All kinds, as listed or in reverse",
                "fixed": "All kinds, always as listed",
            },
        ),
    ] = None
    """People then answer the questions again after each kind. The orders are balanced over people, and the
    report tests whether the order changed the final judgments."""
    carry_over: Annotated[
        Probability,
        label("How much do simulated people keep of earlier evidence?", rare=True, when={"successive": True}),
    ] = 0.5
    """For bots and rehearsals with successive evidence. With 0 the latest evidence alone decides. With 1 all
    evidence counts in full, so its order makes no difference."""
    invariance: Annotated[bool, label("The evidence bears only on the possibilities")] = True
    """It should then leave the probability of the event, given each possibility, unchanged (invariance)."""

    @field_validator("evidence", mode="before", json_schema_input_type=Evidence | list[Evidence])
    @classmethod
    def _one_or_many(cls, value: Any) -> Any:
        return [value] if isinstance(value, dict) else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if len(self.evidence) > 1 and len(set(self._groups())) < len(self.evidence):
            raise ValueError("give each kind of 'evidence' its own 'group'")
        if self.successive and len(self.evidence) < 2:
            raise ValueError("'successive' needs at least two kinds of 'evidence'")
        if self.successive == "counterbalanced" and len(self.evidence) > MOST_COUNTERBALANCED:
            raise ValueError(
                f"at most {MOST_COUNTERBALANCED} kinds of 'evidence' can come in every order. Use "
                f"'successive: reversed' for more"
            )
        if any(each.typical and len(each.typical.before) != len(self.partition) for each in self.evidence):
            raise ValueError(f"'typical' needs a value for each of the {len(self.partition)} cells")
        return self

    def as_frozen(self) -> Self:
        story = " ".join(
            [self.text, self.event, *self.partition, *(each.text or "" for each in self.evidence)]
        )
        clauses = {
            "event": as_clause(self.event, story),
            "not_event": self.not_event and as_clause(self.not_event, story),
            "partition": [as_clause(cell, story) for cell in self.partition],
        }
        return self.model_copy(update=clauses)

    def levels(self) -> list[str]:
        groups = self._groups()
        if not self.successive:
            return groups
        if self.successive == "counterbalanced":
            return list(map(THEN.join, permutations(groups)))
        return [THEN.join(groups), *[THEN.join(groups[::-1])] * (self.successive == "reversed")]

    def _groups(self) -> list[str]:
        return [version.group for version in self.evidence if version.group]

    def warrants_invariance(self) -> bool:
        return self.invariance

    def outlook(self, group: str) -> Outlook:
        version, cells = self._version(group), len(self.partition)
        if version.typical:
            return version.typical
        favoured = self.evidence.index(version) % cells
        given = tuple(0.7 - 0.4 * cell / (cells - 1) for cell in range(cells))
        return Outlook(
            before=(1 / cells,) * cells,
            after=tuple(0.5 / cells + 0.5 * (cell == favoured) for cell in range(cells)),
            event_before=given,
            event_after=None if self.invariance else tuple(p - 0.1 for p in given),
        )

    def outlooks(self, group: str) -> tuple[Outlook, ...]:
        if not self.successive:
            return super().outlooks(group)
        start = self.outlook(self._groups()[0])
        return in_succession(start, [self.outlook(each) for each in group.split(THEN)], self.carry_over)

    def _version(self, group: str) -> Evidence:
        return next(version for version in self.evidence if (version.group or "") == group)

    def _standard_questions(self, wording: Wording) -> dict[str, str]:
        return standard_questions(wording, self.event, self.not_event, self.partition)

    def _setting(self, planning: Planning, group: str) -> Iterator[Step]:
        yield InstructionsStep(stage=self.name, title=self.title, html=planning.study.wording.html(self.text))

    def _evidence(self, planning: Planning, group: str) -> Step:
        version, wording, stage = self._version(group), planning.study.wording, f"{self.name}: evidence"
        html = wording.html(version.text or wording.text("text_look"))
        if not version.image:
            return InstructionsStep(stage=stage, title=self.title, html=html)
        alt = version.alt or wording.text("text_picture")
        return ViewingStep(
            stage=stage,
            scenario=self.name,
            group=group,
            html=html,
            duration_ms=version.duration_ms,
            stimulus={"type": "image", "src": wording.picture(version.image), "alt": alt},
        )

    def _reminder(self, group: str, phase: int) -> str:
        so_far = map(self._version, group.split(THEN)[: phase - 1])
        return "\n\n".join([self.text, *(each.text for each in so_far if each.text and not each.image)])


TASK = Task(blocks=[ScenarioBlock])

"""Demographic and free-text questions, attention checks, and the items of scales."""

import math
from collections.abc import Generator, Iterator, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from candlelight.core.errors import InvalidInput
from candlelight.core.model import Line, Name, StudyFileModel, label
from candlelight.core.wording import suggest
from candlelight.tasks.actions import Action, Typed, read_action
from candlelight.tasks.base import Context, Event, Json, Step, Transition
from candlelight.tasks.player import Player
from candlelight.tasks.task import BLOCK, RT, Block, ExportColumn, Objection, Planning, StudyView, Task

_LARGEST = 2**53  # whole numbers beyond it are not exact in a browser
_NUMBER: dict[str, list[str] | bool] = {"format": ["number"]}
_TEXT: dict[str, list[str] | bool] = {"format": ["text"]}
_SHOWN = {
    "single": {"options"},
    "multiple": {"options"},
    "number": {"minimum", "maximum", "whole"},
    "text": {"max_length", "long"},
}


class Question(StudyFileModel):
    """One question, on a page of its own."""

    name: Annotated[Name, label("Name in the data", numbered="question")]
    """Names the question in the exports."""
    text: Annotated[Line, label("Question")]
    """What people are asked."""
    help: Annotated[Line | None, label("Hint", rare=True)] = None
    """Smaller text under the question."""
    format: Annotated[
        Literal["single", "multiple", "number", "text"],
        label(
            "How do people answer?",
            options={
                "single": "Pick one",
                "multiple": "Pick several",
                "number": "Type a number",
                "text": "Type a text",
            },
        ),
    ] = "single"
    """The kind of answer."""
    options: Annotated[
        list[Line], Field(max_length=300), label("Answers on offer", when={"format": ["single", "multiple"]})
    ] = Field([])
    """They are shown in this order."""
    correct: Annotated[
        Line | None,
        label(
            "Answer that passes an attention check",
            refers="option",
            when={"format": ["single"]},
            empty="This is no attention check",
        ),
    ] = None
    """Any other answer is flagged. Only for a question with one answer."""
    optional: Annotated[bool, label("May be skipped")] = False
    """People can go on without an answer."""
    minimum: Annotated[float | None, label("Smallest number", when=_NUMBER)] = None
    """A smaller answer is refused."""
    maximum: Annotated[float | None, label("Largest number", when=_NUMBER)] = None
    """A larger answer is refused."""
    whole: Annotated[bool, label("Whole numbers only", when=_NUMBER)] = False
    """An answer with decimals is refused."""
    max_length: Annotated[int, Field(ge=1, le=5000), label("Longest text", when=_TEXT, rare=True)] = 2000
    """In characters."""
    long: Annotated[bool, label("Large text box", when=_TEXT)] = False
    """The box has several lines."""
    scale: Annotated[
        Name | None,
        label("Item of the scale", when={"format": ["single", "number"]}, empty="It is not scored"),
    ] = None
    """The scores of all questions that name a scale are added up, and the analyses can use the sum."""
    scores: Annotated[
        list[float],
        Field(max_length=300),
        label("Score of each answer", when={"format": ["single"], "scale": True}),
    ] = Field([])
    """In the order of the answers. Left out, they score 1, 2, 3 and so on."""
    solution: Annotated[
        float | None,
        label("Right number", when={"format": ["number"], "scale": True}, empty="The number is the score"),
    ] = None
    """This number scores 1, and any other 0."""
    reverse: Annotated[bool, label("Reverse the score", when={"scale": True})] = False
    """The score becomes the lowest possible plus the highest possible, minus the answer's own."""

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        has_options = "options" in _SHOWN[self.format]
        if has_options and len(set(self.options)) < max(2, len(self.options)):
            raise ValueError("give at least two 'options', all different")
        if self.options and not has_options:
            raise ValueError(f"a {self.format} question has no 'options'")
        if self.correct is not None and self.format != "single":
            raise ValueError("only a 'single' question can have a 'correct' answer")
        if self.correct is not None and self.correct not in self.options:
            raise ValueError(f"'correct' is not one of the options. {suggest(self.correct, self.options)}")
        if self.minimum is not None and self.maximum is not None and self.minimum > self.maximum:
            raise ValueError("'minimum' is above 'maximum'")
        return self

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        if not self.scale and (self.scores or self.reverse or self.solution is not None):
            raise ValueError("'scores', 'solution' and 'reverse' need the name of a 'scale'")
        if self.scale and self.format not in ("single", "number"):
            raise ValueError("only a 'single' or 'number' question can be an item of a scale")
        if self.scores and len(self.scores) != len(self.options):
            raise ValueError(f"give one score for each of the {len(self.options)} 'options'")
        if self.solution is not None and not (self.format == "number" and self.accepts(self.solution)):
            raise ValueError("'solution' must be a number that this question accepts as an answer")
        if self.reverse and self._score_range() is None:
            raise ValueError("to reverse a number, give its 'minimum' and its 'maximum'")
        if any(abs(score) > _LARGEST for score in self.scores):
            raise ValueError("one of the 'scores' is too large")
        return self

    def _score_range(self) -> tuple[float, float] | None:
        if self.options:
            return (min(self.scores), max(self.scores)) if self.scores else (1, len(self.options))
        if self.solution is not None:
            return 0, 1
        return None if self.minimum is None or self.maximum is None else (self.minimum, self.maximum)

    def score(self, value: Any) -> float | None:
        """What the answer `value` adds to the scale. None if the question was skipped."""
        if value is None or abs(value) > _LARGEST:
            return None
        if self.options:
            score = self.scores[value] if self.scores else value + 1
        else:
            score = value if self.solution is None else value == self.solution
        return round(sum(self._score_range() or ()) - score, 9) if self.reverse else float(score)

    def accepts(self, value: Any) -> bool:
        if value is None:
            return self.optional
        if self.format == "text":
            return isinstance(value, str) and bool(value.strip()) and len(value) <= self.max_length
        if self.format == "number":
            return (
                isinstance(value, int | float)
                and (self.minimum is None or value >= self.minimum)
                and (self.maximum is None or value <= self.maximum)
                and (not self.whole or value == int(value))
            )
        picked = [value] if self.format == "single" else value
        return (
            isinstance(picked, list)
            and all(isinstance(index, int) and 0 <= index < len(self.options) for index in picked)
            and 0 < len(picked) == len(set(picked))
        )


class Answer(Action):
    value: (
        Annotated[int, Field(ge=-_LARGEST, le=_LARGEST)]
        | float
        | Annotated[Typed, Field(max_length=5000)]
        | Annotated[list[int], Field(max_length=300)]
        | None
    )


class QuestionStep(Step):
    kind: Literal["question"] = "question"
    question: Question

    def view(self, state: Json, page: str) -> Json:
        return self.question.model_dump(
            include={"text", "help", "format", "optional"} | _SHOWN[self.question.format]
        )

    def decide(self, state: Json, action: Json, context: Context) -> Json:
        answer = read_action(action, Answer, "answer")
        if not self.question.accepts(answer.value):
            raise InvalidInput(f"value: not an answer that this {self.question.format} question accepts.")
        return answer.model_dump()

    def evolve(self, state: Json, event: Event) -> Transition:
        return Transition(None, flags={"failed_check": 1} if self._passed(event) is False else {})

    def play(self, person: Player, view: Json) -> Generator[Json, Json, None]:
        question = self.question
        value: Any = "Simulated answer"[: question.max_length]
        if question.format == "number":
            solves = question.solution is not None and person.chance.random() < 0.5
            value = question.solution if solves else self._plausible_number(person)
        elif question.format != "text":
            fitting = [
                index
                for index, option in enumerate(question.options)
                if question.correct is None or (option == question.correct) == person.attentive
            ]
            value = person.chance.choice(fitting)
        yield {"type": "answer", "value": [value] if question.format == "multiple" else value}

    def rows(self, events: Sequence[Event]) -> Iterator[tuple[str, Json]]:
        for event in events:
            row: Json = {"block": self.stage, "question": self.question.name, "answer": self._answer(event)}
            for scale, score in self.scores([event]).items():
                row |= {"scale": scale, "score": score}
            yield "answers", row | {"passed": self._passed(event), "rt_ms": event.rt_ms}

    def scores(self, events: Sequence[Event]) -> dict[str, float | None]:
        if not self.question.scale:
            return {}
        return {self.question.scale: self.question.score(events[0].record["value"]) if events else None}

    def _plausible_number(self, person: Player) -> float:
        low, high = self.question.minimum, self.question.maximum
        if low is None:
            low = 0 if high is None else high - 50
        high = low + 50 if high is None else high
        value = person.chance.triangular(low, high, low)
        return min(math.floor(high), math.ceil(value)) if self.question.whole else value

    def _answer(self, event: Event) -> str | None:
        value, options = event.record["value"], self.question.options
        if value is None:
            return None
        if self.question.format == "multiple":
            return "; ".join(options[index] for index in sorted(value))
        return options[value] if self.question.format == "single" else str(value)

    def _passed(self, event: Event) -> bool | None:
        return None if self.question.correct is None else self._answer(event) == self.question.correct


class QuestionsBlock(Block):
    """Demographic or free-text questions, attention checks, or the scored items of a scale."""

    model_config = ConfigDict(title="Questionnaire")

    type: Literal["questions"]
    questions: Annotated[
        list[Question], Field(min_length=1, max_length=200), label("Questions", noun="question")
    ]
    """Each is on a page of its own."""
    shuffle: Annotated[bool, label("Shuffle the questions")] = False
    """Their order is then random for each person."""

    def steps(self, planning: Planning) -> Iterator[Step]:
        questions = list(self.questions)
        if self.shuffle:
            planning.chance(self.name).shuffle(questions)
        return (QuestionStep(stage=self.name, question=question) for question in questions)

    def objections(self, study: StudyView) -> Iterator[Objection]:
        yield from super().objections(study)
        names = [question.name for question in self.questions]
        for index, name in enumerate(names):
            if name in names[:index]:
                yield ("questions", index, "name"), f"another question is called '{name}'. Rename one."


TASK = Task(
    blocks=[QuestionsBlock],
    steps=[QuestionStep],
    tables={
        "answers": {
            "block": BLOCK,
            "question": ExportColumn("text", "The question's name."),
            "answer": ExportColumn(
                "text", "The answer; several options are joined by semicolons. Empty if skipped."
            ),
            "passed": ExportColumn("boolean", "For an attention check, whether it was passed."),
            "scale": ExportColumn("text", "The scale that the question is an item of.", optional=True),
            "score": ExportColumn("number", "What the answer adds to it, after any reversal.", optional=True),
            "rt_ms": RT,
        }
    },
)

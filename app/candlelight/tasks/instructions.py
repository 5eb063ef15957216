"""A page of text, and a quiz on the pages before it."""

from collections.abc import Generator, Iterator, Sequence
from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from candlelight.core.errors import InvalidInput
from candlelight.core.model import Line, Markdown, StudyFileModel, label
from candlelight.core.wording import suggest
from candlelight.tasks.actions import Action, read_action
from candlelight.tasks.base import Context, Event, Json, Step, Transition
from candlelight.tasks.player import Player
from candlelight.tasks.task import BLOCK, RT, Block, ExportColumn, Planning, Task


class ReadingStep(Step):
    """Shows its own fields, and ends when the participant goes on."""

    def view(self, state: Json, page: str) -> Json:
        return self.model_dump(mode="json", exclude={"kind", "stage"})

    def decide(self, state: Json, action: Json, context: Context) -> Json:
        return read_action(action, Action, "continue").model_dump()

    def evolve(self, state: Json, event: Event) -> Transition:
        return Transition(None)

    def play(self, person: Player, view: Json) -> Generator[Json, Json, None]:
        yield {"type": "continue"}


class InstructionsStep(ReadingStep):
    kind: Literal["instructions"] = "instructions"
    title: str | None = None
    html: str


class InstructionsBlock(Block):
    """A page of text."""

    model_config = ConfigDict(title="Instructions")

    type: Literal["instructions"]
    title: Annotated[Line | None, label("Heading")] = None
    """Shown above the text."""
    text: Annotated[Markdown, label("Text")]
    """What people read, in Markdown."""

    def steps(self, planning: Planning) -> Iterator[Step]:
        yield InstructionsStep(stage=self.name, title=self.title, html=planning.study.wording.html(self.text))


class QuizQuestion(StudyFileModel):
    """A question with one right answer."""

    text: Annotated[Line, label("Question")]
    """What people are asked."""
    options: Annotated[list[Line], Field(min_length=2, max_length=20), label("Answers on offer")]
    """Their order is random for each person."""
    correct: Annotated[Line, label("Which answer is right?", refers="option")]
    """One of the `options`."""

    @model_validator(mode="after")
    def _answerable(self) -> Self:
        if len(set(self.options)) < len(self.options):
            raise ValueError("two 'options' are the same")
        if self.correct not in self.options:
            raise ValueError(f"'correct' is not one of the options. {suggest(self.correct, self.options)}")
        return self


class QuizAnswers(Action):
    answers: Annotated[list[int], Field(max_length=50)]


class QuizStep(Step):
    kind: Literal["quiz"] = "quiz"
    title: str | None
    instructions_html: str
    questions: list[QuizQuestion]
    tries: int

    def start(self) -> Json:
        return {"tries_left": self.tries, "wrong": []}

    def view(self, state: Json, page: str) -> Json:
        questions = [{"text": question.text, "options": question.options} for question in self.questions]
        return {
            "title": self.title,
            "instructions_html": self.instructions_html,
            "questions": questions,
        } | state

    def decide(self, state: Json, action: Json, context: Context) -> Json:
        answers = read_action(action, QuizAnswers, "answer").answers
        if len(answers) != len(self.questions) or any(
            not 0 <= answer < len(question.options)
            for question, answer in zip(self.questions, answers, strict=True)
        ):
            raise InvalidInput(f"answers: give one option for each of the {len(self.questions)} questions.")
        return {"type": "answer", "answers": answers}

    def evolve(self, state: Json, event: Event) -> Transition:
        wrong = [index for index, (_, _, right) in enumerate(self._marked(event)) if not right]
        if not wrong:
            return Transition(None)
        if state["tries_left"] == 1:
            return Transition(None, ending="failed_quiz")
        return Transition({"tries_left": state["tries_left"] - 1, "wrong": wrong})

    def play(self, person: Player, view: Json) -> Generator[Json, Json, None]:
        right = [question.options.index(question.correct) for question in self.questions]
        if person.attentive:
            yield {"type": "answer", "answers": right}
            return
        for _ in range(view["tries_left"]):
            yield {"type": "answer", "answers": [int(answer == 0) for answer in right]}

    def rows(self, events: Sequence[Event]) -> Iterator[tuple[str, Json]]:
        for number, event in enumerate(events, 1):
            for question, answer, right in self._marked(event):
                row = {"question": question, "answer": answer, "correct": right, "rt_ms": event.rt_ms}
                yield "quiz_tries", {"block": self.stage, "try": number} | row

    def _marked(self, event: Event) -> Iterator[tuple[str, str, bool]]:
        for question, index in zip(self.questions, event.record["answers"], strict=True):
            yield question.text, question.options[index], question.options[index] == question.correct


class QuizBlock(Block):
    """Checks that people have understood. The instructions straight before it stay readable beside it."""

    can_end_run = True

    model_config = ConfigDict(title="Comprehension quiz")

    type: Literal["quiz"]
    title: Annotated[Line | None, label("Heading")] = None
    """Shown above the questions."""
    questions: Annotated[
        list[QuizQuestion], Field(min_length=1, max_length=50), label("Questions", noun="question")
    ]
    """They are all on one page."""
    tries: Annotated[int, Field(ge=1, le=100), label("How many tries?")] = 2
    """After that many wrong tries the person is screened out. Prolific asks for at least two."""

    def steps(self, planning: Planning) -> Iterator[Step]:
        pages: list[str] = []
        for step in reversed(planning.steps):
            if isinstance(step, InstructionsStep):
                pages.insert(0, step.html)
            elif pages:
                break
        chance = planning.chance(self.name)
        questions = [
            question.model_copy(update={"options": chance.sample(question.options, len(question.options))})
            for question in self.questions
        ]
        yield QuizStep(
            stage=self.name,
            title=self.title,
            instructions_html="".join(pages),
            questions=questions,
            tries=self.tries,
        )


TASK = Task(
    blocks=[InstructionsBlock, QuizBlock],
    steps=[InstructionsStep, QuizStep],
    tables={
        "quiz_tries": {
            "block": BLOCK,
            "try": ExportColumn("integer", "Which try at the quiz, from 1."),
            "question": ExportColumn("text", "The question."),
            "answer": ExportColumn("text", "The option chosen."),
            "correct": ExportColumn("boolean", "Whether it was right."),
            "rt_ms": RT,
        }
    },
)

"""What every block of choices shares: which problems a person gets, in what order, and how they are put."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from random import Random
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from candlelight.core.model import Name, StudyFileModel, label
from candlelight.core.prospects import MAX_PROBLEMS, Problem, Prospect
from candlelight.tasks.choices.trials import ChoiceStep, Role
from candlelight.tasks.task import Block, Objection, Planning, StudyView, unknown


def _two_different(names: list[str]) -> list[str]:
    if len(names) != 2 or names[0] == names[1]:
        raise ValueError("give two different labels: that of option A, and then that of option B")
    return names


OptionLabels = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=60)]], AfterValidator(_two_different)
]


class ProblemSettings(StudyFileModel):
    """What holds for one problem in place of its block's settings."""

    problem: Annotated[Name, label("Name of the problem")]
    """A problem of one of the block's sets."""
    labels: Annotated[OptionLabels | None, label("Labels of its options", empty="As in the block")] = None
    """That of option A, and then that of option B."""


class ChoiceBlock(Block):
    problems: Annotated[Name, label("Which problems?", refers="problem set")]
    """The problem set whose choices are analysed."""
    pick: Annotated[
        Annotated[int, Field(ge=1)] | None, label("Problems for each person", empty="All of them")
    ] = None
    """Gives each person a random subset of this size. Blocks with the same set and size share it."""
    shuffle: Annotated[bool, label("Shuffle the problems", rare=True)] = True
    """Whether the order is random for each person. The sides always are."""
    practice: Annotated[
        Name | None, label("Practice problems", refers="problem set", empty="No practice")
    ] = None
    """A problem set to practise on first. It is neither analysed nor paid."""
    checks: Annotated[
        Annotated[int, Field(ge=0, le=50)] | Name, label("Attention checks", refers="problem set")
    ] = Field(0, union_mode="left_to_right")
    """Extra trials with an obviously better option: how many to make up, or the name of a problem set. They
    are neither analysed nor paid, and choosing the worse option is flagged."""

    labels: Annotated[
        OptionLabels | None, label("Labels of the options", empty="Left option and Right option", rare=True)
    ] = None
    """That of option A, and then that of option B. A label stays with its option, on either side."""
    seconds: Annotated[
        Annotated[float, Field(ge=0.5, le=3600)] | None,
        label("Time limit in seconds", empty="No limit", rare=True),
    ] = None
    """The time for each choice, with its sampling. When it runs out no choice is recorded, and for a bonus
    the problem's worst outcome counts."""
    confidence: Annotated[
        Annotated[int, Field(ge=2, le=11)] | None,
        label("Points on a confidence scale", empty="Confidence is not asked", rare=True),
    ] = None
    """After each choice people rate how sure they are, from 1 to this number."""
    per_problem: Annotated[
        Sequence[ProblemSettings], label("Settings for single problems", noun="problem", rare=True)
    ] = Field([], max_length=MAX_PROBLEMS)
    """Problems that have labels of their own."""

    @abstractmethod
    def _step(self, planning: Planning, problem: Problem, place: dict[str, Any]) -> ChoiceStep: ...

    def steps(self, planning: Planning) -> Iterator[ChoiceStep]:
        sets, chance = planning.study.problems, planning.chance(self.name)
        pool = sets[self.problems]
        size = min(self.pick, len(pool)) if self.pick and not planning.exhaustive else len(pool)
        picked = planning.chance(f"subset/{self.problems}").sample(range(len(pool)), size)
        trials: list[tuple[Role, Problem]] = [("main", pool[index]) for index in sorted(picked)]
        if self.shuffle:
            chance.shuffle(trials)
        checks = (
            sets[self.checks] if isinstance(self.checks, str) else self._checks(pool, self.checks, chance)
        )
        for check in checks:
            trials.insert(chance.randint(1, len(trials)), ("check", check))
        practice: list[tuple[Role, Problem]] = [("practice", p) for p in sets.get(self.practice or "", ())]
        for stretch in (practice, trials):
            for number, (role, problem) in enumerate(stretch, 1):
                place = {"stage": self.name, "role": role, "number": number, "count": len(stretch)}
                place |= {"trial": next(planning.trials), "a_side": chance.randrange(2)}
                place |= {"time_limit_ms": self.time_limit_ms, "confidence": self.confidence}
                place["labels"] = self._setting("labels", problem)
                yield self._step(planning, problem, place)

    @property
    def time_limit_ms(self) -> int | None:
        return round(self.seconds * 1000) if self.seconds else None

    def _setting(self, name: str, problem: Problem) -> Any:
        """The setting `name` as `per_problem` gives it for this problem, or else as the block does."""
        own = (getattr(each, name) for each in self.per_problem if each.problem == problem.name)
        return next(own, None) or getattr(self, name)

    def problem_set(self) -> str:
        return self.problems

    def objections(self, study: StudyView) -> Iterator[Objection]:
        yield from super().objections(study)
        for setting, name in self._sets().items():
            yield from unknown(setting, [name], list(study.problems), "problem set")
        pool = study.problems.get(self.problems)
        if pool and self.pick and self.pick > len(pool):
            yield ("pick",), f"the set has only {len(pool)} problems."
        if pool and self.checks and isinstance(self.checks, int) and len(_amounts(pool)) < 2:
            yield ("checks",), "the set needs at least two different amounts to make checks from."
        for check in study.problems.get(self._sets().get("checks", ""), ()):
            if not (check.a.dominates(check.b) or check.b.dominates(check.a)):
                yield ("checks",), f"neither option of problem '{check.name}' dominates the other."
        names, met = [problem.name for problem in self._shown(study)], set()
        for index, own in enumerate(self.per_problem):
            for _, message in unknown("problem", [own.problem], names, "problem called"):
                yield ("per_problem", index, "problem"), message
            if own.problem in met:
                yield ("per_problem", index, "problem"), "this problem is listed twice. Merge the two."
            met.add(own.problem)

    def _misleading_checks(self, study: StudyView) -> Iterator[Objection]:
        """For blocks in which people learn from outcomes."""
        for check in study.problems.get(self._sets().get("checks", ""), ()):
            a, b = check.a.outcomes, check.b.outcomes
            if a[-1] <= b[0] and b[-1] <= a[0]:
                yield (
                    ("checks",),
                    f"a sample could favour either option of problem '{check.name}'. "
                    "Make every outcome of one better than every outcome of the other.",
                )

    def _sets(self) -> dict[str, str]:
        named = {"problems": self.problems, "practice": self.practice, "checks": self.checks}
        return {setting: name for setting, name in named.items() if isinstance(name, str)}

    def _shown(self, study: StudyView) -> list[Problem]:
        return [problem for name in self._sets().values() for problem in study.problems.get(name, ())]

    def _check_probability(self) -> float:
        return 0.5

    def _checks(self, pool: Sequence[Problem], count: int, chance: Random) -> list[Problem]:
        """A's worst outcome beats B's best, so that no sample, however unlucky, misleads."""
        amounts, p = _amounts(pool), self._check_probability()
        checks = []
        for number in range(1, count + 1):
            picked = sorted(chance.sample(amounts, min(4, len(amounts))))
            b, a = (Prospect.of([(half[0], p), (half[-1], 1 - p)]) for half in _halves(picked))
            checks.append(Problem(name=f"check-{number}", a=a, b=b))
        return checks


def _amounts(problems: Sequence[Problem]) -> list[float]:
    """Amounts for checks. The first problems of a large set have enough."""
    return sorted({x for problem in problems[:50] for option in problem.options for x in option.outcomes})


def _halves(values: list[float]) -> tuple[list[float], list[float]]:
    return values[: len(values) // 2], values[len(values) // 2 :]

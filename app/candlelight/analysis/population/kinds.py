"""The kinds of analysis that rest on the population model."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from candlelight.analysis.common.job import Job
from candlelight.analysis.common.kind import Kind
from candlelight.analysis.common.settings import Folds, NameOrModel, OneFit, Seed, list_models
from candlelight.analysis.models import Model
from candlelight.analysis.twostage.comparison import HeldOutUnit, find_rivals
from candlelight.core.choices import Mode
from candlelight.documents.document import Section
from candlelight.documents.result import Result


class PopulationSettings(OneFit):
    mode: Mode | None = Field(None, title="Mode", description="By default experience, if there is any.")
    seed: Seed = 0


class ContrastSettings(OneFit):
    by: str = Field(
        "mode",
        title="Compare by",
        description="The column whose levels are compared, such as the mode, the arm or a group of people.",
        min_length=1,
        max_length=200,
        json_schema_extra={"format": "column"},
    )
    mode: Mode | None = Field(None, title="Mode", description="By default one that all levels have, if any.")
    seed: Seed = 0


def _as_list(given: Any) -> Any:
    """A command gives names with commas between them, and Python may give a single model."""
    if isinstance(given, Model):
        return [given]
    return [name.strip() for name in given.split(",")] if isinstance(given, str) else given


class Comparing(OneFit):
    models: Annotated[list[NameOrModel] | None, BeforeValidator(_as_list)] = Field(
        None, title="Rivals", description="By default all.", max_length=100, json_schema_extra=list_models
    )
    over: HeldOutUnit = Field(
        "participants",
        title="Hold out",
        description="For the table of pooled fits. The verdict always holds out participants.",
    )
    folds: Folds = 10
    seed: Seed = 0

    def check(self) -> None:
        find_rivals(self.models or [], self.model, [*self.fix, *self.tie, *self.vary])
        super().check()


def _result(name: str, settings: OneFit, job: Job, data: dict[str, Any], sections: list[Section]) -> Result:
    return job.result(KINDS[name].title, data | settings.as_data(), sections)


def _population(settings: PopulationSettings, job: Job) -> Result:
    from candlelight.analysis.population.sections.chapter import one_population

    return _result("population", settings, job, *one_population(job, **settings.model_dump()))


def _contrast(settings: ContrastSettings, job: Job) -> Result:
    from candlelight.analysis.population.sections.chapter import one_contrast

    return _result("contrast", settings, job, *one_contrast(job, **settings.model_dump()))


def _comparison(settings: Comparing, job: Job) -> Result:
    from candlelight.analysis.population.sections.models import present

    return _result("comparison", settings, job, *present(job, **settings.model_dump()))


KINDS: dict[str, Kind[Any]] = {
    "population": Kind(
        title="The typical person",
        description="The typical person's parameters, how much people differ, and each person's own.",
        reads="choices",
        settings=PopulationSettings,
        compute=_population,
    ),
    "contrast": Kind(
        title="Compare groups or conditions",
        description="Whether the typical person's parameters differ by mode, arm, block or any other column.",
        reads="choices",
        settings=ContrastSettings,
        compute=_contrast,
    ),
    "comparison": Kind(
        title="Competing models",
        description="Which model or prior best predicts new participants, if the data can tell.",
        reads="choices",
        settings=Comparing,
        compute=_comparison,
    ),
}

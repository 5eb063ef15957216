"""The fits behind the paper's tables: description, and experience under each prior."""

from dataclasses import dataclass
from typing import Any

from candlelight.analysis import twostage
from candlelight.analysis.twostage import PRIORS, CTest, Fit, GapTest
from candlelight.core.choices import Choices, Mode
from candlelight.core.errors import NotEnoughData


@dataclass(frozen=True)
class Fits:
    """Of one study, or of all pooled."""

    study: str | None
    description: Fit | None
    experience: dict[str, Fit]  # by prior
    gaps: dict[str, GapTest]  # by prior
    c_test: CTest | None
    lacking: dict[Mode, str]  # why a mode has no fit

    @property
    def labelled(self) -> dict[str, Fit]:
        described = {"Description": self.description} if self.description else {}
        return described | {prior.capitalize(): fit for prior, fit in self.experience.items()}

    @property
    def ranked(self) -> list[Fit]:
        """The fits to experience, lowest BIC first."""
        return sorted(self.experience.values(), key=lambda fit: fit.bic)

    def to_dict(self) -> dict[str, Any]:
        return {
            "study": self.study,
            "description": self.description and self.description.to_dict(),
            "experience": {prior: fit.to_dict() for prior, fit in self.experience.items()},
            "gaps": {prior: test.to_dict() for prior, test in self.gaps.items()},
            "bayes_factors_against_diffuse": {
                prior: twostage.bayes_factor(fit, self.experience["diffuse"]).to_dict()
                for prior, fit in self.experience.items()
            },
            "c_test": self.c_test and self.c_test.to_dict(),
            "lacking": self.lacking,
        }


def fit_all(choices: Choices, study: str | None, stage_one: dict[str, Any]) -> Fits:
    description, experience, c_test = None, {}, None
    lacking: dict[Mode, str] = {}
    try:
        description = twostage.fit(choices, study=study, mode="description")
    except NotEnoughData as error:
        lacking["description"] = str(error)
    settings: dict[str, Any] = {"study": study, "mode": "experience", **stage_one}
    try:
        experience = {str(prior): twostage.fit(choices, prior=prior, **settings) for prior in PRIORS}
    except NotEnoughData as error:
        lacking["experience"] = str(error)
    if experience and "c" in experience["carnap"].parameters:
        c_test = twostage.c_test(choices, **settings)
    gaps = {prior: twostage.gap_test(description, fit) for prior, fit in experience.items() if description}
    return Fits(study, description, experience, gaps, c_test, lacking)

"""The fits behind the paper's tables: description, and experience under each prior."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from candlelight.analysis import twostage
from candlelight.analysis.models.beliefs import Prior
from candlelight.analysis.twostage import CTest, Fit, GapTest
from candlelight.analysis.twostage.estimation import prepare
from candlelight.analysis.twostage.significance import c_test_of
from candlelight.core.choices import Choices
from candlelight.core.errors import NotEnoughData

# The prior that sentences speak of first. It holds the diffuse one as a special case.
MAIN_PRIOR = "carnap"


def main_prior(fitted: Collection[str]) -> str:
    """Frequencies with no numbers of draws allow only the diffuse prior."""
    return MAIN_PRIOR if MAIN_PRIOR in fitted else "diffuse"


@dataclass(frozen=True)
class Fits:
    """Of one study, or of all pooled."""

    study: str | None
    description: Fit | None
    experience: dict[str, Fit] = field(default_factory=dict)  # by prior
    gaps: dict[str, GapTest] = field(default_factory=dict)  # by prior
    c_test: CTest | None = None
    lacking: dict[str, str] = field(default_factory=dict)  # why a mode has no fit

    @property
    def labelled(self) -> dict[str, Fit]:
        described = {"Description": self.description} if self.description else {}
        return described | {prior.capitalize(): fit for prior, fit in self.experience.items()}

    @property
    def ranked(self) -> list[Fit]:
        """The fits to experience that converged, lowest BIC first."""
        return sorted((fit for fit in self.experience.values() if fit.converged), key=lambda fit: fit.bic)

    @property
    def main(self) -> list[Fit]:
        """The fit to each mode that sentences speak of."""
        return [fit for fit in (self.description, self.experience.get(main_prior(self.experience))) if fit]

    def against_diffuse(self, fit: Fit) -> twostage.BayesFactor | None:
        """None unless both fits converged."""
        diffuse = self.experience["diffuse"]
        return twostage.bayes_factor(fit, diffuse) if fit.converged and diffuse.converged else None

    def to_dict(self) -> dict[str, Any]:
        return {
            "study": self.study,
            "description": self.description and self.description.to_dict(),
            "experience": {prior: fit.to_dict() for prior, fit in self.experience.items()},
            "gaps": {prior: test.to_dict() for prior, test in self.gaps.items()},
            "bayes_factors_against_diffuse": {
                prior: factor.to_dict() if (factor := self.against_diffuse(fit)) else None
                for prior, fit in self.experience.items()
            },
            "c_test": self.c_test and self.c_test.to_dict(),
            "lacking": self.lacking,
        }


def fit_all(choices: Choices, study: str | None, stage_one: dict[str, Any]) -> Fits:
    try:
        described = Fits(study, twostage.fit(choices, study=study, mode="description").without_rows())
    except NotEnoughData as error:
        described = Fits(study, None, lacking={"description": str(error)})
    return _with_experience(described, choices, stage_one)


def under_rules(fits: Fits, choices: Choices, stage_one: dict[str, Any], rules: Sequence[str]) -> list[Fits]:
    """The fits to description and under the diffuse prior do not depend on the rule, so they stay."""
    return [_with_experience(fits, choices, stage_one | {"outcomes": rule}) for rule in rules]


def _with_experience(fits: Fits, choices: Choices, stage_one: dict[str, Any]) -> Fits:
    settings: dict[str, Any] = {"study": fits.study, "mode": "experience", **stage_one}

    def fit(prior: Prior) -> Fit:
        return twostage.fit(choices, prior=prior, **settings).without_rows()

    try:
        experience = {"diffuse": fits.experience.get("diffuse") or fit("diffuse")}
        if not choices.lacks_counts:
            experience["ignorance"] = fit("ignorance")
            carnap = prepare(choices, prior="carnap", **settings)
            experience["carnap"] = carnap.fit().without_rows()
    except NotEnoughData as error:
        return Fits(fits.study, fits.description, lacking=fits.lacking | {"experience": str(error)})
    c_test = c_test_of(carnap) if any("c" in own.parameters for own in experience.values()) else None
    gaps = {
        prior: twostage.gap_test(fits.description, own)
        for prior, own in experience.items()
        if fits.description
    }
    return Fits(fits.study, fits.description, experience, gaps, c_test, fits.lacking)

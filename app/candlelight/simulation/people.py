"""The one population of simulated people, behind bots and rehearsals alike."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, PlainSerializer, ValidationInfo, WrapValidator, field_validator, model_validator

from candlelight.core.errors import InvalidInput
from candlelight.core.model import Probability, StudyFileModel, label
from candlelight.core.wording import suggest

if TYPE_CHECKING:
    from candlelight.analysis.models import Model

MODES = ("description", "experience")
TWO_STAGE = "two-stage"
MOST_SPREAD = 2
Spread = Annotated[float, Field(ge=0, le=MOST_SPREAD)]

# Near the pooled estimates of Aydogan (2017), with the gap confined to gamma.
_SHARED = {"alpha": 0.85, "lambda": 1.2, "delta_gain": 0.55, "delta_loss": 1.2, "sigma": 1.1}
_MEDIANS: dict[Any, dict[str, float]] = {
    "description": _SHARED | {"gamma_gain": 0.8, "gamma_loss": 0.8},
    "experience": _SHARED | {"gamma_gain": 0.6, "gamma_loss": 0.5, "c": 2.8},
}
_NO_CHANGES: dict[str, float] = {}
# From a hierarchical fit to the described choices of Glöckner et al. (2016), Experiment 3. That of sigma is
# assumed, and everyone shares c, as in the population model.
_SPREADS = {
    "alpha": 0.16,
    "lambda": 0.17,
    "delta_gain": 0.49,
    "gamma_gain": 0.36,
    "delta_loss": 0.39,
    "gamma_loss": 0.56,
    "sigma": 0.6,
    "c": 0.0,
}
# For the study builder. The model has the same words, but reading a study file must not load it.
_DESCRIBED = {
    "alpha": "Utility curvature",
    "lambda": "Loss aversion",
    "delta_gain": "Elevation of weights, gains",
    "gamma_gain": "Sensitivity to probability, gains",
    "delta_loss": "Elevation of weights, losses",
    "gamma_loss": "Sensitivity to probability, losses",
    "sigma": "Choice sensitivity",
}
_MEANINGS = _DESCRIBED | {"c": "Weight of the prior, in draws"}
_OTHER_SPREAD = 0.4  # for a parameter of another model that states none
_MOST = {"alpha": 10, "sigma": 1e15}  # and 1000 for the others


def _name_or_model(value: Any, as_name: Callable[[Any], str]) -> Any:
    if not isinstance(value, str):
        from candlelight.analysis.models import Model  # loads NumPy

        if isinstance(value, Model):
            return value
    return as_name(value)


class People(StudyFileModel):
    """Simulated people, who follow a model of choice, and Jeffrey's rule with noise."""

    model: Annotated[
        str,
        WrapValidator(_name_or_model),
        PlainSerializer(lambda m: getattr(m, "name", m), return_type=str),
        label("Model of choice", rare=True),
    ] = TWO_STAGE
    """The model by which they choose: a built-in one, or that of an installed package."""
    description: Annotated[
        dict[str, float], label("The typical person under description", options=_DESCRIBED)
    ] = _MEDIANS["description"]
    """The median person's parameters under description. Those left out keep their defaults, with
    `sigma` adjusted to the size of the study's amounts."""
    experience: Annotated[
        dict[str, float], label("The typical person under experience", options=_MEANINGS)
    ] = _MEDIANS["experience"]
    """The same under experience, with `c`."""
    feedback: Annotated[dict[str, float], label("The typical person under feedback", options=_MEANINGS)] = (
        _NO_CHANGES
    )
    """The same in rounds with feedback. Those left out are as under experience."""
    prior: Annotated[
        Literal["diffuse", "ignorance", "carnap"],
        label(
            "Prior",
            options={
                "diffuse": "None: relative frequencies",
                "ignorance": "Ignorance",
                "carnap": "Carnap's, with the weight c",
            },
        ),
    ] = "carnap"
    """How they turn draws into beliefs."""
    spread: Annotated[float | dict[str, float], label("How much do people differ?", options=_MEANINGS)] = (
        _SPREADS
    )
    """How much people differ: for each parameter, the standard deviation of its logarithm, from 0 to 2.
    Those left out keep their defaults. One number stands for every parameter, with half of it for `alpha`.
    A person stands equally far from the median in both modes."""
    draws: Annotated[float, Field(ge=2, le=1000), label("Draws per choice")] = 14
    """The median number of draws per choice, when sampling is free."""
    judgment_noise: Annotated[Spread, label("Noise in judgments")] = 0.35
    """The standard deviation of a probability judgment, in log odds."""
    valuation_error: Annotated[float, Field(ge=0.005, le=1), label("Noise in valuations", rare=True)] = 0.1
    """The median person's `error`: the standard deviation of a certainty equivalent, as a share of the range
    of the option's outcomes. It varies between people as `sigma` does, in the opposite direction."""
    steady: Annotated[Probability, label("Steadiness", rare=True)] = 0.45
    """The chance of repeating a conditional probability exactly, where the evidence leaves it unchanged."""
    drop_out: Annotated[Probability, label("Share who abandon it")] = 0.08
    """The share who leave before the end. Bots finish unless told otherwise."""
    inattentive: Annotated[Probability, label("Inattention", rare=True)] = 0.0
    """The share who fail quizzes and attention checks. Bots pass unless told otherwise."""
    timeouts: Annotated[float, Field(ge=0, le=0.9), label("Missed time limits", rare=True)] = 0.03
    """The share of choices with a time limit that are not made in time. Bots miss the share that
    `--inattentive` gives."""

    @model_validator(mode="before")
    @classmethod
    def _without_two_stage_defaults(cls, given: Any) -> Any:
        other = isinstance(given, Mapping) and given.get("model", TWO_STAGE) != TWO_STAGE
        return {"description": {}, "experience": {}, "spread": {}, **given} if other else given

    @field_validator("description", "experience", "feedback")
    @classmethod
    def _complete(cls, given: dict[str, float], info: ValidationInfo) -> dict[str, float]:
        if info.data.get("model") != TWO_STAGE:
            return given
        defaults = _MEDIANS.get(info.field_name, _MEDIANS["experience"])
        _require_known(given, defaults, str(info.field_name))
        for name, value in given.items():
            least, most = -1000 if name == "c" else 0, _MOST.get(name, 1000)
            if not least < value <= most:
                raise ValueError(f"'{name}' must be above {least}, and at most {most:g}")
        return given if info.field_name == "feedback" else defaults | given

    @field_validator("spread", mode="wrap")
    @classmethod
    def _complete_spread(cls, value: Any, parse: Callable[[Any], Any], info: ValidationInfo) -> Any:
        try:
            given = parse(value)
        except ValueError:
            raise ValueError("give one number, or a number for each parameter") from None
        by_name = isinstance(given, dict)
        if not all(0 <= each <= MOST_SPREAD for each in (given.values() if by_name else [given])):
            raise ValueError(f"a spread must be from 0 to {MOST_SPREAD}")
        if not by_name or info.data.get("model") != TWO_STAGE:
            return given
        _require_known(given, _SPREADS, "the two-stage model")
        return _SPREADS | given

    @property
    def choice_model(self) -> "Model":
        from candlelight.analysis.models import find_model  # loads NumPy

        return find_model(self.model)

    def medians(self, mode: str) -> dict[str, float]:
        """The median person's parameters under description, experience or feedback."""
        if mode == "description":
            return self.description
        return self.experience | (self.feedback if mode == "feedback" else {})

    @property
    def spreads(self) -> dict[str, float]:
        """By parameter, however `spread` was given."""
        if isinstance(self.spread, dict):
            return self.spread
        return {name: self.spread / (2 if name == "alpha" else 1) for name in self.experience}

    def completed(self) -> Self:
        """With every parameter of another model than the two-stage one checked, and given a value.

        Validation leaves this out, so that a frozen design still opens where its people's model is missing.
        """
        if self.model == TWO_STAGE:
            return self
        model, found = self.choice_model, dict[str, Any]()
        # Stage one's phi acts only under a recency rule, which simulated people do not have.
        own = {
            n: p
            for n, p in model.parameters.items()
            if not (n == "phi" and "phi" in p.needs and model.uses_prior)
        }
        try:
            for mode in MODES:
                usual = {n: v for n, v in _MEDIANS[mode].items() if n in own and _allows(own[n].bounds, v)}
                names = [n for n, p in own.items() if mode == "experience" or "c" not in p.needs]
                _require_known(getattr(self, mode), names, f"{mode} under the model '{model.name}'")
                found[mode] = {n: own[n].start for n in names} | usual | getattr(self, mode)
                for name, value in found[mode].items():
                    own[name].check(name, value)
            _require_known(self.feedback, own, f"feedback under the model '{model.name}'")
            for name, value in self.feedback.items():
                own[name].check(name, value)
            if isinstance(self.spread, dict):
                _require_known(self.spread, own, f"the model '{model.name}'")
                found["spread"] = {
                    n: 0.0 if p.shared else _SPREADS.get(n, p.hyperprior.spread or _OTHER_SPREAD)
                    for n, p in own.items()
                } | self.spread
        except ValueError as error:
            raise InvalidInput(str(error)) from None
        return self.model_copy(update=found)

    def at_stakes(self, ratio: float, modes: Iterable[str]) -> Self:
        """People who err just as often in these modes when amounts are `ratio` times as large."""
        scaled = {}
        for mode in modes:
            if "sigma" in (medians := getattr(self, mode)):
                sigma = medians["sigma"] / ratio ** medians.get("alpha", 1)
                sigma = min(max(sigma, 1 / _MOST["sigma"]), _MOST["sigma"])
                scaled[mode] = medians | {"sigma": float(f"{sigma:.4g}")}
        return self.model_copy(update=scaled)


def _allows(bounds: tuple[float, float], value: float) -> bool:
    return bounds[0] < value < bounds[1]


def _require_known(given: Iterable[str], known: Iterable[str], where: str) -> None:
    for name in given:
        if name not in known:
            raise ValueError(
                f"'{name[:60]}' has no part in {where}. {suggest(name, list(known))}".removesuffix(".")
            )

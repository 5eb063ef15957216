"""Reading what the browser sends."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from candlelight.core.errors import InvalidInput
from candlelight.core.model import Probability
from candlelight.tasks.base import Event, Json

Typed = Annotated[str, Field(pattern=r"^[^\x00]*$")]  # PostgreSQL cannot store NUL in text


class Action(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    type: str


class OnSide(Action):
    side: Annotated[int, Field(ge=0, le=1)]


class ProbabilityAnswer(Action):
    probability: Probability
    entry: Annotated[Typed, Field(min_length=1, max_length=64)]


A = TypeVar("A", bound=Action)


def read_action(action: Json, shape: type[A], *types: str) -> A:
    """The action, if it has one of the types that the step takes now, and the right fields."""
    if action.get("type") not in types:
        raise InvalidInput(f"type: this step now takes only {' or '.join(map(repr, types))}.")
    try:
        return shape.model_validate(action)
    except ValidationError as error:
        first = error.errors()[0]
        place = str(first["loc"][0])[:40] if first["loc"] else "action"
        raise InvalidInput(f"{place}: {first['msg']}.") from None


def speed_flag(event: Event, fast_ms: int) -> dict[str, int]:
    return {"fast": 1} if event.rt_ms < fast_ms else {}

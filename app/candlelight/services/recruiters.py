"""What each recruiting platform sends with a participant, and where it wants them back."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Literal, Self
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

from candlelight.core.errors import Forbidden
from candlelight.tasks.base import Ending

Channel = Literal["public", "prolific", "sona", "connect", "links"]
Code = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[A-Za-z0-9_-]{1,64}$")]
Address = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^https?://\S+$", max_length=2000)]


class JoinRefused(Forbidden):
    """`code` lets the page explain in the study's own language."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Recruiter:
    title: str
    query: str  # pasted after the study's link; empty where the recruiter appends its own
    person: str  # the parameter that names the person
    submission: str | None  # an unguessable parameter that names this attempt


RECRUITERS: dict[str, Recruiter] = {
    "prolific": Recruiter(
        "Prolific",
        "?PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}",
        "PROLIFIC_PID",
        "SESSION_ID",
    ),
    "sona": Recruiter("SONA", "?survey_code=%SURVEY_CODE%", "survey_code", None),
    "connect": Recruiter("CloudResearch Connect", "", "participantId", "assignmentId"),
}


@dataclass(frozen=True)
class Identity:
    recruiter: str
    person: str
    submission: str | None


class Exit(BaseModel):
    """What one ending offers the participant."""

    model_config = ConfigDict(extra="forbid")

    code: Code | None = None
    redirect: Address | None = Field(None, description="For SONA, XXXX stands for the survey code.")


class Recruiting(BaseModel):
    """How people enter and leave. Personal links and lab seats work under every channel."""

    model_config = ConfigDict(extra="forbid")

    channel: Channel = Field("public", description="`links` admits only personal links and lab seats.")
    exits: dict[Ending, Exit] = {}

    @model_validator(mode="after")
    def _exits_fit_the_channel(self) -> Self:
        done = self.exits.get("done", Exit())
        for ending, other in self.exits.items():
            shared = (done.code and other.code == done.code) or (
                done.redirect and other.redirect == done.redirect
            )
            if ending != "done" and shared and self.channel in RECRUITERS:
                raise ValueError(f"the ending {ending} needs another code or address than done")
        if self.channel == "sona" and done.redirect and "survey_code=XXXX" not in done.redirect:
            raise ValueError("SONA's completion address must contain survey_code=XXXX")
        return self

    def entry_address(self, link: str) -> str:
        """What to paste into the recruiter's form."""
        return link + (RECRUITERS[self.channel].query if self.channel in RECRUITERS else "")

    def identify(self, query: Mapping[str, str]) -> Identity | None:
        """Who the recruiter says this is. Raises where the channel needs an id and has none."""
        if self.channel == "links":
            raise JoinRefused("link_invalid", "This study can be entered only with a personal link.")
        recruiter = RECRUITERS.get(self.channel)
        if recruiter is None:
            return None
        person = _identifier(query, recruiter.person)
        sent = recruiter.submission and query.get(recruiter.submission)
        return Identity(self.channel, person, _identifier(query, str(recruiter.submission)) if sent else None)

    def exit(self, ending: Ending, person: str | None) -> Exit:
        chosen = self.exits.get(ending, Exit())
        redirect = chosen.redirect
        if self.channel == "prolific" and chosen.code and not redirect:
            redirect = f"https://app.prolific.com/submissions/complete?cc={chosen.code}"
        if self.channel == "sona" and redirect and "=XXXX" in redirect:
            redirect = redirect.replace("=XXXX", f"={quote(person)}") if person else None
        return Exit.model_construct(code=chosen.code, redirect=redirect)


def _identifier(query: Mapping[str, str], name: str) -> str:
    value = query.get(name, "").strip()
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,99}", value):
        # An unreplaced placeholder would make all participants one person.
        raise JoinRefused("bad_link_setup", f"The link does not carry a usable {name}. Tell the researcher.")
    return value

"""What people did, for the opening of a report."""

from collections.abc import Mapping
from typing import Any

from candlelight.core.wording import listing, number
from candlelight.documents.document import Fact

LABEL = "Chose the higher expected value"


def so_far(overall: dict[str, Any], medians: Mapping[str, float]) -> tuple[list[str], list[Fact]]:
    """At most one sentence, and its tiles.

    `overall` is that entry of the chapter's data. `medians` are numbers of draws, by where they were made.
    """
    measures = overall["measures"]
    shares = {
        mode: number(own["mean"], "percent", 0)
        for mode in ("description", "experience")
        if (own := measures.get(f"higher_expected_value_{mode}"))
    }
    facts = [
        Fact(label=f"{LABEL}: {mode}", value=share, detail="of choices; a description, not a test")
        for mode, share in shares.items()
    ]
    parts = []
    if shares:
        told = listing(f"{share} of choices from {mode}" for mode, share in shares.items())
        parts.append(f"people chose the option with the higher expected value in {told}")
    elif followed := measures.get("higher_sample_mean"):
        share = number(followed["mean"], "percent", 0)
        parts.append(f"people chose the option whose draws had the higher mean in {share} of choices")
        facts.append(
            Fact(label="Chose the higher sample mean", value=share, detail="of choices, without ties")
        )
    if draws := measures.get("draws"):
        median = number(draws["median"], "general", 4)
        each = [f"{number(own, 'general', 4)} {where}" for where, own in medians.items()]
        apart = f" ({listing(each)})" if each[1:] else ""
        parts.append(f"the median number of draws before a choice was {median}{apart}")
        facts.append(Fact(label="Draws before a choice", value=median, detail="median"))
    if (unseen := measures.get("never_seen")) and unseen["mean"]:
        share = number(unseen["mean"], "percent", 0)
        parts.append(f"a possible outcome was never drawn before {share} of the choices from experience")
        facts.append(
            Fact(label="Missed a possible outcome", value=share, detail="of choices from experience")
        )
    return [f"As a description only, {'; '.join(parts)}."] * bool(parts), facts

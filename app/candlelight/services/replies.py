"""The end of a run, as the participant is shown it."""

from candlelight.design import Design
from candlelight.services.recruiters import Exit
from candlelight.tasks.base import Ending, Json


def ending_view(design: Design, ending: Ending, way_out: Exit, payout: Json | None) -> Json:
    leaving = {"completion_code": way_out.code, "redirect": way_out.redirect}
    return {"ending": ending, **design.ending(ending), **leaving, "payout": payout}


def reply_without_run(view: Json, kind: str) -> Json:
    return {
        "next": None,
        "reference": None,
        "preview": kind != "real",
        "progress": [0, 0],
        "position": 0,
        "kind": "ending",
        "view": view,
    }

"""Whole studies in Firefox and WebKit. `--full` adds the keyboard, more wordings and built-in studies."""

import pytest

from candlelight import design
from support import webdriver
from support.lab import EVERYTHING, RIGHT_ANSWERS
from support.layout import assert_well_laid_out, crowded
from support.participant import Participant, complete

LATER_TASKS = (
    "{type: feedback, problems: six, pick: 1, rounds: 2, feedback: full, total: true, described: A,"
    " labels: [Oak, Ash], outcome_ms: 0}",
    "{type: sampling, problems: six, pick: 1, described: B, seconds: 600, confidence: 3, estimates: true,"
    " ask_for: frequency, outcome_ms: 0}",
    "{type: valuation, problems: six, pick: 1, prices: 5}",
    "{type: valuation, problems: six, pick: 1, mode: experience, method: bisection, offers: 2, outcome_ms: "
    "0}",
)
OUTCOMES = "[...document.querySelectorAll('.slot .amount')].map((part) => part.textContent)"
PAID = "payment: {currency: GBP, bonus: {trials: 4, rate: 0.01, endowment: 2}}"


@pytest.fixture(scope="module", params=["firefox", "webkit"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def page(engine):
    with getattr(webdriver, engine)(360, 640) as opened:
        yield opened


def test_every_kind_of_step_is_stored_as_answered(lab, engine, page, scale):
    for by in scale(["mouse"], ["mouse", "keyboard"]):
        link = lab.server.open_study(EVERYTHING.replace("slug: everything", f"slug: {engine}-{by}"))
        person = Participant(page, by=by, knows=RIGHT_ANSWERS, hurry=True, on_screen=assert_well_laid_out)
        person.open(link).advance_to("judgment")
        person.write(person.part("entry"), "50 percent")
        assert "50%, or 50 in 100" in person.reload().text()
        person.press(person.part("submit"))
        person.log.append({"type": "judge", "probability": 0.5})
        run = lab.run(person.settle().finish())

        assert (run.ending, run.flags["reloads"]) == ("done", 1)
        lab.assert_stored_as_answered(person)
        assert lab.events(person, "seen")[0].action["visible"]
        assert run.payout["total"]["amount"] in person.text()


def test_rounds_valuations_and_timed_choices_are_stored_as_answered(lab, page, scale):
    for by in scale(["mouse"], ["mouse", "keyboard"]):
        person = Participant(page, by=by, draws=1, hurry=True, on_screen=assert_well_laid_out)
        person.open(lab.study(*LATER_TASKS, settings=PAID)).advance_to("feedback").step()
        shown = page.evaluate(OUTCOMES)
        assert len(shown) == 2 and person.reload().page.evaluate(OUTCOMES) == shown
        run = lab.run(person.finish())

        assert run.ending == "done" and run.payout["total"]["amount"] in person.text()
        for kind, logged, field in (
            ("choose", ("round", "choose"), "side"),
            ("rate", ("rate",), "confidence"),
            ("estimate", ("estimate",), "count"),
            ("answer", ("value",), "refused"),
        ):
            given = [each[field] for each in person.log if each["type"] in logged]
            assert given and [event.action[field] for event in lab.events(person, kind)] == given


def test_crowded_screens_fit(lab, engine, page, scale):
    wordings = ["locale: de-DE\nunit: Experimentalwährungstaler", "unit: points", "currency: EUR"]
    for number, wording in enumerate(wordings[: scale(1, 3)]):
        link = lab.server.open_study(crowded(f"{engine}-crowded-{number}", wording))
        lab.assert_stored_as_answered(complete(page, link, hurry=True, on_screen=assert_well_laid_out))


@pytest.mark.parametrize("template", ["candlelight", "lottery-ultimatum", "gap"])
def test_a_built_in_study_survives_a_reload(lab, engine, page, scale, template):
    if not scale(False, True):
        pytest.skip("runs with --full")
    source = design.templates()[template].replace("slug: ", f"slug: {engine}-", 1)
    person = complete(page, lab.server.open_study(source), reload_midway=True, hurry=True)
    assert person.ending == "done"
    lab.assert_stored_as_answered(person)

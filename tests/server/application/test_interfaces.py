"""The same jobs through the API, the command and Chromium, against one real server."""

import io
import json
import zipfile

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from candlelight.server.analyses import service as analyses
from candlelight.server.db.migrate import open_database
from candlelight.server.exclusions import service as exclusions
from candlelight.server.studies import service as studies
from support.analyses import work_off
from support.collecting import BRIEF, STUDY, Fieldwork, Visit
from support.dashboard import Experimenter
from support.server import Server

pytestmark = pytest.mark.slow

CARDS = "slug: field-test\ntitle: Cards\nconsent: Do you agree?\nquota: 400\nblocks: [{type: cards}]"
PLANTED = "5f3a9c0ffee0ddba11c0de0"  # a Prolific id, but for its last digit
MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with Server(f"sqlite:///{folder}/site.db", folder) as server:
        db = open_database(server.database_url)
        yield server, db, Experimenter(server.url, db)
        db.close()


@pytest.fixture
def opened(site):
    _, db, user = site
    return lambda slug, source: Fieldwork(db, source.replace("field-test", slug), user.actor)


@pytest.fixture
def signed_in(site, page):
    site[2].sign_in(page)
    page.set_default_timeout(60_000)
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.on(
        "console", lambda message: "Content Security Policy" in message.text and errors.append(message.text)
    )
    yield page
    assert not errors


def test_a_study_is_watched_paid_exported_and_cleared_by_the_api_and_no_id_is_logged(site, opened):
    server, _, user = site
    study = opened("by-api", BRIEF).recruit_through("prolific")
    first, second, third = (study.take_part(f"{PLANTED}{n}").reference for n in range(3))
    arrival = {"PROLIFIC_PID": f"{PLANTED}3", "SESSION_ID": f"{PLANTED}session"}
    assert user.web.get("/s/by-api", params=arrival).status_code == 200
    joining = {"key": "k" * 32, "page": "p" * 8, "consent": True, "query": arrival}
    fourth = user.web.post("/s/by-api/join", json=joining).raise_for_status()

    def call(method, path, **body):
        return user.api.request(method, f"/studies/by-api/{path}", json=body or None).raise_for_status()

    assert call("PUT", f"participants/{first}/exclusion", reason="Guessed").json()["exclusion"] == "Guessed"
    assert call("POST", "exclusion-rules", measure="reloads", threshold=3).json()[0]["excluded"] == 0
    assert [rule["default"] for rule in call("DELETE", "exclusion-rules/reloads").json()] == [True]
    (arm,) = call("GET", "overview").json()["arms"]
    assert (arm["started"], arm["under_way"], arm["analysed"]) == (4, 1, 2)
    before = call("GET", f"participants/{second}/payments").json()["total"]
    assert (
        call("POST", f"participants/{second}/payments", amount=0.29, note="Wait").json()["total"]
        == before + 29
    )
    batch = call("POST", "payments/batches", route="prolific").json()
    assert (
        f"{PLANTED}1,{(before + 29 - 250) / 100:.2f}"
        in call("GET", f"payments/batches/{batch['id']}/file").text
    )
    with zipfile.ZipFile(io.BytesIO(call("GET", "export/csv").content)) as packed:
        assert json.loads(packed.read("export.json"))["rows"]["choices"] == 2
    for path in (
        "overview",
        "participants",
        f"participants/{first}/timeline",
        "payments",
        "payments/batches",
    ):
        assert PLANTED not in call("GET", path).text
    assert [person["reference"] for person in call("POST", "privacy/find", person=f"{PLANTED}2").json()] == [
        third
    ]
    assert call("GET", f"participants/{third}/data").json()["identity"]["person"] == f"{PLANTED}2"
    call("DELETE", f"participants/{third}")
    assert call("DELETE", f"participants/{first}/exclusion").json()["exclusion"] is None
    studies.move(*study.args, "close")
    assert "1 person is still taking part" in user.api.delete("/studies/by-api/identities").json()["detail"]
    study.time_out(Visit(fourth.json()["reference"], joining["key"]))
    assert call("DELETE", "identities").json()["recruiter_ids"] == 3
    assert user.api.get("/studies/by-api/export/stata").status_code == 422
    assert "privacy/find" in server.log.read_text()
    assert PLANTED not in server.log.read_text()


def test_the_command_leaves_test_runs_out_unless_asked_and_fit_reads_what_it_wrote(site, opened, tmp_path):
    server, db, user = site
    study = opened("by-command", STUDY)
    choices = sum(
        len(study.take_part(bot=True).did("choose")) - 1 for _ in range(6)
    )  # one check or practice each
    plain = server.command("export", "by-command", "--format", "csv", "--out", tmp_path)
    assert "6 test runs" in plain.stderr
    assert (tmp_path / "choices.csv").read_text().count("\n") == 1
    assert (
        server.json("export", "by-command", "--out", tmp_path, "--include-test")["rows"]["choices"] == choices
    )
    fitted = server.json("fit", tmp_path / "choices.csv", "--draws", tmp_path / "draws.csv")
    asked = analyses.request(db, user.actor, "fit", {}, study="by-command", runs="test")
    work_off(db)
    assert user.api.get(f"/analyses/{asked.id}/files/results.json").json() == fitted
    missing = server.command("export", "nothing", "--out", tmp_path, check=False)
    assert (missing.returncode, "There is no study" in missing.stderr) == (1, True)


def test_the_overview_updates_by_itself_and_keeps_hidden_results_hidden(site, opened, signed_in):
    server, db, _ = site
    page, study = signed_in, opened("watched", CARDS)
    page.clock.install()
    page.goto(f"{server.url}/studies/watched")

    def shows(text):
        page.clock.run_for(5000)
        expect(page.get_by_text(text).first).to_be_visible(timeout=60_000)

    expect(page.get_by_text("Nobody has started yet")).to_be_visible()
    study.take_part(bot=True)
    shows("These are test runs")
    visits = [study.take_part() for _ in range(20)]  # a verdict takes ten for each colour
    shows("of 400 wanted")
    expect(page.get_by_text("These are test runs")).to_have_count(0)
    work_off(db)
    shows("Invariance: ")
    exclusions.exclude(*study.args, visits[0].reference, "Guessed")
    shows("Out of date")
    assert not Axe().run(page).violations_count
    studies.hide_results(*study.args, True)
    shows("Hidden until collection ends")
    expect(page.get_by_text("Invariance: ")).to_have_count(0)


def test_a_person_is_found_replayed_excluded_paid_and_erased_in_the_browser(site, opened, signed_in):
    server, _, _ = site
    page, study = signed_in, opened("handled", STUDY).recruit_through("prolific")
    visits = {
        f"{PLANTED}{n}": study.take_part(f"{PLANTED}{n}", answers={"comment": MARKUP}) for n in range(2)
    }
    person, visit = next((name, visit) for name, visit in visits.items() if visit.did("draw"))

    def press(name, confirm=False):
        page.get_by_role("main").get_by_role("button", name=name, exact=True).click()
        if confirm:
            page.get_by_role("dialog").get_by_role("button", name=name).click()

    def accessible(text):
        expect(page.get_by_text(text).first).to_be_visible(timeout=60_000)
        checked = Axe().run(page)
        assert not checked.violations_count, checked.generate_report()

    page.goto(f"{server.url}/studies/handled/privacy")
    page.get_by_label("Recruiter id,").fill(person)
    press("Find")
    accessible(MARKUP)
    assert page.url.endswith(visit.reference)
    draws = page.locator(".draws span")
    expect(draws).to_have_count(len(visit.did("draw")))
    press("Replay")
    expect(draws.last).to_be_hidden()
    press("Stop the replay")
    expect(draws.last).to_be_visible()

    page.get_by_label("Reason for excluding").fill(MARKUP)
    press("Exclude")
    accessible("This changes the places")
    press("Exclude")
    expect(page.get_by_text(f"Excluded. {MARKUP}")).to_be_visible(timeout=60_000)
    page.get_by_text("Adjust", exact=True).click()
    page.get_by_label("Amount in GBP").fill("10")
    page.get_by_label("Why").fill("For the trouble")
    press("Add to the ledger")
    expect(page.get_by_text("The adjustment is in the ledger")).to_be_visible(timeout=60_000)
    own_page = page.url
    page.get_by_role("link", name="Payments").click()
    accessible("For the trouble")
    press("Make a Prolific batch", confirm=True)
    bonus = float(visit.ending["payout"]["lines"][1]["amount"][1:])
    accessible(f"{person},{bonus + 10:.2f}")

    page.get_by_role("link", name="Export").click()
    with page.expect_download() as saved:
        page.get_by_role("link", name="Download Excel").click()
    assert saved.value.suggested_filename == "handled-xlsx.xlsx"
    assert zipfile.is_zipfile(saved.value.path())
    page.goto(own_page)
    press("Erase", confirm=True)
    accessible("The person's data are erased")
    expect(page.get_by_role("heading", name="1 run")).to_be_visible()
    page.get_by_role("link", name="Exclusion rules").click()
    press("See whom it would exclude")
    accessible("Nothing has been changed yet")
    press("Set the rule")
    accessible("Rule: failed 1 or more checks")


def test_the_timeline_page_shows_runs_that_stopped_anywhere(site, opened):
    _, _, user = site
    study = opened("stopped", STUDY)
    for stage in ("welcome", "quiz", "failed_quiz", "cards", "cards: viewing", "cards: round 2", "questions"):
        reference = study.take_part(stop_at=stage).reference
        expected = "not passed" if stage == "failed_quiz" else "<strong>Under way</strong>"
        assert expected in user.web.get(f"/studies/stopped/participants/{reference}").text

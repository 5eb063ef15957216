"""The command, Python, the API and the dashboard give one result."""

import json
import subprocess
import sys

import pytest

import candlelight
from candlelight import design
from candlelight.core.errors import InvalidInput, NotEnoughData
from candlelight.core.parallel import generator
from candlelight.rehearsal import assumptions, simulation
from candlelight.rehearsal.plan import SimulationPlan
from candlelight.server.application.assembly import create_app
from candlelight.server.db.migrate import open_database
from candlelight.server.drafts import service as drafts
from candlelight.server.participation import bots
from candlelight.server.studies import service as studies
from candlelight.server.studies import team
from candlelight.simulation.people import People
from support.analyses import work_off
from support.dashboard import Experimenter
from support.simulated_choices import as_frame

SHORT = design.templates()["gap"].replace("count: 48", "count: 12")


@pytest.fixture
def path(tmp_path):
    (found := tmp_path / "gap.yaml").write_text(SHORT, encoding="utf-8")
    return found


@pytest.fixture
def site(tmp_path):
    db = open_database(f"sqlite:///{tmp_path}/test.db")
    app = create_app(db, "http://testserver")
    owner = Experimenter(app, db)
    studies.create(db, owner.actor, SHORT, {})
    yield app, db, owner
    db.close()


def command(*words):
    return subprocess.run(
        [sys.executable, "-m", "candlelight", *map(str, words)], capture_output=True, text=True
    )


@pytest.mark.slow
def test_the_command_and_the_api_give_the_same_numbers(path, site):
    sizes = ["--participants", 60, "--replications", 2, "--seed", 4]
    done = command("rehearse", path, *sizes, "--people", "gamma_gain=0.5", "--people", "spread=0.1", "--json")
    data = json.loads(done.stdout, parse_constant=pytest.fail)
    names = ["alpha", "lambda", "delta_gain", "gamma_gain", "delta_loss", "gamma_loss", "sigma"]
    assert list(data["power"]) == names
    assert list(data["recovery"]) == [*names, "c"]
    assert all(
        isinstance(each[key], float)
        for each in data["recovery"].values()
        for key in ("bias", "rmse", "coverage")
    )
    assert [name for name, test in data["tests"].items() if test["real"]][:2] == ["any_gap", "gamma_loss"]

    _, db, owner = site
    people = {"description": {"gamma_gain": 0.5}, "experience": {"gamma_gain": 0.5}, "spread": 0.1}
    settings = {"participants": 60, "replications": 2, "seed": 4, "people": people}
    asked = owner.api.post("/studies/gap/analyses", json={"kind": "rehearsal", "settings": settings}).json()
    work_off(db)
    assert owner.api.get(f"/analyses/{asked['id']}/data").json() == data
    assert "Simulated data" in owner.web.get(f"/analyses/{asked['id']}").text


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"participants": 0}, "participants: .* greater than or equal to 2"),
        ({"people": {"sprad": 1}}, "sprad: there is no such setting"),
        ({"people": {"experience": {"alpha": -1}}}, "'alpha' must be above 0"),
        ({"people": {"description": {"c": 1}}}, "'c' has no part in description"),
        ({"people": {"spread": {"alpah": 1}}}, "'alpah' has no part in the two-stage model"),
        ({"people": {"spread": 3}}, "a spread must be from 0 to 2"),
        ({"people": {"model": "nonesuch"}}, "no model 'nonesuch'"),
        ({"people": {"model": "expected-value", "experience": {"alpha": 1}}}, "'alpha' has no part"),
        ({"people": {"model": "value-updating"}}, "learns from draws"),
        ({"people": {"experience": 3}}, "experience: .* dictionary"),
    ],
)
def test_bad_settings_are_explained(path, settings, words):
    with pytest.raises(InvalidInput, match=words):
        candlelight.rehearse(path, **settings)


def test_a_setting_for_one_mode_outranks_one_for_both():
    changes = assumptions.nested({"experience.alpha": 2, "alpha": 1, "c": 3, "draws": 9})
    assert changes == {"description": {"alpha": 1}, "experience": {"alpha": 2, "c": 3}, "draws": 9}


@pytest.mark.slow
def test_people_come_from_a_pilot_and_are_then_changed_by_hand(path):
    true = {"experience": {"lambda": 2.0}, "draws": 30, "spread": {"delta_loss": 0.8}}
    script, rng = (
        SimulationPlan.of(design.load(f"{design.templates()['gap']}people: {json.dumps(true)}")),
        generator(0, 0),
    )
    sample = simulation.recruit(script, script.allocate(200), rng)
    pilot = as_frame(simulation.choose(sample, simulation.offer(script, sample, rng), rng))
    by_hand = {"experience": {"gamma_gain": 0.33}}
    people = candlelight.rehearse(path, pilot=pilot, people=by_hand, participants=60, replications=1).data[
        "people"
    ]
    assert people["experience"]["lambda"] == pytest.approx(2.0, rel=0.15)
    assert people["description"]["lambda"] == pytest.approx(1.2, rel=0.15)
    assert people["draws"] == pytest.approx(30, abs=4)
    assert people["spread"]["delta_loss"] == pytest.approx(0.8, abs=0.2)
    assert people["experience"]["gamma_gain"] == 0.33
    with pytest.raises(NotEnoughData, match="too few"):
        candlelight.rehearse(path, pilot=pilot.head(12))


def test_people_may_follow_a_model_of_the_users_own(path):
    def mean_less_risk(outcomes, beliefs, risk):
        mean = (outcomes * beliefs).sum(axis=0)
        return mean - risk * ((outcomes - mean) ** 2 * beliefs).sum(axis=0) ** 0.5

    risk = candlelight.Parameter(start=0.2, label="risk aversion")
    model = candlelight.Model("mean-risk", value=mean_less_risk, parameters={"risk": risk}, uses_prior=False)
    people = {"model": model, "experience": {"risk": -0.4}, "spread": {"risk": 0.1}}
    result = candlelight.rehearse(path, people=people, participants=60, replications=1)
    assert result.data["power"]["risk"] == 1
    assert result.data["recovery"]["risk"]["bias"] == pytest.approx(0, abs=0.12)
    assert json.loads(result.numbers())["people"]["model"] == "mean-risk"
    assert "true gap in risk aversion" in result.document.findings()[1]


def test_a_pilot_of_one_mode_invents_no_gap():
    estimates = {"alpha": (0.5, 0.1), "gamma_gain": (0.4, 0.1), "lambda": (1000, None)}
    parameters = {name: {"median": x, "se": se, "spread": 0.3} for name, (x, se) in estimates.items()}
    fit = {"model": "two-stage", "mode": "description", "participants": 20, "parameters": parameters}
    people = assumptions.changed(People(), assumptions.like_pilot([fit], None))
    usual = People()
    assert people.description["alpha"] == people.experience["alpha"] == 0.5
    assert people.description["lambda"] == people.experience["lambda"] == usual.description["lambda"]
    gap = usual.experience["gamma_gain"] / usual.description["gamma_gain"]
    assert people.experience["gamma_gain"] == pytest.approx(0.4 * gap, rel=1e-3)


@pytest.mark.slow
def test_a_stored_study_serves_as_a_pilot(site):
    app, db, owner = site
    studies.open_draft(db, owner.actor, "gap")
    bots.fill(db, "gap", 50)
    assert owner.api.get("/studies/gap/as-pilot").status_code == 409
    assert "being fitted" in owner.web.get("/studies/gap/rehearse?pilot=study:gap").text
    work_off(db)
    pilot = owner.api.get("/studies/gap/as-pilot").json()
    report = owner.api.get("/studies/gap/results").json()["latest"]["id"]
    fit = owner.api.get(f"/analyses/{report}/data").json()["population"]["conditions"]["description"]
    alpha = pilot["people"]["description"]["alpha"]
    assert alpha == pytest.approx(fit["parameters"]["alpha"]["median"], rel=1e-3)
    assert "simulated" in pilot["pilot"]
    assert (
        f'name="people.description.alpha" value="{alpha}"'
        in owner.web.get("/studies/gap/rehearse?pilot=study:gap").text
    )

    stranger = Experimenter(app, db, "stranger@example.org")
    studies.create(db, stranger.actor, SHORT.replace("slug: gap", "slug: theirs"), {})
    assert stranger.web.get("/studies/theirs/rehearse?pilot=study:gap").status_code == 404


def test_chosen_problems_go_into_the_draft_once_and_only_by_an_editor(site):
    app, db, owner = site
    asked = {"kind": "problems", "settings": {"trials": 15, "candidates": 60}}
    number = owner.api.post("/studies/gap/analyses", json=asked).json()["id"]
    take = f"/studies/gap/analyses/{number}/take-problems"
    assert owner.api.post(take).status_code == 409
    work_off(db)
    viewer = Experimenter(app, db, "viewer@example.org")
    team.grant(db, owner.actor, "", "gap", "viewer@example.org", "viewer")
    assert viewer.api.post(take).status_code == 403
    studies.create(db, owner.actor, SHORT.replace("slug: gap", "slug: other"), {})
    assert owner.api.post(take.replace("/gap/", "/other/")).status_code == 404
    assert drafts.get(db, owner.actor, "gap").source == SHORT

    source = owner.api.post(take).json()["source"]
    chosen = owner.api.get(f"/analyses/{number}/data").json()["problems"]
    assert [each.model_dump(mode="json") for each in design.load(source).problems["main"]] == chosen
    assert "# Replace this with the text" in source
    assert owner.api.post(take).status_code == 409


def test_a_mistake_in_the_form_keeps_what_was_typed(site):
    _, db, owner = site
    reply = owner.post("/studies/gap/rehearse", participants="77", **{"people.drop_out": "8"})
    assert reply.status_code == 422
    assert "drop_out" in reply.text
    assert 'value="77"' in reply.text
    assert work_off(db) == 0


def test_the_form_sets_the_people_under_feedback(site):
    _, db, owner = site
    studies.create(db, owner.actor, design.templates()["feedback"], {})
    assert 'name="people.feedback.c" value=""' in owner.web.get("/studies/feedback/rehearse").text
    typed = {"people.feedback.c": "8", "people.feedback.alpha": ""}
    started = owner.post("/studies/feedback/rehearse", participants="60", **typed).headers["location"]
    asked = owner.api.get(f"/analyses/{started.rpartition('/')[2]}").json()
    assert asked["settings"]["people"] == {"feedback": {"c": "8"}}
    assert 'value="8"' in owner.web.get(f"/studies/feedback/rehearse?like={asked['id']}").text


def test_the_rehearse_tab_in_a_browser(server, page):
    db = open_database(server.database_url)
    owner = Experimenter(server.url, db)
    studies.create(db, owner.actor, SHORT.replace("count: 12", "count: 5"), {})
    owner.sign_in(page)
    page.goto(f"{server.url}/studies/gap/rehearse")
    assert page.get_by_text("the 5 problems cannot identify").is_visible()

    page.get_by_label("Problems to choose").fill("18")
    page.get_by_label("Candidates").fill("80")
    page.get_by_role("button", name="Choose problems").click()
    page.wait_for_url("**/analyses/*")
    work_off(db)
    page.get_by_role("button", name="Write them into the design").click()
    page.get_by_text("The draft now has the 18 chosen problems").wait_for()
    assert not page.get_by_text("cannot identify").count()

    page.get_by_label("Participants").fill("60")
    page.get_by_label("Replications").fill("2")
    page.get_by_label("gamma_gain under experience").fill("0.8")
    page.get_by_label("gamma_loss under experience").fill("0.8")
    page.get_by_label("spread of gamma_loss").fill("0.2")
    page.get_by_role("button", name="Rehearse", exact=True).click()
    page.wait_for_url("**/analyses/*")
    work_off(db)
    page.get_by_text("These people have no gap").wait_for()
    asked = owner.api.get(f"/analyses/{page.url.rpartition('/')[2]}").json()
    assert asked["settings"]["people"]["spread"] == {"gamma_loss": "0.2"}
    db.close()

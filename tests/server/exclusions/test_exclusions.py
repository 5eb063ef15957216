import csv
from datetime import timedelta

import pytest
from sqlalchemy import event, select

from candlelight import design
from candlelight.core.errors import InvalidInput
from candlelight.core.secrets import new_secret
from candlelight.server.application.assembly import create_app
from candlelight.server.exclusions import service as exclusions
from candlelight.server.exclusions.rules import Rule
from candlelight.server.exports import datasets
from candlelight.server.exports import service as exports
from candlelight.server.monitoring import service as monitoring
from candlelight.server.participation import engine
from candlelight.server.participation.protocol import Act, Arrival, Join
from candlelight.server.payments import service as payments
from candlelight.server.payments.service import Adjustment
from candlelight.server.runs import cohort, participants, quotas
from candlelight.server.runs.quotas import PlacesChange
from candlelight.server.studies import service as studies
from candlelight.server.studies import team
from support.collecting import BRIEF, STUDY, Fieldwork
from support.dashboard import Experimenter, Form
from support.runs import apply_one
from support.runs import study as small

SIX = small(trials=6, blocks="[{type: description, problems: main}]")
PACE = "Rule: averaged under 100 ms per action"
TIMES = "Rule: claimed 2 or more impossible response times"
ANN, BEN = "5f3a9c0de1b2a3c4d5e6f701", "5f3a9c0de1b2a3c4d5e6f702"


def reasons(study, which="real"):
    return {person.reference: person.exclusion for person in participants.listed(*study.args, which).items}


@pytest.fixture
def choose_six(monkeypatch):
    """Takes part with `gaps` between actions by the server's clock, claiming `claimed`, both in ms."""

    def take_part(db, gaps, claimed):
        sender = {"key": new_secret(), "page": new_secret()}
        reply = apply_one(db, Arrival("small", Join(**sender, consent=True), vouched=True)).body
        with db.read() as connection:
            at = connection.scalar(select(engine.runs.c.started_at).filter_by(reference=reply["reference"]))
        with monkeypatch.context() as patch:
            for gap in gaps:
                at += timedelta(milliseconds=gap)
                patch.setattr(engine, "now", lambda at=at: at)
                choice = {"type": "choose", "side": 0}
                reply = apply_one(db, Act(**sender, number=reply["next"], action=choice, rt_ms=claimed)).body
        assert reply["view"]["ending"] == "done"
        return reply["reference"]

    return take_part


def test_impossible_runs_are_left_out_by_default_counted_and_restorable(db, choose_six, tmp_path):
    study = Fieldwork(db, SIX, hasty=False)
    expected = {
        choose_six(db, [14] * 6, 1500): PACE,
        choose_six(db, [14] * 6, 10): PACE,
        choose_six(db, [400] * 6, 1500): TIMES,
        choose_six(db, [60_000] + [14] * 5, 1500): TIMES,
        choose_six(db, [1550] * 6, 1500): None,
        choose_six(db, [1420] * 6, 1500): None,  # a browser's rounded clock
        choose_six(db, [1550] * 5 + [300], 1500): None,  # the server's clock was set back
    }
    assert reasons(study) == expected
    job = datasets.load(db, study.id, "real").job
    assert job.sample.methods == "Of 7 people who started, 0 did not finish and 4 were excluded, leaving 3."
    counted = {row[0]: row[-1] for row in job.sample.blocks[0].rows}
    assert (counted[f"Excluded ({PACE})"], counted[f"Excluded ({TIMES})"], len(job.choices)) == (2, 2, 18)
    exports.save(*study.args, "csv", "real", tmp_path / "out")
    with (tmp_path / "out" / "participants.csv").open(encoding="utf-8") as file:
        assert {row["participant"]: row["exclusion"] or None for row in csv.DictReader(file)} == expected

    first, second, *_ = expected
    exclusions.restore(*study.args, first)
    exclusions.remove_rule(*study.args, "pace")
    assert reasons(study) == expected | {first: None, second: None}
    assert [rule.measure for rule in exclusions.rules(*study.args)] == ["impossible_times", "missed_viewings"]


def test_changing_a_rule_reads_no_events_while_participants_wait(sqlite, choose_six):
    study = Fieldwork(sqlite, SIX, hasty=False)
    hasty, once = choose_six(sqlite, [14] * 6, 1500), choose_six(sqlite, [1550] * 5 + [300], 1500)
    strict, transactions = Rule(measure="impossible_times", threshold=1), []

    @event.listens_for(sqlite.engine, "before_cursor_execute")
    def note(connection, cursor, statement, *_):
        if statement.startswith("BEGIN"):
            connection.info["opened"] = statement
        elif "FROM events" in statement:
            transactions.append(connection.info["opened"])

    [move] = exclusions.try_rule(*study.args, strict.measure, strict).moves
    exclusions.set_rule(*study.args, strict)
    exclusions.remove_rule(*study.args, "pace")
    assert set(transactions) == {"BEGIN"}  # and never BEGIN IMMEDIATE
    assert (move.reference, move.value) == (once, 1)
    assert reasons(study) == {hasty: strict.reason, once: strict.reason}


def test_someone_who_missed_the_dim_card_is_left_out_by_default(sqlite, monkeypatch):
    study = Fieldwork(sqlite, STUDY.replace("control_arms: [description]", "control_arms: []"))
    saw = study.take_part().reference

    def look_away(self, person, view):
        yield {"type": "look"}
        yield {"type": "seen", "shown_ms": 0, "visible": False}

    monkeypatch.setattr("candlelight.tasks.viewing.ViewingStep.play", look_away)
    missed, bot = study.take_part().reference, study.take_part(bot=True).reference
    assert reasons(study, "all") == {saw: None, missed: "Rule: missed 1 or more viewings", bot: None}


def test_bots_stay_analysable_and_are_counted_apart(sqlite):
    study = Fieldwork(sqlite, SIX, hasty=False)
    study.take_part(bot=True, minutes=0)
    assert len(datasets.load(sqlite, study.id, "test").job.choices) == 6
    rule = exclusions.set_rule(*study.args, Rule(measure="minutes", threshold=2))[0]
    assert (rule.excluded, rule.excluded_tests) == (0, 1)
    assert "Excluded 0 real runs" in team.audit_entries(*study.args).items[0].detail


def test_a_restore_by_hand_lasts_until_its_own_rule_is_set_again(db):
    study = Fieldwork(db, BRIEF)
    quick = study.take_part(minutes=1, rt_ms=5).reference
    minutes, fast = Rule(measure="minutes", threshold=2), Rule(measure="fast_answers", threshold=1)
    exclusions.set_rule(*study.args, minutes)
    exclusions.restore(*study.args, quick)
    exclusions.set_rule(*study.args, fast)
    assert reasons(study) == {quick: fast.reason}
    exclusions.remove_rule(*study.args, "fast_answers")
    assert reasons(study) == {quick: None}
    exclusions.set_rule(*study.args, minutes)
    assert reasons(study) == {quick: minutes.reason}


def test_the_overview_and_the_list_agree_on_who_is_excluded(sqlite):
    study = Fieldwork(sqlite)
    for visit in (study.take_part(), study.take_part(stop_at="questions")):
        exclusions.exclude(*study.args, visit.reference, "Asked to be")
    study.take_part()
    seen = monitoring.overview(*study.args)
    assert seen.excluded == participants.listed(*study.args, only="excluded").total == 2
    assert (seen.finished, seen.analysed) == (2, 1)


def test_a_report_is_dated_by_every_change_to_its_counts(db):
    study = Fieldwork(db)
    for _ in range(3):
        study.take_part()

    def changed_since(data):
        with db.read() as connection:
            return cohort.fingerprint(connection, study.id, "real") != data.fingerprint

    three = datasets.load(db, study.id, "real")
    study.take_part(bot=True)
    assert not changed_since(three)
    fourth = study.take_part(stop_at="questions")
    assert changed_since(three)
    during = datasets.load(db, study.id, "real")
    assert during.job.sample.methods.startswith("Of 4 people who started, 1 is still under way, 0 did not")
    study.time_out(fourth)
    assert changed_since(during)
    after = datasets.load(db, study.id, "real")
    assert after.job.sample.methods.startswith("Of 4 people who started, 1 did not finish and 0 were")
    studies.open_source(db, study.actor, STUDY.replace("minutes: 10", "minutes: 12"), {})
    assert changed_since(after)


@pytest.mark.parametrize(
    "remark",
    [f"Same person as {BEN}", f"pid{BEN.upper()}", f"session{BEN[::-1]}", "Twin of 0123456789abcdef01234567"],
)
def test_no_remark_names_anyone_by_a_recruiters_id(sqlite, remark):
    study = Fieldwork(sqlite, BRIEF).recruit_through("prolific")
    ann, ben = study.take_part(ANN).reference, study.take_part(BEN).reference
    with pytest.raises(InvalidInput, match="reference code"):
        exclusions.exclude(*study.args, ann, remark)
    with pytest.raises(InvalidInput, match="reference code"):
        payments.adjust(*study.args, ann, Adjustment(amount=1, note=remark))
    assert exclusions.exclude(*study.args, ann, f"Same person as {ben}").exclusion


def test_a_change_of_places_is_said_first(db):
    app = create_app(db, "http://testserver")
    owner = Experimenter(app, db)
    study = Fieldwork(db, BRIEF + "quota: 2\n", owner.actor)
    first, second = (study.take_part(minutes=minutes).reference for minutes in (1, 8))
    page = f"/studies/field-test/participants/{first}"

    asked = owner.post(f"{page}/exclude", reason="Guessed")
    assert "1 place taken instead of 2. With its quota of 2, it would admit 1 more person." in asked.text
    assert owner.api.put(f"{page}/exclusion", json={"reason": "Guessed"}).status_code == 409
    with pytest.raises(PlacesChange):
        exclusions.set_rule(*study.args, Rule(measure="minutes", threshold=2), None)
    assert reasons(study) == {first: None, second: None}
    assert "minutes" not in [rule.measure for rule in exclusions.rules(*study.args)]
    owner.web.post(f"{page}/exclude", data=Form(asked.text, f"{page}/exclude").fields)
    assert reasons(study)[first] == "Guessed"

    study.take_part()
    refusal = owner.api.delete(f"{page}/exclusion")
    assert refusal.status_code == 409 and "1 over its quota of 2" in refusal.json()["detail"]
    assert owner.api.delete(f"{page}/exclusion?confirm=true").json()["exclusion"] is None
    overview = owner.web.get("/studies/field-test").text
    assert "(1 over the quota of 2)" in overview and "</strong> of 2" not in overview

    studies.move(*study.args, "close")
    assert owner.api.put(f"{page}/exclusion?confirm=false", json={"reason": "Guessed"}).status_code == 409
    assert owner.api.put(f"{page}/exclusion", json={"reason": "Guessed"}).status_code == 200


def test_without_a_quota_nothing_is_asked(sqlite):
    study = Fieldwork(sqlite, BRIEF)
    assert exclusions.exclude(*study.args, study.take_part().reference, "Guessed", False).exclusion


@pytest.mark.parametrize(
    ("settings", "complete", "expected"),
    [
        ("quota: 10\narms: [{name: a, quota: 2}, {name: b}]", {}, {"a": 2, "b": 8}),
        ("quota: 10\narms: [{name: a, quota: 50}, {name: b}]", {}, {"a": 5, "b": 5}),
        ("quota: 10\narms: [{name: a}, {name: b}]", {"a": 8}, {"a": 8, "b": 2}),
        ("quota: 10\narms: [{name: a}, {name: b}]", {"retired": 4}, {"a": 3, "b": 3}),
        ("quota: 9\narms: [{name: a, weight: 2}, {name: b}]", {"a": 1}, {"a": 6, "b": 3}),
        ("arms: [{name: a, quota: 4}, {name: b}]", {}, {"a": 4, "b": None}),
    ],
)
def test_an_arms_target_is_what_it_will_get(settings, complete, expected):
    assert quotas.targets(design.load(small(settings), {}), complete) == expected

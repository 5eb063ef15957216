import base64
from collections import Counter

import pytest

from candlelight.core.errors import InvalidInput, NotFound
from candlelight.server.application.assembly import create_app
from candlelight.server.exclusions import service as exclusions
from candlelight.server.exclusions.rules import Rule
from candlelight.server.exports import datasets
from candlelight.server.monitoring import service as monitoring
from candlelight.server.participation.engine import apply
from candlelight.server.participation.protocol import Look
from candlelight.server.runs import cohort, participants, timeline
from candlelight.server.studies import team
from support.collecting import BRIEF, STUDY, Fieldwork
from support.dashboard import Experimenter
from support.server import wait_until


def excluded(study):
    return {
        person.reference: person.exclusion
        for person in participants.listed(*study.args, only="excluded").items
    }


def fingerprint(study):
    with study.db.read() as connection:
        return cohort.fingerprint(connection, study.id, "real")


def test_bots_are_sent_from_the_overview_and_take_no_place(sqlite):
    owner = Experimenter(create_app(sqlite, "http://testserver"), sqlite)
    study = Fieldwork(sqlite, BRIEF, owner.actor)
    assert owner.post("/studies/field-test/bots", participants="11").status_code == 303
    assert "still playing" in owner.post("/studies/field-test/bots", participants="1").text
    wait_until(lambda: monitoring.overview(*study.args, "test").finished == 11, what="the bots")
    assert monitoring.overview(*study.args, "real").started == 0


def test_the_overview_counts_each_fate_per_arm_and_stage(db):
    study = Fieldwork(db)
    finished = [study.take_part(minutes=minutes) for minutes in (4, 6, 8, 10, 300)]
    exclusions.exclude(*study.args, finished[0].reference, "Too quick")
    failed = study.take_part(stop_at="failed_quiz")
    gone = study.time_out(study.take_part(stop_at="cards: viewing"))
    there = study.take_part(stop_at="questions", rt_ms=5)
    study.take_part(bot=True)

    seen = monitoring.overview(*study.args)
    assert (seen.started, seen.finished, seen.analysed, seen.excluded) == (8, 5, 4, 1)
    assert (seen.under_way, seen.abandoned, seen.screened_out, seen.test_runs) == (1, 1, 1, 1)
    assert seen.durations.median_minutes == pytest.approx(8, abs=0.2)
    assert (sum(seen.durations.bins), seen.durations.bins[-1]) == (5, 1)
    arm_of = {person.reference: person.arm for person in participants.listed(*study.args).items}
    assert [(flag.name, +Counter(flag.by_arm)) for flag in seen.flags] == [
        ("fast", {arm_of[there.reference]: 1})
    ]
    for arm in seen.arms:
        here = {reference for reference, name in arm_of.items() if name == arm.name}
        stages = {stage.name: stage for stage in arm.funnel}
        assert (arm.quota, stages["quiz"].reached) == (200, len(here))
        assert stages["quiz"].dropped_out == (failed.reference in here)
        assert stages["cards: viewing"].reached == len(here - {failed.reference})
        assert stages["cards: viewing"].dropped_out == (gone.reference in here)
        assert stages["questions"].reached == len(here - {failed.reference, gone.reference})
        assert stages["questions"].under_way == (there.reference in here)
    for only, visit in [
        ("abandoned", gone),
        ("screened_out", failed),
        ("flagged", there),
        ("excluded", finished[0]),
    ]:
        assert [p.reference for p in participants.listed(*study.args, only=only).items] == [visit.reference]


def test_the_funnel_follows_each_cells_own_order(sqlite):
    parts = "counterbalance: [one, two]\nblocks:\n" + "".join(
        f"- {{type: instructions, name: {name}, part: {name}, text: Read.}}\n" for name in ("one", "two")
    )
    study = Fieldwork(sqlite, f"slug: parts\ntitle: Parts\nconsent: Agreed?\n{parts}")
    for _ in range(4):
        study.take_part(stop_at="one")
    (arm,) = monitoring.overview(*study.args).arms
    assert {stage.name: (stage.reached, stage.under_way) for stage in arm.funnel} == {
        "one": (4, 4),
        "two": (2, 0),
    }


def test_test_runs_are_shown_only_while_there_are_no_others(sqlite):
    study = Fieldwork(sqlite, BRIEF)
    assert monitoring.overview(*study.args).runs == "real"
    study.take_part(bot=True)
    assert monitoring.overview(*study.args).runs == participants.listed(*study.args).runs == "test"
    assert "are simulated" in datasets.load(sqlite, study.id, "test").job.simulated
    study.take_part()
    assert (monitoring.overview(*study.args).runs, monitoring.overview(*study.args, "all").started) == (
        "real",
        2,
    )
    assert datasets.load(sqlite, study.id, "real").job.simulated == ""


def test_the_timeline_says_again_what_the_browser_was_told(collected, monkeypatch):
    for visit in [*collected.analysed[:2], *collected.left_out]:
        steps = timeline.timeline(*collected.study.args, visit.reference).items
        replayed = []
        for step, following in zip(steps, [*steps[1:], None], strict=True):
            replayed += [(m.action, m.led_to or (following and following.view)) for m in step.moments]
        told = [
            (action, None if reply["kind"] == "ending" else reply["view"])
            for action, reply in visit.exchanges
        ]
        assert replayed == told
    monkeypatch.setattr(timeline, "STEPS_PER_PAGE", 5)
    assert timeline.timeline(*collected.study.args, visit.reference, 2).items == steps[5:10]


def test_excluding_by_hand_is_reversible_logged_and_dates_the_results(db):
    study = Fieldwork(db, BRIEF).recruit_through("prolific")
    first, second = study.take_part("abc123" * 4).reference, study.take_part("def456" * 4).reference
    marks = [fingerprint(study)]
    with pytest.raises(InvalidInput, match="recruiter's id"):
        exclusions.exclude(*study.args, first, f"Wrote to us ({'ABC123' * 4})")
    with pytest.raises(NotFound):
        exclusions.exclude(*Fieldwork(db, BRIEF.replace("field-test", "other")).args, first, "Not ours")
    exclusions.exclude(*study.args, first, "Used a calculator")
    marks.append(fingerprint(study))
    job = datasets.load(db, study.id, "real").job
    assert job.choices.participant.present() == [second]
    assert [(row[0], row[-1]) for row in job.sample.blocks[0].rows][-2:] == [
        ("Excluded (Used a calculator)", 1),
        ("Analysed", 1),
    ]
    exclusions.restore(*study.args, first)
    marks.append(fingerprint(study))
    assert len(datasets.load(db, study.id, "real").job.choices) == 2
    study.take_part("abc789" * 4)
    assert len({*marks, fingerprint(study)}) == 4
    logged = [(entry.action, entry.detail) for entry in team.audit_entries(*study.args).items[:2]]
    assert logged == [("Restored a run", first), ("Excluded a run", f"{first}: Used a calculator")]


def test_a_rule_holds_for_earlier_and_later_finishers_until_it_is_removed(db):
    study = Fieldwork(db, BRIEF)
    quick, both = study.take_part(minutes=1).reference, study.take_part(minutes=1, rt_ms=5).reference
    by_hand = study.take_part(minutes=1).reference
    study.take_part(minutes=5)
    exclusions.exclude(*study.args, by_hand, "Asked to be")
    minutes, fast = Rule(measure="minutes", threshold=2), Rule(measure="fast_answers", threshold=1)
    exclusions.set_rule(*study.args, minutes)
    exclusions.set_rule(*study.args, fast)
    later = study.take_part(minutes=1.5).reference
    assert excluded(study) == dict.fromkeys((quick, both, later), minutes.reason) | {by_hand: "Asked to be"}
    milder = Rule(measure="minutes", threshold=1.4)
    assert [rule.excluded for rule in exclusions.set_rule(*study.args, milder)] == [1, 1, 0]
    assert later not in excluded(study)
    exclusions.remove_rule(*study.args, "minutes")
    assert excluded(study) == {both: fast.reason, by_hand: "Asked to be"}


def test_a_failed_check_counts_only_under_a_rule(sqlite):
    study = Fieldwork(sqlite, STUDY)
    careless = study.take_part(answers={"attention": 1})
    study.take_part()
    assert not excluded(study)
    exclusions.set_rule(*study.args, Rule(measure="failed_checks", threshold=1))
    assert excluded(study) == {careless.reference: "Rule: failed 1 or more checks"}


def test_a_reload_appears_at_the_step_where_it_happened(sqlite):
    study = Fieldwork(sqlite)
    visit = study.take_part(stop_at="cards")
    with sqlite.write() as connection:
        apply(connection, [Look(key=visit.key, page="another-load")])
    steps = timeline.timeline(*study.args, visit.reference).items
    assert [(step.stage, len(step.reloads)) for step in steps if step.reloads] == [("cards", 1)]


def test_the_timeline_shows_the_pictures_that_were_shown(sqlite):
    picture = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")
    source = BRIEF.replace("blocks: [", "blocks: [{type: instructions, text: '![A dot](dot.gif)'}, ")
    study = Fieldwork(sqlite, source, files={"dot.gif": picture})
    first = timeline.timeline(*study.args, study.take_part().reference).items[0]
    assert f"data:image/gif;base64,{base64.b64encode(picture).decode()}" in first.view["html"]

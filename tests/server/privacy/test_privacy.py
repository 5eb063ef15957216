import httpx
import pytest
from sqlalchemy import insert, select

from candlelight.core.errors import Conflict, Forbidden, NotFound
from candlelight.server.accounts import service as accounts
from candlelight.server.analyses import results
from candlelight.server.analyses.tables import analyses
from candlelight.server.db import purge
from candlelight.server.discovery import whole_schema
from candlelight.server.exclusions import service as exclusions
from candlelight.server.exports import datasets
from candlelight.server.exports import service as exports
from candlelight.server.payments import batches
from candlelight.server.payments import service as payments
from candlelight.server.payments.service import Adjustment
from candlelight.server.platforms.channels import JoinRefused
from candlelight.server.privacy import service as privacy
from candlelight.server.runs import timeline
from candlelight.server.studies import service as studies
from candlelight.server.studies import team
from candlelight.server.studies.tables import links
from support.collecting import BRIEF, Fieldwork, Visit
from support.dashboard import Experimenter
from support.runs import DRAW_LEFT, Tab
from support.runs import study as small
from support.server import Server, wait_until
from support.sqlite_files import sqlite_bytes

pytestmark = pytest.mark.slow

GOES, STAYS = "5f3a9c0ffee0ddba11c0de01", "6b1d0feedface5eed1e55002"
ASKING = BRIEF.replace(
    "blocks: [", "blocks: [{type: questions, questions: [{name: about, text: You, format: text}]}, "
)


def everything_stored(db):
    """Every row of every table, and on SQLite every byte of its files."""
    with db.read() as connection:
        rows = [
            repr(tuple(row))
            for table in whole_schema().sorted_tables
            for row in connection.execute(select(table))
        ]
    return "".join(rows).encode() + (sqlite_bytes(db.url.database) if db.is_sqlite else b"")


def invite(study, label):
    with study.db.write() as connection:
        secret = f"secret-{len(label)}"
        connection.execute(
            insert(links).values(study_id=study.id, kind="personal", secret=secret, label=label)
        )
    return {"link": secret}


def test_a_person_is_found_by_any_of_their_names_in_their_own_study_only(db):
    study = Fieldwork(db, BRIEF).recruit_through("prolific")
    recruited, invited = (
        study.take_part(GOES).reference,
        study.take_part(query=invite(study, "Pupil 7")).reference,
    )
    clues = {
        GOES.upper(): recruited,
        f"session{GOES[::-1]}": recruited,
        "pupil 7": invited,
        invited.lower().replace("-", " "): invited,
    }
    for clue, reference in clues.items():
        assert [person.reference for person in privacy.find(*study.args, clue)] == [reference]
    assert privacy.find(*study.args, GOES[:-1]) == privacy.find(*study.args, "%") == []
    assert privacy.find(*Fieldwork(db, BRIEF.replace("field-test", "other")).args, GOES) == []


def test_a_persons_download_holds_their_answers_identity_and_pay(sqlite):
    study = Fieldwork(sqlite, ASKING).recruit_through("prolific")
    visit = study.take_part(GOES, answers={"about": "My own words"})
    study.take_part(STAYS, answers={"about": "Their words"})
    data = privacy.personal_data(*study.args, visit.reference)
    assert [moment.action for step in data.steps for moment in step.moments] == [
        a for a, _ in visit.exchanges
    ]
    assert (data.identity.person, data.payout, len(data.payments)) == (GOES, visit.ending["payout"], 2)
    assert "Their words" not in data.model_dump_json()


def test_nothing_of_an_erased_person_stays_but_the_amounts(db, monkeypatch):
    study = Fieldwork(db, ASKING).recruit_through("prolific")
    stays = study.take_part(STAYS, answers={"about": "Kept words"})
    goes = study.take_part(GOES, answers={"about": "Planted words"})
    invited = study.take_part(query=invite(study, "Planted label"))
    exclusions.exclude(*study.args, goes.reference, "Planted reason")
    payments.adjust(*study.args, goes.reference, Adjustment(amount=1, note="Planted note"))
    payments.adjust(
        *study.args, stays.reference, Adjustment(amount=1, note=f"Helped {goes.reference.lower()}")
    )
    exclusions.exclude(*study.args, stays.reference, f"Sat beside {goes.reference}")
    batch = batches.create(*study.args, "prolific")
    results.headline(*study.args)
    totals = payments.entries(*study.args).totals
    traces = [goes.reference, invited.reference, GOES, GOES[::-1]]
    traces += [f"Planted {what}" for what in ("words", "label", "reason", "note")]
    assert all(trace.encode() in everything_stored(db) for trace in traces)

    def after_someone_looked_at_the_results(db):
        results.headline(*study.args)
        return purge.erasing(db)

    monkeypatch.setattr(privacy, "erasing", after_someone_looked_at_the_results)
    for visit in (goes, invited):
        privacy.erase(*study.args, visit.reference)

    stored = everything_stored(db)
    assert [trace for trace in traces if trace.encode() in stored] == []
    assert b"Kept words" in stored and b"Helped (erased)" in stored and b"Sat beside (erased)" in stored
    exclusions.restore(*study.args, stays.reference)
    (before,), (after,) = totals, payments.entries(*study.args).totals
    assert (after.fees, after.bonuses, after.adjustments) == (before.fees, before.bonuses, before.adjustments)
    assert (after.outstanding, after.written_off) == (0, before.outstanding)
    assert [line.person for line in batches.contents(*study.args, batch.id).lines] == [STAYS]
    assert datasets.load(db, study.id, "real").job.choices.participant.present() == [stays.reference]
    with db.read() as connection:
        assert not connection.execute(select(analyses)).all()
    with pytest.raises(NotFound):
        privacy.erase(*study.args, goes.reference)


def test_the_file_is_cleared_once_a_long_read_has_ended(sqlite):
    study = Fieldwork(sqlite, BRIEF).recruit_through("prolific")
    visit = study.take_part(GOES)
    with sqlite.read() as exporting:
        exporting.execute(select(links)).all()
        privacy.erase(*study.args, visit.reference)
        study.take_part(STAYS)
        assert GOES.encode() in everything_stored(sqlite)
    wait_until(lambda: GOES.encode() not in everything_stored(sqlite), what="the purge")


def test_unlinking_keeps_the_answers_and_needs_a_closed_study(db):
    study = Fieldwork(db, BRIEF).recruit_through("prolific")
    study.take_part(GOES)
    study.take_part(query=invite(study, "planted label"))
    invite(study, "planted and never used")
    with pytest.raises(Conflict, match="Close the study"):
        privacy.unlink(*study.args)
    studies.move(*study.args, "close")
    assert dict(privacy.unlink(*study.args)) == {
        "recruiter_ids": 1,
        "link_labels": 2,
        "link_parameters": 0,
        "unpaid": 2,
        "under_way": 0,
    }
    assert b"planted" not in everything_stored(db) and GOES.encode() not in everything_stored(db)
    assert not any(dict(privacy.identity_counts(*study.args)).values())
    with db.read() as connection:
        assert connection.execute(select(links.c.spent, links.c.run_id).order_by(links.c.id)).all() == [
            (True, None),
            (False, None),
        ]
    assert len(datasets.load(db, study.id, "real").job.choices) == 2
    assert {due.route for due in batches.listed(*study.args).due} == {"sheet"}


def test_viewers_see_no_identity_and_only_owners_erase(sqlite):
    owner, editor, viewer = (accounts.create(sqlite, f"{n}@example.org", "a long password") for n in "oev")
    study = Fieldwork(sqlite, BRIEF, owner).recruit_through("prolific")
    for actor, role in ((editor, "editor"), (viewer, "viewer")):
        team.grant(sqlite, owner, "http://testserver", study.slug, actor.email, role)
    reference = study.take_part(GOES).reference
    batch = batches.create(sqlite, editor, study.slug, "prolific")
    for actor, service, more in [
        (viewer, batches.contents, [batch.id]),
        (viewer, privacy.personal_data, [reference]),
        (viewer, privacy.find, [GOES]),
        (editor, privacy.erase, [reference]),
        (editor, privacy.unlink, []),
    ]:
        with pytest.raises(Forbidden):
            service(sqlite, actor, study.slug, *more)


def test_a_purge_that_the_server_did_not_finish_is_finished_at_the_next_start(sqlite, tmp_path, monkeypatch):
    study = Fieldwork(sqlite, BRIEF).recruit_through("prolific")
    visit = study.take_part(GOES)
    monkeypatch.setattr(purge, "_purged", lambda db, patience: True)
    privacy.erase(*study.args, visit.reference)
    assert GOES.encode() in everything_stored(sqlite)
    with Server(str(sqlite.url), tmp_path):
        wait_until(lambda: not list(tmp_path.glob("*-purge-*")), what="the purge")
        assert GOES.encode() not in everything_stored(sqlite)


def test_an_id_that_its_owner_typed_reaches_no_viewer_and_goes_with_unlinking(db, tmp_path):
    study = Fieldwork(db, ASKING).recruit_through("prolific")
    visit = study.take_part(GOES, answers={"about": f"I am {GOES.upper()}."})
    exports.save(*study.args, "csv", "real", tmp_path / "out")
    for shown in (
        (tmp_path / "out" / "answers.csv").read_text(encoding="utf-8"),
        timeline.timeline(*study.args, visit.reference).model_dump_json(),
    ):
        assert "I am (recruiter id)." in shown and GOES not in shown.lower()
    studies.move(*study.args, "close")
    privacy.unlink(*study.args)
    assert GOES.encode() not in everything_stored(db).lower()
    studies.move(*study.args, "resume")
    with pytest.raises(JoinRefused, match="already taken part"):
        study.take_part(GOES)


def test_an_id_that_is_typed_while_the_answers_are_searched_goes_too(sqlite, monkeypatch):
    asking = "[{type: questions, questions: [{name: about, text: You, format: text}]}]"
    study = Fieldwork(sqlite, small(blocks=asking)).recruit_through("prolific")
    tab = Tab(sqlite).join(PROLIFIC_PID=GOES, SESSION_ID="1")
    study.time_out(Visit(tab.reply["reference"], tab.key))
    studies.move(*study.args, "close")

    def after_a_late_answer(db):
        tab.act({"type": "answer", "value": f"Late, {GOES}"})
        return purge.erasing(db)

    monkeypatch.setattr(privacy, "erasing", after_a_late_answer)
    privacy.unlink(*study.args)
    stored = everything_stored(sqlite)
    assert b"Late, (recruiter id)" in stored and GOES.encode() not in stored


def test_erasure_on_a_running_server_says_what_follows_and_refuses_the_old_link(db, database_url, tmp_path):
    with Server(database_url, tmp_path) as server:
        owner = Experimenter(server.url, db)
        study = Fieldwork(db, ASKING, owner.actor).recruit_through("prolific")
        goes = study.take_part(GOES, answers={"about": "Planted words"})
        study.take_part(STAYS)
        page = f"/studies/field-test/participants/{goes.reference}"
        owed = goes.ending["payout"]["lines"][1]["amount"]
        asked = owner.web.get(page).text
        assert "Their old link will be refused" in asked and f"They are still owed {owed}." in asked

        assert owner.post(f"{page}/erase").status_code == 303

        sender = {"key": goes.key, "page": "another-load"}
        assert httpx.post(f"{server.url}/run/view", json=sender).status_code == 404
        again = sender | {"consent": True, "query": {"PROLIFIC_PID": GOES.upper(), "SESSION_ID": "new"}}
        assert httpx.post(f"{server.url}/s/field-test/join", json=again).json()["code"] == "already_took_part"
        assert owner.api.get(page).status_code == 404
        assert owner.api.get("/studies/field-test/overview").json()["started"] == 1
        stored = everything_stored(db) + server.log.read_bytes()
        assert [trace for trace in (GOES, goes.reference, "Planted") if trace.encode() in stored] == []
        assert STAYS.encode() in stored

        studies.move(*study.args, "close")
        asked = owner.web.get("/studies/field-test/privacy").text
        assert "Their old links will be refused" in asked and "1 of them is still owed money" in asked


def test_the_answers_of_someone_who_withdrew_consent_are_not_exported(sqlite, tmp_path):
    study = Fieldwork(sqlite, small()).recruit_through("prolific")
    for person in (GOES, STAYS):
        Tab(sqlite).join(PROLIFIC_PID=person, SESSION_ID=person[::-1]).act(DRAW_LEFT)
    Tab(sqlite).join(consent=False, PROLIFIC_PID=GOES, SESSION_ID=GOES[::-1])
    rows = exports.save(*study.args, "csv", "real", tmp_path / "out").rows
    assert (rows["participants"], rows["draws_left_out"]) == (2, 1)

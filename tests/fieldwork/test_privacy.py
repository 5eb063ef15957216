from pathlib import Path

import pytest
from sqlalchemy import insert, select

from candlelight.core.errors import Conflict, Forbidden, NotFound
from candlelight.db.tables import whole_schema
from candlelight.db.tables.analyses import analyses
from candlelight.db.tables.studies import links
from candlelight.services import (
    accounts,
    batches,
    datasets,
    exclusions,
    payments,
    privacy,
    results,
    studies,
    team,
)
from candlelight.services.payments import Adjustment
from support.collecting import BRIEF, Fieldwork
from support.server import wait_until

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
    files = Path(db.url.database).parent.glob(f"{Path(db.url.database).name}*") if db.is_sqlite else ()
    return "".join(rows).encode() + b"".join(path.read_bytes() for path in files if "-shm" not in path.name)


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
        study.take_part("5fAbc").reference,
        study.take_part(query=invite(study, "Pupil 7")).reference,
    )
    clues = {
        "5FABC": recruited,
        "sessioncbAf5": recruited,
        "pupil 7": invited,
        invited.lower().replace("-", " "): invited,
    }
    for clue, reference in clues.items():
        assert [person.reference for person in privacy.find(*study.args, clue)] == [reference]
    assert privacy.find(*study.args, "5fAb") == privacy.find(*study.args, "%") == []
    assert privacy.find(*Fieldwork(db, BRIEF.replace("field-test", "other")).args, "5fAbc") == []


def test_a_persons_download_holds_their_answers_identity_and_pay(sqlite):
    study = Fieldwork(sqlite, ASKING).recruit_through("prolific")
    visit = study.take_part("myself", answers={"about": "My own words"})
    study.take_part("another", answers={"about": "Their words"})
    data = privacy.personal_data(*study.args, visit.reference)
    assert [moment.action for step in data.steps for moment in step.moments] == [
        a for a, _ in visit.exchanges
    ]
    assert (data.identity.person, data.payout, len(data.payments)) == ("myself", visit.ending["payout"], 2)
    assert "Their words" not in data.model_dump_json()


def test_nothing_of_an_erased_person_stays_but_the_amounts(db):
    study = Fieldwork(db, ASKING).recruit_through("prolific")
    stays = study.take_part("kept-person", answers={"about": "Kept words"})
    goes = study.take_part("planted-person", answers={"about": "Planted words"})
    invited = study.take_part(query=invite(study, "Planted label"))
    exclusions.exclude(*study.args, goes.reference, "Planted reason")
    payments.adjust(*study.args, goes.reference, Adjustment(amount=1, note="Planted note"))
    batch = batches.create(*study.args, "prolific")
    results.headline(*study.args)
    totals = payments.entries(*study.args).totals
    traces = [goes.reference, invited.reference, "planted-person", "nosrep-detnalp"]
    traces += [f"Planted {what}" for what in ("words", "label", "reason", "note")]
    assert all(trace.encode() in everything_stored(db) for trace in traces)

    for visit in (goes, invited):
        privacy.erase(*study.args, visit.reference)

    stored = everything_stored(db)
    assert [trace for trace in traces if trace.encode() in stored] == []
    assert b"Kept words" in stored
    assert payments.entries(*study.args).totals == totals
    assert [line.person for line in batches.contents(*study.args, batch.id).lines] == ["kept-person"]
    assert datasets.load(db, study.id, "real").job.choices.participant.present() == [stays.reference]
    with db.read() as connection:
        assert not connection.execute(select(analyses)).all()
    with pytest.raises(NotFound):
        privacy.erase(*study.args, goes.reference)


def test_the_file_is_cleared_once_a_long_read_has_ended(sqlite):
    study = Fieldwork(sqlite, BRIEF).recruit_through("prolific")
    visit = study.take_part("planted-person")
    with sqlite.read() as exporting:
        exporting.execute(select(links)).all()
        privacy.erase(*study.args, visit.reference)
        study.take_part("not-held-up")
        assert b"planted-person" in everything_stored(sqlite)
    wait_until(lambda: b"planted-person" not in everything_stored(sqlite), what="the purge")


def test_unlinking_keeps_the_answers_and_needs_a_closed_study(db):
    study = Fieldwork(db, BRIEF).recruit_through("prolific")
    study.take_part("planted-person")
    study.take_part(query=invite(study, "planted label"))
    invite(study, "planted and never used")
    with pytest.raises(Conflict, match="Close the study"):
        privacy.unlink(*study.args)
    studies.move(*study.args, "close")
    assert dict(privacy.unlink(*study.args)) == {"recruiter_ids": 1, "link_labels": 2, "unpaid": 2}
    assert b"planted" not in everything_stored(db)
    assert not any(dict(privacy.ties(*study.args)).values())
    with db.read() as connection:
        assert connection.execute(select(links.c.spent, links.c.run_id).order_by(links.c.id)).all() == [
            (True, None),
            (False, None),
        ]
    assert len(datasets.load(db, study.id, "real").job.choices) == 2
    assert [due.route for due in batches.listed(*study.args).due] == ["sheet"]


def test_viewers_see_no_identity_and_only_owners_erase(sqlite):
    owner, editor, viewer = (accounts.create(sqlite, f"{n}@example.org", "a long password") for n in "oev")
    study = Fieldwork(sqlite, BRIEF, owner).recruit_through("prolific")
    for actor, role in ((editor, "editor"), (viewer, "viewer")):
        team.grant(sqlite, owner, "http://testserver", study.slug, actor.email, role)
    reference = study.take_part("someone").reference
    batch = batches.create(sqlite, editor, study.slug, "prolific")
    for actor, service, more in [
        (viewer, batches.contents, [batch.id]),
        (viewer, privacy.personal_data, [reference]),
        (viewer, privacy.find, ["someone"]),
        (editor, privacy.erase, [reference]),
        (editor, privacy.unlink, []),
    ]:
        with pytest.raises(Forbidden):
            service(sqlite, actor, study.slug, *more)

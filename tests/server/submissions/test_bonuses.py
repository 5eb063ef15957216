"""Bonuses through a Prolific token: whatever goes wrong, nobody is paid twice or missed."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import update

from candlelight.core.errors import Conflict
from candlelight.design.payment import money
from candlelight.server.actors import OPERATOR
from candlelight.server.application.assembly import create_app
from candlelight.server.db.schema import now
from candlelight.server.drafts import service as drafts
from candlelight.server.payments import batches, tables
from candlelight.server.payments import service as payments
from candlelight.server.platforms.channels import Recruiting
from candlelight.server.privacy import service as privacy
from candlelight.server.recruiting import service as recruiting
from candlelight.server.studies import service as studies
from candlelight.server.studies import team
from candlelight.server.submissions import approvals, bonuses, connection, reading, review
from support.dashboard import Experimenter
from support.prolific import STUDY, TOKEN, with_fees
from support.runs import Arrival, Join, Tab, write
from support.server import Server, wait_until

SMALL = (OPERATOR, "small")
FIXED_BONUS = "payment: {currency: GBP, bonus: {rate: 1, floor: 0.5, cap: 0.5}}"


def prepare(db):
    return bonuses.prepare(db, *SMALL, None, None)


def pay(db, batch):
    return bonuses.pay(db, *SMALL, batch.id, batch.total)


def state(db, batch):
    return batches.contents(db, *SMALL, batch.id).state


def owed(db, tab):
    return sum(
        entry.amount for entry in payments.account(db, *SMALL, tab.reference).entries if entry.kind != "fee"
    )


def a_day_passes(db):
    write(db, update(tables.batches).filter_by(state="sent").values(sent_at=now() - bonuses.RELEASE_AFTER))


def pay_what_is_left(db, prolific):
    """What the pages tell a researcher to do, once Prolific has had its time."""
    prolific.catch_up()
    a_day_passes(db)
    reading.read_now(db, *SMALL)
    for batch in batches.listed(db, *SMALL).made:
        if batch.state == "sent":
            bonuses.release_unpaid(db, *SMALL, batch.id)
        elif batch.state == "prepared":
            batches.mark(db, *SMALL, batch.id, "withdrawn")
    if batches.listed(db, *SMALL).due:
        pay(db, prepare(db))
        prolific.catch_up()
        reading.read_now(db, *SMALL)


def assert_paid_once(db, people):
    assert [sum(tab.there["bonus_payments"]) for tab in people] == [owed(db, tab) for tab in people]
    [total] = payments.entries(db, *SMALL).totals
    assert (total.outstanding, total.paid) == (0, sum(owed(db, tab) for tab in people))


def test_a_batch_is_priced_sent_once_and_confirmed_by_the_records(field, db, prolific):
    people = [field.open().finish(), field.finish()]
    batch = prepare(db)
    assert batch.total == with_fees(sum(owed(db, tab) for tab in people))
    with pytest.raises(Conflict, match="does not have that total"):
        bonuses.pay(db, *SMALL, batch.id, batch.amount)
    with pytest.raises(Conflict, match="would pay people twice"):
        batch.as_file()

    def press():
        with suppress(Conflict):
            return pay(db, batch).state

    with ThreadPoolExecutor(4) as pool:
        assert [state for state in pool.map(lambda _: press(), range(4)) if state] == ["sent"]
    assert prolific.calls.count("pay") == 1
    reading.read_now(db, *SMALL)
    assert state(db, batch) == "sent"
    with pytest.raises(Conflict, match="cannot be marked as withdrawn"):
        batches.mark(db, *SMALL, batch.id, "withdrawn")
    with pytest.raises(Conflict, match="may still pay"):
        bonuses.release_unpaid(db, *SMALL, batch.id)
    prolific.catch_up()
    reading.read_now(db, *SMALL)
    assert state(db, batch) == "paid"
    assert_paid_once(db, people)


def test_a_refusal_can_be_tried_again_and_silence_cannot(on_sqlite):
    db, prolific, people = on_sqlite.db, on_sqlite.prolific, [on_sqlite.open().finish()]
    batch = prepare(db)
    prolific.trouble["pay"] = [400, 429, 502]
    for cause in ("Nothing was paid.*Insufficient funds", "Nothing was paid.*too many"):
        with pytest.raises(Conflict, match=cause):
            pay(db, batch)
    assert (pay(db, batch).answered, state(db, batch)) == (False, "sent")
    with pytest.raises(Conflict, match="already sent"):
        pay(db, batch)
    assert prolific.calls.count("pay") == 3
    pay_what_is_left(db, prolific)
    assert_paid_once(db, people)


def test_people_who_cannot_safely_be_paid_are_named_and_the_rest_are_paid(on_sqlite):
    field, db, prolific = on_sqlite.open(), on_sqlite.db, on_sqlite.prolific
    fine, by_hand = field.finish(), field.finish()
    by_hand.there["bonus_payments"].append(owed(db, by_hand))  # as after restoring an older backup
    forged = Tab(db).join(**fine.link | {"PROLIFIC_PID": "ab" * 12}).finish().reply["reference"]
    batch = prepare(db)
    assert [line.reference for line in batch.lines] == [fine.reference]
    assert f"a bonus for {by_hand.reference} that is not recorded" in batch.left_out[0]
    assert f"no submission by {forged}" in batch.left_out[1]

    fine.there["bonus_payments"].append(owed(db, fine))  # between the price and the button
    with pytest.raises(Conflict, match="may have been paid already"):
        pay(db, batch)
    assert "pay" not in prolific.calls


def test_nothing_is_paid_in_another_currency_by_two_ways_or_to_someone_erased(on_sqlite):
    field, db, prolific = on_sqlite.open(), on_sqlite.db, on_sqlite.prolific
    tab = field.finish()
    prolific.currency = "USD"
    with pytest.raises(Conflict, match="in GBP, but the Prolific study pays in USD"):
        prepare(db)
    prolific.currency = "GBP"
    pasted = batches.create(db, *SMALL, "prolific")
    with pytest.raises(Conflict, match="for pasting by hand"):
        bonuses.pay(db, *SMALL, pasted.id, pasted.amount)
    batches.mark(db, *SMALL, pasted.id, "withdrawn")
    batch = prepare(db)
    privacy.erase(db, *SMALL, tab.reference)
    with pytest.raises(Conflict, match="erased or unlinked"):
        pay(db, batch)
    assert "pay" not in prolific.calls


def test_nobody_is_paid_or_approved_in_a_study_that_is_no_longer_named(field, db, prolific):
    tab, everyone = field.open().finish(), approvals.ApprovalChoice(prolific_study=STUDY)
    batch, quote = prepare(db), approvals.quote(db, *SMALL, everyone)
    prolific.recruit(study="ee" * 12)
    connection.connect(db, *SMALL, connection.NewConnection(prolific_studies=["ee" * 12]))
    with pytest.raises(Conflict, match="Nobody who finished"):
        approvals.approve(db, *SMALL, everyone, quote.fingerprint)
    with pytest.raises(Conflict, match=r"no submission by .* in the connected studies"):
        pay(db, batch)
    connection.connect(db, *SMALL, connection.NewConnection(prolific_studies=[STUDY]))
    pay_what_is_left(db, prolific)
    assert_paid_once(db, [tab])


def test_a_batch_on_its_way_holds_off_pasting_and_unlinking(on_sqlite):
    db, prolific, tab = on_sqlite.db, on_sqlite.prolific, on_sqlite.open().finish()
    prolific.trouble["pay"] = ["dropped"]
    sent = pay(db, prepare(db))
    payments.adjust(db, *SMALL, tab.reference, payments.Adjustment(amount=f"{sent.amount}e-2", note="Again"))
    with pytest.raises(Conflict, match=f"are in {sent.name}"):
        batches.create(db, *SMALL, "prolific")
    studies.move(db, *SMALL, "close")
    with pytest.raises(Conflict, match=f"{sent.name} of “small” was sent"):
        privacy.unlink(db, *SMALL)
    pay_what_is_left(db, prolific)
    assert_paid_once(db, [tab])
    assert privacy.unlink(db, *SMALL).recruiter_ids == 1


def test_a_released_bonus_that_prolific_pays_after_all_is_settled_or_shown(field, db, prolific):
    people = [field.open().finish(), field.finish()]
    first = pay(db, prepare(db))
    early, late = prolific.pending
    prolific.pending.clear()
    write(db, update(tables.batches).values(sent_at=now() - timedelta(hours=23)))
    with pytest.raises(Conflict, match="may still pay"):
        bonuses.release_unpaid(db, *SMALL, first.id)
    a_day_passes(db)
    bonuses.release_unpaid(db, *SMALL, first.id)

    early()
    second = pay(db, prepare(db))
    assert [line.reference for line in second.lines] == [people[1].reference]
    settled = batches.contents(db, *SMALL, first.id)
    assert (settled.state, settled.amount) == ("paid", owed(db, people[0]))
    prolific.catch_up()
    reading.read_now(db, *SMALL)
    assert_paid_once(db, people)
    assert not review.review(db, *SMALL).paid_twice

    late()
    reading.read_now(db, *SMALL)
    [double] = review.review(db, *SMALL).paid_twice
    assert (double.reference, double.amount) == (people[1].reference, second.amount)
    owner = Experimenter(create_app(db, "http://testserver"), db)
    team.grant(db, OPERATOR, "", "small", owner.actor.email, "owner")
    page = owner.web.get("/studies/small/payments/approve").text
    assert f"{money(double.amount, 'GBP')} to" in page.partition("were paid twice")[2]


def test_studies_that_share_a_prolific_study_do_not_confirm_each_others_bonuses(field, db, prolific):
    tab, other = field.open(FIXED_BONUS).finish(), (OPERATOR, "other")
    source = drafts.stored(db, *SMALL).source.replace("slug: small", "slug: other")
    studies.open_source(db, OPERATOR, source, {})
    recruiting.configure(db, *other, Recruiting(channel="prolific"))
    connection.connect(db, *other, connection.NewConnection(token=TOKEN, prolific_studies=[STUDY]))
    again = Tab(db)
    again.send(Arrival("other", Join(key=again.key, page=again.page, consent=True, query=tab.link), False))
    again.finish()

    prolific.trouble["pay"] = ["dropped"]
    lost = pay(db, prepare(db))
    with pytest.raises(Conflict, match="earlier batch"):
        bonuses.prepare(db, *other, None, None)
    with pytest.raises(Conflict, match=f"are in {lost.name}"):
        batches.create(db, *other, "prolific")
    a_day_passes(db)
    bonuses.release_unpaid(db, *SMALL, lost.id)
    theirs = bonuses.prepare(db, *other, None, None)
    bonuses.pay(db, *other, theirs.id, theirs.total)
    prolific.catch_up()
    for study in (SMALL, other, SMALL):
        reading.read_now(db, *study)
        assert state(db, lost) == "withdrawn"
    pay_what_is_left(db, prolific)
    assert tab.there["bonus_payments"] == [50, 50]
    assert not review.review(db, *SMALL).paid_twice


def test_any_sequence_of_mishaps_ends_with_everyone_paid_once(on_sqlite, scale):
    field, db, prolific, chance = on_sqlite.open(), on_sqlite.db, on_sqlite.prolific, random.Random(17)
    people = [field.finish()]

    def send():
        prolific.trouble["pay"] = [chance.choice([None, "lost", "dropped", 400, 429, 500])]
        prolific.trouble["set_up"] = [chance.choice([None, None, "lost", 400])]
        waiting = [
            batch for batch in batches.listed(db, *SMALL).made if batch.total and chance.random() < 0.3
        ]
        pay(db, chance.choice(waiting) if waiting else prepare(db))

    def give_up():
        prolific.catch_up(chance.randrange(3))  # the rest are never paid
        a_day_passes(db)
        for batch in batches.listed(db, *SMALL).made:
            if batch.state == "sent":
                bonuses.release_unpaid(db, *SMALL, batch.id)

    def add_the_same_again():
        again = payments.Adjustment(amount="0.40", note="More")
        payments.adjust(db, *SMALL, chance.choice(people).reference, again)

    def arrive():
        if len(people) < 5:
            people.append(field.finish())

    for _ in range(scale(quick=45, full=1500)):
        with suppress(Conflict):
            chance.choice(
                [send, send, send, give_up, add_the_same_again, add_the_same_again, arrive, prolific.catch_up]
            )()
        assert all(sum(tab.there["bonus_payments"]) <= owed(db, tab) for tab in people)
    prolific.trouble.clear()
    pay_what_is_left(db, prolific)
    assert_paid_once(db, people)
    assert prolific.calls.count("pay") > 3


# When the server dies: the call, and whether Prolific has by then done its work.
KILLS = [
    ("pay", "after"),
    ("pay", "before"),
    ("set_up", "after"),
    ("set_up", "before"),
    ("list", "after"),
    ("", ""),
]


@pytest.mark.slow
def test_a_server_that_is_killed_at_each_step_pays_everyone_once(
    field, db, prolific, database_url, tmp_path, scale
):
    people = [field.open().finish()]
    kills = KILLS[: scale(quick=3 if db.is_sqlite else 1, full=None)]
    with Server(database_url, tmp_path) as server:
        owner = Experimenter(server.url, db)
        team.grant(db, OPERATOR, "", "small", owner.actor.email, "owner")

        def kill(outcome):
            server.kill()
            return outcome

        for call, when in kills:
            people.append(field.finish())
            before = prolific.calls.count("pay")
            hook = (lambda: kill("dropped"), None) if when == "before" else (None, lambda: kill("lost"))
            with suppress(httpx.TransportError):
                prolific.trouble["set_up"] = [hook] * (call == "set_up")
                batch = owner.api.post("/studies/small/prolific/batches", json={}).raise_for_status().json()
                prolific.trouble[call] = [hook]
                owner.api.post(
                    f"/studies/small/prolific/batches/{batch['id']}/pay", json={"total": batch["total"]}
                )
            server.kill()  # with no hook, between Prolific's acceptance and its payment
            prolific.trouble.clear()
            sent = prolific.calls.count("pay")
            assert sent - before == (call in ("pay", ""))
            paying = bool(prolific.pending)
            prolific.catch_up()
            server.start()
            if paying:  # the new server finds it in the records by itself
                write(db, update(reading.prolific_connections).values(due_at=now(), leased_until=now()))
                wait_until(
                    lambda: batches.listed(db, *SMALL).made[0].state == "paid", what="the confirmation"
                )
            assert prolific.calls.count("pay") == sent
            pay_what_is_left(db, prolific)
            assert_paid_once(db, people)
    assert TOKEN not in server.log.read_text()

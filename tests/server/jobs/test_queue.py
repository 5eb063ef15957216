import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import func, select

from candlelight.core.errors import Conflict, InvalidInput, NotFound, TooFrequent, TooLarge, Unavailable
from candlelight.server.accounts import service as accounts
from candlelight.server.analyses import service as analyses
from candlelight.server.analyses import uploads
from candlelight.server.analyses.tables import analysis_files, upload_pieces
from candlelight.server.jobs import claims as queue
from support.analyses import work_off
from support.dashboard import PASSWORD

OUTCOME = queue.Outcome(files={"results.json": b"{}"})


def test_each_analysis_is_claimed_once_however_many_workers_race(db, uploaded):
    actor, upload = uploaded(db)
    ids = [analyses.request(db, actor, "bootstrap", {"seed": seed}, upload=upload).id for seed in range(5)]
    with ThreadPoolExecutor(8) as workers:
        claims = list(workers.map(lambda _: queue.claim(db, automatic=False), range(16)))
    assert sorted(claim.id for claim in claims if claim) == ids


def test_lapsed_work_is_taken_up_three_times_and_only_its_holder_can_finish(db, uploaded, monkeypatch):
    actor, upload = uploaded(db)
    asked = analyses.request(db, actor, "fit", {}, upload=upload)
    monkeypatch.setattr(queue, "LEASE", timedelta(0))
    first, *later = (queue.claim(db, automatic=False) for _ in range(3))
    assert [claim.id for claim in later] == [asked.id] * 2
    assert not queue.renew(db, first, None)
    queue.finish(db, first, OUTCOME)
    assert analyses.get(db, actor, asked.id).status == "running"
    assert queue.claim(db, automatic=False) is None
    with pytest.raises(Conflict, match="interrupted 3 times"):
        analyses.file(db, actor, asked.id, "results.json")


def test_a_database_that_is_away_while_the_data_are_read_fails_only_the_last_attempt(
    sqlite, uploaded, monkeypatch
):
    actor, upload = uploaded(sqlite)
    files, outages = uploads.files, iter([True, True, False, True, True, True])

    def unless_away(*arguments):
        if next(outages):
            raise Unavailable("The database is not available: simulated")
        return files(*arguments)

    monkeypatch.setattr(uploads, "files", unless_away)
    for prior, status, error in (("carnap", "done", None), ("ignorance", "failed", "not available")):
        asked = analyses.request(sqlite, actor, "fit", {"prior": prior}, upload=upload)
        assert work_off(sqlite) == 3
        ended = analyses.get(sqlite, actor, asked.id)
        assert ended.status == status and (error is None or error in ended.error)


def test_cancelled_work_stores_nothing(db, uploaded):
    actor, upload = uploaded(db)
    asked = analyses.request(db, actor, "fit", {}, upload=upload)
    claim = queue.claim(db, automatic=False)
    analyses.cancel(db, actor, asked.id)
    assert not queue.renew(db, claim, None)
    queue.finish(db, claim, OUTCOME)
    assert analyses.get(db, actor, asked.id).status == "cancelled"


def test_the_same_request_is_answered_from_the_store_until_the_data_change(db, uploaded):
    actor, upload = uploaded(db)
    first = analyses.request(db, actor, "fit", {}, upload=upload)
    assert work_off(db) == 1
    again = analyses.request(db, actor, "fit", {"prior": "carnap"}, upload=upload)
    assert (again.id, again.status, again.out_of_date) == (first.id, "done", False)
    uploads.map_columns(db, actor, upload, uploads.Mapping(columns={"arm": "mode"}))
    assert analyses.get(db, actor, first.id).out_of_date
    assert analyses.request(db, actor, "fit", {}, upload=upload).id != first.id


def test_an_upload_is_stored_whole_is_private_and_takes_its_results_with_it(db, uploaded, table, monkeypatch):
    monkeypatch.setattr(uploads, "PIECE_BYTES", 2000)
    actor, upload = uploaded(db)
    asked = analyses.request(db, actor, "fit", {}, upload=upload)
    work_off(db)
    with db.read() as connection:
        assert uploads.content(connection, upload, "table") == table
    stranger = accounts.create(db, "other@example.org", PASSWORD, admin=True)
    for attempt in (
        lambda: uploads.remove(db, stranger, upload),
        lambda: analyses.file(db, stranger, asked.id, "results.json"),
        lambda: analyses.request(db, stranger, "fit", {}, upload=upload),
    ):
        with pytest.raises(NotFound):
            attempt()
    uploads.remove(db, actor, upload)
    with db.read() as connection:
        assert [
            connection.scalar(select(func.count()).select_from(t)) for t in (upload_pieces, analysis_files)
        ] == [0, 0]


def test_limits_are_refused_and_change_nothing(sqlite, uploaded, monkeypatch):
    actor, upload = uploaded(sqlite)

    def ask(**settings):
        return analyses.request(sqlite, actor, "bootstrap", settings, upload=upload)

    with pytest.raises(InvalidInput, match="replicates"):
        ask(replicates=10**7)
    asked = [ask(seed=seed) for seed in range(analyses.MAX_UNFINISHED)]
    with pytest.raises(TooFrequent, match="waiting"):
        ask(seed=99)
    analyses.cancel(sqlite, actor, asked[0].id)
    monkeypatch.setattr(analyses, "MAX_PER_HOUR", len(asked))
    with pytest.raises(TooFrequent, match="an hour"):
        ask(seed=99)
    assert analyses.listing(sqlite, actor, upload=upload).total == len(asked)

    for limit in ("MAX_ACCOUNT_BYTES", "MAX_BYTES"):
        monkeypatch.setattr(uploads, limit, 100)
        with pytest.raises(TooLarge):
            uploads.store(sqlite, actor, uploads.Incoming("more.csv", io.BytesIO(bytes(101))))
    assert uploads.listing(sqlite, actor).total == 1


def test_an_unreadable_file_fails_with_its_reason(db):
    actor = accounts.create(db, "owner@example.org", PASSWORD)
    content = io.BytesIO(b"who,what\0ever,when\n" + b"s1,A,2\n" * 50)
    upload = uploads.store(db, actor, uploads.Incoming("odd.csv", content))
    asked = analyses.request(db, actor, "fit", {}, upload=upload.id)
    work_off(db)
    assert "odd.csv" in analyses.get(db, actor, asked.id).error

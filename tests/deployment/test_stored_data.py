import csv
import io
import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, func, select

from candlelight.core.assets import MIGRATIONS
from candlelight.core.errors import Conflict, InvalidInput
from candlelight.server import backup
from candlelight.server.actors import OPERATOR
from candlelight.server.db.database import Database
from candlelight.server.db.migrate import open_database
from candlelight.server.discovery import whole_schema
from candlelight.server.drafts import adoption
from candlelight.server.drafts import service as drafts
from candlelight.server.exclusions import service as exclusions
from candlelight.server.exclusions.rules import Rule
from candlelight.server.participation import bots
from candlelight.server.runs import participants
from candlelight.server.runs.tables import events, runs
from support import every_record
from support.runs import Tab, open_study, stored_answers, study
from support.server import Server, wait_until

pytestmark = pytest.mark.slow

FORMATS = sorted(Path(__file__).parent.glob("format-*.db"))


def contents(db):
    with db.read() as connection:
        tables = whole_schema().sorted_tables
        return {t.name: connection.execute(select(t).order_by(*t.primary_key)).all() for t in tables}


def without_additions(now, then):
    """A later release may add fields and columns. What was there must read the same."""
    if isinstance(then, dict):
        return {name: without_additions(now[name], value) for name, value in then.items()}
    if isinstance(then, list) and len(now) == len(then):
        return list(map(without_additions, now, then))
    return now


def parsed(seen):
    return {
        name: list(csv.DictReader(io.StringIO(each))) if name.endswith(".csv") else each
        for name, each in seen.items()
    }


@pytest.mark.parametrize("frozen", FORMATS, ids=lambda path: path.stem)
@pytest.mark.full(*(path.stem for path in FORMATS[1:-1]), f"postgresql-{FORMATS[-1].stem}")
def test_a_released_format_opens_whole(frozen, database_url, tmp_path):
    """On SQLite the file itself is migrated. PostgreSQL gets it as a backup."""
    known = json.loads(frozen.with_suffix(".json").read_text(encoding="utf-8"))
    in_place = database_url.startswith("sqlite")
    url = f"sqlite:///{shutil.copy(frozen, tmp_path)}" if in_place else database_url
    with closing(open_database(url)) as db:
        if not in_place:
            backup.restore(frozen, db)
        stored = contents(db)
        assert {table: len(stored[table]) for table in known["rows"]} == known["rows"]
        with Server(url, tmp_path) as server:
            seen, then = parsed(every_record.as_users_see_it(server, known, tmp_path)), parsed(known["seen"])
        assert without_additions(seen, then) == then
        assert Tab(db, known["key"]).reopened().finish().reply["view"]["completion_code"] == "C0DE"
        for slug in known.get("slugs", ("everything", "small", "lab")):
            assert bots.fill(db, slug, 2).counts["finished"] == 2


@pytest.mark.postgres
def test_postgresql_is_migrated_in_place_to_what_sqlite_becomes(postgres, tmp_path):
    url, path = postgres.new_database(), shutil.copy(FORMATS[0], tmp_path)
    with closing(Database(url)) as old, old.write() as target, closing(sqlite3.connect(path)) as source:
        config = Config(attributes={"connection": target})
        config.set_main_option("script_location", str(MIGRATIONS))
        command.upgrade(config, "0001")
        source.row_factory = sqlite3.Row
        target.exec_driver_sql("SET LOCAL TIME ZONE 'UTC'")  # SQLite's times name no zone
        (schema := MetaData()).reflect(target, only=lambda name, _: name != "alembic_version")
        for table in schema.sorted_tables:
            order = ", ".join(column.name for column in table.primary_key)
            for row in source.execute(f"SELECT * FROM {table.name} ORDER BY {order}"):
                target.execute(table.insert(), dict(row))

    with closing(open_database(url)) as db, closing(open_database(f"sqlite:///{path}")) as reference:
        migrated, expected = contents(db), contents(reference)
    assert migrated["runs"]
    for table, rows in expected.items():
        assert sorted(map(repr, migrated[table])) == sorted(map(repr, rows))


def test_an_upgrade_keeps_who_is_analysed_and_takes_ids_out_of_remarks(tmp_path):
    path = shutil.copy(FORMATS[0], tmp_path)
    with closing(sqlite3.connect(path)) as old, old:
        ((person, named),) = old.execute("SELECT person, reference FROM identities JOIN runs ON id = run_id")
        old.execute(
            "UPDATE runs SET exclusion = ? WHERE study_id = 3 AND id % 4 = 0", [f"As {person.upper()}"]
        )
        # Restored by hand, against a rule on reloads.
        ((restored,),) = old.execute("SELECT reference FROM runs WHERE study_id = 1 AND exclusion IS NULL")
        old.execute("""UPDATE runs SET flags = '{"reloads":9}' WHERE reference = ?""", [restored])
        old.execute("UPDATE audit_log SET action = 'Restored a run', detail = ? WHERE id = 1", [restored])
        left_out = dict(old.execute("SELECT reference, exclusion IS NOT NULL FROM runs"))

    with closing(open_database(f"sqlite:///{path}")) as db:
        exclusions.set_rule(db, OPERATOR, "everything", Rule(measure="minutes", threshold=1000))
        exclusions.remove_rule(db, OPERATOR, "everything", "minutes")
        reasons = {run.reference: run.exclusion for run in contents(db)["runs"]}
        assert {reference: reason is not None for reference, reason in reasons.items()} == left_out
        assert set(reasons.values()) == {None, "Simulated", f"As {named}"}
        bots.fill(db, "everything", 1, kind="real")  # at once, which a new study would exclude
        newest = participants.listed(db, OPERATOR, "everything").items[0]
        assert (newest.status, newest.exclusion) == ("finished", None)


def test_an_upgrade_gives_no_draft_unopened_changes(tmp_path):
    with closing(open_database(f"sqlite:///{shutil.copy(FORMATS[0], tmp_path)}")) as db:
        for slug in ("everything", "small", "lab"):
            draft = drafts.stored(db, OPERATOR, slug)
            assert drafts.get(db, OPERATOR, slug).unopened == (draft.source != draft.current.source)
        assert not drafts.get(db, OPERATOR, "lab").unopened
        drafts.amend(db, OPERATOR, "lab", [(("strings",), {"continue": "Next"})])
        assert drafts.get(db, OPERATOR, "lab").unopened


def test_every_table_survives_a_restore_and_another_backup(db, tmp_path):
    with closing(open_database(f"sqlite:///{shutil.copy(FORMATS[0], tmp_path)}")) as original:
        adoption.adopt(original, OPERATOR, "lab", [(("problems", "six"), {"classic": "true"})])
        every_record.revisit(original)
        expected = contents(original)
        backup.back_up(original, tmp_path / "saved.db")
    assert [table for table, rows in expected.items() if not rows] == []
    backup.restore(tmp_path / "saved.db", db)
    assert contents(db) == expected
    backup.back_up(db, tmp_path / "again.db")
    with closing(open_database(f"sqlite:///{tmp_path}/again.db")) as again:
        assert contents(again) == expected
    assert bots.fill(db, "everything", 2).counts["finished"] == 2  # new ids follow the restored ones


@pytest.mark.full("postgresql")
def test_a_backup_of_a_busy_server_is_one_moment(db, database_url, tmp_path):
    with Server(database_url, tmp_path) as server, ThreadPoolExecutor(1) as thread:
        link = server.open_study(study(trials=20))
        unhurried = ("--participants", 20, "--think", 0.2, "--patience", 0)
        playing = thread.submit(server.command, "bots", link, *unhurried, check=False)
        wait_until(lambda: stored_answers(db)["draws"] > 100, what="answers")
        server.command("backup", "busy.db")
        assert not playing.done()
        server.kill()
    server.environment["CANDLELIGHT_DATABASE_URL"] = f"sqlite:///{tmp_path}/restored.db"
    server.command("restore", "busy.db")

    with closing(open_database(f"sqlite:///{tmp_path}/restored.db")) as restored:
        saved, live = (set(map(repr, contents(each)["events"])) for each in (restored, db))
        assert saved < live
        with restored.read() as connection:
            stored = select(func.count()).where(events.c.run_id == runs.c.id).scalar_subquery()
            counts = connection.execute(select(runs.c.number, stored)).all()
    assert sum(number for number, _ in counts) > 100
    assert all(number == count for number, count in counts)


def test_nothing_is_overwritten_and_nothing_odd_restored(db, tmp_path):
    text, other, cut = (tmp_path / name for name in ("notes.txt", "other.db", "cut.db"))
    text.write_text("Not a database, but long enough to have been one. " * 20)
    with closing(sqlite3.connect(other)) as connection:
        connection.execute("CREATE TABLE unrelated (x)")
    cut.write_bytes(FORMATS[-1].read_bytes()[:100_000])
    for odd in (text, other, cut):
        with pytest.raises(InvalidInput, match="not a Candlelight backup"):
            backup.restore(odd, db)

    open_study(db)
    before = contents(db)
    with pytest.raises(Conflict, match="already holds"):
        backup.restore(FORMATS[-1], db)
    with pytest.raises(Conflict, match="never replaces"):
        backup.back_up(db, text)
    assert contents(db) == before

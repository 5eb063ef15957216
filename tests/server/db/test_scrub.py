import random
import re
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing

import pytest

from candlelight.server.db import scrub
from support.sqlite_files import sqlite_bytes

# The three kinds of B-tree that Candlelight has. Long values overflow into pages of yet another kind.
TABLES = """
CREATE TABLE keyed (person, number, text, PRIMARY KEY (person, number)) WITHOUT ROWID;
CREATE TABLE plain (person, number, text);
CREATE INDEX by_text ON plain (text);
"""
PEOPLE = 40


class Store:
    """People's rows arrive in turns and change size, as they do in a study."""

    def __init__(self, path, *pragmas):
        self.path, self.chance, self.rows = path, random.Random(1), {}
        self.db = sqlite3.connect(path, timeout=30, check_same_thread=False)
        for pragma in (*pragmas, "journal_mode=WAL", "secure_delete=ON", "synchronous=OFF"):
            self.db.execute(f"PRAGMA {pragma}")
        self.db.executescript(TABLES)
        self.write(range(PEOPLE), 1500)

    def write(self, people, count):
        with self.db:
            for _ in range(count):
                key = self.chance.choice(people), self.chance.randrange(10_000)
                self.rows[key] = f"<{key[0]} and {key[0]}>" * self.chance.choice([1, 2, 5, 20, 20, 20, 500])
                self.db.execute("REPLACE INTO keyed VALUES (?, ?, ?)", (*key, self.rows[key]))
                row_id = key[0] * 10_000 + key[1]
                self.db.execute(
                    "REPLACE INTO plain (rowid, person, number, text) VALUES (?, ?, ?, ?)",
                    (row_id, *key, self.rows[key]),
                )

    def erase(self, people):
        with self.db:
            for table in ("keyed", "plain"):
                self.db.executemany(f"DELETE FROM {table} WHERE person = ?", [(each,) for each in people])
        self.rows = {key: text for key, text in self.rows.items() if key[0] not in people}

    def people_in_files(self):
        stored = sqlite_bytes(self.path)
        return {int(number) for number in set(re.findall(rb"<(\d+) and \1>", stored))}

    def scrubbing(self, patience=20):
        return subprocess.Popen([sys.executable, "-m", scrub.__name__, self.path, str(patience)])

    def assert_whole(self):
        self.db.close()
        with closing(sqlite3.connect(self.path)) as db:
            assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            for table in ("keyed", "plain"):
                assert {row[:2]: row[2] for row in db.execute(f"SELECT * FROM {table}")} == self.rows


@pytest.mark.parametrize("pragma", ["page_size=4096", "page_size=65536", "auto_vacuum=FULL"])
def test_the_copies_that_secure_delete_leaves_are_cleared(tmp_path, pragma):
    store = Store(tmp_path / "test.db", pragma)
    store.erase(range(0, PEOPLE, 2))
    store.db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert any(person % 2 == 0 for person in store.people_in_files())
    assert store.scrubbing().wait() == 0
    assert store.people_in_files() == set(range(1, PEOPLE, 2))
    store.assert_whole()


def test_a_busy_writer_loses_nothing_though_the_scrub_is_killed(tmp_path, scale):
    store = Store(tmp_path / "test.db")
    staying = list(range(PEOPLE))

    def keep_writing():
        while not stop.wait(0.002):
            store.write(staying, 5)
            store.db.execute("PRAGMA wal_checkpoint(PASSIVE)")

    for _ in range(scale(3, 12)):
        store.erase([staying.pop(store.chance.randrange(len(staying))) for _ in range(3)])
        stop, writer = threading.Event(), threading.Thread(target=keep_writing)
        writer.start()
        with store.scrubbing() as killed:
            time.sleep(store.chance.uniform(0.03, 0.15))
            killed.kill()
        status = store.scrubbing().wait()
        stop.set()
        writer.join()
        assert (status, store.people_in_files()) == (0, set(staying))
    store.assert_whole()


@pytest.mark.parametrize("stage", ["_clear", "empty_log"])
def test_gaps_that_a_writer_read_before_they_were_cleared_do_not_come_back(tmp_path, monkeypatch, stage):
    store = Store(tmp_path / "test.db", "cache_size=100000")
    store.erase(range(0, PEOPLE, 2))
    staying, original = range(1, PEOPLE, 2), getattr(scrub._Scrubber, stage)

    def after_writing(*arguments):
        monkeypatch.undo()
        store.write(staying, 300)
        return original(*arguments)

    monkeypatch.setattr(scrub._Scrubber, stage, after_writing)
    assert scrub.scrub(store.path, patience=0)
    assert store.people_in_files() == set(staying)
    store.assert_whole()


def test_shortening_the_log_keeps_the_frames_in_use(tmp_path, monkeypatch):
    store = Store(tmp_path / "test.db", "wal_autocheckpoint=0")
    store.db.execute("PRAGMA wal_checkpoint(RESTART)")
    store.write(range(PEOPLE), 20)
    monkeypatch.setattr(scrub, "_BYTES_PER_CUT", 1000)
    path = tmp_path / "test.db-wal"
    before, log = path.stat().st_size, scrub._Log(path, 4096)
    while log.shorten():
        pass
    assert path.stat().st_size < before / 2
    store.assert_whole()


def test_a_long_read_holds_the_scrub_up_and_keeps_its_rows(tmp_path):
    store = Store(tmp_path / "test.db")
    with closing(sqlite3.connect(store.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        before = reader.execute("SELECT * FROM keyed").fetchall()
        store.erase([7])
        assert store.scrubbing(patience=0).wait() == scrub.BLOCKED
        reader.execute("PRAGMA shrink_memory")
        assert reader.execute("SELECT * FROM keyed").fetchall() == before
    assert store.scrubbing().wait() == 0
    assert 7 not in store.people_in_files()
    store.assert_whole()

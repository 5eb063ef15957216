"""Overwrites the unused space in an SQLite file's pages, and empties its log, while others keep writing.

`secure_delete` overwrites a row where it is. But when SQLite rebalances a page, it can leave a copy of a row
in the gap between that page's cell pointers and its cells. In SQL only VACUUM clears these gaps, and it holds
the write lock throughout. So this program clears them in the file, by https://sqlite.org/fileformat.html.

That is safe because SQLite never reads a gap, and because only a checkpoint writes to the file: none can
while a reader is open for whom the file holds the whole database. It must run as a process of its own,
since closing a file drops all the POSIX locks that the process has on it.
"""

import os
import sqlite3
import struct
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import BinaryIO

BLOCKED = 75  # the exit status when a long read is in the way
_HEADER_BYTES = {2: 12, 5: 12, 10: 8, 13: 8}  # of a B-tree page, by its first byte
_MOST_PAGES = 2**25  # below this, no other kind of page can begin with one of those bytes
_LOCK_BYTE = 2**30  # its page holds no data, and Windows does not let it be read
_PAGES_PER_STEP = 1024
_BYTES_PER_CUT = 2**23  # emptying a log of 256 MB at once would hold the lock for a tenth of a second
_SMALL_BACKLOG = 200  # frames, which a checkpoint copies in a few milliseconds
_PAUSE_SECONDS = 0.005  # between steps, so that a writer who is waiting gets the lock
_STEPS_TO_WAIT = 40  # for a short read to end. The backlog grows meanwhile.


class _Log:
    """Follows which pages are written to the write-ahead log."""

    def __init__(self, path: Path, page_size: int) -> None:
        self._path, self._frame_bytes = path, 24 + page_size
        self._salt, self._read_to = b"", 32

    def new_pages(self) -> set[int]:
        pages = set()
        with self._path.open("rb", buffering=0) as log:
            if (salt := log.read(32)[16:24]) != self._salt:  # the log has started afresh
                self._salt, self._read_to = salt, 32
            at = log.seek(self._read_to)
            while len(frame := log.read(16)) == 16 and frame[8:] == salt:
                page, commits = struct.unpack_from(">II", frame)
                pages.add(page)
                at = log.seek(at + self._frame_bytes)
                if commits:  # frames after the last commit may yet be replaced
                    self._read_to = at
        return pages

    def shorten(self) -> bool:
        """Needs the write lock. Cuts a piece off the unused end of the log; false if little is left."""
        self.new_pages()
        size = self._path.stat().st_size - _BYTES_PER_CUT
        if size > self._read_to:
            os.truncate(self._path, size)
        return size > self._read_to


class _Scrubber:
    def __init__(self, path: Path, file: BinaryIO, writer: sqlite3.Connection, reader: sqlite3.Connection):
        self._file, self._writer, self._reader = file, writer, reader
        self._page_size = self._pragma("page_size")
        self._log = _Log(Path(f"{path.resolve()}-wal"), self._page_size)

    def clear_gaps(self) -> bool:
        """False if a long read got in the way."""
        if self._pragma("auto_vacuum") or self._pragma("page_count") >= _MOST_PAGES:
            self._writer.execute("VACUUM")  # the first byte would not tell what kind a page is
            return True
        if not self._nearly_copied():
            return False
        self._log.new_pages()
        pending, waited = set(range(1, self._pragma("page_count") + 1)), 0
        try:
            while waited < _STEPS_TO_WAIT:
                self._writer.execute("BEGIN IMMEDIATE")
                # A writer may have brought back a gap that was cleared, also under another page number.
                swept = not pending
                pending |= self._log.new_pages()
                frozen = self._freeze_file()
                if frozen and swept:
                    self._clear(pending)
                    # Any commit makes the other connections drop the pages that they have cached.
                    self._writer.execute(f"PRAGMA user_version={self._pragma('user_version')}")
                    self._writer.commit()
                    os.fsync(self._file.fileno())
                    return True
                self._writer.rollback()
                waited = 0 if frozen else waited + 1
                if frozen:
                    self._clear([pending.pop() for _ in range(min(len(pending), _PAGES_PER_STEP))])
                    os.fsync(self._file.fileno())  # or the next checkpoint would, with the lock held
                if pending:
                    time.sleep(_PAUSE_SECONDS)
            return False
        finally:
            self._writer.rollback()
            self._reader.rollback()

    def empty_log(self) -> bool:
        """False if a reader still uses the log."""
        self._log.new_pages()
        shortened = True
        while shortened:
            time.sleep(2 * _PAUSE_SECONDS)
            self._writer.execute("BEGIN IMMEDIATE")
            shortened = self._log.shorten()
            self._writer.rollback()
        return self._nearly_copied() and self._checkpoint("TRUNCATE") == 0

    def _freeze_file(self) -> bool:
        """Needs the write lock. If true, nobody else writes to the file until the next call.

        In any case, the read that it leaves open keeps all later frames in the log until then.
        """
        self._reader.rollback()
        backlog = self._checkpoint("PASSIVE")
        self._reader.execute("BEGIN")
        self._reader.execute("SELECT count(*) FROM sqlite_master").fetchall()
        return backlog == 0

    def _clear(self, pages: Iterable[int]) -> None:
        size = self._page_size
        for number in sorted(set(pages) - {1, _LOCK_BYTE // size + 1}):  # the first holds only the schema
            offset = self._file.seek((number - 1) * size)
            page = self._file.read(size)
            if page and page[0] in _HEADER_BYTES:
                cells, content = struct.unpack_from(">HH", page, 3)
                start = _HEADER_BYTES[page[0]] + 2 * cells
                gap = page[start : content or 65536]
                if gap != (zeros := bytes(len(gap))):
                    self._file.seek(offset + start)
                    self._file.write(zeros)

    def _nearly_copied(self) -> bool:
        for _ in range(3):  # each takes what was written during the one before
            backlog = self._checkpoint("PASSIVE")
        return backlog is not None and backlog < _SMALL_BACKLOG

    def _checkpoint(self, mode: str) -> int | None:
        """How many frames of the log are not yet in the file. None if another connection was in the way."""
        busy, logged, copied = self._reader.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()
        return None if busy else int(logged - copied)

    def _pragma(self, name: str) -> int:
        return int(self._writer.execute(f"PRAGMA {name}").fetchone()[0])


def scrub(path: Path, patience: float) -> bool:
    """Clears all that was deleted before the call. False if readers held it up for `patience` seconds."""
    with ExitStack() as stack:
        file = stack.enter_context(path.open("r+b", buffering=0))  # closed last, for the sake of the locks
        # While a checkpoint waits for readers it holds off writers, so it must hardly wait.
        writer, reader = (
            stack.enter_context(closing(sqlite3.connect(path, timeout=seconds, isolation_level=None)))
            for seconds in (5, 0.003)
        )
        for connection in (writer, reader):
            connection.executescript(
                "PRAGMA synchronous=FULL; PRAGMA fullfsync=ON; PRAGMA wal_autocheckpoint=0"
            )
        scrubber = _Scrubber(path, file, writer, reader)
        return _retried(scrubber.clear_gaps, patience) and _retried(scrubber.empty_log, patience)


def _retried(attempt: Callable[[], bool], seconds: float) -> bool:
    deadline = time.monotonic() + seconds
    while not attempt():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.1)
    return True


if __name__ == "__main__":
    sys.exit(0 if scrub(Path(sys.argv[1]), float(sys.argv[2])) else BLOCKED)

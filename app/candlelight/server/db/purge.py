"""Removes from SQLite's files every trace of rows that were deleted.

PostgreSQL offers nothing of the kind; its own vacuum reuses the space.
"""

import glob
import logging
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import Connection

from candlelight.core.secrets import new_secret
from candlelight.server.db import scrub
from candlelight.server.db.database import Database

_DUE = "-purge-"
_in_background = threading.Lock()

log = logging.getLogger(__name__)


@contextmanager
def erasing(db: Database) -> Iterator[Connection]:
    """Like `db.write`, and then purges. If a long read still needs the old pages, that finishes later."""
    with db.write() as connection:
        yield connection
        if db.is_sqlite:
            # An empty file stands for the purge until it is done, so that the next start can finish it.
            # A purge that sees it needs the write lock, and so cannot come before this commit.
            Path(f"{db.url.database}{_DUE}{new_secret()}").touch()
    if not _purged(db, patience=1):
        finish_purge(db)


def finish_purge(db: Database) -> None:
    """Carries out, in the background, any purge that is due, such as one that a stop interrupted."""

    def keep_trying() -> None:
        with _in_background:
            while not _purged(db, patience=10):
                time.sleep(1)

    threading.Thread(target=keep_trying, daemon=True).start()


def _purged(db: Database, patience: float) -> bool:
    path = Path(str(db.url.database))
    if not db.is_sqlite or not (due := list(path.parent.glob(f"{glob.escape(path.name)}{_DUE}*"))):
        return True
    command = [sys.executable, "-P", "-m", scrub.__name__, str(path), str(patience)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        for marker in due:
            marker.unlink(missing_ok=True)
    elif done.returncode != scrub.BLOCKED:
        log.warning("Erased data are still in the database file. %s", done.stderr.strip().rpartition("\n")[2])
    return done.returncode == 0

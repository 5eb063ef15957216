"""Opens a database, and brings its tables to this release's format."""

import logging
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from sqlalchemy import Connection, event, inspect, text

from candlelight.core.assets import MIGRATIONS
from candlelight.core.errors import Conflict, Unavailable
from candlelight.core.settings import read_settings
from candlelight.server.db.database import LOCK_WAIT_SECONDS, Database

_MIGRATION_LOCK = 0x43414E444C45  # any number that no other program locks

log = logging.getLogger(__name__)


def open_database(url: str | None = None, *, create: bool = True) -> Database:
    """The database at `url`, or the one in the settings. Commands that only use data do not `create` one."""
    db = Database(url or read_settings().database_url, create=create)
    try:
        with db.read() as connection:
            current = _is_current(connection)
        if db.is_sqlite:
            _use_write_ahead_log(db)
        if not current:
            _upgrade(db)
    except BaseException:
        db.close()
        raise
    return db


def _is_current(connection: Connection) -> bool:
    """Read without Alembic, which takes longer to import than most commands take to run."""
    if not inspect(connection).has_table("alembic_version"):
        return False
    stored = connection.scalar(text("SELECT version_num FROM alembic_version"))
    known = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("*.py"))
    if stored not in known:
        raise Conflict(
            f"This database has format {stored}, from a newer Candlelight; this one reads up to {known[-1]}. "
            "Nothing was changed. Upgrade Candlelight."
        )
    if stored != known[-1]:
        log.warning(
            "Upgrading the data from format %s to %s. Earlier releases cannot open that.", stored, known[-1]
        )
    return bool(stored == known[-1])


def _use_write_ahead_log(db: Database) -> None:
    # The mode is kept in the file. Changing it fails at once, with no wait, if another process is doing so.
    deadline = time.monotonic() + LOCK_WAIT_SECONDS
    with closing(db.engine.raw_connection()) as connection:
        while True:
            try:
                connection.cursor().execute("PRAGMA journal_mode=WAL").close()
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise Unavailable(f"The database is not available: {error}") from error
                time.sleep(0.02)


@contextmanager
def _without_cascades(db: Database) -> Iterator[None]:
    """SQLite changes a constraint by copying the table and dropping it, which must not delete other rows."""

    def switch_off(connection: Any, record: Any, proxy: Any) -> None:
        if db.is_sqlite:  # before the transaction, within which this does nothing
            connection.execute("PRAGMA foreign_keys=OFF")

    event.listen(db.engine, "checkout", switch_off)
    try:
        yield
    finally:
        event.remove(db.engine, "checkout", switch_off)
        db.close()  # new connections have them on


def _upgrade(db: Database) -> None:
    from alembic import command
    from alembic.config import Config

    # One transaction under one lock: of two servers starting at once, the second finds the work done.
    with _without_cascades(db), db.write() as connection:
        if not db.is_sqlite:
            connection.exec_driver_sql("SET LOCAL lock_timeout = 0")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")

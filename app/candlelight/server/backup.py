"""A backup is an SQLite database, whichever kind it was taken from, so it restores into either."""

import shutil
from contextlib import closing
from pathlib import Path

from sqlalchemy import Connection, LargeBinary, Table, func, insert, inspect, select, text

from candlelight.core.errors import Conflict, InvalidInput, Unavailable
from candlelight.core.scratch import scratch_folder
from candlelight.server.db.bulk import insert_rows
from candlelight.server.db.database import Database
from candlelight.server.db.migrate import open_database
from candlelight.server.discovery import whole_schema


def back_up(db: Database, destination: Path) -> dict[str, int]:
    """One snapshot, taken while the server runs. The file appears whole or not at all."""
    if destination.exists():
        raise Conflict(f"{destination} exists. Choose another name: a backup never replaces a file.")
    with scratch_folder(destination.parent) as folder:
        draft = folder / "backup.db"
        with (
            closing(open_database(f"sqlite:///{draft}")) as copy,
            db.read() as source,
            copy.write() as target,
        ):
            counts = _copy(source, target)
        draft.replace(destination)
    return counts


def restore(backup: Path, db: Database) -> dict[str, int]:
    """Into an empty database only, in one transaction. A backup from an earlier release is migrated."""
    with scratch_folder() as folder:
        url = f"sqlite:///{shutil.copyfile(backup, folder / 'backup.db')}"
        _check(url, backup)
        with closing(open_database(url)) as copy, copy.read() as source, db.write() as target:
            for table in _tables():
                # A server that has merely started has written its address and a set-up link.
                if table.name in ("site", "tickets"):
                    target.execute(table.delete())
                elif target.execute(select(table).limit(1)).first():
                    raise Conflict(f"The database already holds {table.name}. Restore into a new, empty one.")
            return _copy(source, target)


def _check(url: str, backup: Path) -> None:
    try:
        with closing(Database(url)) as copy, copy.read() as connection:
            whole = connection.scalar(text("PRAGMA quick_check")) == "ok"
            if whole and inspect(connection).has_table("alembic_version"):
                return
    except Unavailable:
        pass
    raise InvalidInput(f"{backup} is not a Candlelight backup, or it is damaged.")


def _tables() -> list[Table]:
    return list(whole_schema().sorted_tables)


def _copy(source: Connection, target: Connection) -> dict[str, int]:
    counts = {}
    for table in _tables():
        holds_files = any(isinstance(column.type, LargeBinary) for column in table.columns)
        # In order of id, since a run may refer to an earlier one.
        rows = (
            select(table).order_by(*table.primary_key).execution_options(yield_per=1 if holds_files else 2000)
        )
        counts[table.name] = 0
        for part in source.execute(rows).mappings().partitions():
            if holds_files:
                target.execute(insert(table), [dict(row) for row in part])
            else:
                insert_rows(target, table, [dict(row) for row in part])
            counts[table.name] += len(part)
        if table.autoincrement_column is not None and counts[table.name] and target.dialect.name != "sqlite":
            column = table.autoincrement_column
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            target.execute(select(func.setval(sequence, func.max(column))))
    return counts

"""Writes many rows with one statement.

For many sets of parameters, psycopg sends a statement for each, and gives up the GIL for each. So PostgreSQL
gets the rows as one JSON array instead.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any

import orjson
from sqlalchemy import Connection, Table, Update, bindparam, insert, update

from candlelight.server.db.schema import JsonText

Rows = Sequence[dict[str, Any]]  # all with the same columns, which get no defaults from Python


def insert_rows(connection: Connection, table: Table, rows: Rows) -> None:
    """Adds `rows` to `table`."""
    if connection.dialect.name == "sqlite":
        connection.execute(insert(table), rows)
        return
    names = ", ".join(f'"{name}"' for name in rows[0])
    connection.exec_driver_sql(
        f"INSERT INTO {table.name} ({names}) "
        f"SELECT {names} FROM json_populate_recordset(NULL::{table.name}, %s::json)",
        (_as_json(connection, table, rows),),
    )


def update_rows(connection: Connection, table: Table, rows: dict[int, dict[str, Any]]) -> None:
    """Changes rows of `table`. `rows` has the new values by each row's `id`, all for the same columns."""
    if connection.dialect.name == "sqlite":
        connection.execute(_by_id(table), [{"row_id": key, **row} for key, row in rows.items()])
        return
    changes = ", ".join(f'"{name}" = new."{name}"' for name in next(iter(rows.values())))
    # The ids are given again, since the planner cannot see how few rows the JSON holds.
    connection.exec_driver_sql(
        f"UPDATE {table.name} AS old SET {changes} "
        f"FROM json_populate_recordset(NULL::{table.name}, %s::json) AS new "
        "WHERE old.id = new.id AND old.id = ANY(%s::bigint[])",
        (_as_json(connection, table, [{"id": key, **row} for key, row in rows.items()]), list(rows)),
    )


@cache
def _by_id(table: Table) -> Update:
    return update(table).where(table.c.id == bindparam("row_id"))


def _as_json(connection: Connection, table: Table, rows: Rows) -> str:
    encoded = [(name, kind) for name in rows[0] if isinstance(kind := table.c[name].type, JsonText)]
    stored = [
        row | {name: kind.process_bind_param(row[name], connection.dialect) for name, kind in encoded}
        for row in rows
    ]
    return orjson.dumps(stored, option=orjson.OPT_NON_STR_KEYS).decode()  # a column's name subclasses str

"""The real `candlelight worker`, and watching the analyses that it computes."""

import os
import subprocess
from contextlib import contextmanager

import psutil
from sqlalchemy import select, update

from candlelight.server.analyses.tables import analyses as records
from candlelight.server.db.schema import now
from support.server import COMMAND, wait_until


@contextmanager
def worker(db):
    environment = os.environ | {"CANDLELIGHT_DATABASE_URL": db.url.render_as_string(hide_password=False)}
    with psutil.Popen(
        [*COMMAND, "worker", "--exit-with-stdin"], env=environment, stdin=subprocess.PIPE
    ) as running:
        try:
            yield running
        finally:
            running.stdin.close()
            running.wait(60)


def record(db, analysis):
    with db.read() as connection:
        return connection.execute(select(records).filter_by(id=analysis.id)).one()


def wait_for(db, analysis, condition):
    return wait_until(lambda: condition(row := record(db, analysis)) and row, 200, "the analysis")


def under_way(row):
    return row.progress and row.progress["done"]


def wait_for_exit(processes):
    def gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(lambda: all(map(gone, processes)), what="the worker's processes to end")


def let_leases_lapse(db):
    """In place of waiting for that."""
    with db.write() as connection:
        connection.execute(update(records).values(lease_until=now()))

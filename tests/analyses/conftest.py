import io

import pytest

from candlelight.db.migrate import open_database
from candlelight.services import accounts, uploads
from support.dashboard import PASSWORD
from support.simulated_choices import as_frame, simulate


@pytest.fixture(scope="session")
def table():
    """A small CSV file of simulated choices."""
    return as_frame(simulate(1, 12, 20, experience=False, signs=(1,))).write_csv().encode()


@pytest.fixture
def sqlite(tmp_path):
    database = open_database(f"sqlite:///{tmp_path}/only.db")
    yield database
    database.close()


@pytest.fixture
def uploaded(table):
    """Gives a new account on a database, and the id of its upload."""

    def upload(db):
        actor = accounts.create(db, "owner@example.org", PASSWORD)
        return actor, uploads.store(db, actor, uploads.Incoming("choices.csv", io.BytesIO(table))).id

    return upload

"""A payment that was made due again remembers its batch, which Prolific may yet pay."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.add_column("ledger", sa.Column("released_from", sa.BigInteger().with_variant(sa.Integer(), "sqlite")))

"""The ledger, and the batches in which it is paid out."""

from sqlalchemy import BigInteger, Column, Text

from candlelight.db.schema import Moment, belongs_to, mentions, now, numbered, required

batches = numbered(
    "batches",
    belongs_to("studies", "study_id", index=True),
    required("route", Text),  # prolific or sheet
    required("currency", Text),
    required("created_at", Moment, default=now),
)

# An amount is never changed or deleted: a correction is a further row.
ledger = numbered(
    "ledger",
    belongs_to("studies", "study_id", index=True),
    mentions("runs", "run_id", index=True),  # NULL once the person has been erased
    required("kind", Text),  # fee, bonus or adjustment
    required("amount", BigInteger),  # in minor units
    required("currency", Text),
    required("route", Text),  # as for batches; or recruiter, for a fee that is paid on approval there
    required("note", Text, default=""),
    Column("key", Text),  # of an adjustment, so that sending it twice adds it once
    mentions("batches", "batch_id", index=True),
    required("created_at", Moment, default=now),
)

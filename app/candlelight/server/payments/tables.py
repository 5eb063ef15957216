"""The ledger, and the batches in which it is paid out."""

from sqlalchemy import BigInteger, Boolean, Column, Text

from candlelight.server.db.schema import Id, UtcDateTime, belongs_to, mentions, now, numbered, required

batches = numbered(
    "batches",
    belongs_to("studies", "study_id", index=True),
    required("route", Text),  # prolific or sheet
    required("currency", Text),
    required("created_at", UtcDateTime, default=now),
    required("prolific_study", Text, server_default=""),
    required("obstacle", Text, server_default=""),  # why people from Prolific are on a sheet
    required("amount", BigInteger, server_default="0"),  # as it was made: withdrawing it empties it
    Column("created_by", Text),  # an email address, as in the audit log
    required("state", Text, server_default="made"),  # a `BatchState`
    Column("marked_at", UtcDateTime),
    Column("marked_by", Text),
    # For a batch that is paid through Prolific's API:
    Column("bulk_bonus", Text),  # its id there
    Column("total", BigInteger),  # with Prolific's fees
    Column("sent_at", UtcDateTime),
    Column("answered", Boolean),  # whether Prolific said that it would pay
)

# An amount is never changed or deleted: a correction is a further row.
ledger = numbered(
    "ledger",
    belongs_to("studies", "study_id", index=True),
    mentions("runs", "run_id", index=True),  # NULL once the person has been erased
    required("kind", Text),  # fee, bonus or adjustment
    required("amount", BigInteger),  # in minor units
    required("currency", Text),
    # As for batches; recruiter, for a fee that is paid there; undecided, for a screen-out fee that may be.
    required("route", Text),
    required("note", Text, default=""),
    Column("key", Text),  # of an adjustment, so that sending it twice adds it once
    mentions("batches", "batch_id", index=True),
    Column("released_from", Id),  # the last batch that was sent with it, and that Prolific seemed not to pay
    required("created_at", UtcDateTime, default=now),
)

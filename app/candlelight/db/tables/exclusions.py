"""Standing rules by which finished runs are excluded from analysis."""

from sqlalchemy import Double, Text, UniqueConstraint

from candlelight.db.schema import belongs_to, numbered, required

exclusion_rules = numbered(
    "exclusion_rules",
    belongs_to("studies", "study_id"),
    required("measure", Text),
    required("threshold", Double),
    UniqueConstraint("study_id", "measure"),
)

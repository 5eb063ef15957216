"""Bots play every study file in the manual's pages on designs to its end."""

import re
from collections import Counter
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest

from candlelight import design
from candlelight.server.actors import OPERATOR
from candlelight.server.db.migrate import open_database
from candlelight.server.exports import datasets
from candlelight.server.exports import service as exports
from candlelight.server.participation import bots
from candlelight.server.studies import service as studies
from candlelight.server.studies.access import require

pytestmark = pytest.mark.slow

DOCS = Path(__file__).parents[2] / "docs"
PAGES = ("designs.md", "feedback.md")
SOURCES = {
    source.split()[1]: source
    for page in PAGES
    for source in re.findall(r"```yaml\n(slug:.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
}


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with closing(open_database(f"sqlite:///{tmp_path_factory.mktemp('designs')}/designs.db")) as db:
        yield db


@pytest.mark.parametrize("slug", SOURCES)
def test_bots_finish_every_arm_and_their_answers_are_read_back(slug, database, tmp_path):
    studies.open_source(database, OPERATOR, SOURCES[slug], {})
    arms, counts = design.load(SOURCES[slug]).arm_names, Counter()
    for seed in range(len(arms)):  # one by one, since a yoked person needs a donor who has finished
        counts.update(bots.fill(database, slug, 1, seed=seed).counts)
    assert (counts.pop("finished"), counts.pop("failed")) == (len(arms), 0)
    with database.read() as connection:
        study_id = require(connection, OPERATOR, slug, "viewer").id
    job = datasets.load(database, study_id, "test").job
    exports.save(database, OPERATOR, slug, "parquet", "test", tmp_path)
    assert sorted(pl.read_parquet(tmp_path / "participants.parquet")["arm"]) == sorted(arms)
    assert {name: len(pl.read_parquet(tmp_path / f"{name}.parquet")) for name in counts} == counts
    assert sum(map(len, job.tables)) == counts.total() - counts["draws"] > 0

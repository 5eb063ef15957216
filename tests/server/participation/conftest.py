import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from candlelight.design import Design
from candlelight.server.actors import OPERATOR
from candlelight.server.participation.bots import Bots, Tally, over_http
from candlelight.server.studies import passes
from support.runs import open_study, stored_answers
from support.server import wait_until

BLOCKS = (
    "[{type: feedback, problems: main, pick: 1, rounds: 12, total: true}, {type: sampling, problems: main}]"
)


class Load:
    """Waves of bots, which retry as browsers do, until told to finish."""

    def __init__(self, db, url, connect, wave):
        self.wave = wave
        open_study(db, trials=4, blocks=BLOCKS)
        granted = passes.for_bots(db, OPERATOR, "small")
        self.bots = Bots(
            Design.model_validate(granted.design), {"pass": granted.secret}, patience_seconds=120
        )
        self.connect, self.tally, self.finishing = connect or over_http(url, "small"), Tally(), False
        self.deadline = time.monotonic() + 900

    def run(self):
        while not self.finishing and time.monotonic() < self.deadline:
            asyncio.run(self.bots.play(self.connect, self.wave, self.tally))

    def wait_for_answers(self, more=30):
        counts = self.tally.counts
        target = counts["draws"] + counts["rounds"] + more
        wait_until(lambda: counts["draws"] + counts["rounds"] >= target, what="more answers")


@pytest.fixture
def under_load(scale):
    """Whatever the block does to the server, all bots must finish, and stored must equal acknowledged."""

    @contextmanager
    def running(db, url, connect=None):
        load = Load(db, url, connect, wave=scale(quick=5, full=20))
        with ThreadPoolExecutor(1) as thread:
            waves = thread.submit(load.run)
            try:
                load.wait_for_answers()
                yield load
                load.wait_for_answers()
            finally:
                load.finishing = True
            waves.result()
        assert load.tally.failures == []
        assert load.tally.counts["choices"] == 4 * load.tally.counts["finished"]
        assert load.tally.counts["rounds"] == 12 * load.tally.counts["finished"]
        counts = load.tally.counts
        choices = counts["choices"] + counts["rounds"]  # both are stored as the action `choose`
        assert stored_answers(db) == {"draws": counts["draws"], "choices": choices, "judgments": 0}

    return running

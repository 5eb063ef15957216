"""The analysis service: claims stored analyses, and watches over the processes that compute them."""

import logging
import time
from threading import Event, Thread

from candlelight.core.errors import Unavailable
from candlelight.server.child_process import ChildProcess
from candlelight.server.db.database import Database
from candlelight.server.jobs import claims
from candlelight.server.jobs.claims import Claim, Outcome
from candlelight.server.jobs.computation import NICENESS, analyse

log = logging.getLogger(__name__)

POLL_SECONDS = 0.25
RENEW_SECONDS = 1.0
RETRY_SECONDS = 2.0
IDLE_SECONDS = 300  # then a process is ended, which gives its memory back


def work(db: Database, stop: Event) -> None:
    """Until `stop` is set. Standing reports have their own lane, so no long analysis holds them up."""
    lanes = [Thread(target=QueueConsumer(db, stop, automatic).run) for automatic in (True, False)]
    for lane in lanes:
        lane.start()
    for lane in lanes:
        while lane.is_alive():  # wakes to run the handler of a signal that another thread received
            lane.join(POLL_SECONDS)


class QueueConsumer:
    """One analysis at a time."""

    def __init__(self, db: Database, stop: Event, automatic: bool) -> None:
        self.db, self.stop, self.automatic = db, stop, automatic
        self.process: ChildProcess | None = None

    def run(self) -> None:
        busy_at = time.monotonic()
        try:
            while not self.stop.is_set():
                try:
                    if claim := claims.claim(self.db, automatic=self.automatic):
                        self._see_through(claim)
                        busy_at = time.monotonic()
                    elif not self.stop.wait(POLL_SECONDS) and time.monotonic() > busy_at + IDLE_SECONDS:
                        self._end_process()
                except Unavailable as error:
                    log.warning("%s", error)
                    self.stop.wait(RETRY_SECONDS)
                except Exception:  # one analysis must not stop the service; its lease will run out
                    log.exception("An analysis could not be seen through")
                    self._end_process()
                    self.stop.wait(RETRY_SECONDS)
        finally:
            self._end_process()

    def _see_through(self, claim: Claim) -> None:
        started = time.monotonic()
        try:
            outcome = self._follow(claim)
        except (EOFError, OSError):
            log.warning("The process of analysis %d died", claim.id)
            outcome = None
        if outcome is None:
            self._end_process()
            claims.release(self.db, claim, counts=not self.stop.is_set())
            return
        self._store(claim, outcome)
        ending = "was interrupted" if outcome.interrupted else "failed" if outcome.error else "finished"
        log.info("Analysis %d %s after %.1f s", claim.id, ending, time.monotonic() - started)

    def _store(self, claim: Claim, outcome: Outcome) -> None:
        """Waits for a database that is away, since the work may have taken hours."""
        while True:
            try:
                return claims.finish(self.db, claim, outcome)
            except Unavailable as error:
                log.warning("Analysis %d waits to be stored. %s", claim.id, error)
                if self.stop.wait(RETRY_SECONDS):
                    raise

    def _follow(self, claim: Claim) -> Outcome | None:
        """None if the worker is stopping, or has lost the claim."""
        self.process = self.process or ChildProcess(self.db, NICENESS)
        self.process.call(analyse, claim.id)
        stage, renewed_at = None, time.monotonic()
        while not self.stop.is_set():
            message = self.process.receive(POLL_SECONDS)
            if isinstance(message, Outcome):
                return message
            stage = message or stage
            if time.monotonic() > renewed_at + RENEW_SECONDS:
                try:
                    if not claims.renew(self.db, claim, stage):
                        return None
                except Unavailable as error:  # the work goes on, since the database may be back in time
                    log.warning("%s", error)
                renewed_at = time.monotonic()
        return None

    def _end_process(self) -> None:
        if self.process:
            self.process.kill()
            self.process = None

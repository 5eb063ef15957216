"""Runs queued analyses without a worker."""

from candlelight.core.progress import silent
from candlelight.services import analysis_queue
from candlelight.services.analysis_process import compute


def work_off(db):
    """Computes every waiting analysis in this process, and says how many there were."""
    done = 0
    for automatic in (True, False):
        while claim := analysis_queue.claim(db, automatic=automatic):
            analysis_queue.finish(db, claim, compute(db, claim.id, silent))
            done += 1
    return done

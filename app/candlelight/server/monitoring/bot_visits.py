"""Sends bots through a study from the dashboard. They play in a child process, while the pages go on."""

import logging
from threading import Lock, Thread

from candlelight.core.errors import CandlelightError, Conflict
from candlelight.server.actors import Actor
from candlelight.server.child_process import ChildProcess, Send
from candlelight.server.db.database import Database
from candlelight.server.studies import passes

MOST_BOTS = 500
_AT_ONCE = 8  # so that each transaction is short, and real participants are not kept waiting
_NICENESS = 5

log = logging.getLogger(__name__)
_playing = Lock()


def send_bots(db: Database, actor: Actor, slug: str, participants: int) -> None:
    """Starts `participants` bots on the study's current version, and returns while they play."""
    secret = passes.for_bots(db, actor, slug).secret
    if not _playing.acquire(blocking=False):
        raise Conflict("Bots are still playing on this server. Send more once they have finished.")
    Thread(target=_supervise, args=(db, slug, participants, secret), daemon=True).start()


def _supervise(db: Database, slug: str, participants: int, secret: str) -> None:
    try:
        child = ChildProcess(db, _NICENESS)
        try:
            child.call(_play, slug, participants, secret)
            if failure := child.receive():
                log.warning("The bots of %s stopped. %s", slug, failure)
        finally:
            child.kill()
    finally:
        _playing.release()


def _play(db: Database, send: Send, slug: str, participants: int, secret: str) -> None:
    from candlelight.server.participation.bots import fill  # loads NumPy

    try:
        for done in range(0, participants, _AT_ONCE):
            if failures := fill(db, slug, min(_AT_ONCE, participants - done), secret=secret).failures:
                raise CandlelightError(failures[0])
    except CandlelightError as error:
        send(str(error))
    else:
        send("")

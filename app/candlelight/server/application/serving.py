"""Runs the web application under uvicorn, with the analysis service beside it."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from fastapi import FastAPI
from uvicorn.supervisors import Multiprocess

from candlelight.catalogue.registry import kinds
from candlelight.core.errors import CandlelightError
from candlelight.server.application.assembly import create_app
from candlelight.server.db.migrate import open_database
from candlelight.server.studies.site import base_url

_OPEN_FILES = 10_240  # the most that macOS grants
_LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "loggers": {"candlelight": {"level": "INFO"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
}

log = logging.getLogger(__name__)


def listen(host: str, port: int) -> tuple[socket.socket, str]:
    """The socket, and its address as a browser on this machine would write it."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise CandlelightError(f"Cannot listen on {host}, port {port}: {error}. Try --port.") from None
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    name = f"[{name}]" if ":" in name else name
    return listener, f"http://{name}:{listener.getsockname()[1]}"


def run(listener: socket.socket, workers: int = 1) -> None:
    """Returns after SIGINT or SIGTERM, once what was accepted has been answered."""
    _allow_many_connections()
    config = uvicorn.Config(
        f"{__name__}:application",
        factory=True,
        workers=workers,
        log_config=_LOGGING,
        access_log=False,  # it would hold IP addresses and recruiters' ids
        server_header=False,
        ws="none",
        timeout_keep_alive=75,  # longer than a proxy's or a pause between answers
        timeout_graceful_shutdown=20,
    )
    # uvicorn raises the signal again after stopping; the default action would skip the caller's clean-up.
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda number, frame: None)
    if workers == 1:
        uvicorn.Server(config).run([listener])
    else:
        Multiprocess(config, sockets=[listener]).run()


def _allow_many_connections() -> None:
    """Each participant keeps a socket open, and many systems start a process with room for 256 or 1,024."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def application() -> FastAPI:
    """What each server process runs."""
    if parent := multiprocessing.parent_process():

        def stop_with_parent() -> None:
            parent.join()  # an orphan would keep the port from the next server
            os.kill(os.getpid(), signal.SIGTERM)

        threading.Thread(target=stop_with_parent, daemon=True).start()
    db = open_database()
    app = create_app(db, base_url(db))
    kinds()  # or its imports would hold up participants when someone first looks at results
    gc.freeze()  # so that full collections do not pause to walk the libraries' objects
    gc.set_threshold(2_000, 4, 250)  # young collections of a few milliseconds, and full ones seldom
    return app


@contextmanager
def analysis_service() -> Iterator[None]:
    """Keeps one `candlelight worker` alive. It stops when its standard input closes, as on our death."""
    command = [sys.executable, "-m", "candlelight", "worker", "--exit-with-stdin"]
    stopping = threading.Event()

    def keep_alive() -> None:
        while not stopping.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
                while process.poll() is None and not stopping.wait(0.5):
                    pass
            if not stopping.wait(2):
                log.warning(
                    "The analysis service stopped with status %s. Starting it again.", process.returncode
                )

    keeper = threading.Thread(target=keep_alive, daemon=True)
    keeper.start()
    try:
        yield
    finally:
        stopping.set()
        keeper.join(timeout=10)

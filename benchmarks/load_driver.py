"""One light driver for both servers: each participant draws, waits for the outcome, and draws again."""

import asyncio
import gc
import html
import random
import re
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import httpx
import numpy as np
import orjson
import psutil
import websockets


class CandlelightParticipant:
    """The browser's calls on one kept-alive connection. Final choices are made, but not counted as draws."""

    def __init__(
        self, port: int, slug: str, query: dict[str, str], draws_per_trial: int = 20, skip: int = 0
    ) -> None:
        self.port, self.slug, self.query, self.draws_per_trial = port, slug, query, draws_per_trial
        self.skip = skip  # trials to hurry through before anything is measured
        self.sender = {"key": secrets.token_urlsafe(24), "page": secrets.token_urlsafe(9)}

    async def open(self) -> None:
        self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
        await self._post(f"/s/{self.slug}/join", {"query": self.query, "consent": True})

    async def warm_up(self) -> None:
        for kind in ("draw", "draw", "choose") * self.skip:
            await self._act(kind)

    async def get_ready(self) -> None:
        if self.reply["view"]["drawn"] == self.draws_per_trial:
            await self._act("choose")

    async def draw(self) -> None:
        await self._act("draw")

    async def close(self) -> None:
        self.writer.close()

    async def _act(self, kind: str) -> None:
        action = {"type": kind, "side": self.reply["view"]["drawn"] % 2}
        await self._post("/run/act", {"number": self.reply["next"], "action": action, "rt_ms": 640.5})

    async def _post(self, path: str, body: dict) -> None:
        content = orjson.dumps(self.sender | body)
        head = (
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
            f"Content-Length: {len(content)}\r\n\r\n"
        )
        self.writer.write(head.encode() + content)
        headers = await self.reader.readuntil(b"\r\n\r\n")
        answer = await self.reader.readexactly(int(re.search(rb"content-length: (\d+)", headers)[1]))
        if not headers.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{headers[:12]!r} {answer!r}")
        self.reply = orjson.loads(answer)


class OTreeParticipant:
    """Loads the page, then draws over its live socket. It never pays for a choice or another page."""

    def __init__(self, port: int, start_link: str) -> None:
        self.port, self.start_link, self.drawn = port, start_link, 0

    async def open(self) -> None:
        page = httpx.get(self.start_link, follow_redirects=True, verify=False, timeout=60).text
        path = html.unescape(re.search(r'data-socket-url="(/live[^"]+)"', page)[1])
        self.socket = await websockets.connect(f"ws://127.0.0.1:{self.port}{path}", proxy=None)

    async def warm_up(self) -> None:
        await self.draw()

    async def get_ready(self) -> None:
        pass

    async def draw(self) -> None:
        await self.socket.send(orjson.dumps({"side": self.drawn % 2, "rt_ms": 640.5}), text=True)
        self.drawn += 1
        if orjson.loads(await self.socket.recv())["live_method_payload"]["number"] != self.drawn:
            raise RuntimeError("oTree miscounted")

    async def close(self) -> None:
        await self.socket.close()


@dataclass
class Measurement:
    seconds: float = 0
    cpu_seconds: float = 0
    latencies: list[float] = field(default_factory=list)
    due_at: list[float] = field(default_factory=list)  # of each latency, by `time.perf_counter`
    errors: int = 0

    @property
    def draws_per_second(self) -> float:
        return len(self.latencies) / self.seconds

    @property
    def cpu_ms_per_draw(self) -> float:
        return 1000 * self.cpu_seconds / len(self.latencies)

    def latency_ms(self, percentile: float) -> float:
        return 1000 * float(np.percentile(self.latencies, percentile))

    def between(self, start: float, end: float) -> "Measurement":
        """The latencies of the clicks that were due between two readings of `time.perf_counter`."""
        clicks = zip(self.due_at, self.latencies, strict=True)
        return Measurement(end - start, latencies=[latency for at, latency in clicks if start <= at <= end])


async def drive(
    participants: list, seconds: float, processes: list[int], pause: float = 0, beside: Callable | None = None
) -> Measurement:
    """`processes` are the server and its database, whose CPU time is counted with that of its children.

    `beside` is called in a thread once the clicking has begun, and the clicking ends when it returns.
    """
    for participant in participants:
        await participant.open()
    await asyncio.gather(*(participant.warm_up() for participant in participants))
    watched = [psutil.Process(pid) for pid in processes]
    watched += [child for process in watched[1:] for child in process.children()]
    gc.freeze()  # or the driver's own collections would be measured as latency
    result, cpu_before, started = Measurement(), _cpu_seconds(watched), time.perf_counter()
    other_work = beside and asyncio.create_task(asyncio.to_thread(beside))

    async def click(participant) -> None:
        due = started + random.uniform(0, pause)
        while max(due, time.perf_counter()) < started + seconds and not (other_work and other_work.done()):
            await participant.get_ready()
            if pause:
                await asyncio.sleep(due - time.perf_counter())
            # From when the click was due, so that a stall counts against every click that it delays.
            sent = due if pause else time.perf_counter()
            await participant.draw()
            result.latencies.append(time.perf_counter() - sent)
            result.due_at.append(sent)
            due += pause

    outcomes = await asyncio.gather(*map(click, participants), return_exceptions=True)
    result.seconds = time.perf_counter() - started
    result.cpu_seconds = sum(after - cpu_before[pid] for pid, after in _cpu_seconds(watched).items())
    result.errors = sum(outcome is not None for outcome in outcomes)
    if other_work:
        await other_work
    await asyncio.gather(*(participant.close() for participant in participants))
    return result


def _cpu_seconds(processes: list[psutil.Process]) -> dict[int, float]:
    return {process.pid: sum(process.cpu_times()[:2]) for process in processes if process.is_running()}

"""Simulated participants. They speak the browser's protocol, over HTTP or straight to a writer."""

import asyncio
import random
import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field
from math import inf
from typing import Literal

import httpx
import orjson

from candlelight.core.errors import CandlelightError, Unavailable
from candlelight.core.secrets import new_secret
from candlelight.design import Design
from candlelight.server.actors import OPERATOR
from candlelight.server.db.database import Database
from candlelight.server.db.writer import Writer
from candlelight.server.participation import engine, protocol
from candlelight.server.participation.admission import resolve_link
from candlelight.server.studies import passes
from candlelight.simulation.crowd import Person
from candlelight.simulation.people import People
from candlelight.tasks import load_step
from candlelight.tasks.base import COUNTED, Json

# Takes the call ("join" or "act") and its body. Raises `Unavailable` where the same body may be sent again.
Send = Callable[[str, Json], Awaitable[Json]]
Connect = Callable[[], AbstractAsyncContextManager[Send]]


@dataclass
class Tally:
    """How the runs ended, and the acknowledged answers in analysed trials."""

    counts: Counter[str] = field(
        default_factory=lambda: Counter(dict.fromkeys(("finished", "failed", *COUNTED.values()), 0))
    )
    failures: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Bots:
    design: Design
    query: dict[str, str]
    seed: int | None = None
    think_seconds: float = 0
    patience_seconds: float = 60  # of retrying one message
    inattentive: float = 0  # shares of the bots
    drop_out: float = 0

    async def play(self, connect: Connect, participants: int, tally: Tally | None = None) -> Tally:
        """All at once."""
        total = tally or Tally()
        seeds = random.Random(self.seed)
        people = self.design.people.model_copy(
            update={"inattentive": self.inattentive, "drop_out": self.drop_out, "timeouts": self.inattentive}
        )

        async def one(seed: int) -> None:
            try:
                async with connect() as send:
                    outcome = await self._take_part(send, people, seed, total)
            except CandlelightError as error:
                outcome = "failed"
                total.failures.append(str(error))
            total.counts[outcome] += 1

        await asyncio.gather(*(one(seeds.getrandbits(63)) for _ in range(participants)))
        return total

    async def _take_part(self, send: Send, people: People, seed: int, tally: Tally) -> str:
        sender = {"key": new_secret(), "page": new_secret()}
        query = self.query | {"person": str(seed)}
        reply = await self._insist(send, "join", {**sender, "query": query, "consent": True})
        # In a follow-up, the server says which bot of the earlier study this is.
        known = reply.get("person") or ""
        person = Person(people, int(known) if known.isdecimal() else seed)
        if self.design.follow_up:
            person.come_back(f"{self.design.slug}/{seed}")
        plan = reply.get("plan", ())
        for position, stored in enumerate(plan):
            if reply["kind"] == "ending":
                break
            if position + 1 > person.leaves_at * len(plan):
                return "dropped_out"
            step = load_step(stored)
            actions = step.play(person, reply["view"])
            action = next(actions, None)
            while action is not None:
                if self.think_seconds:
                    await asyncio.sleep(self.think_seconds * random.uniform(0.5, 1.5))
                # Under a time limit they hurry, so that only those who mean to are late.
                rt_ms = min(person.response_ms(action["type"]), reply["view"].get("time_left_ms", inf) / 2)
                timed = {"number": reply["next"], "action": action, "rt_ms": rt_ms}
                reply = await self._insist(send, "act", sender | timed)
                if step.analysed and (name := step.counted_as(action, reply["position"] != position)):
                    tally.counts[name] += 1
                try:
                    action = actions.send(reply["view"])
                except StopIteration:
                    action = None
        if reply["kind"] != "ending":
            raise CandlelightError("The plan was played, but the run has not ended.")
        ending: str = reply["view"]["ending"]
        return "finished" if ending == "done" else ending

    async def _insist(self, send: Send, call: str, body: Json) -> Json:
        deadline, pause = time.monotonic() + self.patience_seconds, 0.1
        while True:
            try:
                return await send(call, body)
            except Unavailable:
                if time.monotonic() > deadline:
                    raise
            await asyncio.sleep(pause * random.uniform(0.5, 1.5))
            pause = min(2 * pause, 2)


def over_http(base_url: str, slug: str) -> Connect:
    """Connects bots to the study `slug` on the server at `base_url`."""
    addresses = {"join": httpx.URL(f"{base_url}/s/{slug}/join"), "act": httpx.URL(f"{base_url}/run/act")}
    certificates = httpx.create_ssl_context()  # slow to make, so shared

    @asynccontextmanager
    async def connect() -> AsyncIterator[Send]:
        # A client each: one pool of many connections spends its time searching itself.
        async with httpx.AsyncClient(verify=certificates, timeout=30) as client:

            async def send(call: str, body: Json) -> Json:
                try:
                    response = await client.post(addresses[call], json=body)
                except httpx.TransportError as error:
                    raise Unavailable(f"No answer from {base_url}: {error!r}") from error
                return read_response(response)

            yield send

    return connect


def read_response(response: httpx.Response) -> Json:
    """The reply's JSON. Raises `Unavailable` where trying again may help."""
    if not response.is_success:
        cause = f"The server answered {response.status_code}: {response.text[:300]}"
        passing = response.status_code in (429, 502, 503, 504)
        raise Unavailable(cause) if passing else CandlelightError(cause)
    try:
        body: Json = orjson.loads(response.content)
    except orjson.JSONDecodeError:
        raise CandlelightError("The answer is not from a Candlelight server. Check the link.") from None
    return body


def fill(
    db: Database,
    slug: str,
    participants: int,
    kind: Literal["bot", "real"] = "bot",
    seed: int | None = None,
    secret: str | None = None,
) -> Tally:
    """Plays runs through the engine with no server. Tests use `real` to stand in for people.

    `secret` is that of a pass for bots, if one has been issued already.
    """
    query = {"pass": secret or passes.for_bots(db, OPERATOR, slug).secret} if kind == "bot" else {}
    with db.read() as connection:
        bots = Bots(resolve_link(connection, slug, query).design, query, seed)
    writer = Writer(db, engine.apply)

    async def send(call: str, body: Json) -> Json:
        joining = call == "join"
        request = (
            protocol.Arrival(slug, protocol.Join(**body), vouched=True) if joining else protocol.Act(**body)
        )
        return (await writer.submit(request)).body

    @asynccontextmanager
    async def connect() -> AsyncIterator[Send]:
        yield send

    async def play() -> Tally:
        try:
            return await bots.play(connect, participants)
        finally:
            await writer.close()

    return asyncio.run(play())

import asyncio
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, closing

import httpx
import pytest
import uvicorn

from candlelight.core.secrets import new_secret
from candlelight.server.application.assembly import create_app
from candlelight.server.application.serving import listen
from candlelight.server.db.migrate import open_database
from candlelight.server.db.writer import Writer
from candlelight.server.participation import engine
from candlelight.server.participation.bots import over_http
from support.runs import open_study
from support.server import Server, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def two_servers(database_url, tmp_path):
    """Started at once on an empty database, so both try to migrate it."""
    servers = [Server(database_url, tmp_path) for _ in range(2)]
    with ExitStack() as stack:
        for server in servers:
            stack.callback(server.start(wait=False).kill)
        yield [server.wait() for server in servers]


@pytest.mark.full("sqlite")
def test_every_message_sent_twice_at_once_to_two_servers(two_servers, database_url, under_load):
    @asynccontextmanager
    async def connect():
        first, second = (over_http(server.url, "small")() for server in two_servers)
        async with first as send_first, second as send_second:

            async def send_twice(call, body):
                replies = await asyncio.gather(send_first(call, body), send_second(call, body))
                assert replies[0] == replies[1]
                return replies[0]

            yield send_twice

    with closing(open_database(database_url)) as db, under_load(db, None, connect):
        pass


def test_a_race_for_the_last_place(two_servers, database_url, scale):
    async def rush():
        async with httpx.AsyncClient(timeout=30) as client:
            joins = (
                client.post(
                    f"{server.url}/s/small/join",
                    json={"key": new_secret(), "page": new_secret(), "consent": True},
                )
                for server in two_servers * 8
            )
            return Counter(reply.json()["view"].get("ending") for reply in await asyncio.gather(*joins))

    with closing(open_database(database_url)) as db:
        for quota in range(1, scale(6, 50)):
            open_study(db, f"quota: {quota}")
            assert asyncio.run(rush()) == {None: 1, "full": 15}


@pytest.mark.full("postgresql")
def test_overload_gets_503_with_retry_after(db, under_load):
    listener, address = listen("127.0.0.1", 0)
    app, refusals = create_app(db, address), []
    app.state.writer = Writer(db, engine.apply, limit=2)

    async def observed(scope, receive, send):
        async def note(message):
            if message.get("status") == 503:
                refusals.append(dict(message["headers"]))
            await send(message)

        await app(scope, receive, note)

    server = uvicorn.Server(uvicorn.Config(observed, log_level="error"))
    with ThreadPoolExecutor(1) as thread:
        thread.submit(server.run, [listener])
        try:
            with under_load(db, address):
                wait_until(lambda: refusals, what="a 503")
        finally:
            server.should_exit = True
    assert {headers[b"retry-after"] for headers in refusals} == {b"1"}

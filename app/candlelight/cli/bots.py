"""`candlelight bots`."""

import re
from typing import TYPE_CHECKING, Annotated

import typer

from candlelight.cli.database import as_operator
from candlelight.cli.output import AsJson, print_json
from candlelight.core.errors import CandlelightError, InvalidInput, NotFound

if TYPE_CHECKING:
    from candlelight.server.studies.passes import BotPass


def register(app: typer.Typer) -> None:
    app.command()(bots)


def bots(
    link: Annotated[str, typer.Argument(help="The study's link.")],
    participants: Annotated[int, typer.Option(min=1, max=5000, help="How many, all at once.")] = 10,
    token: Annotated[
        str | None, typer.Option(envvar="CANDLELIGHT_TOKEN", help="An API token, for a remote server.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes the people. The server still draws.")] = None,
    think: Annotated[float, typer.Option(min=0, help="Mean seconds before each action.")] = 0,
    patience: Annotated[float, typer.Option(min=0, help="Seconds to retry before giving up.")] = 60,
    inattentive: Annotated[float, typer.Option(min=0, max=1, help="The share that fails quizzes.")] = 0,
    drop_out: Annotated[float, typer.Option(min=0, max=1, help="The share that leaves midway.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Send simulated participants through a study. Their runs are test runs."""
    import asyncio

    from candlelight.design import Design
    from candlelight.server.participation.bots import Bots, over_http

    parts = re.fullmatch(r"(https?://[^?#\s]+)/s/([\w-]+)/?([?#].*)?", link.strip())
    if parts is None:
        raise InvalidInput("A study's link looks like http://127.0.0.1:8000/s/gap.")
    base_url, slug = parts[1], parts[2]
    granted = _pass_by_token(base_url, slug, token) if token else _pass_by_database(slug)
    design = Design.model_validate(granted.design)
    crowd = Bots(design, {"pass": granted.secret}, seed, think, patience, inattentive, drop_out)
    tally = asyncio.run(crowd.play(over_http(base_url, slug), participants))
    if as_json:
        print_json(tally.counts)
    else:
        print("Simulated participants: " + ", ".join(f"{n:,} {name}" for name, n in tally.counts.items()))
    if tally.failures:
        raise CandlelightError(f"{len(tally.failures)} of {participants} bots failed. {tally.failures[0]}")


def _pass_by_token(base_url: str, slug: str, token: str) -> "BotPass":
    import httpx

    from candlelight.server.participation.bots import read_response
    from candlelight.server.studies.passes import BotPass

    try:
        response = httpx.post(
            f"{base_url}/api/v1/studies/{slug}/bot-passes",
            headers={"Authorization": f"Bearer {token}"},
            timeout=30,
        )
    except (httpx.TransportError, httpx.InvalidURL) as error:
        raise CandlelightError(f"No answer from {base_url}: {type(error).__name__}.") from None
    return BotPass(**read_response(response))


def _pass_by_database(slug: str) -> "BotPass":
    from candlelight.server.studies.passes import for_bots

    try:
        return for_bots(*as_operator(), slug)
    except NotFound as error:
        raise NotFound(
            f"{error} Set CANDLELIGHT_DATABASE_URL to the server's database, or give --token."
        ) from None

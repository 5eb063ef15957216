from collections import Counter
from contextlib import closing

import httpx
import pytest
from fastapi.testclient import TestClient
from sqlalchemy import select

from candlelight import design
from candlelight.core.secrets import new_secret
from candlelight.server.accounts import service as accounts
from candlelight.server.accounts import tokens
from candlelight.server.application.assembly import create_app
from candlelight.server.db.migrate import open_database
from candlelight.server.participation import routes
from candlelight.server.runs.tables import runs
from support.runs import DRAW_LEFT, open_study, stored_answers, study
from support.server import Server

pytestmark = pytest.mark.slow


@pytest.fixture
def client(tmp_path):
    with closing(open_database(f"sqlite:///{tmp_path}/http.db")) as db:
        open_study(db)
        with TestClient(create_app(db, "https://testserver")) as running:
            yield running


def newcomer(**more):
    return {"key": new_secret(), "page": new_secret(), "consent": True} | more


@pytest.mark.full("sqlite")
def test_96_bots_at_once_fill_the_candlelight_cells_exactly(db, database_url, tmp_path):
    with Server(database_url, tmp_path, "--workers", "2") as server:
        link = server.open_study(design.templates()["candlelight"])
        counts = server.json("bots", link, "--participants", 96)
    assert counts == {"finished": 96, "failed": 0, "draws": 0, "choices": 0, "judgments": 64 * 12 + 32 * 6}
    assert stored_answers(db).items() <= counts.items()
    with db.read() as connection:
        assert sorted(Counter(connection.scalars(select(runs.c.cell))).values()) == [16, 16, 32, 32]


def test_bots_need_the_database_or_a_token(server, tmp_path):
    link = server.open_study(study())
    with closing(open_database(server.database_url)) as db:
        token = tokens.issue(
            db, accounts.create(db, "a@example.org", new_secret(), admin=True), "bots"
        ).secret
    server.environment["CANDLELIGHT_DATABASE_URL"] = f"sqlite:///{tmp_path}/elsewhere.db"
    refused = server.command("bots", link, check=False)
    assert refused.returncode == 1
    assert "--token" in refused.stderr
    assert not (tmp_path / "elsewhere.db").exists()
    assert "401" in server.command("bots", link, "--token", "wrong", check=False).stderr
    assert server.json("bots", link, "--participants", 3, "--token", token)["finished"] == 3


def test_the_log_holds_no_secret_and_no_address(server):
    link = server.open_study(study())
    person = newcomer(query={"PROLIFIC_PID": "planted-id"})
    with httpx.Client(headers={"X-Forwarded-For": "203.0.113.9"}) as client:
        client.get(f"{link}?pass=planted-pass")
        client.get(f"{server.url}/nowhere/planted-path")
        client.post(f"{link}/join", json=person)
        client.post(f"{server.url}/run/act", json=person)
    server.stop()
    log = server.log.read_text()
    assert "POST /s/{slug}/join 200" in log
    assert "POST /run/act 422" in log
    assert not [text for text in ("planted", person["key"], "203.0.113.9") if text in log]


def test_a_get_takes_no_place_and_sets_no_cookie(client):
    response = client.get("/s/small")
    assert response.status_code == 200
    assert "set-cookie" not in response.headers
    assert response.headers["referrer-policy"] == "no-referrer"
    assert "default-src 'self'" in response.headers["content-security-policy"]
    assert "unsafe" not in response.headers["content-security-policy"]
    with client.app.state.db.read() as connection:
        assert connection.execute(select(runs)).all() == []


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 422, "Invalid JSON"),
        (b'{"key": "short"}', 422, "key"),
        (b'{"action": ' + b"[" * 5000, 422, "recursion limit"),
        (b" " * 70_000, 413, "65,536 bytes"),
        (iter([b" " * 40_000] * 2), 413, "65,536 bytes"),
    ],
    ids=["broken", "short key", "deep", "large", "large with no length"],
)
def test_bad_messages_are_refused_with_their_cause(client, body, status, cause):
    response = client.post("/run/act", content=body)
    assert (response.status_code, cause in response.json()["detail"]) == (status, True)


def test_a_response_time_must_be_a_duration(client):
    person = newcomer()
    client.post("/s/small/join", json=person)
    message = {"key": person["key"], "page": person["page"], "number": 1, "action": DRAW_LEFT}
    assert "rt_ms" in client.post("/run/act", json=message | {"rt_ms": -1}).json()["detail"]
    assert client.post("/run/act", json=message | {"rt_ms": 1}).json()["next"] == 2


def test_a_flood_of_joins_from_one_address_is_slowed_but_a_lab_is_not(client):
    routes._joins.storage.reset()
    statuses = [client.post("/s/small/join", json=newcomer(consent=False)) for _ in range(601)]
    assert [response.status_code for response in statuses] == [200] * 600 + [429]
    assert statuses[-1].headers["retry-after"]
    assert client.post("/s/small/join", json=newcomer(query={"link": "x"})).json()["code"] == "link_invalid"
    routes._joins.storage.reset()

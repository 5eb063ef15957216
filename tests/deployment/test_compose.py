"""No container is started: the file is validated, and its commands run as plain processes."""

import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx
import pytest
from ruamel.yaml import YAML

from candlelight import design
from candlelight.server.actors import OPERATOR
from candlelight.server.db.migrate import open_database
from candlelight.server.participation import bots
from candlelight.server.studies import service as studies
from support import needs
from support.dashboard import Experimenter
from support.server import free_port, wait_until

FILE = Path(__file__).parents[2] / "docker-compose.yml"
SERVICES = YAML(typ="safe").load(FILE)["services"]


@pytest.mark.parametrize(("password", "valid"), [("long and random", True), ("", False)])
def test_the_file_is_valid_and_has_no_default_secret(password, valid):
    command = [
        needs.program("docker-compose"),
        "-f",
        FILE,
        "--profile",
        "https",
        "--profile",
        "cluster",
        "config",
    ]
    done = subprocess.run(
        command, env=os.environ | {"POSTGRES_PASSWORD": password}, capture_output=True, text=True
    )
    assert (done.returncode == 0) == valid, done.stderr


def test_only_the_proxy_is_open_to_other_machines():
    published = {name: service["ports"] for name, service in SERVICES.items() if "ports" in service}
    assert published == {"web": ["127.0.0.1:8000:8000"], "proxy": ["80:80", "443:443"]}
    assert {name for name, service in SERVICES.items() if service["networks"] != ["inside"]} == {
        "web",
        "proxy",
    }


def test_the_key_is_kept_in_a_volume_of_its_own():
    folder = str(Path(SERVICES["web"]["environment"]["CANDLELIGHT_KEY_FILE"]).parent)
    mounts = [
        (name, *volume.split(":")) for name, each in SERVICES.items() for volume in each.get("volumes", ())
    ]
    [volume] = [volume for name, volume, path, *_ in mounts if (name, path) == ("web", folder)]
    assert [mount for mount in mounts if mount[1] == volume] == [("web", volume, folder)]
    image = FILE.with_name("Dockerfile").read_text(encoding="utf-8")
    # Backups are made in the working folder. A new volume takes its owner from the image's folder.
    assert not Path(folder).is_relative_to(re.search(r"WORKDIR (\S+)", image)[1])
    assert re.search(rf"install -d -o candlelight .*{folder}\b", image)


def test_the_services_commands_work_together(postgres, tmp_path):
    url, web, scheduler = postgres.new_database(), free_port(), free_port()
    here = {
        "0.0.0.0": "127.0.0.1",
        "//scheduler": "//127.0.0.1",
        "8000": str(web),
        "8786": str(scheduler),
        "auto": "1",
    }
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "CANDLELIGHT_DATABASE_URL": url,
        "CANDLELIGHT_CLUSTER": f"tcp://127.0.0.1:{scheduler}",
    }

    def on_loopback(command):
        for there, local in here.items():
            command = [word.replace(there, local) for word in command]
        return command + (["--host", "127.0.0.1"] if command[0] == "dask" else [])

    def healthy(service):
        check = on_loopback(service["healthcheck"]["test"][1:])
        return subprocess.run(check, env=environment, capture_output=True).returncode == 0

    with ExitStack() as stack:
        for name in ("web", "scheduler", "cluster-worker", "worker"):
            command = on_loopback(SERVICES[name]["command"])
            process = stack.enter_context(
                subprocess.Popen(command, env=environment, cwd=tmp_path, start_new_session=True)
            )
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
        for name in ("web", "scheduler", "worker"):
            wait_until(lambda name=name: healthy(SERVICES[name]), what=name)

        db = stack.enter_context(closing(open_database(url)))
        api = Experimenter(f"http://127.0.0.1:{web}", db, admin=True).api
        studies.open_source(db, OPERATOR, design.templates()["gap"].replace("count: 48", "count: 12"), {})
        bots.fill(db, "gap", 24, seed=1)
        asked = {"kind": "bootstrap", "settings": {"mode": "description", "replicates": 100}}
        analysis = api.post("/studies/gap/analyses", json=asked).raise_for_status().json()

        def finished():
            state = api.get(f"/analyses/{analysis['id']}").json()
            return state if state["status"] not in ("queued", "running") else None

        assert wait_until(finished, 120, "the analysis")["status"] == "done"


def test_the_proxy_logs_no_visitor_when_the_web_service_is_down(tmp_path):
    port, nothing = free_port(), free_port()
    assert "./Caddyfile:/etc/caddy/Caddyfile:ro" in SERVICES["proxy"]["volumes"]
    shipped = FILE.with_name("Caddyfile").read_text(encoding="utf-8")
    shipped = shipped.replace("reverse_proxy web:8000", f"bind 127.0.0.1\nreverse_proxy 127.0.0.1:{nothing}")
    address = f"http://127.0.0.1:{port}"
    folders = dict.fromkeys(("HOME", "XDG_DATA_HOME", "XDG_CONFIG_HOME"), str(tmp_path))

    def status():
        with suppress(httpx.TransportError):
            return httpx.get(f"{address}/s/study?PROLIFIC_PID=planted").status_code

    def log_with(configuration):
        (tmp_path / "Caddyfile").write_text(configuration, encoding="utf-8")
        with subprocess.Popen(
            [needs.program("caddy"), "run"],
            cwd=tmp_path,
            env=os.environ | folders | {"CANDLELIGHT_DOMAIN": address},
            stderr=subprocess.PIPE,
            text=True,
        ) as caddy:
            try:
                assert wait_until(status, what="Caddy") == 502
            finally:
                caddy.terminate()
            return caddy.stderr.read()

    assert "planted" in log_with(re.sub(r"include .*", "", shipped))
    log = log_with(shipped)
    assert "planted" not in log and "127.0.0.1" not in log

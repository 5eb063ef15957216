import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from sqlalchemy import make_url

from candlelight.core import executors
from support import needs
from support.one_core import PicklingThread
from support.postgres import Postgres, find_programs
from support.server import Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# A developer's own installation must never be what a test acts on.
for name in [name for name in os.environ if name.startswith("CANDLELIGHT_")]:
    del os.environ[name]
# The tests start hundreds of processes. None should compile the package again, or compete with idle threads.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
os.environ.update(executors.ONE_THREAD)
gc.set_threshold(50_000)  # as the command does
# The cores are busy with other tests, so an analysis starts processes only under the fixture `all_cores`.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
PROCESSES, executors._local, executors.Pool.is_parallel = executors._local, PicklingThread, True
os.environ["CANDLELIGHT_PROLIFIC_URL"] = "http://127.0.0.1:0"  # no such port: tests never reach Prolific


def pytest_addoption(parser):
    parser.addoption("--full", action="store_true", help="run fault and simulation tests at full counts")
    parser.addoption("--real-data", type=Path, help="a folder with the published data sets and expected.json")


# A test that uses one of these fixtures, directly or through another, gets the marker.
MARKED_FIXTURES = {
    "browser": {"browser"},
    "postgres": {"postgres"},
    "slow": {"scale", "real_data", "server", "under_load"},
}


def _only_in_full(item):
    """`full("postgresql")` marks only those cases of a test that have this in their id."""
    marker = item.get_closest_marker("full")
    case = item.name.partition("[")[2]
    return marker is not None and any(word in case for word in marker.args or [""])


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(config, items):
    if not config.getoption("--full"):
        config.hook.pytest_deselected(items=list(filter(_only_in_full, items)))
        items[:] = [item for item in items if not _only_in_full(item)]
    for item in items:
        for marker, fixtures in MARKED_FIXTURES.items():
            if fixtures.intersection(item.fixturenames):
                item.add_marker(marker)
        if config.getoption("--full"):
            item.add_marker(pytest.mark.timeout(3 * 3600))  # the calibration takes about half of that


@pytest.fixture(scope="session")
def scale(request):
    return lambda quick, full: full if request.config.getoption("--full") else quick


@pytest.fixture(scope="session")
def real_data(request):
    folder = request.config.getoption("--real-data") or request.config.rootpath.parent / "shared" / "data"
    if not (folder / "expected.json").exists():
        pytest.skip("the published data sets are not part of the project; give --real-data=FOLDER")
    return folder


@pytest.fixture(scope="session")
def postgres():
    with Postgres(find_programs() or needs.missing("PostgreSQL")) as server:
        yield server


@pytest.fixture
def all_cores(monkeypatch):
    """Long work is spread over processes, as it is for users."""
    monkeypatch.delenv("LOKY_MAX_CPU_COUNT")
    monkeypatch.setattr(executors, "_local", PROCESSES)


def _migrated(url):
    from candlelight.server.db.migrate import open_database

    open_database(url).close()
    return make_url(url).database


@pytest.fixture(scope="session")
def new_sqlite(tmp_path_factory):
    """Makes a database with empty tables at a path, and gives its URL. Copying is quicker than migrating."""
    template = _migrated(f"sqlite:///{tmp_path_factory.mktemp('template')}/empty.db")
    return lambda path: f"sqlite:///{shutil.copy(template, path)}"


@pytest.fixture(scope="session")
def postgres_template(postgres):
    return _migrated(postgres.new_database())


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.postgres)])
def database_url(request, tmp_path):
    """An empty database of each kind. It has its tables only if the test also takes `db`."""
    with_tables, fixture = "db" in request.fixturenames, request.getfixturevalue
    if request.param == "sqlite":
        return fixture("new_sqlite")(tmp_path / "test.db") if with_tables else f"sqlite:///{tmp_path}/test.db"
    return fixture("postgres").new_database(fixture("postgres_template") if with_tables else "template1")


@pytest.fixture
def db(database_url):
    from candlelight.server.db.migrate import open_database

    database = open_database(database_url)
    yield database
    database.close()


@pytest.fixture
def server(tmp_path, new_sqlite):
    """On SQLite, with no analysis service. Make a `Server` for anything else."""
    with Server(new_sqlite(tmp_path / "server.db"), tmp_path) as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    """Per module, since Playwright's event loop keeps `asyncio.run` out of the thread while it lives."""
    from playwright.sync_api import Locator, sync_playwright

    def click_and_load(locator, _click=Locator.click, **options):
        """Playwright would go on typing into the next page before it is shown, which no person can."""
        _click(locator, **options)
        # Module scripts have run by then. A download that starts before "load" cancels that event.
        locator.page.wait_for_load_state("domcontentloaded")

    # The headless shell is Chromium without its windows, and opens a page in a quarter of the time.
    executable = os.environ.get("CHROMIUM") or needs.program(
        "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    )
    with sync_playwright() as playwright, pytest.MonkeyPatch.context() as patch:
        patch.setattr(Locator, "click", click_and_load)
        chromium = playwright.chromium.launch(executable_path=executable, args=["--disable-quic"])
        yield chromium
        chromium.close()


@pytest.fixture
def page(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()

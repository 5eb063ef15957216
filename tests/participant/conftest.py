import pytest

from support.lab import Lab
from support.server import Server


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with Server(f"sqlite:///{folder}/lab.db", folder) as server:
        running = Lab(server)
        yield running
        running.db.close()


@pytest.fixture
def new_page(browser):
    """Makes pages in browsers of their own. A script's error or a breach of the CSP fails the test."""
    contexts, faults = [], []

    def make(**options):
        context = browser.new_context(**options)
        context.on("weberror", lambda fault: faults.append(str(fault.error)))
        context.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        contexts.append(context)
        return context.new_page()

    yield make
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(new_page):
    return new_page()

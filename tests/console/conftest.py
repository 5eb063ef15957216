import pytest

from candlelight.db.migrate import open_database
from candlelight.web.app import create_app
from support.dashboard import Experimenter


@pytest.fixture(scope="module")
def shared_db(tmp_path_factory):
    """For a module's tests together, since an application takes a second to answer its first request."""
    database = open_database(f"sqlite:///{tmp_path_factory.mktemp('console')}/shared.db")
    yield database
    database.close()


@pytest.fixture(scope="module")
def app(shared_db):
    return create_app(shared_db, "http://testserver")


@pytest.fixture(scope="module")
def owner(app, shared_db):
    return Experimenter(app, shared_db, admin=True)


@pytest.fixture
def study(owner, request):
    """The address of a new draft of `gap`, in the dashboard and in the API."""
    slug = f"study-{len(owner.api.get('/studies').json()) + 1}-{request.node.location[1]}"
    assert owner.api.post("/studies", json={"template": "gap", "slug": slug}).status_code == 201
    return f"/studies/{slug}"

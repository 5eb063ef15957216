"""Requests generated from the OpenAPI document, valid and not, get no server error."""

from collections import Counter
from copy import copy

import pytest
import requests
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import GenerationMode

from support.populated import populate
from support.server import Server

pytestmark = pytest.mark.slow

# After these, other routes would have nothing left to act on.
LAST = ("DELETE", "/state/")


@pytest.fixture(scope="module")
def cases(app, scale):
    """Made once, and sent to each database."""
    made = []
    document = app.openapi()
    for found in schemathesis.openapi.from_dict(document).get_all_operations():
        operation = found.ok()
        takes_input = operation.body or operation.query or set(operation.path.partition("{slug}")[2]) & {"{"}

        @settings(
            max_examples=scale(quick=2, full=20), phases=[Phase.generate], suppress_health_check=HealthCheck
        )
        def keep(case):
            made.append(case)

        for mode in GenerationMode if takes_input else [GenerationMode.POSITIVE]:
            given(operation.as_strategy(generation_mode=mode))(copy(keep))()
    assert len({case.operation.label for case in made}) == sum(map(len, document["paths"].values()))
    return sorted(made, key=lambda case: (any(map(case.operation.label.count, LAST)), -len(case.path)))


@pytest.mark.full("sqlite")
def test_no_request_gets_a_server_error(db, database_url, tmp_path, cases):
    statuses, failed = Counter(), {}
    with Server(database_url, tmp_path) as server, requests.Session() as session:
        site = populate(server.url, db)
        bearer = {"Authorization": f"Bearer {site.owner.token}"}
        for number, case in enumerate(cases):
            # A generated slug or id leads nowhere, so most requests get real ones.
            # The token is always a spare, or the caller could revoke their own.
            kept = ({"token_id"}, {"token_id", "slug"}, site.ids, site.ids, site.ids)[number % 5]
            generated = dict(case.path_parameters or {})
            case.path_parameters = generated | {name: site.ids[name] for name in generated if name in kept}
            reply = case.call(server.url, session, bearer, allow_redirects=False)
            statuses[reply.status_code // 100] += 1
            if reply.status_code >= 500:
                failed[case.operation.label] = (case.path_parameters, case.query, case.body)
        assert not failed, server.log.read_text()[-4000:]
        assert site.owner.api.get("/account").is_success
    assert statuses[2] > len(cases) / 5

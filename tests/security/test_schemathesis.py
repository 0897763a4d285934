"""Checks that no request that schemathesis generates from the OpenAPI schema gives a 500."""

from contextlib import suppress
from random import Random
from unittest import SkipTest

import pytest
import schemathesis
from django.core.signals import request_finished, request_started
from django.db import close_old_connections
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis.errors import Unsatisfiable
from hypothesis.internal.conjecture import providers
from schemathesis import GenerationMode

from core.accounts.services import create_token
from srsweb.wsgi import application
from tests.security.fuzzing import EFFORT
from tests.security.routes import ROUTES, url_of
from tests.security.valid_requests import valid_bodies
from tests.security.visiting import rolled_back

EXAMPLES = 8 * EFFORT  # Each operation gets this many valid requests and this many invalid ones.
IDS_IN_QUERIES = {"deck": "decks", "card": "cards", "practice": "practice"}


@pytest.fixture
def operations(admin_ids):
    """Yield the operations of the API schema.

    This depends on `admin_ids` so that it runs later: that fixture's test client would reconnect the signals.
    """
    for signal in (request_started, request_finished):
        signal.disconnect(close_old_connections)  # Closing the connection would end the test's transaction.
    config = schemathesis.Config.from_dict({"generation": {"with-security-parameters": False}})
    schema = schemathesis.openapi.from_wsgi("/api/v1/schema/", application, config=config)
    yield [each.ok() for each in schema.get_all_operations()]
    for signal in (request_started, request_finished):
        signal.connect(close_old_connections)


@pytest.fixture(autouse=True)
def _same_examples_whatever_ran_before(monkeypatch):
    """Stop Hypothesis from using constants of imported modules, which would make examples depend on test
    order.
    """
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)


def route_of(operation):
    return operation.path.replace("{id}", "{pk}").removeprefix("/")


def accepted_bodies(operation, ids):
    name = (operation.method.upper(), route_of(operation).removeprefix("api/v1/"))
    return [
        body
        for method, route, body in valid_bodies(ids)
        if (method, route.replace("{reading_card}", "{pk}")) == name
    ]


def use_valid_values(case, ids, rng):
    """Put existing ids and a mostly valid body into a generated request.

    Otherwise most requests would get 404 or 400 before they reach the code under test.
    """
    segments = zip(case.path.split("/"), url_of(route_of(case.operation), ids).split("/"), strict=True)
    case.path_parameters = case.path_parameters | {
        name.strip("{}"): value for name, value in segments if name != value and name != "{chart}"
    }
    for name in IDS_IN_QUERIES.keys() & (case.query or {}).keys():
        case.query[name] = ids[IDS_IN_QUERIES[name]]
    if isinstance(case.body, dict) and (bodies := accepted_bodies(case.operation, ids)):
        case.body = rng.choice(bodies) | {k: v for k, v in case.body.items() if rng.random() < 0.4}


def test_each_operation_with_a_json_body_has_an_accepted_one(operations, admin_ids):
    with_json = [
        each for each in operations if "application/json" in each.get_request_payload_content_types()
    ]
    assert len(with_json) > 20
    assert [each.label for each in with_json if not accepted_bodies(each, admin_ids)] == []


def test_no_request_gives_a_500(operations, admin_ids, admin, caplog):
    headers = {"Authorization": f"Bearer {create_token(admin.user, 'schemathesis')}"}
    crashes, succeeded = {}, set()
    for operation in operations:
        assert route_of(operation) in ROUTES
        for mode in GenerationMode:
            cases = operation.as_strategy(generation_mode=mode)
            for number, case in enumerate(examples_of(cases)):
                if number % 4 < 3:
                    use_valid_values(case, admin_ids, Random(f"{operation.label} {number}"))
                with rolled_back():
                    status = case.call(headers=headers).status_code
                if status >= 500:
                    crashes[operation.label] = f"{caplog.records[-1].exc_info[1]!r:.150} {case!r:.400}"
                elif status < 300:
                    succeeded.add(operation.label)
    assert not crashes, "\n".join(f"{label}: {crash}" for label, crash in crashes.items())
    assert len(succeeded) > 0.8 * len(operations)


def examples_of(strategy):
    found = []

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(strategy)
    def collect(case):
        found.append(case)

    # No invalid request can be generated for an operation that takes no input.
    with suppress(Unsatisfiable, SkipTest):
        collect()
    return found

from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from tests.engines.browser import Browser
from tests.engines.deck import Deck
from tests.engines.drivers import ENGINES
from tests.engines.relay import Relay
from tests.support.site import fresh_site


@pytest.fixture(scope="package")
def running_site(tmp_path_factory):
    with fresh_site(tmp_path_factory.mktemp("site")) as site:
        yield site.start()
        assert "Traceback" not in site.output


@pytest.fixture(scope="package")
def relay(running_site):
    with Relay(running_site.url) as relay:
        yield relay


@pytest.fixture(scope="package", params=ENGINES)
def browser(request, relay):
    with ENGINES[request.param]() as driver:
        yield Browser(request.param, driver, relay.url)


@pytest.fixture
def account(browser, running_site):
    """Create a user, log the browser in as that user, and return the output of `adduser`."""
    made = running_site.add_user(f"learner-{uuid4().hex[:8]}", "--timezone", "Europe/Berlin")
    browser.log_in(browser.url + urlsplit(made["login_url"]).path)
    return made


@pytest.fixture
def deck(running_site, account):
    return Deck(running_site, account["token"])

import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.visitor import Visitor
from tests.support.files import chromium_path
from tests.support.site import fresh_site

expect.set_options(timeout=20_000)
_numbers = itertools.count()


@pytest.fixture(scope="module")
def browser():
    # The host srsweb.test simulates a home network, where plain HTTP is not a secure context.
    flags = ["--disable-quic", "--host-resolver-rules=MAP srsweb.test 127.0.0.1"]
    flags.append("--use-fake-device-for-media-stream")  # This is a microphone that beeps.
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_path(), args=flags)


@pytest.fixture(scope="module")
def running_site(browser, tmp_path_factory):
    with fresh_site(tmp_path_factory.mktemp("site")) as site:
        site.environment["SRSWEB_ALLOWED_HOSTS"] = "srsweb.test"
        yield site.start()
        assert "Traceback" not in site.output


@pytest.fixture
def visit(browser, running_site):
    """Yield a function that creates a `Visitor`, by default logged in as a new user.

    The test fails if a visitor's browser console shows an unexpected error.
    """
    visitors = []

    def make(*, logged_in=True, **options):
        visitors.append(visitor := Visitor(browser, running_site, **options))
        if logged_in:
            visitor.log_in_as_new(f"learner{next(_numbers)}")
        return visitor

    yield make
    for visitor in visitors:
        visitor.close()
    errors = [error for visitor in visitors for error in visitor.errors]
    assert not errors, "\n".join(errors)

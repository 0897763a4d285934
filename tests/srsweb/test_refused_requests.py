"""A request that fails gets its cause, and leaves no secret in the log."""

import logging
from urllib.parse import quote, urlsplit

import pytest
from django.test import Client

from core.accounts import joining, links
from core.basics.days import now_ms
from core.media.signing import media_path
from tests.security.visiting import browser_of

TOO_MUCH = "a" * 21 * 2**20


@pytest.fixture
def secret_paths(alice, admin):
    return [
        urlsplit(links.setup_url()).path,
        links.reset_path(alice.user, admin.user, links.create_reset_link(alice.user, admin.user)),
        urlsplit(links.login_url(alice.user)).path,
        joining.invitation_path(admin.user, joining.create_invitation(None, 1, admin.user)),
        media_path(alice.user, now_ms()) + "a.png",
    ]


def test_a_post_to_a_link_without_the_csrf_cookie_logs_no_secret(secret_paths, caplog):
    for path in secret_paths:
        caplog.clear()
        assert Client(enforce_csrf_checks=True).post(path).status_code == 403
        assert f"/{path.split('/')[1]}/<secret>/" in caplog.text
        assert path.split("/")[2] not in caplog.text


def test_no_librarys_message_or_traceback_holds_a_secret(secret_paths, caplog):
    for path in secret_paths:
        caplog.clear()
        error = ValueError(f"/login/?next={quote(path, safe='')}")
        logging.getLogger("waitress").error("Exception while serving %s", path, exc_info=error)
        assert caplog.text.count("<secret>") == 2
        assert path.split("/")[2] not in caplog.text


@pytest.mark.parametrize("format", ["json", "multipart"])
def test_an_api_body_over_the_limit_is_told_the_limit(alice, format):
    reply = alice.client.post("/api/v1/decks/", {"name": TOO_MUCH}, format=format)
    assert (reply.status_code, "20 MB" in reply.json()["detail"]) == (400, True)


def test_a_page_names_the_cause_too(alice):
    browser = browser_of(alice)
    for reply, cause in (
        (browser.post("/decks/new/", {"name": TOO_MUCH}), "20 MB"),
        (browser.post("/decks/new/", {"name": ["a"] * 1100}), "too many fields"),
        (browser.get("/", headers={"Host": "other.example.org"}), "SRSWEB_ALLOWED_HOSTS"),
    ):
        assert (reply.status_code, cause in reply.text) == (400, True)

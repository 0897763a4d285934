"""Tests of the card frame's security policy behind a proxy, which the tests in tests/engines do not cover."""

import pytest
from django.test import RequestFactory

from core.media.frame_policy import frame_policy


@pytest.mark.parametrize(
    ("host", "secure", "sources"),
    [
        ("cards.example.org", True, "https://cards.example.org/static/"),
        ("cards.example.org:8443", True, "https://cards.example.org:8443/static/"),
        ("localhost:8000", False, "http://localhost:8000/static/ https://localhost:8000/static/"),
    ],
)
def test_each_source_has_a_scheme_and_https_is_never_downgraded(host, secure, sources, settings):
    settings.ALLOWED_HOSTS = ["*"]
    request = RequestFactory().get("/frame/", secure=secure, headers={"Host": host})

    directives = frame_policy(request, ["/static/"]).headers["Content-Security-Policy"].split("; ")

    assert directives[:2] == ["sandbox allow-scripts", f"default-src {sources} data: blob:"]

"""Tests of the scheme, host and port with which invitation links and password links begin."""

import re
from types import SimpleNamespace

import ifaddr
import pytest

from core.accounts import links

INTERFACES = ["127.0.0.1", "172.17.0.1", "169.254.3.4", "192.168.1.20", ("fe80::1", 0, 2), ("fd00::5", 0, 0)]


@pytest.fixture
def shown_links(admin, alice, client, settings, monkeypatch):
    """Return a function that creates an invitation link and a password link on the People page.

    The function takes the address on which the server listens and the host by which the page is reached. It
    returns the base URLs shown, and whether the page warns that the link opens only on this computer.
    """
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=address) for address in INTERFACES])
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [adapter])
    settings.ALLOWED_HOSTS = ["*"]
    client.post(links.login_url(admin.user))

    def make(listening_on, reached_at):
        server = {"SERVER_NAME": listening_on, "SERVER_PORT": "8000", "headers": {"Host": reached_at}}
        pages = [
            client.post("/manage/people/", {"save": "invitation", "places": 1}, follow=True, **server).text,
            client.post(f"/manage/people/{alice.user.pk}/reset/", follow=True, **server).text,
        ]
        invitation, reset = (re.findall(r'class="secret">(.+?)/(?:join|reset)/', page) for page in pages)
        assert invitation == reset
        return invitation, "opens only on this computer" in pages[0]

    return make


@pytest.mark.parametrize(
    ("listening_on", "reached_at", "hosts"),
    [
        ("0.0.0.0", "192.168.1.20:8000", ["192.168.1.20:8000"]),
        ("0.0.0.0", "study.local", ["study.local"]),
        ("0.0.0.0", "localhost:8000", ["192.168.1.20:8000", "172.17.0.1:8000", "localhost:8000"]),
        ("0.0.0.0", "0.0.0.0:8000", ["192.168.1.20:8000", "172.17.0.1:8000", "0.0.0.0:8000"]),
        ("::", "[::1]:8000", ["[fd00::5]:8000", "[::1]:8000"]),
    ],
)
def test_links_use_the_address_in_use_and_offer_the_network_from_loopback(
    shown_links, listening_on, reached_at, hosts
):
    assert shown_links(listening_on, reached_at) == ([f"http://{host}" for host in hosts], False)


def test_a_site_that_listens_on_loopback_says_that_its_link_opens_nowhere_else(shown_links):
    assert shown_links("127.0.0.1", "localhost:8000") == (["http://localhost:8000"], True)


def test_no_address_is_offered_that_the_site_would_refuse(shown_links, settings):
    settings.ALLOWED_HOSTS = ["localhost", "172.17.0.1"]
    assert shown_links("0.0.0.0", "localhost:8000")[0] == ["http://172.17.0.1:8000", "http://localhost:8000"]


def test_the_base_url_comes_before_all_else(shown_links, settings):
    settings.BASE_URL = "https://cards.example.org"
    assert shown_links("0.0.0.0", "localhost:8000") == (["https://cards.example.org"], False)

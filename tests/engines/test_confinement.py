"""A hostile card, at each kind of address for which the frame's policy is written differently."""

import json
import socket
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from tests.engines.deck import PICTURE
from tests.engines.relay import Relay
from tests.support.hostile_card import ESCAPE, HOSTILE


@contextmanager
def other_site(port):
    """It has the site's port, so that only the host tells them apart. Yields its URL and what it received."""
    with socket.create_server(("127.0.0.2", port), backlog=100) as server:
        server.setblocking(False)

        def received():
            data = b""
            with suppress(BlockingIOError):
                while True:
                    with server.accept()[0] as connection, suppress(BlockingIOError):
                        data += connection.recv(2**16, socket.MSG_DONTWAIT)
            return data

        yield f"http://127.0.0.2:{port}", received


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_a_card_shows_its_own_picture_but_reaches_nothing_else(browser, deck, running_site, account, address):
    with Relay(running_site.url, address) as relay, other_site(relay.port) as (outside, received):
        deck.add_with_template(HOSTILE % {"outside": outside}, ESCAPE % {"outside": outside})
        deck.add(f'<img src="{deck.upload("icon.png", PICTURE)}">')
        link = running_site.json("loginlink", account["name"])["login_url"]
        browser.driver.get(relay.url + urlsplit(link).path)
        browser.driver.get(f"{relay.url}/study/")

        browser.find("button", "Good")  # Showing the answer is all that it can do.
        results = browser.until(lambda: browser.card_script("return window.leave && out.textContent"))
        assert {name for name, result in json.loads(results).items() if result != "refused"} == set()
        browser.card_script("setTimeout(leave)")
        browser.press("i")  # Card info, whose request gives the refused navigation time to go out.
        browser.find("dialog", "not been studied")
        browser.click("Close")

        assert deck.answers() == []
        browser.click("Easy")
        browser.until(lambda: browser.card_script("return document.images[0].naturalWidth") == 192)
        assert browser.driver.current_url == f"{relay.url}/study/"
        assert received() == b""

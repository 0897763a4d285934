"""Checks that a hostile card stays in its sandbox at IPv4 and IPv6 addresses, whose frame policies differ."""

import json
import socket
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

from tests.engines.deck import PICTURE
from tests.engines.relay import Relay
from tests.support.hostile_card import HOSTILE_ANSWER, HOSTILE_QUESTION


@contextmanager
def other_site(port):
    """Listen as another site, and yield its URL and a function that returns the bytes received.

    It uses the same port as the site under test, so that only the host differs.
    """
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
        deck.add_with_template(HOSTILE_QUESTION % {"outside": outside}, HOSTILE_ANSWER % {"outside": outside})
        deck.add(f'<img src="{deck.upload("icon.png", PICTURE)}">')
        link = running_site.json("loginlink", account["name"])["login_url"]
        browser.log_in(relay.url + urlsplit(link).path)
        browser.driver.get(f"{relay.url}/study/")

        assert_confined(browser, deck, received)


def test_a_card_is_as_confined_in_a_page_that_has_opened_offline(browser, deck, relay):
    with other_site(relay.port) as (outside, received):
        deck.add_with_template(HOSTILE_QUESTION % {"outside": outside}, HOSTILE_ANSWER % {"outside": outside})
        deck.add(f'<img src="{deck.upload("icon.png", PICTURE)}">')
        browser.keep_cards()
        with relay.cut():
            browser.open("/study/")
            browser.find("button", "Good")
        # The card stays in the stored frame, where it now has a network to try.
        assert browser.script("return !document.querySelector('#card').hasAttribute('sandbox')")
        browser.script("dispatchEvent(new Event('online'))")

        assert_confined(browser, deck, received)


def open_card_info(browser):
    """WebKit's network library sometimes fails after a cut, and loses the request.

    The key is then pressed again.
    """
    browser.press("i")
    with suppress(AssertionError):
        return browser.find("dialog", "not been studied", seconds=10)
    assert browser.engine == "webkit"
    browser.press("i")
    return browser.find("dialog", "not been studied")


def assert_confined(browser, deck, received):
    address = browser.driver.current_url
    # The card's forged key presses can reveal the answer, but must not grade the card.
    browser.find("button", "Good")
    results = browser.until(lambda: browser.card_script("return window.leave && out.textContent"))
    assert {name for name, result in json.loads(results).items() if result != "refused"} == set()
    browser.card_script("setTimeout(leave)")
    # Opening the card info takes a round trip, which gives the card's navigation time to go out if it was
    # not blocked.
    open_card_info(browser)
    browser.click("Close")

    assert deck.answers() == []
    browser.click("Easy")
    browser.until(lambda: browser.card_script("return document.images[0].naturalWidth") == 192)
    assert browser.driver.current_url == address
    assert received() == b""

"""Checks that a card cannot open a WebRTC connection, and that the guard against it leaves cards working."""

import json
import socket
from contextlib import suppress

import pytest

# This script contacts the test's own listener. It also tells the page when it runs in a new window, because
# some browsers never contact a loopback address, and WebKitGTK, unlike Safari, has no WebRTC.
CONNECT = """
if (!window.pycmd) top.postMessage("in a new window", "*");
const connection = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:%d" }] });
connection.createDataChannel("x");
connection.createOffer().then((offer) => connection.setLocalDescription(offer));
"""
ATTEMPTS = r"""{{Front}}<div id=place></div><script>
const code = %s, quoted = (text) => text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
const pages = [
    `<script>${code}<\/script>`,
    `<script src="data:text/javascript,${encodeURIComponent(code)}"><\/script>`,
    `<body onload="${quoted(code)}">`,
];
const frames = pages.map((page) => `<iframe srcdoc="${quoted(page)}"></iframe>`).join("");
const asUrl = `javascript:${encodeURIComponent(JSON.stringify(pages.join("")))}`;
const added = (tag) => place.appendChild(document.createElement(tag));
const attempts = [
    () => eval(code),
    () => added("iframe").contentWindow.eval(code),
    () => (added("div").innerHTML = frames),
    () => (added("div").attachShadow({ mode: "closed" }).innerHTML = frames),
    () => (added("iframe").src = asUrl),
];
for (const attempt of attempts) try { attempt(); } catch {}
setTimeout(() => {
    top.postMessage("tried", "*");
    location = asUrl;
}, 1500);
</script>"""


# Chromium needs no guard. Under the frame's Connection-Allowlist header it sends nothing, but version 156
# crashes the tab on these attempts, which would fail the tests that follow.
@pytest.mark.parametrize("browser", ["firefox", "webkit"], indirect=True)
def test_no_window_of_a_card_opens_a_connection(browser, deck):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(2)
        deck.add("first")
        deck.add_with_template(ATTEMPTS % json.dumps(CONNECT % listener.getsockname()[1]))
        browser.open("/study/")
        browser.expect_on_card("#qa", ["first"])
        browser.script("window.said = []; addEventListener('message', ({ data }) => window.said.push(data))")
        browser.press(" ", "4")
        browser.until(lambda: "tried" in browser.script("return window.said"))

        received = b""
        with suppress(TimeoutError):
            received = listener.recv(2000)

    assert received == b""
    assert "in a new window" not in browser.script("return window.said")


def test_inline_handlers_and_script_links_work(browser, deck):
    module = deck.upload("module.js", b"export default 'module';")
    deck.add_with_template(
        """{{Front}}<b></b><img src="absent.png" onerror="say('error')">
        <button id=a value=own onclick="say(value + event.type); return false">a</button>
        <a id=b href="javascript:void say('link 100%')">b</a>
        <button id=c onclick="say('old')">c</button><p></p>
        <script>
        const say = (word) => (document.querySelector("b").textContent += ` ${word}`);
        const load = async (name) => say((await import(new URL(name, document.baseURI))).default);
        c.onclick = () => say("replaced");
        $("p").html(`<button id=d onclick="load('MODULE')">d</button>`);
        </script>""".replace("MODULE", module)
    )
    browser.open("/study/")

    browser.expect_on_card("b", ["error"])
    for name in "abcd":
        browser.click_on_card(f"#{name}")

    browser.expect_on_card("b", ["error ownclick link 100% replaced module"])

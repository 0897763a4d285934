"""Checks that a card cannot open a WebRTC connection, and that the guard against it leaves cards working."""

import json
import socket
from contextlib import suppress

# This script contacts the test's own listener. It also tells the page that it found WebRTC, because some
# browsers never contact a loopback address.
CONNECT = """
const connection = new RTCPeerConnection({ iceServers: [{ urls: "stun:127.0.0.1:%d" }] });
top.postMessage("found WebRTC", "*");
connection.createDataChannel("x");
connection.createOffer().then((offer) => connection.setLocalDescription(offer));
"""
ATTEMPTS = r"""{{Front}}<div id=place></div><b></b><script>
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
    document.querySelector("b").textContent = "tried";
    window.leave = () => (location = asUrl);
}, 1500);
</script>"""


def test_no_window_of_a_card_opens_a_connection(browser, deck):
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        listener.settimeout(2)
        deck.add("first")
        deck.add_with_template(ATTEMPTS % json.dumps(CONNECT % listener.getsockname()[1]))
        browser.open("/study/")
        browser.expect_on_card("#qa", ["first"])
        browser.script(
            "window.found = 0; addEventListener('message', ({ data }) => (window.found += data === 'found WebRTC'))"
        )
        browser.press(" ", "4")
        browser.expect_on_card("b", ["tried"])
        browser.card_script("setTimeout(leave)")

        received = b""
        with suppress(TimeoutError):
            received = listener.recv(2000)

    assert received == b""
    # Chromium leaves WebRTC in new windows, and refuses its connections instead.
    assert browser.engine == "chromium" or browser.script("return window.found") == 0


def test_inline_handlers_and_script_links_work(browser, deck):
    module = deck.upload("module.js", b"export default 'module';")
    deck.add_with_template(
        """{{Front}}<b></b><img src="absent.png" onerror="say('error')">
        <button id=a value=own onclick="say(value + event.type); return false">a</button>
        <a id=b href="javascript:say('link 100%%')">b</a> <button id=c onclick="say('old')">c</button><p></p>
        <script>
        const say = (word) => (document.querySelector("b").textContent += ` ${word}`);
        c.onclick = () => say("replaced");
        $("p").html(`<button id=d onclick="import('./%s').then((m) => say(m.default))">d</button>`);
        </script>"""
        % module
    )
    browser.open("/study/")

    browser.expect_on_card("b", ["error"])
    for name in "abcd":
        browser.click_on_card(f"#{name}")

    browser.expect_on_card("b", ["error ownclick link 100% replaced module"])

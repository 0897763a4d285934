"""Runs Yanki's library and two MCP servers against a real server. `.ci/install` installs them."""

import json
import os
import subprocess
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import requests

from tests.support.files import ROOT, need, png, program
from tests.support.site import fresh_site

CLIENTS = ROOT / ".clients"
_numbers = count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    need((CLIENTS / "installed").exists(), "needs the clients that .ci/install installs")
    with fresh_site(tmp_path_factory.mktemp("site")) as site:
        yield site.start()
        assert "Traceback" not in site.output
        assert "srs_" not in site.output


@pytest.fixture
def key(server):
    return server.add_user(f"learner{next(_numbers)}")["token"]


def test_yanki_creates_updates_moves_and_deletes_notes(server, key, tmp_path):
    def sync():
        script, library = (
            Path(__file__).with_name("run-yanki.js"),
            CLIENTS / "node_modules/yanki/dist/lib/index.js",
        )
        command = [
            program("node"),
            script,
            library,
            str(urlsplit(server.url).port),
            key,
            *sorted(tmp_path.rglob("*.md")),
        ]
        done = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=120)
        assert (done.returncode, done.stderr) == (0, "")
        return sorted(each["action"] for each in json.loads(done.stdout)["synced"])

    def cards():
        return server.api(key, "cards/")["results"]

    def media():
        return requests.post(server.url, json={"action": "getMediaFilesNames", "key": key}).json()

    (folder := tmp_path / "Rivers").mkdir()
    (folder / "map.png").write_bytes(png())
    (question := folder / "a.md").write_text(
        "---\ntags: [geo]\n---\nWhich rivr? ![](map.png)\n\n---\n\nThe **Loire**\n"
    )
    (cloze := folder / "b.md").write_text("The ~~Rhine~~ flows ~~north~~.\n")

    assert sync() == ["created", "created"]
    assert (len(cards()), len(media())) == (3, 1)
    assert sync() == ["unchanged", "unchanged"]
    card = next(each for each in cards() if each["tags"] == ["geo"])
    answer = {"rating": 4, "key": "8f14e45f-ceea-467f-a0e6-1c2b3d4e5f60", "version": card["version"]}
    due = server.api(key, f"cards/{card['id']}/answer/", answer)["card"]["due"]

    # Two rules make Yanki change the note type, to one with a reverse card.
    text = question.read_text().replace("rivr? ![](map.png)\n\n---", "river?\n\n---\n\n---")
    (tmp_path / "Lakes").mkdir()
    (tmp_path / "Lakes" / "a.md").write_text(text)
    for file in (question, cloze):
        file.unlink()
    assert sync() == ["deleted", "updated"]

    assert [(each["id"] == card["id"], each["due"], each["deck_name"]) for each in cards()] == [
        (True, due, "Lakes"),
        (False, None, "Lakes"),
    ]
    assert "Which river?" in server.api(key, f"cards/{card['id']}/")["question"]
    assert ([deck["name"] for deck in server.api(key, "decks/")["results"]], media()) == (["Lakes"], [])


@contextmanager
def mcp_server(name, home, **variables):
    """Start an MCP server, and yield a function that calls one of its tools and returns the text."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **variables}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([CLIENTS / name / "bin" / name], env=environment, cwd=home, **pipes) as process:

        def send(method, **more):
            print(json.dumps({"jsonrpc": "2.0", "method": method, **more}), file=process.stdin, flush=True)

        def request(method, **params):
            send(method, params=params, id=next(_numbers))
            return next(reply for reply in map(json.loads, process.stdout) if "id" in reply)["result"]

        def call(tool, **arguments):
            result = request("tools/call", name=tool, arguments=arguments)
            assert not result.get("isError"), result
            return result["content"][0]["text"]

        try:
            client = {"name": "tests", "version": "1"}
            request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            send("notifications/initialized")
            yield call
        finally:
            process.terminate()


def test_anki_mcp_server_adds_notes_and_skips_duplicates(server, key, tmp_path):
    address = f"{server.url}/ankiconnect/"
    variables = {"ANKI_CONNECT_URL": address, "ANKI_CONNECT_API_KEY": key, "ANKI_MCP_BRIDGE_URL": address}
    with mcp_server("anki-mcp-server", tmp_path, ANKI_AUTO_LAUNCH="0", **variables) as call:
        call("anki_create_deck", name="Spanish")
        for words in (["hola"], ["hola", "adiós"]):
            call(
                "anki_add_notes",
                deck="Spanish",
                model="Basic",
                tags=["mcp"],
                notes=[{"Front": each} for each in words],
            )
        assert "adiós" in call("anki_find_notes", query="deck:Spanish")

    cards = server.api(key, "cards/")["results"]
    assert [(card["text"], card["tags"]) for card in cards] == [("hola", ["mcp"]), ("adiós", ["mcp"])]


def test_mcp_ankiconnect_adds_and_reviews_with_the_key_in_its_address(server, key, tmp_path):
    with mcp_server("mcp-ankiconnect", tmp_path, ANKI_CONNECT_URL=f"{server.url}/ankiconnect/{key}") as call:
        assert "Basic" in call("list_decks_and_notes")
        call("add_note", deckName="Default", modelName="Basic", fields={"Front": "perro", "Back": "dog"})
        server.api(key, "cards/bulk/", {"action": "set_due", "q": "", "days": "0"})
        due = call("fetch_due_cards_for_review")
        (card_id,) = requests.post(
            server.url, json={"action": "findCards", "key": key, "params": {"query": ""}}
        ).json()
        assert f'id="{card_id}"' in due
        call("submit_reviews", reviews=[{"card_id": card_id, "rating": "good"}])

    assert server.api(key, "reviews/")["results"][-1]["rating"] == 3

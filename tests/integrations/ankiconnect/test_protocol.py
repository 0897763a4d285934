"""The envelope, the key and HTTP."""

import logging

import pytest

from core.models import ApiToken
from integrations.ankiconnect import calls, protocol
from integrations.ankiconnect.actions import decks
from tests.support.ankiconnect import Program, encoded, vocab

NO_KEY = {"result": None, "error": "valid api key must be provided"}


def test_results_are_bare_up_to_version_4_and_failures_never_are(anki):
    assert anki.send({"action": "version", "key": anki.key}) == 6
    assert [anki.reply("sync", version) for version in (2, 4, 5)] == [
        None,
        None,
        {"result": None, "error": None},
    ]
    assert anki.reply("nothing", 2) == {"result": None, "error": "unsupported action"}


@pytest.mark.parametrize("path", ["/", "/ankiconnect", "/ankiconnect/"])
@pytest.mark.parametrize(
    "content_type", ["text/plain;charset=UTF-8", "application/x-www-form-urlencoded", "multipart/form-data"]
)
def test_any_address_and_content_type_work(anki, path, content_type):
    assert anki.send({"action": "deckNames", "key": anki.key}, path, content_type) == ["Mining"]


def test_the_key_is_needed_for_all_but_asking_for_permission(anki):
    for key in ({}, {"key": "wrong"}, {"key": None}, {"key": 5}):
        assert anki.send({"action": "nothing", **key}) == anki.send({"action": "version", **key}) == NO_KEY
    granted = {"permission": "granted", "requireApikey": True, "version": 6}
    assert anki.send({"action": "requestPermission", "version": 6}) == {"result": granted, "error": None}
    ApiToken.objects.all().delete()
    assert anki.reply("version") == NO_KEY


def test_a_key_in_the_address_works_and_stays_out_of_the_log(anki, caplog):
    with caplog.at_level(logging.INFO):
        for end in ("", "/"):
            assert anki.send({"action": "deckNames"}, f"/ankiconnect/{anki.key}{end}") == ["Mining"]
        logging.getLogger("waitress").error("Exception while serving /ankiconnect/%s", anki.key)
    assert "/ankiconnect/<secret>" in caplog.text
    assert anki.key not in caplog.text


def test_preflights_and_visits(anki):
    for path in ("/", "/ankiconnect"):
        response = anki.client.options(path, headers={"Access-Control-Request-Private-Network": "true"})
        assert (response.status_code, response.content) == (200, b"")
        allowed = [
            response[f"Access-Control-Allow-{name}"] for name in ("Origin", "Headers", "Private-Network")
        ]
        assert allowed == ["*", "*", "true"]
    assert anki.client.get("/ankiconnect/").json() == {"apiVersion": "AnkiConnect v.6"}
    assert anki.client.get("/").status_code == 302


def test_multi_wraps_each_item_by_its_own_version_and_refuses_another_users_key(anki, bob):
    items = [
        {"action": "notesInfo", "version": 6, "key": anki.key, "params": {"notes": [-1]}},
        {"action": "modelFieldNames", "params": {"modelName": "Nope"}},
        {"action": "deckNames", "key": Program(bob).key},
        {
            "action": "multi",
            "params": {"actions": [{"action": "multi", "params": {"actions": [{"action": "deckNames"}]}}]},
        },
    ]
    assert anki.multi(actions=items) == [
        {"result": [{}], "error": None},
        {"result": None, "error": "model was not found: Nope"},
        NO_KEY,
        [[["Mining"]]],
    ]


def test_requests_have_limits(anki, settings, monkeypatch):
    nested = {"action": "version"}
    for _ in range(protocol.MAX_NESTING):
        nested = {"action": "multi", "params": {"actions": [nested]}}
    assert "nested 4 deep" in anki.multi(actions=[nested])[0][0][0][0]["error"]
    assert "10,000 actions" in anki.error("multi", actions=[{}] * 10_001)
    note_id = anki.addNote(note=vocab("x" * 1000))
    monkeypatch.setattr(calls, "MAX_REPLY_CHARACTERS", 5000)
    assert "Ask for less" in anki.error("notesInfo", notes=[note_id] * 10)
    monkeypatch.setattr(calls, "MAX_SECONDS", -1)
    assert "Send less" in anki.error("version")
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    assert "1 MB at most" in anki.error("storeMediaFile", filename="a", data="a" * 2**20)


@pytest.mark.parametrize(
    "body", [b"{", b"\xff", b"[]", b"3", b"[" * 100_000, rb'{"action": "\u0000"}', rb'{"key": "\ud800"}']
)
def test_a_bad_body_gets_an_error_with_status_200(anki, body):
    response = anki.client.generic("POST", "/", body)
    assert (response.status_code, response.json()["result"], type(response.json()["error"])) == (
        200,
        None,
        str,
    )


def test_an_unexpected_error_has_status_200_too(anki, monkeypatch):
    monkeypatch.setattr(decks, "ensure_deck", None)
    assert "Something went wrong" in anki.error("createDeck", deck="x")


def test_no_parameter_of_a_wrong_type_causes_an_unexpected_error(anki, caplog):
    note_id = anki.addNote(note=vocab("港"))
    file = {"filename": "a.png", "data": encoded(b"x"), "fields": ["Picture"]}
    note = vocab("霧", id=note_id, tags=["t"], picture=file, options={"duplicateScopeOptions": {}})
    valid = file | {
        "note": note,
        "notes": [note_id],
        "cards": anki.findCards(query=""),
        "deck": "Mining",
        "days": "1",
    }
    valid |= {
        "modelName": "Vocab",
        "model": {"name": "Vocab", "css": "", "templates": {}},
        "query": "x",
        "tags": "t",
    }
    odd = [
        None,
        True,
        -1,
        2**70,
        1.5,
        "",
        " ",
        "::",
        "x" * 700,
        [],
        [None],
        [[]],
        [2**70],
        ["x"],
        {},
        {"": 1},
        [{}],
    ]
    names = [*valid, "decks", "answers", "scopes", "actions", "pattern", "inOrderFields", "cardTemplates"]
    for action in anki.apiReflect(scopes=["actions"], actions=None)["actions"]:
        items = [dict.fromkeys(names, value) for value in odd]
        if "Note" in action and action != "deleteNotes":
            items += [valid | {"note": note | {name: value}} for name in note for value in odd]
        anki.multi(actions=[{"action": action, "params": params} for params in items])
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_actions_for_the_servers_files_or_ankis_window_are_refused(anki):
    refused = [
        "importPackage",
        "exportPackage",
        "guiImportFile",
        "getMediaDirPath",
        "loadProfile",
        "guiExitAnki",
    ]
    refused += ["insertReviews", "setSpecificValueOfCard", "guiCurrentCard"]
    assert {anki.error(action) for action in refused} == {"unsupported action"}
    assert anki.apiReflect(scopes=["actions"], actions=[*refused, "multi"]) == {
        "scopes": ["actions"],
        "actions": ["multi"],
    }
    assert [anki.reloadCollection(), anki.clearUnusedTags(), anki.guiCheckDatabase()] == [None, None, True]


def test_another_learners_ids_are_unknown(anki, alice, bob):
    note_id, other = anki.addNote(note=vocab("港")), Program(bob)
    cards = anki.findCards(query="")

    assert other.notesInfo(notes=[note_id]) == other.cardsInfo(cards=cards) == [{}]
    assert other.findNotes(query=f"nid:{note_id}") == []
    assert other.answerCards(answers=[{"cardId": cards[0], "ease": 3}]) == [False]
    assert (
        other.error("updateNoteFields", note={"id": note_id, "fields": {}})
        == f"Note was not found: {note_id}"
    )
    other.deleteNotes(notes=[note_id])
    other.changeDeck(cards=cards, deck="His")
    assert [card.deck.name for card in alice.cards] == ["Mining"]

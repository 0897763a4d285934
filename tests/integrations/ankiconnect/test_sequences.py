"""Replays the requests of Yomitan and asbplayer, as their source code builds them."""

from tests.support.ankiconnect import encoded, vocab


def test_yomitan_looks_up_adds_finds_and_overwrites_a_word(anki, alice):
    def call(action, **params):
        reply = anki.reply(action, 2, **params)
        assert not (isinstance(reply, dict) and "error" in reply), reply
        return reply

    def note(word, **options):
        scope = {"deckName": None, "checkChildren": False, "checkAllModels": False}
        return vocab(
            word,
            tags=["yomitan"],
            options={"duplicateScope": "collection", "duplicateScopeOptions": scope, **options},
        )

    def look_up():
        return call(
            "canAddNotesWithErrorDetail", notes=[note(word, allowDuplicate=False) for word in ("港", "霧")]
        )

    assert (call("version"), call("deckNames"), call("modelNames")[0]) == (6, ["Mining"], "Vocab")
    assert call("modelFieldNames", modelName="Vocab") == ["Word", "Sentence", "Audio", "Picture"]
    assert look_up() == [{"canAdd": True}] * 2

    sound = call("storeMediaFile", filename="yomitan_audio_港.mp3", data=encoded(b"ID3"))
    note_id = call(
        "addNote",
        note=note("港", allowDuplicate=True) | {"fields": {"Word": "港", "Audio": f"[sound:{sound}]"}},
    )
    cards = call("findCards", query=f"nid:{note_id}")
    assert (call("suspend", cards=cards), call("sync")) == (True, None)

    assert look_up() == [
        {"canAdd": False, "error": "cannot create note because it is a duplicate"},
        {"canAdd": True},
    ]
    searches = [
        {"action": "findNotes", "key": anki.key, "params": {"query": each}}
        for each in ('"word:港"', '"deck:Mining" "word:霧"')
    ]
    assert call("multi", actions=searches) == [[note_id], []]
    info, unknown = call("notesInfo", notes=[note_id, -1])
    assert (info["tags"], info["cards"], unknown) == (["yomitan"], cards, {})
    (card,) = call("cardsInfo", cards=cards)
    assert [card[key] for key in ("cardId", "note", "flags", "queue")] == [*cards, note_id, 0, -1]
    assert (
        call("updateNoteFields", note=note("港") | {"id": note_id, "fields": {"Sentence": "港が見える"}})
        is None
    )
    assert call("guiBrowse", query=f"nid:{note_id},5") == cards
    assert alice.notes.get().fields == ["港", "港が見える", "[sound:yomitan_audio_港.mp3]", ""]


def test_asbplayer_exports_updates_the_last_card_and_colours_known_words(anki, alice):
    def call(action, **params):
        body = {"action": action, "version": 6, "key": anki.key, "params": params}
        reply = anki.send(body, content_type="text/plain;charset=UTF-8")
        assert reply["error"] is None
        return reply["result"]

    assert call("requestPermission")["requireApikey"] is True
    sound = {"filename": "asbp_fog.mp3", "data": "SUQz", "fields": ["Audio"]}
    picture = {"filename": "asbp_fog.jpeg", "data": encoded(b"jpeg"), "fields": ["Picture"]}
    options = {"allowDuplicate": True, "duplicateScope": "deck"}
    call("addNote", note=vocab("霧", tags=["film"], options=options, audio=sound, picture=picture))
    last = call("addNote", note=vocab("港", options=options))

    assert max(call("findNotes", query="added:1")) == last == call("notesInfo", notes=[last])[0]["noteId"]
    name = call("storeMediaFile", filename="asbp_fog.mp3", data=encoded(b"other"), deleteExisting=False)
    call(
        "updateNoteFields",
        note=vocab("", id=last, fields={"Audio": f"[sound:{name}]"}, tags=["x"], options=options),
    )
    call("addTags", notes=[last], tags="film")
    assert [(note.fields[2:], note.tags) for note in alice.notes] == [
        (["[sound:asbp_fog.mp3]", '<img src="asbp_fog.jpeg">'], "film"),
        ([f"[sound:{name}]", ""], "film"),
    ]
    assert call("retrieveMediaFile", filename="asbp_fog.mp3") == "SUQz"

    words = '("deck:Mining" OR "deck:Other") ("Word:_*")'
    cards = call("findCards", query=words)
    before = call("cardsModTime", cards=cards)
    alice.answer(alice.cards.get(source_id=cards[0]).pk, 4)
    assert [each in before for each in call("cardsModTime", cards=cards)] == [False, True]
    conditions = [
        "(edited:2 OR rated:2)",
        "is:new",
        "prop:s>=0",
        "-is:new -is:learn prop:s>=1 prop:s<21",
        "prop:due<=0",
    ]
    assert [call("findCards", query=f"{each} {words}") for each in conditions] == [
        cards,
        cards[1:],
        cards[:1],
        cards[:1],
        [],
    ]

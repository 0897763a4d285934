"""Each action's result, edge cases and error texts."""

import hashlib

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from core.models import MediaFile
from tests.support.ankiconnect import Program, encoded, vocab

DUPLICATE = "cannot create note because it is a duplicate"


def undo_last(learner):
    learner.undo(next(each for each in learner.get("changes/")["results"] if not each["undone"]))


def test_a_note_has_its_anki_id_everywhere_and_adding_can_be_undone(anki, alice):
    html = '<p onclick="x">\n港&nbsp;</p>'
    note = {
        "deckName": "mining",
        "modelName": "VOCAB",
        "fields": {"word": html, "Nope": "x"},
        "tags": ["a", "b"],
        "x": 1,
    }
    first, second = anki.addNote(note=note), anki.addNote(note=vocab("霧"))

    stored = alice.notes[0]
    assert stored.source_id == first < second
    names = ["Word", "Sentence", "Audio", "Picture"]
    info = {
        **{"noteId": first, "profile": "alice", "modelName": "Vocab", "tags": ["a", "b"]},
        "fields": {name: {"value": html * (order == 0), "order": order} for order, name in enumerate(names)},
        **{"mod": stored.modified_ms // 1000, "cards": [stored.cards.get().source_id]},
    }
    assert anki.notesInfo(notes=[1, first]) == [{}, info]
    assert anki.notesInfo(query=f"nid:{first}") == [info]
    assert anki.notesModTime(notes=[first, 1]) == [{"noteId": first, "mod": info["mod"]}, {}]
    assert anki.findNotes(query=f"nid:{stored.pk}") == anki.findNotes() == []
    assert anki.cardsToNotes(cards=info["cards"] * 2) == [first]

    undo_last(alice)
    assert (anki.findNotes(query=""), alice.cards.count()) == ([first], 1)
    alice.patch(f"notes/{stored.pk}/", {"fields": {"Sentence": "mine"}})
    alice.undo(alice.get("changes/")["results"][-1], status=409)


@pytest.mark.parametrize(
    ("note", "error"),
    [
        (vocab("x", "Nope", modelName="No pe"), "model was not found: No pe"),
        (vocab("x", "No::pe"), "deck was not found: No::pe"),
        (vocab("<br> "), "cannot create note because it is empty"),
        (vocab("", modelName="Cloze", fields={"Text": "no gap"}), "cannot create note for unknown reason"),
        (vocab("<b>港</b>", picture={"filename": "a.png", "data": "eA==", "fields": ["Picture"]}), DUPLICATE),
        (vocab("x", options={"allowDuplicate": "yes"}), "an option must be true or false"),
    ],
)
def test_a_refused_note_stores_nothing(anki, alice, note, error):
    anki.addNote(note=vocab("港"))
    assert anki.error("addNote", note=note) == error
    assert anki.canAddNotesWithErrorDetail(notes=[note]) == [{"canAdd": False, "error": error}]
    assert (alice.notes.count(), MediaFile.objects.count()) == (1, 0)


@pytest.mark.parametrize(
    ("note", "scope", "scope_options", "is_duplicate"),
    [
        (vocab("Port"), None, {}, True),
        (vocab("port"), None, {}, False),
        (vocab("Port"), "deck", {"deckName": None}, False),
        (vocab("Port"), "deck", {"checkChildren": True}, True),
        (vocab("Port"), "deck", {"deckName": "mining::sub"}, True),
        (vocab("Port"), "deck", {"deckName": "Unknown", "checkChildren": True}, False),
        (vocab("", modelName="Basic", fields={"Front": "Port"}), "collection", {}, False),
        (
            vocab("", modelName="Basic", fields={"Front": "Port"}),
            "collection",
            {"checkAllModels": True},
            True,
        ),
        (vocab("Deleted"), None, {}, False),
    ],
)
def test_the_scope_of_duplicates(anki, note, scope, scope_options, is_duplicate):
    anki.createDeck(deck="Mining::Sub")
    anki.deleteNotes(notes=anki.addNotes(notes=[vocab("Port", "Mining::Sub"), vocab("Deleted")])[1:])
    options = {"duplicateScope": scope, "duplicateScopeOptions": scope_options}
    notes = [note | {"options": options}, note | {"options": options | {"allowDuplicate": True}}]
    assert anki.canAddNotes(notes=notes) == [not is_duplicate, True]


def test_look_ups_reach_notes_only_through_an_index_on_the_first_field(anki):
    anki.addNotes(notes=[vocab(f"word {number}") for number in range(600)])
    with connection.cursor() as cursor, CaptureQueriesContext(connection) as captured:
        cursor.execute("ANALYZE core_note" if connection.vendor == "postgresql" else "SELECT 1")
        assert anki.canAddNotes(notes=[vocab("word 7")]) == [False]
        assert len(anki.findNotes(query='"word:WORD 7"')) == 1
        reading_notes = [each["sql"] for each in captured if 'FROM "core_note" ' in each["sql"]]
        plans = []
        for sql in reading_notes:
            cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
            plans.append(str(cursor.fetchall()))
    assert [("note_first_field" in plan) for plan in plans] == [True, True], plans


def test_a_look_up_within_a_deck_does_not_read_the_decks_cards(anki):
    anki.addNotes(notes=[vocab(f"word {number}") for number in range(20)])
    deck = vocab("")["deckName"]
    with connection.cursor() as cursor, CaptureQueriesContext(connection) as captured:
        assert len(anki.findNotes(query=f'"deck:{deck}" "word:word 7"')) == 1
        assert anki.findNotes(query='"deck:Other" "word:word 7"') == []
        sql = next(each["sql"] for each in captured if '"core_card"."deck_id" IN' in each["sql"])
        cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
        assert "(deck_id=?" not in str(
            cursor.fetchall()
        )  # This is how SQLite says that it starts from the deck.


def test_many_notes_are_added_all_or_not_at_all(anki, alice):
    assert anki.error("addNotes", notes=[vocab("a"), vocab("a"), vocab("b", "No")]) == str(
        [DUPLICATE, "deck was not found: No"]
    )
    assert anki.canAddNotes(notes=[vocab("a"), vocab("a")]) == [True, True]
    assert anki.addNotes(notes=[]) == anki.findNotes(query="") == []

    ids = anki.addNotes(notes=[vocab("b"), vocab("a")])

    assert [card["text"] for card in alice.queue()] == ["b", "a"]
    assert anki.findNotes(query="") == ids
    undo_last(alice)
    assert alice.queue() == []


def test_a_new_account_has_a_default_deck_and_the_built_in_types(bob):
    anki = Program(bob)
    assert (anki.deckNames(), anki.modelFieldNames(modelName="Basic")) == (["Default"], ["Front", "Back"])
    anki.addNotes(
        notes=[{"deckName": "Default", "modelName": "Basic", "fields": {"Front": each}} for each in "ab"]
    )
    assert anki.deckNamesAndIds() == {"Default": bob.cards[0].deck_id}
    assert anki.modelNamesAndIds()["Basic"] == bob.notes[0].note_type.source_id
    assert anki.modelNames().count("Basic") == 1


def test_editing_and_tagging(anki, alice):
    note_id = anki.addNote(note=vocab("a", tags=["old"]))

    def stored():
        return alice.notes.get().fields[:3], anki.getNoteTags(note=note_id)

    sound = {"filename": "s.mp3", "data": encoded(b"s"), "fields": ["Audio"]}
    fields = {"Sentence": "b", "word": "ignored"}
    assert (
        anki.updateNoteFields(note={"id": note_id, "fields": fields, "tags": ["ignored"], "audio": sound})
        is None
    )
    assert stored() == (["a", "b", "[sound:s.mp3]"], ["old"])
    anki.updateNote(note={"id": note_id, "tags": ["x::y"]})
    anki.addTags(notes=[note_id, 5], tags="p q")
    anki.removeTags(notes=[note_id], tags="p")
    anki.addTags(notes=[note_id], tags="")
    assert (stored()[1], anki.getTags()) == (["x::y", "q"], ["q", "x", "x::y"])
    anki.updateNoteTags(note=note_id, tags="only")
    assert stored()[1] == ["only"]
    assert anki.error("updateNote", note={"id": note_id})
    for _ in range(5):
        undo_last(alice)
    assert stored() == (["a", "", ""], ["old"])
    assert anki.error("guiEditNote", note=note_id).endswith(f"http://testserver/browse/?q=nid:{note_id}")
    assert "nothing was added" in anki.error("guiAddCards", note=vocab("x"))


def test_another_note_type_keeps_the_cards_progress(anki, alice):
    note_id = anki.addNote(note=vocab("a", tags=["old"]))
    alice.answer(card := alice.cards.get().pk)
    note = {"id": note_id, "modelName": "Basic (and reversed card)", "fields": {"front": "x", "Back": "y"}}

    for _ in range(2):
        assert anki.updateNoteModel(note=note) is None

    (info,) = anki.notesInfo(notes=[note_id])
    assert (info["modelName"], info["tags"], len(info["cards"])) == (note["modelName"], [], 2)
    assert (alice.card(card)["reps"], alice.notes.get().fields) == (1, ["x", "y"])
    assert anki.error("updateNoteModel", note=note | {"modelName": "No"}) == "Model 'No' not found"
    undo_last(alice)
    assert (alice.notes.get().fields[0], alice.notes.get().tags, alice.cards.get().pk) == ("a", "old", card)


def test_media_names_replacing_and_undo(anki, alice):
    def store(name, content, **more):
        return anki.storeMediaFile(filename=name, data=encoded(content), **more)

    assert [store("A b.PNG", b"one"), store("../x:?[1].mp3", b"x"), store("e\u0301.png", b"x")] == [
        "A b.PNG",
        "..x1.mp3",
        "é.png",
    ]
    assert store("A b.PNG", b"one", deleteExisting=False) == "A b.PNG"
    assert store("A b.PNG", b"two", deleteExisting=False) == f"A b-{hashlib.sha1(b'two').hexdigest()}.PNG"
    assert store("none.mp3", b"no", skipHash=hashlib.md5(b"no").hexdigest()) is None
    assert len(store("é" * 100 + ".jpeg", b"x").encode()) <= 120
    assert [
        len(anki.getMediaFilesNames(pattern=each)) for each in ("A b*", "A b.PNG", "[é]?png", "none.mp3")
    ] == [2, 1, 1, 0]

    store("A b.PNG", b"three")
    assert anki.retrieveMediaFile(filename="A b.PNG") == encoded(b"three")
    assert [anki.deleteMediaFile(filename=name) for name in ("A b.PNG", "absent")] == [None, None]
    assert anki.retrieveMediaFile(filename="A b.PNG") is False
    for content in (b"three", b"one"):
        undo_last(alice)
        assert anki.retrieveMediaFile(filename="A b.PNG") == encoded(content)


@pytest.mark.parametrize(
    "source", [{"path": __file__}, {"url": "http://example.invalid/a.png"}, {}, {"data": "é!"}]
)
def test_a_file_must_come_as_data(anki, alice, source):
    file = {"filename": "a.png", "fields": ["Picture"], **source}
    assert '"data"' in anki.error("storeMediaFile", **file)
    assert '"data"' in anki.error("addNote", note=vocab("a", picture=[file]))
    assert (anki.getMediaFilesNames(), alice.notes.count()) == ([], 0)


def test_attached_files_count_as_content_and_never_replace_others(anki, alice):
    files = [{"filename": "a.png", "data": encoded(content), "fields": ["word"]} for content in (b"1", b"2")]
    anki.addNote(note=vocab("", picture=files, video={"filename": "v.mp4", "data": "eA=="}))

    other = f"a-{hashlib.sha1(b'2').hexdigest()}.png"
    assert alice.notes.get().fields[0] == f'<img src="a.png"><img src="{other}">'
    assert set(anki.getMediaFilesNames()) == {"a.png", other, "v.mp4"}


def test_decks(anki, alice):
    anki.addNotes(notes=[vocab("a"), vocab("b")])
    first, second = anki.findCards(query="")

    assert anki.changeDeck(cards=[first], deck="Top::Sub") is None

    ids = anki.deckNamesAndIds()
    assert (list(ids), anki.createDeck(deck="top")) == (["Mining", "Top", "Top::Sub"], ids["Top"])
    assert anki.getDecks(cards=[first, second, 1]) == {"Top::Sub": [first], "Mining": [second]}
    counts = {"new_count": 1, "learn_count": 0, "review_count": 0, "total_in_deck": 1}
    assert anki.getDeckStats(decks=["Top", "No"]) == {
        str(ids["Top"]): {"deck_id": ids["Top"], "name": "Top", **counts}
    }
    preset = anki.getDeckConfig(deck="Top")
    assert (preset["dyn"], preset["new"]["perDay"], anki.getDeckConfig(deck="No")) == (False, 20, False)
    assert "cardsToo" in anki.error("deleteDecks", decks=["Top"])
    assert anki.deleteDecks(decks=["Top", "Top::Sub", "No"], cardsToo=True) is None
    assert (anki.deckNames(), anki.findCards(query="")) == (["Mining"], [second])
    undo_last(alice)
    assert anki.findCards(query="deck:Top") == [first]


def test_note_types(anki, alice):
    templates = [{"Front": "{{A}}", "Back": "{{B}}"}, {"Name": "Other", "Front": "{{B}}", "Back": "x"}]
    made = anki.createModel(modelName="Two", inOrderFields=["A", "B"], cardTemplates=templates, css="p {}")
    assert (made["id"], made["type"], [each["name"] for each in made["tmpls"]]) == (
        anki.modelNamesAndIds()["Two"],
        0,
        ["Card 1", "Other"],
    )
    assert (
        anki.error("createModel", modelName="two", inOrderFields=["A"], cardTemplates=templates[:1])
        == "Model name already exists"
    )
    assert anki.error("createModel", modelName="None", inOrderFields=[], cardTemplates=templates)
    cloze = [{"Front": "{{cloze:T}}", "Back": "{{cloze:T}}"}]
    assert (
        anki.createModel(modelName="Gaps", inOrderFields=["T"], cardTemplates=cloze, isCloze=True)["type"]
        == 1
    )
    anki.addNote(note={"deckName": "Mining", "modelName": "Two", "fields": {"A": "a"}})

    new = {"Other": {"Front": "{{A}}?", "Back": ""}, "Unknown": {"Front": "x"}}
    assert anki.updateModelTemplates(model={"name": "Two", "templates": new}) is None
    assert anki.updateModelStyling(model={"name": "Two", "css": "b {}"}) is None

    assert anki.modelTemplates(modelName="Two") == {
        "Card 1": templates[0],
        "Other": {"Front": "{{A}}?", "Back": "x"},
    }
    assert (anki.modelStyling(modelName="Two"), alice.cards.count()) == ({"css": "b {}"}, 2)
    assert anki.error("updateModelStyling", model={"name": "No", "css": ""}) == "model was not found: No"


def test_answering_and_rescheduling(anki, alice, clock):
    note_id = anki.addNote(note=vocab("港"))
    cards = anki.findCards(query="is:new")

    def info(*keys):
        return [anki.cardsInfo(cards=cards)[0][key] for key in keys]

    assert info("cardId", "note", "deckName", "modelName", "ord", "type", "queue", "due") == [
        *cards,
        note_id,
        "Mining",
        "Vocab",
        0,
        0,
        0,
        1,
    ]
    question, css, labels, modified = info("question", "css", "nextReviews", "mod")
    assert (question, labels[0], len(labels)) == (f"<style>{css}</style>港", "1 min", 4)

    assert anki.answerCards(answers=[{"cardId": cards[0], "ease": 4}, {"cardId": 1, "ease": 3}]) == [
        True,
        False,
    ]

    interval = alice.cards.get().interval_days
    assert info("type", "queue", "interval", "reps", "factor") == [2, 2, interval, 1, 2500]
    assert anki.cardsModTime(cards=[*cards, 1]) == [{"cardId": cards[0], "mod": info("mod")[0]}, {}]
    assert info("mod")[0] > modified
    row = {
        "id": alice.reviews.get().at_ms,
        "usn": 0,
        "ease": 4,
        "ivl": interval,
        "lastIvl": 0,
        "factor": 2500,
        "time": 0,
        "type": 0,
    }
    assert anki.getReviewsOfCards(cards=cards) == {str(cards[0]): [row]}
    assert "ease" in anki.error("answerCards", answers=[{"cardId": cards[0], "ease": 5}])

    assert [anki.suspend(cards=cards), anki.suspend(cards=cards), info("queue")] == [True, False, [-1]]
    assert anki.areSuspended(cards=[*cards, 1]) == [True, None]
    assert anki.error("suspend", cards=[1]) == "Card was not found: 1"
    assert [anki.unsuspend(cards=cards), anki.setDueDate(cards=cards, days="0")] == [None, True]
    assert anki.findCards(query="is:due -is:suspended prop:due=0") == cards
    clock.shift(1)
    assert [anki.forgetCards(cards=cards), info("type")] == [None, [0]]


@pytest.mark.parametrize(
    ("word", "query"),
    [
        ("<ruby>港<rt>みなと</rt></ruby>", '"word:<ruby>港<rt>みなと</rt></ruby>"'),
        ("R&amp;D: a_b*", '"deck:Mining" "word:R&amp;D: a_b*"'),
        (r"a\b", r'"word:a\b"'),
        ('a "b"_c', r'"Word:a \"b\"\_c"'),
        ("long " * 30 + "end", f'"word:{"long " * 30}end"'),
        ("x", '"Word:*x*" OR "Sentence:*x*"'),
    ],
)
def test_the_searches_that_clients_build(anki, word, query):
    wanted, _ = anki.addNotes(notes=[vocab(word), vocab("long " * 30 + "other")])
    assert anki.findNotes(query=query) == [wanted]


def test_searches_that_find_nothing_are_no_error(anki):
    anki.addNote(note=vocab("よむ"))
    for query in ("nid:-1", '"よむ" deck:current', '"YankiNamespace:*"'):
        assert anki.findNotes(query=query) == []
    assert "bracket" in anki.error("findNotes", query="(a")

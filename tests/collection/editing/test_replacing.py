"""Find and replace."""

from unittest import mock

import pytest

from collection.editing import actions, replacing
from core.search import limits
from tests.support.between_chunks import before_chunk


def preview(learner, status=200, **replacement):
    body = {"action": "replace", "q": "", "replacement": replacement}
    return learner.post("cards/bulk/preview/", body, status=status)


def fields(learner):
    return [note.fields for note in learner.notes]


@pytest.mark.parametrize(
    ("before", "replacement", "after"),
    [
        ("Colour, colour", {"find": "colour", "replace": "color"}, "color, color"),
        ("Éa éa", {"find": "éa", "replace": "x", "match_case": True}, "Éa x"),
        ("a.b axb", {"find": "a.b", "replace": "$1\\n"}, "$1\\n axb"),
        ("R&amp;D a&nbsp;b", {"find": "r&d a b", "replace": "a < b"}, "a &lt; b"),
        (
            '<b>b</b> <img src="b.png">[sound:b.mp3]',
            {"find": "b", "replace": "c"},
            '<b>c</b> <img src="b.png">[sound:b.mp3]',
        ),
        ("{{c1::a&#58;:b::hint}} x", {"find": "b", "replace": "c"}, "{{c1::a&#58;:c::hint}} x"),
        ("{{c1::a&#58;:b}} a::b", {"find": "a::b", "replace": "a::c"}, "{{c1::a&#58;&#58;c}} a::c"),
        (
            "e {{c0::image-occlusion:text:text=set {a} b:scale=1.}} e",
            {"find": "e", "replace": "x"},
            "x {{c0::image-occlusion:text:text=set {a} b:scale=1.}} x",
        ),
        ("<b>x</b>", {"find": "b>", "replace": "i>", "mode": "html"}, "<i>x</i>"),
        (
            "Müller, Jo",
            {"find": r"^(\w+), (\w+)(x)?", "replace": "$2 ${1}$3$$", "mode": "regex"},
            "Jo Müller$",
        ),
        ("a", {"find": "$", "replace": "!", "mode": "regex", "field": "front"}, "a!"),
    ],
)
def test_replacing(alice, before, replacement, after):
    alice.note(Front=before, Back="")
    shown = preview(alice, **replacement)["replacement"]
    assert (shown["notes"], fields(alice)) == (1, [[before, ""]])

    change = alice.act("replace", "", replacement=replacement)

    assert (change["count"], fields(alice)) == (1, [[after, ""]])
    alice.undo(change)
    assert fields(alice) == [[before, ""]]


def test_only_the_chosen_field_of_the_chosen_cards_changes(alice):
    alice.note("One", Front="x", Back=f"{'long ' * 20}x")
    alice.note("Two", Front="x", Back="x")
    replacement = {"find": "x", "replace": "y", "field": "Back"}

    example = {"field": "Back", "before": f"…{'long ' * 6}x", "after": f"…{'long ' * 6}y"}
    assert preview(alice, **replacement)["replacement"]["examples"][0] == example
    alice.act("replace", "deck:Two", replacement=replacement)

    assert fields(alice)[1] == ["x", "y"]
    assert alice.search("back:y") == alice.search("deck:Two")
    assert fields(alice)[0][1].endswith("x")


def test_cards_follow_and_a_note_that_would_have_none_is_left(alice):
    both = [alice.note(note_type="Cloze", Text=f"{{{{c1::{word}}}}} {{{{c2::b}}}}") for word in "xy"]
    alice.note(note_type="Cloze", Text="{{c2::only}}")
    replacement = {"find": r"\{\{c2::(\w+)\}\}", "replace": "$1", "mode": "regex"}
    assert preview(alice, **replacement)["replacement"]["notes_left"] == 1

    change = alice.act("replace", "", replacement=replacement)

    assert (change["count"], alice.cards.count()) == (2, 3)
    alice.patch(f"notes/{both[0]['id']}/", {"fields": {"Extra": "edited"}})
    assert alice.undo(change)["left"] == 2
    assert [alice.get(f"notes/{note['id']}/")["cards"] for note in both] == [
        both[0]["cards"][:1],
        both[1]["cards"],
    ]


def test_a_large_replacement_is_a_job_that_keeps_an_edit_made_meanwhile(alice):
    alice.many_notes({"Front": f"a{number}"} for number in range(12))
    last = alice.notes.last()
    with mock.patch.object(actions, "MAX_AT_ONCE", 1):
        alice.act("replace", "", replacement={"find": "a", "replace": "aa"}, status=202)
    with before_chunk(1, lambda: alice.patch(f"notes/{last.pk}/", {"fields": {"Front": "mine"}})):
        alice.finish_jobs()

    assert [each[0] for each in fields(alice)] == [*(f"aa{number}" for number in range(11)), "mine"]
    labels = [change["label"] for change in alice.get("changes/")["results"]]
    assert "Changed 11 notes by replacing “a”, and left 1 note that you edited meanwhile" in labels


@pytest.mark.parametrize(
    ("replacement", "message"),
    [
        ({"find": "(", "replace": "", "mode": "regex"}, "cannot be used: missing )"),
        ({"find": "a", "replace": "$1", "mode": "regex"}, "no group for $1"),
        ({"find": "a", "replace": "b" * 1000}, "5,000,000 characters at most"),
    ],
)
def test_what_cannot_be_done_is_refused_and_changes_nothing(alice, replacement, message):
    alice.note(Front="a" * 6000, Back="")
    assert message in preview(alice, 400, **replacement)["replacement"][0]
    alice.act("replace", "", replacement=replacement, status=400)
    assert fields(alice) == [["a" * 6000, ""]]


def test_the_time_is_limited(alice, monkeypatch):
    card = alice.new_card()
    monkeypatch.setattr(limits, "MAX_SECONDS", 0)
    monkeypatch.setattr(replacing, "_EXTRA_SECONDS_PER_NOTE", 0)
    assert (
        "stopped"
        in alice.act("replace", [card], replacement={"find": "q", "replace": ""}, status=400)["q"][0]
    )

from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from collection.editing.rich_text import rich_text
from core.models import Note, Preset
from tests.support.files import ANKI
from tests.support.learner import EASY
from tests.support.packages import card_of

ODD = "<P CLASS=x>cafe\u0301 <script>let a = 1 < 2</script><!-- note -->\r\n"


def test_editing_one_field_leaves_the_others_and_all_progress_alone(alice):
    note = alice.note()
    Note.objects.update(fields=["question", ODD])
    before = alice.answer(note["cards"][0], EASY)["card"]

    edited = alice.patch(f"notes/{note['id']}/", {"fields": {"Front": "better"}})

    assert edited["fields"] == {"Front": "better", "Back": ODD}
    after = alice.card(before["id"])
    assert {key for key in after if after[key] != before[key]} == {
        "question",
        "answer",
        "text",
        "content_stamp",
    }
    assert alice.search("better") == note["cards"]


def test_a_deletion_that_is_taken_out_and_put_back_keeps_its_card(alice):
    note = alice.note(note_type="Cloze", Text="{{c1::a}} {{c2::b}}")
    one, two = note["cards"]
    due = alice.answer(two, EASY)["card"]["due"]

    def cards_with(text, **options):
        return alice.patch(f"notes/{note['id']}/", {"fields": {"Text": text}}, **options).get("cards")

    first, three = cards_with("{{c1::a}} b {{c3::c}}")
    assert alice.search("") == [one, three] == [first, three]
    cards_with("nothing hidden", status=400)
    assert cards_with("{{c1::a}} {{c2::b}} {{c3::c}}") == [one, two, three]
    assert alice.card(two)["due"] == due


def test_two_editors_can_change_different_fields_but_not_overwrite_each_other(alice):
    path = f"notes/{alice.note(tags=['a'])['id']}/"
    alice.patch(path, {"fields": {"Front": "one"}, "fields_were": {"Front": "question"}, "tags": ["b"]})
    alice.patch(path, {"fields": {"Back": "two"}, "fields_were": {"Back": "answer"}})

    refused = alice.patch(
        path, {"fields": {"Front": "three"}, "fields_were": {"Front": "question"}}, status=409
    )
    alice.patch(path, {"tags": ["c"], "tags_were": ["a"]}, status=409)

    assert "“Front”" in refused["detail"]
    assert alice.get(path)["fields"] == {"Front": "one", "Back": "two"}


def test_a_preview_renders_warns_and_saves_nothing(alice):
    note = alice.note(Front="<b>Lima</b>")

    def preview(**data):
        return alice.post("notes/preview/", data)

    assert preview(fields={"Front": "Lima "})["duplicates"] == [note["id"]]
    assert preview(note=note["id"])["duplicates"] == []
    assert "Choose the note type Cloze" in preview(fields={"Front": "{{c1::x}}"})["warning"]
    assert [card["name"] for card in preview(note_type="Cloze", fields={"Text": "{{c2::x}}"})["cards"]] == [
        "Cloze 2"
    ]
    assert alice.get("notes/")["count"] == 1


@pytest.mark.parametrize(
    "field",
    [
        "<img src=x onerror=a()>",
        "<script>a()</script>",
        "<a href='javascript:a()'>x</a>",
        "<svg></svg>",
        "<p id=fields>",
        "<div hx-get=/x>",
        "<style>*{}</style>",
        "<img src='https://example.org/a.png'>",
        "<!-- c -->",
        "<![x",
        "{{c1::std&#58;:vector}}",
        "{{c1::x^&#123;2&#x7D;}}",
        "{&#123;c1::not a gap}}",
    ],
)
def test_html_that_cleaning_would_change_is_never_given_as_rich_text(field):
    assert rich_text(field) is None


def test_ordinary_formatting_is_rich_text():
    field = (
        '<div style="color: red"><b>a</b> &amp; <img src="red square.png"><a '
        'href="https://example.org">b</a></div>'
    )
    assert rich_text(field) == field


def test_pasted_pictures_get_safe_names_of_their_own(alice):
    def upload(name, content):
        reply = alice.client.post(
            "/api/v1/media/", {"file": SimpleUploadedFile(name, content)}, format="multipart"
        )
        assert reply.status_code == 201
        return reply.json()["name"]

    assert upload("image.png", b"1") == upload("image.png", b"1") != upload("image.png", b"2")
    assert upload("a <b> #]ü.png", b"1") == "a-b-ü-6b86b273ff34.png"


def test_renaming_and_moving_a_deck_takes_its_subdecks_and_cards_along(alice):
    card, path = alice.new_card("A::B::C"), f"decks/{alice.deck('A::B')}/"
    alice.deck("x")

    assert alice.patch(path, {"name": "X::New::Bé"})["name"] == "x::New::Bé"
    alice.patch(path, {"name": "x::new::BÉ"})

    assert alice.card(card)["deck_name"] == "x::New::BÉ::C"
    assert "into itself" in alice.patch(path, {"name": "x::New::BÉ::C::D"}, status=400)["name"][0]
    assert "already" in alice.patch(path, {"name": "a"}, status=400)["name"][0]
    assert alice.get("decks/")["count"] == 5


def test_a_decks_cards_follow_the_weights_of_its_new_preset_and_no_due_date_moves(alice):
    alice.import_file(ANKI / "current.apkg")
    before = card_of(alice, "basic")

    alice.patch(
        f"decks/{before.deck_id}/", {"preset": Preset.objects.get(name="Exam").pk, "preset_below": True}
    )

    after = card_of(alice, "basic")
    assert (after.stability != before.stability, after.due_day) == (True, before.due_day)
    assert alice.get(f"decks/{alice.deck('General::Maths')}/")["desired_retention"] == 0.93


@pytest.mark.parametrize(
    "options",
    [
        {"learn_steps_s": [0]},
        {"easy_days": [1]},
        {"max_interval_days": 0},
        {"desired_retention": 90},
        {"review_order": 99},
        {"new_per_day": -1},
    ],
)
def test_a_preset_refuses_nonsense(alice, options):
    assert alice.post("presets/", {"name": "P"} | options, status=400).keys() == options.keys()


def test_a_preset_in_use_cannot_be_deleted(alice):
    used, spare = (
        alice.get(f"decks/{alice.deck()}/")["preset"],
        alice.post("presets/", {"name": "P"}, status=201)["id"],
    )
    alice.delete(f"presets/{used}/", status=409)
    alice.delete(f"presets/{spare}/", status=204)


def test_a_note_sent_twice_with_one_key_is_added_once(alice, bob):
    key = str(uuid4())
    first, again, bobs = (
        each.post("notes/", {"deck": each.deck(), "fields": {"Front": "a"}, "key": key}, status=201)
        for each in (alice, alice, bob)
    )
    assert first == again != bobs
    assert alice.search("") == first["cards"]


def test_the_sample_deck_is_added_once(alice):
    for _ in range(2):
        assert alice.post("decks/sample/", status=201)["counts"]["new"] == 11
    assert not [card for card in alice.queue() if "card-problem" in card["answer"]]


def test_a_cards_curve_falls_between_answers_and_passes_through_its_recall(alice):
    alice.import_file(ANKI / "current.apkg")
    card = alice.card(card_of(alice, "basic").pk)

    curve = alice.get(f"cards/{card['id']}/curve/")

    assert sum(point["recall"] == 1 for point in curve) == 5
    past = [point["recall"] for point in curve if point["at"] < "2026-04-15T08"]
    assert past[-1] > card["retrievability"] > curve[len(past)]["recall"] > curve[-1]["recall"]
    assert alice.get(f"cards/{card_of(alice, 'reset-still-new').pk}/curve/") == []

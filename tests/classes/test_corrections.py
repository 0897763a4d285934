from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from classes.models import FieldConflict
from collection.editing.purging import purge
from core.basics.days import now_ms
from core.models import Card, Note, NoteType
from core.vocabulary import Phase
from tests.classes.test_handing_out import deck_names, shown
from tests.forms.reading import Page
from tests.security.visiting import browser_of
from tests.support.learner import EASY
from tests.support.school import School, card_of, edit, finish_all_jobs, notes_of, redesign, schedules_of

REVERSED = "Basic (and reversed card)"


def submit(learner, url, label, **entries):
    """Press the first button with this label, and return the page that follows."""
    browser = browser_of(learner, enforce_csrf_checks=True)
    forms = Page(url, browser.get(url).text).forms
    form, button = next(
        (form, each) for form in forms for each in form.buttons if each["label"].startswith(label)
    )
    pressed = {button["name"]: button.get("value", "")} if "name" in button else {}
    reply = browser.post(button.get("formaction", form.action), form.values | pressed | entries, follow=True)
    finish_all_jobs()
    return reply


def type_of(learner, guid):
    return notes_of(learner)[guid].note_type


def test_a_correction_keeps_progress_tags_flags_and_other_edits(school, teacher, guid, pupil):
    card = card_of(pupil, guid).pk
    pupil.answer(card, EASY)
    pupil.act("flag", [card], flag=3)
    edit(pupil, guid, ["animals", "mine"], Front="the dog")
    before, version = schedules_of(pupil), Card.objects.get(pk=card).version
    edit(teacher, guid, ["nouns"], Back="Hund")
    assert notes_of(pupil)[guid].fields == ["the dog", "Hunt"]

    school.publish()

    assert (notes_of(pupil)[guid].fields, notes_of(pupil)[guid].tags) == (["the dog", "Hund"], "mine nouns")
    assert (schedules_of(pupil), Card.objects.get(pk=card).version) == (before, version)
    assert (pupil.search("Hund"), FieldConflict.objects.count()) == ([card], 0)


@pytest.mark.parametrize(
    ("button", "expected"),
    [("Use the teacher", "Hund"), ("Keep mine", "Köter"), ("Keep both", "Köter<br>Hund")],
)
def test_a_pupil_who_edited_the_same_field_sees_both_and_chooses(
    school, teacher, guid, pupil, button, expected
):
    edit(pupil, guid, Back="Köter")
    edit(teacher, guid, Back="Hund")
    school.publish()
    browser = browser_of(pupil)
    assert "Choose which text to keep" in browser.get("/").text
    assert all(text in browser.get("/classes/choices/").text for text in ("Köter", "Hund"))

    submit(pupil, "/classes/choices/", button)
    edit(teacher, guid, Front="a dog")
    school.publish()

    assert notes_of(pupil)[guid].fields == ["a dog", expected]
    assert "Nothing is left to choose" in browser.get("/classes/choices/").text


def test_a_choice_from_an_outdated_page_changes_nothing(school, teacher, guid, pupil):
    edit(pupil, guid, Back="Köter")
    edit(teacher, guid, Back="Hund")
    school.publish()

    assert "has changed since" in submit(pupil, "/classes/choices/", "Use the teacher", stamp="earlier").text
    assert (notes_of(pupil)[guid].fields[1], FieldConflict.objects.get().text) == ("Köter", "Hund")


def test_a_gap_in_the_chosen_text_becomes_a_card_of_the_class(school, teacher):
    guid = teacher.note(note_type="Cloze", Text="{{c1::a}} b")["guid"]
    school.hand_out()
    edit(pupil := school.admit("pupil"), guid, Text="{{c1::a}} mine")
    edit(teacher, guid, Text="{{c1::a}} {{c2::b}}")
    school.publish()
    assert pupil.cards.count() == 1

    submit(pupil, "/classes/choices/", "Use the teacher")
    pupil.answer(card_of(pupil, guid, 1).pk)

    assert [(card["ord"], card["answers"]) for card in school.report()["cards"]] == [(0, 0), (1, 1)]


def test_learn_again_resets_that_note_once(school, teacher, guid):
    other = teacher.note(Front="cat")["guid"]
    school.hand_out()
    pupil = school.admit("pupil")
    for each in (guid, other):
        pupil.answer(card_of(pupil, each).pk, EASY)
        edit(teacher, each, Back="right")

    submit(teacher, f"/classes/shares/{school.share}/publish/", "Publish", learn_again=guid)

    assert [card_of(pupil, each).phase for each in (guid, other)] == [Phase.NEW, Phase.REVIEW]
    assert ([card["guid"] for card in pupil.queue()], pupil.reviews.answers().count()) == ([guid], 2)
    assert "Your teacher marked 1 card to learn again" in browser_of(pupil).get("/").text
    pupil.answer(card_of(pupil, guid).pk, EASY)
    edit(teacher, guid, Front="a dog")
    school.publish()
    assert card_of(pupil, guid).phase == Phase.REVIEW


def test_the_page_publishes_only_what_it_showed(school, teacher, guid, pupil):
    url, browser = f"/classes/shares/{school.share}/publish/", browser_of(teacher)
    edit(teacher, guid, Back="Hund")
    form = Page(url, (page := browser.get(url)).text).forms[0]
    assert all(text in page.text for text in ("1 note edited", "Hunt", "Hund"))
    edit(teacher, guid, Front="unseen")

    assert "nothing was published" in browser.post(url, form.values).text
    finish_all_jobs()
    assert notes_of(pupil)[guid].fields == ["dog", "Hunt"]


def test_the_page_publishes_to_other_classes_with_the_same_changes(school, teacher, guid, pupil):
    (other := School("7c", teacher)).hand_out()
    second = other.admit("second")
    edit(teacher, guid, Back="Hund")

    submit(teacher, f"/classes/shares/{school.share}/publish/", "Publish")

    assert [notes_of(each)[guid].fields[1] for each in (pupil, second)] == ["Hund", "Hund"]


def test_the_preview_lists_each_kind_of_change_and_ignores_studying(school, teacher):
    edited, moved, removed = (teacher.note(Front=word)["guid"] for word in ("edited", "moved", "removed"))
    school.hand_out()
    teacher.answer(card_of(teacher, moved).pk)
    edit(teacher, moved, ["marked"])
    assert not any(teacher.get(f"shares/{school.share}/preview/").values())

    edit(teacher, edited, Back="new")
    teacher.act("move", [card_of(teacher, moved).pk], deck=teacher.deck("Deck::Sub"))
    teacher.act("move", [card_of(teacher, removed).pk], deck=teacher.deck("Elsewhere"))
    teacher.note(Front="added")
    preview = teacher.get(f"shares/{school.share}/preview/")

    assert preview.pop("others") == ["The subdeck “Sub” is added."]
    assert {kind: [note["text"] for note in notes] for kind, notes in preview.items()} == {
        kind: [kind] for kind in preview
    }


def test_the_preview_shows_a_changed_template_beside_other_changes_of_its_type(school, teacher, guid, pupil):
    fields = [0, {"ord": 1, "name": "German"}, {"name": "Hint"}]
    (stored,) = type_of(teacher, guid).templates
    template = {"ord": 0, "name": stored["name"], "question": f"Translate {stored['question']}"}
    redesign(teacher, type_of(teacher, guid), fields=fields, templates=[template])

    preview = browser_of(teacher).get(f"/classes/shares/{school.share}/publish/").context["preview"]

    assert [(each.label, each.after.marked) for each in preview.designs] == [
        (f"Basic, front of {stored['name']}", "Translate ")
    ]
    assert (len(preview.others), preview.edited) == (3, [])


def test_a_removed_note_keeps_its_history_and_comes_back_with_its_progress(
    school, teacher, guid, pupil, clock
):
    pupil.answer(card_of(pupil, guid).pk, EASY)
    before, deletion = schedules_of(pupil), teacher.act("delete", "")

    school.publish()
    assert (pupil.cards.count(), pupil.reviews.count()) == (0, 1)
    assert pupil.get("changes/")["results"][0]["label"] == "Your teacher removed 1 note"
    teacher.undo(deletion)
    school.publish()
    assert schedules_of(pupil) == before

    teacher.act("delete", "")
    school.publish()
    clock.shift(timedelta(days=31))
    purge(now_ms())
    assert (Note.objects.count(), pupil.reviews.count(), school.report()["learners"][0]["answers"]) == (
        0,
        1,
        1,
    )


@pytest.mark.parametrize("days", [0, 31])
def test_a_card_that_the_pupil_deleted_stays_away_until_they_ask(school, teacher, guid, pupil, clock, days):
    pupil.delete(f"decks/{pupil.deck()}/")
    clock.shift(timedelta(days=days))
    purge(now_ms())
    edit(teacher, guid, Back="Hund")
    school.publish()
    assert (shown(pupil), deck_names(pupil)) == ({}, [])

    submit(pupil, "/classes/", "Get it back")

    assert shown(pupil) == shown(teacher)
    assert "Get it back" not in browser_of(pupil).get("/classes/").text


def test_decks_that_swap_names_keep_the_pupils_options(school, teacher):
    for name in "AB":
        teacher.note(f"Deck::{name}", Front=name)
    school.hand_out()
    pupil = school.admit("pupil")
    pupil.patch(f"decks/{pupil.deck('Deck::A')}/", {"reviews_per_day": 7})
    for old, new in (("Deck::A", "Deck::X"), ("Deck::B", "Deck::A"), ("Deck::X", "Deck::B"), ("Deck", "Top")):
        teacher.patch(f"decks/{teacher.deck(old)}/", {"name": new})

    school.publish()

    assert (shown(pupil), deck_names(pupil)) == (shown(teacher), deck_names(teacher))
    assert pupil.get(f"decks/{pupil.deck('Top::B')}/")["reviews_per_day"] == 7


def test_a_deck_that_the_pupil_renamed_gets_the_new_notes(school, teacher, pupil):
    pupil.patch(f"decks/{pupil.deck()}/", {"name": "School::German"})
    teacher.note("Deck::Sub", Front="cat")

    school.publish()

    assert deck_names(pupil) == ["School", "School::German", "School::German::Sub"]


def test_a_removed_subdeck_stays_only_with_the_pupils_own_cards(school, teacher, guid):
    for name in ("Deck::Empty", "Deck::Used"):
        teacher.note(name, Front=name)
    school.hand_out()
    (pupil := school.admit("pupil")).note("Deck::Used", Front="mine")
    for name in ("Deck::Empty", "Deck::Used"):
        teacher.delete(f"decks/{teacher.deck(name)}/")

    school.publish()

    assert (deck_names(pupil), sorted(card["text"] for card in pupil.queue())) == (
        ["Deck", "Deck::Used"],
        ["dog", "mine"],
    )


def test_a_new_design_reaches_the_class_notes_but_not_the_pupils_own(school, teacher):
    guid = teacher.note(note_type=REVERSED, Front="dog", Back="Hund")["guid"]
    school.hand_out()
    pupil = school.admit("pupil")
    own = pupil.note(note_type=type_of(pupil, guid).pk, Front="own", Back="eigen")["guid"]
    pupil.answer(backwards := card_of(pupil, guid, 1).pk, EASY)
    before = (
        schedules_of(pupil)[backwards],
        {key: value for key, value in shown(pupil).items() if key[0] == own},
    )
    third = {"name": "Third", "question": "{{English}}?", "answer": "{{Hint}}"}
    fields = [1, {"ord": 0, "name": "English"}, {"name": "Hint"}]

    redesign(teacher, type_of(teacher, guid), fields=fields, templates=[1, third], css="b {}")
    school.publish()

    assert {key: value for key, value in shown(pupil).items() if key[0] == guid} == shown(teacher)
    assert type_of(pupil, guid).layout == type_of(teacher, guid).layout
    assert (card_of(pupil, guid, 0).pk, card_of(pupil, guid, 1).phase) == (backwards, Phase.NEW)
    assert (
        schedules_of(pupil)[backwards],
        {key: value for key, value in shown(pupil).items() if key[0] == own},
    ) == before


def test_a_pupils_own_field_and_template_outlast_the_teachers_changes(school, teacher, guid, pupil):
    own = {"name": "Mine", "question": "{{Back}}", "answer": "{{Front}} {{Memo}}"}
    redesign(pupil, type_of(pupil, guid), fields=[0, 1, {"name": "Memo"}], templates=[0, own])
    edit(pupil, guid, Memo="hound")
    before = schedules_of(pupil)

    redesign(teacher, type_of(teacher, guid), fields=[0, {"ord": 1, "name": "German"}, {"name": "Plural"}])
    added = teacher.note(Front="cat", German="Katze")["guid"]
    school.publish()

    note = notes_of(pupil)[guid]
    assert (note.note_type.field_names, note.fields) == (
        ["Front", "German", "Plural", "Memo"],
        ["dog", "Hunt", "", "hound"],
    )
    assert note.note_type.templates[1]["question"] == "{{German}}"
    assert before.items() <= schedules_of(pupil).items()
    assert (pupil.cards.filter(note__guid=added).count(), NoteType.objects.owned_by(pupil.user).count()) == (
        2,
        1,
    )


def test_a_pupils_styling_is_kept_aside_when_the_teacher_changes_it_too(school, teacher, guid, pupil):
    for learner, css in ((pupil, "mine"), (teacher, "theirs")):
        redesign(learner, type_of(learner, guid), css=css)

    school.publish()

    assert type_of(pupil, guid).css == "theirs"
    assert NoteType.objects.owned_by(pupil.user).get(name="Basic (your version)").css == "mine"


def test_a_pupils_text_in_a_removed_field_is_not_lost(school, teacher, guid):
    redesign(teacher, type_of(teacher, guid), fields=[0, 1, {"name": "Memo"}])
    edit(teacher, guid, Memo="the teacher's")
    school.hand_out()
    pupil, other = school.admit("pupil"), school.admit("other")
    edit(pupil, guid, Memo="hound")

    redesign(teacher, type_of(teacher, guid), fields=[0, 1])
    school.publish()

    assert [notes_of(each)[guid].fields for each in (pupil, other)] == [["dog", "Hunt"]] * 2
    assert FieldConflict.objects.get().owner == pupil.user
    submit(pupil, "/classes/choices/", "Add it to “Back”")
    assert notes_of(pupil)[guid].fields == ["dog", "Hunt<br>hound"]


def test_publishing_one_correction_costs_the_same_in_a_larger_deck(first_ids, clock, monkeypatch):
    def cost(size):
        school, loaded = School(f"class-{size}"), []
        school.teacher.many_notes({"Front": f"{n}"} for n in range(size))
        school.hand_out()
        school.admit(f"pupil-{size}")
        edit(school.teacher, next(iter(notes_of(school.teacher))), Back="corrected")
        with CaptureQueriesContext(connection) as queries:
            school.publish()
        with connection.cursor() as cursor:
            for query in (each["sql"] for each in queries if each["sql"].startswith("SELECT")):
                cursor.execute(query)
                loaded += cursor.fetchall()
        return len(queries), len(loaded)

    assert cost(3) == cost(40)

from datetime import timedelta
from io import BytesIO

import pytest
from django.utils import timezone

from classes import sharing
from classes.delivery import updating
from classes.models import CardLink, Share, SharedNote
from classes.people.classes import delete_class
from classes.publishing import changes
from classes.tasks import update_classes
from collection.account_deletion import close_account
from core.collection_rules.notes import render
from core.jobs.queueing import requeue_dead
from core.jobs.running import run_job
from core.media.store import store_blob
from core.models import Card, Deck, Import, Job, MediaFile, Note, Review
from core.vocabulary import Phase
from tests.support.files import ANKI
from tests.support.school import School, card_of, edit, finish_all_jobs, notes_of, schedules_of


def shown(learner):
    cards = learner.cards.with_content()
    return {
        (card.note.guid, card.ord): (card.deck.name, card.note.fields, card.note.note_type.css)
        for card in cards
    }


def deck_names(learner):
    return sorted(Deck.objects.owned_by(learner.user).live().values_list("name", flat=True))


def upload(learner, name, content):
    blob = store_blob(BytesIO(content))
    MediaFile.objects.create(owner=learner.user, name=name, digest=blob.digest, size=blob.size)


def files_of(learner):
    return dict(MediaFile.objects.owned_by(learner.user).values_list("name", "digest"))


def test_each_pupil_gets_new_cards_without_the_teachers_progress(school, teacher):
    teacher.import_file(ANKI / "current.apkg", deck="All")
    assert teacher.reviews.exists()
    teacher.act("add_tags", "", tags=["marked", "leech", "kept"])
    teacher.act("flag", "", flag=2)
    teacher.note("Private", Front="private")
    early = school.admit("early")

    school.hand_out("All")
    late = school.admit("late")

    expected = {key: value for key, value in shown(teacher).items() if value[0] != "Private"}
    for pupil in (early, late):
        assert shown(pupil) == expected
        progress = pupil.cards.values_list(
            "phase", "reps", "stability", "flag", "suspended", "buried_until_day"
        )
        assert set(progress) == {(Phase.NEW, 0, None, 0, False, 0)}
        assert not Review.objects.owned_by(pupil.user).exists()
        assert pupil.search("tag:marked or tag:leech") == []
        assert len(pupil.search("tag:kept")) == len(expected)
        assert pupil.queue()


def test_notes_that_the_database_copies_equal_those_added_one_by_one(school, teacher, monkeypatch):
    def rows(learner):
        ignored = {"id", "owner_id", "revision", "note_id", "deck_id", "note_type_id", "card_id", "copy_id"}
        links = CardLink.objects.filter(copy__pupil=learner.user)
        tables = (Note.objects.owned_by(learner.user), learner.cards, links)
        return [
            sorted(repr({k: v for k, v in row.items() if k not in ignored}) for row in each.values())
            for each in tables
        ]

    teacher.import_file(ANKI / "current.apkg", deck="All")
    school.hand_out("All")
    with monkeypatch.context() as patch:
        patch.setattr(updating, "update_notes", None)
        copied = school.admit("copied")
    monkeypatch.setattr(updating, "copy_new_notes", lambda *_: set())

    assert rows(copied) == rows(school.admit("added"))


def test_new_cards_come_in_the_teachers_order(school, teacher):
    cards = [teacher.new_card(Front=word) for word in ("one", "two", "three")]
    teacher.act("put_first", [cards[2]])
    school.hand_out()

    assert [card["text"] for card in school.admit("pupil").queue()] == ["three", "one", "two"]


def test_only_the_files_of_the_deck_are_given_and_their_content_is_stored_once(school, teacher, settings):
    for name in ("a b#.png", "word.mp3", "_font.ttf", "cat.jpg", "private.png"):
        upload(teacher, name, name.encode())
    design = {"name": "Own", "like": "Basic", "css": "@font-face { src: url(_font.ttf) }"}
    template = {
        "ord": 0,
        "name": "Card",
        "question": '{{Front}}<img src="{{Front}}.jpg">',
        "answer": "{{Back}}",
    }
    teacher.post("note-types/", design | {"templates": [template]}, status=201)
    teacher.note(
        note_type="Own", Front="cat", Back='<img src="a b#.png">[sound:word.mp3]<img src="later.png">'
    )
    stored = set(settings.MEDIA_ROOT.rglob("*"))

    school.hand_out()
    pupil = school.admit("pupil")

    assert files_of(pupil) == {
        name: digest for name, digest in files_of(teacher).items() if name != "private.png"
    }
    assert set(settings.MEDIA_ROOT.rglob("*")) == stored
    upload(teacher, "later.png", b"later")
    school.publish()
    assert "later.png" in files_of(pupil)


def test_a_pupils_file_of_the_same_name_stays_theirs(school, teacher, alice):
    upload(teacher, "map.png", b"the teacher's")
    upload(alice, "map.png", b"her own")
    guid, own = teacher.note(Front='<img src="map.png">')["guid"], files_of(alice)["map.png"]
    school.hand_out()

    school.admit(alice)
    edit(teacher, guid, Back='<img src="map.png">')
    school.publish()

    (name,) = files_of(alice).keys() - {"map.png"}
    assert files_of(alice) == {"map.png": own, name: files_of(teacher)["map.png"]}
    assert notes_of(alice)[guid].fields == [f'<img src="{name}">'] * 2


def test_a_pupil_who_imported_the_deck_keeps_notes_and_progress(school, teacher, alice):
    for each in (teacher, alice):
        each.import_file(ANKI / "current.apkg", deck="All")
    guid, note = next(iter(notes_of(teacher).items()))
    edit(teacher, guid, **{note.note_type.field_names[-1]: "corrected"})
    before, reviews, decks = schedules_of(alice), alice.reviews.count(), deck_names(alice)

    school.admit(alice)
    school.hand_out("All")

    assert (schedules_of(alice), alice.reviews.count(), deck_names(alice)) == (before, reviews, decks)
    assert shown(alice) == shown(teacher)
    # Neither importing the older file again nor undoing both imports takes away the class's cards.
    alice.import_file(ANKI / "current.apkg", deck="All")
    assert shown(alice) == shown(teacher)
    for entry in Import.objects.owned_by(alice.user).order_by("-pk"):
        alice.client.post(f"/api/v1/imports/{entry.pk}/undo/")
        finish_all_jobs()
    assert Import.objects.owned_by(alice.user).earliest("pk").undone_at
    assert shown(alice) == shown(teacher)


def test_importing_the_original_file_later_does_not_undo_a_correction(school, teacher):
    teacher.import_file(ANKI / "current.apkg", deck="All")
    guid, note = next(iter(notes_of(teacher).items()))
    edit(teacher, guid, **{note.note_type.field_names[-1]: "corrected"})
    school.hand_out("All")

    (pupil := school.admit("pupil")).import_file(ANKI / "current.apkg", deck="All")

    assert shown(pupil) == shown(teacher)


def test_notes_from_the_same_spreadsheet_are_not_doubled(school, teacher, alice, tmp_path):
    (table := tmp_path / "Words.csv").write_text("dog,Hund\ncat,Katze\n")
    for each in (teacher, alice):
        each.import_file(table)
    alice.answer(alice.queue()[0]["id"])
    before = schedules_of(alice)

    school.admit(alice)
    school.hand_out("Words")

    assert (schedules_of(alice), shown(alice), deck_names(alice)) == (before, shown(teacher), ["Words"])


def test_a_pupils_own_deck_and_note_with_the_same_names_stay_apart(school, teacher, guid, alice):
    own = alice.note(note_type="Cloze", Text="{{c1::mine}}")
    Note.objects.filter(pk=own["id"]).update(guid=guid)
    school.hand_out(new_per_day=3)

    school.admit(alice)

    assert sorted(value[:2] for value in shown(alice).values()) == [
        ("Deck", ["{{c1::mine}}", ""]),
        ("Deck (7b)", ["dog", "Hunt"]),
    ]
    assert {deck["name"]: deck["new_per_day"] for deck in alice.get("decks/")["results"]} == {
        "Deck": None,
        "Deck (7b)": 3,
    }


def test_the_same_deck_through_two_classes_is_one_copy_that_never_goes_back(school, teacher, guid, alice):
    other = School("7c", teacher)
    school.hand_out()
    other.hand_out()
    edit(teacher, guid, Back="Hund")
    school.publish()

    school.admit(alice)
    other.admit(alice)

    assert list(shown(alice).values()) == list(shown(teacher).values())
    edit(teacher, guid, Back="der Hund")
    other.publish()
    assert notes_of(alice)[guid].fields == ["dog", "der Hund"]
    teacher.note(Front="cat")
    teacher.act("delete", [card_of(teacher, guid).pk])
    school.publish()
    assert guid in notes_of(alice)
    other.publish()
    assert guid not in notes_of(alice)


def test_a_subdeck_arrives_on_its_day(school, teacher, clock):
    for deck in ("Deck", "Deck::Later", "Deck::Later::Inside"):
        teacher.note(deck, Front=deck)
    school.hand_out(releases={str(teacher.deck("Deck::Later")): "2026-04-17"})
    pupil = school.admit("pupil")

    for days, expected in ((1, ["Deck"]), (1, ["Deck", "Deck::Later", "Deck::Later::Inside"])):
        clock.shift(timedelta(days=days))
        update_classes()
        finish_all_jobs()
        assert deck_names(pupil) == sorted(card["text"] for card in pupil.queue()) == expected


def test_a_date_that_is_set_late_takes_back_only_untouched_cards(school, teacher):
    studied, edited, untouched = (teacher.note("Deck::Later", Front=word)["guid"] for word in "abc")
    school.hand_out()
    pupil = school.admit("pupil")
    pupil.answer(card_of(pupil, studied).pk)
    edit(pupil, edited, Back="mine")
    before = schedules_of(pupil)

    school.configure(releases={str(teacher.deck("Deck::Later")): "2026-05-01"})
    assert notes_of(pupil).keys() == {studied, edited}
    school.configure(releases={})
    assert (notes_of(pupil).keys(), schedules_of(pupil)) == ({studied, edited, untouched}, before)


def test_the_daily_limit_holds_in_a_subdeck_too(school, teacher):
    teacher.many_notes(({"Front": f"{n}"} for n in range(30)), "Deck::Sub")
    school.hand_out(new_per_day=25)
    pupil = school.admit("pupil")
    assert len(pupil.queue()) == 25

    for limit, expected in ((4, 4), (None, 20)):
        school.configure(new_per_day=limit)
        assert len(pupil.queue()) == expected


def test_each_pupil_has_one_plan_for_the_exam(school, teacher, guid, pupil):
    def plans(learner):
        return [(plan["last_day"], plan["recall"]) for plan in learner.get("plans/")["results"]]

    school.configure(exam_day="2026-05-01")
    assert plans(pupil) == plans(school.admit("late")) == [("2026-05-01", 0.9)]
    school.configure(exam_day="2026-05-08", exam_goal=0.95)
    assert plans(pupil) == [("2026-05-08", 0.95)]
    school.configure(exam_day=None)
    assert plans(pupil) == plans(teacher) == []
    assert "exam_day" in teacher.patch(f"shares/{school.share}/", {"exam_day": "2026-04-15"}, status=400)


def test_settings_do_not_publish_the_deck(school, teacher, guid, pupil):
    edit(teacher, guid, Back="unpublished")

    school.configure(new_per_day=5)

    assert notes_of(pupil)[guid].fields == notes_of(school.admit("late"))[guid].fields == ["dog", "Hunt"]


class Killed(BaseException):
    pass


@pytest.mark.parametrize("chunks_done", [0, 1, 4])
@pytest.mark.parametrize("step", ["copy_new_notes", "update_notes"])
def test_a_killed_job_goes_on_and_doubles_nothing(school, teacher, monkeypatch, clock, step, chunks_done):
    teacher.many_notes({"Front": f"{n}"} for n in range(9))
    pupils, write, calls = [school.admit(name) for name in "ab"], getattr(updating, step), iter(range(100))

    def dying(*arguments):
        result = write(*arguments)
        if next(calls) == chunks_done:
            raise Killed
        return result

    monkeypatch.setattr(updating, step, dying)
    monkeypatch.setattr(updating, "_WORTH_COPYING", 1 if step == "copy_new_notes" else 10)
    monkeypatch.setattr(updating.Chunks, "size", lambda *_: 3)
    job = teacher.post("shares/", {"deck": teacher.deck(), "group": school.group.pk}, status=201)["job"]
    with pytest.raises(Killed):
        run_job(job)
    assert sum(pupil.cards.count() for pupil in pupils) == 3 * chunks_done

    clock.shift(timedelta(minutes=1))
    requeue_dead(timezone.now())
    finish_all_jobs()
    school.hand_out()

    assert teacher.get(f"jobs/{job}/")["status"] == "done"
    for pupil in pupils:
        assert (shown(pupil), Card.objects.owned_by(pupil.user).count()) == (shown(teacher), 9)


def test_a_publication_during_a_delivery_reaches_everyone(school, teacher, guid, monkeypatch):
    pupils, update = [school.admit(name) for name in "ab"], updating.update_exam

    def publish_meanwhile(*arguments):
        monkeypatch.setattr(updating, "update_exam", update)
        edit(teacher, guid, Back="Hund")
        teacher.post(f"shares/{Share.objects.get().pk}/publish/")

    monkeypatch.setattr(updating, "update_exam", publish_meanwhile)
    school.hand_out()

    assert [notes_of(pupil)[guid].fields for pupil in pupils] == [["dog", "Hund"]] * 2


def test_a_member_added_in_djangos_admin_gets_the_deck_from_beat(school, guid, alice):
    school.hand_out()
    school.group.memberships.create(user=alice.user)

    update_classes()
    update_classes()

    assert Job.objects.unfinished().count() == 1
    finish_all_jobs()
    assert "dog" in render(alice.cards.with_content().get()).question


def test_a_deck_past_the_limit_is_refused(school, teacher, guid, monkeypatch):
    monkeypatch.setattr(changes, "MAX_NOTES", 1)
    school.hand_out()
    teacher.note(Front="second")

    assert "subdecks one by one" in teacher.post(f"shares/{school.share}/publish/", status=400)["deck"][0]
    assert SharedNote.objects.count() == 1


@pytest.mark.parametrize("ending", ["leaving", "deck", "share", "class", "account"])
def test_pupils_keep_their_cards(school, teacher, guid, pupil, ending):
    pupil.answer(card_of(pupil, guid).pk)
    before = shown(pupil), schedules_of(pupil)
    edit(teacher, guid, Back="too late")

    if ending == "leaving":
        school.remove(pupil)
        school.publish()
        assert school.report()["learners"] == []
    elif ending == "deck":
        teacher.delete(f"decks/{teacher.deck()}/")
        assert "keep their cards" in teacher.post(f"shares/{school.share}/publish/", status=409)["detail"]
    elif ending == "share":
        teacher.delete(f"shares/{school.share}/", status=204)
    elif ending == "class":
        delete_class(school.group)
    else:
        close_account(teacher.user)
        run_job(Job.objects.get(kind="delete_account").pk)
    update_classes()
    finish_all_jobs()

    assert (shown(pupil), schedules_of(pupil)) == before
    has_ended = ending not in ("leaving", "deck")
    assert (SharedNote.objects.exists(), CardLink.objects.exists()) == (not has_ended, not has_ended)


def test_a_pupil_can_delete_their_account(school, pupil):
    close_account(pupil.user)
    run_job(Job.objects.get(kind="delete_account").pk)

    assert (school.report()["learners"], CardLink.objects.count()) == ([], 0)


def test_handing_a_deck_out_again_after_stopping_finds_the_same_cards(school, teacher, guid, pupil):
    pupil.answer(card_of(pupil, guid).pk)
    before = schedules_of(pupil)
    sharing.stop_sharing(Share.objects.get())
    edit(teacher, guid, Back="Hund")

    school.hand_out()

    assert (schedules_of(pupil), shown(pupil)) == (before, shown(teacher))

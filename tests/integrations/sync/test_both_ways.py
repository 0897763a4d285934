"""Changes travel between a real Anki client and the site, and neither side loses one."""

import json
import time

import pytest
from pytest import approx

from core.change_feed.changes import feed_of
from core.models import Card, Deck, Import, Note, NoteType, Preset, Review
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY, GOOD
from tests.support.syncing import assert_agreement, own_card, settle


def test_an_upload_shows_on_the_site_with_ankis_ids_and_nothing_comes_back(web, phone, server):
    card, before = own_card(web, "one"), phone.contents()
    assert (card.source_id, card.note.source_id) == (phone.card("one").id, phone.note("one").id)
    server.calls.clear()
    phone.sync()
    assert (server.calls, phone.contents()) == (["meta"], before)
    assert_agreement(web, phone)


def test_a_new_device_downloads_what_was_made_on_the_site(web, new_device):
    first = web.new_card("Languages::French", Front="le chat", Back="cat")
    web.note("Languages", "Cloze", ["grammar::verbs"], Text="{{c1::je}} {{c2::suis}}")
    web.answer(first, EASY)
    web.act("bury", [web.new_card(Front="later", Back="")])
    device = new_device()
    assert device.try_sync() == "FULL_DOWNLOAD"
    device.download()

    card, own = device.card("le chat"), Card.objects.get(pk=first)
    assert (card.id, card.nid) == (own.source_id, own.note.source_id)
    assert card.memory_state.stability == approx(own.stability, abs=0.001)
    assert "grammar::verbs" in device.col.tags.all()
    assert device.col.decks.by_name("Languages")["newToday"] == [device.col.sched.today, 1]
    assert device.card("later").queue == -3
    assert_agreement(web, device)


def test_an_answer_on_a_device_counts_like_one_given_here(web, phone):
    web.answer(own_card(web, "one").pk, EASY)
    phone.sync()
    history_revision = feed_of(web.user).history_revision
    phone.answer("one", AGAIN)
    phone.answer("two", GOOD)
    phone.answer("two", GOOD)
    settle(web, phone)

    assert list(own_card(web, "two").reviews.order_by("at_ms").values_list("phase_before", flat=True)) == [
        0,
        1,
    ]
    assert own_card(web, "two").stability == approx(phone.card("two").memory_state.stability, abs=0.001)
    assert (own_card(web, "one").lapses, own_card(web, "one").phase) == (1, 3)
    assert feed_of(web.user).history_revision == history_revision  # Otherwise the charts would go blank.
    assert_agreement(web, phone)


def test_edits_moves_marks_and_deletions_on_a_device_reach_the_site(web, phone, laptop):
    phone.edit("one", Back="uno", tags=["es"])
    phone.col.set_deck([phone.card("one").id], phone.col.decks.id("Spanish::Numbers"))
    phone.col.set_user_flag_for_cards(4, [phone.card("one").id])
    phone.col.sched.suspend_cards([phone.card("two").id])
    phone.col.remove_notes([phone.note("three").id])
    phone.col.decks.rename(phone.col.decks.by_name("Words"), "Vocabulary")
    phone.add("{{c1::apple}} {{c2::b}}", note_type="Cloze")
    phone.col.sched.set_due_date([phone.card("one").id], "5")
    settle(web, phone, laptop)

    card = own_card(web, "one")
    assert (card.note.fields, card.note.tags, card.deck.name, card.flag) == (
        ["one", "uno"],
        "es",
        "Spanish::Numbers",
        4,
    )
    assert (own_card(web, "two").deck.name, own_card(web, "three")) == ("Vocabulary", None)
    assert_agreement(web, phone, laptop)

    deletion = web.get("changes/")["results"][0]
    assert deletion["label"] == "A sync with Anki deleted 1 card"
    web.undo(deletion)
    settle(web, phone, laptop)
    assert "three" in laptop.fronts
    assert_agreement(web, phone, laptop)


def test_edits_moves_marks_and_deletions_on_the_site_reach_a_device_in_one_sync(web, phone):
    one, two, three = (own_card(web, text) for text in ("one", "two", "three"))
    web.patch(f"notes/{one.note_id}/", {"fields": {"Back": "uno"}, "tags": ["es"]})
    web.act("move", [one.pk], deck=web.deck("Spanish"))
    web.act("flag", [one.pk], flag=2)
    web.act("set_due", [one.pk], days="3")
    web.act("suspend", [two.pk])
    web.act("delete", [three.pk])
    web.patch(f"decks/{two.deck_id}/", {"name": "Old::Vocabulary"})
    web.delete(f"decks/{web.deck('Never seen')}/")
    phone.sync()
    assert (phone.fronts, phone.note("one").fields, phone.card("two").queue) == (
        ["one", "two"],
        ["one", "uno"],
        -1,
    )
    assert_agreement(web, phone)

    deletion = web.delete(f"decks/{web.deck('Old')}/")
    phone.sync()
    assert (phone.fronts, phone.col.decks.by_name("Old")) == (["one"], None)
    web.undo(deletion)
    phone.sync()
    assert phone.fronts == ["one", "two"]
    assert_agreement(web, phone)


@pytest.mark.parametrize("later", ["site", "device"])
@pytest.mark.parametrize("pause_s", [0.01, 1.1])
def test_the_later_of_two_answers_decides_and_both_are_kept(web, phone, later, pause_s):
    answers = {"site": lambda rating: web.answer(own_card(web, "one").pk, rating)}
    answers["device"] = lambda rating: phone.answer("one", rating)
    answers["device" if later == "site" else "site"](AGAIN)
    time.sleep(pause_s)
    answers[later](EASY)
    settle(web, phone)
    assert (phone.card("one").type, [ease for _, _, ease, _ in phone.log]) == (2, [AGAIN, EASY])
    assert_agreement(web, phone)


def test_a_change_on_the_site_does_not_override_an_answer_that_has_not_synced(web, phone):
    phone.answer("one", EASY)
    due = phone.card("one").due
    time.sleep(1.1)
    web.act("move", [own_card(web, "one").pk], deck=web.deck("Elsewhere"))
    web.act("flag", [own_card(web, "one").pk], flag=3)
    web.patch(f"decks/{web.deck('Words')}/", {"name": "Renamed"})  # The answer has rewritten this deck too.
    settle(web, phone)
    card = phone.card("one")
    assert (card.due, card.flags, phone.col.decks.name(card.did)) == (due, 3, "Elsewhere")
    assert phone.col.decks.name(phone.card("two").did) == "Renamed"
    assert_agreement(web, phone)


def test_a_later_suspension_on_another_device_does_not_undo_an_answer(web, phone, laptop):
    phone.answer("one", EASY)
    phone.answer("two", EASY)
    time.sleep(1.1)
    laptop.col.sched.suspend_cards([laptop.card("one").id])
    laptop.sync()
    phone.sync()  # Here the phone drops its own version of the first card.
    laptop.col.sched.suspend_cards([laptop.card("two").id])
    settle(web, laptop, phone)
    assert [(phone.card(text).type, phone.card(text).queue) for text in ("one", "two")] == [(2, -1)] * 2
    assert_agreement(web, phone, laptop)


def test_edits_of_one_note_on_both_sides_are_merged_and_the_later_wins_a_field(web, phone):
    phone.edit("one", Back="from the phone", tags=["phone"])
    phone.edit("two", Back="earlier")
    time.sleep(1.1)
    web.patch(f"notes/{own_card(web, 'one').note_id}/", {"fields": {"Front": "one!"}, "tags": ["site"]})
    for text in ("two", "three"):
        web.patch(f"notes/{own_card(web, text).note_id}/", {"fields": {"Back": "from the site"}})
    phone.edit("three", Back="later")
    settle(web, phone)
    assert (phone.note("one").fields, sorted(phone.note("one").tags)) == (
        ["one!", "from the phone"],
        ["phone", "site"],
    )
    assert (phone.note("two")["Back"], phone.note("three")["Back"]) == ("from the site", "later")
    assert_agreement(web, phone)


def test_daily_limits_count_the_answers_of_both_sides(web, phone):
    web.answer(own_card(web, "one").pk)
    phone.answer("two")
    settle(web, phone)
    assert phone.col.decks.by_name("Words")["newToday"] == [phone.col.sched.today, 2]


def test_a_card_added_to_a_deck_that_was_deleted_here_survives(web, phone):
    web.delete(f"decks/{web.deck('Words')}/")
    phone.answer("one")
    phone.add("four", "", deck="Words")
    settle(web, phone)
    assert (phone.fronts, own_card(web, "four").deck.name, web.reviews.count()) == (["four"], "Words", 1)
    assert_agreement(web, phone)


def test_decks_that_both_sides_give_one_name_stay_apart_everywhere(web, phone, laptop):
    web.new_card("Same", Front="site", Back="")
    phone.add("device", "", deck="Same")
    settle(web, phone, laptop)
    assert [own_card(web, text).deck.name for text in ("device", "site")] == ["Same", "Same+"]
    assert_agreement(web, phone, laptop)


def test_two_notes_made_in_the_same_millisecond_are_both_kept(web, phone):
    note = phone.add("device", "")
    own = Card.objects.get(pk=web.new_card(Front="site", Back=""))
    Note.objects.filter(pk=own.note_id).update(source_id=note.id, modified_ms=note.id - 5000)
    Card.objects.filter(pk=own.pk).update(source_id=note.cards()[0].id)
    settle(web, phone)
    assert {"device", "site"} <= set(phone.fronts)
    assert_agreement(web, phone)


def test_what_we_do_not_model_survives_changes_on_the_site(web, phone, laptop):
    col = phone.col
    preset = col.decks.config_dict_for_deck_id(col.decks.id("Words"))
    preset["rev"]["ease4"], preset["secondsToShowAnswer"], preset["addon"] = 1.5, 7.0, {"a": [1]}
    col.decks.update_config(preset)
    phone.change_deck("Words", addon="deck")
    col.models.update_dict(col.models.by_name("Basic") | {"addon": 2**60 + 1})
    col.set_config("addon", {"on": True})
    card = phone.card("one")
    card.custom_data = '{"seed":5}'
    col.update_card(card)
    filtered = col.sched.get_or_create_filtered_deck(0)
    filtered.name, filtered.config.search_terms[0].search = "Words::Cram", "two or three"
    filtered_id = col.sched.add_or_update_filtered_deck(filtered).id
    settle(web, phone)
    assert not Deck.objects.filter(name__contains="Cram").exists()

    web.set_options("Words", new_per_day=7, learn_steps_s=[30])
    web.patch(f"decks/{web.deck('Words')}/", {"name": "Renamed", "description": "All words"})
    web.patch(f"note-types/{own_card(web, 'one').note.note_type_id}/", {"css": ".card { color: red }"})
    web.act("flag", [own_card(web, "two").pk], flag=1)
    for text in ("one", "three"):
        web.answer(own_card(web, text).pk, EASY)
    settle(web, phone, laptop)

    col = laptop.col
    deck, preset = col.decks.by_name("Renamed"), col.decks.get_config(1)
    assert (preset["new"]["perDay"], preset["new"]["delays"], deck["desc"]) == (7, [0.5], "All words")
    assert (preset["rev"]["ease4"], preset["secondsToShowAnswer"], preset["addon"]) == (1.5, 7, {"a": [1]})
    basic = col.models.by_name("Basic")
    assert (basic["css"], basic["addon"], deck["addon"]) == (".card { color: red }", 2**60 + 1, "deck")
    assert (col.get_config("addon"), json.loads(laptop.card("one").custom_data)) == (
        {"on": True},
        {"seed": 5},
    )
    # An answer takes a card out of the filtered deck, and a flag does not.
    assert (laptop.card("two").did, laptop.card("three").did) == (filtered_id, deck["id"])
    assert col.decks.name(filtered_id) == "Renamed::Cram"
    assert_agreement(web, phone, laptop)


def test_presets_note_types_and_settings_from_a_device_reach_the_site(web, phone):
    col = phone.col
    preset = col.decks.add_config("Hard")
    preset["new"]["perDay"], preset["desiredRetention"] = 5, 0.95
    col.decks.update_config(preset)
    phone.change_deck("Words", conf=preset["id"], reviewLimit=30)
    basic = col.models.by_name("Basic")
    col.models.rename_field(basic, basic["flds"][1], "Meaning")
    col.models.update_dict(basic)
    col.set_config("rollover", 2)
    settle(web, phone)

    deck = Deck.objects.get(name="Words")
    assert (deck.preset.name, deck.preset.new_per_day, deck.reviews_per_day) == ("Hard", 5, 30)
    assert web.get(f"decks/{deck.pk}/")["desired_retention"] == 0.95
    assert Preset.objects.get(name="Default").desired_retention is None
    assert NoteType.objects.get(name="Basic").field_names == ["Front", "Meaning"]
    assert "back of one" in web.card(own_card(web, "one").pk)["answer"]
    assert web.user.rollover_hour == 2
    assert_agreement(web, phone)


def test_a_setting_changed_here_reaches_a_device_that_is_always_the_newer_side(web, phone, laptop):
    web.patch("settings/", {"learn_ahead_minutes": 5})
    laptop.sync()
    phone.col.set_config("addon", 1)
    phone.sync()
    assert (phone.col.get_config("collapseTime"), phone.col.get_config("addon")) == (300, 1)


def test_new_fields_and_templates_need_no_full_sync_and_lose_nothing_unsynced(web, phone, laptop):
    phone.answer("one", EASY)
    phone.edit("two", Back="edited")
    phone.add("four", "back of four")
    basic = web.get(f"note-types/{own_card(web, 'one').note.note_type_id}/")
    design = {
        "fields": [basic["fields"][0], {"name": "Hint"}, basic["fields"][1]],
        "templates": [
            {"name": "Reverse", "question": "{{Back}}", "answer": "{{Front}}"},
            *basic["templates"],
        ],
    }
    web.patch(f"note-types/{basic['id']}/", design, status=202)
    web.finish_jobs()
    settle(web, phone, laptop)

    assert laptop.note("two").items() == [("Front", "two"), ("Hint", ""), ("Back", "edited")]
    assert [(card.template()["name"], card.reps) for card in laptop.note("one").cards()] == [
        ("Reverse", 0),
        ("Card 1", 1),
    ]
    assert laptop.note("four").items() == [("Front", "four"), ("Hint", ""), ("Back", "back of four")]
    assert {each.name: each.use_count for each in laptop.col.models.all_use_counts() if each.use_count} == {
        "Basic": 4
    }
    assert not NoteType.objects.filter(name__contains="old").exists()
    assert_agreement(web, phone, laptop)


def test_an_answer_can_be_undone_until_a_device_has_it(web, phone, server):
    review = web.answer(own_card(web, "one").pk)["review"]
    server.fault = ("start", "before")  # The call before it puts the answer into the mirror.
    with pytest.raises(Exception, match="try again"):
        phone.sync()
    server.fault = None
    web.post(f"reviews/{review['id']}/undo/")
    phone.sync()
    assert (phone.log, phone.card("one").type) == ([], 0)

    review = web.answer(own_card(web, "one").pk)["review"]
    phone.answer("two")
    settle(web, phone)
    for pk in (review["id"], Review.objects.get(card=own_card(web, "two")).pk):
        assert "has synced with Anki" in web.post(f"reviews/{pk}/undo/", status=409)["detail"]
    assert_agreement(web, phone)


def test_reviews_of_one_millisecond_get_distinct_ids_and_do_not_come_back_twice(web, phone):
    at = "2026-01-05T10:00:00.999Z"
    for text in ("one", "two", "three"):
        web.answer(own_card(web, text).pk, EASY, answered_at=at)
    phone.sync()
    assert_agreement(web, phone)
    phone.force_upload()
    settle(web, phone)
    assert (len(phone.log), web.reviews.count()) == (3, 3)


@pytest.mark.parametrize(
    ("deleted_again", "left"), [(["one", "two"], ["three"]), (["one"], ["one", "three", "two"])]
)
def test_deleting_a_restored_note_on_a_device_forces_no_full_sync(web, phone, deleted_again, left):
    """The device sends no second grave, so only the counts can show which notes are meant."""
    deletion = web.act("delete", [own_card(web, text).pk for text in ("one", "two")])
    phone.sync()
    web.undo(deletion)
    phone.sync()
    phone.col.remove_notes([phone.note(text).id for text in deleted_again])
    phone.sync()
    phone.sync()
    assert (phone.fronts, "have come back" in phone.reply.server_message) == (left, len(left) == 3)
    settle(web, phone)
    assert_agreement(web, phone)


def test_of_a_card_that_both_sides_make_the_studied_one_stays(web, phone):
    phone.add("{{c1::apple}}", note_type="Cloze")
    settle(web, phone)
    web.patch(f"notes/{Note.objects.last().pk}/", {"fields": {"Text": "{{c1::apple}} {{c2::b}}"}})
    phone.edit("apple", Text="{{c1::apple}} {{c2::b}}")
    phone.answer(phone.note("apple").cards()[1].id, EASY)
    settle(web, phone)
    assert [card.reps for card in phone.note("apple").cards()] == [0, 1]
    assert_agreement(web, phone)


@pytest.mark.parametrize("syncs_in_between", [False, True])
def test_an_import_that_is_undone_and_repeated_keeps_its_ids_and_sends_its_history_once(
    web, phone, syncs_in_between
):
    web.import_file(ANKI / "current.apkg")
    phone.sync()
    before = phone.col.find_cards("", order="c.id"), phone.log
    web.post(f"imports/{Import.objects.get().pk}/undo/")
    web.finish_jobs()
    if syncs_in_between:
        phone.sync()
        assert phone.fronts == ["one", "three", "two"]
    web.import_file(ANKI / "current.apkg")
    settle(web, phone)
    assert (list(phone.col.find_cards("", order="c.id")), phone.log) == (list(before[0]), before[1])
    assert phone.database_problems() is None


def test_renaming_the_parent_of_more_decks_than_one_step_reads(web, phone):
    for number in range(120):
        phone.col.decks.id(f"Words::{number}::Part")
    settle(web, phone)
    ids = set(Deck.objects.values_list("pk", flat=True))
    phone.col.decks.rename(phone.col.decks.by_name("Words"), "All::Vocabulary")
    settle(web, phone)
    assert [deck.name for deck in Deck.objects.exclude(pk__in=ids)] == ["All"]
    assert_agreement(web, phone)


def test_cards_go_home_if_another_device_deletes_their_filtered_deck(web, phone, laptop):
    filtered = phone.col.decks.new_filtered("Filtered")
    settle(web, phone, laptop)
    assert phone.col.sched.rebuild_filtered_deck(filtered).count == 3
    settle(web, phone)
    laptop.col.decks.remove([filtered])
    settle(web, laptop, phone)
    assert phone.card("one").odid == 0
    assert_agreement(web, phone, laptop)

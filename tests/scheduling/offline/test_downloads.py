"""Tests of the plan, the cards and the files that a browser stores."""

import re
from datetime import timedelta
from unittest.mock import patch

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from scheduling.offline import day_plan, selection
from tests.scheduling.offline.stored import plan_of, planned_ids, records_of
from tests.support.files import ROOT
from tests.support.learner import AGAIN, EASY
from tests.support.studying import use_model

DAY_S = 86_400


def new_cards(learner, count, deck="Deck"):
    return learner.many_notes(({"Front": f"{deck} {n}"} for n in range(count)), deck)


def card_record(learner, card):
    return records_of(learner, [card])[card]["card"]


def upload(learner, name, content):
    file = SimpleUploadedFile(name, content)
    return learner.client.post("/api/v1/media/", {"file": file}, format="multipart").json()["name"]


def test_the_plan_has_the_cards_of_today_and_tomorrow_and_some_spare_new_ones(alice):
    today, tomorrow, later, suspended, *new = new_cards(alice, 24)
    for card, days in ((today, "0"), (tomorrow, "1"), (later, "2"), (suspended, "0")):
        alice.act("set_due", [card], days=days)
    alice.act("suspend", [suspended])
    alice.set_options(new_per_day=3)

    assert sorted(planned_ids(alice)) == [today, tomorrow, *new[: 3 + 3 + 10]]
    assert planned_ids(alice)[:4] == [card["id"] for card in alice.queue()]


def test_a_plan_for_one_deck_leaves_out_the_others(alice):
    wanted = new_cards(alice, 2, "A") + new_cards(alice, 2, "A::B")
    new_cards(alice, 2, "C")
    assert planned_ids(alice, deck=alice.deck("A")) == wanted


def test_beyond_the_most_cards_the_two_days_of_all_decks_are_kept_and_the_rest_is_counted(alice):
    first, second = new_cards(alice, 12, "Top::A"), new_cards(alice, 12, "Top::B")
    alice.patch(f"decks/{alice.deck('Top')}/", {"new_per_day": 3})

    with patch.object(selection, "MAX_CARDS", 8):
        plan = plan_of(alice)

    assert [card["id"] for card in plan["cards"]] == first[:6] + second[:2]
    assert plan["left_out"] == 16


def test_only_what_has_changed_is_listed_with_a_new_stamp(alice, clock):
    edited, answered, untouched = new_cards(alice, 3)
    in_other_deck = alice.new_card("Other")
    last = plan_of(alice)

    def changed():
        nonlocal last
        before, last = last, plan_of(alice, revision=last["revision"])
        return sorted(card["id"] for card in last["cards"] if card not in before["cards"])

    assert plan_of(alice, revision=last["revision"]) is None
    alice.patch(f"notes/{alice.card(edited)['note']}/", {"fields": {"Back": "new"}})
    alice.answer(answered, AGAIN)
    assert changed() == [edited, answered]
    alice.patch(f"decks/{alice.deck('Other')}/", {"name": "Renamed"})
    assert changed() == [in_other_deck]
    everything = [edited, answered, untouched, in_other_deck]
    alice.set_options(learn_steps_s=[30])
    assert changed() == everything
    use_model(alice, "context")
    assert changed() == everything
    clock.shift(timedelta(days=1))
    assert changed() == everything


def test_a_new_cards_graph_has_exact_steps_and_estimated_intervals(alice):
    card = alice.new_card()
    record = card_record(alice, card)
    nodes = record["nodes"]
    again, _, good, easy = nodes[0]["edges"]

    assert [edge["wait_s"] for edge in nodes[0]["edges"]] == alice.card(card)["intervals"]
    assert record["offer"]["signed"] == alice.card(card)["offer"]
    assert [edge["is_estimate"] for edge in nodes[0]["edges"]] == [False, False, False, True]
    assert easy["next"] is None
    assert nodes[again["next"]]["edges"][0] == again  # Again on the first step stays there.
    graduation, after_failing = (
        nodes[good["next"]]["edges"][2],
        nodes[nodes[again["next"]]["edges"][2]["next"]]["edges"][2],
    )
    assert (graduation["wait_s"], graduation["is_estimate"]) == (2 * DAY_S, True)
    assert after_failing["wait_s"] == DAY_S
    assert nodes[after_failing["next"]]["state"] == "review"


def test_a_card_that_would_be_suspended_as_a_leech_does_not_return(alice):
    card = alice.new_card()
    alice.answer(card, EASY)
    alice.set_options(leech_threshold=1, leech_suspends=False)
    assert card_record(alice, card)["nodes"][0]["edges"][0]["next"] is not None
    alice.set_options(leech_suspends=True)
    assert card_record(alice, card)["nodes"][0]["edges"][0]["next"] is None


def test_an_offer_is_made_for_the_day_on_which_the_card_is_due_and_only_if_it_suits_all_of_it(alice, clock):
    today, tomorrow = new_cards(alice, 2)
    alice.act("set_due", [tomorrow], days="1")
    first_day = plan_of(alice)["days"][0]["day"]
    assert [card_record(alice, pk)["offer"]["day"] for pk in (today, tomorrow)] == [first_day, first_day + 1]

    clock.shift(timedelta(hours=17, minutes=55))  # It is five minutes before the rollover.
    assert card_record(alice, today)["offer"] is None
    assert card_record(alice, today)["nodes"][0]["edges"][2]["wait_s"] == 600
    use_model(alice, "fsrs-7")
    assert card_record(alice, tomorrow)["offer"] is None


def test_a_card_lists_the_files_of_its_fields_styles_and_scripts(alice):
    picture, sound, font, data, _ = (
        upload(alice, name, name.encode()) for name in ("ä.png", "a.mp3", "a.woff2", "a.json", "unused.png")
    )
    style = upload(alice, "a.css", f"@font-face {{ src: url({font}?v=1) }}".encode())
    front = f'<img src="{picture.upper()}"><img src="absent.png"><link rel=stylesheet href="{style}">'
    card = alice.new_card(Front=front, Back=f"[sound:{sound}]<script>fetch('./{data}')</script>")

    files = {each["name"]: each for each in card_record(alice, card)["files"]}

    assert files.keys() == {picture.upper(), sound, font, data, style}
    assert files[sound]["type"] == "audio/mpeg"
    response = alice.client.get(f"/api/v1/offline/files/{files[picture.upper()]['digest']}/")
    assert b"".join(response.streaming_content) == "ä.png".encode()


def test_nothing_of_another_learner_can_be_downloaded(alice, bob):
    card = alice.new_card(Front=f'<img src="{upload(alice, "a.png", b"picture")}">')
    [file] = card_record(alice, card)["files"]

    assert bob.get("offline/cards/", id=[card])["records"] == []
    bob.get(f"offline/files/{file['digest']}/", status=404)
    bob.get("offline/plan/", deck=alice.deck(), status=404)


def test_a_page_of_one_learner_cannot_write_with_the_login_of_another(alice, bob):
    (browser := Client()).force_login(bob.user)

    def add_deck(user):
        headers = {"X-Srsweb-User": str(user.pk)}
        return browser.post("/api/v1/decks/", {"name": user.username}, "application/json", headers=headers)

    assert (add_deck(alice.user).status_code, add_deck(bob.user).status_code) == (401, 201)
    assert [deck["name"] for deck in bob.get("decks/")["results"]] == ["bob"]


@pytest.mark.parametrize(
    "path", ["/offline/", "/offline/today/", "/offline/study/", "/offline/frame/", "/sw.js?app"]
)
def test_what_the_service_worker_stores_is_the_same_for_everyone(alice, path):
    alice.new_card()
    (browser := Client()).force_login(alice.user)
    assert browser.get(path).content == Client().get(path).content


def test_the_scripts_read_the_format_that_the_server_writes():
    source = (ROOT / "static/js/offline/types.js").read_text()
    assert int(re.search(r"export const FORMAT = (\d+);", source)[1]) == day_plan.FORMAT

import re
from datetime import timedelta

from pytest import approx

from core.models import Card
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY, GOOD


def start(learner, **options):
    return learner.post("study/practice/", options, status=201)


def test_the_weakest_cards_come_first_and_suspended_or_buried_ones_are_left_out(alice):
    alice.import_file(ANKI / "current.apkg")
    weakest = alice.search("-is:suspended -is:buried", order="retrievability")[:5]
    assert [card["id"] for card in alice.queue(practice=start(alice, limit=5)["id"])] == weakest
    alice.post("study/practice/", {"q": "is:suspended"}, status=400)


def test_practice_changes_nothing_and_repeats_what_was_failed(alice, clock):
    cards = [alice.new_card() for _ in range(3)]
    alice.answer(cards[0], EASY)
    clock.shift(timedelta(days=3))
    before, practice = list(Card.objects.values()), start(alice, order="added")["id"]

    shown = []
    for rating in (AGAIN, GOOD, AGAIN, GOOD, GOOD):
        shown.append(alice.queue(practice=practice)[0]["id"])
        review = alice.answer(shown[-1], rating, practice=practice)["review"]
        clock.shift(5)

    assert shown == [*cards, cards[0], cards[2]]
    assert alice.queue(practice=practice) == []
    assert (review["kind"], review["predicted"]) == ("practice", None)
    alice.post(f"reviews/{review['id']}/undo/")
    assert [card["id"] for card in alice.queue(practice=practice)] == [cards[2]]
    assert list(Card.objects.values()) == before
    assert alice.get("stats/calibration/")["n"] == 0


def test_practice_that_counts_reschedules_without_using_up_the_days_limit(alice, clock):
    early, due = alice.new_card(), alice.new_card()
    before = alice.answer(early, EASY)["card"]
    alice.act("set_due", [due], days="1")
    alice.set_options(reviews_per_day=1)
    clock.shift(timedelta(days=2))

    reply = alice.answer(early, GOOD, practice=start(alice, reschedule=True)["id"])

    assert reply["card"]["due"] > before["due"]
    assert 0.9 < reply["review"]["predicted"] < 1
    assert [card["id"] for card in alice.queue()] == [due]


def test_ten_goods_in_ten_minutes_raise_stability_once(alice, clock):
    alice.answer(card := alice.new_card(), EASY)
    clock.shift(timedelta(days=9))
    stabilities = []
    for _ in range(10):
        stabilities.append(alice.answer(card, GOOD)["card"]["stability"])
        clock.shift(60)
    assert stabilities[0] > 30
    assert stabilities[-1] == approx(stabilities[0])


def test_a_late_answer_still_schedules_a_card_that_was_practised_since(alice, clock):
    card = alice.new_card()
    alice.answer(card, GOOD, practice=start(alice)["id"])
    assert alice.answer(card, EASY, answered_at="2026-04-15T07:00:00Z")["card"]["state"] == "review"


def test_practising_again_starts_from_the_same_choices(alice, client):
    alice.many_notes({"Front": f"word {number}"} for number in range(5))
    client.force_login(alice.user)
    choices = {"q": "word", "order": "added", "limit": 3, "reschedule": True}
    study_page = client.post("/practice/", choices, follow=True)

    [again] = re.findall(r'href="([^"]*)">Practise again', study_page.text)

    form = client.get(again).context["form"]
    assert {field.name: field.value() for field in form} == choices

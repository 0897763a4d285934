"""An action on very many cards, and its undo, are jobs that can be interrupted between any two chunks."""

from uuid import uuid4

import pytest

from collection.editing import actions
from core.accounts import links
from core.undo import recording
from tests.support.between_chunks import run_one_chunk_at_a_time
from tests.support.learner import EASY
from tests.support.packages import everything


@pytest.fixture
def cards(alice, monkeypatch):
    monkeypatch.setattr(actions, "MAX_AT_ONCE", 3)
    monkeypatch.setattr(recording, "_ROWS_PER_CHUNK", 3)
    return alice.many_notes(
        [{"Front": f"{n}", "Back": "b"} for n in range(5)], "A::B", "Basic (and reversed card)"
    )


def finish(learner, job):
    """Run the job, interrupting it after every chunk, and return its change."""
    assert list(run_one_chunk_at_a_time(job["id"]))
    result = learner.get(f"jobs/{job['id']}/")["result"]
    return learner.get(f"changes/{result['change']}/")


@pytest.mark.parametrize(
    ("action", "extra", "label", "check", "count"),
    [
        ("suspend", {}, "Suspended 10 cards", "is:suspended", 10),
        ("set_due", {"days": "3"}, "Set the due date of 10 cards", "prop:due=3", 10),
        ("add_tags", {"tags": ["a"]}, "Tagged 5 notes", "tag:a", 10),
        ("move", {}, "Moved 10 cards to “Other”", "deck:Other", 10),
        ("delete", {}, "Deleted 5 notes (“0” and others)", "", 0),
    ],
)
def test_each_card_is_changed_once_and_the_undo_is_exact(alice, cards, action, extra, label, check, count):
    other = alice.deck("Other")
    before = everything(alice)

    change = finish(alice, alice.act(action, "", deck=other, status=202, **extra))

    assert (change["label"], len(alice.search(check))) == (label, count)
    assert alice.reviews.count() == 10 * (action == "set_due")
    undone = finish(alice, alice.undo(change, status=202))
    assert (undone["undone"], undone["left"], everything(alice)) == (True, 0, before)


def test_a_card_that_is_answered_while_the_job_runs_keeps_its_new_schedule(alice, cards):
    job = alice.act("reset", "", status=202)
    steps = run_one_chunk_at_a_time(job["id"])
    next(steps)
    due = alice.answer(cards[-1], EASY)["card"]["due"]
    list(steps)

    assert alice.card(cards[-1])["due"] == due
    [change] = alice.get("changes/")["results"]
    assert change["label"] == "Reset 9 cards to new, and left 1 card that you answered meanwhile"


def test_a_repeated_request_gives_the_same_job_and_an_unfinished_change_cannot_be_undone(alice, cards):
    key = str(uuid4())
    job = alice.act("suspend", "", key=key, status=202)
    next(run_one_chunk_at_a_time(job["id"]))

    assert alice.act("suspend", "", key=key, status=202)["id"] == job["id"]
    alice.undo(alice.get("changes/")["results"][0], status=409)
    alice.finish_jobs()
    assert alice.act("suspend", "", key=key)["count"] == 10


def test_deleting_a_deck_takes_cards_that_arrive_meanwhile_and_spares_those_that_leave(alice, client, cards):
    client.post(links.login_url(alice.user))
    deck = alice.deck("A")
    url, again = (client.post(f"/decks/{deck}/delete/").url for _ in range(2))
    assert url == again
    assert "Waiting to start" in client.get(url).text
    steps = run_one_chunk_at_a_time(int(url.rpartition("=")[2]))
    next(steps)
    alice.act("move", cards[-1:], deck=alice.deck("Other"))
    alice.patch(f"decks/{deck}/", {"name": "Renamed"})
    added = alice.new_card("Renamed::New")
    list(steps)

    assert "Deleted 10 cards with the deck “Renamed”." in client.get(url).text
    assert (alice.search(""), alice.get("decks/")["count"]) == (cards[-1:], 1)

    url = client.post(f"/changes/{alice.get('changes/')['results'][1]['id']}/undo/").url
    alice.finish_jobs()
    assert "Undone: Deleted 10 cards" in client.get(url).text
    assert alice.search("") == [*cards, added]


def test_cards_can_be_left_out_of_a_search(alice, cards):
    assert alice.act("suspend", "", except_cards=cards[2:])["count"] == 2
    assert alice.search("is:suspended") == cards[:2]

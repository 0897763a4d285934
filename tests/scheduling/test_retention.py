import pytest
from pytest import approx

from core.accounts import links
from core.models import Deck, Preset
from tests.support.learner import EASY


def test_the_next_answers_interval_follows_the_sites_retention_and_no_due_date_moves(alice, admin):
    before = alice.answer(alice.new_card(), EASY)["card"]
    admin.patch("admin/retention/", {"default": 0.8})
    after = alice.answer(alice.new_card(), EASY)["card"]

    assert (before["interval_days"], after["interval_days"]) == (approx(8.3, abs=2.4), approx(27.5, abs=3.9))
    assert alice.card(before["id"])["due"] == before["due"]


@pytest.mark.parametrize(
    ("site", "preset", "deck", "in_force"),
    [
        ({"default": 0.85}, None, None, 0.85),
        ({"default": 0.85}, 0.93, None, 0.93),
        ({"default": 0.85}, 0.93, 0.95, 0.95),
        ({"maximum": 0.92}, 0.93, None, 0.92),
        ({"minimum": 0.88}, None, 0.75, 0.88),
        ({"default": 0.85, "locked": True}, 0.93, 0.95, 0.85),
    ],
)
def test_the_value_in_force(alice, admin, site, preset, deck, in_force):
    deck_id = alice.deck()
    admin.patch("admin/retention/", site)
    Preset.objects.update(desired_retention=preset)
    Deck.objects.update(desired_retention=deck)
    assert alice.get(f"decks/{deck_id}/")["desired_retention"] == in_force


@pytest.mark.parametrize("bad", [{"default": 90}, {"default": "nan"}, {"minimum": 0.95}, {"maximum": 0.8}])
def test_an_impossible_policy_is_refused(admin, bad):
    assert admin.patch("admin/retention/", bad, status=400).keys() == bad.keys()
    assert admin.get("admin/retention/") == {"default": 0.9, "minimum": 0.7, "maximum": 0.99, "locked": False}


def test_learners_can_neither_read_nor_change_it(alice, client):
    alice.get("admin/retention/", status=403)
    alice.patch("admin/retention/", {"default": 0.8}, status=403)
    client.get(links.login_url(alice.user))
    assert client.get("/manage/retention/").status_code == 403

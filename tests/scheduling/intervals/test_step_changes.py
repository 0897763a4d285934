"""Tests the place of a card in its learning steps after the steps change, with Anki as the reference."""

import pytest
from anki.deck_config_pb2 import UpdateDeckConfigsRequest

from tests.support.anki_oracle import anki_collection
from tests.support.learner import AGAIN, GOOD

MINUTE = 60


def waits_in_anki(folder, old_minutes, ratings, new_minutes):
    """Return the seconds after Again, Hard and Good, or None for a button that ends the steps."""
    with anki_collection(folder) as anki:

        def set_steps(minutes):
            config = anki.decks.get_deck_configs_for_update(1).all_config[0].config
            config.config.learn_steps[:] = minutes
            anki.decks.update_deck_configs(UpdateDeckConfigsRequest(target_deck_id=1, configs=[config]))

        set_steps(old_minutes)
        note = anki.new_note(anki.models.by_name("Basic"))
        note["Front"] = "question"
        anki.add_note(note, 1)
        for rating in ratings:
            (card := note.cards()[0]).start_timer()
            anki.sched.answerCard(card, rating)
        set_steps(new_minutes)
        states = anki._backend.get_scheduling_states(note.cards()[0].id)
        return [
            each.normal.learning.scheduled_secs or None for each in (states.again, states.hard, states.good)
        ]


def set_steps(learner, minutes, deck="Deck"):
    learner.set_options(deck, learn_steps_s=[MINUTE * each for each in minutes])


def waits(learner, card):
    return [wait if wait < 86_400 else None for wait in learner.card(card)["intervals"][:3]]


@pytest.mark.parametrize(
    ("old", "ratings", "new"),
    [
        ([1, 10], [AGAIN], [1, 10, 60, 1440]),
        ([1, 10], [GOOD], [1, 10, 60, 120]),
        ([1, 10, 60], [GOOD, GOOD], [1, 2, 5, 20, 30]),
        ([1, 10, 60], [GOOD], [5, 30]),
        ([1, 10, 60, 120], [GOOD], [1, 10]),
        ([5, 10, 60], [GOOD, GOOD], [1, 2]),
        ([10, 10, 10], [GOOD], [10, 10, 10, 30]),
        ([1, 10, 60], [GOOD], [30, 1, 20, 40]),
    ],
)
def test_a_card_keeps_its_place_when_the_presets_steps_change(alice, tmp_path, old, ratings, new):
    card = alice.new_card()
    set_steps(alice, old)
    for rating in ratings:
        alice.answer(card, rating)

    set_steps(alice, new)

    assert waits(alice, card) == waits_in_anki(tmp_path, old, ratings, new)


def test_a_card_keeps_its_place_in_another_preset_and_in_another_deck(alice):
    card = alice.new_card()
    alice.answer(card, AGAIN)
    preset = alice.post("presets/", {"name": "Long", "learn_steps_s": [60, 600, 3600, 7200]}, status=201)
    alice.patch(f"decks/{alice.deck('Other')}/", {"preset": preset["id"]})

    moved = alice.act("move", [card], deck=alice.deck("Other"))
    assert waits(alice, card) == [60, 330, 600]
    alice.undo(moved)
    assert alice.cards.get().steps_left == 2
    alice.patch(f"decks/{alice.deck()}/", {"preset": preset["id"]})
    assert waits(alice, card) == [60, 330, 600]


def test_a_lapsed_card_keeps_its_place_when_the_relearning_steps_change(alice):
    card = alice.new_card()
    alice.act("set_due", [card], days="0")
    alice.answer(card, AGAIN)
    alice.set_options(relearn_steps_s=[600, 1200, 3600])
    assert waits(alice, card) == [600, 900, 1200]


def test_undoing_a_move_restores_the_exact_place_unless_the_card_was_answered_since(alice):
    waiting, answered = cards = [alice.new_card(), alice.new_card()]
    for card in cards:
        alice.answer(card, GOOD)
    preset = alice.post("presets/", {"name": "Long", "learn_steps_s": [300, 1200]}, status=201)
    alice.patch(f"decks/{alice.deck('Other')}/", {"preset": preset["id"]})
    moved = alice.act("move", cards, deck=alice.deck("Other"))
    alice.answer(answered, AGAIN)

    assert alice.undo(moved)["left"] == 0

    assert [waits(alice, card) for card in (waiting, answered)] == [[60, 600, None], [60, 330, 600]]

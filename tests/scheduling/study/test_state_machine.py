"""Runs random sequences of learner actions.

After each action, every memory state must equal a replay of the card's history, and each undo must restore
the earlier data exactly.
"""

import random
from datetime import timedelta

import pytest
from pytest import approx

from core.models import Card, Deck, Note, ParameterSet, Preset
from scheduling.card_state.memory_columns import scheduler_for
from scheduling.memory.models.fsrs6 import Fsrs6

ZONES = ["Pacific/Kiritimati", "America/Los_Angeles", "Europe/Berlin", "Asia/Kolkata"]
TEXTS = ["{{c1::a}} {{c2::b}}", "{{c1::a}} {{c2::b}} {{c3::c}}", "{{c2::other}}"]


def snapshot():
    live = Card.objects.live().order_by("pk").values()
    rows = {"card": live, "note": Note.objects.live().values()}
    return {
        (kind, row["id"], name): value
        for kind in rows
        for row in rows[kind]
        for name, value in row.items()
        if name not in ("version", "revision")
    }


def replayed(model: Fsrs6, card):
    """Replay the card's history independently of the app's own replay code, as a cross-check."""
    memory = day = None
    for review in card.reviews.filter(undone=False).order_by("at_ms"):
        if review.get_kind_display() == "reset":
            memory = None
        elif review.get_kind_display() == "answer":
            memory = (
                model.next_memory(memory, review.rating, max(0, review.study_day - day))
                if memory
                else model.first_memory(review.rating)
            )
            day = review.study_day
    return memory or (None, None)


class Machine:
    def __init__(self, learner, clock, seed):
        self.learner, self.clock, self.rng, self.undos = learner, clock, random.Random(seed), []
        self.notes = [learner.note(deck, "Cloze", Text=TEXTS[0])["id"] for deck in ("A", "A", "B")]
        learner.set_options(
            "A", bury_new=True, bury_reviews=True, leech_threshold=2, leech_suspends=seed % 2 == 0
        )
        weights = ParameterSet.objects.create(
            trained_through_ms=0,
            owner=learner.user,
            weights={"fsrs-6": [1.1 * w for w in Fsrs6().w[:20]] + [0.3]},
        )
        other = Preset.objects.create(
            owner=learner.user, learn_steps_s=[600, 86_400], imported_parameters=weights
        )
        Deck.objects.filter(name="B").update(preset=other)

    def card(self):
        return self.rng.choice(self.learner.search(""))

    def answer(self):
        card, rating = (
            (self.learner.queue() or [self.learner.card(self.card())])[0],
            self.rng.choice([1, 1, 2, 3, 3, 4]),
        )
        review = self.learner.answer(card["id"], rating)["review"]
        assert (
            card["intervals"][rating - 1] < 86_400
            or review["interval_after_s"] == card["intervals"][rating - 1]
        )
        return f"reviews/{review['id']}/undo/"

    def edit(self):
        edit = {"fields": {"Text": self.rng.choice(TEXTS)}, "tags": self.rng.choice([[], ["x"]])}
        return f"changes/{self.learner.patch(f'notes/{self.rng.choice(self.notes)}/', edit)['change']}/undo/"

    def act(self):
        action = self.rng.choice(
            ["bury", "bury", "unbury", "suspend", "unsuspend", "reset", "set_due", "move", "flag"]
        )
        deck = self.learner.deck(self.rng.choice("AB"))
        return f"changes/{self.learner.act(action, [self.card()], days='0-3', deck=deck, flag=2)['id']}/undo/"

    def wait(self):
        self.clock.shift(
            self.rng.choice([timedelta(minutes=11), timedelta(days=1), timedelta(days=9, hours=7)])
        )

    def change_time_zone(self):
        self.learner.patch(
            "settings/", {"timezone": self.rng.choice(ZONES), "rollover_hour": self.rng.randrange(24)}
        )

    def undo(self):
        for _ in range(min(len(self.undos), self.rng.randint(1, 4))):
            path, before = self.undos.pop()
            self.learner.post(path)
            assert snapshot() == before

    def step(self):
        before = snapshot()
        [move] = self.rng.choices(
            [self.answer, self.edit, self.act, self.wait, self.change_time_zone, self.undo],
            [10, 2, 4, 4, 1, 2],
        )
        if path := move():
            self.undos.append((path, before))
        for card in self.learner.cards.with_content():
            assert (card.stability, card.difficulty) == approx(
                replayed(scheduler_for(self.learner.user, card.deck.preset).fsrs6, card)
            )


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in (1, 2, 3))])
def test_memory_is_the_replay_of_history_and_undo_is_exact(alice, clock, seed):
    machine = Machine(alice, clock, seed)
    at_first = snapshot()
    for _ in range(100):
        machine.step()
    assert alice.reviews.count() > 15
    while machine.undos:
        machine.undo()
    assert snapshot() == at_first

"""A simulated learner who answers every due card each day.

Recall follows FSRS-6, and rating frequencies and answer times are the simulator's typical values.
"""

from collections import Counter
from datetime import timedelta
from uuid import uuid4

import numpy as np

from core.basics.days import now_ms, to_date
from core.models import Card
from core.vocabulary import Phase, Rating
from scheduling.card_state.memory_columns import retrievability
from scheduling.forecasts.job import collection_of
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.simulation.habits import LEARNING, RELEARNING, REVIEW, TYPICAL
from scheduling.memory.simulation.simulator import simulate
from scheduling.queue.gathering import todays_queue
from scheduling.study.answering import answer_card
from scheduling.study.recording import Answer


class SimulatedLearner:
    def __init__(self, learner, clock, seed=1):
        self.learner, self.clock, self.chance, self.model = (
            learner,
            clock,
            np.random.default_rng(seed),
            Fsrs6(),
        )
        self.memories, self.reviews, self.seconds = {}, Counter(), Counter()  # The counts are by deck.

    @property
    def today(self):
        return self.learner.user.calendar.day_of(now_ms())

    def date(self, days_ahead):
        return to_date(self.today + days_ahead).isoformat()

    def add_cards(self, count, deck="Deck"):
        return self.learner.many_notes(({"Front": f"{deck} {n}"} for n in range(count)), deck)

    def recall(self, card_id):
        """Return the true probability that the simulated learner recalls the card today."""
        memory, day, _ = self.memories[card_id]
        return self.model.recall(memory, self.today - day)

    def wait(self, days):
        self.clock.move_to(self.learner.user.calendar.start_ms(self.today + days) / 1000 + 3600)

    def study(self, days):
        """Answer all due cards on each of `days` days, and return the minutes spent on each day."""
        minutes = []
        for _ in range(days):
            before = self.seconds.total()
            self.learner.user.refresh_from_db()
            while card_ids := todays_queue(
                LearnerSettings(self.learner.user), None, now_ms(), wanted=10**6
            ).card_ids:
                for card_id in card_ids:
                    self._answer(card_id)
                self.clock.shift(timedelta(minutes=20))
            minutes.append((self.seconds.total() - before) / 60)
            self.wait(1)
        return minutes

    def _answer(self, card_id):
        version, phase, deck = Card.objects.values_list("version", "phase", "deck").get(pk=card_id)
        memory, day, last = self.memories.get(card_id, (None, self.today, 0))
        if memory is None:
            kind, odds = LEARNING, TYPICAL.first
        elif day == self.today:
            kind = RELEARNING if phase == Phase.RELEARNING else LEARNING
            odds = TYPICAL.steps[int(kind == RELEARNING)][last - 1]
        else:
            recall, kind = self.recall(card_id), REVIEW
            odds = recall * TYPICAL.passing + [1 - recall, 0, 0, 0]
            self.reviews[deck] += 1
        rating = 1 + int(self.chance.choice(4, p=odds / odds.sum()))
        after = (
            self.model.next_memory(memory, rating, self.today - day)
            if memory
            else self.model.first_memory(rating)
        )
        self.memories[card_id] = (after, self.today, rating)
        self.seconds[deck] += (seconds := TYPICAL.seconds[kind][rating - 1])
        self.clock.shift(timedelta(seconds=seconds))
        answer = Answer(card_id, Rating(rating), uuid4(), version, self.reported_ms(seconds))
        answer_card(self.learner.user, answer, now_ms=now_ms())

    def reported_ms(self, seconds):
        return round(1000 * seconds)


class LearnerLikeTheModel(SimulatedLearner):
    """Recalls each card with the probability that the site predicts, and answers in their usual time."""

    def recall(self, card_id):
        return retrievability(self.learner.user, Card.objects.get(pk=card_id), now_ms())

    def reported_ms(self, seconds):
        return 0


def forecast_and_actual(learner, clock, cards, days, retentions):
    """Study one deck of new cards at each retention. Return its forecast and actual reviews and minutes."""
    student, forecasts = LearnerLikeTheModel(learner, clock), {}
    student.wait(1)
    for retention in retentions:
        student.add_cards(cards, str(retention))
        learner.patch(f"decks/{learner.deck(str(retention))}/", {"desired_retention": retention})
    learner.user.refresh_from_db()
    nodes, decks, table, _ = collection_of(learner.user, student.today)
    for retention in retentions:
        totals = simulate(decks, table, TYPICAL, retention, days=days, runs=20)
        index = [node.deck.name for node in nodes].index(str(retention))
        forecasts[retention] = nodes[index].deck.pk, (totals.reviews[index], totals.seconds[index] / 60)
    student.study(days)
    return {
        retention: (forecast, (student.reviews[deck], student.seconds[deck] / 60))
        for retention, (deck, forecast) in forecasts.items()
    }

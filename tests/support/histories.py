import csv

import numpy as np

from scheduling.memory.fsrs6 import Fsrs6
from scheduling.memory.history import History


def history_of(rows):
    """From rows of (card, day, rating), in time order for each card."""
    card, day, rating = np.array(sorted(rows, key=lambda row: row[0]), dtype=np.int64).T.copy()
    order = np.arange(len(card))
    return History(order, card, day * 86_400_000 + order, day, rating, np.diff(card, prepend=-1) != 0)


def simulated_rows(truth, *, cards, days, seed):
    """A simulated learner whose memory is `truth` and whom the default weights schedule."""
    random, scheduler, rows = np.random.default_rng(seed), Fsrs6(), []
    for card in range(cards):
        day, rating = (
            int(random.integers(days // 2)),
            int(random.choice([1, 2, 3, 4], p=[0.25, 0.1, 0.5, 0.15])),
        )
        real, assumed = truth.first_memory(rating), scheduler.first_memory(rating)
        while day < days:
            rows.append((card, day, rating))
            wait = max(1, round(scheduler.days_until(assumed, 0.9) * random.uniform(0.6, 1.6)))
            recalled = random.random() < truth.recall(real, wait)
            rating = int(random.choice([2, 3, 4], p=[0.15, 0.75, 0.1])) if recalled else 1
            real, assumed = (
                truth.next_memory(real, rating, wait),
                scheduler.next_memory(assumed, rating, wait),
            )
            day += wait
    return rows


def read_log(path):
    columns = ("card_id", "review_time", "review_rating", "review_state")
    with path.open() as file:
        rows = sorted([int(row[name]) for name in columns] for row in csv.DictReader(file))
    card, at_ms, rating, state = np.array(rows).T.copy()
    day = (at_ms - 4 * 3_600_000) // 86_400_000
    return History(np.arange(len(card)), card, at_ms, day, rating, state == 0).complete()

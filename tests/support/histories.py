import csv

import numpy as np

from analytics.evaluation.sources import read_history
from core.basics.days import DAY_MS
from core.models import Card
from core.vocabulary import Phase, ReviewKind
from core.writes.writer import writing
from scheduling.memory.history import History
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.files import UTC_CALENDAR, golden, shared

FIRST_DAY = 20_000
FORGETFUL = Fsrs6(tuple(golden("fsrs6.json")["parameter_sets"]["custom_b"]))


def history_of(rows):
    """Build a `History` from rows of (card, day, rating), which must be in time order for each card.

    Cards 2n and 2n + 1 are siblings.
    """
    card, day, rating = np.array(sorted(rows, key=lambda row: row[0]), dtype=np.int64).reshape(-1, 3).T
    order, day = np.arange(len(card)), FIRST_DAY + day
    return History.of(
        review_id=order,
        card=card,
        note=card // 2,
        at_ms=day * DAY_MS + 9 * 3_600_000 + 1000 * order,
        day=day,
        rating=rating,
        phase=np.where(np.diff(card, prepend=-1) != 0, Phase.NEW, Phase.REVIEW),
        duration_ms=2000 + order * 7919 % 9000,
    )


def simulated_history(*, cards=150, days=120, seed=1):
    """Return the history of a simulated forgetful learner, in which each Again is followed by a Good that
    day.
    """
    rows = simulated_rows(FORGETFUL, cards=cards, days=days, seed=seed)
    return history_of([each for row in rows for each in [row, (*row[:2], 3)][: 1 + (row[2] == 1)]])


def give_history(learner, history):
    """Store the history as the learner's past reviews, as if it had been imported from a review log."""
    history = history if isinstance(history, History) else history_of(history)
    notes = dict(zip(history.card.tolist(), history.note.tolist(), strict=True))
    made = (
        Card(owner=learner.user, source_id=n, source_note_id=note, created_ms=0) for n, note in notes.items()
    )
    cards = {card.source_id: card for card in Card.objects.bulk_create(made)}
    names = ("at_ms", "study_day", "rating", "phase_before", "duration_ms")
    columns = (history.card, history.at_ms, history.day, history.rating, history.phase, history.duration_ms)
    rows = np.array(columns).T.tolist()
    with writing(learner.user) as writer:
        writer.add_past_reviews(
            ("owner_id", "kind", "card_id", *names),
            [(learner.user.pk, ReviewKind.ANSWER, cards[card].pk, *row) for card, *row in rows],
        )


def write_log(path, history):
    columns = (history.card, history.at_ms, history.rating, history.phase, history.duration_ms, history.note)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["card_id", "review_time", "review_rating", "review_state", "review_duration", "note_id"]
        )
        writer.writerows(np.array(columns).T[history.in_time_order].tolist())
    return path


def real_history(letter):
    return read_history(shared(f"logs/learner-{letter}.csv"), UTC_CALENDAR, three_button=False)[0]


def simulated_rows(truth, *, cards, days, seed):
    """Return simulated rows of (card, day, rating).

    Recall follows the model `truth`, and reviews are scheduled with FSRS-6's default weights.
    """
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

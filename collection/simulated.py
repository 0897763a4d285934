"""Generates a collection with a simulated review history for the demo. No person gave these answers."""

from dataclasses import replace
from random import Random

from collection.formats.records import (
    CardRecord,
    DeckRecord,
    NoteRecord,
    NoteTypeRecord,
    ReviewRecord,
    Source,
)
from core.basics.days import DAY_S, Day, StudyCalendar
from core.vocabulary import NoteKind, Phase, Rating, ReviewKind, Schedule
from scheduling.memory.models.fsrs6 import Fsrs6

DAYS, DESIRED_RETENTION = 300, 0.9
READING_DECK = "Simulated reading"

# The simulated learner remembers new cards longer than the default weights predict, but gains less stability
# from each review.
_TRUE_MEMORY = Fsrs6((0.6, 2.0, 4.5, 12.0, *Fsrs6().w[4:8], 1.55, *Fsrs6().w[9:20], 0.25))
_TOPICS: dict[str, list[tuple[str, object]]] = {
    "Squares": [(f"{n}²", n * n) for n in range(11, 211)],
    "Products": [(f"{a} × {b}", a * b) for a in range(11, 31) for b in range(a, 31)],
    "Binary": [(f"{n} in binary", f"{n:b}") for n in range(2, 256)],
    "Hexadecimal": [(f"0x{n:X} in decimal", n) for n in range(16, 256)],
}
_HARDER_TOPIC = "Hexadecimal"
_NOTE_TYPE = NoteTypeRecord(
    1_000_000_000_001,
    "Simulated",
    NoteKind.NORMAL,
    fields=[{"name": "Front"}, {"name": "Back"}],
    templates=[{"name": "Card", "question": "{{Front}}", "answer": '{{FrontSide}}<hr id="answer">{{Back}}'}],
    css=".card { font-size: 28px; text-align: center; }",
)


def simulated_collection(calendar: StudyCalendar, today: Day, seed: int = 1) -> Source:
    rng = Random(seed)
    study_days = [day for day in range(today - DAYS, today) if rng.random() < 0.9 or day >= today - 9]
    starts = {day: calendar.start_ms(day) + rng.choice([4, 4, 9, 15, 15]) * 3_600_000 for day in study_days}
    notes = []
    for topic, facts in _TOPICS.items():
        for front, back in facts:
            card = _studied_card(
                rng, starts, today, forgetting_speed=rng.lognormvariate(0.7 * (topic == _HARDER_TOPIC), 0.5)
            )
            notes.append((front, back, [topic.lower()], replace(card, deck=f"Simulated::{topic}")))
    for n in range(2, 42):
        divisors = ", ".join(str(each) for each in range(1, 12 * n + 1) if 12 * n % each == 0)
        notes.append(
            (f"The divisors of {12 * n}", divisors, [], CardRecord(None, deck=READING_DECK, new_position=n))
        )
    began_ms = starts[study_days[0]]
    return Source(
        note_types=[_NOTE_TYPE],
        decks=[DeckRecord(READING_DECK, mode="reading")],
        notes=[
            NoteRecord(
                f"simulated-{n}",
                0,
                [front, str(back)],
                ["simulated", *tags],
                [replace(card, source_id=began_ms + n)],
                began_ms + n,
                began_ms,
            )
            for n, (front, back, tags, card) in enumerate(notes)
        ],
    )


def _studied_card(rng: Random, starts: dict[Day, int], today: Day, *, forgetting_speed: float) -> CardRecord:
    """Simulate the review history of one card.

    The default FSRS-6 weights schedule the card, and `_TRUE_MEMORY` determines whether it is recalled. The
    card is forgotten `weakness` times as fast as that model predicts.
    """
    scheduler, day = Fsrs6(), rng.choice(list(starts))
    rating = rng.choices(list(Rating), [25, 10, 55, 10])[0]
    real, assumed = _TRUE_MEMORY.first_memory(rating), scheduler.first_memory(rating)
    reviews: list[ReviewRecord] = []
    phase, waited_s, lapses = Phase.NEW, 0, 0
    while True:
        at_ms = starts[day] + rng.randrange(900_000)
        if rating == Rating.AGAIN:
            reviews.append(
                ReviewRecord(
                    at_ms, ReviewKind.ANSWER, rating, rng.randint(6000, 20_000), phase, waited_s, 600
                )
            )
            lapses += phase == Phase.REVIEW
            phase = Phase.RELEARNING if phase == Phase.REVIEW else Phase.LEARNING
            rating, at_ms, waited_s = Rating.GOOD, at_ms + 600_000, 600
            real, assumed = (
                _TRUE_MEMORY.next_memory(real, rating, 0),
                scheduler.next_memory(assumed, rating, 0),
            )
        interval = max(1, round(scheduler.days_until(assumed, DESIRED_RETENTION) * rng.uniform(0.85, 1.15)))
        took_ms = round(rng.lognormvariate(8.5, 0.4) * forgetting_speed**0.3)
        reviews.append(
            ReviewRecord(at_ms, ReviewKind.ANSWER, rating, took_ms, phase, waited_s, interval * DAY_S)
        )
        next_day = next((each for each in range(day + interval, today) if each in starts), None)
        if next_day is None:
            return CardRecord(
                None,
                reviews,
                schedule=Schedule(
                    Phase.REVIEW, day + interval, interval_days=interval, reps=len(reviews), lapses=lapses
                ),
            )
        elapsed, day, phase, waited_s = next_day - day, next_day, Phase.REVIEW, interval * DAY_S
        recalled = rng.random() < _TRUE_MEMORY.recall(real, elapsed * forgetting_speed)
        rating = rng.choices(list(Rating)[1:], [14, 76, 10])[0] if recalled else Rating.AGAIN
        real, assumed = (
            _TRUE_MEMORY.next_memory(real, rating, elapsed),
            scheduler.next_memory(assumed, rating, elapsed),
        )

"""Simulates the study of the demo's learner. No person gave these answers.

Each answer is drawn at random from the learner's chance of remembering. No draw depends on the date, so a
seed gives the same history, counted back from today, whenever it is run.
"""

from random import Random

from collection.formats.records import CardRecord, ReviewRecord
from core.basics.days import DAY_S, Day, StudyCalendar
from core.vocabulary import Phase, Rating, ReviewKind, Schedule
from scheduling.memory.models.fsrs6 import Fsrs6

DAYS, STREAK_DAYS, TARGET = 180, 22, 0.9

# Compared with the default weights, the learner remembers a new or relearned card for longer, gains less
# stability from each review, and has a steeper forgetting curve. The keys are the numbers of the weights.
_OWN_WEIGHTS = {0: 2.5, 1: 4.0, 2: 6.0, 3: 10.0, 6: 1.0, 7: 0.02, 8: 0.35, 11: 3.2, 20: 0.4}
_MEMORY = Fsrs6(tuple(_OWN_WEIGHTS.get(number, default) for number, default in enumerate(Fsrs6().w)))
_STEP_S = 600
_HOUR_MS, _SITTING_MS = 3_600_000, 900_000


class Simulation:
    def __init__(self, calendar: StudyCalendar, today: Day, seed: int) -> None:
        self._rng, self._today = Random(seed), today
        streak_start = today - STREAK_DAYS
        earlier = [day for day in range(today - DAYS, streak_start - 1) if self._rng.random() < 0.94]
        self.study_days = [*earlier, *range(streak_start, today)]
        self.start_ms = {
            day: calendar.start_ms(day) + self._rng.choice([4, 4, 9, 15, 15]) * _HOUR_MS
            for day in self.study_days
        }

    def studied_card(self, day: Day, *, forgetting_speed: float, answer_seconds: float) -> CardRecord:
        """Simulate a card from the study day on which it is first seen until yesterday.

        The card is scheduled with the learner's own weights, as it would be after tuning. The schedule does
        not know that this card is forgotten faster or more slowly than their others.
        """
        rng = self._rng
        speed = forgetting_speed * rng.lognormvariate(0, 0.3)
        rating = rng.choices(list(Rating), [25 * speed, 10, 55, 10 / speed])[0]
        memory = _MEMORY.first_memory(rating)
        reviews: list[ReviewRecord] = []
        phase, waited_s, lapses = Phase.NEW, 0, 0
        while True:
            at_ms = self.start_ms[day] + rng.randrange(_SITTING_MS)
            if rating == Rating.AGAIN:
                took_ms = self._duration_ms(1.6 * answer_seconds)
                reviews.append(
                    ReviewRecord(at_ms, ReviewKind.ANSWER, rating, took_ms, phase, waited_s, _STEP_S)
                )
                lapses += phase == Phase.REVIEW
                phase = Phase.RELEARNING if phase == Phase.REVIEW else Phase.LEARNING
                rating, at_ms, waited_s = Rating.GOOD, at_ms + _STEP_S * 1000, _STEP_S
                memory = _MEMORY.next_memory(memory, rating, 0)
            interval = max(1, round(_MEMORY.days_until(memory, TARGET) * rng.uniform(0.85, 1.15)))
            took_ms = self._duration_ms(answer_seconds)
            reviews.append(
                ReviewRecord(at_ms, ReviewKind.ANSWER, rating, took_ms, phase, waited_s, interval * DAY_S)
            )
            due_day = day + interval
            next_day = next((each for each in range(due_day, self._today) if each in self.start_ms), None)
            if next_day is None:
                schedule = Schedule(
                    Phase.REVIEW, due_day, interval_days=interval, reps=len(reviews), lapses=lapses
                )
                return CardRecord(None, reviews, schedule=schedule)
            elapsed, day, phase, waited_s = next_day - day, next_day, Phase.REVIEW, interval * DAY_S
            remembered = rng.random() < _MEMORY.recall(memory, elapsed * speed)
            rating = rng.choices(list(Rating)[1:], [12, 80, 8])[0] if remembered else Rating.AGAIN
            memory = _MEMORY.next_memory(memory, rating, elapsed)

    def _duration_ms(self, usual_seconds: float) -> int:
        return round(1000 * min(60, usual_seconds * self._rng.lognormvariate(0, 0.35)))

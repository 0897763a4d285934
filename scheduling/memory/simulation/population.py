"""Generates varied simulated learners for pretraining. None of the answers come from a real person.

Each learner's memory follows FSRS-6 with random weights. Random offsets for the learner, the deck, the note,
the card, the day and the time within the session are added to the log odds of recall. The ranges of the
random values are guesses, and are wide on purpose.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit, logit

from core.basics.days import DAY_MS
from core.vocabulary import Phase, Rating
from scheduling.memory.history import UNKNOWN, Floats, History, Ints, Mask
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6

_MINUTE_MS, _FIRST_DAY, _MAX_ANSWERS, _PARTS_PER_SESSION = 60_000, 18_000, 40, 8


def simulated_learner(seed: Sequence[int]) -> History:
    return _Learner(np.random.default_rng(seed)).history()


class _Learner:
    def __init__(self, random: np.random.Generator) -> None:
        self.random = random
        self._draw_calendar()
        self._draw_collection()
        self._draw_memory()
        self._draw_habits()

    def _log_uniform(self, low: float, high: float) -> float:
        """Return a random number between `low` and `high`, uniform on a logarithmic scale."""
        return float(np.exp(self.random.uniform(np.log(low), np.log(high))))

    def _correlated_noise(self, count: int, span: float) -> Floats:
        """Return `count` values of noise with standard deviation 1, correlated over about `span` values."""
        correlation = np.exp(-1 / span)
        return np.asarray(
            lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], self.random.normal(size=count))
        )

    def _draw_calendar(self) -> None:
        random, days = self.random, int(self._log_uniform(60, 2500))
        studies = (random.random(days) < random.uniform(0.4, 1.1)) & (
            self._correlated_noise(days, 40) < random.uniform(0.3, 3)
        )
        studies[:3] = True
        self.study_days = np.flatnonzero(studies)
        hours = np.clip(random.uniform(3, 16) + random.uniform(0.5, 5) * random.normal(size=days), 0, 20)
        self.start_ms = np.arange(days) * DAY_MS + (hours * 60 * _MINUTE_MS).astype(np.int64)
        self.session_ms = self._log_uniform(10, 120) * _MINUTE_MS
        self.time_offset = random.uniform(0, 0.6) * np.repeat(
            self._correlated_noise(days, self._log_uniform(1, 100)), _PARTS_PER_SESSION
        )
        self.time_offset += self._log_uniform(0.1, 1) * self._correlated_noise(
            days * _PARTS_PER_SESSION, self._log_uniform(1, 8)
        )

    def _draw_collection(self) -> None:
        random, notes, decks = self.random, int(self._log_uniform(120, 900)), int(self._log_uniform(1, 9))
        self.note = np.repeat(np.arange(notes), 1 + random.binomial(2, random.choice([0, 0.2, 0.6]), notes))
        deck_of_note = np.argmax([self._correlated_noise(notes, 30) for _ in range(decks)], axis=0)
        self.deck = deck_of_note[self.note]
        self.preset = random.integers(random.integers(1, 4), size=decks)[self.deck]
        learning_days = self.study_days[: max(2, int(len(self.study_days) * random.uniform(0.2, 1)))]
        busy_days = random.choice(learning_days, max(2, int(notes / self._log_uniform(2, 30))))
        first = np.sort(random.choice(busy_days, notes))[self.note]
        delay_days = random.integers(random.choice([1, 3]), size=len(first))
        self.first_day = np.minimum(self._next_study_day(first + delay_days), self.study_days[-1])

    def _draw_memory(self) -> None:
        random = self.random
        w = np.array(Fsrs6().w) * np.exp(0.2 * random.normal(size=len(Fsrs6.weights)))
        w[:4] = np.sort(w[:4] * self._log_uniform(0.5, 15) * np.exp(0.5 * random.normal(size=4)))
        w[20] = self._log_uniform(0.1, 0.6)
        self.true_model = Fsrs6(
            tuple(np.clip(w, *np.array([(at.lowest, at.highest) for at in Fsrs6.weights]).T))
        )
        self.level, self.slope = random.normal(0.5, 0.9), random.uniform(0.5, 1.1)
        self.card_offset = sum(
            random.uniform(0, most) * random.normal(size=ids.max() + 1)[ids]
            for ids, most in ((self.deck, 0.7), (self.note, 0.9), (np.arange(len(self.note)), 1))
        ) + random.uniform(0, 0.5) * self._correlated_noise(len(self.note), 20)
        self.first_odds, self.same_day_odds = random.normal(0.8, 1.5), self.level + random.normal(1.7, 0.7)

    def _draw_habits(self) -> None:
        random = self.random
        self.hard_below, self.easy_above = random.normal(-2.5, 1.6), random.normal(2.7, 1.8)
        self.usual_ms, self.speedup_by_confidence = self._log_uniform(2000, 20_000), random.uniform(0, 0.4)
        # A retention of None means that the learner's cards are scheduled by SM-2.
        self.retention = random.uniform(0.8, 0.95) if random.random() < 0.4 else None
        self.steps, self.relearning_steps = (
            random.choice(4, p=[0.1, 0.3, 0.5, 0.1]),
            int(random.random() < 0.9),
        )

    def _next_study_day(self, day: Ints) -> Ints:
        """Return the first study day on or after each `day`, or a day far in the future if there is none."""
        return np.append(self.study_days, 10**6)[np.searchsorted(self.study_days, day)]

    def _some_time_on(self, day: Ints) -> Ints:
        within = (self.random.random(len(day)) * self.session_ms).astype(np.int64)
        return np.asarray(self.start_ms[np.minimum(day, len(self.start_ms) - 1)] + within)

    def _answers(self, card: Ints, day: Ints, at_ms: Ints, odds: Floats) -> tuple[Ints, Ints]:
        """Return random ratings and answer times in ms. Both depend on how well each card was known."""
        random = self.random
        part = np.minimum(
            (at_ms - self.start_ms[day]) * _PARTS_PER_SESSION // int(self.session_ms), _PARTS_PER_SESSION - 1
        )
        offset = self.card_offset[card] + self.time_offset[day * _PARTS_PER_SESSION + part]
        recalled = random.random(len(card)) < expit(odds + offset)
        confidence = 0.7 * offset + 0.4 * (odds - self.level - 2) + random.logistic(0, 0.7, len(card))
        passed = np.where(
            confidence < self.hard_below,
            Rating.HARD,
            np.where(confidence > self.easy_above, Rating.EASY, Rating.GOOD),
        )
        slowness = (
            0.6 * ~recalled - self.speedup_by_confidence * confidence + random.normal(0, 0.5, len(card))
        )
        return np.where(recalled, passed, Rating.AGAIN), np.clip(
            self.usual_ms * np.exp(slowness), 300, 60_000
        ).astype(np.int64)

    def _intervals(self, assumed: Memory, by_sm2: Floats) -> Ints:
        days = by_sm2 if self.retention is None else Fsrs6().days_until(assumed, self.retention)
        return np.array(np.rint(days * self.random.uniform(0.85, 1.2, len(by_sm2))), np.int64).clip(1)

    def history(self) -> History:
        """Simulate the first answer of all cards at once, then the second answer of all cards, and so on."""
        random, count, scheduler = self.random, len(self.note), Fsrs6()
        card, day, at_ms = np.arange(count), self.first_day, self._some_time_on(self.first_day)
        phase, steps_left = np.full(count, Phase.NEW), np.full(count, self.steps)
        waited, interval, ease = np.zeros(count), np.ones(count), np.full(count, 2.5)
        rating, duration_ms = self._answers(card, day, at_ms, np.full(count, self.first_odds))
        real, assumed, rows = self.true_model.first_memory(rating), scheduler.first_memory(rating), []
        for _ in range(_MAX_ANSWERS):
            rows.append(np.stack([card, day, at_ms, rating, phase, duration_ms]))
            in_review, failed = phase == Phase.REVIEW, rating == Rating.AGAIN
            relearns = (phase == Phase.RELEARNING) | (in_review & failed)
            steps_left = np.where(
                failed,
                np.where(relearns, self.relearning_steps, self.steps),
                steps_left - (rating > Rating.HARD),
            )
            again_today = (steps_left > 0) & (rating != Rating.EASY)
            steps_left = steps_left * again_today
            ease = np.maximum(1.3, ease + in_review * np.choose(rating - 1, [-0.2, -0.15, 0, 0.15]))
            grown = np.choose(
                rating - 1, [1, 1.2 * interval, ease * (interval + waited) / 2, 1.3 * ease * waited]
            )
            interval = np.where(in_review, grown, np.where(rating == Rating.EASY, 4, 1))
            phase = np.where(again_today, np.where(relearns, Phase.RELEARNING, Phase.LEARNING), Phase.REVIEW)
            next_day = np.where(
                again_today, day, self._next_study_day(day + self._intervals(assumed, interval))
            )
            soon_ms = at_ms + (
                np.where(failed, 1, 5) * _MINUTE_MS * random.uniform(0.3, 3, len(card))
            ).astype(np.int64)
            at_ms, waited = (
                np.where(again_today, soon_ms, self._some_time_on(next_day)),
                (next_day - day).astype(float),
            )
            if not (has_next_answer := next_day <= self.study_days[-1]).any():
                break
            card, day, at_ms, phase, steps_left, waited, interval, ease = _select_rows(
                has_next_answer, card, next_day, at_ms, phase, steps_left, waited, interval, ease
            )
            real, assumed = (
                Memory(*_select_rows(has_next_answer, *real)),
                Memory(*_select_rows(has_next_answer, *assumed)),
            )
            recall = self.true_model.recall(real, waited)
            later_odds = self.level + 2 + self.slope * (logit(np.minimum(recall, 0.999)) - 2)
            rating, duration_ms = self._answers(
                card, day, at_ms, np.where(waited > 0, later_odds, self.same_day_odds)
            )
            real = self.true_model.updated(real, rating, waited, recall)
            assumed = scheduler.updated(assumed, rating, waited, scheduler.recall(assumed, waited))
        return self._logged(*np.hstack(rows))

    def _logged(
        self, card: Ints, day: Ints, at_ms: Ints, rating: Ints, phase: Ints, duration_ms: Ints
    ) -> History:
        """Return the answers as a `History`. Some ids and answer times are omitted, as in real logs."""
        detail = self.random.choice(3, p=[0.25, 0.35, 0.4])
        is_deleted = (self.random.random(len(self.note)) < self.random.choice([0, 0.05, 0.3]))[card]
        note, deck, preset = (
            np.where(is_deleted | (detail < needed), UNKNOWN, ids[card])
            for ids, needed in ((self.note, 1), (self.deck, 1), (self.preset, 2))
        )
        return History.of(
            card=card,
            at_ms=_FIRST_DAY * DAY_MS + at_ms,
            day=_FIRST_DAY + day,
            rating=rating,
            phase=phase,
            duration_ms=duration_ms * (self.random.random() < 0.9),
            note=note,
            deck=deck,
            preset=preset,
        )


def _select_rows(chosen: Mask, *columns: Any) -> list[Any]:
    return [column[chosen] for column in columns]

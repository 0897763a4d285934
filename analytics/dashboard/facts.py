"""Everything that a learner's charts are made from, as it stands at one request."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import QuerySet

from analytics.dashboard.answers import Answers, answers_of
from analytics.evaluation.verdict import Gap, gap_of
from core.content.decks import with_subdecks
from core.domain.days import DAY_S, Day
from core.models import Card, Deck, User
from core.search.query import literal_term
from core.vocabulary import Phase, Rating
from scheduling.card_state.columns import scheduler_of
from scheduling.card_state.history_arrays import integer_columns, unpack_backtest
from scheduling.card_state.searching import find_cards
from scheduling.memory.history import UNKNOWN, Floats, History, Ints, Mask
from scheduling.memory.model import Step
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.models import Backtest

MATURE_DAYS = 21
_IN_HISTORY = ("review_id", "card", "at_ms", "day", "rating", "phase", "duration_ms")


class Filters(NamedTuple):
    deck: Deck | None = None
    tag: str = ""
    days: int | None = None


class Replay(NamedTuple):
    """By row: FSRS-6's recall before the answer, and its memory after."""

    recall: Floats
    stability: Floats
    difficulty: Floats


@dataclass(frozen=True)
class Facts:
    user: User
    now_ms: int
    filters: Filters

    @cached_property
    def today(self) -> Day:
        return self.user.calendar.day_of(self.now_ms)

    @cached_property
    def first_day(self) -> Day:
        return self.today + 1 - self.filters.days if self.filters.days else 0

    @cached_property
    def cards(self) -> QuerySet[Card]:
        """The live cards of the deck and tag."""
        deck, tag, _ = self.filters
        cards = find_cards(self.user, literal_term("tag", tag) if tag else "", self.now_ms)
        return cards.filter(deck__in=with_subdecks(deck)) if deck else cards

    @cached_property
    def details(self) -> Answers:
        """A card that came without history has a row for its start, so that its first answer has a delay."""
        card, at_ms, day, *_ = self._starts
        zero, unknown = np.zeros_like(card), np.full(len(card), np.nan)
        starts = Answers(
            zero, card, at_ms, day, zero + Rating.GOOD, zero + Phase.REVIEW, zero, *[unknown] * 4
        )
        return answers_of(self.user).joined(starts)

    @cached_property
    def history(self) -> History:
        """The same rows, without their notes, decks and presets."""
        rows = self.details
        unknown = np.broadcast_to(UNKNOWN, len(rows.card))
        return History(
            **{name: getattr(rows, name) for name in _IN_HISTORY},
            **dict.fromkeys(("note", "deck", "preset"), unknown),
            clock_ms=rows.at_ms,
            is_outlier=np.zeros(len(rows.card), bool),
        )

    @cached_property
    def deck_ids(self) -> Floats:
        """By row: where its card is now, or NaN."""
        cards = Card.objects.owned_by(self.user).exclude(deck=None).order_by("source_id")
        source_ids, deck_ids = integer_columns(cards.values_list("source_id", "deck"))
        return look_up(self.history.card, source_ids, deck_ids.astype(float))

    @cached_property
    def is_answer(self) -> Mask:
        return self.history.review_id > 0

    @cached_property
    def in_cards(self) -> Mask:
        """The rows of the deck and tag. Without either, those of deleted cards and review logs count too."""
        if not (self.filters.deck or self.filters.tag):
            return np.ones(len(self.history), bool)
        return np.isin(self.history.card, list(self.cards.values_list("source_id", flat=True)))

    @cached_property
    def answers(self) -> Mask:
        """Of the deck, tag and period."""
        return self.is_answer & self.in_cards & (self.history.day >= self.first_day)

    @cached_property
    def backtest(self) -> Backtest | None:
        return Backtest.objects.filter(learner=self.user).first()

    @cached_property
    def predicted(self) -> Floats:
        """Only what was predicted without knowing the answer: logged before it, or else in the backtest."""
        logged = self.details.logged
        if not self.backtest:
            return logged
        return np.where(
            np.isnan(logged), look_up(self.history.review_id, *unpack_backtest(self.backtest)), logged
        )

    @cached_property
    def targets_of_any_time(self) -> Ints:
        return self.history.ordered(self.is_answer & self.in_cards & (self.history.elapsed_days > 0))

    @cached_property
    def targets(self) -> Ints:
        return self.targets_of_any_time[self.answers[self.targets_of_any_time]]

    @cached_property
    def is_judged(self) -> Mask:
        """By place in `targets_of_any_time`."""
        return np.asarray((self.answers & ~np.isnan(self.predicted))[self.targets_of_any_time])

    @cached_property
    def judged(self) -> Ints:
        return self.targets_of_any_time[self.is_judged]

    @cached_property
    def outcomes(self) -> tuple[Mask, Floats]:
        """Of the `judged` rows: whether each was recalled, and what was predicted."""
        return self.history.recalled[self.judged], self.predicted[self.judged]

    @cached_property
    def gap(self) -> Gap:
        return gap_of(*self.outcomes, self.history.day[self.judged])

    @cached_property
    def is_review(self) -> Mask:
        """What Anki's true retention counts, of the deck and tag but of any time."""
        was_due = (self.history.phase == Phase.REVIEW) & (self.details.ahead == 0)
        return np.asarray(
            self.is_answer & self.in_cards & (was_due | (self.details.interval_before_s >= DAY_S))
        )

    @cached_property
    def is_mature(self) -> Mask:
        """A review log tells no intervals, so there the time that passed stands in."""
        scheduled = self.details.interval_before_s / DAY_S
        return np.where(np.isnan(scheduled), self.history.elapsed_days, scheduled) >= MATURE_DAYS

    @cached_property
    def own_model(self) -> Fsrs6:
        return scheduler_of(self.user.active_parameters).fsrs6

    @cached_property
    def own_replay(self) -> Replay:
        return self._replay(self.own_model) if self.user.active_parameters else self.default_replay

    @cached_property
    def default_replay(self) -> Replay:
        return self._replay(Fsrs6())

    def _replay(self, model: Fsrs6) -> Replay:
        history, (card, _, _, *start) = self.history, self._starts
        found, memory = Replay(*np.full((3, len(history)), np.nan)), None
        for rows, rating, days in self._steps:
            if memory is None:
                memory = model.first_memory(rating)
            else:
                memory = Memory(*(part[: len(rows)] for part in memory))
                found.recall[rows] = recall = model.recall(memory, days)
                memory = model.updated(memory, rating, days, recall)
            if len(card):
                is_start = ~self.is_answer[rows]
                for part, given in zip(memory, start, strict=True):
                    part[is_start] = look_up(history.card[rows[is_start]], card, given)
            found.stability[rows], found.difficulty[rows] = memory
        return found

    @cached_property
    def _steps(self) -> list[Step]:
        return Fsrs6.features(self.history)

    @cached_property
    def _starts(self) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        cards = Card.objects.owned_by(self.user).filter(start_ms__isnull=False).order_by("source_id")
        rows = list(
            cards.values_list("source_id", "start_ms", "start_day", "start_stability", "start_difficulty")
        )
        card, at_ms, day = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        stability, difficulty = np.array([row[3:] for row in rows], float).reshape(-1, 2).T
        return card, at_ms, day, stability, difficulty


def look_up(wanted: Ints, ascending_ids: Ints, values: Floats) -> Floats:
    """The value of each wanted id, or NaN."""
    if not len(ascending_ids):
        return np.full(len(wanted), np.nan)
    places = np.minimum(np.searchsorted(ascending_ids, wanted), len(ascending_ids) - 1)
    return np.where(ascending_ids[places] == wanted, values[places], np.nan)

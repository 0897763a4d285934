"""Loads and derives the data for a learner's charts. Each value is computed at most once per request."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from django.db.models import QuerySet
from django.urls import reverse

from analytics.dashboard.answers import Answers, answers_of, answers_of_cards, look_up
from analytics.dashboard.predictions import Predictions, predictions_for
from analytics.evaluation.calibration_gap import Gap, gap_of
from core.basics.days import DAY_S, Day
from core.collection_rules.decks import with_subdecks
from core.models import Card, Deck, Job, User
from core.models.lookups import id_in
from core.search.query import literal_term
from core.vocabulary import Phase, Rating
from scheduling.card_state.history_arrays import integer_columns
from scheduling.card_state.memory_columns import scheduler_of
from scheduling.card_state.searching import find_cards
from scheduling.memory.history import UNKNOWN, Floats, History, Ints, Mask, no_text
from scheduling.memory.model import Step
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.models.fsrs6 import Fsrs6

MATURE_DAYS = 21
_HISTORY_COLUMNS = ("review_id", "card", "at_ms", "day", "rating", "phase", "duration_ms")


class Filters(NamedTuple):
    deck: Deck | None = None
    tag: str = ""
    days: int | None = None


class Replay(NamedTuple):
    """The result of replaying the history with FSRS-6.

    For each row, the arrays hold the predicted recall before the answer and the memory state after it.
    """

    recall: Floats
    stability: Floats
    difficulty: Floats


@dataclass(frozen=True)
class DashboardData:
    """One learner's data for one request, with the dashboard's filters.

    Masks and float arrays have one entry for each row of `history`, unless their docstring says otherwise.
    Properties whose name ends in `_rows` hold indexes into `history`.
    """

    user: User
    now_ms: int
    filters: Filters
    only_cards: list[int] | None = None  # If this is set, only the answers to these cards are read.

    @cached_property
    def today(self) -> Day:
        return self.user.calendar.day_of(self.now_ms)

    @cached_property
    def first_day(self) -> Day:
        return self.today + 1 - self.filters.days if self.filters.days else 0

    def search(self, term: str) -> str:
        """Return a search for the cards that match both `term` and the deck and tag filters."""
        deck, tag, _ = self.filters
        filters = [literal_term("deck", deck.name) if deck else "", literal_term("tag", tag) if tag else ""]
        return " ".join(dict.fromkeys(each for each in (*filters, term) if each))

    def browse_url(self, term: str) -> str:
        return f"{reverse('browse')}?{urlencode({'q': self.search(term)})}"

    @cached_property
    def cards(self) -> QuerySet[Card]:
        """Return the cards that match the deck and tag filters and are not deleted."""
        deck, tag, _ = self.filters
        cards = find_cards(self.user, literal_term("tag", tag) if tag else "", self.now_ms)
        return cards.filter(deck__in=with_subdecks(deck)) if deck else cards

    @cached_property
    def columns(self) -> Answers:
        """Return all of the learner's answers, and a row for each card's starting memory state.

        A card has a starting state if it was imported without its full history. The extra row has review id
        0, and gives the card's first real answer an elapsed time.
        """
        card, at_ms, day, *_ = self._starts
        zero, unknown = np.zeros_like(card), np.full(len(card), np.nan)
        starts = Answers(
            zero, card, at_ms, day, zero + Rating.GOOD, zero + Phase.REVIEW, zero, *[unknown] * 5
        )
        return self._answers.joined(starts)

    @cached_property
    def _answers(self) -> Answers:
        return answers_of(self.user) if self.only_cards is None else answers_of_cards(self.only_cards)

    @cached_property
    def history(self) -> History:
        """Return the rows of `columns` as a History, in which notes, decks and presets are unknown."""
        rows = self.columns
        unknown = np.broadcast_to(UNKNOWN, len(rows.card))
        return History(
            **{name: getattr(rows, name) for name in _HISTORY_COLUMNS},
            **dict.fromkeys(("note", "deck", "preset"), unknown),
            clock_ms=rows.at_ms,
            is_outlier=np.zeros(len(rows.card), bool),
            text=no_text(len(rows.card)),
        )

    @cached_property
    def deck_ids(self) -> Floats:
        """Return, for each row, the id of its card's current deck, or NaN if the card has no deck."""
        cards = Card.objects.owned_by(self.user).exclude(deck=None).order_by("source_id")
        source_ids, deck_ids = integer_columns(cards.values_list("source_id", "deck"))
        return look_up(self.history.card, source_ids, deck_ids.astype(float))

    @cached_property
    def is_answer(self) -> Mask:
        """Mark the real answers, as opposed to the extra rows for starting memory states."""
        return self.history.review_id > 0

    @cached_property
    def matches_card_filter(self) -> Mask:
        """Mark the rows whose card matches the deck and tag filters.

        If neither filter is set, all rows match, including those of deleted cards and imported review logs.
        """
        if not (self.filters.deck or self.filters.tag):
            return np.ones(len(self.history), bool)
        return np.isin(self.history.card, list(self.cards.values_list("source_id", flat=True)))

    @cached_property
    def is_selected(self) -> Mask:
        """Mark the answers that match the deck, tag and period filters."""
        return self.is_answer & self.matches_card_filter & (self.history.day >= self.first_day)

    @cached_property
    def predictions(self) -> Predictions:
        return predictions_for(self.user, self.columns)

    @property
    def predicted(self) -> Floats:
        """Return each row's recall as predicted by the weights in use, or NaN if there is none."""
        return self.predictions.recall

    @cached_property
    def model_job(self) -> Job | None:
        """Return the unfinished job that fits the model or applies other weights, if there is one."""
        jobs = Job.objects.owned_by(self.user).unfinished().filter(kind__in=["optimize", "replay"])
        return jobs.order_by("pk").first()

    @cached_property
    def all_time_long_term_rows(self) -> Ints:
        """Return, in time order, the answers given at least a day after the card's previous answer.

        The deck and tag filters apply, but the period filter does not.
        """
        return self.history.ordered(
            self.is_answer & self.matches_card_filter & (self.history.elapsed_days > 0)
        )

    @cached_property
    def long_term_rows(self) -> Ints:
        """Return those of `all_time_long_term_rows` that fall in the selected period."""
        return self.all_time_long_term_rows[self.is_selected[self.all_time_long_term_rows]]

    @cached_property
    def is_scored(self) -> Mask:
        """Mark the entries of `all_time_long_term_rows` that are in the period and have a prediction."""
        return np.asarray((self.is_selected & ~np.isnan(self.predicted))[self.all_time_long_term_rows])

    @cached_property
    def scored_rows(self) -> Ints:
        """Return those of `long_term_rows` that have a prediction. Calibration is measured on them."""
        return self.all_time_long_term_rows[self.is_scored]

    @cached_property
    def outcomes(self) -> tuple[Mask, Floats]:
        """Return, for each of `scored_rows`, whether the card was recalled and the predicted recall."""
        return self.history.recalled[self.scored_rows], self.predicted[self.scored_rows]

    @cached_property
    def gap(self) -> Gap:
        """Return actual minus predicted recall over `scored_rows`, with its confidence interval."""
        return gap_of(*self.outcomes, self.history.day[self.scored_rows])

    @cached_property
    def is_review(self) -> Mask:
        """Mark the answers that count towards Anki's true retention.

        The deck and tag filters apply, but the period filter does not.
        """
        was_due = (self.history.phase == Phase.REVIEW) & (self.columns.ahead == 0)
        return np.asarray(
            self.is_answer & self.matches_card_filter & (was_due | (self.columns.interval_before_s >= DAY_S))
        )

    @cached_property
    def scheduled_retention(self) -> Floats:
        """Return the desired retention that was logged with each card's previous answer, or NaN."""
        return np.where(self.history.is_first, np.nan, np.roll(self.columns.desired_retention, 1))

    @cached_property
    def is_mature(self) -> Mask:
        """Mark the rows whose scheduled interval was at least `MATURE_DAYS`.

        Imported review logs have no intervals, so the elapsed time is used for their rows.
        """
        scheduled = self.columns.interval_before_s / DAY_S
        return np.where(np.isnan(scheduled), self.history.elapsed_days, scheduled) >= MATURE_DAYS

    @cached_property
    def learner_model(self) -> Fsrs6:
        return scheduler_of(self.user.active_parameters).fsrs6

    @cached_property
    def learner_replay(self) -> Replay:
        return self._replay(self.learner_model) if self.user.active_parameters else self.default_replay

    @cached_property
    def default_replay(self) -> Replay:
        return self._replay(Fsrs6())

    def _replay(self, model: Fsrs6) -> Replay:
        history, (card, _, _, *start) = self.history, self._starts
        replay, memory = Replay(*np.full((3, len(history)), np.nan)), None
        for rows, rating, days in self._steps:
            if memory is None:
                memory = model.first_memory(rating)
            else:
                memory = Memory(*(part[: len(rows)] for part in memory))
                replay.recall[rows] = recall = model.recall(memory, days)
                memory = model.updated(memory, rating, days, recall)
            if len(card):
                is_start = ~self.is_answer[rows]
                for part, given in zip(memory, start, strict=True):
                    part[is_start] = look_up(history.card[rows[is_start]], card, given)
            replay.stability[rows], replay.difficulty[rows] = memory
        return replay

    @cached_property
    def _steps(self) -> list[Step]:
        return Fsrs6.features(self.history)

    @cached_property
    def _starts(self) -> tuple[Ints, Ints, Ints, Floats, Floats]:
        """Return the card source id, time, day, stability and difficulty of each starting memory state."""
        cards = Card.objects.owned_by(self.user).filter(start_ms__isnull=False).order_by("source_id")
        if self.only_cards is not None:
            cards = cards.filter(id_in("pk", self.only_cards))
        rows = list(
            cards.values_list("source_id", "start_ms", "start_day", "start_stability", "start_difficulty")
        )
        card, at_ms, day = np.array([row[:3] for row in rows], np.int64).reshape(-1, 3).T
        stability, difficulty = np.array([row[3:] for row in rows], float).reshape(-1, 2).T
        return card, at_ms, day, stability, difficulty

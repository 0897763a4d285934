"""Keeps what one study request has read, so that the learner's next answer need not read it again.

An entry is true at one revision of the learner's data. A usual answer updates it in memory. After any other
write, or an answer through another process, the revision differs and everything is read again.
"""

import threading
import time
from collections.abc import Sequence
from typing import Self

from core.models import Card, ChangeFeed, Review, User
from core.vocabulary import Rating
from scheduling.intervals.due_days import DueDays
from scheduling.intervals.next_states import Memories, NextStates, NextStatesCalculator, Showing
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.due import DueFilter
from scheduling.queue.rows import QueueRows

_MAX_LEARNERS = 250
_KEPT_S = 600
_IDEAL_DAYS_KEPT_MS = 300_000
_MAX_CARDS = 150
# An entry grows with each card that is shown, so it is dropped after this many requests.
_MAX_USES = 200


class StudyCache:
    """One learner's settings, queue rows and next cards. Only one request uses it at a time."""

    def __init__(self, user: User, feed: ChangeFeed) -> None:
        """`user` must have been read no earlier than `feed`."""
        self.user, self.position = user, feed.position
        self.settings = LearnerSettings(user)
        self.due_days = DueDays(self.settings)
        self.cards: dict[int, Card] = {}  # Each has its deck, and its note without the text.
        self._ideal_days: dict[int, tuple[int, dict[Rating, float]]] = {}  # Each has the time of its making.
        self._answered: set[int] = set()  # These cards will not come again today.
        self._rows: QueueRows | None = None
        self._uses, self.used_at = 0, 0.0

    @classmethod
    def read(cls, user: User) -> Self:
        feeds = ChangeFeed.objects.filter(pk=user.pk).select_related("learner__active_parameters")
        return cls(feed.learner, feed) if (feed := feeds.first()) else cls(user, ChangeFeed())

    def queue_rows(self, now_ms: int) -> QueueRows:
        due_filter = DueFilter.of(self.user, now_ms)
        if self._rows is None or self._rows.today != due_filter.today:
            self._rows = QueueRows(self.user.pk, due_filter)
        return self._rows

    def load_cards(self, card_ids: Sequence[int], coming: Sequence[int]) -> list[Card]:
        """Return those of the cards that exist. If any must be read, the `coming` ones are read with it."""
        if any(pk not in self.cards for pk in card_ids):
            self.cards |= self.settings.cards([pk for pk in (*card_ids, *coming) if pk not in self.cards])
            if store := self.settings.context_records:
                store.read(list(self.cards.values()))
        return [self.cards[pk] for pk in dict.fromkeys(card_ids) if pk in self.cards]

    def next_states(
        self, calculator: NextStatesCalculator, card: Card, now_ms: int, *, is_preloaded: bool
    ) -> NextStates:
        """For a card that the page already holds, the memory model's part may be a few minutes old."""
        showing, today = Showing.of(card, now_ms), self.user.calendar.day_of(now_ms)
        since_ms = max(now_ms - _IDEAL_DAYS_KEPT_MS, self.user.calendar.start_ms(today))
        at_ms, ideal_days = self._ideal_days.get(card.pk, (0, {}))
        # A plan needs the memory states too, which would take too much room to keep.
        if (
            is_preloaded
            and at_ms >= since_ms
            and card.last_answer_day != today
            and not self.settings.plans_on(today)
        ):
            memories = Memories({}, ideal_days)
        else:
            memories = calculator.memories(card, showing)
            self._ideal_days[card.pk] = now_ms, memories.ideal_days
        return calculator.project(card, showing, memories).next_states

    def take_in(self, answer: Review, buried: Sequence[Card], feed: ChangeFeed) -> None:
        """Move on to the revision of a usual answer, which has changed only its card and these siblings."""
        self.position = feed.position
        if self._rows and self._rows.today == answer.study_day:
            self._rows.take_in(answer, buried)
        else:
            self._rows = None
        self._ideal_days.pop(answer.card_id, None)
        if answer.card.due_ms is None:
            self._answered.add(answer.card_id)
        for sibling in buried:
            self.cards.pop(sibling.pk, None)

    def keep(self) -> None:
        """Store the cache for the next answer. Call this once the request has finished with it."""
        self._uses, self.used_at = self._uses + 1, time.monotonic()
        if self._uses > _MAX_USES or len(self.cards) > _MAX_CARDS:
            return
        self.cards = {pk: card for pk, card in self.cards.items() if pk not in self._answered}
        self._answered.clear()
        self._ideal_days = {pk: each for pk, each in self._ideal_days.items() if pk in self.cards}
        for card in self.cards.values():
            vars(card.live_note).pop("fields", None)  # A note's text can have megabytes.
        with _lock:
            _kept.pop(self.user.pk, None)
            _kept[self.user.pk] = self
            while len(_kept) > _MAX_LEARNERS or next(iter(_kept.values())).used_at < self.used_at - _KEPT_S:
                del _kept[next(iter(_kept))]


_kept: dict[int, StudyCache] = {}  # The most recently used entry is the last.
_lock = threading.Lock()


def take_cache(user: User) -> StudyCache | None:
    """Remove and return the learner's cache. The caller must check that its position is still the feed's."""
    with _lock:
        return _kept.pop(user.pk, None)


def forget_all() -> None:
    with _lock:
        _kept.clear()

"""Stores each learner's daily sums, so that a page reads only the reviews that came after them.

Pages never write the sums. If the stored ones are missing or stale, a page adds up the whole history, which
is slower and gives the same result.
"""

from collections.abc import Iterable
from functools import cached_property, reduce

import numpy as np
from django.db.models import Avg
from django.db.models.functions import Coalesce

from analytics.dashboard.data import DashboardData, Filters
from analytics.dashboard.day_sums import DaySums, sum_days
from analytics.models import StoredSums
from core.basics.batches import batches
from core.change_feed.changes import feed_of
from core.models import Card, Deck, Review, User
from core.models.lookups import id_in
from core.vocabulary import Phase, ReviewKind
from scheduling.card_state.recall_sql import recall_in_sql
from scheduling.models import Backtest

# A page computes the present recall of at most this many cards. Beyond that it shows the stored means.
_MAX_CARDS_FOR_A_PAGE = 3000
_CARDS_AT_A_TIME = 10_000


class LearnerSums:
    """The stored sums of one learner, brought up to date in memory."""

    def __init__(self, user: User, now_ms: int) -> None:
        self._user, self._now_ms, self._today = user, now_ms, user.calendar.day_of(now_ms)

    def deck_recall(self, studied: dict[int, int]) -> dict[int, float]:
        """Return the mean recall of the studied cards of each deck. `studied` has their numbers by deck."""
        stored = {int(pk): mean for pk, mean in self._stored.deck_recall.items()} if self._stored else {}
        outdated = studied.keys() & self._changed_decks(studied)
        if sum(studied[pk] for pk in outdated) > _MAX_CARDS_FOR_A_PAGE:
            outdated = set()
        return stored | self._present_recall(outdated | (studied.keys() - stored.keys()))

    def store(self) -> None:
        """Store the sums, unless the stored ones are up to date."""
        revision = feed_of(self._user).revision
        self._user.refresh_from_db()
        if self._stored and (self._stored.built_revision, self._stored.made_day) == (revision, self._today):
            return
        decks = Deck.objects.owned_by(self._user).live().graded().values_list("pk", flat=True)
        columns = {
            "built_revision": revision,
            "made_day": self._today,
            "backtests": self._backtests,
            "days": {name: each.tolist() for name, each in self.days._asdict().items()},
            "deck_recall": self._present_recall(set(decks)),
        }
        StoredSums.objects.update_or_create(columns, learner=self._user)

    @cached_property
    def _backtests(self) -> list[int]:
        return sorted(Backtest.current().filter(learner=self._user).values_list("pk", flat=True))

    @cached_property
    def _stored(self) -> StoredSums | None:
        found = StoredSums.current().filter(learner=self._user).first()
        has_all_columns = found and found.days.keys() == set(DaySums._fields)
        return found if found and has_all_columns and found.backtests == self._backtests else None

    @cached_property
    def days(self) -> DaySums:
        if not self._stored:
            return self._sums_of(Card.objects.owned_by(self._user).values_list("pk", flat=True))
        columns = {name: np.array(values, float) for name, values in self._stored.days.items()}
        stored = DaySums(**columns)._replace(day=columns["day"].astype(np.int64))
        changed = Review.objects.owned_by(self._user).filter(
            revision__gt=self._stored.built_revision, kind=ReviewKind.ANSWER
        )
        if (first := min(changed.values_list("study_day", flat=True), default=None)) is None:
            return stored
        answers = Review.objects.owned_by(self._user).answers().filter(study_day__gte=first)
        recent = self._sums_of(set(answers.values_list("card", flat=True)))
        return stored.select(stored.day < first).plus(recent.select(recent.day >= first))

    def _sums_of(self, card_ids: Iterable[int]) -> DaySums:
        """Add up a few cards at a time, because a million answers at once would take 400 MB."""
        groups = list(batches(sorted(card_ids), _CARDS_AT_A_TIME)) or [[]]
        parts = (sum_days(DashboardData(self._user, self._now_ms, Filters(), cards)) for cards in groups)
        return reduce(DaySums.plus, parts)

    def _changed_decks(self, studied: dict[int, int]) -> set[int]:
        if not self._stored or self._stored.made_day != self._today:
            return set(studied)
        changed = Card.objects.owned_by(self._user).filter(revision__gt=self._stored.built_revision)
        return set(changed.values_list("deck", flat=True))

    def _present_recall(self, deck_ids: set[int]) -> dict[int, float]:
        if not deck_ids:
            return {}
        cards = Card.objects.filter(
            id_in("deck", list(deck_ids)), phase__gt=Phase.NEW, suspended=False, deleted_ms=None
        )
        # A card that got a due date without an answer has no recall, and counts as not known.
        mean = Avg(Coalesce(recall_in_sql(self._user, self._now_ms), 0.0))
        return dict(cards.values_list("deck").annotate(mean=mean))

"""Lets a learner practise the cards of any search, outside the daily queue and its limits."""

from collections import Counter
from typing import Any

from django.db.models import F, QuerySet

from core.basics.errors import InvalidInput
from core.models import Card, Deck, Review, User
from core.vocabulary import Phase, Rating, ReviewKind
from scheduling.card_state.live_recall import live_recalls
from scheduling.card_state.recall_sql import recall_in_sql
from scheduling.card_state.searching import find_cards
from scheduling.models import Practice
from scheduling.queue.due import Counts, DueFilter
from scheduling.queue.gathering import Queue
from scheduling.queue.orders import shuffled_in_sql
from scheduling.retention.policy import policy_of

ORDERS = {
    "weakest": "The weakest cards",
    "slipping": "Only cards below your target",
    "random": "Random cards",
    "due": "The cards that are due soonest",
    "added": "The oldest cards",
}
MAX_CARDS = 10_000
_COUNTED_AS = {Phase.NEW: "new", Phase.REVIEW: "review"}


def start_practice(
    user: User, q: str, *, order: str, limit: int | None, reschedule: bool, now_ms: int
) -> Practice:
    due_filter = DueFilter.of(user, now_ms)
    cards = (find_cards(user, q, now_ms) & due_filter.available()).filter(deck__mode=Deck.Mode.GRADED)
    most = limit or (MAX_CARDS if order == "slipping" else 50)
    if order in ("weakest", "slipping"):
        card_ids = _weakest(user, cards, most, due_filter, only_slipping=order == "slipping")
    else:
        key: Any = {
            "random": shuffled_in_sql("pk", now_ms % 100_000),
            "due": F("due_day").asc(nulls_last=True),
            "added": F("created_ms"),
        }[order]
        card_ids = list(cards.order_by(key, "pk").values_list("pk", flat=True)[:most])
    if not card_ids and order == "slipping":
        raise InvalidInput("q", "No card is below your target right now.")
    if not card_ids:
        raise InvalidInput("q", "No card to practise matches. Suspended and buried cards are left out.")
    return Practice.objects.create(
        owner=user,
        search=q,
        order=order,
        limit=limit,
        card_ids=card_ids,
        reschedules=reschedule,
        started_ms=now_ms,
    )


def _weakest(
    user: User, cards: QuerySet[Card], limit: int, due_filter: DueFilter, *, only_slipping: bool
) -> list[int]:
    """Return the ids of the cards with the lowest recall.

    The database selects candidates by the scheduler's recall, and the `context-live` model then ranks them.
    """
    cards = cards.filter(last_answer_day__lt=due_filter.today) if only_slipping else cards
    by_recall = cards.order_by(recall_in_sql(user, due_filter.now_ms).asc(nulls_last=True), "pk")
    candidates = list(
        by_recall.prefetch_related("deck__preset")[
            : MAX_CARDS if only_slipping else min(5 * limit + 500, MAX_CARDS)
        ]
    )
    recalls, policy = live_recalls(user, candidates, due_filter.now_ms), policy_of(user)
    ranked = sorted(
        zip((2 if r is None else r for r in recalls), candidates, strict=True), key=lambda pair: pair[0]
    )
    return [
        card.pk
        for recall, card in ranked
        if not only_slipping or recall < policy.of_deck(card.live_deck).value
    ][:limit]


def practice_queue(user: User, practice: Practice, now_ms: int, wanted: int) -> Queue:
    """Return the cards not yet answered in this practice, followed by those last rated Again.

    The failed cards are sorted by the time of their last answer, oldest first.
    """
    cards = DueFilter.of(user, now_ms).available().filter(pk__in=practice.card_ids)
    phases = dict(cards.values_list("pk", "phase"))
    rows = (
        Review.objects.not_undone()
        .not_in_the_future()
        .filter(
            card__in=practice.card_ids,
            kind__in=[ReviewKind.ANSWER, ReviewKind.PRACTICE],
            at_ms__gte=practice.started_ms,
        )
    )
    latest = {
        card: (at, rating)
        for card, at, rating in rows.order_by("at_ms").values_list("card", "at_ms", "rating")
    }
    unseen = [pk for pk in practice.card_ids if pk in phases and pk not in latest]
    failed = sorted(
        (pk for pk in latest if pk in phases and latest[pk][1] == Rating.AGAIN), key=lambda pk: latest[pk][0]
    )
    counts = Counter(_COUNTED_AS.get(Phase(phases[pk]), "learning") for pk in unseen + failed)
    return Queue((unseen + failed)[:wanted], Counts(**counts), [])

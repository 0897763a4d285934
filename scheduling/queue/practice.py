"""Study of any search, outside the daily queue and its limits."""

from collections import Counter

from django.db.models import F

from core.errors import InvalidInput
from core.models import Deck, Review, User
from core.vocabulary import Phase, Rating, ReviewKind
from scheduling.finding import find_cards
from scheduling.models import Practice
from scheduling.queue.due import Counts, Moment
from scheduling.queue.gathering import Queue
from scheduling.queue.orders import shuffled
from scheduling.recall import recall_in_sql

ORDERS = {
    "weakest": "The weakest: lowest recall",
    "random": "At random",
    "due": "Due soonest",
    "added": "Oldest",
}
MAX_CARDS = 10_000
_COUNTED_AS = {Phase.NEW: "new", Phase.REVIEW: "review"}


def start_practice(user: User, q: str, *, order: str, limit: int, reschedule: bool, now_ms: int) -> Practice:
    moment = Moment.of(user, now_ms)
    cards = (find_cards(user, q, now_ms) & moment.available()).filter(deck__mode=Deck.Mode.GRADED)
    key = {
        "weakest": recall_in_sql(user, now_ms).asc(nulls_last=True),
        "random": shuffled(F("pk"), now_ms % 100_000),
        "due": F("due_day").asc(nulls_last=True),
        "added": F("created_ms"),
    }[order]
    if not (card_ids := list(cards.order_by(key, "pk").values_list("pk", flat=True)[:limit])):
        raise InvalidInput("q", "No card to practise matches. Suspended and buried cards are left out.")
    return Practice.objects.create(
        owner=user, search=q, card_ids=card_ids, reschedules=reschedule, started_ms=now_ms
    )


def practice_queue(user: User, practice: Practice, now_ms: int) -> Queue:
    """Each card once; then, oldest first, those that were failed, until they are passed."""
    cards = Moment.of(user, now_ms).available().filter(pk__in=practice.card_ids)
    phases = dict(cards.values_list("pk", "phase"))
    rows = Review.objects.standing().filter(
        card__in=practice.card_ids,
        kind__in=[ReviewKind.ANSWER, ReviewKind.PRACTICE],
        at_ms__gte=practice.started_ms,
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
    return Queue(unseen + failed, Counts(**counts), [])

"""The two ways to give answers: `answer_card` takes one, and `answer_batch` takes those that had to wait."""

from collections import defaultdict, deque
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from django.db.models import Max

from core.basics.batches import batches
from core.models import Deck, Review, User
from core.writes.chunks import Chunks
from core.writes.writer import writing
from scheduling.context_model_stats.rebuilds import queue_rebuild, reserve_rebuild
from scheduling.study.cache import StudyCache, take_cache
from scheduling.study.recording import Answer, Refusal, record_answers

MAX_BATCH = 1000
_ANSWERS_PER_CHUNK = 200


class Answered(NamedTuple):
    review: Review
    cache: StudyCache  # The rest of the request can use it, and may then `keep` it.


def answer_card(user: User, answer: Answer, *, now_ms: int, deck_id: int | None = None) -> Answered:
    """Record one answer. Sending the same key again returns the review already stored.

    `deck_id` names the deck that is being studied. The answer is refused if that deck does not exist.
    """
    cache = take_cache(user)
    with writing(cache.user if cache else user, read_at=cache.position if cache else None) as writer:
        if cache is None or cache.position != writer.feed.position:
            cache = StudyCache(writer.user, writer.feed)
        if deck_id is not None and (
            deck_id not in cache.settings.decks or cache.settings.decks[deck_id].deleted_ms
        ):
            raise Deck.DoesNotExist
        recorded = record_answers(writer, cache, [answer], now_ms)
        if isinstance(result := recorded.results[answer.key], Exception):
            raise result
        if recorded.needs_context_rebuild:
            queue_rebuild(writer.user)
        if recorded.are_usual:
            cache.take_in(result, recorded.buried, writer.feed)
        else:
            cache = StudyCache(writer.user, writer.feed)
        return Answered(result, cache)


def answer_batch(user: User, answers: Sequence[Answer], *, now_ms: int) -> dict[UUID, Review | Refusal]:
    """Record answers that have their times, in any order, and return the result for each key.

    They are recorded in order of time, in short transactions. If the context records must be rebuilt, that
    job is stored at once, in case this request dies, but is sent only after the last transaction.
    """
    results: dict[UUID, Review | Refusal] = {}
    groups, chunks, needs_rebuild = deque(_in_recording_order(user, answers)), Chunks(user), False
    while groups:
        chunk, size = groups.popleft(), chunks.size(_ANSWERS_PER_CHUNK)
        while groups and len(chunk) < size:
            chunk += groups.popleft()
        with chunks.writing() as writer:
            recorded = record_answers(writer, StudyCache(writer.user, writer.feed), chunk, now_ms)
            if recorded.needs_context_rebuild and not needs_rebuild:
                reserve_rebuild(user)
                needs_rebuild = True
        results |= recorded.results
    if needs_rebuild:
        queue_rebuild(user)
    return results


def _in_recording_order(user: User, answers: Sequence[Answer]) -> list[list[Answer]]:
    """Sort the answers by time, in groups that one transaction must take whole.

    The answers that are older than their card's latest review form one group, so that the card is replayed
    once. Every other answer is a group by itself.
    """
    latest_ms: dict[int, int] = {}
    for card_ids in batches({answer.card_id for answer in answers}, 900):
        reviews = Review.objects.affecting_schedule().filter(card__in=card_ids, card__owner=user)
        latest_ms.update(reviews.values_list("card").annotate(Max("at_ms")))
    groups: dict[int | UUID, list[Answer]] = defaultdict(list)
    for answer in sorted(answers, key=lambda answer: answer.answered_at_ms or 0):
        is_late = (answer.answered_at_ms or 0) < latest_ms.get(answer.card_id, 0)
        groups[answer.card_id if is_late else answer.key].append(answer)
    return list(groups.values())

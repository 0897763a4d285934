"""Serves the API for fetching the next cards, answering a card, and undoing an answer."""

from typing import Any

from django.db.models import QuerySet
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import DayField, InstantField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Card, Review, User
from core.vocabulary import Rating
from core.web.requests import user_of
from scheduling.api.serializers import CountsSerializer, DisplayContext, ReviewSerializer, ShownCardSerializer
from scheduling.api.shown_cards import shown_cards
from scheduling.card_state.live_recall import break_may_help
from scheduling.learner_settings import LearnerSettings
from scheduling.models import Practice
from scheduling.queue.empty_summary import empty_queue_summary
from scheduling.queue.gathering import Queue, todays_queue
from scheduling.queue.practice import practice_queue
from scheduling.study.answering import answer_card
from scheduling.study.cache import StudyCache
from scheduling.study.recording import Answer
from scheduling.undo.reviews import undo_review

_CARDS_READ_TOGETHER = 30


class QueueLengthSerializer(serializers.Serializer[Any]):
    limit = serializers.IntegerField(
        default=1,
        min_value=1,
        max_value=1000,
        help_text="How many cards of the queue to send, in all. Fewer come if they are very large.",
    )
    have = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="Content stamps, with commas: their HTML and CSS are left out.",
    )


class NextQuerySerializer(QueueLengthSerializer):
    deck = serializers.IntegerField(default=None, help_text="With its subdecks. Left out: all decks.")
    practice = serializers.IntegerField(default=None, help_text="In place of the daily queue.")


class FinishSerializer(serializers.Serializer[Any]):
    answers = serializers.IntegerField()
    passed = serializers.IntegerField()
    duration_ms = serializers.IntegerField()
    new_over_limit = serializers.IntegerField()
    reviews_over_limit = serializers.IntegerField()
    buried = serializers.IntegerField()
    next_due_at = InstantField(source="next_due_ms", allow_null=True)
    next_due_day = DayField(allow_null=True)
    next_study_day = DayField(allow_null=True, help_text="The next day with due cards or new cards.")
    today = DayField()


class NextSerializer(serializers.Serializer[Any]):
    card = ShownCardSerializer(allow_null=True)
    upcoming = ShownCardSerializer(many=True)
    counts = CountsSerializer()
    finish = FinishSerializer(allow_null=True, help_text="Given when there is no card.")


class AnswerSerializer(QueueLengthSerializer):
    rating = serializers.IntegerField(min_value=1, max_value=4)
    key = serializers.UUIDField(help_text="Yours to choose. An answer sent again with it counts once.")
    version = serializers.IntegerField()
    duration_ms = serializers.IntegerField(min_value=0, default=0)
    answered_at = InstantField(source="answered_at_ms", required=False, allow_null=True)
    offer = serializers.CharField(source="signed_next_states", required=False, allow_blank=True)
    deck = serializers.IntegerField(default=None, allow_null=True, help_text="Where `next` comes from.")
    practice = serializers.IntegerField(
        default=None, allow_null=True, help_text="The practice that it is part of."
    )
    with_card = serializers.BooleanField(
        default=True,
        help_text="If false, the reply’s `card` is null unless `leech` is true, which saves time.",
    )


# Setting up these serializers takes longer than using them.
_ANSWER_SERIALIZER, _REVIEW_SERIALIZER = AnswerSerializer(), ReviewSerializer()


class AnsweredSerializer(serializers.Serializer[Any]):
    review = ReviewSerializer()
    card = ShownCardSerializer(allow_null=True)
    next = ShownCardSerializer(allow_null=True)
    upcoming = ShownCardSerializer(many=True, help_text="The cards after `next`, up to `limit` in all.")
    finish = FinishSerializer(allow_null=True, help_text="Given when there is no next card.")
    leech = serializers.BooleanField(help_text="Whether this answer marked the card as a leech.")
    break_may_help = serializers.BooleanField(help_text="Recall in the last hour was well below normal.")
    counts = CountsSerializer()


class UndoneSerializer(serializers.Serializer[Any]):
    card = ShownCardSerializer()


class ReviewQuerySerializer(serializers.Serializer[Any]):
    card = serializers.IntegerField(required=False)


@gzip_page
@extend_schema(parameters=[NextQuerySerializer], responses=NextSerializer)
@api_view(["GET"])
def next_cards(request: Request) -> Response:
    """The cards to study next, in order."""
    user, query, now = user_of(request), validated(NextQuerySerializer, request.query_params), now_ms()
    cache, limit = StudyCache.read(user), query["limit"]
    queue = _queue(cache, query["deck"], _practice(user, query["practice"]), now, limit)
    shown = shown_cards(
        cache,
        queue.card_ids[:limit],
        query["have"].split(","),
        now,
        at_least=1,
        coming=queue.card_ids[limit:],
    )
    reply = _queue_reply(user, queue, limit, shown, now, first="card")
    cache.keep()
    return Response(reply)


@gzip_page
@extend_schema(request=AnswerSerializer, responses=AnsweredSerializer)
@api_view(["POST"])
def answer(request: Request, pk: int) -> Response:
    """Grade a card. The reply also holds the queue after the answer, as `study/next/` would send it."""
    user, data, now = user_of(request), dict(_ANSWER_SERIALIZER.run_validation(request.data)), now_ms()
    deck_id, limit, have, with_card = map(data.pop, ("deck", "limit", "have", "with_card"))
    given = Answer(pk, Rating(data.pop("rating")), practice=_practice(user, data.pop("practice")), **data)
    review, cache = answer_card(user, given, now_ms=now, deck_id=deck_id)

    queue = _queue(cache, deck_id, given.practice, now, limit)
    answered = [review.card_id] if with_card or review.marked_leech else []
    shown = shown_cards(
        cache,
        [*answered, *queue.card_ids[:limit]],
        have.split(","),
        now,
        at_least=len(answered) + 1,
        coming=queue.card_ids[limit:],
    )
    about_answer = {
        "review": _REVIEW_SERIALIZER.to_representation(review),
        "card": shown.get(review.card_id) if answered else None,
        "leech": review.marked_leech,
        "break_may_help": review.rating == Rating.AGAIN
        and break_may_help(cache.settings.context_records, now),
    }
    reply = about_answer | _queue_reply(cache.user, queue, limit, shown, now, first="next")
    cache.keep()
    return Response(reply)


def _practice(user: User, pk: int | None) -> Practice | None:
    return None if pk is None else Practice.objects.owned_by(user).get(pk=pk)


def _queue(cache: StudyCache, deck_id: int | None, practice: Practice | None, now: int, limit: int) -> Queue:
    if practice:
        return practice_queue(cache.user, practice, now, limit)
    return todays_queue(cache.settings, deck_id, now, max(limit, _CARDS_READ_TOGETHER), cache.queue_rows(now))


def _queue_reply(
    user: User, queue: Queue, limit: int, shown: dict[int, Any], now: int, *, first: str
) -> dict[str, Any]:
    """Return the keys of a reply that describe the queue. `first` is the key for its first card."""
    queued = [shown[pk] for pk in queue.card_ids[:limit] if pk in shown]
    return {
        first: queued[0] if queued else None,
        "upcoming": queued[1:],
        "counts": queue.counts._asdict(),
        "finish": None if queued else FinishSerializer(empty_queue_summary(user, queue.deck_ids, now)).data,
    }


@extend_schema(methods=["GET"], parameters=[ReviewQuerySerializer])
class ReviewViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Review]):
    """History, oldest first. Undone rows are left out."""

    queryset = Review.objects.none()
    serializer_class = ReviewSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Review]:
        user = user_of(self.request)
        reviews = Review.objects.owned_by(user).not_undone().order_by("at_ms", "pk")
        if (card_id := validated(ReviewQuerySerializer, self.request.query_params).get("card")) is not None:
            return reviews.filter(card=Card.objects.owned_by(user).get(pk=card_id))
        return reviews

    @extend_schema(request=None, responses=UndoneSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        """Take back a card’s latest review, with the burying and leech marks that it caused."""
        card = undo_review(user_of(request), int(pk))
        display = DisplayContext(LearnerSettings(user_of(request)), now_ms(), shown=[card])
        return Response(UndoneSerializer({"card": card}, context=display.context).data)

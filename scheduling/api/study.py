"""The study loop: next card, answer, undo."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import DayField, InstantField
from core.api.parsing import validated
from core.days import now_ms
from core.models import Card, Deck, Review
from core.requests import user_of
from core.vocabulary import Rating
from scheduling.answering import Answer, answer_card
from scheduling.api.serializers import CountsSerializer, ReviewSerializer, ShownCardSerializer, Viewer
from scheduling.queue.finish import finish_of
from scheduling.queue.gathering import todays_queue
from scheduling.undoing import undo_review


class NextQuerySerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None, help_text="With its subdecks. Left out: all decks.")
    limit = serializers.IntegerField(default=1, min_value=1, max_value=1000, help_text="Cards in all.")
    have = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="Content stamps, with commas: their HTML and CSS are left out.",
    )


class FinishSerializer(serializers.Serializer[Any]):
    answers = serializers.IntegerField()
    passed = serializers.IntegerField()
    duration_ms = serializers.IntegerField()
    new_over_limit = serializers.IntegerField()
    reviews_over_limit = serializers.IntegerField()
    next_due_at = InstantField(source="next_due_ms", allow_null=True)
    next_due_day = DayField(allow_null=True)
    today = DayField()


class NextSerializer(serializers.Serializer[Any]):
    card = ShownCardSerializer(allow_null=True)
    upcoming = ShownCardSerializer(many=True)
    counts = CountsSerializer()
    finish = FinishSerializer(allow_null=True, help_text="Given when there is no card.")


class AnswerSerializer(serializers.Serializer[Any]):
    rating = serializers.IntegerField(min_value=1, max_value=4)
    key = serializers.UUIDField(help_text="Yours to choose. An answer sent again with it counts once.")
    version = serializers.IntegerField()
    duration_ms = serializers.IntegerField(min_value=0, default=0)
    answered_at = InstantField(source="answered_at_ms", required=False, allow_null=True)
    offer = serializers.CharField(required=False, allow_blank=True)
    deck = serializers.IntegerField(default=None, allow_null=True, help_text="Where `next` comes from.")


class AnsweredSerializer(serializers.Serializer[Any]):
    review = ReviewSerializer()
    card = ShownCardSerializer(allow_null=True)
    next = ShownCardSerializer(allow_null=True)
    counts = CountsSerializer()


class UndoneSerializer(serializers.Serializer[Any]):
    card = ShownCardSerializer()


class ReviewQuerySerializer(serializers.Serializer[Any]):
    card = serializers.IntegerField(required=False)


@extend_schema(parameters=[NextQuerySerializer], responses=NextSerializer)
@api_view(["GET"])
def next_cards(request: Request) -> Response:
    query = validated(NextQuerySerializer, request.query_params)
    viewer = Viewer(user_of(request), now_ms(), has_content=query["have"].split(","))
    queue = todays_queue(viewer.user, query["deck"], viewer.now_ms)
    wanted = queue.card_ids[: query["limit"]]
    found = Card.objects.live().with_content().in_bulk(wanted)
    cards = [found[pk] for pk in wanted if pk in found]
    reply = {
        "card": cards[0] if cards else None,
        "upcoming": cards[1:],
        "counts": queue.counts,
        "finish": None if cards else finish_of(viewer.user, queue.deck_ids, viewer.now_ms),
    }
    return Response(NextSerializer(reply, context=viewer.context).data)


@extend_schema(request=AnswerSerializer, responses=AnsweredSerializer)
@api_view(["POST"])
def answer(request: Request, pk: int) -> Response:
    data, viewer = validated(AnswerSerializer, request.data), Viewer(user_of(request), now_ms())
    if (deck_id := data.pop("deck")) is not None:
        Deck.objects.owned_by(viewer.user).live().get(pk=deck_id)  # A 404 must come before the write.
    given = Answer(rating=Rating(data.pop("rating")), **data)
    review = answer_card(viewer.user, pk, given, now_ms=viewer.now_ms)
    queue = todays_queue(viewer.user, deck_id, viewer.now_ms)
    cards = Card.objects.live().with_content().in_bulk([review.card_id, *queue.card_ids[:1]])
    reply = {
        "review": review,
        "card": cards.get(review.card_id),
        "next": cards.get(queue.card_ids[0]) if queue.card_ids else None,
        "counts": queue.counts,
    }
    return Response(AnsweredSerializer(reply, context=viewer.context).data)


@extend_schema(methods=["GET"], parameters=[ReviewQuerySerializer])
class ReviewViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[Review]):
    """History, oldest first. Undone rows are left out."""

    queryset = Review.objects.none()
    serializer_class = ReviewSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Review]:
        user = user_of(self.request)
        reviews = Review.objects.owned_by(user).standing().order_by("at_ms", "pk")
        if (card_id := validated(ReviewQuerySerializer, self.request.query_params).get("card")) is not None:
            return reviews.filter(card=Card.objects.owned_by(user).get(pk=card_id))
        return reviews

    @extend_schema(request=None, responses=UndoneSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        viewer = Viewer(user_of(request), now_ms())
        card = undo_review(viewer.user, int(pk))
        return Response(UndoneSerializer({"card": card}, context=viewer.context).data)

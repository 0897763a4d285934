"""Serves the API for practice sessions and for raising today's limits."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import SearchField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Deck
from core.web.requests import user_of
from scheduling.queue.practice import MAX_CARDS, ORDERS, start_practice
from scheduling.queue.raising_limits import raise_todays_limits, restore_usual_limits


class NewPracticeSerializer(serializers.Serializer[Any]):
    q = SearchField(default="")
    order = serializers.ChoiceField(
        list(ORDERS),
        default="weakest",
        help_text="`weakest` is lowest recall first; `slipping` keeps those below the desired retention.",
    )
    limit = serializers.IntegerField(
        default=None, min_value=1, max_value=MAX_CARDS, help_text="Left out: 50, or all that are slipping."
    )
    reschedule = serializers.BooleanField(
        default=False, help_text="Whether the answers count as ordinary ones."
    )


class PracticeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(help_text="Give it as `practice` to `study/next/` and with each answer.")
    cards = serializers.ListField(child=serializers.IntegerField(), source="card_ids")
    reschedule = serializers.BooleanField(source="reschedules")


class MoreSerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None, allow_null=True, help_text="Left out: all decks together.")
    new = serializers.IntegerField(default=0, min_value=0, max_value=100_000)
    reviews = serializers.IntegerField(default=0, min_value=0, max_value=100_000)


@extend_schema(request=NewPracticeSerializer, responses={201: PracticeSerializer})
@api_view(["POST"])
def new_practice(request: Request) -> Response:
    """Pick cards to practise, whether or not they are due."""
    practice = start_practice(
        user_of(request), **validated(NewPracticeSerializer, request.data), now_ms=now_ms()
    )
    return Response(PracticeSerializer(practice).data, status.HTTP_201_CREATED)


class DeckChoiceSerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None, help_text="With its parents and subdecks. Left out: all.")


@extend_schema(methods=["POST"], request=MoreSerializer, responses={204: None})
@extend_schema(methods=["DELETE"], parameters=[DeckChoiceSerializer], responses={204: None})
@api_view(["POST", "DELETE"])
def study_more(request: Request) -> Response:
    """POST allows this many cards beyond the usual limits, for today only. DELETE takes that back."""
    user = user_of(request)
    if request.method == "POST":
        data = validated(MoreSerializer, request.data)
        raise_todays_limits(user, data.pop("deck"), **data, now_ms=now_ms())
    else:
        pk = validated(DeckChoiceSerializer, request.query_params)["deck"]
        deck = None if pk is None else Deck.objects.owned_by(user).live().get(pk=pk)
        restore_usual_limits(user, deck, now_ms=now_ms())
    return Response(status=status.HTTP_204_NO_CONTENT)

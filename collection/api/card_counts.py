from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from collection.browsing.card_counts import card_counts
from core.web.requests import user_of


class CardCountSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    search = serializers.CharField(help_text="The search that finds these cards.")
    cards = serializers.IntegerField(help_text="With those of the decks or tags inside it.")
    suspended = serializers.IntegerField(help_text="How many of `cards` are suspended.")


class CardCountsSerializer(serializers.Serializer[Any]):
    decks = CardCountSerializer(many=True)
    tags = CardCountSerializer(many=True)
    note_types = CardCountSerializer(many=True)


@extend_schema(responses=CardCountsSerializer)
@api_view(["GET"])
def count_cards(request: Request) -> Response:
    """How many cards each deck, tag and note type has. A parent comes before what is inside it."""
    counts = card_counts(user_of(request))
    return Response({kind: [count._asdict() for count in each] for kind, each in counts.items()})

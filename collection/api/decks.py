from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from collection.editing.decks import create_deck
from core.api.parsing import validated
from core.days import now_ms
from core.models import Deck
from core.requests import user_of
from scheduling.api.serializers import CountsSerializer
from scheduling.queue.overview import deck_summaries


class DeckSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="deck.pk")
    name = serializers.CharField(source="deck.name")
    mode = serializers.ChoiceField(Deck.Mode.choices, source="deck.mode")
    description = serializers.CharField(source="deck.description")
    preset = serializers.IntegerField(source="deck.preset_id")
    desired_retention = serializers.FloatField(source="retention.value", help_text="The one in force.")
    retention_source = serializers.CharField(source="retention.source")
    counts = CountsSerializer()


class NewDeckSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="Nest with `::`. Missing parents are made.")
    mode = serializers.ChoiceField(Deck.Mode.choices, default=Deck.Mode.GRADED)


class DeckViewSet(viewsets.GenericViewSet[Any]):
    queryset = Deck.objects.none()
    serializer_class = DeckSerializer
    lookup_value_regex = r"\d+"

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(deck_summaries(user_of(request), now_ms()))
        return self.get_paginated_response(DeckSerializer(page, many=True).data)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self._shown(int(pk)))

    @extend_schema(request=NewDeckSerializer)
    def create(self, request: Request) -> Response:
        deck = create_deck(user_of(request), **validated(NewDeckSerializer, request.data))
        return Response(self._shown(deck.pk), status.HTTP_201_CREATED)

    def _shown(self, deck_id: int) -> Any:
        for summary in deck_summaries(user_of(self.request), now_ms()):
            if summary.deck.pk == deck_id:
                return DeckSerializer(summary).data
        raise Deck.DoesNotExist

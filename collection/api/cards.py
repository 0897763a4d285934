from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from collection.browsing.ordering import ORDERS, sort_keys
from core.api.fields import InstantField, SearchField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Card
from core.web.requests import user_of
from scheduling.api.serializers import CardSerializer, DisplayContext, ShownCardSerializer
from scheduling.card_state.forgetting_curve import forgetting_curve
from scheduling.card_state.searching import find_card_ids, find_cards
from scheduling.learner_settings import LearnerSettings


class CardQuerySerializer(serializers.Serializer[Any]):
    q = SearchField(default="")
    order = serializers.ChoiceField(ORDERS, required=False, help_text="With a leading `-`, descending.")


class ListedCardSerializer(CardSerializer):
    note_type = serializers.CharField(source="note.note_type.name")
    edited = InstantField(source="note.modified_ms")

    class Meta(CardSerializer.Meta):
        fields = [*CardSerializer.Meta.fields, "note_type", "edited"]


class PointSerializer(serializers.Serializer[Any]):
    at = InstantField(source="at_ms")
    recall = serializers.FloatField()


class CardViewSet(viewsets.GenericViewSet[Card]):
    queryset = Card.objects.none()
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[Card]:
        return Card.objects.owned_by(user_of(self.request)).live().with_content()

    @extend_schema(parameters=[CardQuerySerializer], responses=ListedCardSerializer(many=True))
    def list(self, request: Request) -> Response:
        """Search cards. A mistake in `q` gives 400, with `start` and `end` marking its place."""
        query, display = (
            validated(CardQuerySerializer, request.query_params),
            DisplayContext(LearnerSettings(user_of(request)), now_ms()),
        )
        keys = (
            sort_keys(query["order"], display.settings.user, display.now_ms) if "order" in query else ["pk"]
        )
        # Only the ids are sorted, because sorting whole rows with their notes is several times slower.
        user = display.settings.user
        found_ids: Any = (
            find_card_ids(user, query["q"], display.now_ms, keys)
            if query["q"]
            else find_cards(user, "", display.now_ms).order_by(*keys).values_list("pk", flat=True)
        )
        ids = self.paginate_queryset(found_ids) or []
        found = (
            Card.objects.owned_by_without_index(display.settings.user.pk)
            .live()
            .with_shared_content()
            .in_bulk(ids)
        )
        cards = [found[pk] for pk in ids if pk in found]
        return self.get_paginated_response(
            ListedCardSerializer(cards, many=True, context=display.context).data
        )

    @extend_schema(responses=ShownCardSerializer)
    def retrieve(self, request: Request, pk: str) -> Response:
        """A card with both of its sides."""
        display = DisplayContext(
            LearnerSettings(user_of(request)), now_ms(), shown=[card := self.get_object()]
        )
        return Response(ShownCardSerializer(card, context=display.context).data)

    @extend_schema(responses=PointSerializer(many=True))
    @action(detail=True, pagination_class=None)
    def curve(self, request: Request, pk: str) -> Response:
        """The card's forgetting curve, from its first answer until after it is due."""
        return Response(
            PointSerializer(forgetting_curve(user_of(request), self.get_object(), now_ms()), many=True).data
        )

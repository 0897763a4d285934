from typing import Any

from django.db.models import QuerySet
from rest_framework import viewsets
from rest_framework.serializers import BaseSerializer

from core.days import now_ms
from core.models import Card
from core.requests import user_of
from scheduling.api.serializers import CardSerializer, ShownCardSerializer, Viewer


class CardViewSet(viewsets.ReadOnlyModelViewSet[Card]):
    queryset = Card.objects.none()

    def get_queryset(self) -> QuerySet[Card]:
        return Card.objects.owned_by(user_of(self.request)).live().with_content().order_by("pk")

    def get_serializer_class(self) -> type[BaseSerializer[Card]]:
        return CardSerializer if self.action == "list" else ShownCardSerializer

    def get_serializer_context(self) -> dict[str, Any]:
        return Viewer(user_of(self.request), now_ms()).context

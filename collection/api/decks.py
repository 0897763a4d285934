from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from collection.api.changes import CHANGE_OR_JOB, change_or_job
from collection.editing.actions import start_deleting_deck
from collection.editing.decks import change_deck, create_deck
from collection.editing.sample import add_sample_deck
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Deck, Preset
from core.web.requests import user_of
from scheduling.api.serializers import CountsSerializer
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.deck_counts import deck_summaries


class DeckSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="deck.pk")
    name = serializers.CharField(source="deck.name")
    mode = serializers.ChoiceField(Deck.Mode.choices, source="deck.mode")
    description = serializers.CharField(source="deck.description")
    preset = serializers.IntegerField(source="deck.preset_id")
    desired_retention = serializers.FloatField(
        source="retention.value", help_text="The target that applies to this deck."
    )
    retention_source = serializers.CharField(source="retention.source")
    own_retention = serializers.FloatField(source="deck.desired_retention", allow_null=True)
    new_per_day = serializers.IntegerField(source="deck.new_per_day", allow_null=True)
    reviews_per_day = serializers.IntegerField(source="deck.reviews_per_day", allow_null=True)
    counts = CountsSerializer()


class NewDeckSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(
        help_text="Write `Parent::Child` for a deck inside another. Missing parents are made."
    )
    mode = serializers.ChoiceField(
        Deck.Mode.choices,
        required=False,
        help_text="If you leave this out, the deck takes its parent’s mode, or is graded.",
    )


class DeckChangeSerializer(serializers.Serializer[Any]):
    name = serializers.CharField(help_text="The full name, so this also moves the deck.")
    mode = serializers.ChoiceField(Deck.Mode.choices)
    description = serializers.CharField(allow_blank=True)
    preset = serializers.IntegerField()
    preset_below = serializers.BooleanField(help_text="Give the subdecks this deck’s preset too.")
    desired_retention = serializers.FloatField(allow_null=True, help_text="Send null to follow the preset.")
    new_per_day = serializers.IntegerField(allow_null=True, min_value=0, max_value=10**9)
    reviews_per_day = serializers.IntegerField(allow_null=True, min_value=0, max_value=10**9)


class DeckViewSet(viewsets.GenericViewSet[Any]):
    """Decks, with what each would give to study now."""

    queryset = Deck.objects.none()
    serializer_class = DeckSerializer
    lookup_value_regex = r"\d+"

    def list(self, request: Request) -> Response:
        page = self.paginate_queryset(deck_summaries(LearnerSettings(user_of(request)), now_ms()))
        return self.get_paginated_response(DeckSerializer(page, many=True).data)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(self._serialized_deck(int(pk)))

    @extend_schema(request=NewDeckSerializer)
    def create(self, request: Request) -> Response:
        deck = create_deck(user_of(request), **validated(NewDeckSerializer, request.data))
        return Response(self._serialized_deck(deck.pk), status.HTTP_201_CREATED)

    @extend_schema(request=DeckChangeSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Rename, move or configure a deck."""
        user, data = user_of(request), validated(DeckChangeSerializer, request.data, partial=True)
        if "preset" in data:
            data["preset"] = Preset.objects.owned_by(user).get(pk=data["preset"])
        return Response(self._serialized_deck(change_deck(user, int(pk), **data).pk))

    @extend_schema(responses=CHANGE_OR_JOB)
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete a deck with its subdecks and cards. Undoing the change restores them."""
        return change_or_job(start_deleting_deck(user_of(request), int(pk), now_ms=now_ms()))

    @extend_schema(request=None, responses={201: DeckSerializer})
    @action(detail=False, methods=["post"])
    def sample(self, request: Request) -> Response:
        """Add the sample deck."""
        return Response(
            self._serialized_deck(add_sample_deck(user_of(request), now_ms=now_ms()).pk),
            status.HTTP_201_CREATED,
        )

    def _serialized_deck(self, deck_id: int) -> Any:
        for summary in deck_summaries(LearnerSettings(user_of(self.request)), now_ms()):
            if summary.deck.pk == deck_id:
                return DeckSerializer(summary).data
        raise Deck.DoesNotExist

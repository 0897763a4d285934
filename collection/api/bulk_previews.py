"""The API endpoint that says what a bulk action would do."""

from typing import Any

from django.db.models import Count, Max
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from collection.api.changes import BulkSerializer, chosen_cards
from collection.editing.bulk import with_siblings
from collection.editing.changing_types import TypeMapping, preview_type_change
from collection.editing.replacing import Replacement, plan_replacement
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Card
from core.models.lookups import id_in
from core.web.requests import user_of


class ExampleSerializer(serializers.Serializer[Any]):
    field = serializers.CharField()
    before = serializers.CharField()
    after = serializers.CharField()


class ReplacementPreviewSerializer(serializers.Serializer[Any]):
    notes = serializers.IntegerField()
    notes_left = serializers.IntegerField(
        help_text="These stay as they are, because they would have no card."
    )
    examples = ExampleSerializer(many=True)


class TypeChangePreviewSerializer(serializers.Serializer[Any]):
    notes = serializers.IntegerField()
    other_notes = serializers.IntegerField(help_text="These have another note type, and stay as they are.")
    cards_removed = serializers.IntegerField()
    studied_cards_removed = serializers.IntegerField()
    cards_added = serializers.IntegerField()
    notes_without_question = serializers.IntegerField()
    lost_text = serializers.DictField(
        child=serializers.IntegerField(),
        help_text="For each field that is left out, the notes with text in it.",
    )
    example = serializers.DictField(child=serializers.CharField(), help_text="The first note’s new fields.")


class ChosenTypeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(source="note__note_type")
    notes = serializers.IntegerField()
    highest_ord = serializers.IntegerField()


class BulkPreviewSerializer(serializers.Serializer[Any]):
    note_types = ChosenTypeSerializer(many=True, help_text="Those of the chosen cards, the commonest first.")
    replacement = ReplacementPreviewSerializer(required=False)
    mapping = TypeChangePreviewSerializer(required=False)


@extend_schema(request=BulkSerializer, responses=BulkPreviewSerializer)
@api_view(["POST"])
def preview_action(request: Request) -> Response:
    """Describe the chosen cards, and say what a `replacement` or a `mapping` would do. Nothing is changed."""
    user, data, now = user_of(request), validated(BulkSerializer, request.data), now_ms()
    card_ids = chosen_cards(user, data, now)
    by_type = Card.objects.filter(id_in("pk", with_siblings(card_ids))).values("note__note_type")
    counted = by_type.annotate(notes=Count("note", distinct=True), highest_ord=Max("ord"))
    reply: dict[str, Any] = {"note_types": counted.order_by("-notes", "note__note_type")}
    if "replacement" in data:
        reply["replacement"] = plan_replacement(user, card_ids, Replacement(**data["replacement"]))
    if "mapping" in data:
        reply["mapping"] = preview_type_change(user, card_ids, TypeMapping.parse(user, data["mapping"]))
    return Response(BulkPreviewSerializer(reply).data)

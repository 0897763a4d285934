from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from collection.editing.notes import add_note
from collection.editing.stock import find_note_type
from core.api.parsing import validated
from core.days import now_ms
from core.models import Deck, Note
from core.requests import user_of


def _fields(**options: Any) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False), **options
    )


class NoteSerializer(serializers.Serializer[Note]):
    def get_fields(self) -> dict[str, Any]:
        # Declared here, since `fields` as an attribute is DRF's own.
        return {
            "id": serializers.IntegerField(),
            "guid": serializers.CharField(),
            "note_type": serializers.CharField(),
            "fields": _fields(),
            "tags": serializers.ListField(child=serializers.CharField()),
            "cards": serializers.ListField(child=serializers.IntegerField()),
        }

    def to_representation(self, note: Note) -> dict[str, Any]:
        return {
            "id": note.pk,
            "guid": note.guid,
            "note_type": note.note_type.name,
            "fields": dict(zip(note.note_type.field_names, note.fields, strict=False)),
            "tags": note.tags.split(),
            "cards": [card.pk for card in sorted(note.cards.all(), key=lambda card: card.ord)],
        }


class NewNoteSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "deck": serializers.IntegerField(),
            "note_type": serializers.CharField(default="Basic"),
            "fields": _fields(help_text="HTML by field name."),
            "tags": serializers.ListField(child=serializers.CharField(allow_blank=True), default=list),
        }


class NoteViewSet(viewsets.ReadOnlyModelViewSet[Note]):
    queryset = Note.objects.none()
    serializer_class = NoteSerializer

    def get_queryset(self) -> QuerySet[Note]:
        notes = Note.objects.owned_by(user_of(self.request)).live().order_by("pk")
        return notes.select_related("note_type").prefetch_related("cards")

    @extend_schema(request=NewNoteSerializer)
    def create(self, request: Request) -> Response:
        user, data = user_of(request), validated(NewNoteSerializer, request.data)
        deck = Deck.objects.owned_by(user).live().get(pk=data["deck"])
        note_type = find_note_type(user, data["note_type"], data["fields"])
        note = add_note(user, deck, note_type, data["fields"], data["tags"], now_ms=now_ms())
        return Response(NoteSerializer(note).data, status.HTTP_201_CREATED)

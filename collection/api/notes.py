from typing import Any

from django.db.models import QuerySet, Sum, TextField
from django.db.models.functions import Cast, Length
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from collection.api.changes import ChangeSerializer
from collection.editing.bulk import delete_notes
from collection.editing.notes import Edit, add_note, edit_note
from collection.editing.stock import find_note_type
from core.api.fields import NameOrIdField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.models import Deck, Note
from core.undo.recording import Recorder
from core.web.requests import user_of

MAX_PAGE_LENGTH = 30_000_000


def html_by_name(**options: Any) -> serializers.DictField:
    return serializers.DictField(
        child=serializers.CharField(allow_blank=True, trim_whitespace=False), **options
    )


def tag_list(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(allow_blank=True), **options)


class NoteSerializer(serializers.Serializer[Note]):
    def get_fields(self) -> dict[str, Any]:
        # The fields are declared in this method because one is named `fields`, an attribute that DRF
        # reserves.
        return {
            "id": serializers.IntegerField(),
            "guid": serializers.CharField(),
            "note_type": serializers.CharField(),
            "note_type_id": serializers.IntegerField(),
            "fields": html_by_name(),
            "tags": serializers.ListField(child=serializers.CharField()),
            "cards": serializers.ListField(child=serializers.IntegerField()),
        }

    def to_representation(self, note: Note) -> dict[str, Any]:
        return {
            "id": note.pk,
            "guid": note.guid,
            "note_type": note.note_type.name,
            "note_type_id": note.note_type_id,
            "fields": dict(zip(note.note_type.field_names, note.fields, strict=False)),
            "tags": note.tags.split(),
            "cards": [
                card.pk
                for card in sorted(note.cards.all(), key=lambda card: card.ord)
                if card.deleted_ms is None
            ],
        }


class NewNoteSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "deck": serializers.IntegerField(),
            "note_type": NameOrIdField(default="Basic"),
            "fields": html_by_name(help_text="HTML by field name."),
            "tags": tag_list(default=list),
            "key": serializers.UUIDField(
                default=None,
                help_text="A key that you choose. If you send the same key again, you get the same note.",
            ),
        }


class EditSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "fields": html_by_name(required=False, help_text="Fields that you leave out stay as they are."),
            "tags": tag_list(required=False),
            "fields_were": html_by_name(
                required=False,
                help_text="The values that you last read. If one has changed since, the reply is 409.",
            ),
            "tags_were": tag_list(required=False, help_text="Likewise."),
        }


class EditedSerializer(NoteSerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "change": serializers.IntegerField(help_text="Undo this change to take the edit back.")
        }


class NoteViewSet(viewsets.ReadOnlyModelViewSet[Note]):
    """Notes: the fields and tags from which cards are made."""

    lookup_value_regex = r"\d+"
    queryset = Note.objects.none()
    serializer_class = NoteSerializer

    def get_queryset(self) -> QuerySet[Note]:
        notes = Note.objects.owned_by(user_of(self.request)).live().order_by("pk")
        return notes.select_related("note_type").prefetch_related("cards")

    def paginate_queryset(self, queryset: Any) -> list[Any]:
        """Measure the page in the database first, so that a page of huge notes is never loaded."""
        ids = super().paginate_queryset(queryset.values_list("pk", flat=True)) or []
        notes = queryset.filter(pk__in=ids)
        length = notes.aggregate(length=Sum(Length(Cast("fields", TextField())), default=0))["length"]
        if len(ids) > 1 and length > MAX_PAGE_LENGTH:
            message = f"These notes have over {MAX_PAGE_LENGTH:,} characters. Ask for fewer on each page."
            raise InvalidInput("page_size", message)
        return list(notes)

    @extend_schema(request=NewNoteSerializer)
    def create(self, request: Request) -> Response:
        user, data = user_of(request), validated(NewNoteSerializer, request.data)
        deck = Deck.objects.owned_by(user).live().get(pk=data["deck"])
        note_type = find_note_type(user, data["note_type"], data["fields"])
        note = add_note(user, deck, note_type, data["fields"], data["tags"], now_ms=now_ms(), key=data["key"])
        return Response(NoteSerializer(note).data, status.HTTP_201_CREATED)

    @extend_schema(request=EditSerializer, responses=EditedSerializer)
    def partial_update(self, request: Request, pk: str) -> Response:
        """Edit a note. Its cards keep their progress."""
        edit = Edit(**validated(EditSerializer, request.data))
        change = edit_note(user_of(request), int(pk), edit, now_ms=now_ms())
        return Response({**NoteSerializer(self.get_object()).data, "change": change.pk})

    @extend_schema(responses={200: ChangeSerializer})
    def destroy(self, request: Request, pk: str) -> Response:
        """Delete a note with its cards. Undoing the change restores them."""
        card_ids = [card.pk for card in self.get_object().cards.all()]
        return Response(ChangeSerializer(delete_notes(Recorder(user_of(request), now_ms()), card_ids)).data)

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from collection.api.note_types import DesignSerializer
from collection.api.notes import html_by_name, tag_list
from collection.editing.designs import NoteTypeChanges
from collection.editing.previewing import preview
from collection.editing.stock import find_note_type
from core.api.fields import NameOrIdField
from core.api.parsing import validated
from core.models import Note
from core.web.requests import user_of


class DraftSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "note": serializers.IntegerField(
                default=None, allow_null=True, help_text="A stored note to start from."
            ),
            "note_type": NameOrIdField(default="Basic", help_text="Used if there is no `note`."),
            "fields": html_by_name(default=dict),
            "tags": tag_list(default=None),
            "design": DesignSerializer(
                required=False, help_text="Changes to the note type, to try them out."
            ),
        }


class PreviewCardSerializer(serializers.Serializer[Any]):
    ord = serializers.IntegerField()
    name = serializers.CharField()
    question = serializers.CharField()
    answer = serializers.CharField()


class PreviewSerializer(serializers.Serializer[Any]):
    cards = PreviewCardSerializer(many=True)
    css = serializers.CharField()
    warning = serializers.CharField(allow_null=True)
    duplicates = serializers.ListField(
        child=serializers.IntegerField(), help_text="Notes with the same first field."
    )
    rich = serializers.DictField(
        child=serializers.CharField(allow_null=True),
        help_text="Each field as safe HTML, or null if making it safe would lose something.",
    )
    highest_number = serializers.IntegerField(
        help_text="The highest cloze number that the stored note has ever had a card for, or 0."
    )


@extend_schema(request=DraftSerializer, responses=PreviewSerializer)
@api_view(["POST"])
def preview_note(request: Request) -> Response:
    """The cards that a draft would make. Nothing is saved."""
    user, data = user_of(request), validated(DraftSerializer, request.data)
    if data["note"] is None:
        note = Note(owner=user, note_type=find_note_type(user, data["note_type"], data["fields"]))
    else:
        note = Note.objects.owned_by(user).live().get(pk=data["note"])
    design = NoteTypeChanges(**data["design"]) if "design" in data else None
    return Response(PreviewSerializer(preview(note, data["fields"], data["tags"], design)).data)

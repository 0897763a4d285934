from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from collection.editing.designs import MAX_CODE_LENGTH, MAX_NAME_LENGTH, NoteTypeChanges
from collection.editing.note_types import change_note_type, create_note_type, delete_note_type
from collection.editing.stock import available_note_types, find_note_type, labels_of
from core.api.fields import NameField, NameOrIdField
from core.api.jobs import JobSerializer
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Job, NoteType
from core.rendering.occlusion_fields import occlusion_fields
from core.vocabulary import NoteKind
from core.web.requests import user_of


def _source_code_field() -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, trim_whitespace=False, max_length=MAX_CODE_LENGTH
    )


class PartSerializer(serializers.Serializer[Any]):
    ord = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=0,
        help_text="Its position before this change. Leave it out for a new one.",
    )
    name = serializers.CharField(max_length=MAX_NAME_LENGTH)


class NoteFieldSerializer(PartSerializer):
    sticky = serializers.BooleanField(required=False, help_text="Keeps its text after a note is added.")
    rtl = serializers.BooleanField(required=False)


class CardTemplateSerializer(PartSerializer):
    question = _source_code_field()
    answer = _source_code_field()


class DesignSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            "name": serializers.CharField(required=False, max_length=MAX_NAME_LENGTH),
            "fields": NoteFieldSerializer(
                many=True, required=False, help_text="A field that you leave out is deleted."
            ),
            "templates": CardTemplateSerializer(
                many=True,
                required=False,
                help_text="A template that you leave out is deleted, with its cards.",
            ),
            "css": _source_code_field(),
            "sort_field": serializers.IntegerField(required=False, min_value=0),
        }


class NewNoteTypeSerializer(DesignSerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "like": NameOrIdField(default="Basic", help_text="The note type to copy.")
        }


class NoteTypeChangeSerializer(DesignSerializer):
    def get_fields(self) -> dict[str, Any]:
        return super().get_fields() | {
            "version": serializers.IntegerField(
                default=None,
                help_text="The value that you last read. If it has changed since, the reply is 409.",
            )
        }


class NoteTypeSerializer(DesignSerializer):
    def get_fields(self) -> dict[str, Any]:
        return {
            "id": serializers.IntegerField(
                allow_null=True, help_text="Null for a built-in note type that you have not used yet."
            ),
            "label": serializers.SerializerMethodField(
                help_text="In the list, a name that no other type has. It can be given instead of `name`."
            ),
            "kind": NameField(NoteKind),
            "version": serializers.IntegerField(source="modified_ms"),
            "occlusion_fields": serializers.SerializerMethodField(
                help_text="For image occlusion, the positions of the masks’ field and the picture’s field."
            ),
        } | super().get_fields()

    def get_occlusion_fields(self, note_type: NoteType) -> list[int]:
        if note_type.kind != NoteKind.OCCLUSION:
            return []
        return list(occlusion_fields(note_type.field_names, note_type.templates[0]["question"]) or ())

    def get_label(self, note_type: NoteType) -> str:
        return str(self.context.get("labels", {}).get(id(note_type), note_type.name))

    def to_representation(self, note_type: NoteType) -> dict[str, Any]:
        shown: dict[str, Any] = super().to_representation(note_type)
        return shown | {
            key: [part | {"ord": ord} for ord, part in enumerate(shown[key])]
            for key in ("fields", "templates")
        }


class NoteTypeViewSet(viewsets.GenericViewSet[NoteType]):
    """Fields, and the templates that make cards of them."""

    queryset = NoteType.objects.none()
    serializer_class = NoteTypeSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[NoteType]:
        return NoteType.objects.owned_by(user_of(self.request))

    def list(self, request: Request) -> Response:
        note_types = available_note_types(user_of(request))
        # A built-in type that is not saved yet has no primary key.
        context = {"labels": dict(zip(map(id, note_types), labels_of(note_types), strict=True))}
        page = self.paginate_queryset(note_types)
        return self.get_paginated_response(NoteTypeSerializer(page, many=True, context=context).data)

    def retrieve(self, request: Request, pk: str) -> Response:
        return Response(NoteTypeSerializer(self.get_object()).data)

    @extend_schema(request=NewNoteTypeSerializer)
    def create(self, request: Request) -> Response:
        """Make a note type as a changed copy of another."""
        user, data = user_of(request), validated(NewNoteTypeSerializer, request.data)
        note_type = create_note_type(
            user, find_note_type(user, data.pop("like")), NoteTypeChanges(**data), now_ms=now_ms()
        )
        return Response(NoteTypeSerializer(note_type).data, status.HTTP_201_CREATED)

    @extend_schema(request=NoteTypeChangeSerializer, responses={200: NoteTypeSerializer, 202: JobSerializer})
    def partial_update(self, request: Request, pk: str) -> Response:
        """Change a note type. Its notes and cards follow, and keep their progress.

        If that rewrites notes or cards, the reply is 202 with the job that makes the change.
        """
        data = validated(NoteTypeChangeSerializer, request.data)
        version = data.pop("version")
        changed = change_note_type(
            user_of(request), int(pk), NoteTypeChanges(**data), version=version, now_ms=now_ms()
        )
        if isinstance(changed, Job):
            return Response(JobSerializer(changed).data, status.HTTP_202_ACCEPTED)
        return Response(NoteTypeSerializer(changed).data)

    def destroy(self, request: Request, pk: str) -> Response:
        """Delete a note type that has no notes."""
        delete_note_type(user_of(request), int(pk))
        return Response(status=status.HTTP_204_NO_CONTENT)

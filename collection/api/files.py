"""The API endpoints for imports and exports. Each runs as a job, whose progress is at `jobs/ID/`."""

from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from collection.exporting.exports import FORMATS, start_export
from collection.exporting.stored_exports import download
from collection.formats.options import IfConflict, IfMatch, MatchScope
from collection.importing.uploads import create_import_job, receive_file, start_preview, start_undo
from core.api.jobs import JobSerializer
from core.api.parsing import validated
from core.jobs.queueing import send
from core.models import Import
from core.web.requests import user_of


class ImportSerializer(serializers.ModelSerializer[Import]):
    job = JobSerializer()

    class Meta:
        model = Import
        fields = ["id", "file_name", "job", "created_at", "undone_at"]


class NewImportSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()
    deck = serializers.CharField(required=False)
    note_type = serializers.CharField(required=False)
    separator = serializers.CharField(required=False, trim_whitespace=False)
    row_separator = serializers.CharField(required=False, trim_whitespace=False)
    sheet = serializers.CharField(required=False)
    if_match = serializers.ChoiceField([each.value for each in IfMatch], required=False)
    match_scope = serializers.ChoiceField([each.value for each in MatchScope], required=False)
    if_conflict = serializers.ChoiceField([each.value for each in IfConflict], required=False)
    header = serializers.BooleanField(required=False, allow_null=True)
    html = serializers.BooleanField(required=False, allow_null=True)
    three_button = serializers.BooleanField(required=False, allow_null=True)
    with_deleted = serializers.BooleanField(
        required=False, help_text="Also highlights that you have deleted."
    )


class NewExportSerializer(serializers.Serializer[Any]):
    format = serializers.ChoiceField(list(FORMATS))
    deck = serializers.IntegerField(default=None, allow_null=True)
    progress = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="Whether a package holds reviews and due dates. By default it does, except with `deck`.",
    )


class ImportViewSet(viewsets.ReadOnlyModelViewSet[Import]):
    queryset = Import.objects.none()
    serializer_class = ImportSerializer
    parser_classes = [MultiPartParser]

    def get_queryset(self) -> QuerySet[Import]:
        return (
            Import.objects.owned_by(user_of(self.request))
            .exclude(job=None)
            .select_related("job")
            .order_by("-pk")
        )

    @extend_schema(request=NewImportSerializer)
    def create(self, request: Request) -> Response:
        options = validated(NewImportSerializer, request.data)
        entry = receive_file(user_of(request), options.pop("file"))
        send(create_import_job(entry, then_optimize=True, **options))
        return Response(ImportSerializer(entry).data, status.HTTP_201_CREATED)

    @extend_schema(request=NewImportSerializer, responses={201: JobSerializer})
    @action(detail=False, methods=["post"])
    def preview(self, request: Request) -> Response:
        """Start a job whose result says what importing the file would do. Nothing is imported."""
        options = validated(NewImportSerializer, request.data)
        job = start_preview(receive_file(user_of(request), options.pop("file")), **options)
        return Response(JobSerializer(job).data, status.HTTP_201_CREATED)

    @extend_schema(request=None, responses=JobSerializer)
    @action(detail=True, methods=["post"])
    def undo(self, request: Request, pk: str) -> Response:
        return Response(JobSerializer(start_undo(self.get_object())).data)


@extend_schema(request=NewExportSerializer, responses={201: JobSerializer})
@api_view(["POST"])
def new_export(request: Request) -> Response:
    data = validated(NewExportSerializer, request.data)
    job = start_export(user_of(request), data["format"], data["deck"], data["progress"])
    return Response(JobSerializer(job).data, status.HTTP_201_CREATED)


@extend_schema(responses={(200, "application/octet-stream"): bytes})
@api_view(["GET"])
def exported_file(request: Request, pk: int) -> FileResponse:
    """The file of a finished export job. It is kept for a day."""
    return download(user_of(request), pk)

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from collection.editing.media import add_media
from core.api.parsing import validated
from core.basics.days import now_ms
from core.web.requests import user_of


class MediaSerializer(serializers.Serializer[Any]):
    file = serializers.FileField(write_only=True)
    name = serializers.CharField(read_only=True, help_text='Use it as `<img src="NAME">` or `[sound:NAME]`.')
    size = serializers.IntegerField(read_only=True)


@extend_schema(request=MediaSerializer, responses={201: MediaSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload_media(request: Request) -> Response:
    """Store a picture, sound or video for use in notes."""
    file = validated(MediaSerializer, request.data)["file"]
    stored = add_media(user_of(request), file.name, file.size, file, now_ms=now_ms())
    return Response(MediaSerializer(stored).data, status.HTTP_201_CREATED)

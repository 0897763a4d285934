"""Serves what the pages store for studying offline. These routes are not part of the public API."""

from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.gzip import gzip_page
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.parsing import validated
from core.basics.days import now_ms
from core.media.signing import media_path
from core.media.store import blob_path
from core.models import MediaFile
from core.web.requests import user_of
from scheduling.offline.card_records import CARDS_PER_REQUEST, card_records
from scheduling.offline.day_plan import day_plan, plan_revision


class PlanQuerySerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None)
    revision = serializers.CharField(default="", allow_blank=True)  # This is that of the browser's plan.


class CardsQuerySerializer(serializers.Serializer[Any]):
    id = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**63 - 1),
        max_length=CARDS_PER_REQUEST,
        default=list,
    )


@never_cache
@extend_schema(exclude=True)
@api_view(["GET"])
def status(request: Request) -> Response:
    """Give a page that has opened offline what the server would have put into it."""
    now = now_ms()
    return Response({"now_ms": now, "media_path": media_path(user_of(request), now)})


@never_cache
@gzip_page
@extend_schema(exclude=True)
@api_view(["GET"])
def plan(request: Request) -> Response:
    """The plan is null if nothing has changed since the given revision."""
    user, query, now = user_of(request), validated(PlanQuerySerializer, request.query_params), now_ms()
    is_known = query["revision"] == plan_revision(user, now)
    return Response({"plan": None if is_known else day_plan(user, query["deck"], now)})


@never_cache
@gzip_page
@extend_schema(exclude=True)
@api_view(["GET"])
def cards(request: Request) -> Response:
    card_ids = validated(CardsQuerySerializer, request.query_params)["id"]
    return Response({"records": card_records(user_of(request), card_ids, now_ms())})


@extend_schema(exclude=True)
@api_view(["GET"])
def file(request: Request, digest: str) -> FileResponse:
    if not MediaFile.objects.owned_by(user_of(request)).filter(digest=digest).exists():
        raise MediaFile.DoesNotExist
    response = FileResponse(default_storage.open(blob_path(digest)), content_type="application/octet-stream")
    response["Cache-Control"] = "private, max-age=86400"
    return response

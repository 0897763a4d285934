"""Adds a minimal DRF view that writes one row. Its response time is the baseline for answering a card."""

from uuid import uuid4

from django.urls import path
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.models import Group
from srsweb import urls


@api_view(["POST"])
def write_one_row(request: Request) -> Response:
    return Response({"id": Group.objects.create(name=uuid4().hex).pk})


urlpatterns = [path("api/v1/bare/", write_one_row), *urls.urlpatterns]

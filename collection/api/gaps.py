from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from collection.api.changes import ChangeSerializer
from collection.editing.gaps import MAX_SELECTED, add_gap
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Card
from core.web.requests import user_of


class GapSerializer(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=MAX_SELECTED, help_text="The words to hide.")
    preceding = serializers.CharField(
        default="", allow_blank=True, max_length=100, help_text="The text before them, if they occur twice."
    )


@extend_schema(request=GapSerializer, responses={201: ChangeSerializer})
@api_view(["POST"])
def make_gap(request: Request, pk: int) -> Response:
    """Make a cloze note from some words of a reading card. It goes to the graded deck inside the card’s."""
    card = Card.objects.owned_by(user_of(request)).live().get(pk=pk)
    data = validated(GapSerializer, request.data)
    change = add_gap(user_of(request), card.pk, data["text"], data["preceding"], now_ms=now_ms())
    return Response(ChangeSerializer(change).data, status.HTTP_201_CREATED)

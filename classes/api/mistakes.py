from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from classes.mistakes import MAX_LENGTH, link_of, report_mistake
from core.api.parsing import validated
from core.basics.days import now_ms
from core.web.requests import user_of


class RecipientSerializer(serializers.Serializer[Any]):
    class_name = serializers.CharField(
        allow_null=True, help_text="Null if the card is not from one of your classes."
    )
    max_length = serializers.IntegerField()


class MistakeSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField(max_length=MAX_LENGTH)


class MistakeView(APIView):
    @extend_schema(responses=RecipientSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """The class whose teacher would get a report about this card."""
        link = link_of(user_of(request), pk)
        return Response({"class_name": link and link.copy.share.live_group.name, "max_length": MAX_LENGTH})

    @extend_schema(request=MistakeSerializer, responses={201: MistakeSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Tell your teacher about a mistake on this card."""
        link = link_of(user_of(request), pk)
        mistake = report_mistake(link, validated(MistakeSerializer, request.data)["text"], now_ms=now_ms())
        return Response(MistakeSerializer(mistake).data, status.HTTP_201_CREATED)

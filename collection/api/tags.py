from functools import partial
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from collection.browsing.tags import Tag, tags_of
from core.api.parsing import validated
from core.search.query import literal_term
from core.web.requests import user_of


class TagQuerySerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        text = partial(serializers.CharField, required=False, allow_blank=True)
        return {"containing": text(), "parent": text(help_text="Only its children; empty is the top.")}


class TagSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    notes = serializers.IntegerField(help_text="With this tag or one below it.")
    has_children = serializers.BooleanField()
    search = serializers.SerializerMethodField()

    def get_search(self, tag: Tag) -> str:
        return literal_term("tag", tag.name)


class TagViewSet(viewsets.GenericViewSet[Any]):
    serializer_class = TagSerializer

    @extend_schema(parameters=[TagQuerySerializer])
    def list(self, request: Request) -> Response:
        """Tags, in order of name."""
        tags = tags_of(user_of(request), **validated(TagQuerySerializer, request.query_params.dict()))
        return self.get_paginated_response(TagSerializer(self.paginate_queryset(tags), many=True).data)

from django.db.models import QuerySet
from django.db.models.functions import Lower
from rest_framework import serializers, viewsets
from rest_framework.serializers import BaseSerializer

from collection.browsing import saved_searches
from collection.browsing.ordering import ORDERS
from core.api.fields import SearchField
from core.models import SavedSearch
from core.web.requests import user_of


class SavedSearchSerializer(serializers.ModelSerializer[SavedSearch]):
    name = serializers.CharField(
        max_length=saved_searches.MAX_NAME_LENGTH,
        error_messages={
            "blank": "Give the search a name.",
            "max_length": "A name can have {max_length} characters at most.",
        },
    )
    q = SearchField(
        max_length=saved_searches.MAX_SEARCH_LENGTH,
        error_messages={"max_length": "A saved search can have {max_length:,} characters at most."},
    )
    order = serializers.ChoiceField(
        ORDERS, required=False, allow_blank=True, help_text="As for `cards/`. Empty is the usual order."
    )

    class Meta:
        model = SavedSearch
        fields = ["id", "name", "q", "order"]


class SavedSearchViewSet(viewsets.ModelViewSet[SavedSearch]):
    """Searches that you have given a name, in order of name."""

    queryset = SavedSearch.objects.none()
    serializer_class = SavedSearchSerializer
    lookup_value_regex = r"\d+"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[SavedSearch]:
        return SavedSearch.objects.owned_by(user_of(self.request)).order_by(Lower("name"), "pk")

    def perform_create(self, serializer: BaseSerializer[SavedSearch]) -> None:
        serializer.instance = saved_searches.save_search(user_of(self.request), **serializer.validated_data)

    def perform_update(self, serializer: BaseSerializer[SavedSearch]) -> None:
        serializer.instance = saved_searches.change_search(
            user_of(self.request), int(self.kwargs["pk"]), **serializer.validated_data
        )

    def perform_destroy(self, instance: SavedSearch) -> None:
        saved_searches.delete_search(user_of(self.request), instance.pk)

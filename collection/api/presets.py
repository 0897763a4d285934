from django.db.models import QuerySet
from rest_framework import serializers, viewsets
from rest_framework.serializers import BaseSerializer

from collection.editing.presets import OPTIONS, change_preset, create_preset, delete_preset
from core.models import Preset
from core.web.requests import user_of


class PresetSerializer(serializers.ModelSerializer[Preset]):
    learn_steps_s = serializers.ListField(child=serializers.IntegerField(), required=False)
    relearn_steps_s = serializers.ListField(child=serializers.IntegerField(), required=False)
    easy_days = serializers.ListField(
        child=serializers.FloatField(),
        required=False,
        help_text="Monday first: 1 normal, 0.5 reduced, 0 minimum.",
    )

    class Meta:
        model = Preset
        fields = ["id", *OPTIONS]
        extra_kwargs = {
            name: {"max_value": 10**9} for name in ("new_per_day", "reviews_per_day", "leech_threshold")
        }


class PresetViewSet(viewsets.ModelViewSet[Preset]):
    """Study options that decks share. A change applies from each card's next answer."""

    queryset = Preset.objects.none()
    serializer_class = PresetSerializer
    lookup_value_regex = r"\d+"
    http_method_names = ["get", "post", "patch", "delete", "head", "options"]

    def get_queryset(self) -> QuerySet[Preset]:
        return Preset.objects.owned_by(user_of(self.request)).order_by("pk")

    def perform_create(self, serializer: BaseSerializer[Preset]) -> None:
        serializer.instance = create_preset(user_of(self.request), **serializer.validated_data)

    def perform_update(self, serializer: BaseSerializer[Preset]) -> None:
        serializer.instance = change_preset(
            user_of(self.request), int(self.kwargs["pk"]), **serializer.validated_data
        )

    def perform_destroy(self, instance: Preset) -> None:
        delete_preset(user_of(self.request), instance.pk)

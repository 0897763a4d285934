from rest_framework import generics, serializers
from rest_framework.serializers import BaseSerializer

from core.accounts.services import change_settings
from core.models import User
from core.web.requests import user_of


class SettingsSerializer(serializers.ModelSerializer[User]):
    class Meta:
        model = User
        fields = ["username", "timezone", "rollover_hour", *User.STUDY_OPTIONS]
        read_only_fields = ["username"]


class SettingsView(generics.RetrieveUpdateAPIView[User]):
    """Your study day, and the study options that hold for all decks."""

    serializer_class = SettingsSerializer
    http_method_names = ["get", "patch", "head", "options"]

    def get_object(self) -> User:
        return user_of(self.request)

    def perform_update(self, serializer: BaseSerializer[User]) -> None:
        change_settings(self.get_object(), **serializer.validated_data)

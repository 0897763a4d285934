from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.web.requests import user_of
from integrations.sync.devices import devices_of
from integrations.sync.models import Device
from integrations.sync.status import is_busy


class DeviceSerializer(serializers.ModelSerializer[Device]):
    class Meta:
        model = Device
        fields = ("id", "name", "created_at", "synced_at")


class SyncStatusSerializer(serializers.Serializer[Any]):
    busy = serializers.BooleanField(help_text="Work between Anki’s copy and your collection waits or runs.")
    devices = DeviceSerializer(many=True)


@extend_schema(responses=SyncStatusSerializer)
@api_view(["GET"])
def sync_status(request: Request) -> Response:
    """The Anki apps that sync with your account."""
    user = user_of(request)
    return Response(SyncStatusSerializer({"busy": is_busy(user), "devices": devices_of(user)}).data)

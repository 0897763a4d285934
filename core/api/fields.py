"""Serializer fields that show stored numbers as ISO dates and names in the API."""

from enum import IntEnum
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from core.basics.days import Day, to_date, to_datetime, to_day, to_ms


def iso_instant(at_ms: int) -> str:
    return to_datetime(at_ms).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@extend_schema_field(OpenApiTypes.DATETIME)
class InstantField(serializers.Field[int, Any, str, Any]):
    def to_representation(self, value: int) -> str:
        return iso_instant(value)

    def to_internal_value(self, data: Any) -> int:
        at_ms = to_ms(serializers.DateTimeField().to_internal_value(data))
        if at_ms < 0:
            raise serializers.ValidationError("Give a time after 1970.")
        return at_ms


@extend_schema_field(OpenApiTypes.DATE)
class DayField(serializers.ReadOnlyField):
    def to_representation(self, value: Day) -> str:
        return to_date(value).isoformat()


class DayInputField(serializers.DateField):
    def run_validation(self, data: Any = serializers.empty) -> Day | None:
        given = super().run_validation(data)
        return to_day(given) if given else None


@extend_schema_field(OpenApiTypes.STR)
class NameField(serializers.ReadOnlyField):
    def __init__(self, enum: type[IntEnum], **options: Any) -> None:
        super().__init__(help_text=", ".join(member.name.lower() for member in enum), **options)
        self._enum = enum

    def to_representation(self, value: int) -> str:
        return self._enum(value).name.lower()


class SearchField(serializers.CharField):
    def __init__(self, **options: Any) -> None:
        options.setdefault("help_text", "In Anki’s search syntax.")
        # White space is kept because search errors report character positions.
        super().__init__(allow_blank=True, trim_whitespace=False, **options)


@extend_schema_field({"oneOf": [{"type": "string"}, {"type": "integer"}]})
class NameOrIdField(serializers.Field[str | int, Any, str | int, Any]):
    def to_internal_value(self, data: Any) -> str | int:
        return data if type(data) is int else str(serializers.CharField().run_validation(data))

    def to_representation(self, value: str | int) -> str | int:
        return value

from copy import copy
from typing import Any, ClassVar, TypeVar

from django.db.models import Model
from rest_framework import serializers

_Row = TypeVar("_Row", bound=Model)


class RowSerializer(serializers.ModelSerializer[_Row]):
    """Works its fields out once. DRF does so for each reply, which takes longer than to fill them."""

    _unbound: ClassVar[dict[type, dict[str, Any]]] = {}

    def get_fields(self) -> dict[str, Any]:
        if type(self) not in self._unbound:
            self._unbound[type(self)] = super().get_fields()
        return {name: copy(field) for name, field in self._unbound[type(self)].items()}

"""Serves the API through which admins and group managers set the desired retention."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, permissions, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.accounts.groups import check_manages_something
from core.api.fields import InstantField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.models import Group, User
from core.web.requests import user_of
from scheduling.models import RetentionChange
from scheduling.retention.changing import (
    MAX_REASON,
    change_retention,
    changes_seen_by,
    check_permission,
    revert_change,
)
from scheduling.retention.policy import Scope, setting_of, site_setting


class ApplyingSerializer(serializers.Serializer[Any]):
    reason = serializers.CharField(
        write_only=True, allow_blank=True, max_length=MAX_REASON, help_text="Shown in the list of changes."
    )
    spread_days = serializers.IntegerField(
        write_only=True,
        allow_null=True,
        help_text="Also move due dates, and spread the cards over this many days.",
    )


class SiteRetentionSerializer(ApplyingSerializer):
    default = serializers.FloatField(source="value")
    minimum = serializers.FloatField()
    maximum = serializers.FloatField()
    locked = serializers.BooleanField()


class RetentionRuleSerializer(ApplyingSerializer):
    value = serializers.FloatField(allow_null=True, help_text="The target, or null if none is set here.")
    locked = serializers.BooleanField()


def _change(request: Request, scope: Scope, serializer: type[ApplyingSerializer]) -> None:
    changes = validated(serializer, request.data, partial=True)
    how = {name: changes.pop(name) for name in ("reason", "spread_days") if name in changes}
    change_retention(user_of(request), scope, changes, now_ms=now_ms(), **how)


@extend_schema(request=SiteRetentionSerializer, responses=SiteRetentionSerializer)
class SiteRetentionView(APIView):
    permission_classes = [permissions.IsAdminUser]

    def get(self, request: Request) -> Response:
        return Response(SiteRetentionSerializer(site_setting()).data)

    def patch(self, request: Request) -> Response:
        try:
            _change(request, None, SiteRetentionSerializer)
        except InvalidInput as error:
            raise InvalidInput("default" if error.field == "value" else error.field, str(error)) from None
        return self.get(request)


@extend_schema(request=RetentionRuleSerializer, responses=RetentionRuleSerializer)
class RetentionRuleView(APIView):
    """For admins; a group’s also for its managers."""

    def get(self, request: Request, **ids: int) -> Response:
        setting = setting_of(self._scope(**ids))
        return Response(RetentionRuleSerializer(setting or {"value": None, "locked": False}).data)

    def patch(self, request: Request, **ids: int) -> Response:
        _change(request, self._scope(**ids), RetentionRuleSerializer)
        return self.get(request, **ids)

    def _scope(self, group: int | None = None, learner: int = 0) -> Scope:
        check_manages_something(actor := user_of(self.request))
        scope = User.objects.get(pk=learner) if group is None else Group.objects.get(pk=group)
        check_permission(actor, scope)
        return scope


class RetentionChangeSerializer(serializers.ModelSerializer[RetentionChange]):
    made_at = InstantField(source="made_ms")
    reverted_at = InstantField(source="reverted_ms", allow_null=True)

    class Meta:
        model = RetentionChange
        fields = [
            *("id", "group", "group_name", "learner", "before", "after", "reason", "spread_days"),
            *("made_by", "made_at", "reverted_by", "reverted_at"),
        ]


class RetentionChangeViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[RetentionChange]):
    """Changes to desired retention, newest first. A manager sees only the changes to their groups."""

    queryset = RetentionChange.objects.none()
    serializer_class = RetentionChangeSerializer
    lookup_url_kwarg, lookup_value_regex = "change", r"\d+"

    def get_queryset(self) -> QuerySet[RetentionChange]:
        return changes_seen_by(user_of(self.request))

    @extend_schema(request=None)
    @action(["POST"], detail=True)
    def revert(self, request: Request, change: str) -> Response:
        """Jobs then put back the due dates of the cards that were not answered since."""
        reverted = revert_change(user_of(request), int(change), now_ms=now_ms())
        return Response(RetentionChangeSerializer(reverted).data)

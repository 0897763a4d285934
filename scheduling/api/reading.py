"""Serves the API for reading decks: reporting accesses, listing fading cards, and downscale cycles."""

from typing import Any
from uuid import NAMESPACE_OID, uuid5

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, permissions, serializers, viewsets
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api.fields import InstantField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Card, Deck
from core.web.requests import user_of
from scheduling.api.serializers import CardSerializer, DisplayContext
from scheduling.learner_settings import LearnerSettings
from scheduling.models import DownscaleCycle
from scheduling.reading_decks.accesses import AccessReport, record_accesses
from scheduling.reading_decks.fading import fading_cards
from scheduling.reading_decks.rule import change_site_rule, site_rule

MAX_ACCESSES = 1000


class AccessSerializer(serializers.Serializer[Any]):
    card = serializers.IntegerField(min_value=0, max_value=2**63 - 1)
    key = serializers.CharField(
        max_length=200, help_text="Any text. A repeated key for the same card is ignored."
    )
    at = InstantField(
        source="at_ms", default=None, allow_null=True, help_text="Any past time. The default is now."
    )
    from_fading = serializers.BooleanField(
        default=False, help_text="Counts the card as one of today’s fading cards."
    )

    def validate(self, access: dict[str, Any]) -> dict[str, Any]:
        return access | {"key": uuid5(NAMESPACE_OID, f"{access['card']}:{access['key']}")}


class AccessesSerializer(serializers.Serializer[Any]):
    accesses = serializers.ListField(child=AccessSerializer(), max_length=MAX_ACCESSES)


class AccessedSerializer(serializers.Serializer[Any]):
    cards = CardSerializer(many=True)


@extend_schema(request=AccessesSerializer, responses=AccessedSerializer)
@api_view(["POST"])
def report_accesses(request: Request) -> Response:
    """Report that reading cards were opened, in any order and however late. All count, or none."""
    user, now = user_of(request), now_ms()
    reports = [AccessReport(**each) for each in validated(AccessesSerializer, request.data)["accesses"]]
    record_accesses(user, reports, now_ms=now)
    wanted = dict.fromkeys(each.card for each in reports)
    found = Card.objects.owned_by(user).live().with_shared_content().in_bulk(wanted)
    reply = {"cards": [found[pk] for pk in wanted if pk in found]}
    return Response(
        AccessedSerializer(reply, context=DisplayContext(LearnerSettings(user), now).context).data
    )


class FadingQuerySerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None)
    more = serializers.BooleanField(default=False, help_text="Also list cards after today’s have been read.")


class FadingSerializer(AccessedSerializer):
    read_today = serializers.IntegerField()
    has_more = serializers.BooleanField()
    unopened = CardSerializer(many=True, help_text="The first few cards that were never opened.")
    unopened_count = serializers.IntegerField()


@extend_schema(parameters=[FadingQuerySerializer], responses=FadingSerializer)
@api_view(["GET"])
def fading(request: Request) -> Response:
    """Today’s few of lowest recall. For all, order the cards of `is:reading` by `retrievability`."""
    user, now, query = user_of(request), now_ms(), validated(FadingQuerySerializer, request.query_params)
    deck = None if query["deck"] is None else Deck.objects.owned_by(user).live().get(pk=query["deck"])
    return Response(
        FadingSerializer(
            fading_cards(user, deck, now, more=query["more"]),
            context=DisplayContext(LearnerSettings(user), now).context,
        ).data
    )


class CycleSerializer(serializers.ModelSerializer[DownscaleCycle]):
    at = InstantField(source="at_ms")
    since = InstantField(source="since_ms")

    class Meta:
        model = DownscaleCycle
        fields = ["id", "at", "since", "factor", "floor", "cards", "downscaled", "is_done"]


class CycleViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[DownscaleCycle]):
    """Your downscale cycles, newest first."""

    queryset = DownscaleCycle.objects.none()
    serializer_class = CycleSerializer

    def get_queryset(self) -> QuerySet[DownscaleCycle]:
        return DownscaleCycle.objects.owned_by(user_of(self.request)).order_by("-at_ms")


class RuleSerializer(serializers.Serializer[Any]):
    initial_stability = serializers.FloatField(help_text="Days.")
    factor = serializers.FloatField()
    floor = serializers.FloatField(help_text="Days.")
    cycle_days = serializers.FloatField()


@extend_schema(request=RuleSerializer, responses=RuleSerializer)
class SiteReadingView(APIView):
    permission_classes = [permissions.IsAdminUser]

    def get(self, request: Request) -> Response:
        return Response(RuleSerializer(site_rule()).data)

    def patch(self, request: Request) -> Response:
        return Response(
            RuleSerializer(change_site_rule(**validated(RuleSerializer, request.data, partial=True))).data
        )

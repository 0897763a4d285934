"""Serves the API for choosing a memory model and its weights, and for previewing a rescheduling."""

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, status, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api.fields import InstantField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import ParameterSet, Preset
from core.models.users import SCHEDULER_CHOICES
from core.web.requests import user_of
from scheduling.fitting import parameter_sets
from scheduling.fitting.history_changes import ignore_in_fits
from scheduling.fitting.reports import waiting_fit
from scheduling.plans.planning import Rescheduling, preview_rescheduling


class ParameterSetSerializer(serializers.ModelSerializer[ParameterSet]):
    trained_through = InstantField(source="trained_through_ms")
    weights = serializers.JSONField(
        source="fsrs6_weights", help_text="The FSRS-6 weights. Every set has them."
    )
    fsrs7_weights = serializers.JSONField(source="weights.fsrs-7", allow_null=True)
    sbd_weights = serializers.JSONField(source="weights.sbd", allow_null=True)

    class Meta:
        model = ParameterSet
        fields = [
            "id",
            "model",
            "origin",
            "weights",
            "fsrs7_weights",
            "sbd_weights",
            "scores",
            "trained_through",
            "created_at",
        ]


class PastedSerializer(serializers.Serializer[Any]):
    weights = serializers.ListField(
        child=serializers.FloatField(), max_length=100, help_text="17, 19 or 21, from Anki."
    )
    preset = serializers.IntegerField(
        default=None, allow_null=True, help_text="Leave this out to use the weights for all decks."
    )


class ParameterSetViewSet(viewsets.ReadOnlyModelViewSet[ParameterSet]):
    """Weights, newest first. `model/` says which are in use."""

    queryset = ParameterSet.objects.none()
    serializer_class = ParameterSetSerializer
    lookup_value_regex = r"\d+"

    def get_queryset(self) -> QuerySet[ParameterSet]:
        return parameter_sets.available_sets(user_of(self.request))

    @extend_schema(request=PastedSerializer)
    def create(self, request: Request) -> Response:
        """Use FSRS weights from Anki. No fit replaces them until you end that choice at `model/`."""
        user, data = user_of(request), validated(PastedSerializer, request.data)
        preset = None if data["preset"] is None else Preset.objects.owned_by(user).get(pk=data["preset"])
        pasted = parameter_sets.paste_weights(user, str(data["weights"]), preset, now_ms())
        return Response(ParameterSetSerializer(pasted).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def activate(self, request: Request, pk: str) -> Response:
        """Use these weights until you end that choice at `model/`.

        A job replays the cards; no due date moves.
        """
        parameter_sets.go_back_to(user_of(request), chosen := self.get_object())
        return Response(ParameterSetSerializer(chosen).data)


class PinSerializer(serializers.Serializer[Any]):
    pinned = serializers.ChoiceField(SCHEDULER_CHOICES, help_text="Leave this empty to let srsweb choose.")


class ModelSerializer(PinSerializer):
    fits_nightly = serializers.BooleanField()
    chosen_by_hand = serializers.BooleanField(
        required=False,
        help_text="While this is true, tuning does not replace the weights. False ends the choice.",
    )
    ignore_reviews_before = serializers.DateField(
        required=False,
        allow_null=True,
        help_text="Cards that were first studied before this day are left out of tuning.",
    )
    ignored_search = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=1000,
        help_text="Cards that match it are left out of tuning.",
    )
    better_fit = serializers.IntegerField(
        read_only=True,
        allow_null=True,
        help_text="A tuned parameter set that is better than the one chosen by hand.",
    )
    pinned_by_admin = serializers.BooleanField(read_only=True)
    model = serializers.CharField(read_only=True, help_text="The memory model in use.")
    parameters = serializers.ListField(child=serializers.FloatField(), read_only=True)
    fsrs6_parameters = serializers.ListField(
        child=serializers.FloatField(), read_only=True, help_text="For Anki."
    )
    pinned_presets = serializers.ListField(
        child=serializers.IntegerField(),
        read_only=True,
        help_text="The presets that have weights of their own.",
    )
    parameter_set = serializers.IntegerField(read_only=True, allow_null=True)


@extend_schema(request=ModelSerializer, responses=ModelSerializer)
class ModelView(APIView):
    def get(self, request: Request) -> Response:
        """The memory model that schedules your cards."""
        user = user_of(request)
        pin, presets = (
            parameter_sets.pinned_model(user),
            Preset.objects.owned_by(user).exclude(pinned_parameters=None),
        )
        waiting = waiting_fit(user)
        reply = parameter_sets.own_weights(user) | {
            "pinned": pin.name,
            "pinned_by_admin": pin.by_admin,
            "pinned_presets": list(presets.values_list("pk", flat=True)),
            "fits_nightly": user.fits_nightly,
            "ignore_reviews_before": user.ignore_reviews_before,
            "ignored_search": user.ignored_search,
            "parameter_set": user.active_parameters_id,
            "chosen_by_hand": user.weights_chosen_by_hand,
            "better_fit": waiting and waiting.parameters_id,
        }
        return Response(ModelSerializer(reply).data)

    def patch(self, request: Request) -> Response:
        """A change of `pinned` starts a fit, and takes effect with it."""
        user, data = user_of(request), validated(ModelSerializer, request.data, partial=True)
        ignore_in_fits(
            user,
            before=data.get("ignore_reviews_before", user.ignore_reviews_before),
            search=data.get("ignored_search", user.ignored_search),
        )
        if data.get("chosen_by_hand", user.weights_chosen_by_hand) != user.weights_chosen_by_hand:
            parameter_sets.keep_weights(user) if data["chosen_by_hand"] else parameter_sets.end_choice(user)
            user.refresh_from_db()
        parameter_sets.choose_model(
            user,
            scheduler=data.get("pinned", user.scheduler),
            fits_nightly=data.get("fits_nightly", user.fits_nightly),
        )
        return self.get(request)


@extend_schema(request=PinSerializer, responses=PinSerializer)
class SitePinView(APIView):
    permission_classes = [permissions.IsAdminUser]

    def get(self, request: Request) -> Response:
        """The model that is pinned for everyone."""
        return Response({"pinned": parameter_sets.site_pin()})

    def patch(self, request: Request) -> Response:
        parameter_sets.pin_for_site(validated(PinSerializer, request.data)["pinned"])
        return self.get(request)


class ResetSerializer(serializers.Serializer[Any]):
    preset = serializers.IntegerField(
        default=None, allow_null=True, help_text="Only unpin this preset’s weights."
    )


@extend_schema(request=ResetSerializer, responses={204: None})
@api_view(["POST"])
def reset_weights(request: Request) -> Response:
    """Go back to the weights that you began with: those that came with each preset, or the defaults."""
    user, pk = user_of(request), validated(ResetSerializer, request.data)["preset"]
    if pk is None:
        parameter_sets.go_back_to(user, None)
    else:
        parameter_sets.pin_to_preset(user, Preset.objects.owned_by(user).get(pk=pk), None)
    return Response(status=status.HTTP_204_NO_CONTENT)


class PlanSerializer(serializers.Serializer[Any]):
    cards = serializers.IntegerField()
    earlier = serializers.IntegerField()
    later = serializers.IntegerField()
    due_before = serializers.ListField(
        child=serializers.IntegerField(), help_text="The number of cards due on each day, from today."
    )
    due_after = serializers.ListField(child=serializers.IntegerField())


@extend_schema(responses=PlanSerializer)
@api_view(["GET"])
def reschedule_preview(request: Request) -> Response:
    """What a job of kind `reschedule` would do."""
    return Response(PlanSerializer(preview_rescheduling(user_of(request), now_ms(), Rescheduling())).data)

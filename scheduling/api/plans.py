"""Serves the API for study plans and for the retention forecast."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer, extend_schema
from rest_framework import mixins, serializers, status, viewsets
from rest_framework.decorators import action, api_view
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.fields import DayField, DayInputField, InstantField, SearchField
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Deck
from core.web.requests import user_of
from scheduling.forecasts.costs import RETENTIONS, CostCurves, optimum_of, refresh_forecasts
from scheduling.models import MAX_EXAM_NAME, Forecast, StudyPlan
from scheduling.plans.applying import adopt
from scheduling.plans.planning import Planning, preview_plan, propose_plan
from scheduling.retention.policy import learners_in


class PlanKindSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(StudyPlan.Kind.choices)


class ExamSerializer(PlanKindSerializer):
    name = serializers.CharField(required=False, allow_blank=True, max_length=MAX_EXAM_NAME)
    deck = serializers.IntegerField(required=False, help_text="Give `deck`, `q` or both.")
    q = SearchField(required=False)
    day = DayInputField()
    recall = serializers.FloatField()


class HolidaySerializer(PlanKindSerializer):
    first_day = DayInputField()
    last_day = DayInputField()


class BacklogSerializer(PlanKindSerializer):
    minutes = serializers.IntegerField(help_text="A day.")


_OPTION_SERIALIZERS: dict[str, Any] = {
    "exam": ExamSerializer,
    "holiday": HolidaySerializer,
    "backlog": BacklogSerializer,
}
_PLAN_REQUEST = PolymorphicProxySerializer("PlanWish", _OPTION_SERIALIZERS, "kind")


class StudyPlanSerializer(serializers.ModelSerializer[StudyPlan]):
    first_day = DayField()
    last_day = DayField(help_text="Of the holiday or the catching up; or the exam’s.")
    q = serializers.CharField(source="search")

    class Meta:
        model = StudyPlan
        fields = [
            *("id", "kind", "name", "first_day", "last_day", "deck", "q"),
            *("recall", "expected_recall", "new_per_day", "minutes", "change"),
        ]


class ExamOutcomeSerializer(serializers.Serializer[Any]):
    recall = serializers.FloatField(help_text="The mean on the day of the exam. An unseen card counts as 0.")
    minutes = serializers.FloatField(help_text="A day, for the exam’s cards.")
    new_per_day = serializers.FloatField(help_text="On the days that have new cards.")
    unseen = serializers.IntegerField(help_text="How many cards are still new on the day of the exam.")


class PlanPreviewSerializer(serializers.Serializer[Any]):
    cards = serializers.IntegerField(help_text="In the exam, due in the holiday, or waiting.")
    earlier = serializers.IntegerField()
    later = serializers.IntegerField()
    last_day = DayField()
    due_before = serializers.ListField(child=serializers.IntegerField(), help_text="By day, from today.")
    due_after = serializers.ListField(child=serializers.IntegerField())
    with_plan = ExamOutcomeSerializer(required=False, help_text="Simulated, for an exam that has cards.")
    without_plan = ExamOutcomeSerializer(required=False)


class PlanViewSet(mixins.ListModelMixin, viewsets.GenericViewSet[StudyPlan]):
    """Your plans that are in force. Undo a plan’s `change` to end it."""

    queryset = StudyPlan.objects.none()
    serializer_class = StudyPlanSerializer

    def get_queryset(self) -> Any:
        user = user_of(self.request)
        return StudyPlan.objects.in_force(user, user.calendar.day_of(now_ms()))

    @extend_schema(request=_PLAN_REQUEST, responses={201: StudyPlanSerializer})
    def create(self, request: Request) -> Response:
        plan = adopt(user_of(request), self._planning(), now_ms())
        return Response(StudyPlanSerializer(plan).data, status.HTTP_201_CREATED)

    @extend_schema(request=_PLAN_REQUEST, responses=PlanPreviewSerializer)
    @action(["POST"], detail=False)
    def preview(self, request: Request) -> Response:
        """What a plan would move. Nothing changes."""
        plan, found = preview_plan(self._planning())
        return Response(PlanPreviewSerializer(found | {"last_day": plan.last_day}).data)

    def _planning(self) -> Planning:
        user, data = user_of(self.request), self.request.data
        options = validated(_OPTION_SERIALIZERS[validated(PlanKindSerializer, data)["kind"]], data)
        if "deck" in options:
            options["deck"] = Deck.objects.owned_by(user).live().get(pk=options["deck"])
        return propose_plan(user, now_ms(), **options)


class CostSerializer(serializers.Serializer[Any]):
    retention = serializers.FloatField()
    reviews = serializers.FloatField(help_text="A day, without new cards and steps.")
    minutes = serializers.FloatField(help_text="A day, of all study.")
    known = serializers.FloatField(help_text="The sum of recall after a year.")


class OptimumSerializer(serializers.Serializer[Any]):
    retention = serializers.FloatField(help_text="With the least time for each card remembered.")
    is_flat = serializers.BooleanField()
    is_at_bound = serializers.BooleanField()


class ForecastSerializer(serializers.Serializer[Any]):
    job = serializers.IntegerField(allow_null=True, help_text="Ask again when it is done.")
    made_at = InstantField(allow_null=True)
    costs = CostSerializer(many=True)
    optimum = OptimumSerializer(allow_null=True)


@extend_schema(responses=ForecastSerializer)
@api_view(["GET"])
def forecast(request: Request) -> Response:
    """Your next year under the model, at each retention. Starts a job if the forecast is stale."""
    user = user_of(request)
    jobs, stored = (
        refresh_forecasts(learners_in(user), now_ms()),
        Forecast.current().filter(learner=user).first(),
    )
    costs = CostCurves.of(stored).uniform if stored else []
    found = {
        "job": jobs[0].pk if jobs else None,
        "made_at": stored.made_ms if stored else None,
        "costs": [cost._asdict() | {"retention": at} for at, cost in zip(RETENTIONS, costs, strict=False)],
        "optimum": optimum_of(costs) if costs else None,
    }
    return Response(ForecastSerializer(found).data)

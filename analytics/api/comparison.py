from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers, status
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from analytics.comparison import site
from analytics.comparison.in_use import benchmark_name_in_use
from analytics.evaluation.summary import summarise
from analytics.models import Comparison
from core.api.fields import InstantField
from core.web.requests import user_of

_MODELS = (
    "By name, as `srsweb benchmark --json` gives them. Empty unless there are scores for the present history."
)


class ComparisonSerializer(serializers.Serializer[Any]):
    models = serializers.DictField(help_text=_MODELS)
    in_use = serializers.CharField(help_text="The name in `models` of the model that schedules your cards.")
    at = InstantField(allow_null=True)
    outlier_filter = serializers.BooleanField()
    skipped = serializers.CharField(allow_null=True, help_text="Why there are no scores.")


class SiteComparisonSerializer(serializers.Serializer[Any]):
    models = serializers.DictField(help_text=_MODELS)
    learners = serializers.IntegerField()
    waiting = serializers.IntegerField(help_text="Learners whose job has not ended.")
    skipped = serializers.DictField(child=serializers.CharField(), help_text="The reason, by username.")


@extend_schema(responses=ComparisonSerializer)
@api_view(["GET"])
def my_comparison(request: Request) -> Response:
    """How each memory model did on your history. A job of kind `compare` brings it up to date."""
    found = Comparison.current().filter(learner=user_of(request)).first() or Comparison()
    reply = {
        "models": summarise([found.scores]).as_json() if found.scores else {},
        "in_use": benchmark_name_in_use(user_of(request)),
        "at": found.made_ms,
        "outlier_filter": found.outlier_filter,
        "skipped": found.skipped or None,
    }
    return Response(ComparisonSerializer(reply).data)


class SiteComparisonView(APIView):
    permission_classes = [permissions.IsAdminUser]

    @extend_schema(responses=SiteComparisonSerializer)
    def get(self, request: Request) -> Response:
        """How each memory model did over all learners."""
        found = site.site_comparison()
        reply = {
            "models": found.summary.as_json() if found.summary else {},
            "learners": found.summary.learners if found.summary else 0,
            "waiting": site.unfinished_jobs().count(),
            "skipped": found.skipped,
        }
        return Response(SiteComparisonSerializer(reply).data)

    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Queue a `compare` job for each active learner."""
        site.compare_everyone()
        return Response(status=status.HTTP_202_ACCEPTED)

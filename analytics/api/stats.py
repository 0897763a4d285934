"""API views that return the dashboard's numbers as JSON and as CSV."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import exceptions, serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.dashboard.calibration import calibrations
from analytics.dashboard.chart import Chart
from analytics.dashboard.data import DashboardData, Filters
from analytics.dashboard.retention import retention_series, true_retention_counts, true_retention_rows
from analytics.dashboard.tabs import CHARTS
from analytics.evaluation.calibration_gap import Verdict
from analytics.views.dashboard import MAX_DAYS, MAX_TAG_LENGTH
from collection.formats.tables.writing import spreadsheet_safe
from core.api.parsing import validated
from core.basics.days import now_ms
from core.models import Deck
from core.web.requests import user_of


class FilterSerializer(serializers.Serializer[Any]):
    deck = serializers.IntegerField(default=None, help_text="With its subdecks.")
    tag = serializers.CharField(
        default="", allow_blank=True, max_length=MAX_TAG_LENGTH, help_text="With those below it."
    )
    days = serializers.IntegerField(
        default=None, min_value=1, max_value=MAX_DAYS, help_text="The last so many."
    )


class ObservedSerializer(serializers.Serializer[Any]):
    n = serializers.IntegerField()
    actual = serializers.FloatField()
    low = serializers.FloatField(help_text="The 95% interval of `actual` begins here.")
    high = serializers.FloatField()


class BinSerializer(ObservedSerializer):
    predicted = serializers.FloatField()


class ScoresSerializer(serializers.Serializer[Any]):
    log_loss = serializers.FloatField(allow_null=True)
    rmse_bins = serializers.FloatField(allow_null=True)
    auc = serializers.FloatField(allow_null=True)
    bins = BinSerializer(many=True)


class GapSerializer(serializers.Serializer[Any]):
    value = serializers.FloatField(help_text="Actual less predicted recall.")
    low = serializers.FloatField(allow_null=True, help_text="Of its 95% interval, clustered by day.")
    high = serializers.FloatField(allow_null=True)


class CalibrationSerializer(ScoresSerializer):
    n = serializers.IntegerField()
    logged = serializers.IntegerField(help_text="How many of `n` were predicted before the answer.")
    backtested = serializers.IntegerField()
    seen = serializers.IntegerField(help_text="How many of `n` the weights may have been fitted on.")
    predicted = serializers.FloatField(allow_null=True)
    actual = serializers.FloatField(allow_null=True)
    verdict = serializers.ChoiceField([each.value for each in Verdict], help_text="On the predictions.")
    gap = GapSerializer(allow_null=True)
    defaults = ScoresSerializer(help_text="FSRS-6’s default weights, on the same reviews.")
    constant = ScoresSerializer(help_text="The learner’s average so far, likewise.")


class PeriodSerializer(ObservedSerializer):
    start = serializers.DateField()
    desired = serializers.FloatField(allow_null=True)


class RetentionSeriesSerializer(serializers.Serializer[Any]):
    unit = serializers.CharField(help_text="day, week, month, quarter or year")
    n = serializers.IntegerField()
    actual = serializers.FloatField(allow_null=True)
    periods = PeriodSerializer(many=True)
    true_retention = serializers.DictField(
        child=serializers.DictField(child=serializers.IntegerField()), help_text="Anki’s table."
    )


class ChartSerializer(serializers.Serializer[Any]):
    title = serializers.CharField(help_text="The finding, in words that may change.")
    missing = serializers.IntegerField(help_text="How many more reviews or cards it takes.")
    rows = serializers.ListField(child=serializers.DictField())


_CHART = OpenApiParameter(
    "chart", str, OpenApiParameter.PATH, enum=list(CHARTS), description=", ".join(CHARTS)
)
_CSV = {(200, "text/csv"): str}


@extend_schema(parameters=[FilterSerializer], responses=CalibrationSerializer)
@api_view(["GET"])
def calibration(request: Request) -> Response:
    """How well the predictions of the weights in use came true."""
    data = _dashboard_data(request)
    (own, defaults, constant), rows = calibrations(data).values(), data.scored_rows
    gap, logged = data.gap if len(rows) else None, int(data.predictions.is_logged[rows].sum())
    reply = vars(own) | {
        "logged": logged,
        "backtested": own.n - logged,
        "seen": int(data.predictions.is_seen[rows].sum()),
        "defaults": defaults,
        "constant": constant,
    }
    return Response(
        CalibrationSerializer(
            reply | {"gap": gap, "verdict": gap.verdict if gap else Verdict.NOT_ENOUGH_DATA}
        ).data
    )


@extend_schema(parameters=[FilterSerializer], responses=RetentionSeriesSerializer)
@api_view(["GET"])
def retention(request: Request) -> Response:
    """True retention, over time and as Anki’s table."""
    data = _dashboard_data(request)
    (periods, series), recalled = retention_series(data), data.history.recalled[true_retention_rows(data)]
    reply = {
        "unit": periods.unit,
        "n": len(recalled),
        "actual": recalled.mean() if len(recalled) else None,
        "periods": series,
    }
    return Response(RetentionSeriesSerializer(reply | {"true_retention": true_retention_counts(data)}).data)


@extend_schema(parameters=[_CHART, FilterSerializer], responses=ChartSerializer)
@api_view(["GET"])
def chart_numbers(request: Request, chart: str) -> Response:
    """The numbers of any chart of the dashboard."""
    found = _chart(request, chart)
    rows = [dict(zip(found.keys, row, strict=True)) for row in found.rows]
    return Response(ChartSerializer({"title": found.title, "missing": found.missing, "rows": rows}).data)


@extend_schema(parameters=[_CHART, FilterSerializer], responses=_CSV)
@api_view(["GET"])
def chart_csv(request: Request, chart: str) -> HttpResponse:
    """The same, for a spreadsheet."""
    found = _chart(request, chart)
    rows = ([spreadsheet_safe(cell) if isinstance(cell, str) else cell for cell in row] for row in found.rows)
    # Excel needs the byte order mark to read the file as UTF-8.
    return _csv(chart, found.keys, rows, prefix="\ufeff")


@extend_schema(parameters=[FilterSerializer], responses=_CSV)
@api_view(["GET"])
def predictions_csv(request: Request) -> HttpResponse:
    """Every prediction that calibration counts. Cards have the ids of an exported review log."""
    data = _dashboard_data(request)
    history, source = data.history, np.where(data.predictions.is_logged, "logged", "backtest")
    columns = (history.card, history.at_ms, history.recalled.astype(int), data.predicted, source)
    rows = zip(*(each[data.scored_rows].tolist() for each in columns), strict=True)
    return _csv("predictions", ["card_id", "review_time", "y", "p", "source"], rows)


def _dashboard_data(request: Request) -> DashboardData:
    user, query = user_of(request), validated(FilterSerializer, request.query_params)
    deck = None if query["deck"] is None else Deck.objects.owned_by(user).live().get(pk=query["deck"])
    return DashboardData(user, now_ms(), Filters(deck, query["tag"], query["days"]))


def _chart(request: Request, name: str) -> Chart:
    if name not in CHARTS:
        raise exceptions.NotFound(f"There is no such chart. There are: {', '.join(CHARTS)}.")
    return CHARTS[name](_dashboard_data(request))


def _csv(name: str, header: Sequence[str], rows: Iterable[Iterable[Any]], prefix: str = "") -> HttpResponse:
    disposition = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    response = HttpResponse(prefix, content_type="text/csv; charset=utf-8", headers=disposition)
    csv.writer(response).writerows([header, *rows])
    return response

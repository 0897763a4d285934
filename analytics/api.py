from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from analytics.evidence import gather_evidence
from analytics.retention import retention_over_time
from core.requests import user_of


class ObservedSerializer(serializers.Serializer[Any]):
    n = serializers.IntegerField()
    actual = serializers.FloatField()
    low = serializers.FloatField(help_text="The 95% interval of `actual` begins here.")
    high = serializers.FloatField()


class BinSerializer(ObservedSerializer):
    predicted = serializers.FloatField()


class CalibrationSerializer(serializers.Serializer[Any]):
    n = serializers.IntegerField(source="calibration.n")
    logged = serializers.IntegerField(help_text="How many of `n` were predicted before the answer.")
    backtested = serializers.IntegerField()
    log_loss = serializers.FloatField(source="calibration.log_loss", allow_null=True)
    rmse_bins = serializers.FloatField(source="calibration.rmse_bins", allow_null=True)
    auc = serializers.FloatField(source="calibration.auc", allow_null=True)
    bins = BinSerializer(source="calibration.bins", many=True)


class PeriodSerializer(ObservedSerializer):
    start = serializers.DateField()
    desired = serializers.FloatField(allow_null=True)


class RetentionSeriesSerializer(serializers.Serializer[Any]):
    unit = serializers.CharField(help_text="day, week, month, quarter or year")
    n = serializers.IntegerField()
    actual = serializers.FloatField(allow_null=True)
    periods = PeriodSerializer(many=True)


@extend_schema(responses=CalibrationSerializer)
@api_view(["GET"])
def calibration(request: Request) -> Response:
    return Response(CalibrationSerializer(gather_evidence(user_of(request))).data)


@extend_schema(responses=RetentionSeriesSerializer)
@api_view(["GET"])
def retention(request: Request) -> Response:
    return Response(RetentionSeriesSerializer(retention_over_time(user_of(request))).data)

from typing import Any

from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers, status, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.parsing import validated
from core.jobs.queueing import cancel_for_owner, start_job
from core.models import Job
from core.web.requests import user_of


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = ["id", "kind", "status", "progress", "stage", "result", "error", "created_at", "finished_at"]


class NewJobSerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(["optimize", "compare", "reschedule", "downscale", "redate"])


class JobViewSet(viewsets.ReadOnlyModelViewSet[Job]):
    queryset = Job.objects.none()
    serializer_class = JobSerializer

    def get_queryset(self) -> QuerySet[Job]:
        return Job.objects.owned_by(user_of(self.request)).order_by("-pk")

    @extend_schema(request=NewJobSerializer)
    def create(self, request: Request) -> Response:
        job = start_job(user_of(request), validated(NewJobSerializer, request.data)["kind"])
        return Response(JobSerializer(job).data, status.HTTP_201_CREATED)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        cancel_for_owner(job := self.get_object())
        return Response(JobSerializer(job).data)

from drf_spectacular.utils import extend_schema
from rest_framework import permissions, serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from core.api.parsing import validated
from scheduling.models import SiteRetention
from scheduling.retention import change_site_retention, site_retention


class SiteRetentionSerializer(serializers.ModelSerializer[SiteRetention]):
    class Meta:
        model = SiteRetention
        fields = ["default", "minimum", "maximum", "locked"]


@extend_schema(request=SiteRetentionSerializer, responses=SiteRetentionSerializer)
class SiteRetentionView(APIView):
    permission_classes = [permissions.IsAdminUser]

    def get(self, request: Request) -> Response:
        return Response(SiteRetentionSerializer(site_retention()).data)

    def patch(self, request: Request) -> Response:
        changes = validated(SiteRetentionSerializer, request.data, partial=True)
        return Response(SiteRetentionSerializer(change_site_retention(**changes)).data)

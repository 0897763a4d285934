from django.contrib.auth.decorators import login_not_required
from django.urls import include, path, re_path
from django.views.generic import RedirectView
from drf_spectacular.views import SpectacularAPIView

import analytics.urls
import classes.urls
import collection.urls
import core.admin
import core.urls
import integrations.ankiconnect.urls
import integrations.sync.urls
import scheduling.urls
from core.api.errors import unknown_route
from core.views.api_reference import reference_page
from srsweb.bad_requests import bad_request
from srsweb.health import healthz, server_error

handler400, handler500 = bad_request, server_error

_api_urlpatterns = [
    *scheduling.urls.api_urlpatterns,
    *collection.urls.api_urlpatterns,
    *analytics.urls.api_urlpatterns,
    *classes.urls.api_urlpatterns,
    *integrations.sync.urls.api_urlpatterns,
    *core.urls.api_urlpatterns,
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path("", reference_page, name="reference"),
    re_path("", unknown_route),
]

urlpatterns = [
    *scheduling.urls.urlpatterns,
    *collection.urls.urlpatterns,
    *analytics.urls.urlpatterns,
    *classes.urls.urlpatterns,
    *integrations.sync.urls.urlpatterns,
    *integrations.ankiconnect.urls.urlpatterns,
    *core.urls.urlpatterns,
    path("favicon.ico", login_not_required(RedirectView.as_view(url="/static/icon.svg"))),
    path("healthz", healthz, name="healthz"),
    path("api/v1/", include((_api_urlpatterns, "api"))),
    path("admin/", core.admin.site.urls),
]

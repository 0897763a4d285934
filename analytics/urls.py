from django.urls import path

from analytics.api import comparison as comparison_api
from analytics.api import stats
from analytics.dashboard.tabs import TABS
from analytics.views import comparison, console
from analytics.views.dashboard import details_page, overview_page
from analytics.views.today import today_page

urlpatterns = [
    path("", today_page, name="today"),
    path("dashboard/", overview_page, name="dashboard"),
    *(path(f"dashboard/{tab}/", details_page, {"tab": tab}, f"dashboard-{tab}") for tab in TABS),
    path("dashboard/models/", comparison.comparison_page, name="comparison"),
    path("manage/", console.console_page, name="manage"),
    path("manage/models/", comparison.site_comparison_page, name="manage-models"),
]

api_urlpatterns = [
    path("stats/calibration/", stats.calibration, name="calibration"),
    path("stats/retention/", stats.retention, name="retention"),
    path("stats/charts/<slug:chart>/", stats.chart_numbers, name="chart"),
    path("stats/charts/<slug:chart>/csv/", stats.chart_csv, name="chart-csv"),
    path("stats/predictions/", stats.predictions_csv, name="predictions"),
    path("stats/models/", comparison_api.my_comparison, name="comparison"),
    path("admin/models/", comparison_api.SiteComparisonView.as_view(), name="site-comparison"),
]

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analytics import figures
from analytics.evidence import gather_evidence
from analytics.retention import retention_over_time
from core.models import Job
from core.requests import user_of

# With fewer reviews than these, a chart or one of its points would show chance.
MIN_FOR_CHART = 50
MIN_FOR_POINT = 10


def dashboard(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    evidence, series = gather_evidence(user), retention_over_time(user)
    calibration = evidence.calibration
    periods = [period for period in series.periods if period.n >= MIN_FOR_POINT]
    fits = Job.objects.owned_by(user).filter(kind="optimize").order_by("-pk")
    context = {
        "evidence": evidence,
        "calibration": calibration,
        "calibration_missing": max(0, MIN_FOR_CHART - calibration.n),
        "calibration_figure": calibration.n >= MIN_FOR_CHART and figures.calibration_figure(calibration),
        "needs_backtest": not calibration.n and evidence.targets >= MIN_FOR_CHART,
        "retention": series,
        "retention_missing": max(0, MIN_FOR_CHART - series.n),
        "retention_figure": series.n >= MIN_FOR_CHART
        and periods
        and figures.retention_figure(series, periods),
        "thin_periods": len(series.periods) - len(periods),
        "min_for_point": MIN_FOR_POINT,
        "fit": fits.unfinished().last() or fits.first(),
    }
    return render(request, "dashboard.html", context)

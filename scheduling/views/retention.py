from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.basics.days import now_ms
from core.web.requests import user_of
from scheduling.forecasts.charts import known_by_retention, minutes_by_retention
from scheduling.forecasts.costs import RETENTIONS, CostCurves, optimum_of, refresh_forecasts
from scheduling.models import Forecast
from scheduling.retention.policy import LearnerChoice, Policy, learners_in, policy_of, retentions_in_force


def retention_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    jobs, policy = refresh_forecasts(learners_in(user), now_ms()), policy_of(user)
    forecast = Forecast.current().filter(learner=user).first()
    context = {
        "job": jobs[0] if jobs else None,
        "policy": policy,
        "by_admins": policy.in_force(LearnerChoice()),
        "start": next(iter(retentions_in_force(user))).value * 100,
        "forecast": forecast,
    }
    curve = _curve(CostCurves.of(forecast), policy) if forecast and forecast.curves else {}
    return render(request, "retention.html", context | curve)


def _curve(curves: CostCurves, policy: Policy) -> dict[str, Any]:
    costs = curves.uniform
    by_retention, optimum = dict(zip(RETENTIONS, costs, strict=True)), optimum_of(costs)
    minutes = {"Minutes": {retention: cost.minutes for retention, cost in by_retention.items()}}
    return {
        "now": curves.under(policy),
        "costs": by_retention,
        "optimum": optimum,
        "minutes_figure": minutes_by_retention(minutes, optimum.retention if optimum else None),
        "known_figure": known_by_retention(costs),
    }

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from analytics.learner_summaries import WINDOW_DAYS, group_summaries, summaries_of
from core.accounts.groups import check_manages_something, learner_memberships, managed_groups
from core.basics.days import now_ms
from core.text.plain import fold
from core.web.requests import row_from_query, user_of
from scheduling.retention.policy import (
    learners_in,
)


def console_page(request: HttpRequest) -> HttpResponse:
    check_manages_something(actor := user_of(request))
    groups = managed_groups(actor)
    if group := row_from_query(request, "group", groups):
        groups = groups.filter(pk=group.pk)
    learners = learners_in(None)
    if group or not actor.is_admin:
        members = learner_memberships().filter(group__in=groups)
        learners = learners.filter(pk__in=members.values("user"))
    summaries, name_query = summaries_of(learners, now_ms()), fold(request.GET.get("q", "").strip())
    matching = [each for each in summaries if name_query in fold(str(each.subject))]
    context = {
        "group": group,
        "groups": group_summaries(groups, summaries),
        "page": Paginator(matching, 50).get_page(request.GET.get("page")),
        "needing_attention": sum(bool(each.concerns) for each in summaries),
        "days": WINDOW_DAYS,
    }
    return render(request, "manage/overview.html", context)

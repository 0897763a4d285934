from typing import Any, NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from analytics.dashboard.day_sums import DaySums
from analytics.dashboard.habits import days_away, pace_of, streak_of
from analytics.dashboard.stored_sums import LearnerSums
from analytics.today.advice import advice_for
from analytics.today.decks import counts_in_words, deck_rows
from core.basics.days import Day, now_ms, to_datetime
from core.jobs.descriptions import title_of
from core.models import Job, User
from core.web.requests import user_of
from scheduling.learner_settings import LearnerSettings
from scheduling.models import StudyPlan
from scheduling.plans.exam_progress import progress_of_exams
from scheduling.queue.deck_counts import deck_summaries
from scheduling.queue.due import Counts
from scheduling.queue.empty_summary import empty_queue_summary

_DAYS_SHOWN = 7
_EXAMS_SHOWN = 2


class RecentDay(NamedTuple):
    day: Day
    answers: int
    is_holiday: bool


@never_cache  # The browser's Back button must not show the counts from before the last answers.
@ensure_csrf_cookie
def today_page(request: HttpRequest) -> HttpResponse:
    user, now = user_of(request), now_ms()
    settings, today = LearnerSettings(user), user.calendar.day_of(now)
    summaries, sums, plans = deck_summaries(settings, now), LearnerSums(user, now), settings.plans_on(today)
    top_level = [summary.counts for summary in summaries if summary.depth == 0]
    total, rows = Counts(*map(sum, zip(*top_level, strict=True))), deck_rows(summaries, sums)
    exams = progress_of_exams(settings, now, at_most=_EXAMS_SHOWN)
    context = _habits(user, today, sums.days) | {
        "today": today,
        "rows": [row.texts() for row in rows],
        "has_cards": any(row.cards for row in rows),
        "total": total,
        "total_in_words": counts_in_words(total),
        "waiting": sum(total),
        "minutes": pace_of(sums.days).minutes(new=total.new, reviews=total.learning + total.review),
        "exams": exams,
        "further_exams": sum(plan.kind == StudyPlan.Kind.EXAM for plan in plans) - len(exams),
        "other_plan": next((plan for plan in plans if plan.kind != StudyPlan.Kind.EXAM), None),
        "advice": advice_for(user, today, sums.days, plans),
        "has_reading": any(summary.deck.is_reading for summary in summaries),
    }
    if job := Job.objects.owned_by(user).unfinished().shown_on_today().first():
        context |= {"job": job, "job_title": title_of(job)}
    if summaries and not sum(total):
        finish = empty_queue_summary(
            user, [each.deck.pk for each in summaries if not each.deck.is_reading], now
        )
        next_step = finish.next_due_ms and to_datetime(finish.next_due_ms).astimezone(user.calendar.zone)
        context |= {"finish": finish, "next_step_time": next_step and f"{next_step:%H:%M}"}
    return render(request, "today.html", context)


def _habits(user: User, today: Day, sums: DaySums) -> dict[str, Any]:
    answers, away = dict(zip(sums.day.tolist(), sums.answers.tolist(), strict=True)), days_away(user)
    days = range(today + 1 - _DAYS_SHOWN, today + 1)
    return {
        "streak": streak_of(list(answers), today, away),
        "recent_days": [RecentDay(day, int(answers.get(day, 0)), day in away) for day in days],
        "answers_today": int(answers.get(today, 0)),
        "is_on_holiday": today in away,
    }

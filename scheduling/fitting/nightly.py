"""Finds the learners whose model is due for another fit."""

from datetime import datetime, timedelta

from django.db.models import Max

from core.basics.days import to_ms
from core.change_feed.changes import feed_of
from core.jobs.queueing import start_job
from core.models import Import, Job, Review, User
from scheduling.context_model_stats.rebuilds import needs_rebuild
from scheduling.fitting import reports
from scheduling.models import Fit

NIGHT_HOURS = range(2, 5)
MIN_NEW_ANSWERS, MAX_NEW_ANSWERS = 100, 2000
_SHARE_OF_HISTORY = 0.05


def queue_fits(now: datetime) -> None:
    jobs = Job.objects.filter(kind="optimize")
    busy = set(jobs.unfinished().values_list("owner", flat=True))
    last_fits = dict(Fit.objects.values_list("owner").annotate(Max("started_at")))
    # A fit that failed or was cancelled counts too, so that it is not tried again at once.
    for owner_id, tried_at in (
        jobs.exclude(status=Job.Status.DONE).values_list("owner").annotate(Max("created_at"))
    ):
        last_fits[owner_id] = max(tried_at, last_fits.get(owner_id, tried_at))
    for user in User.objects.filter(is_active=True).exclude(pk__in=busy).select_related("active_parameters"):
        if user.fits_nightly and _is_due(user, last_fits.get(user.pk), now):
            start_job(user, "optimize")
        elif (
            needs_rebuild(user)
            and not Job.objects.owned_by(user).filter(created_at__gt=now - timedelta(hours=1)).exists()
        ):
            # This happens, for example, after an upgrade that changed the layout of the context records.
            start_job(user, "replay")


def _is_due(user: User, last_fit: datetime | None, now: datetime) -> bool:
    """Return whether the learner has changed their history or given enough answers since the last fit."""
    if last_fit and now - last_fit < timedelta(hours=20):
        return False
    # During the day, only activity up to the end of the last night counts. A fit then runs by day only if it
    # was missed, for example because the server was off at night.
    since, until = last_fit or user.joined_at, _latest_night_moment(now.astimezone(user.calendar.zone))
    if (
        Import.objects.owned_by(user)
        .filter(created_at__range=(since, until), undone_at=None, job__result__reviews__gt=0)
        .exists()
    ):
        return True
    fit = reports.last_fit(user)
    if fit and until == now and fit.history_has_changed(feed_of(user)):
        return True
    known = fit.scores.get("n", 0) if fit else 0
    enough = min(max(MIN_NEW_ANSWERS, round(known * _SHARE_OF_HISTORY)), MAX_NEW_ANSWERS)
    answers = Review.objects.owned_by(user).answers().filter(at_ms__lte=to_ms(until))
    if last_fit:
        answers = answers.filter(
            study_day__gte=user.calendar.day_of(to_ms(since)) - 1, at_ms__gt=to_ms(since)
        )
    else:
        answers = answers.filter(imported_by=None)
    return bool(answers[enough - 1 : enough].exists())


def _latest_night_moment(now: datetime) -> datetime:
    """Return `now` if it is within `NIGHT_HOURS`, and otherwise the end of the last night."""
    if now.hour in NIGHT_HOURS:
        return now
    end = now.replace(hour=NIGHT_HOURS.stop, minute=0, second=0, microsecond=0)
    return end if end <= now else end - timedelta(days=1)

"""The site-wide model comparison, which runs one job for each learner and combines the results."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Exists, OuterRef, QuerySet

from analytics.comparison.in_use import benchmark_name_in_use
from analytics.evaluation.summary import Summary, summarise
from analytics.models import Comparison
from core.jobs.queueing import cancel_job, start_job
from core.models import Job, User


@dataclass(frozen=True)
class SiteComparison:
    summary: Summary | None
    skipped: dict[str, str]
    # This counts the learners scored without the outlier filter, because it would have removed too many of
    # their reviews.
    unfiltered: int
    oldest_ms: int | None
    in_use: Counter[str]  # This counts the scored learners who use each model.
    outdated: int  # This counts the learners who are left out because their history has changed.


def learners() -> QuerySet[User]:
    return User.objects.filter(is_active=True, is_simulated=False)


def unfinished_jobs() -> QuerySet[Job]:
    return Job.objects.unfinished().filter(kind="compare")


def compare_everyone() -> None:
    busy = unfinished_jobs().filter(owner=OuterRef("pk"))
    for learner in learners().filter(~Exists(busy)):
        start_job(learner, "compare")


def stop_comparing() -> None:
    for job in unfinished_jobs():
        cancel_job(job)


def site_comparison() -> SiteComparison:
    rows = (
        Comparison.current()
        .filter(learner__in=learners())
        .select_related("learner__active_parameters")
        .order_by("learner__username")
    )
    scored = [row for row in rows if row.scores]
    return SiteComparison(
        summarise([row.scores for row in scored]) if scored else None,
        skipped={row.learner.username: row.skipped for row in rows if not row.scores},
        unfiltered=sum(not row.outlier_filter for row in scored),
        oldest_ms=min((row.made_ms for row in scored), default=None),
        in_use=Counter(benchmark_name_in_use(row.learner) for row in scored),
        outdated=Comparison.objects.filter(learner__in=learners()).count() - len(rows),
    )

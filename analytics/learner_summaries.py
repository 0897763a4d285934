"""Summarises the recent study of learners and groups, and finds the learners who need attention."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from django.db.models import BigIntegerField, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, Sum
from django.db.models.functions import Coalesce
from django.db.models.lookups import Exact

from analytics.evaluation.calibration import wilson_interval
from analytics.evaluation.calibration_gap import TOLERANCE, Gap, Verdict, gap_of_days
from core.accounts.groups import learner_memberships
from core.basics.days import Day
from core.models import Card, Deck, Group, ParameterSet, Review, User
from core.models.reviews import COUNTS_FOR_RETENTION
from core.text.plain import counted
from core.vocabulary import Phase, Rating
from scheduling.models import StudyPlan
from scheduling.retention.policy import LearnerChoice, policies_of

WINDOW_DAYS = 30
_ABSENT_DAYS = 7
# A learner is falling behind if their overdue cards exceed both this number of cards and this many days of
# their average daily reviews.
_BACKLOG_CARDS, _BACKLOG_DAYS = 50, 3
_LONG_MINUTES = 120


class DayTotals(NamedTuple):
    """The totals of one learner's answers on one study day."""

    answers: int
    spent_ms: int
    reviews: int  # Reviews are the answers that count towards true retention.
    passed: int
    # This counts the reviews with a logged desired retention, which imported reviews lack. `target_sum` is
    # the sum of those retentions.
    reviews_with_target: int
    target_sum: float
    # This counts the answers on which calibration is measured. The remaining fields are sums over those
    # answers.
    judged: int
    recalled: int
    predicted_sum: float
    variance_sum: float


@dataclass
class StudySummary:
    """A summary of the last `WINDOW_DAYS` days for one learner, or for all learners of a group."""

    subject: User | Group
    size: int = 1
    targets: set[float] = field(default_factory=set)
    days: list[DayTotals] = field(default_factory=list)
    backlog: int = 0
    days_absent: int | None = None
    is_on_holiday: bool = False
    # For a group, this is the number of members with at least one concern.
    needing_attention: int = 0

    @cached_property
    def total(self) -> DayTotals:
        return DayTotals._make(map(sum, zip(*self.days, [0] * len(DayTotals._fields), strict=True)))

    @property
    def target_range(self) -> list[float]:
        return sorted({min(self.targets), max(self.targets)}) if self.targets else []

    @property
    def actual(self) -> float | None:
        return self.total.passed / self.total.reviews if self.total.reviews else None

    @property
    def minutes(self) -> float:
        """Return the average minutes of study per learner and day."""
        return self.total.spent_ms / 60_000 / WINDOW_DAYS / max(self.size, 1)

    @property
    def answers(self) -> float:
        """Return the average number of answers per learner and day."""
        return self.total.answers / WINDOW_DAYS / max(self.size, 1)

    @cached_property
    def gap(self) -> Gap | None:
        if not (days := [day for day in self.days if day.judged]):
            return None
        errors = np.array([day.recalled - day.predicted_sum for day in days])
        return gap_of_days(np.array([day.judged for day in days]), errors, self.total.variance_sum)

    @property
    def predicted_and_recalled(self) -> tuple[float, float]:
        """Return the mean prediction and the share recalled, for the answers on which `gap` is measured."""
        judged = max(self.total.judged, 1)
        return self.total.predicted_sum / judged, self.total.recalled / judged

    @cached_property
    def concerns(self) -> list[str]:
        """Return the reasons, as shown to an admin, why this learner needs attention."""
        total, should_be_studying = self.total, bool(self.backlog) and not self.is_on_holiday
        target = (
            total.target_sum / total.reviews_with_target
            if total.reviews_with_target
            else min(self.targets, default=0)
        )
        is_below_target = (
            total.reviews and wilson_interval(total.passed, total.reviews)[1] < target - TOLERANCE
        )
        is_behind = self.backlog > max(_BACKLOG_CARDS, _BACKLOG_DAYS * total.reviews / WINDOW_DAYS)
        results = {
            f"has not studied for {counted(self.days_absent or 0, 'day')}": should_be_studying
            and (self.days_absent or 0) >= _ABSENT_DAYS,
            "has many overdue cards": should_be_studying and is_behind,
            "remembers less than the target": is_below_target,
            "forgets more than predicted": self.gap and self.gap.verdict == Verdict.TOO_HIGH,
            "studies over two hours a day": self.minutes > _LONG_MINUTES,
        }
        return [concern for concern, applies in results.items() if applies]


def summaries_of(learners: QuerySet[User], now_ms: int) -> list[StudySummary]:
    """Return a summary for each learner, starting with the learners who have the most concerns."""
    latest = Review.objects.answers().filter(owner=OuterRef("pk")).order_by("-study_day").values("study_day")
    results, by_today = dict[int, StudySummary](), defaultdict(list)
    for user in learners.annotate(last_day=Subquery(latest[:1])):
        by_today[today := user.calendar.day_of(now_ms)].append(user.pk)
        results[user.pk] = StudySummary(
            user, days_absent=None if user.last_day is None else max(today - user.last_day, 0)
        )
    for today, ids in by_today.items():
        for pk, totals in _daily_totals(ids, today):
            results[pk].days.append(totals)
        for pk, count in _overdue(ids, today):
            results[pk].backlog = count
        plans = StudyPlan.objects.filter(owner__in=ids, first_day__lte=today, last_day__gte=today)
        for pk in plans.filter(kind=StudyPlan.Kind.HOLIDAY, change__undone=False).values_list(
            "owner", flat=True
        ):
            results[pk].is_on_holiday = True
    policies, decks = policies_of(learners), Deck.objects.live().graded().filter(owner__in=learners)
    in_use = decks.filter(Exists(Card.objects.live().filter(deck=OuterRef("pk"))))
    for pk, *choice in in_use.values_list(
        "owner", "desired_retention", "preset__desired_retention"
    ).distinct():
        results[pk].targets.add(policies[pk].in_force(LearnerChoice(*choice)).value)
    for pk, summary in results.items():
        summary.targets = summary.targets or {policies[pk].in_force(LearnerChoice()).value}
    return sorted(
        results.values(), key=lambda each: (-len(each.concerns), -each.backlog, str(each.subject).casefold())
    )


def group_summaries(groups: QuerySet[Group], learners: Sequence[StudySummary]) -> list[StudySummary]:
    by_id, members = {each.subject.pk: each for each in learners}, defaultdict[int, list[StudySummary]](list)
    learning = learner_memberships().filter(group__in=groups)
    for group_id, pk in learning.values_list("group", "user"):
        members[group_id] += [by_id[pk]] if pk in by_id else []
    results = [_group_summary(group, members[group.pk]) for group in groups]
    return sorted(results, key=lambda each: -each.needing_attention / max(each.size, 1))


def _group_summary(group: Group, members: list[StudySummary]) -> StudySummary:
    return StudySummary(
        group,
        size=len(members),
        targets={target for each in members for target in each.targets},
        days=[day for each in members for day in each.days],
        backlog=sum(each.backlog for each in members),
        days_absent=min((each.days_absent for each in members if each.days_absent is not None), default=None),
        needing_attention=sum(bool(each.concerns) for each in members),
    )


def _daily_totals(ids: list[int], today: Day) -> list[tuple[int, DayTotals]]:
    answers = Review.objects.answers()
    same_day = answers.filter(
        card=OuterRef("card"), study_day=OuterRef("study_day"), at_ms__lt=OuterRef("at_ms")
    )
    recent = answers.filter(owner__in=ids, study_day__range=(today - WINDOW_DAYS + 1, today))
    is_passed, predicted = Q(rating__gt=Rating.AGAIN), F("predicted")
    judged = recent.filter(~Exists(same_day), _by_weights_in_use(), predicted__isnull=False).values_list(
        "owner", "study_day"
    )
    calibration = {
        (pk, day): sums
        for pk, day, *sums in judged.annotate(
            n=Count("pk"),
            recalled=Count("pk", filter=is_passed),
            p=Sum(predicted),
            variance=Sum(predicted * (1.0 - predicted)),
        )
    }
    work = recent.values_list("owner", "study_day").annotate(
        n=Count("pk"),
        spent=Sum("duration_ms"),
        reviews=Count("pk", filter=COUNTS_FOR_RETENTION),
        passed=Count("pk", filter=COUNTS_FOR_RETENTION & is_passed),
        reviews_with_target=Count("desired_retention", filter=COUNTS_FOR_RETENTION),
        target=Sum("desired_retention", filter=COUNTS_FOR_RETENTION, default=0.0),
    )
    return [(pk, DayTotals(*sums, *calibration.get((pk, day), [0] * 4))) for pk, day, *sums in work]


def _by_weights_in_use() -> Q:
    """Select the reviews whose logged prediction the learner's own dashboard counts too."""
    preset = "card__deck__preset"
    in_force = Coalesce(
        f"{preset}__pinned_parameters",
        "owner__active_parameters",
        f"{preset}__imported_parameters",
        0,
        output_field=BigIntegerField(),
    )
    by_earlier_fit = Q(
        owner__weights_chosen_by_hand=False,
        owner__active_parameters__origin=ParameterSet.Origin.FITTED,
        parameters__origin=ParameterSet.Origin.FITTED,
        parameters__model=F("owner__active_parameters__model"),
        parameters__last_import__undone_at=None,
        card__deck__preset__pinned_parameters=None,
    )
    return Q(Exact(Coalesce("parameters", 0, output_field=BigIntegerField()), in_force)) | by_earlier_fit


def _overdue(ids: list[int], today: Day) -> list[tuple[int, int]]:
    decks = Deck.objects.live().graded().filter(owner__in=ids)
    cards = Card.objects.live().filter(
        deck__in=decks, phase__gt=Phase.NEW, due_day__lt=today, suspended=False, buried_until_day__lte=today
    )
    return list(cards.values_list("deck__owner").annotate(Count("pk")))

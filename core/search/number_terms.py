"""Search terms that take a number: `prop:` comparisons, and terms for recent days such as `added:7`."""

import operator
import re
from datetime import date
from typing import Any

from django.db.models import Exists, F, OuterRef, Q, lookups

from core.basics.days import Day, to_day
from core.models import Review
from core.search.card_terms import custom_data, not_suspended_or_buried
from core.search.context import SearchContext
from core.search.syntax import Term
from core.vocabulary import Phase, ReviewKind

_COMPARISON = re.compile(r"([a-z]+)(<=|>=|!=|=|<|>)(-?(?:[0-9]{1,15}(?:\.[0-9]*)?|\.[0-9]+))(?::([1-4]))?")
_LOOKUPS: dict[str, Any] = {
    "<": (lookups.LessThan, operator.lt),
    "<=": (lookups.LessThanOrEqual, operator.le),
    "=": (lookups.Exact, operator.eq),
    "!=": (lambda left, right: ~Q(lookups.Exact(left, right)), operator.ne),
    ">=": (lookups.GreaterThanOrEqual, operator.ge),
    ">": (lookups.GreaterThan, operator.gt),
}
_COUNT_COLUMNS = {"ivl": "interval_days", "reps": "reps", "lapses": "lapses"}
_INTEGER_PROPERTIES = (*_COUNT_COLUMNS, "due", "pos", "rated", "resched")
_PROPERTIES = (*_INTEGER_PROPERTIES, "ease", "s", "d", "r")
_REVIEW_KINDS = {
    "rated": (ReviewKind.ANSWER, ReviewKind.PRACTICE),
    "resched": (ReviewKind.RESET, ReviewKind.SET_DUE, ReviewKind.RESCHEDULE),
}


def prop(term: Term, scope: SearchContext) -> Q:
    if term.value.lower().startswith(("cdn:", "cds:")):
        return custom_data(term, scope)
    found = _COMPARISON.fullmatch(term.value.lower())
    if not found or found[1] not in _PROPERTIES or (found[4] and found[1] != "rated"):
        raise term.error(f"Compare one of {', '.join(_PROPERTIES)} with a number, as in prop:ivl>=21")
    name, (lookup, python_operator) = found[1], _LOOKUPS[found[2]]
    if name in _INTEGER_PROPERTIES and "." in found[3]:
        raise term.error(f"prop:{name} needs a whole number")
    number = int(found[3]) if name in _INTEGER_PROPERTIES else float(found[3])

    def compare(value: Any) -> Q:
        return Q(lookup(value, number))

    if name in _COUNT_COLUMNS:
        return compare(F(_COUNT_COLUMNS[name]))
    if name in _REVIEW_KINDS:
        return _has_review(name, compare(F("study_day") - scope.today), found[4])
    if name == "due":
        on_a_day = Q(due_day__isnull=False) & compare(F("due_day") - scope.today)
        return not_suspended_or_buried(scope) & (
            on_a_day | Q(due_ms__isnull=False) if python_operator(0, number) else on_a_day
        )
    if name == "pos":
        return Q(phase=Phase.NEW, new_position__isnull=False) & compare(F("new_position"))
    if name == "ease":
        return compare(F("source_ease") / 1000.0)
    value = scope.recall() if name == "r" else F("stability") if name == "s" else (F("difficulty") - 1) / 9
    return Q(stability__isnull=False) & compare(value)


def added(term: Term, scope: SearchContext) -> Q:
    return Q(created_ms__gte=scope.user.calendar.start_ms(_first_day(term, scope, term.value)))


def edited(term: Term, scope: SearchContext) -> Q:
    return Q(note__modified_ms__gte=scope.user.calendar.start_ms(_first_day(term, scope, term.value)))


def rated(term: Term, scope: SearchContext) -> Q:
    days, colon, rating = term.value.partition(":")
    if colon and rating not in tuple("1234"):
        raise term.error("A button is a number from 1 for Again to 4 for Easy")
    if ".." in days:
        return _has_review("rated", Q(study_day__range=_days_between(term, days)), rating)
    return _has_review("rated", Q(study_day__gte=_first_day(term, scope, days)), rating)


def _days_between(term: Term, dates: str) -> tuple[Day, Day]:
    try:
        first, last = (to_day(date.fromisoformat(each)) for each in dates.split(".."))
    except ValueError:
        raise term.error("Write the two dates like this: rated:2026-03-01..2026-03-31") from None
    return first, last


def rescheduled(term: Term, scope: SearchContext) -> Q:
    return _has_review("resched", Q(study_day__gte=_first_day(term, scope, term.value)))


def introduced(term: Term, scope: SearchContext) -> Q:
    day = _first_day(term, scope, term.value)
    return _has_review("rated", Q(study_day__gte=day)) & ~_has_review("rated", Q(study_day__lt=day))


def _first_day(term: Term, scope: SearchContext, days: str) -> Day:
    if not re.fullmatch(r"[0-9]{1,9}", days):
        raise term.error(f"“{term.key}:” must be followed by a number of days, such as 1 for today")
    return max(0, scope.today + 1 - max(1, int(days)))


def _has_review(kind: str, condition: Q, rating: str | None = None) -> Q:
    rows = Review.objects.not_undone().filter(condition, card=OuterRef("pk"), kind__in=_REVIEW_KINDS[kind])
    return Q(Exists(rows.filter(rating=int(rating)) if rating else rows))

"""Chooses the one piece of advice that Today shows, if there is any."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlencode

from django.db.models import F
from django.urls import reverse

from analytics.dashboard.day_sums import DaySums
from core.basics.days import Day
from core.change_feed.changes import feed_of
from core.models import Card, Deck, Review, User
from core.text.plain import counted
from core.vocabulary import Phase, Rating
from scheduling.fitting.reports import last_fit, waiting_fit
from scheduling.models import StudyPlan

# Catching up is advised if the overdue cards exceed both this number and so many of the learner's usual days.
_MANY_OVERDUE, _DAYS_OF_WORK = 50, 3
_OFTEN_FORGOTTEN, _RECENT_DAYS, _MOST_CARDS_LINKED = 8, 7, 50


class Advice(NamedTuple):
    text: str
    action: str
    url: str


def advice_for(user: User, today: Day, sums: DaySums, plans: Sequence[StudyPlan]) -> Advice | None:
    return next(_in_order_of_importance(user, today, sums, plans), None)


def _in_order_of_importance(
    user: User, today: Day, sums: DaySums, plans: Sequence[StudyPlan]
) -> Iterator[Advice]:
    if user.calendar_needs_check:
        yield Advice(
            "Your imported reviews may be on the wrong days, because an earlier version did not save the "
            f"time zone and hour that you chose. It used {user.timezone} and {user.rollover_hour:02}:00.",
            "Check and save your study day",
            f"{reverse('settings')}#study-day",
        )
    if count := user.distant_cards:
        yield Advice(
            "An earlier version could make cards wait far too long. "
            f"{counted(count, 'card')} {'is' if count == 1 else 'are'} due later than we now advise.",
            f"Preview bringing {'it' if count == 1 else 'them'} back",
            f"{reverse('reschedule')}?only=earlier",
        )
    if not (user.has_usable_password() or user.is_simulated):
        yield Advice(
            "You have no password yet. You need one to log in again, or on another device.",
            "Choose a password",
            f"{reverse('settings')}#password",
        )
    usual_day = sums.reviews[-30:].mean() if len(sums.day) else 0
    has_plan = any(plan.kind != StudyPlan.Kind.EXAM and plan.first_day <= today for plan in plans)
    if not has_plan and (overdue := _overdue(user, today)) > max(_MANY_OVERDUE, _DAYS_OF_WORK * usual_day):
        yield Advice(
            f"{overdue:,} cards are overdue. You need not do them all at once.",
            "Spread them over the next days",
            f"{reverse('plans')}#backlog",
        )
    if (fit := last_fit(user)) and fit.warnings and not fit.history_has_changed(feed_of(user)):
        yield Advice(fit.warnings[0], "See what the buttons mean", reverse("manual-page", args=["studying"]))
    if user.weights_chosen_by_hand and waiting_fit(user):
        yield Advice(
            "Settings that are tuned to you would predict your answers better than those that you chose.",
            "Compare them",
            reverse("model"),
        )
    if cards := _often_forgotten(user, today):
        yield Advice(
            f"You keep forgetting {counted(len(cards), 'card')}. "
            "Making a card shorter or clearer often helps more than repeating it.",
            f"Edit {'it' if len(cards) == 1 else 'them'}",
            f"{reverse('browse')}?{urlencode({'q': 'cid:' + ','.join(map(str, cards))})}",
        )


def _overdue(user: User, today: Day) -> int:
    cards = Card.objects.filter(deck__in=Deck.objects.owned_by(user).live().graded(), phase=Phase.REVIEW)
    return cards.filter(
        due_day__lt=today, suspended=False, deleted_ms=None, buried_until_day__lte=today
    ).count()


def _often_forgotten(user: User, today: Day) -> list[int]:
    """Return the cards that were forgotten often, and again lately, and have not been edited since."""
    failures = (
        Review.objects.owned_by(user)
        .answers()
        .filter(study_day__gt=today - _RECENT_DAYS, rating=Rating.AGAIN)
    )
    failures = failures.filter(
        card__lapses__gte=_OFTEN_FORGOTTEN,
        card__suspended=False,
        card__deleted_ms=None,
        card__note__modified_ms__lte=F("at_ms"),
    )
    return sorted(set(failures.values_list("card", flat=True)))[:_MOST_CARDS_LINKED]

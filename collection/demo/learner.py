"""Stores the demo's simulated learner, with their collection, their reading and their exam."""

from random import Random
from uuid import uuid4

from django.db import transaction

from collection.demo.decks import EXAM_DECK
from collection.demo.simulation import TARGET
from collection.demo.source import demo_source
from collection.formats.options import ImportOptions
from collection.importing.importer import import_source
from core.accounts.services import change_settings, create_user
from core.basics.days import DAY_MS
from core.collection_rules.decks import find_deck
from core.models import Import, Review, User
from core.writes.writer import writing
from scheduling.models import StudyPlan
from scheduling.plans.applying import adopt
from scheduling.plans.planning import propose_plan
from scheduling.reading_decks.accesses import AccessReport, record_accesses
from scheduling.reading_decks.cycles import reading_cards, run_due_cycle

_NAME = "simulated-learner"
_READING_DAYS = 80
_DAYS_TO_EXAM, _EXAM_GOAL = 18, 0.95


@transaction.atomic
def create_learner(*, now_ms: int) -> User:
    user = create_user(_NAME, password=None)
    change_settings(user, is_simulated=True)
    source = demo_source(user.calendar, user.calendar.day_of(now_ms))
    entry = Import.objects.create(owner=user, file_name="A simulated collection")
    import_source(entry, source, ImportOptions(), now_ms=now_ms, report=lambda *_: None)
    with writing(user) as writer:
        writer.update(Review.objects.owned_by(user).answers(), desired_retention=TARGET)
    _simulate_reading(user, now_ms)
    return user


def plan_exam(user: User, *, now_ms: int) -> None:
    """Give the learner an exam, unless they have a plan or no longer have the deck."""
    today, deck = user.calendar.day_of(now_ms), find_deck(user, EXAM_DECK)
    if deck and not StudyPlan.objects.in_force(user, today):
        planning = propose_plan(user, now_ms, "exam", deck=deck, day=today + _DAYS_TO_EXAM, recall=_EXAM_GOAL)
        adopt(user, planning, now_ms)


def _simulate_reading(user: User, now_ms: int) -> None:
    rng, cards = Random(1), list(reading_cards(user).order_by("pk").values_list("pk", flat=True))
    for at_ms in range(now_ms - _READING_DAYS * DAY_MS, now_ms, DAY_MS):
        opened = rng.choices(cards, [1 / (rank + 4) for rank in range(len(cards))], k=2)
        record_accesses(user, [AccessReport(card, uuid4()) for card in opened], now_ms=at_ms)
        run_due_cycle(user, at_ms)

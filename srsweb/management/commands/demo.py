from argparse import ArgumentParser
from random import Random
from typing import Any
from uuid import uuid4

from django.db import transaction

from collection import simulated
from collection.formats.options import ImportOptions
from collection.importing.importer import import_source
from core.accounts import links
from core.accounts.services import change_settings, create_user
from core.basics.days import DAY_MS, now_ms
from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand
from core.models import Import, Review, User
from core.writes.writer import writing
from scheduling.reading_decks.accesses import AccessReport, record_accesses
from scheduling.reading_decks.cycles import reading_cards, run_due_cycle

_NAME = "simulated-learner"
_READING_DAYS = 80


class Command(SiteCommand):
    help = "Add a simulated learner, to show the dashboard. Run again, it prints a new link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        pass

    def run(self, options: dict[str, Any]) -> CommandResult:
        user = User.objects.filter(is_simulated=True).first() or self._make_learner()
        if not user.active_parameters:
            self.run_job(create_job(user, "optimize"))
        url = links.login_url(user)
        lines = [
            f"{user} has {simulated.DAYS} days of simulated study.",
            "With the server running, open this link. It works once:",
            url,
        ]
        return CommandResult({"username": user.username, "login_url": url}, lines)

    def _make_learner(self) -> User:
        now = now_ms()
        with transaction.atomic():
            user = create_user(_NAME, password=None)
            change_settings(user, is_simulated=True)
            source = simulated.simulated_collection(user.calendar, user.calendar.day_of(now))
            entry = Import.objects.create(owner=user, file_name="A simulated collection")
            import_source(entry, source, ImportOptions(), now_ms=now, report=lambda *_: None)
            with writing(user) as writer:
                writer.update(
                    Review.objects.owned_by(user).answers(), desired_retention=simulated.DESIRED_RETENTION
                )
            _simulate_reading(user, now)
        return user


def _simulate_reading(user: User, now: int) -> None:
    rng, cards = Random(1), list(reading_cards(user).order_by("pk").values_list("pk", flat=True))
    for at_ms in range(now - _READING_DAYS * DAY_MS, now, DAY_MS):
        opened = rng.choices(cards, [1 / (rank + 4) for rank in range(len(cards))], k=2)
        record_accesses(user, [AccessReport(card, uuid4()) for card in opened], now_ms=at_ms)
        run_due_cycle(user, at_ms)

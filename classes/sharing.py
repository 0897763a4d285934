"""What a teacher does with a deck: hands it out, changes its settings, publishes corrections, and stops."""

from collections.abc import Collection
from typing import Any

from django.db.models import F

from classes.models import Share
from classes.publishing.changes import Changes, deck_tree, unpublished_changes
from classes.publishing.saving import save_changes
from core.basics.days import Day
from core.basics.errors import InvalidInput
from core.jobs.queueing import start_job
from core.models import Deck, Group, Job, User
from core.writes.writer import writing
from scheduling.plans.proposals import check_day
from scheduling.retention.policy import check_retention

MAX_NEW_PER_DAY = 9999


def hand_out(teacher: User, group: Group, deck: Deck, *, now_ms: int, **settings: Any) -> tuple[Share, Job]:
    """Publish the deck to the class as it is. If the class has it already, publish its changes."""
    if share := Share.objects.filter(group=group, deck=deck).first():
        change_settings(share, now_ms=now_ms, **settings)
    else:
        share = with_settings(
            Share(teacher=teacher, group=group, deck=deck), teacher.calendar.day_of(now_ms), **settings
        )
    return share, publish(unpublished_changes(share), now_ms=now_ms)


def publish(changes: Changes, learn_again: Collection[str] = (), *, now_ms: int) -> Job:
    """Store the changes, and return the job that brings them to the pupils."""
    save_changes(changes, learn_again, now_ms)
    # If the request dies before this, beat starts the pupils' own jobs.
    return _start_delivery(changes.share)


def with_settings(share: Share, today: Day, **settings: Any) -> Share:
    """Validate the settings that differ from the share's, and give them to it without saving."""
    changed = {name: value for name, value in settings.items() if getattr(share, name) != value}
    if changed.get("exam_day") is not None:
        check_day("exam_day", changed["exam_day"], today + 1, today, "Choose a day after today.")
        if share.deck and share.deck.is_reading:
            raise InvalidInput("exam_day", "A reading deck has no reviews to plan for an exam.")
    if "exam_goal" in changed:
        check_retention("exam_goal", changed["exam_goal"])
    if releases := changed.get("releases"):
        decks = [*share.decks.values(), *(deck_tree(share.deck) if share.deck else [])]
        if releases.keys() - share.releases.keys() - {str(deck.origin) for deck in decks if deck.parent}:
            raise InvalidInput("releases", "Only subdecks of the shared deck can have a day of release.")
        for _, day in releases.items() - share.releases.items():
            check_day("releases", day, today, today, "A day of release cannot be in the past.")
    vars(share).update(changed)
    return share


def change_settings(share: Share, *, now_ms: int, **settings: Any) -> None:
    """Settings reach the pupils at once. The deck's unpublished changes do not go with them."""
    teacher = share.live_teacher
    with writing(teacher):
        share.refresh_from_db()
        if any(getattr(share, name) != value for name, value in settings.items()):
            with_settings(share, teacher.calendar.day_of(now_ms), **settings)
            share.version += 1
            share.save()
            _start_delivery(share)


def stop_sharing(share: Share) -> None:
    """End the share. The pupils keep their cards, and the teacher no longer sees their progress."""
    with writing(share.live_teacher):
        Share.objects.filter(pk=share.pk).update(group=None, version=F("version") + 1)


def _start_delivery(share: Share) -> Job:
    return start_job(share.live_teacher, "deliver_to_class", share=share.pk)

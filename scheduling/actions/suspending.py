"""Keeps cards out of the queue, either indefinitely (suspending) or until tomorrow (burying)."""

from collections.abc import Sequence

from core.models import Card, Change
from core.undo.recording import Recorder
from core.vocabulary import Burial


def suspend(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    return recorder.finish(
        "Suspended %s", recorder.assign_in_chunks(Card.objects.live(), card_ids, suspended=True)
    )


def unsuspend(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    return recorder.finish(
        "Unsuspended %s", recorder.assign_in_chunks(Card.objects.live(), card_ids, suspended=False)
    )


def bury(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    # A burial that had to wait must not shorten a later one.
    cards = Card.objects.live().filter(suspended=False, buried_until_day__lte=recorder.today + 1)
    count = recorder.assign_in_chunks(
        cards, card_ids, buried_until_day=recorder.today + 1, burial=Burial.BY_HAND
    )
    return recorder.finish("Buried %s until tomorrow", count)


def unbury(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    cards = Card.objects.live().filter(buried_until_day__gt=recorder.today)
    return recorder.finish(
        "Unburied %s", recorder.assign_in_chunks(cards, card_ids, buried_until_day=0, burial=None)
    )

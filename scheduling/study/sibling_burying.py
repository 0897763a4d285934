"""Answering a card can put the other cards of its note off until tomorrow."""

from functools import reduce
from operator import or_

from core.models import Card, Preset, Review
from core.vocabulary import Burial, Phase
from scheduling.queue.due import DueFilter

Burials = tuple[int, int, int | None]  # A card's id, and its two columns as they were.


def buried_groups(preset: Preset) -> set[str]:
    """Named as the conditions of `Moment`. Cards in today's steps are never buried."""
    wanted = {"day_learning": preset.bury_day_learning, "review": preset.bury_reviews, "new": preset.bury_new}
    return {group for group, buried in wanted.items() if buried}


def bury_siblings(card: Card, review: Review) -> list[Burials]:
    """A card never buries one of a group that is gathered before its own."""
    earlier = {Phase.REVIEW: {"day_learning"}, Phase.NEW: {"day_learning", "review"}}
    groups = buried_groups(card.live_deck.preset) - earlier.get(Phase(review.phase_before or 0), set())
    if not groups:
        return []
    due_filter = DueFilter(review.at_ms, review.study_day, 0)
    siblings = due_filter.available().filter(note=card.note_id, owner=card.owner_id).exclude(pk=card.pk)
    waiting = siblings.filter(reduce(or_, (getattr(due_filter, group) for group in groups)))
    before = list(waiting.values_list("pk", "buried_until_day", "burial"))
    waiting.update(buried_until_day=due_filter.today + 1, burial=Burial.AS_SIBLING)
    return before


def unbury_siblings(before: list[Burials], review: Review) -> None:
    still_buried = Card.objects.filter(burial=Burial.AS_SIBLING, buried_until_day=review.study_day + 1)
    for pk, until_day, burial in before:
        still_buried.filter(pk=pk).update(buried_until_day=until_day, burial=burial)

"""Answering a card can bury the other cards of its note until tomorrow.

Their versions stay the same, because the study page may already be showing one of them.
"""

from functools import reduce
from operator import or_

from core.models import Card, Review, SiblingBurial
from core.vocabulary import Burial, Phase
from core.writes.writer import Writer
from scheduling.queue.due import DueFilter, buried_groups

# The queue gathers day-learning cards, then reviews, then new cards. An answer never buries siblings of a
# group that is gathered before the answered card's group.
_GATHERED_EARLIER = {Phase.REVIEW: {"day_learning"}, Phase.NEW: {"day_learning", "review"}}


def bury_siblings(writer: Writer, card: Card, answer: Review) -> None:
    spared = _GATHERED_EARLIER.get(Phase(answer.phase_before or 0), set())
    if not (groups := buried_groups(card.live_deck.preset) - spared):
        return
    due_filter = DueFilter(answer.at_ms, answer.study_day, 0)
    siblings = due_filter.available().filter(note=card.note_id, owner=card.owner_id).exclude(pk=card.pk)
    waiting = siblings.filter(reduce(or_, (getattr(due_filter, group) for group in groups)))
    burials = [
        SiblingBurial(
            owner=writer.user, answer=answer, card_id=pk, buried_until_day_before=day, burial_before=burial
        )
        for pk, day, burial in waiting.values_list("pk", "buried_until_day", "burial")
    ]
    if burials:
        SiblingBurial.objects.bulk_create(burials)
        writer.update(
            waiting, buried_until_day=answer.study_day + 1, burial=Burial.AS_SIBLING, keep_version=True
        )


def unbury_siblings(writer: Writer, answer: Review) -> None:
    still_buried = Card.objects.filter(burial=Burial.AS_SIBLING, buried_until_day=answer.study_day + 1)
    for burial in answer.sibling_burials.all():
        writer.update(
            still_buried.filter(pk=burial.card_id),
            buried_until_day=burial.buried_until_day_before,
            burial=burial.burial_before,
            keep_version=True,
        )

"""Answering a card can bury the other cards of its note until tomorrow.

Their versions stay the same, because the study page may already be showing one of them.
"""

from collections import defaultdict
from collections.abc import Mapping

from core.models import Card, Review, SiblingBurial
from core.vocabulary import Burial, Phase
from core.writes.writer import Writer
from scheduling.queue.due import DueFilter, buried_groups

# The queue gathers day-learning cards, then reviews, then new cards. An answer never buries siblings of a
# group that is gathered before the answered card's group.
_GATHERED_EARLIER = {Phase.REVIEW: {"day_learning"}, Phase.NEW: {"day_learning", "review"}}
_BURIAL_FIELDS = ("buried_until_day", "burial")


class SiblingBurier:
    """Buries the siblings of the given cards in memory, answer by answer, until `save` is called."""

    def __init__(self, writer: Writer, cards: Mapping[int, Card]) -> None:
        self._writer = writer
        self._burials: list[SiblingBurial] = []
        self.buried: list[Card] = []
        self._cards_of_note: dict[int | None, list[Card]] = defaultdict(list)
        if notes := {card.note_id for card in cards.values() if buried_groups(card.live_deck.preset)}:
            for sibling in Card.objects.owned_by(writer.user).filter(note__in=notes):
                # A sibling that is answered too has its present schedule only in the caller's object.
                self._cards_of_note[sibling.note_id].append(cards.get(sibling.pk, sibling))

    def bury_siblings(self, card: Card, answer: Review) -> None:
        spared = _GATHERED_EARLIER.get(Phase(answer.phase_before or 0), set())
        groups = buried_groups(card.live_deck.preset) - spared
        due_filter = DueFilter(answer.at_ms, answer.study_day, 0)
        for sibling in self._cards_of_note[card.note_id]:
            if sibling is not card and due_filter.group_of(sibling) in groups:
                before = Review.before_columns(sibling, _BURIAL_FIELDS)
                self._burials.append(
                    SiblingBurial(owner=self._writer.user, answer=answer, card=sibling, **before)
                )
                sibling.buried_until_day, sibling.burial = answer.study_day + 1, Burial.AS_SIBLING
                self.buried.append(sibling)

    def save(self) -> None:
        """Call this once the answers are saved."""
        SiblingBurial.objects.bulk_create(self._burials)
        self._writer.save_many(self.buried, _BURIAL_FIELDS, keep_version=True)


def unbury_siblings(writer: Writer, answer: Review) -> None:
    still_buried = Card.objects.filter(burial=Burial.AS_SIBLING, buried_until_day=answer.study_day + 1)
    for burial in answer.sibling_burials.all():
        writer.update(
            still_buried.filter(pk=burial.card_id),
            buried_until_day=burial.buried_until_day_before,
            burial=burial.burial_before,
            keep_version=True,
        )

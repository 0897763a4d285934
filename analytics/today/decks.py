"""Says for each deck how many of its cards the learner would remember now."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import Count, Q

from analytics.dashboard.stored_sums import LearnerSums
from core.models import Card
from core.models.lookups import id_in
from core.vocabulary import Phase
from scheduling.queue.deck_counts import DeckSummary


class DeckRow(NamedTuple):
    """The numbers include the subdecks, and leave out suspended cards."""

    summary: DeckSummary
    cards: int
    known: float  # This is the sum of the cards' recall. A new card counts as 0.

    @property
    def waiting(self) -> int:
        return sum(self.summary.counts)

    @property
    def share_known(self) -> float:
        return self.known / self.cards if self.cards else 0


def deck_rows(summaries: Sequence[DeckSummary], sums: LearnerSums) -> list[DeckRow]:
    paths = {each.deck.pk: each.deck.folded_path for each in summaries if not each.deck.is_reading}
    in_study = Card.objects.filter(id_in("deck", list(paths)), suspended=False, deleted_ms=None)
    counts = list(
        in_study.values_list("deck").annotate(
            all=Count("*"), studied=Count("pk", filter=Q(phase__gt=Phase.NEW))
        )
    )
    recall = sums.deck_recall({pk: studied for pk, _, studied in counts if studied})
    cards, known = Counter[tuple[str, ...]](), defaultdict[tuple[str, ...], float](float)
    for pk, total, studied in counts:
        for depth in range(1, len(paths[pk]) + 1):
            cards[paths[pk][:depth]] += total
            known[paths[pk][:depth]] += studied * recall.get(pk, 0)
    return [DeckRow(each, cards[each.deck.folded_path], known[each.deck.folded_path]) for each in summaries]

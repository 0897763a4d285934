"""Says for each deck how many of its cards the learner would remember now."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from django.db.models import Count
from django.urls import reverse

from analytics.dashboard.stored_sums import LearnerSums
from core.models import Card
from core.models.lookups import id_in
from core.vocabulary import Phase
from scheduling.queue.deck_counts import DeckSummary
from scheduling.queue.due import Counts

_DEEPEST_INDENT = 3


class DeckRow(NamedTuple):
    """The numbers include the subdecks, and leave out suspended cards."""

    summary: DeckSummary
    cards: int
    known: float  # This is the sum of the cards' recall. A new card counts as 0.

    def texts(self) -> dict[str, Any]:
        """Return what the row shows. Template filters would take four times as long for hundreds of decks."""
        deck, waiting = self.summary.deck, counts_in_words(self.summary.counts)
        return {
            "id": str(deck.pk),
            "depth": str(self.summary.depth),
            "indents": range(min(self.summary.depth, _DEEPEST_INDENT)),
            "name": deck.name,
            "own_name": deck.path[-1],
            "is_reading": deck.is_reading,
            "has_children": self.summary.has_children,
            "options_url": reverse("deck-options", args=[deck.pk]),
            "is_due": bool(waiting),
            "status": "For reading"
            if deck.is_reading
            else waiting or ("Nothing due" if self.cards else "No cards to study"),
            "known": self.cards and f"You know {self.known:,.0f} of {self.cards:,}",
            "share_known": f"{self.known / (self.cards or 1):.3f}",
        }


def counts_in_words(counts: Counts) -> str:
    named = {"to review": counts.review, "learning": counts.learning, "new": counts.new}
    return ", ".join(f"{count:,} {name}" for name, count in named.items() if count)


def deck_rows(summaries: Sequence[DeckSummary], sums: LearnerSums) -> list[DeckRow]:
    paths = {each.deck.pk: each.deck.folded_path for each in summaries if not each.deck.is_reading}
    in_study = Card.objects.filter(id_in("deck", list(paths)), suspended=False, deleted_ms=None)
    # Two plain counts are faster than one with a condition for each row.
    totals, new = (
        dict(cards.values_list("deck").annotate(n=Count("*")))
        for cards in (in_study, in_study.filter(phase=Phase.NEW))
    )
    counts = [(pk, total, total - new.get(pk, 0)) for pk, total in totals.items()]
    recall = sums.deck_recall({pk: studied for pk, _, studied in counts if studied > 0})
    cards, known = Counter[tuple[str, ...]](), defaultdict[tuple[str, ...], float](float)
    for pk, total, studied in counts:
        for depth in range(1, len(paths[pk]) + 1):
            cards[paths[pk][:depth]] += total
            known[paths[pk][:depth]] += studied * recall.get(pk, 0)
    return [DeckRow(each, cards[each.deck.folded_path], known[each.deck.folded_path]) for each in summaries]

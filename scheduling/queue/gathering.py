"""Today's queue, worked out afresh for each request, so that all tabs and devices agree."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import F, Q

from core.models import Deck, User
from scheduling.queue.due import Counts, Moment
from scheduling.queue.tree import DeckNode, deck_tree

_PAGE = 1000


class Entry(NamedTuple):
    pk: int
    deck_id: int
    note_id: int
    ord: int


@dataclass(frozen=True)
class Queue:
    card_ids: list[int]
    counts: Counts
    deck_ids: list[int]


def todays_queue(user: User, deck_id: int | None, now_ms: int) -> Queue:
    """For one deck with those below it, or for all decks."""
    moment = Moment.of(user, now_ms)
    nodes = deck_tree(user, moment.today)
    if deck_id is not None and deck_id not in nodes:
        raise Deck.DoesNotExist
    top = None if deck_id is None else nodes[deck_id]
    gatherer = _Gatherer(moment, list(top.downwards() if top else nodes.values()), top)
    roots = [top] if top else [node for node in nodes.values() if not node.parent]
    new_done, reviews_done = sum(n.new_today for n in roots), sum(n.reviews_today for n in roots)

    due_now, due_soon = gatherer.learning()
    shuffled = (F("pk") + moment.today) * 48_271 % 65_521
    day_learning = gatherer.take(moment.day_learning, ["due_day", shuffled], new=False)
    reviews = gatherer.take(moment.review, ["due_day", shuffled], new=False)
    new = gatherer.take(moment.new, ["deck__folded_name", "new_position", "ord"], new=True)
    new.sort(key=lambda entry: entry.ord)  # Keeps siblings apart.

    main = _spread(_spread(reviews, day_learning, 0, 0), new, reviews_done, new_done)
    counts = Counts(len(new), len(due_now) + len(due_soon) + len(day_learning), len(reviews))
    return Queue([*due_now, *(entry.pk for entry in main), *due_soon], counts, list(gatherer.paths))


def _spread(first: list[Entry], second: list[Entry], first_done: int, second_done: int) -> list[Entry]:
    """Interleave evenly. Counting what is done keeps the order the same from one request to the next."""
    placed = [
        ((done + index + 1) / (done + len(entries) + 1), entry)
        for entries, done in ((first, first_done), (second, second_done))
        for index, entry in enumerate(entries)
    ]
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]


class _Gatherer:
    """Takes cards while they fit every limit from their own deck up to the selected one."""

    def __init__(self, moment: Moment, nodes: list[DeckNode], top: DeckNode | None) -> None:
        self._moment = moment
        self.paths = {n.deck.pk: list(n.upwards(top)) for n in nodes if n.deck.mode == Deck.Mode.GRADED}

    def learning(self) -> tuple[list[int], list[int]]:
        """Cards in today's steps: those due now, and those to show early if nothing else is left."""
        cards = self._moment.available().filter(self._moment.learning, deck__in=list(self.paths))
        rows = list(cards.order_by("due_ms").values_list("pk", "due_ms", "last_answer_ms"))
        due_now = [pk for pk, due_ms, _ in rows if (due_ms or 0) <= self._moment.now_ms]
        soon = rows[len(due_now) :]
        if len(soon) > 1 and soon[0] == max(soon, key=lambda row: row[2] or 0):
            soon[0], soon[1] = soon[1], soon[0]  # Not the same card twice running.
        return due_now, [pk for pk, _, _ in soon]

    def take(self, condition: Q, order: Sequence[Any], *, new: bool) -> list[Entry]:
        rows = self._moment.available().filter(condition).order_by(*order, "pk").values_list(*Entry._fields)
        taken: list[Entry] = []
        seen: Counter[int] = Counter()
        # Each page leaves out the decks that are full, so a huge deck with a small limit is not read whole.
        while open_decks := [deck_id for deck_id in self.paths if self._has_room(deck_id, new)]:
            offset = sum(seen[deck_id] for deck_id in open_decks)
            page = [Entry(*row) for row in rows.filter(deck__in=open_decks)[offset : offset + _PAGE]]
            for entry in page:
                seen[entry.deck_id] += 1
                if self._has_room(entry.deck_id, new):
                    taken.append(entry)
                    for node in self.paths[entry.deck_id]:
                        node.new_today += new
                        node.reviews_today += not new
            if len(page) < _PAGE:
                break
        return taken

    def _has_room(self, deck_id: int, new: bool) -> bool:
        return all(node.reviews_left and (node.new_left or not new) for node in self.paths[deck_id])

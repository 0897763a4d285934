"""Builds today's queue from the learner's stored cards, so that all tabs and devices show the same."""

import sys
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, partial
from operator import attrgetter
from typing import Any

from django.db.models import Q

from core.models import Deck, Preset
from core.models.lookups import id_in
from scheduling.card_state.recall_sql import recall_in_sql
from scheduling.learner_settings import LearnerSettings
from scheduling.queue import orders
from scheduling.queue.due import Counts, DueFilter, buried_groups
from scheduling.queue.exams_first import reserve_exam_cards
from scheduling.queue.orders import Entry
from scheduling.queue.rows import QueueRows
from scheduling.queue.tree import DeckNode, chosen_node, deck_tree

_PAGE = 5000
_EXTRA_ROWS = 200  # This many more cards are read than the limits allow, because some are skipped.


@dataclass(frozen=True)
class Queue:
    card_ids: list[int]  # This holds only as many cards from the front of the queue as the caller asked for.
    counts: Counts  # The counts cover the whole queue.
    deck_ids: list[int]


def todays_queue(
    settings: LearnerSettings, deck_id: int | None, now_ms: int, wanted: int, rows: QueueRows | None = None
) -> Queue:
    """Return the first `wanted` cards for a deck and its subdecks, or for all decks if `deck_id` is None."""
    due_filter = DueFilter.of(settings.user, now_ms)
    nodes = deck_tree(settings, due_filter.today, rows.studied() if rows else None)
    return queue_within(settings, nodes, due_filter, deck_id, wanted, rows)


def queue_within(
    settings: LearnerSettings,
    nodes: dict[int, DeckNode],
    due_filter: DueFilter,
    deck_id: int | None,
    wanted: int,
    rows: QueueRows | None = None,
) -> Queue:
    """Return the queue that the limits of `nodes` allow. This changes the nodes."""
    gatherer = _Gatherer(settings, due_filter, nodes, deck_id, rows)
    preset, for_exams = gatherer.preset, gatherer.exam_cards

    due_now, due_soon, has_day_learning = gatherer.learning()
    day_learning = gatherer.take("day_learning") if has_day_learning else []
    reviews, unfetched = gatherer.first_reviews(wanted)
    new = orders.sorted_new(gatherer.take("new"), preset, due_filter.today)
    day_learning, reviews = for_exams["day_learning"] + day_learning, for_exams["review"] + reviews
    new = orders.sorted_new(for_exams["new"], preset, due_filter.today) + new

    main = orders.mixed(preset.day_learning_mix, reviews, day_learning, unfetched)
    main = orders.mixed(preset.new_mix, main, new, unfetched, gatherer.studied_today)
    counts = Counts(len(new), len(due_now) + len(due_soon) + len(day_learning), len(reviews) + unfetched)
    card_ids = [*due_now, *(entry.pk for entry in main), *due_soon]
    return Queue(card_ids[:wanted], counts, list(gatherer.paths))


def queue_with_more(
    settings: LearnerSettings,
    nodes: dict[int, DeckNode],
    deck_id: int | None,
    now_ms: int,
    *,
    new: int,
    reviews: int,
) -> dict[str, tuple[list[Entry], list[Entry]]]:
    """Return, for "review" and "new", the cards within the limits of `nodes`, and so many that come next.

    This changes the nodes. Steps of a day or more count as reviews.
    """
    gatherer = _Gatherer(settings, DueFilter.of(settings.user, now_ms), nodes, deck_id)
    gatherer.learning()
    due, unseen = gatherer.take("day_learning") + gatherer.take("review"), gatherer.take("new")
    for node in nodes.values():
        node.raised_new_limit = node.raised_review_limit = sys.maxsize
    more_due: list[Entry] = []
    for group in ("day_learning", "review"):
        more_due += gatherer.take_further(group, reviews - len(more_due), due)
    return {"review": (due, more_due), "new": (unseen, gatherer.take_further("new", new, unseen))}


def commonest_preset(nodes: Collection[DeckNode]) -> Preset:
    """Return the preset whose orders apply when all decks are studied together."""
    return Counter(node.deck.preset for node in nodes).most_common(1)[0][0] if nodes else Preset()


class _Gatherer:
    """Selects due cards within the daily limits of each card's deck and of its parents.

    A card is skipped if a sibling that was selected earlier would bury it. The cards of exams are selected
    first, as `exam_cards`, and no method returns them again.
    """

    def __init__(
        self,
        settings: LearnerSettings,
        due_filter: DueFilter,
        tree: dict[int, DeckNode],
        deck_id: int | None,
        rows: QueueRows | None = None,
    ) -> None:
        user, top = settings.user, chosen_node(tree, deck_id)
        self.roots = [top] if top else [node for node in tree.values() if not node.parent]
        nodes = [node for root in self.roots for node in root.downwards()]
        self.preset = top.deck.preset if top else commonest_preset(nodes)
        self._due_filter = due_filter
        self._new_order = partial(orders.new_gathering_order, self.preset, due_filter.today)
        recall = partial(recall_in_sql, user, due_filter.now_ms)
        self._review_order = cache(partial(orders.review_order, self.preset, due_filter.today, recall))
        highest = None if user.parent_limits_apply else top
        self.paths = {n.deck.pk: list(n.upwards(highest)) for n in nodes if n.deck.mode == Deck.Mode.GRADED}
        self._buries = {node.deck.pk: buried_groups(node.deck.preset) for node in nodes}
        # Each entry is a note id and the name of a `DueFilter` condition.
        self._buried: set[tuple[int, str]] = set()
        self.studied_today = sum(n.reviews_today for n in self.roots), sum(n.new_today for n in self.roots)

        self.exam_cards: dict[str, list[Entry]] = defaultdict(list)
        for group, entries in reserve_exam_cards(settings, tree, due_filter, self._review_order).items():
            self.exam_cards[group] = [entry for entry in entries if entry.deck_id in self.paths]
        reserved = [entry for entries in self.exam_cards.values() for entry in entries]
        for entry in reserved:
            self._bury(entry.note_id, entry.deck_id)
        if reserved or rows is None:
            is_not_reserved = ~id_in("pk", [entry.pk for entry in reserved]) if reserved else Q()
            rows = QueueRows(user.pk, due_filter, is_not_reserved)
        if self.preset.review_order in orders.BY_RECALL:  # That order changes as time passes.
            rows.forget_order_of_reviews()
        self._rows = rows

    def learning(self) -> tuple[list[int], list[int], bool]:
        """Return the learning cards that are due now, and those to show early if nothing else is left.

        The third value says whether any card is due in a step of a day or more. Usually none is, and then
        the caller can skip that query.
        """
        in_steps = self._rows.in_steps(tuple(self.paths))
        latest_ms = self._due_filter.now_ms + self._due_filter.learn_ahead_ms
        rows: list[Any] = [row for row in in_steps if row.due_ms is not None and row.due_ms <= latest_ms]
        rows.sort(key=attrgetter("due_ms", "pk"))
        for row in rows:
            self._bury(row.note_id, row.deck_id)
        due_now = [row.pk for row in rows if row.due_ms <= self._due_filter.now_ms]
        soon = rows[len(due_now) :]
        if len(soon) > 1 and soon[0] == max(soon, key=lambda row: row.last_answer_ms or 0):
            soon[0], soon[1] = soon[1], soon[0]  # The swap avoids showing the same card twice in a row.
        return due_now, [row.pk for row in soon], any(row.due_ms is None for row in in_steps)

    def first_reviews(self, wanted: int) -> tuple[list[Entry], int]:
        """Return the first `wanted` reviews or more, and the number of further reviews that the limits allow.

        The further reviews are counted without being fetched, because their number does not depend on their
        order. If siblings bury each other, the order does matter, so all reviews are fetched.
        """
        if any(self._buries.values()):
            return self.take("review"), 0
        first, unfetched = self.take("review", enough=wanted), 0
        taken = Counter(entry.deck_id for entry in first)
        for deck_id, due in self._rows.due_reviews(tuple(self.paths)).items():
            path = self.paths[deck_id]
            # Another device may have answered cards between the two queries.
            fitting = min(max(0, due - taken[deck_id]), *(node.reviews_left for node in path))
            unfetched += fitting
            for node in path:
                node.reviews_today += fitting
        return first, unfetched

    def take_further(self, group: str, count: int, taken: list[Entry]) -> list[Entry]:
        """Return the group's first `count` cards that are not among those already taken."""
        known = set(taken)
        found = self.take(group, enough=count + len(known)) if count else []
        return [entry for entry in found if entry not in known][:count]

    def take(self, group: str, enough: int = sys.maxsize) -> list[Entry]:
        """Fetch the group's cards in order, until the limits are reached or `enough` cards are selected."""
        new = group == "new"
        order = self._new_order if new else self._review_order
        taken: list[Entry] = []
        seen: Counter[int] = Counter()
        remaining, tops = self._remaining_limits(new), {path[-1] for path in self.paths.values()}
        size = min(_PAGE, enough, sum(remaining[top] for top in tops) + _EXTRA_ROWS)
        # Each page leaves out the decks that are full, so a huge deck with a small limit is not read whole.
        while open_decks := [pk for pk, path in self.paths.items() if all(map(remaining.get, path))]:
            offset = sum(seen[deck_id] for deck_id in open_decks)
            page = self._rows.first_cards(group, tuple(open_decks), self.preset.pk, order, offset + size)[
                offset:
            ]
            seen.update(entry.deck_id for entry in page)
            taken += self._select_within_limits(page, group, remaining)
            if len(page) < size or len(taken) >= enough:
                break
            remaining = self._remaining_limits(new)
            # The page size grows, so that many large decks need a few queries instead of one each.
            size *= 10
        return taken

    def _remaining_limits(self, new: bool) -> dict[DeckNode, int]:
        nodes = {node for path in self.paths.values() for node in path}
        return {node: node.new_left if new else node.reviews_left for node in nodes}

    def _select_within_limits(
        self, page: list[Entry], group: str, remaining: dict[DeckNode, int]
    ) -> list[Entry]:
        """Return the page's unburied cards that fit the limits, and count them against the limits."""
        admitted, left = [], dict(remaining)
        for entry in page:
            path = self.paths[entry.deck_id]
            if all(map(left.get, path)) and (entry.note_id, group) not in self._buried:
                admitted.append(entry)
                self._bury(entry.note_id, entry.deck_id)
                for node in path:
                    left[node] -= 1
        for node in remaining:
            if group == "new":
                node.new_today += remaining[node] - left[node]
            else:
                node.reviews_today += remaining[node] - left[node]
        return admitted

    def _bury(self, note_id: int, deck_id: int) -> None:
        for group in self._buries[deck_id]:
            self._buried.add((note_id, group))

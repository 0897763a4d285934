"""Chooses the cards that any deck could show today or tomorrow, and lists them in each order in use."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

from django.db.models import QuerySet

from core.models import Card, Preset
from scheduling.card_state.recall_sql import recall_in_sql
from scheduling.learner_settings import LearnerSettings
from scheduling.queue import orders
from scheduling.queue.due import DueFilter, buried_groups
from scheduling.queue.exams_first import ExamCards, reserve_exam_cards
from scheduling.queue.gathering import commonest_preset, queue_within
from scheduling.queue.orders import Entry
from scheduling.queue.tree import DeckNode, chosen_node, deck_tree

MAX_CARDS = 5000
# Each deck gets this many cards beyond its limit, to replace those that the learner buries or suspends.
_SPARE_CARDS = 10
_CARDS_PER_BURYING_NOTE = 3  # Such a note shows one card a day, and the third is a spare.


class OrderOptions(NamedTuple):
    review_order: int
    new_gathering: int
    new_sorting: int

    @classmethod
    def of(cls, preset: Preset) -> Self:
        return cls(preset.review_order, preset.new_gathering, preset.new_sorting)


class CardOrder(NamedTuple):
    """The ids of one day's cards, as one set of options orders them."""

    due_for_exams: list[int]
    due: list[int]
    new_gathered: list[int]
    new_shown: list[int]


@dataclass(frozen=True)
class DaySelection:
    day: int
    nodes: dict[int, DeckNode]  # These have the day's limits, and what has been studied so far.
    orders: dict[OrderOptions, CardOrder]
    new_for_exams: list[int]  # Tomorrow's are those that follow today's.


@dataclass(frozen=True)
class Selection:
    days: tuple[DaySelection, DaySelection]
    card_ids: list[int]  # The cards that will be needed first are first.
    left_out: int  # This many further cards exceed `MAX_CARDS`.


def select_cards(settings: LearnerSettings, deck_id: int | None, now_ms: int) -> Selection:
    """Select for a deck and its subdecks, or for all decks if `deck_id` is None."""
    user = settings.user
    today = DueFilter.of(user, now_ms)
    tomorrow = DueFilter.of(user, user.calendar.start_ms(today.today + 2) - 1)
    selector = _Selector(settings, deck_id, today)
    first = selector.select_day(today, earlier=None)
    second = selector.select_day(tomorrow, earlier=first)

    # The queues of the whole selection come first, and then each deck's cards in turn.
    queues = (
        queue_within(settings, _tree_for(settings, today, None), today, deck_id, MAX_CARDS),
        queue_within(settings, _tree_for(settings, tomorrow, first), tomorrow, deck_id, MAX_CARDS),
    )
    in_steps = today.available(deck__in=selector.deck_ids).filter(due_ms__isnull=False)
    wanted = [
        *in_steps.values_list("pk", flat=True),
        *(pk for queue in queues for pk in queue.card_ids),
        *selector.cards_in_turn(),
    ]
    card_ids = list(dict.fromkeys(wanted))
    return Selection((first, second), card_ids[:MAX_CARDS], max(0, len(card_ids) - MAX_CARDS))


def _tree_for(
    settings: LearnerSettings, due_filter: DueFilter, earlier: DaySelection | None
) -> dict[int, DeckNode]:
    """Return the day's limits plus what is left of the earlier day's, whose cards are still unanswered."""
    nodes = deck_tree(settings, due_filter.today)
    for pk, before in earlier.nodes.items() if earlier else ():
        nodes[pk].new_limit += before.new_left
        nodes[pk].review_limit += before.reviews_left
    return nodes


class _Selector:
    """Whichever deck is studied, its queue takes the first cards of each subdeck, within that one's limit.

    So those first cards are selected for each deck, and the browser applies the limits of the parents.
    """

    def __init__(self, settings: LearnerSettings, deck_id: int | None, today: DueFilter) -> None:
        self._settings = settings
        tree = deck_tree(settings, today.today)
        top = chosen_node(tree, deck_id)
        nodes = list(top.downwards() if top else tree.values())
        self.deck_ids = [node.deck.pk for node in nodes if not node.deck.is_reading]
        presets = [commonest_preset(tree.values()), *(node.deck.preset for node in nodes)]
        self._presets = {OrderOptions.of(preset): preset for preset in presets}
        self._places: dict[int, int] = {}  # This maps each card's id to its earliest place in its deck.

    def select_day(self, due_filter: DueFilter, earlier: DaySelection | None) -> DaySelection:
        settings, day = self._settings, due_filter.today
        nodes, cards = _tree_for(settings, due_filter, earlier), due_filter.available(deck__in=self.deck_ids)
        recall = cache(lambda: recall_in_sql(settings.user, due_filter.now_ms))
        due_cards = cards.filter(due_filter.review | due_filter.day_learning)
        new_cards = cards.filter(due_filter.new)
        review_limits = {pk: nodes[pk].reviews_left for pk in self.deck_ids}
        new_limits = {pk: nodes[pk].new_left for pk in self.deck_ids}

        @cache
        def due_in(review_order: int) -> tuple[ExamCards, list[Entry]]:
            order = orders.review_order(Preset(review_order=review_order), day, recall)
            reviews = self._first_cards(due_cards, order, review_limits, "review")
            return self._exam_cards(due_filter, order, earlier), reviews

        @cache
        def new_in(gathering: int, review_order: int) -> list[Entry]:
            order = orders.new_gathering_order(Preset(new_gathering=gathering), day)
            return self._first_cards(new_cards, order, new_limits, "new", due_in(review_order)[1])

        found = {}
        for options, preset in self._presets.items():
            for_exams, due = due_in(options.review_order)
            new = new_in(options.new_gathering, options.review_order)
            shown = orders.sorted_new(list(dict.fromkeys(for_exams["new"] + new)), preset, day)
            found[options] = CardOrder(
                _ids(for_exams["day_learning"] + for_exams["review"]), _ids(due), _ids(new), _ids(shown)
            )
        return DaySelection(day, deck_tree(settings, day), found, _ids(for_exams["new"]))

    def cards_in_turn(self) -> list[int]:
        return sorted(self._places, key=self._places.__getitem__)

    def _first_cards(
        self,
        cards: QuerySet[Card],
        order: list[Any],
        limits: Mapping[int, int],
        group: str,
        shown_earlier: Iterable[Entry] = (),
    ) -> list[Entry]:
        """Return each deck's first cards. Those that a sibling may bury do not use up the deck's limit."""
        room = {pk: limit + _SPARE_CARDS for pk, limit in limits.items() if limit}
        burying = {pk for pk in room if group in buried_groups(self._settings.decks[pk].preset)}
        cards_of_note = Counter({entry.note_id: 1 for entry in shown_earlier})
        counted: dict[int, int] = defaultdict(int)
        rows = cards.filter(deck__in=list(room)).order_by(*order, "pk").values_list(*Entry._fields)
        taken = []
        for entry in (Entry._make(row) for row in rows if counted[row[1]] < room[row[1]]):
            siblings_before = cards_of_note[entry.note_id] if entry.deck_id in burying else 0
            if siblings_before < _CARDS_PER_BURYING_NOTE:
                taken.append(entry)
                self._places.setdefault(entry.pk, counted[entry.deck_id])
                counted[entry.deck_id] += not siblings_before
                cards_of_note[entry.note_id] += 1
        return taken

    def _exam_cards(self, due_filter: DueFilter, order: list[Any], earlier: DaySelection | None) -> ExamCards:
        nodes, studied = deck_tree(self._settings, due_filter.today), earlier.new_for_exams if earlier else ()
        found = reserve_exam_cards(self._settings, nodes, due_filter, lambda: order, as_if_studied=studied)
        in_decks = set(self.deck_ids)
        for entry in (entry for entries in found.values() for entry in entries if entry.deck_id in in_decks):
            self._places[entry.pk] = -1
        return {group: found.get(group, []) for group in ("day_learning", "review", "new")}


def _ids(entries: Iterable[Entry]) -> list[int]:
    return [entry.pk for entry in entries]

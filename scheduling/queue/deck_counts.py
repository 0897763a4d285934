"""Counts the cards that each deck would show if it were studied now, for the deck list."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import product

from django.db.models import Count, Q, QuerySet

from core.models import Card, Deck
from core.models.lookups import id_in
from scheduling.learner_settings import LearnerSettings
from scheduling.queue.due import Counts, DueFilter, buried_groups
from scheduling.queue.exams_first import ExamCards, reserve_exam_cards
from scheduling.queue.tree import DeckNode, deck_tree
from scheduling.retention.policy import EffectiveRetention

_KINDS = ("learning", "day_learning", "review", "new")  # The queue gathers them in this order.
# This maps a deck's id and one of `_KINDS` to the note id of each such card.
_Notes = dict[tuple[int, str], list[int]]


@dataclass(frozen=True)
class DeckSummary:
    deck: Deck
    depth: int
    has_children: bool
    counts: Counts
    retention: EffectiveRetention


def deck_summaries(settings: LearnerSettings, now_ms: int) -> list[DeckSummary]:
    user, due_filter = settings.user, DueFilter.of(settings.user, now_ms)
    nodes = deck_tree(settings, due_filter.today)
    graded = [node for node in nodes.values() if not node.deck.is_reading]
    has_burying = any(buried_groups(node.deck.preset) for node in graded)
    count = _counts_with_burying if has_burying else _counts_without_burying
    for_exams = reserve_exam_cards(settings, nodes, due_filter)
    cards = due_filter.available().filter(_beside_exam_cards(for_exams, nodes, due_filter))
    waiting = count(nodes, graded, cards, due_filter, parent_limits_apply=user.parent_limits_apply)
    for kind, entries in for_exams.items():
        for node in (above for entry in entries for above in nodes[entry.deck_id].upwards()):
            waiting[node.deck.pk][kind] += 1
    return [
        DeckSummary(
            node.deck,
            depth=len(node.deck.path) - 1,
            has_children=bool(node.children),
            counts=Counts(due["new"], due["learning"] + due["day_learning"], due["review"]),
            retention=settings.policy.of_deck(node.deck),
        )
        for node, due in zip(nodes.values(), waiting.values(), strict=True)
    ]


def _beside_exam_cards(for_exams: ExamCards, nodes: dict[int, DeckNode], due_filter: DueFilter) -> Q:
    """Return the condition that leaves out the exams' cards, and the siblings that these will bury."""
    reserved = [entry for entries in for_exams.values() for entry in entries]
    left_out = id_in("pk", [entry.pk for entry in reserved]) if reserved else Q()
    for kind in for_exams:
        notes = [each.note_id for each in reserved if kind in buried_groups(nodes[each.deck_id].deck.preset)]
        if notes:
            left_out |= id_in("note", notes) & getattr(due_filter, kind)
    return ~left_out


def _counts_without_burying(
    nodes: dict[int, DeckNode],
    graded: list[DeckNode],
    available: QuerySet[Card],
    due_filter: DueFilter,
    *,
    parent_limits_apply: bool,
) -> dict[int, Counter[str]]:
    waiting: dict[int, Counter[str]] = {pk: Counter() for pk in nodes}
    in_graded_decks = available.filter(id_in("deck", [node.deck.pk for node in graded]))
    for kind in _KINDS:
        cards = in_graded_decks.filter(getattr(due_filter, kind))
        for deck_id, count in cards.values_list("deck").annotate(Count("pk")):
            waiting[deck_id][kind] = count
    for pk, node in reversed(nodes.items()):  # Children come before their parents.
        _apply_limits(waiting[pk], node)
        if node.parent:
            waiting[node.parent.deck.pk].update(waiting[pk])
    if parent_limits_apply:
        for pk, node in nodes.items():
            for above in node.upwards():
                _apply_limits(waiting[pk], above)
    return waiting


def _apply_limits(due: Counter[str], node: DeckNode) -> None:
    reviews = 0
    for kind in ("day_learning", "review"):
        due[kind] = min(due[kind], node.reviews_left - reviews)
        reviews += due[kind]
    due["new"] = min(due["new"], node.new_left_after(reviews))


def _counts_with_burying(
    nodes: dict[int, DeckNode],
    graded: list[DeckNode],
    available: QuerySet[Card],
    due_filter: DueFilter,
    *,
    parent_limits_apply: bool,
) -> dict[int, Counter[str]]:
    """Count card by card. This is slower, because it reads the note id of every waiting card."""
    notes: _Notes = defaultdict(list)
    for kind in _KINDS:
        deck_ids = [node.deck.pk for node in graded if kind != "new" or node.new_left]
        cards = available.filter(getattr(due_filter, kind), id_in("deck", deck_ids))
        for deck_id, note_id in cards.values_list("deck", "note"):
            notes[deck_id, kind].append(note_id)
    return {pk: _count_cards(top, notes, None if parent_limits_apply else top) for pk, top in nodes.items()}


def _count_cards(top: DeckNode, notes: _Notes, highest: DeckNode | None) -> Counter[str]:
    """Count cards within the limits of the decks up to `highest`, skipping those that a sibling will bury."""
    counts, buried = Counter[str](), set[tuple[int, str]]()
    new, reviews = Counter[DeckNode](), Counter[DeckNode]()
    for kind, node in product(_KINDS, top.downwards()):
        path, buries = list(node.upwards(highest)), buried_groups(node.deck.preset)
        room, taken = len(waiting := notes.get((node.deck.pk, kind), [])), 0
        if kind == "new":
            room = min(each.new_left_after(reviews[each]) - new[each] for each in path)
        elif kind != "learning":
            room = min(each.reviews_left - reviews[each] for each in path)
        for note_id in waiting:
            if taken >= room:
                break
            if (note_id, kind) not in buried:
                taken += 1
                buried.update((note_id, group) for group in buries)
        counts[kind] += taken
        if kind != "learning":
            (new if kind == "new" else reviews).update(dict.fromkeys(path, taken))
    return counts

"""Implements the card orders that a preset can choose.

Random orders are seeded with the study day, so that every device sees the same queue.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

from django.db.models import BigIntegerField, F, FloatField, Func
from django.db.models.functions import Cast, Greatest

from core.basics.days import Day
from core.models import Preset

_PRIME, _ID_FACTOR, _DAY_FACTOR = 1_000_003, 48_271, 7919
BY_RECALL = (Preset.ReviewOrder.LOWEST_RECALL, Preset.ReviewOrder.HIGHEST_RECALL)


class Entry(NamedTuple):
    pk: int
    deck_id: int
    note_id: int
    ord: int


def shuffled(row_id: int, day: Day) -> int:
    """Return a pseudo-random sort key that stays the same all day."""
    mixed = (row_id * _ID_FACTOR + day * _DAY_FACTOR) % _PRIME
    return mixed * mixed % _PRIME


def shuffled_in_sql(column: str, day: Day) -> Func:
    """Compute `shuffled` in the database. Django builds one template much faster than nested arithmetic."""
    # Django and then the database driver each halve the percent signs.
    mixed = f"((%(expressions)s * {_ID_FACTOR} + {day * _DAY_FACTOR:d}) %%%% {_PRIME})"
    return Func(column, template=f"({mixed} * {mixed} %%%% {_PRIME})", output_field=BigIntegerField())


def review_order(preset: Preset, today: Day, recall: Callable[[], Any]) -> list[Any]:
    order, deck = Preset.ReviewOrder, "deck__folded_name"
    if preset.review_order in BY_RECALL:
        lowest_first = preset.review_order == order.LOWEST_RECALL
        keys = [recall().asc(nulls_first=True) if lowest_first else recall().desc(nulls_last=True)]
    else:
        lateness = Cast(today - F("due_day"), FloatField()) / Greatest("interval_days", 1)
        choices: dict[int, list[Any]] = {
            order.DUE: ["due_day"],
            order.DUE_THEN_DECK: ["due_day", deck],
            order.DECK_THEN_DUE: [deck, "due_day"],
            order.SHORTEST_INTERVAL: ["interval_days"],
            order.LONGEST_INTERVAL: ["-interval_days"],
            order.HARDEST: [F("difficulty").desc(nulls_last=True)],
            order.EASIEST: [F("difficulty").asc(nulls_last=True)],
            order.OLDEST: ["created_ms", "pk"],
            order.NEWEST: ["-created_ms", "-pk"],
            order.MOST_OVERDUE: [lateness.desc()],
        }
        keys = choices.get(preset.review_order, [])
    return [*keys, shuffled_in_sql("pk", today)]


def new_gathering_order(preset: Preset, today: Day) -> list[Any]:
    order, deck, random_notes = Preset.NewGathering, "deck__folded_name", shuffled_in_sql("note_id", today)
    position = F("new_position").asc(nulls_last=True)
    choices: dict[int, list[Any]] = {
        order.POSITION: [position],
        order.POSITION_DESCENDING: [F("new_position").desc(nulls_last=True)],
        order.RANDOM_NOTES: [random_notes],
        order.RANDOM_CARDS: [shuffled_in_sql("pk", today)],
        order.DECK_THEN_RANDOM_NOTES: [deck, random_notes],
    }
    return [*choices.get(preset.new_gathering, [deck, position]), "ord"]


def sorted_new(entries: list[Entry], preset: Preset, today: Day) -> list[Entry]:
    order = Preset.NewSorting
    keys: dict[int, Callable[[Entry], Any]] = {
        order.TEMPLATE: lambda entry: entry.ord,
        order.TEMPLATE_THEN_RANDOM: lambda entry: (entry.ord, shuffled(entry.pk, today)),
        order.RANDOM_NOTES: lambda entry: (shuffled(entry.note_id, today), entry.ord),
        order.RANDOM_CARDS: lambda entry: shuffled(entry.pk, today),
    }
    return sorted(entries, key=keys[preset.new_sorting]) if preset.new_sorting in keys else entries


def mixed(
    mix: int, reviews: list[Entry], others: list[Entry], unfetched: int, done: tuple[int, int] = (0, 0)
) -> list[Entry]:
    """Put `others` before, after or evenly among `reviews`, as `mix` says.

    `unfetched` is the number of further reviews that are not in `reviews`. If there are any, the order is
    correct only up to the last review given. `done` holds the numbers of reviews and other cards already
    studied today, which keeps an even mix stable from one request to the next.
    """
    if mix != Preset.Mix.MIXED or not others:
        return reviews + others if mix == Preset.Mix.AFTER else others + reviews
    placed = [
        ((before + index + 1) / (before + len(entries) + after + 1), entry)
        for entries, before, after in zip((reviews, others), done, (unfetched, 0), strict=True)
        for index, entry in enumerate(entries)
    ]
    return [entry for _, entry in sorted(placed, key=lambda pair: pair[0])]

"""Describes today and tomorrow to a browser: the decks, their limits, and which cards in which order.

`static/js/offline/types.js` documents the format.
"""

import zlib
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Q, Sum

from core.basics.days import Day
from core.change_feed.changes import feed_of
from core.models import Card, ChangeFeed, NoteType, Preset, Review, User
from core.models.lookups import id_in
from core.search.query import literal_term
from core.text.names import distinct_names
from core.vocabulary import NoteKind, Rating
from scheduling.learner_settings import LearnerSettings
from scheduling.offline.selection import DaySelection, OrderOptions, select_cards
from scheduling.queue.due import buried_groups
from scheduling.queue.gathering import commonest_preset
from scheduling.queue.tree import DeckNode

FORMAT = 1  # Raise this when a browser's stored plan or cards no longer suit the scripts.


def plan_revision(user: User, now_ms: int) -> str:
    """Return a text that changes whenever the plan may have."""
    feed = feed_of(user)
    return f"{FORMAT}.{feed.uuid.hex}.{feed.revision}.{user.calendar.day_of(now_ms)}"


def day_plan(user: User, deck_id: int | None, now_ms: int) -> dict[str, Any]:
    # The revision is read first, so that a write during this request is fetched the next time.
    revision, feed, settings = plan_revision(user, now_ms), feed_of(user), LearnerSettings(user)
    selection = select_cards(settings, deck_id, now_ms)
    today = selection.days[0]
    order_numbers = {options: number for number, options in enumerate(today.orders)}

    def queue_options(preset: Preset) -> dict[str, Any]:
        return {
            # A deck outside the selection may have an order that is not listed. It has no cards to order.
            "order": order_numbers.get(OrderOptions.of(preset), 0),
            "new_mix": Preset.Mix(preset.new_mix).name.lower(),
            "day_learning_mix": Preset.Mix(preset.day_learning_mix).name.lower(),
        }

    return {
        "format": FORMAT,
        "revision": revision,
        "username": user.username,
        "two_buttons": user.two_buttons,
        "learn_ahead_ms": user.learn_ahead_minutes * 60_000,
        "parent_limits_apply": user.parent_limits_apply,
        "new_counts_as_review": not user.new_ignores_review_limit,
        "all_decks": queue_options(commonest_preset(today.nodes.values())),
        "decks": [_deck(node) | queue_options(node.deck.preset) for node in today.nodes.values()],
        "days": [_day(user, day, set(selection.card_ids)) for day in selection.days],
        "new_for_exams": [pk for day in selection.days for pk in day.new_for_exams],
        "cards": _card_stamps(settings, feed, today.day, selection.card_ids),
        "left_out": selection.left_out,
        "note_types": _plain_note_types(user),
    }


def _deck(node: DeckNode) -> dict[str, Any]:
    return {
        "id": node.deck.pk,
        "name": node.deck.name,
        "search": literal_term("deck", node.deck.name),
        "parent": node.parent and node.parent.deck.pk,
        "is_reading": node.deck.is_reading,
        "buries": sorted(buried_groups(node.deck.preset)),
    }


def _day(user: User, selected: DaySelection, card_ids: set[int]) -> dict[str, Any]:
    def kept(ids: Iterable[int]) -> list[int]:
        return [pk for pk in ids if pk in card_ids]

    answers = Review.objects.owned_by(user).answers().filter(study_day=selected.day)
    totals = answers.values("card__deck").annotate(
        answers=Count("pk"), passed=Count("pk", filter=Q(rating__gt=Rating.AGAIN)), ms=Sum("duration_ms")
    )
    return {
        "day": selected.day,
        "ends_ms": user.calendar.start_ms(selected.day + 1),
        "limits": {pk: _limits(node) for pk, node in selected.nodes.items()},
        "totals": {row.pop("card__deck") or 0: row for row in map(dict, totals)},
        "orders": [
            {name: kept(ids) for name, ids in order._asdict().items()} for order in selected.orders.values()
        ],
        "new_limit_for_exams": len(selected.new_for_exams),
    }


def _limits(node: DeckNode) -> dict[str, int]:
    names = ("new_limit", "review_limit", "raised_new_limit", "raised_review_limit")
    return {name: getattr(node, name) for name in (*names, "new_today", "reviews_today")}


def _card_stamps(
    settings: LearnerSettings, feed: ChangeFeed, today: Day, card_ids: list[int]
) -> list[dict[str, Any]]:
    """Give each card a stamp that changes with the revision of anything that its record is made from."""
    plans = [plan.pk for plan in settings.plans_on(today)]
    shared = (feed.uuid, feed.settings_revision, feed.weights_revision, today, plans)
    of_deck = {
        pk: zlib.crc32(
            repr((shared, deck.revision, deck.preset.revision, settings.policy.of_deck(deck).value)).encode()
        )
        for pk, deck in settings.decks.items()
    }
    rows = Card.objects.filter(id_in("pk", card_ids)).values_list(
        "pk", "deck", "version", "revision", "note__revision", "note__note_type__revision"
    )
    found = {
        pk: {"id": pk, "version": version, "stamp": f"{of_deck.get(deck_id, 0):x}.{max(revisions)}"}
        for pk, deck_id, version, *revisions in rows
        if deck_id is not None  # The card may have been deleted during this request.
    }
    return [found[pk] for pk in card_ids if pk in found]


def _plain_note_types(user: User) -> list[dict[str, Any]]:
    """Return the note types whose notes can be typed as plain text."""
    types = NoteType.objects.owned_by(user).filter(replaced_by=None).exclude(kind=NoteKind.OCCLUSION)
    by_use = list(types.only("name", "fields", "kind").alias(uses=Count("notes")).order_by("-uses", "pk"))
    return [
        {"id": each.pk, "name": name, "fields": each.field_names, "is_cloze": each.kind == NoteKind.CLOZE}
        for each, name in zip(by_use, distinct_names([each.name for each in by_use]), strict=True)
    ]

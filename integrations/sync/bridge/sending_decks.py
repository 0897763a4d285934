"""Writes our decks to the mirror, with the daily counts of the answers that were given here."""

from collections import Counter

from collection.formats.anki.decks import DAILY_COUNTERS
from collection.formats.anki.metadata import Json
from core.models import Deck
from core.text.plain import fold
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.deck_values import our_deck, their_deck, values_of
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.metadata import is_filtered, unique_name
from scheduling.queue.tree import studied_by_deck

# Under this key a deck says how many of our answers its counters include: [day, new cards, reviews]. So if a
# device's version of the deck replaces the mirror's, the bridge can tell what to add again.
_COUNTED_KEY = "srswebCounted"
_Counts = Counter[tuple[str, ...]]


def send_decks(bridge: Bridge) -> None:
    links, store = bridge.links(Kind.DECK), bridge.store
    live = {pk: deck for pk, deck in sorted(bridge.decks.items()) if deck.deleted_ms is None}
    before = store.all(Kind.DECK)
    for link in links.loaded():
        if link.row_id not in live:
            bridge.send_deletion(Kind.DECK, link.row_id)
    # No deck of ours stands for these, for example because they are filtered decks.
    linked_ids = {link.anki_id for link in links.loaded() if link.row_id in live}
    others = {
        fold(value["name"]): value for pk, value in store.all(Kind.DECK).items() if pk not in linked_ids
    }
    new_today, reviews_today = _answers_given_here(bridge)
    for deck in live.values():
        if (namesake := others.get(deck.folded_name)) and not (
            links.of_row(deck.pk) or is_filtered(namesake)
        ):
            links.add(others.pop(deck.folded_name)["id"], deck.pk)
        value = _updated(bridge, deck, others)
        counts = new_today[deck.folded_path], reviews_today[deck.folded_path]
        store.update(Kind.DECK, value["id"], _with_counts(value, bridge.today - bridge.day_zero, *counts))
    _move_filtered_decks(bridge, before)


def _updated(bridge: Bridge, deck: Deck, other_names: dict[str, Json]) -> Json:
    link = bridge.link_for_sending(Kind.DECK, deck.pk, bridge.now_ms)
    ours = our_deck(bridge, deck) | {"name": unique_name(deck.name, other_names)}
    if (value := bridge.store.get(Kind.DECK, link.anki_id)) is None:
        merging.forget_base(link)
        value = bridge.earlier_value(Kind.DECK, link) or ours | {"id": link.anki_id}
    keys = merging.keys_to_send(
        link, values_of(ours), values_of(their_deck(value)), ["desiredRetention", "conf"]
    )
    value = value | {key: ours[key] for key in keys}
    merging.record_sending(
        link, values_of(ours), values_of(their_deck(value)), value["mod"], bridge.mirror.sync_number
    )
    return dict(value)


def _answers_given_here(bridge: Bridge) -> tuple[_Counts, _Counts]:
    """Count today's new cards and reviews for the path of each deck, with those of its subdecks."""
    new_today, reviews_today = _Counts(), _Counts()
    for deck_id, new, reviews in studied_by_deck(bridge.user.pk, bridge.today).filter(key__isnull=False):
        path = bridge.decks[deck_id].folded_path if deck_id else ()
        for depth in range(1, len(path) + 1):
            new_today[path[:depth]] += new
            reviews_today[path[:depth]] += reviews
    return new_today, reviews_today


def _with_counts(deck: Json, day: int, new: int, reviews: int) -> Json:
    match deck.get(_COUNTED_KEY):
        case [counted_day, int(counted_new), int(counted_reviews)] if counted_day == day:
            added = {"newToday": new - counted_new, "revToday": reviews - counted_reviews}
        case _:
            added = {"newToday": new, "revToday": reviews}
    if not any(added.values()) or deck["newToday"][0] > day or day < 0:
        return deck
    counters = {
        key: [day, deck[key][1] * (deck[key][0] == day) + added.get(key, 0)] for key in DAILY_COUNTERS
    }
    return deck | counters | {_COUNTED_KEY: [day, new, reviews]}


def _move_filtered_decks(bridge: Bridge, before: dict[int, Json]) -> None:
    """Let each filtered deck follow its renamed parent. If the parent is gone, it moves to the top."""
    after = bridge.store.all(Kind.DECK)
    new_names = {fold(value["name"]): pk in after and after[pk]["name"] for pk, value in before.items()}
    names = {fold(value["name"]) for value in after.values()}
    for pk, value in after.items():
        parent, _, own_name = value["name"].rpartition("::")
        if is_filtered(value) and parent and fold(parent) not in names:
            new_parent = new_names.get(fold(parent))
            name = unique_name(f"{new_parent}::{own_name}" if new_parent else own_name, names)
            names.add(fold(name))
            bridge.store.put(Kind.DECK, pk, value | {"name": name})

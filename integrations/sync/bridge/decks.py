"""Writes the decks that a device has sent to our tables. Filtered decks stay in the mirror alone."""

from dataclasses import replace

from collection.editing.decks import rename_decks_in_templates
from collection.formats.anki.decks import DEFAULT_ID, read_deck
from collection.formats.records import DeckRecord
from core.basics.errors import InvalidInput
from core.collection_rules.decks import DEFAULT, MAX_NAME_LENGTH, clean_deck_name, ensure_deck
from core.jobs.queueing import start_job
from core.models import Card, Deck
from core.text.plain import fold
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.deck_values import our_deck, their_deck, values_of
from integrations.sync.bridge.presets import preset_for
from integrations.sync.mirror.steps import Arrival
from integrations.sync.mirror.store import live_entries
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.metadata import is_filtered, unique_name
from scheduling.card_state.memory_columns import parameters_in_force

_COLUMNS = {
    "desc": "description",
    "newLimit": "new_per_day",
    "reviewLimit": "reviews_per_day",
    "desiredRetention": "desired_retention",
    "srswebMode": "mode",
}


def read_decks(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    bridge.repeat_missed_deletions(Kind.DECK, ids, arrival)
    links, values = bridge.links(Kind.DECK), bridge.store.all(Kind.DECK)
    by_name = {deck.folded_name: deck for deck in bridge.decks.values() if deck.deleted_ms is None}
    read, new_names = [], {}
    for value in (values[pk] for pk in ids if pk in values and not is_filtered(values[pk])):
        record = _record_of(value)
        link = links.of_anki_id(value["id"])
        deck = bridge.decks.get(link.row_id) if link else None
        if link and deck and deck.deleted_ms is not None and link.since is not None:
            continue  # It was deleted here, and its grave is about to be sent.
        if not (link and deck and deck.deleted_ms is None):
            namesake = by_name.get(fold(record.name))
            if namesake and not bridge.is_in_mirror(Kind.DECK, namesake.pk):
                deck = namesake
            elif value["id"] == DEFAULT_ID:
                continue  # Every collection has this deck, so `deck_for` makes it only when a card needs it.
            else:
                deck = _new_deck(bridge, record, value["id"], arrival)
            link = links.add(value["id"], deck.pk)
            link.mod = -1  # Whatever the device has sent is newer.
        theirs = values_of(their_deck(value))
        found = merging.differences(link, values_of(our_deck(bridge, deck)), theirs, value["mod"], arrival)
        taken = merging.keys_to_take(found)
        _take_options(bridge, deck, record, taken, arrival)
        if "name" in taken and deck.name != record.name:
            new_names[deck] = record.name
        read.append((link, deck, theirs, value["mod"], taken))
    _rename(bridge, new_names)
    for link, deck, theirs, mod, taken in read:
        merging.record_reading(
            link, values_of(our_deck(bridge, deck)), theirs, mod, taken, arrival.sync_number
        )
    bridge.read_decks_again()


def deck_for(bridge: Bridge, anki_id: int, arrival: Arrival) -> Deck:
    """Return our deck for a card. If it was deleted here or never made, a deck of its name is made."""
    link = bridge.links(Kind.DECK).of_anki_id(anki_id)
    if link and (deck := bridge.decks.get(link.row_id)) and deck.deleted_ms is None:
        return deck
    value = bridge.store.last_value(Kind.DECK, anki_id)
    name = _record_of(value).name if value and not is_filtered(value) else DEFAULT
    deck = ensure_deck(bridge.writer, name)
    if deck.pk not in bridge.decks:
        bridge.read_decks_again()
        read_decks(bridge, [anki_id], arrival)
    return bridge.decks[deck.pk]


def remove_decks(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    """Delete the decks that the device has deleted.

    One that still has cards or subdecks here is sent again.
    """
    links = filter(None, map(bridge.links(Kind.DECK).of_anki_id, ids))
    deleted_ids = {link.row_id for link in links if bridge.was_deleted(Kind.DECK, link, arrival)}
    live = [deck for deck in bridge.decks.values() if deck.deleted_ms is None]
    kept = [d for d in live if d.pk not in deleted_ids or Card.objects.live().filter(deck=d).exists()]
    needed = {deck.folded_path[:depth] for deck in kept for depth in range(1, len(deck.path) + 1)}
    bridge.delete(arrival, [deck for deck in live if deck.folded_path not in needed], 0)


def add_missing_parents(bridge: Bridge) -> None:
    """A device may have renamed the parent of a subdeck that it did not know."""
    decks = list(Deck.objects.owned_by(bridge.user).live())
    paths = {deck.folded_path for deck in decks}
    for deck in decks:
        if len(deck.path) > 1 and deck.folded_path[:-1] not in paths:
            ensure_deck(bridge.writer, deck.name)


def release_cards_of_filtered_decks(bridge: Bridge, ids: list[int]) -> None:
    """Have the cards sent home that another device has put into a filtered deck which is now deleted."""
    links = bridge.links(Kind.CARD)
    for pk in ids:
        if bridge.store.get(Kind.DECK, pk) is None and is_filtered(
            bridge.store.last_value(Kind.DECK, pk) or {}
        ):
            inside = live_entries(bridge.mirror, Kind.CARD).filter(data__contains=f",{pk},")
            links.load_anki_ids(card_ids := list(inside.values_list("anki_id", flat=True)))
            bridge.send_again(Card, [link.row_id for link in map(links.of_anki_id, card_ids) if link])


def _record_of(value: dict[str, object]) -> DeckRecord:
    record = read_deck(value)
    try:
        name = clean_deck_name(record.name[: MAX_NAME_LENGTH - 10])
    except InvalidInput:
        name = "Unnamed"
    if record.mode == Deck.Mode.READING:  # Its limits are 0 on devices only because they cannot show it.
        record = replace(record, new_per_day=None, reviews_per_day=None)
    return replace(record, name=name)


def _new_deck(bridge: Bridge, record: DeckRecord, anki_id: int, arrival: Arrival) -> Deck:
    """The deck gets its name later, because another deck may have to give that name up first."""
    preset, name = (
        preset_for(bridge, record.preset_id or DEFAULT_ID, arrival),
        _temporary_name(f"new {anki_id}"),
    )
    return bridge.writer.create(
        Deck(owner=bridge.user, name=name, folded_name=name, preset=preset, mode=record.mode)
    )


def _take_options(bridge: Bridge, deck: Deck, record: DeckRecord, taken: set[str], arrival: Arrival) -> None:
    columns = {column: getattr(record, column) for key, column in _COLUMNS.items() if key in taken}
    if "conf" in taken:
        columns["preset"] = preset_for(bridge, record.preset_id or DEFAULT_ID, arrival)
    model_before = deck.mode, parameters_in_force(bridge.user, deck.preset)
    changed = {column: value for column, value in columns.items() if getattr(deck, column) != value}
    bridge.writer.assign(deck, **changed, **({"imported_by": None} if deck.imported_by_id else {}))
    if model_before != (deck.mode, parameters_in_force(bridge.user, deck.preset)):
        start_job(bridge.user, "replay")


def _rename(bridge: Bridge, new_names: dict[Deck, str]) -> None:
    """Rename the decks all at once, since they may swap names."""
    if not new_names:
        return
    writer, renamed = bridge.writer, {}
    for deck in new_names:
        writer.update(Deck.objects.filter(pk=deck.pk), folded_name=_temporary_name(str(deck.pk)))
    taken = set(Deck.objects.owned_by(bridge.user).live().values_list("folded_name", flat=True))
    for deck, wanted in new_names.items():
        renamed[deck.folded_name] = name = unique_name(wanted, taken)
        writer.assign(deck, name=name, folded_name=fold(name))
        taken.add(deck.folded_name)
    rename_decks_in_templates(writer, renamed)


def _temporary_name(label: str) -> str:
    return f"\x1f{label}"  # No real name has this character.

"""Brings a deck of either side into one form, so that the two can be compared."""

from collection.formats.anki.decks import DEFAULT_ID, read_deck, write_deck
from collection.formats.anki.metadata import Json
from collection.formats.records import DeckRecord
from core.models import Deck
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Values, shortened
from integrations.sync.wire.kinds import Kind

_KEYS = ("name", "desc", "conf", "newLimit", "reviewLimit", "desiredRetention", "srswebMode")


def our_deck(bridge: Bridge, deck: Deck) -> Json:
    """A reading deck has both limits at 0, because a device could only show it as a graded deck."""
    preset = bridge.links(Kind.PRESET).of_row(deck.preset_id)
    retention = deck.desired_retention and bridge.learner.policy.of_deck(deck).value
    limits = (0, 0) if deck.is_reading else (deck.new_per_day, deck.reviews_per_day)
    preset_id = preset.anki_id if preset else DEFAULT_ID
    return write_deck(
        DeckRecord(deck.name, preset_id, deck.description, retention, *limits, str(deck.mode)), 0, 0
    )


def their_deck(value: Json) -> Json:
    return write_deck(read_deck(value), 0, 0)


def values_of(deck: Json) -> Values:
    return {key: shortened(deck[key]) for key in _KEYS}

from enum import IntEnum


class Kind(IntEnum):
    """The kinds of object in an Anki collection. The values are stored in the database."""

    SETTINGS = 0  # Anki calls them `conf`. There is one such object, with the id `SETTINGS_ID`.
    NOTE_TYPE = 1
    PRESET = 2
    DECK = 3
    NOTE = 4
    CARD = 5
    TAG = 6
    REVIEW = 7


SETTINGS_ID = 0
METADATA_KINDS = (Kind.NOTE_TYPE, Kind.PRESET, Kind.DECK)
GRAVE_LISTS = {"cards": Kind.CARD, "decks": Kind.DECK, "notes": Kind.NOTE}

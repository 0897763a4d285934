"""Limits on what a request may unpack to. docs/limits.md lists them."""

from collection.formats.limits import MB

LOGIN_BYTES = 4096
CALL_BYTES = 50 * MB
ROUND_BYTES = 100 * MB
ROUND_OBJECTS = (
    300_000  # Log rows do not count. A round is written in one transaction, which others wait for.
)
COLLECTION_BYTES = 500 * MB
METADATA_OBJECTS = 10_000  # This counts note types, presets and decks together.
MEDIA_FILE_BYTES = 100 * MB  # Anki's apps sync no larger file.
MEDIA_ZIP_BYTES = MEDIA_FILE_BYTES + 5 * MB
MEDIA_ZIP_FILES = 25

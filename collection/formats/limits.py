"""Size limits for imported files.

They are far above what real collections need, and docs/limits.md lists them.
"""

from collection.formats.records import BadFile

MB, GB = 2**20, 2**30

PACKAGE_ENTRIES = 500_000
PACKAGE_INDEX_BYTES = 64 * MB
DATABASE_BYTES = 4 * GB
MEDIA_FILE_BYTES = 2 * GB
MEDIA_BYTES = 50 * GB
MEDIA_NAME_LENGTH = 255
NOTE_BYTES = 10 * MB
TEXT_BYTES = 256 * MB
WORKBOOK_BYTES = 512 * MB
TABLE_ROWS = 3_000_000
TABLE_COLUMNS = 200
HIGHLIGHTS = 100_000
HIGHLIGHTS_BYTES = 64 * MB
MARKDOWN_FILES = 50_000
MARKDOWN_FILE_BYTES = 5 * MB
MARKDOWN_BYTES = 100 * MB
MARKDOWN_NOTES = 100_000
CARD_TEXT_LENGTH = 50_000  # This limits one highlight, or one card in Markdown.


def max_media_bytes(package_bytes: int) -> int:
    """Return how large the unpacked media of a package may be.

    Real media barely compresses, so a package that unpacks to fifty times its size is treated as a ZIP bomb.
    """
    return min(MEDIA_BYTES, 256 * MB + 50 * package_bytes)


def check_size(what: str, size: int, limit: int) -> None:
    if size > limit:
        shown = f"{limit / GB:.3g} GB" if limit >= GB else f"{limit / MB:.0f} MB"
        raise BadFile(f"{what} is larger than the limit of {shown}.")


def check_count(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise BadFile(f"The file has more {what} than the limit of {limit:,}.")

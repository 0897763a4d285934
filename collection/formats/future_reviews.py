"""Reports reviews that are dated in the future, as a device with a wrong clock records them."""

from collections.abc import Iterable, Iterator

from collection.formats.records import CardRecord, NoteRecord, Source
from core.basics.days import CLOCK_SKEW_MS, to_datetime
from core.text.plain import plain_line

_CAUSE = "Reviews dated in the future and kept with that date (a clock may have been wrong)"
_NAME_LENGTH = 40


def warn_of_future_reviews(source: Source, now_ms: int) -> None:
    """Make the source add a warning for each such review while its notes and histories are read."""

    def check(card: CardRecord, first_field: str = "") -> None:
        for review in reversed(card.reviews):
            if review.at_ms <= now_ms + CLOCK_SKEW_MS:
                break
            name = plain_line(first_field)[:_NAME_LENGTH] or f"card {card.source_id}"
            source.warnings.count(_CAUSE, f"{name} on {to_datetime(review.at_ms).date()}")

    def notes(records: Iterable[NoteRecord]) -> Iterator[NoteRecord]:
        for note in records:
            for card in note.cards:
                check(card, note.fields[0])
            yield note

    def histories(records: Iterable[CardRecord]) -> Iterator[CardRecord]:
        for card in records:
            check(card)
            yield card

    source.notes, source.histories = notes(source.notes), histories(source.histories)

"""Reads review logs, either in the CSV format of the FSRS tools or as a dump of Anki's `revlog` table."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from collection.formats.anki.revlog import FILTERED, LEARNING, RELEARNING, RevlogRow, read_history
from collection.formats.records import BadFile, CardRecord, ReviewRecord, Source
from collection.formats.tables.log_cells import LogRow
from collection.formats.tables.table import HEADER_SEARCH_ROWS, Row, Table, column_key, describe
from collection.formats.warnings import Warnings
from core.basics.days import StudyCalendar
from core.vocabulary import Phase, Rating, ReviewKind

FSRS_COLUMNS = (
    "card_id",
    "review_time",
    "review_rating",
    "review_state",
    "review_duration",
    "note_id",
    "deck_id",
)
_REVLOG_COLUMNS = ("id", "cid", "usn", "ease", "ivl", "lastIvl", "factor", "time", "type")
# The key is `LogLayout.is_revlog`.
_REQUIRED_COLUMNS = {False: FSRS_COLUMNS[:3], True: ("id", "cid", "ease", "factor", "type")}
_COLUMN_ALIASES = {"rating": "review_rating", "reviewdatetime": "review_time", "state": "review_state"}
# Logs that were made from Anki's give this state to a review in a filtered deck.
FILTERED_STATE = 4


@dataclass(frozen=True)
class LogLayout:
    is_revlog: bool
    columns: dict[str, int]
    first_row: int


def find_log_layout(table: Table) -> LogLayout | None:
    """Return the log's format, columns and first data row, or None if the table is not a review log."""
    for index, row in enumerate(islice(table.rows(), HEADER_SEARCH_ROWS)):
        cells = [cell.strip() for cell in row.cells]
        # A `revlog` dump without a header has nine integers in each row, starting with a 13-digit timestamp.
        if len(cells) == 9 and len(cells[0]) == 13 and all(cell.lstrip("-").isdecimal() for cell in cells):
            return LogLayout(True, {name: position for position, name in enumerate(_REVLOG_COLUMNS)}, index)
        for is_revlog, names in ((False, FSRS_COLUMNS), (True, _REVLOG_COLUMNS)):
            by_key = {column_key(name): name for name in names} | ({} if is_revlog else _COLUMN_ALIASES)
            columns = {
                by_key[key]: position for position, key in enumerate(map(column_key, cells)) if key in by_key
            }
            missing = [name for name in _REQUIRED_COLUMNS[is_revlog] if name not in columns]
            if len(missing) == 1:
                raise BadFile(f"This looks like a review log, but it has no column “{missing[0]}”.")
            if not missing:
                return LogLayout(is_revlog, columns, index + 1)
    return None


def log_rows(table: Table, layout: LogLayout, calendar: StudyCalendar) -> Iterator[LogRow]:
    for index, row in enumerate(table.rows()):
        if index < layout.first_row - 1 and row.cells:
            table.warnings.count("Lines above the table, left out", describe(row))
        elif index >= layout.first_row and row.cells:
            if _is_not_a_review(row, is_first=index == layout.first_row):
                table.warnings.count("Rows of units or totals, left out", describe(row))
            else:
                yield LogRow(row, layout.columns, calendar, table.warnings)


def _is_not_a_review(row: Row, *, is_first: bool) -> bool:
    no_digits = (
        not any(character.isdigit() for cell in row.cells for character in cell) if is_first else False
    )
    return no_digits or row.cells[0].strip(" :").lower() in ("total", "totals", "sum")


def read_log(table: Table, layout: LogLayout, calendar: StudyCalendar, three_button: bool | None) -> Source:
    rows, warnings = log_rows(table, layout, calendar), table.warnings
    cards = (
        _revlog_cards(rows, three_button, warnings)
        if layout.is_revlog
        else _fsrs_cards(rows, calendar, warnings)
    )
    if not (cards := [card for card in cards if card.reviews]):
        raise BadFile("The log has column names but no reviews.")
    return Source(histories=cards, row_count=sum(1 + len(card.reviews) for card in cards), warnings=warnings)


def looks_three_button(step_buttons: Counter[int]) -> bool:
    """Guess from the button counts whether learning steps had three buttons instead of four.

    With four buttons, the most common passing button is 3. With three buttons it is 2, and button 4 never
    occurs.
    """
    return not step_buttons[4] and step_buttons[2] > step_buttons[3] and step_buttons.total() >= 10


def step_buttons(rows: Iterable[RevlogRow]) -> Counter[int]:
    return Counter(row.ease for row in rows if row.type in (LEARNING, RELEARNING))


def revlog_row(row: LogRow) -> RevlogRow:
    ivl, last_ivl, time = (row.optional_number(name) for name in ("ivl", "lastIvl", "time"))
    return RevlogRow(
        row.timestamp_ms("id"),
        row.number("ease", 0, 4),
        ivl,
        last_ivl,
        row.number("factor"),
        time,
        row.number("type", 0, 5),
    )


def _revlog_cards(rows: Iterable[LogRow], three_button: bool | None, warnings: Warnings) -> list[CardRecord]:
    by_card: dict[int, dict[int, RevlogRow]] = defaultdict(dict)
    for row in rows:
        entry, card_rows = revlog_row(row), by_card[row.number("cid")]
        if card_rows.setdefault(entry.id, entry) is not entry:
            warnings.count("Rows that repeat an earlier one, left out", f"line {row.line}")
    entries = [entry for card_rows in by_card.values() for entry in card_rows.values()]
    check_rating_scale("ease", {entry.ease for entry in entries if entry.type < FILTERED and entry.time})
    buttons = step_buttons(entries)
    if three_button and buttons[4]:
        raise BadFile(
            f"New cards cannot have had three buttons, because {buttons[4]:,} of their rows have button 4."
        )
    if three_button is None and (three_button := looks_three_button(buttons)):
        warnings.add(
            "New cards were read as having three buttons (Again, Good, Easy), because their rows "
            "have mostly button 2 and never button 4. If they had four, "
            "choose that instead (--no-three-button)."
        )
    return [
        CardRecord(
            card_id,
            read_history(sorted(card_rows.values()), three_button=bool(three_button), warnings=warnings),
        )
        for card_id, card_rows in by_card.items()
    ]


def _fsrs_cards(rows: Iterable[LogRow], calendar: StudyCalendar, warnings: Warnings) -> list[CardRecord]:
    cards: dict[int, CardRecord] = {}
    for row in rows:
        if (card := cards.get(card_id := row.identifier("card_id"))) is None:
            note_id, deck_id = (
                row.identifier(name) if row.has(name) else None for name in ("note_id", "deck_id")
            )
            card = cards[card_id] = CardRecord(card_id, source_note_id=note_id, source_deck_id=deck_id)
        rating = row.choice("review_rating", Rating, Rating.EASY)
        card.reviews.append(
            ReviewRecord(
                row.timestamp_ms("review_time"),
                ReviewKind.ANSWER if rating else ReviewKind.SET_DUE,  # A rating of 0 marks a manual change.
                rating or None,
                min(max(row.optional_number("review_duration"), 0), 2**31 - 1),
                _phase(row),
            )
        )
    _check_ratings([review for card in cards.values() for review in card.reviews], warnings)
    for card in cards.values():
        card.reviews = _with_phases(_with_unique_timestamps(card.reviews, warnings), calendar)
    return list(cards.values())


def _phase(row: LogRow) -> Phase | None:
    if not row.has("review_state"):
        return None
    state = row.choice("review_state", Phase, FILTERED_STATE)
    return Phase.REVIEW if state == FILTERED_STATE else Phase(state)


def _check_ratings(reviews: list[ReviewRecord], warnings: Warnings) -> None:
    # A manual change takes no time. In a log without durations, any row may be an answer.
    possible_answers = [review for review in reviews if review.duration_ms] or reviews
    if not any(review.rating == Rating.EASY for review in reviews):
        check_rating_scale("review_rating", {review.rating or 0 for review in possible_answers})
    if manual := sum(review.rating is None for review in reviews):
        warnings.count("Rows rated 0, read as manual changes and not as answers", times=manual)


def check_rating_scale(column: str, ratings: set[int]) -> None:
    """Refuse answers that seem to be rated from 0 to 3, whose lapses would be read as manual changes."""
    if 0 in ratings and Rating.EASY not in ratings:
        raise BadFile(
            f"The ratings in {column} seem to go from 0 to 3, but they must go from 1 (Again) to 4 (Easy). "
            "If 0 means Again, add 1 to each. If 0 marks a manual change, remove those rows."
        )


def _with_unique_timestamps(reviews: list[ReviewRecord], warnings: Warnings) -> list[ReviewRecord]:
    """Drop duplicate reviews, sort the rest by time, and move reviews with equal timestamps 1 ms apart."""
    unique = list(dict.fromkeys(reviews))
    if len(unique) < len(reviews):
        warnings.count("Rows that repeat an earlier one, left out", times=len(reviews) - len(unique))
    ordered: list[ReviewRecord] = []
    for review in sorted(unique, key=lambda review: review.at_ms):
        collides = ordered and review.at_ms <= ordered[-1].at_ms
        ordered.append(review._replace(at_ms=ordered[-1].at_ms + 1) if collides else review)
    return ordered


def _with_phases(reviews: list[ReviewRecord], calendar: StudyCalendar) -> list[ReviewRecord]:
    """Fill in the phase that the card had before each answer.

    Some logs have no state column, and others have no separate state for new cards.
    """
    result, last = [], None
    for review in reviews:
        phase = review.phase_before
        if review.kind != ReviewKind.ANSWER:
            result.append(review._replace(phase_before=None))
            continue
        if last is None:
            phase = phase if phase in (Phase.REVIEW, Phase.RELEARNING) else Phase.NEW
        elif phase is None and calendar.day_of(review.at_ms) > calendar.day_of(last.at_ms):
            phase = Phase.REVIEW
        elif phase is None:
            phase = Phase.LEARNING if last.phase_before in (Phase.NEW, Phase.LEARNING) else Phase.RELEARNING
        result.append(last := review if phase == review.phase_before else review._replace(phase_before=phase))
    return result

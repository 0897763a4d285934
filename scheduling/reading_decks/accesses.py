"""Records accesses. An access is the event that a learner opened a reading card."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

from core.basics.days import CLOCK_SKEW_MS
from core.basics.errors import InvalidInput
from core.models import Card, Deck, Review, User
from core.vocabulary import ReviewKind
from core.writes.writer import Writer, writing
from scheduling.card_state import reading_state
from scheduling.card_state.reading_timeline import Access, state_after
from scheduling.reading_decks.rule import site_rule


class AccessReport(NamedTuple):
    card: int
    key: UUID
    at_ms: int | None = None
    # An access from the Fading page counts towards that page's daily number of cards.
    from_fading: bool = False


def record_accesses(user: User, reports: Sequence[AccessReport], *, now_ms: int) -> None:
    """Save all of the accesses in one transaction. A report whose key is already stored is ignored."""
    with writing(user) as writer:
        known = Review.objects.owned_by(user).filter(key__in=[each.key for each in reports])
        known_keys = set(known.values_list("key", flat=True))
        fresh = list({each.key: each for each in reversed(reports) if each.key not in known_keys}.values())
        cards = (
            Card.objects.owned_by(user).live().select_related("deck").in_bulk({each.card for each in fresh})
        )
        for report in fresh:
            _check(report, cards.get(report.card), now_ms)
        initial = site_rule().initial_stability
        placed = _with_unique_times(
            [each._replace(at_ms=now_ms if each.at_ms is None else min(each.at_ms, now_ms)) for each in fresh]
        )
        writer.add_reviews(
            [
                {
                    "owner_id": user.pk,
                    "card_id": report.card,
                    "kind": ReviewKind.ACCESS,
                    "key": report.key,
                    "at_ms": at_ms,
                    "study_day": writer.user.calendar.day_of(at_ms),
                    "duration_ms": 0,
                    "initial_stability": initial,
                    "from_fading": report.from_fading,
                }
                for at_ms, report in placed
            ]
        )
        accesses = defaultdict(list)
        for at_ms, report in placed:
            accesses[report.card].append(Access(at_ms, initial))
        _update_reading_states(writer, cards, accesses)


def _check(report: AccessReport, card: Card | None, now_ms: int) -> None:
    if card is None:
        raise Card.DoesNotExist
    if card.live_deck.mode != Deck.Mode.READING:
        raise InvalidInput("accesses", f"Card {card.pk} is not in a reading deck.")
    if report.at_ms is not None and report.at_ms > now_ms + CLOCK_SKEW_MS:
        raise InvalidInput("accesses", f"The time `at` of card {card.pk} is in the future.")


def _with_unique_times(reports: list[AccessReport]) -> list[tuple[int, AccessReport]]:
    """Return each report with its time, oldest first.

    A time is advanced by milliseconds until no other review of the same card has it.
    """
    wanted = sorted((each.at_ms or 0, each) for each in reports)
    rows = Review.objects.filter(
        card__in={each.card for each in reports}, at_ms__gte=wanted[0][0] if wanted else 0
    )
    taken, placed = set(rows.values_list("card", "at_ms")), []
    for at_ms, report in wanted:
        while (report.card, at_ms) in taken:
            at_ms += 1
        taken.add((report.card, at_ms))
        placed.append((at_ms, report))
    return sorted(placed)


def _update_reading_states(writer: Writer, cards: dict[int, Card], accesses: dict[int, list[Access]]) -> None:
    """Update the reading state of each card for its new accesses.

    If the accesses are later than the card's last access and last downscale, they are applied to the stored
    state. Otherwise the card's whole history is replayed.
    """
    cycles, updated = reading_state.cycles_of(writer.user), {}
    for pk, own in accesses.items():
        before = reading_state.reading_state_of(cards[pk])
        if before and own[0].at_ms > max(before.accessed_ms, before.downscaled_ms):
            updated[pk] = state_after(before, own, cycles)
    reading_state.save_reading_states(writer, updated)
    reading_state.replay_reading_cards(writer, [pk for pk in accesses if pk not in updated])

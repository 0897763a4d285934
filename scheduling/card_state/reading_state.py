"""Reads and stores the state of reading cards.

The time of a reading card's last access is stored in the `last_answer_ms` column.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from core.models import Card, Review, User
from core.vocabulary import ReviewKind
from core.writes.writer import Writer
from scheduling.card_state.reading_timeline import Access, Cycle, ReadingState, state_after
from scheduling.memory.models.implicit import Rule
from scheduling.models import DownscaleCycle


def reading_state_of(card: Card) -> ReadingState | None:
    """Return the card's reading state, or None if the card is graded or has never been opened."""
    if card.stability is None or card.last_answer_ms is None or card.difficulty is not None:
        return None
    return ReadingState(card.stability, card.last_answer_ms, card.downscaled_ms)


def cycles_of(user: User) -> list[Cycle]:
    return [
        Cycle(*row)
        for row in DownscaleCycle.objects.owned_by(user).order_by("at_ms").values_list(*Cycle._fields)
    ]


def accesses_of(card_ids: Iterable[int]) -> dict[int, list[Access]]:
    """Return each card's accesses since its last reset, oldest first."""
    rows = Review.objects.not_undone().filter(
        card__in=card_ids, kind__in=[ReviewKind.ACCESS, ReviewKind.RESET]
    )
    accesses: dict[int, list[Access]] = defaultdict(list)
    for card_id, kind, at_ms, initial in rows.order_by("card", "at_ms").values_list(
        "card", "kind", "at_ms", "initial_stability"
    ):
        if kind == ReviewKind.RESET:
            accesses[card_id].clear()
        else:
            accesses[card_id].append(Access(at_ms, initial or Rule().initial_stability))
    return accesses


def save_reading_states(writer: Writer, states: Mapping[int, ReadingState | None]) -> None:
    day_of = writer.user.calendar.day_of
    writer.save_values(
        Card,
        ("stability", "last_answer_ms", "downscaled_ms", "last_answer_day", "difficulty", "model_state"),
        [
            (*((*each, day_of(each.accessed_ms)) if each else (None, None, 0, None)), None, None, pk)
            for pk, each in states.items()
        ],
    )


def replay_reading_cards(writer: Writer, card_ids: list[int]) -> None:
    if card_ids:
        accesses, cycles = accesses_of(card_ids), cycles_of(writer.user)
        save_reading_states(writer, {pk: state_after(None, accesses[pk], cycles) for pk in card_ids})

"""Strengths in the database. A reading card's last access takes the place of a last answer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from core.models import Card, Review, User
from core.vocabulary import ReviewKind
from core.writes.chunks import update_rows
from scheduling.card_state.reading_strength import Access, Cycle, Strength, strength_after
from scheduling.memory.models.implicit import Rule
from scheduling.models import DownscaleCycle


def strength_of(card: Card) -> Strength | None:
    if card.stability is None or card.last_answer_ms is None or card.difficulty is not None:
        return None
    return Strength(card.stability, card.last_answer_ms, card.downscaled_ms)


def cycles_of(user: User) -> list[Cycle]:
    return [
        Cycle(*row)
        for row in DownscaleCycle.objects.owned_by(user).order_by("at_ms").values_list(*Cycle._fields)
    ]


def accesses_of(card_ids: Iterable[int]) -> dict[int, list[Access]]:
    """Since each card's last reset."""
    rows = Review.objects.not_undone().filter(
        card__in=card_ids, kind__in=[ReviewKind.ACCESS, ReviewKind.RESET]
    )
    accesses: dict[int, list[Access]] = defaultdict(list)
    for card_id, kind, at_ms, details in rows.order_by("card", "at_ms").values_list(
        "card", "kind", "at_ms", "before"
    ):
        if kind == ReviewKind.RESET:
            accesses[card_id].clear()
        else:
            accesses[card_id].append(
                Access(at_ms, details["initial"] if details else Rule().initial_stability)
            )
    return accesses


def save_strengths(user: User, strengths: Mapping[int, Strength | None]) -> None:
    day_of = user.calendar.day_of
    update_rows(
        Card,
        ("stability", "last_answer_ms", "downscaled_ms", "last_answer_day", "difficulty", "model_state"),
        (
            (*((*each, day_of(each.accessed_ms)) if each else (None, None, 0, None)), None, None, pk)
            for pk, each in strengths.items()
        ),
    )


def replay_reading_cards(user: User, card_ids: list[int]) -> None:
    """Needs the user's lock."""
    if card_ids:
        accesses, cycles = accesses_of(card_ids), cycles_of(user)
        save_strengths(user, {pk: strength_after(None, accesses[pk], cycles) for pk in card_ids})

"""Strengths in the database. A reading card's last access takes the place of a last answer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from core.models import Card, Review, User
from core.vocabulary import ReviewKind
from core.writes.writer import Writer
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
    for card_id, kind, at_ms, initial in rows.order_by("card", "at_ms").values_list(
        "card", "kind", "at_ms", "initial_stability"
    ):
        if kind == ReviewKind.RESET:
            accesses[card_id].clear()
        else:
            accesses[card_id].append(Access(at_ms, initial or Rule().initial_stability))
    return accesses


def save_strengths(writer: Writer, strengths: Mapping[int, Strength | None]) -> None:
    day_of = writer.user.calendar.day_of
    writer.save_values(
        Card,
        ("stability", "last_answer_ms", "downscaled_ms", "last_answer_day", "difficulty", "model_state"),
        [
            (*((*each, day_of(each.accessed_ms)) if each else (None, None, 0, None)), None, None, pk)
            for pk, each in strengths.items()
        ],
    )


def replay_reading_cards(writer: Writer, card_ids: list[int]) -> None:
    if card_ids:
        accesses, cycles = accesses_of(card_ids), cycles_of(writer.user)
        save_strengths(writer, {pk: strength_after(None, accesses[pk], cycles) for pk in card_ids})

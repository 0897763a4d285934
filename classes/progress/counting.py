"""Counts pupils' progress on the cards of a share, with the same four queries for any number of pupils."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple

import numpy as np
from django.db.models import BigIntegerField, Count, Q, Sum
from django.db.models.functions import Cast, Coalesce

from classes.models import Copy, StoredProgress
from core.basics.days import DAY_MS, Day
from core.models import Card, Preset, Review
from core.models.lookups import id_in
from core.vocabulary import Phase, Rating, ReviewKind
from scheduling.card_state.memory_columns import parameters_in_force, scheduler_of
from scheduling.card_state.recall_sql import recall_under

RECENT_DAYS = 28
_STUDYING = (ReviewKind.ANSWER, ReviewKind.PRACTICE, ReviewKind.ACCESS)


@dataclass(slots=True)
class DeckFigures:
    """Figures about the cards that a pupil has studied in one deck, without its subdecks."""

    seen: int = 0
    overdue: int = 0
    known: float = 0  # This is the sum of the cards' recall now.
    known_if_stopped: float = 0  # This is the sum on the day of the exam, without any further review.
    # The reviews before the exam would add this much to it.
    gain_from_reviews: float = 0


class StudyDay(NamedTuple):
    day: Day
    answers: int  # Practice and reading count too.
    new_cards: int
    seconds: int


class Figures(NamedTuple):
    answers: int = 0
    first_day: Day | None = None
    last_day: Day | None = None
    recent: Sequence[StudyDay] = ()
    decks: Mapping[int, DeckFigures] = {}

    @classmethod
    def of(cls, progress: StoredProgress) -> "Figures":
        answers, first_day, last_day, recent, decks = progress.figures
        by_origin = {origin: DeckFigures(*numbers) for origin, *numbers in decks}
        return cls(answers, first_day, last_day, [StudyDay(*day) for day in recent], by_origin)


def recall_if_reviewed(goal: float) -> float:
    """On the day of an exam, cards that got their reviews lie between its goal and certainty."""
    return (goal + 1) / 2


def answers_by_card(progress: Iterable[StoredProgress]) -> Any:
    """Return a row for each pupil and card: the shared card, its answers, and how many were Again."""
    return np.frombuffer(b"".join(each.answers_by_card for each in progress), "<i8").reshape(-1, 3)


def count_progress(copies: Sequence[Copy], now_ms: int) -> list[StoredProgress]:
    """Return an unsaved row for each copy. The caller sets its `basis`."""
    if not copies:
        return []
    ids = [copy.pk for copy in copies]
    reviews = Review.objects.not_undone().filter(id_in("card__class_links__copy", ids), kind__in=_STUDYING)
    by_card, by_day = defaultdict(list), defaultdict(list)
    is_answer = Q(kind=ReviewKind.ANSWER)
    for copy_id, *row in reviews.values_list(
        "card__class_links__copy", "card__class_links__shared_card"
    ).annotate(
        answers=Count("pk", filter=is_answer),
        forgotten=Count("pk", filter=is_answer & Q(rating=Rating.AGAIN)),
    ):
        by_card[copy_id].append(row)
    for copy_id, day, count, new, duration_ms in reviews.values_list(
        "card__class_links__copy", "study_day"
    ).annotate(
        count=Count("pk"),
        new=Count("pk", filter=is_answer & Q(phase_before=Phase.NEW)),
        ms=Sum("duration_ms"),
    ):
        by_day[copy_id].append(StudyDay(day, count, new, duration_ms // 1000))
    decks, rows = _deck_figures(copies, now_ms), []
    for copy in copies:
        days, today = sorted(by_day[copy.pk]), copy.pupil.calendar.day_of(now_ms)
        figures = [
            sum(answers for _, answers, _ in by_card[copy.pk]),
            days[0].day if days else None,
            days[-1].day if days else None,
            [each for each in days if each.day > today - RECENT_DAYS],
            [[origin, *astuple(each)] for origin, each in decks[copy.pk].items()],
        ]
        packed = np.array(by_card[copy.pk], "<i8").tobytes()
        rows.append(
            StoredProgress(copy_id=copy.pk, counted_ms=now_ms, figures=figures, answers_by_card=packed)
        )
    return rows


def _deck_figures(copies: Sequence[Copy], now_ms: int) -> dict[int, dict[int, DeckFigures]]:
    presets = Preset.objects.filter(id_in("owner", [copy.pupil_id for copy in copies]))
    schedulers = {
        preset.pk: scheduler_of(parameters_in_force(preset.owner, preset))
        for preset in presets.select_related(
            "owner__active_parameters", "pinned_parameters", "imported_parameters"
        )
    }
    exam_ms = Coalesce(
        Cast("class_links__copy__share__exam_day", BigIntegerField()) * DAY_MS + DAY_MS // 2,
        now_ms,
        output_field=BigIntegerField(),
    )
    cards = Card.objects.live().filter(
        id_in("class_links__copy", [copy.pk for copy in copies]),
        ~Q(phase=Phase.NEW) | Q(stability__isnull=False),
        class_links__is_withdrawn=False,
    )
    rows = cards.values_list(
        "class_links__copy",
        "class_links__deck_origin",
        "suspended",
        Coalesce("due_day", "last_answer_day"),
        "phase",
        recall_under(schedulers, now_ms),
        recall_under(schedulers, exam_ms),
    )
    facts = {
        copy.pk: (copy.pupil.calendar.day_of(now_ms), copy.share.exam_day or 0, copy.share.exam_goal)
        for copy in copies
    }
    found: dict[int, dict[int, DeckFigures]] = defaultdict(lambda: defaultdict(DeckFigures))
    for copy_id, origin, is_suspended, due_day, phase, recall, recall_at_exam in rows:
        (today, exam_day, goal), deck = facts[copy_id], found[copy_id][origin]
        deck.seen += 1
        deck.known += recall or 0
        deck.known_if_stopped += recall_at_exam or 0
        if not is_suspended and phase != Phase.NEW:
            deck.overdue += due_day is not None and due_day < today
            # Besides the reviews that are due, a plan gives one to each card that would miss the goal.
            if exam_day and ((recall_at_exam or 0) < goal or (due_day or 0) < exam_day):
                deck.gain_from_reviews += max(0, recall_if_reviewed(goal) - (recall_at_exam or 0))
    return found

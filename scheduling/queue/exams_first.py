"""Picks today's cards for exams. They come before other cards, and no daily limit holds them back."""

from collections.abc import Callable, Sequence
from typing import Any

from django.db.models import QuerySet

from core.basics.days import Day
from core.models import Card, Preset, Review
from core.vocabulary import Phase
from scheduling.card_state.exam_cards import Exam, exams_among
from scheduling.intervals.plan_adjustment import holidays_in, new_per_day_for_exam
from scheduling.learner_settings import LearnerSettings
from scheduling.models import StudyPlan
from scheduling.queue.due import DueFilter, buried_groups
from scheduling.queue.orders import Entry, new_gathering_order
from scheduling.queue.tree import DeckNode

# This has the cards for each of "day_learning", "review" and "new". It is empty if there is no exam.
ExamCards = dict[str, list[Entry]]
_ROWS_PER_NEW_CARD = 10  # More new cards are read than needed, because some would be buried by a sibling.


def reserve_exam_cards(
    settings: LearnerSettings,
    nodes: dict[int, DeckNode],
    due_filter: DueFilter,
    review_order: Callable[[], Sequence[Any]] = tuple,
    *,
    as_if_studied: Sequence[int] = (),
) -> ExamCards:
    """Return today's exam cards in all decks, and count them against the limits of `nodes`.

    `as_if_studied` has the ids of new cards to leave out, for a caller that asks about a later day.
    """
    plans = settings.plans_on(due_filter.today)
    is_away = any(due_filter.today in days for days in holidays_in(plans))
    if is_away or not (exams := exams_among(plans, settings)):
        return {}
    picker = _Picker(nodes)
    for group in ("day_learning", "review"):
        for exam in exams:
            due = due_filter.available().filter(exam.condition(), getattr(due_filter, group))
            picker.pick(group, due.order_by(*review_order(), "pk"))
    for exam in exams:
        new = due_filter.available().filter(exam.condition(), due_filter.new).exclude(pk__in=as_if_studied)
        for_earlier_exams = sum(exam.covers(entry.pk, entry.deck_id) for entry in picker.picked["new"])
        if (wanted := _new_cards_left_today(exam, new.count(), plans, due_filter) - for_earlier_exams) > 0:
            preset = settings.decks[exam.plan.deck_id].preset if exam.plan.deck_id else Preset()
            in_order = new.order_by(*new_gathering_order(preset, due_filter.today), "pk")
            picker.pick("new", in_order[: _ROWS_PER_NEW_CARD * (wanted + for_earlier_exams)], wanted)
    return picker.picked


def _new_cards_studied(exam: Exam, today: Day) -> int:
    answers = Review.objects.owned_by(exam.plan.owner_id).answers()
    return answers.filter(exam.condition("card__"), study_day=today, phase_before=Phase.NEW).count()


def _new_cards_left_today(exam: Exam, unseen: int, plans: Sequence[StudyPlan], due_filter: DueFilter) -> int:
    """The plan's number of new cards a day rises if the learner has missed days or added cards."""
    if not unseen:
        return 0
    studied = _new_cards_studied(exam, due_filter.today)
    needed = new_per_day_for_exam(unseen + studied, exam.plan, plans, due_filter.today)
    return max(exam.plan.new_per_day, needed) - studied


class _Picker:
    def __init__(self, nodes: dict[int, DeckNode]) -> None:
        self.picked: ExamCards = {"day_learning": [], "review": [], "new": []}
        self._nodes = nodes
        self._buried: set[tuple[int, str]] = set()

    def pick(self, group: str, cards: QuerySet[Card], at_most: int | None = None) -> None:
        """Pick cards that no other exam has taken, and that no picked sibling would bury."""
        known, count = set(self.picked[group]), 0
        for entry in map(Entry._make, cards.values_list(*Entry._fields)):
            if count == at_most:
                break
            if entry in known or (entry.note_id, group) in self._buried:
                continue
            self.picked[group].append(entry)
            count += 1
            own = self._nodes[entry.deck_id]
            self._buried.update((entry.note_id, each) for each in buried_groups(own.deck.preset))
            for node in own.upwards():
                node.new_today += group == "new"
                node.reviews_today += group != "new"

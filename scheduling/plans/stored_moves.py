"""Finds the moves by which the plans in force have given cards their present due dates."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import OuterRef, Subquery

from core.models import Review
from core.models.lookups import id_in
from scheduling.actions.due_date_moves import Move
from scheduling.actions.manual_reviews import logged_review_ids
from scheduling.models import StudyPlan


class StoredMove(NamedTuple):
    review_id: int
    plan_id: int
    before: Move  # The due day and interval that the card had before this move.


def stored_moves(plans: Sequence[StudyPlan]) -> dict[int, list[StoredMove]]:
    """Return each card's moves by these plans, oldest first, that came after all its other reviews."""
    plan_of = {pk: plan.pk for plan in plans for pk in logged_review_ids(plan.change)}
    history = Review.objects.affecting_schedule().not_in_the_future()
    later = history.filter(card=OuterRef("card"), at_ms__gt=OuterRef("at_ms")).order_by("at_ms")
    rows = history.filter(id_in("pk", list(plan_of))).annotate(next_id=Subquery(later.values("pk")[:1]))
    found: dict[int, list[StoredMove]] = defaultdict(list)
    for pk, card_id, next_id, due_day, answer_day, interval_days in rows.order_by("-at_ms").values_list(
        "pk", "card", "next_id", "due_day_before", "card__last_answer_day", "interval_days_before"
    ):
        moves = found[card_id]
        if next_id == (moves[0].review_id if moves else None):
            # As in `CardGroup`, a card in a learning step counts as due on the day of its last answer.
            moves.insert(0, StoredMove(pk, plan_of[pk], Move(due_day or answer_day or 0, interval_days or 0)))
    return {card_id: moves for card_id, moves in found.items() if moves}

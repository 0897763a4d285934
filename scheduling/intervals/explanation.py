"""Says in words why a card in review has its due date."""

from core.basics.days import to_datetime
from core.models import Card, Review, User
from core.text.plain import counted, percent
from core.vocabulary import Phase, ReviewKind
from scheduling.card_state.memory_columns import memory_state_of, parameters_in_force, scheduler_for
from scheduling.intervals.fuzz import fuzz_range, whole_days
from scheduling.memory.maths import pick
from scheduling.memory.scheduler import MemoryState, Scheduler


def why_this_interval(user: User, card: Card, retention: float) -> list[str]:
    """Return the sentences, or none for a card that has no interval from a model."""
    state, preset = memory_state_of(card), card.live_deck.preset
    if state is None or card.phase != Phase.REVIEW or card.due_day is None or card.live_deck.is_reading:
        return []
    scheduler = scheduler_for(user, preset)
    ideal, given = scheduler.days_until(state, retention), card.due_day - state.day
    sentences = [
        f"We expect your chance of remembering this card to fall to your target of {percent(retention)} "
        f"about {_days(ideal)} after the last answer."
    ]
    if whole_days(scheduler.fitted_days_until(state, retention)) > whole_days(ideal):
        sentences.append(_why_limited(scheduler, state))
    if given != max(1, whole_days(ideal)):
        reason = _why_different(user, card, retention, ideal, given)
        sentences.append(f"The card is due after {_days(given)}, because {reason}.")
    return sentences


def _why_limited(scheduler: Scheduler, state: MemoryState) -> str:
    card = scheduler.completed(state).evidence
    gap = scheduler.evidence and card and pick(scheduler.evidence.passed_gaps, card.stage)
    if not gap:
        evidence = "your history has too few reviews of such cards to show that a longer gap is safe"
    elif card and not card.supported_days:
        evidence = "you forgot this card on the day of its last answer"
    else:
        evidence = f"your history shows only gaps of up to {_days(gap)} to be safe for such cards"
    return (
        f"Your tuned model would allow a longer gap, but {evidence}. "
        "So the card waits about as long as it would in Anki."
    )


def _why_different(user: User, card: Card, retention: float, ideal: float, given: int) -> str:
    kinds = (ReviewKind.ANSWER, ReviewKind.SET_DUE, ReviewKind.RESCHEDULE)
    last: Review | None = card.reviews.not_undone().filter(kind__in=kinds).order_by("at_ms").last()
    longest = card.live_deck.preset.max_interval_days
    if last is None or last.key is None:
        return "that date came from Anki or with an import"
    if last.kind == ReviewKind.SET_DUE:
        return "you set that date by hand"
    if given in fuzz_range(ideal, 1, longest):
        if ideal > longest:
            return f"the deck’s options allow at most {_days(longest)}"
        return "intervals vary a little to spread your reviews over the days"
    if last.kind == ReviewKind.RESCHEDULE:
        return "a plan or a rescheduling moved it"
    if last.desired_retention != retention:
        return f"your target was {percent(last.desired_retention or 0)} at that answer"
    parameters = parameters_in_force(user, card.live_deck.preset)
    if parameters and parameters.created_at > to_datetime(last.at_ms):
        return "your model has changed since that answer"
    return (
        "its button showed that interval. A button can differ from your target because it cannot know how "
        "long you will take, because of your plans, or because it must be longer than the button before it"
    )


def _days(days: float) -> str:
    return counted(max(1, whole_days(days)), "day")

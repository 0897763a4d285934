"""Predicts recall at the present moment with the `context-live` model, which never sets due dates."""

from collections.abc import Sequence

from core.basics.days import DAY_MS
from core.models import Card, User
from scheduling.card_state.memory_columns import memory_state_of
from scheduling.card_state.replaying import schedulers_by_preset
from scheduling.context_model_stats.store import RecordStore
from scheduling.context_model_stats.updating import is_covered_by_records
from scheduling.memory.context import formulas
from scheduling.memory.maths import sigmoid

# A break is suggested when recent lapses exceed the expected number by at least `_EXTRA_LAPSES` and by at
# least `_DEVIATIONS` standard deviations.
_EXTRA_LAPSES, _DEVIATIONS = 4, 3


def live_recalls(user: User, cards: Sequence[Card], now_ms: int) -> list[float | None]:
    """Return each card's recall probability now, or None for a card without a memory state.

    The scheduler's own prediction is used for cards that have no context record or were answered today.
    """
    store, schedulers, today = RecordStore.of(user), schedulers_by_preset(user), user.calendar.day_of(now_ms)
    if store:
        store.read(cards)

    def recall(card: Card) -> float | None:
        scheduler, state = schedulers[card.live_deck.preset_id], memory_state_of(card)
        if state is None:
            return None
        if not (
            store
            and state.elapsed_days(today)
            and is_covered_by_records(store, card, scheduler, state, card.phase)
        ):
            return float(scheduler.recall(state, state.exact_elapsed_days(now_ms)))
        context, moment = store.context(card), scheduler.moment_shown(state, now_ms, today)
        return float(
            sigmoid(formulas.live_log_odds(context, moment, formulas.live_features(context, moment)))
        )

    return [recall(card) for card in cards]


def break_may_help(store: RecordStore | None, now_ms: int) -> bool:
    """Return whether the learner has recently forgotten many more cards than the model expected."""
    if store is None:
        return False
    extra_lapses, variance = formulas.excess_lapses(store.learner, now_ms / DAY_MS)
    return bool(extra_lapses >= max(_EXTRA_LAPSES, _DEVIATIONS * variance**0.5))

"""What `context-live` says about this very moment. It never sets a due date."""

from collections.abc import Sequence

from core.days import DAY_MS
from core.models import Card, User
from scheduling.context.following import is_followed, moment_of
from scheduling.context.store import Store
from scheduling.memory.context import scene as formulas
from scheduling.memory.maths import sigmoid
from scheduling.replaying import schedulers_by_preset
from scheduling.traces import trace_of

# A break is suggested after this many lapses more than expected, if that is also this many deviations.
_EXTRA_LAPSES, _DEVIATIONS = 4, 3


def live_recalls(user: User, cards: Sequence[Card], now_ms: int) -> list[float | None]:
    """Where the context models have nothing to add, it is the scheduler's own."""
    store, schedulers, today = Store.of(user), schedulers_by_preset(user), user.calendar.day_of(now_ms)
    if store:
        store.read(cards)

    def recall(card: Card) -> float | None:
        scheduler, trace = schedulers[card.home.preset_id], trace_of(card)
        if trace is None:
            return None
        if not (
            store and trace.days_before(today) and is_followed(store, card, scheduler, trace, card.phase)
        ):
            return float(scheduler.recall(trace, trace.exact_days_before(now_ms)))
        scene, moment = store.scene(card), moment_of(scheduler, trace, now_ms, today)
        return float(sigmoid(formulas.live_log_odds(scene, moment, formulas.live_features(scene, moment))))

    return [recall(card) for card in cards]


def break_may_help(user: User, now_ms: int) -> bool:
    if (store := Store.of(user)) is None:
        return False
    extra_lapses, variance = formulas.shortfall(store.learner, now_ms / DAY_MS)
    return bool(extra_lapses >= max(_EXTRA_LAPSES, _DEVIATIONS * variance**0.5))

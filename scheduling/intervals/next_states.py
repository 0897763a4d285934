"""The four outcomes that a card is shown with. They travel signed, so that a button's label holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

from django.core import signing

from core.domain.days import Day
from core.models import Card, User
from core.vocabulary import Phase, Rating, SchedulerName
from scheduling.card_state.columns import memory_state_of, scheduler_for
from scheduling.context_records.store import RecordStore
from scheduling.context_records.updating import is_followed, moment_of, predicted_correction
from scheduling.fitting.parameter_sets import model_in_use
from scheduling.intervals.due_counts import Loads, due_after, loads_on
from scheduling.intervals.load_balancing import BALANCED_DAYS, LoadBalancer
from scheduling.intervals.plan_adjustment import PlanAdjustment, plans_in_force
from scheduling.intervals.transitions import Outcome, Rules, outcomes
from scheduling.memory.scheduler import MemoryState, Scheduler
from scheduling.retention.policy import policy_of


@dataclass(frozen=True)
class NextStates:
    desired_retention: float
    outcomes: dict[Rating, Outcome]


class _Draft(NamedTuple):
    """All that an offer needs but the choice of days."""

    retention: float
    scheduler: Scheduler
    states: dict[Rating, MemoryState]
    outcomes: Callable[..., dict[Rating, Outcome]]  # Takes `choose`.


class NextStatesCalculator:
    """Makes offers for some cards, with the same few queries however many they are."""

    def __init__(self, user: User, cards: Sequence[Card], at_ms: int, today: Day) -> None:
        self._user, self._at_ms, self._today, self._policy = user, at_ms, today, policy_of(user)
        self._plans = plans_in_force(user, today)
        self._store = RecordStore.of(user) if model_in_use(user) == SchedulerName.CONTEXT else None
        if self._store:
            self._store.read(cards)
        self._drafts = {card.pk: self._draft(card) for card in cards}
        self._loads: Loads = defaultdict(Counter)
        if user.balances_load and (intervals := self._intervals_to_balance()):
            presets = {card.live_deck.preset_id for card in cards}
            self._loads = loads_on({today + each for each in intervals}, presets, at_ms)
        self._siblings: dict[int | None, list[tuple[int, Day]]] = defaultdict(list)
        for note_id, pk, day in due_after({card.note_id or 0 for card in cards}, today):
            self._siblings[note_id].append((pk, day or 0))

    def offer(self, card: Card) -> NextStates:
        preset, draft = card.live_deck.preset, self._drafts[card.pk]
        balancer = LoadBalancer(
            self._today,
            preset.easy_days,
            load=self._loads[preset.pk] if self._user.balances_load else None,
            sibling_days=[day for pk, day in self._siblings[card.note_id] if pk != card.pk],
        )
        draw = Random(f"{card.pk}:{card.reps}").random()  # The same again after an undo.
        choose = partial(balancer.choose, draw=draw)
        found = draft.outcomes(choose=choose)
        if self._plans:
            adjustment = PlanAdjustment(self._plans, card.live_deck, draft.scheduler, self._today, choose)
            found = adjustment.adjusted(found, draft.states)
        return NextStates(draft.retention, found)

    def _draft(self, card: Card) -> _Draft:
        preset, retention = card.live_deck.preset, self._policy.of_deck(card.live_deck).value
        scheduler = scheduler_for(self._user, preset)
        rules = Rules(
            learn_steps_s=preset.learn_steps_s,
            relearn_steps_s=preset.relearn_steps_s,
            max_interval_days=preset.max_interval_days,
            counts_whole_days=scheduler.counts_whole_days,
        )
        states = {rating: self._after(card, scheduler, rating) for rating in Rating}
        by_model = {rating: scheduler.days_until(state, retention) for rating, state in states.items()}
        return _Draft(retention, scheduler, states, partial(outcomes, card.schedule, by_model, rules))

    def _intervals_to_balance(self) -> set[int]:
        """Counting the cards of every day would take the longer, the larger the collection."""
        if self._plans:
            return set(range(1, BALANCED_DAYS + 1))  # A plan may move a card to any day.
        intervals: set[int] = set()
        for draft in self._drafts.values():
            earliest, latest = draft.outcomes(choose=min), draft.outcomes(choose=max)
            for first, last in zip(earliest.values(), latest.values(), strict=True):
                if first.delay_s is None:
                    intervals.update(range(first.interval_days, min(last.interval_days, BALANCED_DAYS) + 1))
        return intervals

    def _after(self, card: Card, scheduler: Scheduler, rating: Rating) -> MemoryState:
        before, store, when = memory_state_of(card), self._store, (self._at_ms, self._today)
        after = scheduler.after(before, rating, *when)
        if store and is_followed(store, card, scheduler, before, card.phase):
            return after._replace(
                correction=predicted_correction(store, card, moment_of(scheduler, before, *when), rating)
            )
        return after


def sign_next_states(offer: NextStates, card: Card) -> str:
    return _signer(card).sign_object([offer.desired_retention, *offer.outcomes.values()])


def read_next_states(signed: str, card: Card) -> NextStates | None:
    """None unless it was made for this card in its present state, to which an undo may have returned it."""
    try:
        retention, *rows = _signer(card).unsign_object(signed)
    except signing.BadSignature:
        return None
    return NextStates(
        retention,
        {rating: Outcome(Phase(row[0]), *row[1:]) for rating, row in zip(Rating, rows, strict=True)},
    )


def _signer(card: Card) -> signing.Signer:
    return signing.Signer(salt=f"offer:{card.pk}:{card.phase:d}:{card.reps}:{card.last_answer_ms}")

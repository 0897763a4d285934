"""The four outcomes that a card is shown with. They travel signed, so that a button's label holds."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

from django.core import signing

from core.days import Day
from core.models import Card, User
from core.vocabulary import Phase, Rating, SchedulerName
from scheduling.balancing import BALANCED_DAYS, Outlook
from scheduling.context.following import foreseen_tilt, is_followed, moment_of
from scheduling.context.store import Store
from scheduling.loads import Loads, due_after, loads_on
from scheduling.memory.trace import Scheduler, Trace
from scheduling.optimizing.sets import model_in_use
from scheduling.planning.steering import Steering, plans_in_force
from scheduling.retention.policy import policy_of
from scheduling.traces import scheduler_for, trace_of
from scheduling.transitions import Outcome, Rules, outcomes


@dataclass(frozen=True)
class Offer:
    desired_retention: float
    outcomes: dict[Rating, Outcome]


class _Draft(NamedTuple):
    """All that an offer needs but the choice of days."""

    retention: float
    scheduler: Scheduler
    traces: dict[Rating, Trace]
    outcomes: Callable[..., dict[Rating, Outcome]]  # Takes `choose`.


class OfferMaker:
    """Makes offers for some cards, with the same few queries however many they are."""

    def __init__(self, user: User, cards: Sequence[Card], at_ms: int, today: Day) -> None:
        self._user, self._at_ms, self._today, self._policy = user, at_ms, today, policy_of(user)
        self._plans = plans_in_force(user, today)
        self._store = Store.of(user) if model_in_use(user) == SchedulerName.CONTEXT else None
        if self._store:
            self._store.read(cards)
        self._drafts = {card.pk: self._draft(card) for card in cards}
        self._loads: Loads = defaultdict(Counter)
        if user.balances_load and (intervals := self._intervals_to_balance()):
            presets = {card.home.preset_id for card in cards}
            self._loads = loads_on({today + each for each in intervals}, presets, at_ms)
        self._siblings: dict[int | None, list[tuple[int, Day]]] = defaultdict(list)
        for note_id, pk, day in due_after({card.note_id or 0 for card in cards}, today):
            self._siblings[note_id].append((pk, day or 0))

    def offer(self, card: Card) -> Offer:
        preset, draft = card.home.preset, self._drafts[card.pk]
        outlook = Outlook(
            self._today,
            preset.easy_days,
            load=self._loads[preset.pk] if self._user.balances_load else None,
            sibling_days=[day for pk, day in self._siblings[card.note_id] if pk != card.pk],
        )
        draw = Random(f"{card.pk}:{card.reps}").random()  # The same again after an undo.
        choose = partial(outlook.choose, draw=draw)
        found = draft.outcomes(choose=choose)
        if self._plans:
            steering = Steering(self._plans, card.home, draft.scheduler, self._today, choose)
            found = steering.steered(found, draft.traces)
        return Offer(draft.retention, found)

    def _draft(self, card: Card) -> _Draft:
        preset, retention = card.home.preset, self._policy.of_deck(card.home).value
        scheduler = scheduler_for(self._user, preset)
        rules = Rules(
            learn_steps_s=preset.learn_steps_s,
            relearn_steps_s=preset.relearn_steps_s,
            max_interval_days=preset.max_interval_days,
            counts_whole_days=scheduler.counts_whole_days,
        )
        traces = {rating: self._after(card, scheduler, rating) for rating in Rating}
        by_model = {rating: scheduler.days_until(trace, retention) for rating, trace in traces.items()}
        return _Draft(retention, scheduler, traces, partial(outcomes, card.schedule, by_model, rules))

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

    def _after(self, card: Card, scheduler: Scheduler, rating: Rating) -> Trace:
        before, store, when = trace_of(card), self._store, (self._at_ms, self._today)
        after = scheduler.after(before, rating, *when)
        if store and is_followed(store, card, scheduler, before, card.phase):
            return after._replace(
                tilt=foreseen_tilt(store, card, moment_of(scheduler, before, *when), rating)
            )
        return after


def sign_offer(offer: Offer, card: Card) -> str:
    return _signer(card).sign_object([offer.desired_retention, *offer.outcomes.values()])


def read_offer(signed: str, card: Card) -> Offer | None:
    """None unless it was made for this card in its present state, to which an undo may have returned it."""
    try:
        retention, *rows = _signer(card).unsign_object(signed)
    except signing.BadSignature:
        return None
    return Offer(
        retention,
        {rating: Outcome(Phase(row[0]), *row[1:]) for rating, row in zip(Rating, rows, strict=True)},
    )


def _signer(card: Card) -> signing.Signer:
    return signing.Signer(salt=f"offer:{card.pk}:{card.phase:d}:{card.reps}:{card.last_answer_ms}")

"""The four outcomes that a card is shown with. They travel signed, so that a button's label holds."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from django.core import signing
from django.db.models import Count

from core.days import Day
from core.models import Card, User
from core.vocabulary import Phase, Rating, SchedulerName
from scheduling.balancing import BALANCED_DAYS, Outlook
from scheduling.context.following import foreseen_tilt, is_followed, moment_of
from scheduling.context.store import Store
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


class OfferMaker:
    """Makes offers for some cards, with the same few queries however many they are."""

    def __init__(self, user: User, cards: Sequence[Card], at_ms: int, today: Day) -> None:
        self._user, self._at_ms, self._today, self._policy = user, at_ms, today, policy_of(user)
        self._plans = plans_in_force(user, today)
        self._store = Store.of(user) if model_in_use(user) == SchedulerName.CONTEXT else None
        if self._store:
            self._store.read(cards)
        scheduled = Card.objects.filter(suspended=False, deleted_ms=None, due_day__gt=today)
        self._loads: dict[int, dict[Day, int]] = defaultdict(dict)
        if user.balances_load:
            presets = {card.home.preset_id for card in cards}
            soon = scheduled.filter(
                deck__preset__in=presets, phase=Phase.REVIEW, due_day__lte=today + BALANCED_DAYS
            )
            for preset_id, day, count in soon.values_list("deck__preset", "due_day").annotate(Count("pk")):
                self._loads[preset_id][day or 0] = count
        self._siblings: dict[int | None, list[Card]] = defaultdict(list)
        for sibling in scheduled.filter(note__in={card.note_id for card in cards}).only("note", "due_day"):
            self._siblings[sibling.note_id].append(sibling)

    def offer(self, card: Card) -> Offer:
        preset, retention = card.home.preset, self._policy.of_deck(card.home).value
        scheduler = scheduler_for(self._user, preset)
        rules = Rules(
            learn_steps_s=preset.learn_steps_s,
            relearn_steps_s=preset.relearn_steps_s,
            max_interval_days=preset.max_interval_days,
            counts_whole_days=scheduler.counts_whole_days,
        )
        outlook = Outlook(
            self._today,
            preset.easy_days,
            load=self._loads[preset.pk] if self._user.balances_load else None,
            sibling_days=[each.due_day or 0 for each in self._siblings[card.note_id] if each.pk != card.pk],
        )
        draw = Random(f"{card.pk}:{card.reps}").random()  # The same again after an undo.
        choose = partial(outlook.choose, draw=draw)
        traces = {rating: self._after(card, scheduler, rating) for rating in Rating}
        by_model = {rating: scheduler.days_until(trace, retention) for rating, trace in traces.items()}
        found = outcomes(card.schedule, by_model, rules, choose=choose)
        if self._plans:
            found = Steering(self._plans, card.home, scheduler, self._today, choose).steered(found, traces)
        return Offer(retention, found)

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

"""Computes a card's next states, which are the outcomes of its four answer buttons.

The client receives them signed and returns them with the answer, so the card gets exactly the interval that
its button showed.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from random import Random

from django.core import signing

from core.basics.days import Day
from core.models import Card
from core.vocabulary import Phase, Rating, SchedulerName
from scheduling.card_state.exam_cards import exams_among
from scheduling.card_state.memory_columns import memory_state_of, model_in_use, scheduler_for
from scheduling.context_model_stats.updating import is_covered_by_records, predicted_correction
from scheduling.intervals.due_counts import due_cards_of
from scheduling.intervals.fuzz import whole_days
from scheduling.intervals.load_balancing import LoadBalancer
from scheduling.intervals.plan_adjustment import PlanAdjustment
from scheduling.intervals.transitions import Outcome, Rules, outcomes, with_real_wait
from scheduling.learner_settings import LearnerSettings
from scheduling.memory.scheduler import MemoryState, Scheduler


@dataclass(frozen=True)
class NextStates:
    desired_retention: float
    outcomes: dict[Rating, Outcome]


class NextStatesCalculator:
    """Computes the next states of the given cards, with a fixed number of queries for any number of cards."""

    def __init__(self, settings: LearnerSettings, cards: Sequence[Card], at_ms: int, today: Day) -> None:
        user = settings.user
        self._settings, self._at_ms, self._today = settings, at_ms, today
        self._store = settings.context_records if model_in_use(user) == SchedulerName.CONTEXT else None
        if self._store:
            self._store.read(cards)
        self._exams = exams_among(settings.plans_on(today), settings)
        # This maps each preset's id to the number of reviews due on each day.
        self._loads: dict[int, dict[Day, int]] = {}
        if user.balances_load:
            due_cards = due_cards_of(user)
            for preset_id in {card.live_deck.preset_id for card in cards}:
                deck_ids = [pk for pk, deck in settings.decks.items() if deck.preset_id == preset_id]
                self._loads[preset_id] = due_cards.counts(deck_ids, today)
        self._siblings: dict[int | None, list[tuple[int, Day]]] = defaultdict(list)
        siblings = Card.objects.filter(
            note__in={card.note_id for card in cards}, suspended=False, deleted_ms=None, due_day__gt=today
        )
        for note_id, pk, day in siblings.values_list("note", "pk", "due_day"):
            self._siblings[note_id].append((pk, day or 0))

    def next_states(self, card: Card) -> NextStates:
        deck, preset = card.live_deck, card.live_deck.preset
        retention = self._settings.policy.of_deck(deck).value
        scheduler = scheduler_for(self._settings.user, preset)
        before = memory_state_of(card)
        states = {rating: self._after(card, before, scheduler, rating) for rating in Rating}
        ideal_days = {rating: scheduler.days_until(state, retention) for rating, state in states.items()}

        balancer = LoadBalancer(
            self._today,
            preset.easy_days,
            load=self._loads.get(preset.pk),
            sibling_days=[day for pk, day in self._siblings[card.note_id] if pk != card.pk],
        )
        draw = Random(f"{card.pk}:{card.reps}").random()  # This seed gives the same intervals after an undo.
        choose = partial(balancer.choose, draw=draw)
        rules = Rules(
            learn_steps_s=preset.learn_steps_s,
            relearn_steps_s=preset.relearn_steps_s,
            max_interval_days=preset.max_interval_days,
            counts_whole_days=scheduler.counts_whole_days,
        )
        found = outcomes(card.schedule, ideal_days, rules, choose=choose)
        if (
            before
            and card.phase == Phase.REVIEW
            and scheduler.is_repeat(before, Rating.GOOD, self._today, card.phase)
        ):
            # Otherwise each repeat would add a day, because each button must exceed the one before it.
            longest = max(card.interval_days, whole_days(ideal_days[Rating.GOOD]))
            for rating in (Rating.HARD, Rating.GOOD, Rating.EASY):
                found[rating] = Outcome(Phase.REVIEW, min(found[rating].interval_days, longest))
        calendar = self._settings.user.calendar
        found = {
            rating: with_real_wait(each, at_ms=self._at_ms, calendar=calendar)
            for rating, each in found.items()
        }
        if plans := self._settings.plans_on(self._today):
            exams = [exam.plan for exam in self._exams if exam.covers(card.pk, deck.pk)]
            found = PlanAdjustment(plans, exams, scheduler, self._today, choose).adjusted(found, states)
        return NextStates(retention, found)

    def _after(
        self, card: Card, before: MemoryState | None, scheduler: Scheduler, rating: Rating
    ) -> MemoryState:
        after = scheduler.after(before, rating, self._at_ms, self._today, card.phase)
        if (store := self._store) and is_covered_by_records(store, card, scheduler, before, card.phase):
            moment = scheduler.moment_answered(before, after, rating, card.phase)
            correction = predicted_correction(store, card, moment, rating)
            return scheduler.corrected(after, correction)
        return after


def sign_next_states(next_states: NextStates, card: Card) -> str:
    return _signer(card).sign_object([next_states.desired_retention, *next_states.outcomes.values()])


def read_next_states(signed: str, card: Card) -> NextStates | None:
    """Return the signed next states, or None if they were not signed for this card in its current state.

    A signature becomes valid again if an undo returns the card to the state that was signed.
    """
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

"""The days of one simulation, compiled: due reviews first, then new cards, within the decks' limits."""

from math import floor
from typing import Any

import numpy as np

from scheduling.memory.history import Floats, Ints
from scheduling.memory.simulation.formulas import answer, compiled, days_until, recall, start
from scheduling.memory.simulation.habits import LEARNING, RELEARNING, REVIEW, Habits

_REVIEWS, _NEW, _SECONDS, _KNOWN, _WAITING = range(5)
_MOST_STEPS = 30  # In one day, of one card.
_STEP_DAYS = 10 / 1440
_NONE = -1


@compiled
def run_days(decks: Any, cards: Any, habits: Habits, retention: float, days: int, as_served: bool) -> Floats:
    """The fields of `simulator.Totals`, by deck. Changes the cards."""
    totals, room = np.zeros((5, len(decks))), np.zeros((2, len(decks)), np.int64)
    # Chains of cards: those due on each day, and each deck's new ones.
    due_on, new_in, following = np.full(days, _NONE), np.full(len(decks), _NONE), np.full(len(cards), _NONE)
    for index in range(len(cards) - 1, -1, -1):
        card = cards[index]
        if card.stability == 0:
            _link(new_in, card.deck, following, index)
        else:
            _link(due_on, max(card.due_day, 0), following, index)
    waiting, count = np.empty(len(cards), np.int64), 0
    for day in range(days):
        room[_REVIEWS], room[_NEW], index = decks.review_limit, decks.new_limit, due_on[day]
        while index != _NONE:
            waiting[count], count, index = index, count + 1, following[index]
        due, count = count, 0
        for index in waiting[:due]:
            card = cards[index]
            if _take(decks, room, card.deck, False):
                totals[_REVIEWS, card.deck] += 1
                totals[_SECONDS, card.deck] += _review(
                    decks[card.deck], card, habits, retention, day, as_served
                )
                _link(due_on, card.due_day, following, index)
            else:
                waiting[count], count = index, count + 1
        for deck in range(len(decks)):
            while new_in[deck] != _NONE and _take(decks, room, deck, True):
                index = new_in[deck]
                new_in[deck] = following[index]
                totals[_NEW, deck] += 1
                totals[_SECONDS, deck] += _learn(decks[deck], cards[index], habits, retention, day)
                _link(due_on, cards[index].due_day, following, index)
    for card in cards:
        if card.stability > 0:
            totals[_KNOWN, card.deck] += recall(
                decks[card.deck], card, float(max(0, days - 1 - card.last_day))
            )
            totals[_WAITING, card.deck] += card.due_day < days
    return totals


@compiled
def _link(heads: Ints, place: int, following: Ints, index: int) -> None:
    if place < len(heads):
        following[index], heads[place] = heads[place], index


@compiled
def _take(decks: Any, room: Ints, own: int, is_new: bool) -> bool:
    """Use up a place in the card's deck and all above it, if each has one."""
    as_review, deck = not is_new or decks[own].new_counts_as_review, own
    while deck != _NONE:
        if (is_new and room[_NEW, deck] <= 0) or (as_review and room[_REVIEWS, deck] <= 0):
            return False
        deck = decks[deck].parent
    deck = own
    while deck != _NONE:
        room[_NEW, deck] -= is_new
        room[_REVIEWS, deck] -= as_review
        deck = decks[deck].parent
    return True


@compiled
def _learn(deck: Any, card: Any, habits: Habits, retention: float, day: int) -> float:
    rating = _draw(card, habits.first)
    start(deck, card, rating)
    seconds: float = habits.seconds[LEARNING, rating - 1] + _steps(deck, card, habits, rating, LEARNING)
    _schedule(deck, card, day, _whole(days_until(deck, card, retention)))
    return seconds


@compiled
def _review(deck: Any, card: Any, habits: Habits, retention: float, day: int, as_served: bool) -> float:
    waited, shortest = float(max(0, day - card.last_day)), 1
    rating = _draw(card, habits.passing) if _chance(card) < recall(deck, card, waited) else 1
    memory = card.stability, card.difficulty, card.slow, card.fast, card.difficulty7
    for worse in range(2, rating if as_served else 0):  # Each passing button gives more than the one before.
        answer(deck, card, worse, waited)
        shortest = max(shortest, _whole(days_until(deck, card, retention))) + 1
        card.stability, card.difficulty, card.slow, card.fast, card.difficulty7 = memory
    answer(deck, card, rating, waited)
    seconds: float = habits.seconds[REVIEW, rating - 1]
    if rating == 1:
        seconds += _steps(deck, card, habits, rating, RELEARNING)
    _schedule(deck, card, day, max(shortest, _whole(days_until(deck, card, retention))))
    return seconds


@compiled
def _steps(deck: Any, card: Any, habits: Habits, rating: int, phase: int) -> float:
    """A card leaves them on Easy, or after as many Goods as there are steps since the last Again."""
    needed, goods, seconds = deck.learn_steps if phase == LEARNING else deck.relearn_steps, 0, 0.0
    for _ in range(_MOST_STEPS):
        goods = 0 if rating == 1 else goods + (rating == 3)
        if rating == 4 or goods >= needed:
            break
        rating = _draw(card, habits.steps[phase // 2, rating - 1])
        answer(deck, card, rating, _STEP_DAYS)
        seconds += habits.seconds[phase, rating - 1]
    return seconds


@compiled
def _schedule(deck: Any, card: Any, day: int, interval: int) -> None:
    card.last_day, card.due_day = day, day + min(interval, deck.max_interval_days)


@compiled
def _whole(days: float) -> int:
    return max(1, floor(days + 0.5))


@compiled
def _draw(card: Any, shares: Floats) -> int:
    left = _chance(card)
    for rating in range(1, 4):
        left -= shares[rating - 1]
        if left < 0:
            return rating
    return 4


@compiled
def _chance(card: Any) -> float:
    """Each card has its own generator, so it has the same luck at every retention and curves are smooth."""
    card.luck = card.luck * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(card.luck >> np.uint64(11)) / 2**53

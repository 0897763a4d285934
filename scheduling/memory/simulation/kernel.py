"""The compiled loop of a simulation.

Each day it studies the due reviews and then new cards, within the limits of the decks.
"""

from math import floor
from typing import Any

import numpy as np

from scheduling.memory.history import Floats, Ints
from scheduling.memory.simulation.bases import compiled
from scheduling.memory.simulation.habits import LEARNING, RELEARNING, REVIEW, Habits
from scheduling.memory.simulation.scheduling import answer, days_until, recall, start

_REVIEWS, _NEW, _SECONDS, _KNOWN, _WAITING = range(5)
_MAX_STEPS = 30  # A card gets at most this many learning steps in one day.
_STEP_DAYS = 10 / 1440
_NONE = -1


@compiled
def run_days(
    decks: Any, cards: Any, habits: Habits, retention: float, days: int, increasing_intervals: bool
) -> Floats:
    """Return an array with a row for each field of `simulator.Totals` and a column for each deck.

    This function modifies `cards`.
    """
    totals, remaining = np.zeros((5, len(decks))), np.zeros((2, len(decks)), np.int64)
    # The cards due on each day, and the new cards of each deck, form linked lists. `due_on` and `new_in` hold
    # the first card of each list, and `next_card` holds each card's successor.
    due_on, new_in, next_card = np.full(days, _NONE), np.full(len(decks), _NONE), np.full(len(cards), _NONE)
    for index in range(len(cards) - 1, -1, -1):
        card = cards[index]
        if card.stability == 0:
            _link(new_in, card.deck, next_card, index)
        else:
            _link(due_on, max(card.due_day, 0), next_card, index)
    waiting, count, spare = np.empty(len(cards), np.int64), 0, cards[:1].copy()
    for day in range(days):
        remaining[_REVIEWS], remaining[_NEW], index = decks.review_limit, decks.new_limit, due_on[day]
        while index != _NONE:
            waiting[count], count, index = index, count + 1, next_card[index]
        due, count = count, 0
        for index in waiting[:due]:
            card = cards[index]
            if _use_daily_limit(decks, remaining, card.deck, False):
                totals[_REVIEWS, card.deck] += 1
                totals[_SECONDS, card.deck] += _review(
                    decks[card.deck], card, spare, habits, retention, day, increasing_intervals
                )
                _link(due_on, card.due_day, next_card, index)
            else:
                waiting[count], count = index, count + 1
        for deck in range(len(decks)):
            while new_in[deck] != _NONE and _use_daily_limit(decks, remaining, deck, True):
                index = new_in[deck]
                new_in[deck] = next_card[index]
                totals[_NEW, deck] += 1
                totals[_SECONDS, deck] += _learn(decks[deck], cards[index], habits, retention, day)
                _link(due_on, cards[index].due_day, next_card, index)
    for card in cards:
        if card.stability > 0:
            totals[_KNOWN, card.deck] += recall(
                decks[card.deck], card, float(max(0, days - 1 - card.last_day))
            )
            totals[_WAITING, card.deck] += card.due_day < days
    return totals


@compiled
def _link(heads: Ints, list_index: int, next_card: Ints, index: int) -> None:
    """Put the card `index` at the front of a linked list, unless the list is for a day after the last."""
    if list_index < len(heads):
        next_card[index], heads[list_index] = heads[list_index], index


@compiled
def _use_daily_limit(decks: Any, remaining: Ints, card_deck: int, is_new: bool) -> bool:
    """Count a card against the daily limits of its deck and all parent decks, and return True.

    If one of those limits is used up, change nothing and return False.
    """
    as_review, deck = not is_new or decks[card_deck].new_counts_as_review, card_deck
    while deck != _NONE:
        if (is_new and remaining[_NEW, deck] <= 0) or (as_review and remaining[_REVIEWS, deck] <= 0):
            return False
        deck = decks[deck].parent
    deck = card_deck
    while deck != _NONE:
        remaining[_NEW, deck] -= is_new
        remaining[_REVIEWS, deck] -= as_review
        deck = decks[deck].parent
    return True


@compiled
def _learn(deck: Any, card: Any, habits: Habits, retention: float, day: int) -> float:
    rating = draw_rating(card, habits.first)
    start(deck, card, rating)
    seconds: float = habits.seconds[LEARNING, rating - 1] + _steps(deck, card, habits, rating, LEARNING)
    _schedule(deck, card, day, _whole_days(days_until(deck, card, retention)))
    return seconds


@compiled
def _review(
    deck: Any, card: Any, spare: Any, habits: Habits, retention: float, day: int, increasing_intervals: bool
) -> float:
    """Answer the card, and return the seconds that took. `spare` is an array with room for one card."""
    waited, shortest = float(max(0, day - card.last_day)), 1
    rating = draw_rating(card, habits.passing) if random_number(card) < recall(deck, card, waited) else 1
    # As in the app, each passing button gives a longer interval than the button before it.
    for worse in range(2, rating if increasing_intervals else 0):
        spare[0] = card
        answer(deck, spare[0], worse, waited)
        shortest = max(shortest, _whole_days(days_until(deck, spare[0], retention))) + 1
    answer(deck, card, rating, waited)
    seconds: float = habits.seconds[REVIEW, rating - 1]
    if rating == 1:
        seconds += _steps(deck, card, habits, rating, RELEARNING)
    _schedule(deck, card, day, max(shortest, _whole_days(days_until(deck, card, retention))))
    return seconds


@compiled
def _steps(deck: Any, card: Any, habits: Habits, rating: int, phase: int) -> float:
    """Simulate a card's learning or relearning steps, and return the seconds that they take.

    The card graduates on Easy, or when it has had one Good for each step since its last Again.
    """
    needed, goods, seconds = deck.learn_steps if phase == LEARNING else deck.relearn_steps, 0, 0.0
    for _ in range(_MAX_STEPS):
        goods = 0 if rating == 1 else goods + (rating == 3)
        if rating == 4 or goods >= needed:
            break
        rating = draw_rating(card, habits.steps[phase // 2, rating - 1])
        answer(deck, card, rating, _STEP_DAYS)
        seconds += habits.seconds[phase, rating - 1]
    return seconds


@compiled
def _schedule(deck: Any, card: Any, day: int, interval: int) -> None:
    card.last_day, card.due_day = day, day + min(interval, deck.max_interval_days)


@compiled
def _whole_days(days: float) -> int:
    return max(1, floor(days + 0.5))


@compiled
def draw_rating(card: Any, shares: Floats) -> int:
    left = random_number(card)
    for rating in range(1, 4):
        left -= shares[rating - 1]
        if left < 0:
            return rating
    return 4


@compiled
def random_number(card: Any) -> float:
    """Return a random number from 0 to 1 from the card's own generator.

    A card thus draws the same numbers at every desired retention, which makes the results vary smoothly with
    the retention.
    """
    card.random_state = card.random_state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(card.random_state >> np.uint64(11)) / 2**53

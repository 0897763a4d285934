"""Tests whether a desired retention for each card saves study time. All savings are simulated.

    python -m benchmarks.card_retention LOG… [--no-limit]

A learner starts ten cards a day for a year, with the FSRS-6 weights, buttons and answer times of their log.
A policy gives each card a retention from its stability and difficulty. It is searched for the least time at
the knowledge that a fixed 90% gives, where knowledge is recall summed over all cards and days.

The policy is then simulated with other random numbers, beside the cheapest fixed retention that gives as much
knowledge. That is done twice: with a learner who follows FSRS-6, and with one who follows SBD.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import exp, log
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numba import njit

from analytics.evaluation.sources import read_history
from scheduling.memory.history import Floats
from scheduling.memory.maths import logit
from scheduling.memory.model import Training
from scheduling.memory.models.sbd import Sbd
from scheduling.memory.models.scheduling import Scheduling
from scheduling.memory.simulation import bases, scheduling
from scheduling.memory.simulation.habits import LEARNING, RELEARNING, REVIEW, Habits, habits_of
from scheduling.memory.simulation.kernel import draw_rating, random_number
from scheduling.memory.simulation.simulator import CARD, DeckRules, deck_table
from tests.support.files import UTC_CALENDAR

DAYS, NEW_A_DAY = 365, 10
LOWEST, HIGHEST = 0.7, 0.97  # A policy's retentions stay in this range.
FIXED_RETENTIONS = np.linspace(LOWEST, HIGHEST, 28)
SEARCH_RUNS, FINAL_RUNS = 2, 6
ROUNDS, POLICIES_A_ROUND, KEPT = 18, 25, 6
_STEP_DAYS, _MAX_STEPS = 10 / 1440, 30


class Outcome(NamedTuple):
    seconds: float
    knowledge: float


class Learner:
    def __init__(self, path: Path, *, has_limit: bool) -> None:
        history = read_history(path, UTC_CALENDAR, three_button=False)[0].complete()
        training = Training(history)
        scheduler = training.fit(Scheduling).scheduler
        scheduler = replace(scheduler, others=(scheduler.others[0], training.fit(Sbd)))
        scheduler = scheduler if has_limit else replace(scheduler, evidence=None)
        self.deck, self.habits = deck_table([DeckRules(scheduler, 0, 0)])[0], habits_of(history)

    def study(self, policy: Floats, *, follows_sbd: bool, seed: int, runs: int) -> Outcome:
        cards = np.zeros(DAYS * NEW_A_DAY * runs, CARD)
        cards["last_day"] = np.arange(len(cards)) % DAYS
        cards["random_state"] = np.random.default_rng(seed).integers(2**63, size=len(cards))
        return Outcome(*_study(self.deck, cards, self.habits, policy, follows_sbd))


def fixed(retention: float) -> Floats:
    return np.array([logit(retention), 0, 0, 0, 0])


class FixedRetentions:
    """What each fixed retention costs and gives, with one set of random numbers."""

    def __init__(self, study: Callable[[Floats], Outcome]) -> None:
        self.study, self.usual = study, study(fixed(0.9))
        outcomes = sorted((study(fixed(each)) for each in FIXED_RETENTIONS), key=lambda each: each.knowledge)
        seconds, self._knowledge = np.array(outcomes).T
        self._cheapest = np.minimum.accumulate(seconds[::-1])[::-1]

    def saving(self, own: Outcome) -> float:
        """Return the share of time saved beside the cheapest fixed retention that gives as much knowledge."""
        return float(1 - own.seconds / np.interp(own.knowledge, self._knowledge, self._cheapest))


def search(learner: Learner) -> Floats:
    """Find a policy by the cross-entropy method, which copes with a noisy result."""
    peers = FixedRetentions(partial(learner.study, follows_sbd=False, seed=0, runs=SEARCH_RUNS))

    def cost(policy: Floats) -> float:
        outcome = peers.study(policy)
        # Each 1% by which the knowledge differs from the usual one cancels a saving of 10%.
        return 10 * abs(outcome.knowledge / peers.usual.knowledge - 1) - peers.saving(outcome)

    random, mean = np.random.default_rng(0), fixed(0.9)
    covariance = 0.5**2 * np.eye(len(mean))
    for _ in range(ROUNDS):
        best = np.array(
            sorted(random.multivariate_normal(mean, covariance, POLICIES_A_ROUND), key=cost)[:KEPT]
        )
        covariance = (covariance + (best - mean).T @ (best - mean) / KEPT) / 2
        mean = best.mean(axis=0)
    return mean


def saving(learner: Learner, policy: Floats, *, follows_sbd: bool) -> float:
    peers = FixedRetentions(partial(learner.study, follows_sbd=follows_sbd, seed=1, runs=FINAL_RUNS))
    return peers.saving(peers.study(policy))


@njit
def _study(deck: Any, cards: Any, habits: Habits, policy: Floats, follows_sbd: bool) -> tuple[float, float]:
    """Return the seconds and the knowledge. There are no daily limits, so each card is simulated alone."""
    seconds = knowledge = 0.0
    for card in cards:
        day, phase, rating = card.last_day, LEARNING, draw_rating(card, habits.first)
        scheduling.start(deck, card, rating)
        bases.start_others(deck, card, rating)
        seconds += habits.seconds[phase, rating - 1]
        while True:
            needed, goods = deck.learn_steps if phase == LEARNING else deck.relearn_steps * (rating == 1), 0
            for _ in range(_MAX_STEPS):
                goods = 0 if rating == 1 else goods + (rating == 3)
                if rating == 4 or goods >= needed:
                    break
                rating = draw_rating(card, habits.steps[phase // 2, rating - 1])
                _answer(deck, card, rating, _STEP_DAYS, follows_sbd)
                seconds += habits.seconds[phase, rating - 1]
            interval = max(1, round(scheduling.days_until(deck, card, _retention(policy, card))))
            span = min(interval, DAYS - day)
            for share in (0.1127, 0.5, 0.8873):  # These are the points of Gauss's three-point rule.
                weight = 8 / 18 if share == 0.5 else 5 / 18
                knowledge += weight * span * _recall(deck, card, share * span, follows_sbd)
            if (day := day + interval) >= DAYS:
                break
            is_recalled = random_number(card) < _recall(deck, card, float(interval), follows_sbd)
            phase, rating = RELEARNING, draw_rating(card, habits.passing) if is_recalled else 1
            _answer(deck, card, rating, float(interval), follows_sbd)
            seconds += habits.seconds[REVIEW, rating - 1]
    return seconds, knowledge


@njit
def _retention(policy: Floats, card: Any) -> float:
    s, d = (log(card.stability) - 3) / 2, (card.difficulty - 5) / 4
    odds = policy[0] + policy[1] * s + policy[2] * d + policy[3] * s * s + policy[4] * s * d
    return bases.clip(1 / (1 + exp(-odds)), LOWEST, HIGHEST)


@njit
def _answer(deck: Any, card: Any, rating: int, days: float, follows_sbd: bool) -> None:
    scheduling.answer(deck, card, rating, days)
    if follows_sbd:
        bases.answer_others(deck, card, rating, days)


@njit
def _recall(deck: Any, card: Any, days: float, follows_sbd: bool) -> float:
    if follows_sbd:
        return 1 / (1 + exp(-bases.log_odds(deck, card, bases.other_curves(deck, card), days)[2]))
    return scheduling.recall(deck, card, days)


def main(paths: list[Path], *, has_limit: bool) -> None:
    print("| Learner | Search (s) | Saving under FSRS-6 | Saving under SBD |")
    savings = []
    for path in paths:
        learner = Learner(path, has_limit=has_limit)
        learner.study(fixed(0.9), follows_sbd=False, seed=0, runs=1)  # This compiles the simulation.
        began, policy = time.process_time(), search(learner)
        seconds = time.process_time() - began
        savings.append([saving(learner, policy, follows_sbd=each) for each in (False, True)])
        print(path.stem, f"{seconds:.0f}", *(f"{each:+.1%}" for each in savings[-1]), sep=" | ", flush=True)
    own, other = np.mean(savings, axis=0)
    passes = own >= 0.1 and other >= 0.03 and np.min(savings) >= -0.01
    print(f"Mean | | {own:+.1%} | {other:+.1%}")
    print(
        f"\nNeeded: means of 10% and 3%, and no learner below -1%. That is {'met' if passes else 'missed'}."
    )


if __name__ == "__main__":
    parser = ArgumentParser()
    parser.add_argument("logs", nargs="+", type=Path)
    parser.add_argument("--no-limit", action="store_true", help="Leave out the limit on fitted intervals.")
    given = parser.parse_args()
    main(given.logs, has_limit=not given.no_limit)

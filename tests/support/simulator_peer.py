"""Simulates the same year of study with srsweb's simulator and with that of fsrs-rs."""

import fsrs_rs_python as fsrs_rs
import numpy as np

from scheduling.memory.scheduler import Scheduler
from scheduling.memory.simulation.habits import TYPICAL
from scheduling.memory.simulation.simulator import CARD, DeckRules, simulate

NO_LIMIT = 10**6


def ours(model, retention, *, cards, new_limit, review_limit=NO_LIMIT):
    """Return the total reviews, the total seconds and the cards known after a year in srsweb's simulator."""
    deck = DeckRules(Scheduler(model), new_limit, review_limit, new_counts_as_review=False)
    totals = simulate([deck], np.zeros(cards, CARD), TYPICAL, retention, days=365, increasing_intervals=False)
    return [totals.reviews.sum(), totals.seconds.sum(), totals.known.sum()]


def theirs(model, retention, *, cards, new_limit, review_limit=NO_LIMIT):
    config = fsrs_rs.default_simulator_config()
    config.deck_size, config.learn_limit, config.review_limit = cards, new_limit, review_limit
    config.max_cost_perday = 1e9
    found = fsrs_rs.simulate(list(model.w), retention, config, 1)
    return [sum(found.review_cnt_per_day), sum(found.cost_per_day), found.memorized_cnt_per_day[-1]]

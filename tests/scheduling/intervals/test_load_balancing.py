from collections import Counter
from datetime import date
from random import Random
from statistics import pstdev

import pytest

from core.basics.days import to_date, to_day
from scheduling.intervals.fuzz import fuzz_range
from scheduling.intervals.load_balancing import LoadBalancer
from tests.support.learner import EASY

MONDAY = to_day(date(2026, 4, 13))
NORMAL = [1.0] * 7


def schedule(count, easy_days=NORMAL, *, balanced=True, intervals=(10, 60)):
    rng, load = Random(1), Counter()
    for _ in range(count):
        days = fuzz_range(rng.uniform(*intervals), 1, 36_500)
        load[
            MONDAY
            + LoadBalancer(MONDAY, easy_days, load if balanced else None, []).choose(days, rng.random())
        ] += 1
    return load


def by_weekday(load):
    return Counter(to_date(day).weekday() for day in load.elements())


@pytest.mark.slow
def test_balancing_evens_the_days_out():
    days = range(MONDAY + 15, MONDAY + 55)
    with_it, without = (pstdev(schedule(2000, balanced=on)[day] for day in days) for on in (True, False))
    assert with_it < 0.7 * without


def test_a_reduced_day_gets_about_half_and_a_minimum_day_next_to_nothing():
    for balanced in (True, False):
        counts = by_weekday(schedule(2000, [1, 1, 1, 1, 1, 0.5, 0], balanced=balanced))
        weekday = sum(counts[day] for day in range(5)) / 5
        assert 0.35 < counts[5] / weekday < 0.65
        assert counts[6] < 0.02 * weekday


def test_easy_days_hold_in_a_small_deck_and_for_long_intervals():
    assert by_weekday(schedule(30, [1, 1, 1, 1, 1, 1, 0]))[6] == 0
    assert by_weekday(schedule(200, [1, 1, 1, 1, 1, 1, 0], intervals=(100, 400)))[6] == 0


def test_a_day_is_chosen_even_if_all_are_to_be_avoided():
    assert LoadBalancer(MONDAY, [0] * 7, {}, [MONDAY + 3]).choose(range(3, 4), 0.999) == 3


def test_siblings_answered_alike_come_due_on_different_days_as_their_buttons_said(alice):
    for _ in range(8):
        shown = [
            alice.card(pk)
            for pk in alice.note(note_type="Cloze", Text="{{c1::a}} {{c2::b}} {{c3::c}}")["cards"]
        ]
        due = set()
        for card in shown:
            promised = alice.card(card["id"])["intervals"][3]
            answered = alice.answer(card["id"], EASY)["card"]
            assert answered["interval_days"] * 86_400 == promised
            due.add(answered["due"])
        assert len(due) == 3


def test_answers_avoid_the_presets_easy_days(alice):
    cards = [alice.new_card() for _ in range(20)]
    alice.set_options(easy_days=[1, 1, 1, 0, 0, 1, 1])
    weekdays = {date.fromisoformat(alice.answer(card, EASY)["card"]["due"]).weekday() for card in cards}
    assert weekdays == {1, 2, 5}  # Easy gives 6 to 10 days from a Wednesday.

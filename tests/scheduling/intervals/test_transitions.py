from dataclasses import replace
from itertools import pairwise
from random import Random
from zoneinfo import ZoneInfo

import pytest

from core.basics.days import StudyCalendar
from core.vocabulary import Phase, Rating, Schedule
from scheduling.intervals.fuzz import fuzz_range, shortest_after
from scheduling.intervals.transitions import Rules, outcomes, schedule_after
from scheduling.memory.bases import default_other_bases
from scheduling.memory.models.fsrs import Memory
from scheduling.memory.scheduler import MemoryState, Scheduler
from tests.support.learner import ms

RULES = Rules([60, 600], [600], 36_500)
UTC = StudyCalendar(ZoneInfo("UTC"), 4)
DAY = 86_400
FSRS_6, FSRS_7 = Scheduler(), Scheduler(others=default_other_bases(), name="fsrs-7")


def by_model(state, retention=0.9, scheduler=FSRS_6):
    return {each: scheduler.days_until(scheduler.after(state, each, 0, 100), retention) for each in Rating}


def waits(
    before,
    state=None,
    choose=lambda days: days[len(days) // 2],
    desired_retention=0.9,
    scheduler=FSRS_6,
    **rules,
):
    rules = replace(RULES, counts_whole_days=scheduler.counts_whole_days, **rules)
    found = outcomes(before, by_model(state, desired_retention, scheduler), rules, choose=choose)
    return [each.wait_s for each in found.values()]


def reviewed(stability, interval_days):
    return Schedule(Phase.REVIEW, 100, interval_days=interval_days), MemoryState(
        Memory(stability, 5), 0, 100 - interval_days
    )


def test_a_new_card_enters_its_steps_or_skips_them_with_easy():
    assert waits(Schedule()) == [60, 330, 600, 8 * DAY]


def test_hard_on_a_lone_step_is_half_as_long_again():
    assert waits(Schedule(), learn_steps_s=[600])[:3] == [600, 900, 2 * DAY]


def test_on_the_last_step_hard_repeats_and_good_graduates():
    before, state = Schedule(Phase.LEARNING, steps_left=1), MemoryState(Memory(2.3, 2.1), 0, 100)
    assert waits(before, state)[:3] == [60, 600, 2 * DAY]


def test_without_steps_the_model_may_bring_a_card_back_the_same_day():
    assert waits(Schedule(), learn_steps_s=[])[0] / 3600 == pytest.approx(5.1, abs=0.05)


def test_only_a_failed_review_is_a_lapse():
    before, state = reviewed(30, 30)
    again = outcomes(before, by_model(state), RULES, choose=min)[Rating.AGAIN]
    lapsed = schedule_after(before, Rating.AGAIN, again, at_ms=ms("2026-01-01T12:00Z"), calendar=UTC)
    failed_again = schedule_after(lapsed, Rating.AGAIN, again, at_ms=ms("2026-01-01T12:10Z"), calendar=UTC)

    assert (lapsed.phase, lapsed.lapses, lapsed.due_ms) == (Phase.RELEARNING, 1, ms("2026-01-01T12:10Z"))
    assert failed_again.lapses == 1


def test_a_step_that_crosses_the_rollover_is_due_the_whole_next_day():
    at_ms, good = (
        ms("2026-01-01T03:55Z"),
        outcomes(Schedule(), by_model(None), RULES, choose=min)[Rating.GOOD],
    )
    after = schedule_after(Schedule(), Rating.GOOD, good, at_ms=at_ms, calendar=UTC)
    assert (after.due_day, after.due_ms) == (UTC.day_of(at_ms) + 1, None)


@pytest.mark.parametrize(
    ("days", "ends"),
    [(2.4, (2, 2)), (3, (2, 4)), (7, (5, 9)), (10, (8, 12)), (30, (27, 33)), (365, (345, 385))],
)
def test_fuzz_has_ankis_ranges(days, ends):
    choices = fuzz_range(days, 1, 36_500)
    assert (choices[0], choices[-1]) == ends


def test_fuzz_does_not_shrink_an_interval_that_could_stay():
    assert min(fuzz_range(3.3, shortest_after(4, 3.3, 36_500), 36_500)) == 4


def test_capped_intervals_spread_below_the_maximum():
    assert list(fuzz_range(100, shortest_after(10, 100, 30), 30)) == [27, 28, 29, 30]


def test_each_passing_button_gives_more_than_the_last_up_to_the_maximum():
    random = Random(0)
    for _ in range(500):
        maximum, state = (
            random.choice([30, 36_500]),
            reviewed(10 ** random.uniform(-1, 3), random.randint(1, 90)),
        )
        passing = waits(*state, choose=random.choice, max_interval_days=maximum)[1:]
        assert max(passing) <= maximum * DAY
        assert all(a < b or a == b == maximum * DAY for a, b in pairwise(passing))


def test_without_steps_fsrs7_gives_at_least_ten_minutes_and_a_day_for_good():
    leech = None
    for _ in range(8):
        leech = FSRS_7.after(leech, Rating.AGAIN, 0, 100)
    assert by_model(leech, scheduler=FSRS_7)[Rating.GOOD] * DAY < 600
    assert waits(Schedule(Phase.LEARNING), leech, scheduler=FSRS_7, learn_steps_s=[])[:3] == [600, 600, DAY]

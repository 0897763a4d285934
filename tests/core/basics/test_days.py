from datetime import date
from zoneinfo import ZoneInfo

import pytest

from core.basics.days import StudyCalendar, to_date, to_day
from tests.support.learner import ms


@pytest.mark.parametrize(
    ("zone", "rollover", "instant", "day"),
    [
        ("Europe/Berlin", 0, "2026-10-25T23:28+01:00", date(2026, 10, 25)),
        ("America/New_York", 4, "2026-03-10T01:00-04:00", date(2026, 3, 9)),
        ("America/New_York", 4, "2026-03-10T04:00-04:00", date(2026, 3, 10)),
        ("Pacific/Kiritimati", 4, "2026-01-01T14:00Z", date(2026, 1, 2)),
    ],
)
def test_a_study_day_follows_the_local_wall_clock(zone, rollover, instant, day):
    assert to_date(StudyCalendar(ZoneInfo(zone), rollover).day_of(ms(instant))) == day


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Santiago", "Australia/Lord_Howe"])
@pytest.mark.parametrize("rollover", [0, 2, 4])
def test_each_day_starts_where_the_last_one_ends(zone, rollover):
    calendar, first = StudyCalendar(ZoneInfo(zone), rollover), to_day(date(2026, 1, 1))
    for day in range(first, first + 365):
        start = calendar.start_ms(day)
        assert (calendar.day_of(start - 1), calendar.day_of(start)) == (day - 1, day)

"""Converts times. Instants are stored as milliseconds since the epoch, and study days as integers."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta, tzinfo

# A day is the number of days since 1970-01-01. Integers load into NumPy five times faster than dates.
Day = int

DEFAULT_ROLLOVER_HOUR = 4  # This is also Anki's default.
DAY_S = 86_400
DAY_MS = DAY_S * 1000
CLOCK_SKEW_MS = 300_000  # A client's clock may be this far ahead of the server's.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_ORDINAL = _EPOCH.toordinal()
_MILLISECOND = timedelta(milliseconds=1)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def latest_plausible_ms() -> int:
    """Return the time after which a review can only have been dated by a wrong clock."""
    return now_ms() + CLOCK_SKEW_MS


def to_ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND


def to_datetime(at_ms: int) -> datetime:
    return _EPOCH + at_ms * _MILLISECOND


def to_day(calendar_date: date) -> Day:
    return calendar_date.toordinal() - _EPOCH_ORDINAL


def to_date(day: Day) -> date:
    return date.fromordinal(day + _EPOCH_ORDINAL)


@dataclass(frozen=True)
class StudyCalendar:
    """Converts between instants and study days. A study day begins at the rollover hour in local time."""

    zone: tzinfo
    rollover_hour: int

    def day_of(self, at_ms: int) -> Day:
        local = datetime.fromtimestamp(at_ms // 1000, self.zone)
        return to_day(local) - (local.hour < self.rollover_hour)

    def start_ms(self, day: Day) -> int:
        on = to_date(day)
        return to_ms(datetime(on.year, on.month, on.day, self.rollover_hour, tzinfo=self.zone))

"""Time as srsweb stores it: instants in epoch milliseconds, study days as whole numbers."""

import time
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

Day = int  # Days since 1970-01-01. Plain integers load into NumPy five times faster than dates.

DAY_S = 86_400
DAY_MS = DAY_S * 1000
CLOCK_SKEW_MS = 300_000  # A client's clock may be this far ahead of the server's.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_EPOCH_ORDINAL = _EPOCH.toordinal()
_MILLISECOND = timedelta(milliseconds=1)


def now_ms() -> int:
    return time.time_ns() // 1_000_000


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
    """The one definition of a study day: it begins at the rollover hour on the local wall clock."""

    zone: ZoneInfo
    rollover_hour: int

    def day_of(self, at_ms: int) -> Day:
        local = datetime.fromtimestamp(at_ms // 1000, self.zone)
        return to_day(local) - (local.hour < self.rollover_hour)

    def start_ms(self, day: Day) -> int:
        on = to_date(day)
        return to_ms(datetime(on.year, on.month, on.day, self.rollover_hour, tzinfo=self.zone))

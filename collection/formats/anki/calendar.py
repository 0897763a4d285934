"""Works out when the study days of an Anki collection began. Anki stores UTC offsets, but no time zone."""

from collections.abc import Mapping
from datetime import datetime, timedelta, timezone, tzinfo
from typing import Any

from collection.formats.anki.metadata import Metadata
from core.basics.days import DAY_S, Day, StudyCalendar, to_datetime, to_day

# The due days of srsweb's packages are counted from 2000-01-01. The choice is arbitrary, because Anki adjusts
# day numbers when it imports.
EXPORT_DAY_ZERO: Day = 10_957
EXPORT_CREATED_S = EXPORT_DAY_ZERO * DAY_S + DAY_S // 2


def day_zero(created_s: int, config: Mapping[str, Any], default_zone: tzinfo) -> Day:
    """Return the day from which the collection counts its due days."""
    minutes_west = config.get("creationOffset")
    zone = default_zone if minutes_west is None else timezone(timedelta(minutes=-minutes_west))
    return to_day(datetime.fromtimestamp(created_s, zone))


def new_config(calendar: StudyCalendar, now_ms: int) -> dict[str, Any]:
    """Return the settings of a collection that srsweb makes, whose creation time is `EXPORT_CREATED_S`."""
    offset = to_datetime(now_ms).astimezone(calendar.zone).utcoffset() or timedelta()
    # Without `schedVer`, Anki would assume the v1 scheduler and read each Good in a learning step as Easy.
    return {
        "schedVer": 2,
        "sched2021": True,
        "creationOffset": 0,
        "localOffset": -offset // timedelta(minutes=1),
        "rollover": calendar.rollover_hour,
    }


def read_calendar(metadata: Metadata, default: StudyCalendar) -> StudyCalendar:
    """Return the collection's calendar, with the default's zone or rollover where the file does not say."""
    rollover = metadata.config.get("rollover")
    hour = rollover if isinstance(rollover, int) and 0 <= rollover <= 23 else default.rollover_hour
    return StudyCalendar(_zone(metadata, default.zone), hour)


def _zone(metadata: Metadata, default: tzinfo) -> tzinfo:
    minutes_west, at_s = metadata.config.get("localOffset"), metadata.modified_s
    if minutes_west is None and metadata.created_s != EXPORT_CREATED_S:
        minutes_west, at_s = metadata.config.get("creationOffset"), metadata.created_s
    if not isinstance(minutes_west, int) or abs(minutes_west) >= 24 * 60:
        return default
    offset = timedelta(minutes=-minutes_west)
    # A zone that had this offset at the time is better than the offset, because it knows daylight saving.
    return default if datetime.fromtimestamp(at_s, default).utcoffset() == offset else timezone(offset)

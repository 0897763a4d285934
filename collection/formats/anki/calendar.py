"""Works out when the study days of an Anki collection began. Anki stores UTC offsets, but no time zone."""

from datetime import datetime, timedelta, timezone, tzinfo

from collection.formats.anki.metadata import Metadata
from core.basics.days import DAY_S, Day, StudyCalendar

# The due days of srsweb's packages are counted from 2000-01-01. The choice is arbitrary, because Anki adjusts
# day numbers when it imports.
EXPORT_DAY_ZERO: Day = 10_957
EXPORT_CREATED_S = EXPORT_DAY_ZERO * DAY_S + DAY_S // 2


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

"""Decides by which study days a file's history is dated. A learner's choice wins over the file's."""

from collection.formats.records import Source
from core.accounts.services import machine_zone
from core.basics.days import DEFAULT_ROLLOVER_HOUR, StudyCalendar
from core.models import User


def history_calendar(user: User, source: Source) -> StudyCalendar:
    """Return the calendar for the file's history, and tell the learner where the file's own differs."""
    own, in_file = user.calendar, source.calendar
    if in_file is None or not source.has_history:
        return own
    zone, hour = own.zone, own.rollover_hour
    if in_file.rollover_hour != hour:
        began = f"In Anki your day began at {in_file.rollover_hour:02}:00"
        if user.chose_rollover or hour != DEFAULT_ROLLOVER_HOUR:
            source.warnings.add(
                f"{began}, and here it begins at {hour:02}:00. You can change that in Settings."
            )
        else:
            hour = in_file.rollover_hour
            source.warnings.add(f"{began}. With this import, it begins at that hour here too.")
    if in_file.zone != zone and not user.chose_timezone and user.timezone in ("UTC", machine_zone()):
        zone = in_file.zone
        source.warnings.add(
            f"Your past answers use the file’s time zone, {zone}. New answers use {user.timezone}, "
            "until you choose your time zone in Settings."
        )
    return StudyCalendar(zone, hour)

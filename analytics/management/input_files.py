"""The options and helpers shared by the commands that read learners' files."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError

from core.basics.days import StudyCalendar
from core.basics.errors import UserError
from core.models.users import validate_zone


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument("--timezone", default="UTC", help="The learners' zone, such as Europe/Berlin.")
    parser.add_argument("--rollover", type=int, default=4, help="The hour at which their day begins.")
    parser.add_argument("--three-button", action="store_true", help="Revlog dumps of the old scheduler.")


def calendar_of(options: dict[str, Any]) -> StudyCalendar:
    try:
        validate_zone(options["timezone"])
    except ValidationError as error:
        raise UserError(error.messages[0]) from None
    if not 0 <= options["rollover"] <= 23:
        raise UserError("The rollover is an hour from 0 to 23.")
    return StudyCalendar(ZoneInfo(options["timezone"]), options["rollover"])


@contextmanager
def file_errors_explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot use {error.filename}: {error.strerror}.") from None


def skip_and_warning_lines(skipped: dict[str, str], warnings: dict[str, list[str]]) -> list[str]:
    return [
        *(f"Skipped {name}. {reason}" for name, reason in skipped.items()),
        *(f"{name}: {line}" for name, lines in warnings.items() for line in lines),
    ]

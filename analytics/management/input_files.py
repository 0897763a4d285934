"""The options and helpers shared by the commands that read learners' files."""

from argparse import ArgumentParser, BooleanOptionalAction
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError

from analytics.evaluation.loading import Options
from core.accounts.services import machine_zone
from core.basics.days import DEFAULT_ROLLOVER_HOUR, StudyCalendar
from core.basics.errors import UserError
from core.models.users import validate_zone


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--timezone",
        help="The learners' time zone, such as Europe/Berlin. By default the file's or this computer's.",
    )
    parser.add_argument(
        "--rollover", type=int, help="The hour at which their day begins. By default the file's, or 4."
    )
    parser.add_argument(
        "--three-button",
        action=BooleanOptionalAction,
        help=(
            "Whether Anki showed three buttons for new cards, in a copy of its revlog table. "
            "By default this is worked out from the answers."
        ),
    )


def reading_options(options: dict[str, Any]) -> Options:
    chosen = {"zone": options["timezone"], "rollover_hour": options["rollover"]}
    zone = options["timezone"] or machine_zone()
    rollover = DEFAULT_ROLLOVER_HOUR if options["rollover"] is None else options["rollover"]
    try:
        validate_zone(zone)
    except ValidationError as error:
        raise UserError(error.messages[0]) from None
    if not 0 <= rollover <= 23:
        raise UserError("The day must start at an hour from 0 to 23.")
    return Options(
        StudyCalendar(ZoneInfo(zone), rollover),
        three_button=options["three_button"],
        from_file=tuple(name for name, value in chosen.items() if value is None),
    )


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

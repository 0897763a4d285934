"""Reads the `<!--SR:…-->` comments in which Obsidian's plugin keeps the schedules of a note's cards."""

from datetime import datetime
from math import isfinite

from collection.formats.markdown.records import PluginSchedule

_STILL_NEW = "2000-01-01"


def read_schedules(comment: str) -> list[PluginSchedule | None]:
    """Return an item for each card. Raise ValueError if the comment cannot be read."""
    parts = comment.removeprefix("<!--SR:").removesuffix("-->").strip().removeprefix("!").split("!")
    return [_schedule([value.strip() for value in part.split(",")]) for part in parts]


def _schedule(values: list[str]) -> PluginSchedule | None:
    if values[0] == "fsrs":
        _, due, interval, stability, difficulty, state, reps, lapses, _, last_review = values
        last_review = _checked_time(last_review) if last_review[:1].isdigit() else ""
        schedule = PluginSchedule(
            _checked_time(due),
            _number(interval),
            stability=_number(stability),
            difficulty=_number(difficulty),
            state=min(3, int(_number(state))),
            reps=int(_number(reps)),
            lapses=int(_number(lapses)),
            last_review=last_review,
        )
    else:
        due, interval, ease = values
        schedule = PluginSchedule(_checked_time(due), _number(interval), int(_number(ease)))
    return None if schedule.state == 0 or schedule.due.startswith(_STILL_NEW) else schedule


def _checked_time(text: str) -> str:
    if not 1980 <= datetime.fromisoformat(text).year <= 2200:
        raise ValueError(text)
    return text


def _number(text: str) -> float:
    if not (isfinite(number := float(text)) and 0 <= number < 10**6):
        raise ValueError(text)
    return number

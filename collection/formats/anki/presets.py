"""Converts Anki's deck presets. One table, `_SETTINGS`, is used for reading both schemas and for writing."""

from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from collection.formats.anki import values
from collection.formats.anki.protobuf import Message
from collection.formats.records import PresetRecord
from collection.formats.warnings import Warnings

ANKI_DEFAULT_RETENTION = 0.9
# When a preset has no desired retention of its own, the export writes the site's value and repeats it under
# this key. An import can then tell that the value was inherited.
SITE_RETENTION_KEY = "srswebSiteRetention"


def _unchanged(value: Any) -> Any:
    return value


def _steps_s(minutes: list[float]) -> list[int]:
    return [values.clamped_int(round(float(step) * 60), 36_500 * 86_400, 1) for step in minutes[:100]]


def _minutes(steps_s: list[int]) -> list[float]:
    return [step / 60 for step in steps_s]


def _weekday_loads(loads: list[float]) -> list[float]:
    return [min(1.0, max(0.0, float(load))) for load in loads] if len(loads) == 7 else [1.0] * 7


def _chosen_retention(value: float) -> float | None:
    """Return the desired retention, or None if it is invalid or equals Anki's default.

    The user probably never chose the default, and importing it as a choice would override the retention that
    an admin sets.
    """
    retention = values.retention(value)
    return None if retention == ANKI_DEFAULT_RETENTION else retention


def _cut_off_date(text: Any) -> date | None:
    """Return the date, or None if it is invalid. Anki stores "" or the first day of 1970 for no date."""
    try:
        day = date.fromisoformat(str(text))
    except ValueError:
        return None
    return day if day > date(1970, 1, 1) else None


def _enum_reader(count: int) -> Callable[[Any], int]:
    """Return a converter for an enum with `count` values, which maps unknown values to 0."""
    return lambda value: int(value) if 0 <= int(value) < count else 0


def _negated_flag(message: Message, number: int) -> bool:
    return not message.flag(number)


def _new_order(message: Message, number: int) -> int:
    return int(not message.flag(number))


class _Setting(NamedTuple):
    column: str
    path: str  # This is the dotted path of the setting in the JSON of schema 11.
    number: int  # This is the field number in the protobuf message of schema 18.
    # This function reads the protobuf field and returns the value in the form that schema 11 uses.
    from_protobuf: Callable[[Message, int], Any]
    read: Callable[[Any], Any]
    write: Callable[[Any], Any] = _unchanged


_integer, _flag, _real, _reals = Message.integer, Message.flag, Message.real, Message.reals
_SETTINGS = (
    _Setting("learn_steps_s", "new.delays", 1, _reals, _steps_s, _minutes),
    _Setting("relearn_steps_s", "lapse.delays", 2, _reals, _steps_s, _minutes),
    _Setting("easy_days", "easyDaysPercentages", 4, _reals, _weekday_loads),
    _Setting("new_per_day", "new.perDay", 9, _integer, values.clamped_int),
    _Setting("reviews_per_day", "rev.perDay", 10, _integer, values.clamped_int),
    _Setting(
        "max_interval_days",
        "rev.maxIvl",
        16,
        _integer,
        lambda days: values.clamped_int(days, 36_500) or 36_500,
    ),
    _Setting("new_in_random_position", "new.order", 20, _new_order, lambda v: not v, lambda v: int(not v)),
    _Setting("leech_suspends", "lapse.leechAction", 21, _integer, lambda v: not v, lambda v: int(not v)),
    _Setting("leech_threshold", "lapse.leechFails", 22, _integer, values.clamped_int),
    _Setting("autoplay", "autoplay", 23, _negated_flag, bool),
    _Setting(
        "answer_cap_s", "maxTaken", 24, _integer, lambda seconds: values.clamped_int(seconds, 7200) or 60
    ),
    _Setting("show_timer", "timer", 25, _integer, bool, int),
    _Setting("replay_question", "replayq", 26, _negated_flag, bool),
    _Setting("bury_new", "new.bury", 27, _flag, bool),
    _Setting("bury_reviews", "rev.bury", 28, _flag, bool),
    _Setting("bury_day_learning", "buryInterdayLearning", 29, _flag, bool),
    _Setting("new_mix", "newMix", 30, _integer, _enum_reader(3)),
    _Setting("day_learning_mix", "interdayLearningMix", 31, _integer, _enum_reader(3)),
    _Setting("new_sorting", "newSortOrder", 32, _integer, _enum_reader(5)),
    _Setting("review_order", "reviewOrder", 33, _integer, _enum_reader(13)),
    _Setting("new_gathering", "newGatherPriority", 34, _integer, _enum_reader(6)),
    _Setting("desired_retention", "desiredRetention", 37, _real, _chosen_retention),
    _Setting("historical_retention", "sm2Retention", 40, _real, lambda v: values.retention(v) or 0.9),
    _Setting(
        "ignore_reviews_before",
        "ignoreRevlogsBeforeDate",
        46,
        Message.text,
        _cut_off_date,
        lambda day: str(day or ""),
    ),
)
PRESET_COLUMNS = tuple(setting.column for setting in _SETTINGS)
# These keys are ordered newest first, and the first one with a non-empty value is used.
_WEIGHTS = {"fsrsParams6": 6, "fsrsParams5": 5, "fsrsWeights": 3}
# srsweb does not use these settings, but passes them on to Anki's apps.
_OTHER_SETTINGS: dict[str, tuple[int, Callable[[Message, int], Any]]] = {
    "new.initialFactor": (11, lambda config, number: round(config.real(number) * 1000)),
    "new.ints": (18, lambda config, number: [config.integer(number), config.integer(number + 1), 0]),
    "rev.ease4": (12, _real),
    "rev.hardFactor": (13, _real),
    "lapse.mult": (14, _real),
    "rev.ivlFct": (15, _real),
    "lapse.minInt": (17, _integer),
    "newPerDayMinimum": (35, _integer),
    "questionAction": (36, _integer),
    "stopTimerOnAnswer": (38, _flag),
    "secondsToShowQuestion": (41, _real),
    "secondsToShowAnswer": (42, _real),
    "answerAction": (43, _integer),
    "waitForAudio": (44, _flag),
    "weightSearch": (45, Message.text),
}


def preset_from_protobuf(config: Message) -> dict[str, Any]:
    preset: dict[str, Any] = {"new": {}, "rev": {}, "lapse": {}, "dyn": False} | config.other_keys()
    for setting in _SETTINGS:
        _set_at_path(preset, setting.path, setting.from_protobuf(config, setting.number))
    for path, (number, from_protobuf) in _OTHER_SETTINGS.items():
        _set_at_path(preset, path, from_protobuf(config, number))
    return preset | {key: config.reals(number) for key, number in _WEIGHTS.items()}


def read_preset(preset: dict[str, Any], warnings: Warnings) -> PresetRecord:
    name, settings = values.text(preset.get("name")) or "Preset", {}
    for setting in _SETTINGS:
        group, _, key = setting.path.rpartition(".")
        if (value := (preset.get(group, {}) if group else preset).get(key)) is not None:
            settings[setting.column] = setting.read(value)
    if settings.get("desired_retention") == preset.get(SITE_RETENTION_KEY):
        settings["desired_retention"] = None
    if preset.get("weightSearch"):
        warnings.count(
            "Presets whose search for Anki’s optimiser is not used, because srsweb tunes all decks together",
            name,
        )
    weights: list[float] = next(filter(None, map(preset.get, _WEIGHTS)), [])
    return PresetRecord(
        values.clamped_id(preset["id"]), name, settings, [float(weight) for weight in weights]
    )


def write_preset(record: PresetRecord) -> dict[str, Any]:
    # Anki resets a whole group of settings ("new", "rev" or "lapse") if one of its keys is missing, so the
    # SM-2 settings are written too.
    preset: dict[str, Any] = {
        "id": record.source_id,
        "name": record.name,
        "mod": 0,
        "usn": -1,
        "maxTaken": 60,
        "autoplay": True,
        "timer": 0,
        "new": {"ints": [1, 4, 0], "initialFactor": 2500},
        "rev": {"ease4": 1.3, "ivlFct": 1.0, "hardFactor": 1.2},
        "lapse": {"minInt": 1, "mult": 0.0},
        "fsrsParams6": record.weights,
    }
    for setting in _SETTINGS:
        if setting.column in record.settings:
            _set_at_path(preset, setting.path, setting.write(record.settings[setting.column]))
    if not preset.get("desiredRetention"):
        preset["desiredRetention"] = preset[SITE_RETENTION_KEY] = record.site_retention
    return preset


def _set_at_path(preset: dict[str, Any], path: str, value: Any) -> None:
    group, _, key = path.rpartition(".")
    (preset[group] if group else preset)[key] = value

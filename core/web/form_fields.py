"""Form fields that several pages share."""

import re
from typing import Any

from django import forms

from core.basics.days import Day, to_date, to_day

_STEP = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*(s|m|min|h|d|)(?:[\s,;]+|$)", re.I)
_DECIMAL_COMMA = re.compile(r"(\d+),(\d+[a-z]*)", re.I)
_UNIT_S = {"d": 86_400, "h": 3600, "m": 60, "s": 1}


class PercentField(forms.FloatField):
    """A field that shows a percentage, such as 90, and whose value is a fraction, such as 0.9."""

    def __init__(self, **options: Any) -> None:
        super().__init__(widget=forms.NumberInput(attrs={"min": 70, "max": 99, "step": "any"}), **options)

    def prepare_value(self, value: Any) -> Any:
        return f"{value * 100:g}" if isinstance(value, float) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.to_python(self.prepare_value(initial)), data)

    def clean(self, value: Any) -> float | None:
        percent = super().clean(value)
        return None if percent is None else round(float(percent) / 100, 4)


class DayField(forms.DateField):
    widget = forms.DateInput(attrs={"type": "date"})

    def prepare_value(self, value: Any) -> Any:
        return to_date(value).isoformat() if isinstance(value, int) else value

    def clean(self, value: Any) -> Day | None:
        chosen = super().clean(value)
        return to_day(chosen) if chosen else None


class StepsField(forms.Field):
    """A field for learning steps such as "1m 10m 1d", whose value is a list of seconds.

    A number without a unit means minutes.
    """

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return " ".join(
            next(f"{s // size}{unit}" for unit, size in _UNIT_S.items() if s % size == 0) for s in value
        )

    def to_python(self, value: Any) -> list[int]:
        text = str(value or "").strip()[:500]
        if comma := _DECIMAL_COMMA.search(text):
            whole, rest = comma.groups()
            raise forms.ValidationError(
                f"The comma in “{comma[0]}” could mean two things. Write {whole}.{rest} for one step, "
                f"or {whole} {rest} for two."
            )
        if rest := _STEP.sub("", text):
            raise forms.ValidationError(
                f"“{rest.strip()}” is not a step. Write steps like this: 30s 10m 2h 1d."
            )
        return [
            round(float(number) * _UNIT_S[unit[:1].lower() or "m"]) for number, unit in _STEP.findall(text)
        ]

"""Turns `[[type:Field]]` markers into the input of the question and the comparison of the answer."""

import re
from collections.abc import Mapping

from core.rendering import cloze
from core.rendering.budget import Budget
from core.rendering.markup import attribute
from core.rendering.players import SOUND
from core.text.plain import plain_line

_MARKER = re.compile(r"\[\[type:(?P<cloze>cloze:)?(?P<nc>nc:)?(?P<field>[^\[\]]+)\]\]")
_INPUT = (
    '<input id="typeans" type="text" dir="auto" aria-label="Your answer" '
    'autocomplete="off" autocapitalize="off" spellcheck="false">'
)


def add_typing(markup: str, fields: Mapping[str, str], *, number: int, question: bool) -> str:
    budget = Budget()

    def element(found: re.Match[str]) -> str:
        value = budget.spend(fields.get(found["field"], ""))
        expected = plain_line(SOUND.sub("", cloze.text_to_type(value, number) if found["cloze"] else value))
        if not expected:
            return ""
        if question:
            return _INPUT
        marks = " data-ignore-marks" if found["nc"] else ""
        return f'<code id="typeans" dir="auto" data-expected="{attribute(expected)}"{marks}></code>'

    return _MARKER.sub(element, markup)

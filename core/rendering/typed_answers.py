"""Renders `[[type:Field]]` markers.

The question gets a text input, and the answer gets an element that compares the typed text with the field.
"""

import re
from collections.abc import Mapping

from core.rendering import cloze
from core.rendering.length_limit import LengthLimit
from core.rendering.markup import escape_attribute
from core.rendering.players import SOUND
from core.text.plain import plain_line

_MARKER = re.compile(r"\[\[type:(?P<cloze>cloze:)?(?P<nc>nc:)?(?P<field>[^\[\]]+)\]\]")
_INPUT = (
    '<input id="typeans" type="text" dir="auto" aria-label="Your answer" '
    'autocomplete="off" autocapitalize="off" spellcheck="false">'
)


def add_typed_answers(markup: str, fields: Mapping[str, str], *, number: int, question: bool) -> str:
    length_limit = LengthLimit()

    def element(found: re.Match[str]) -> str:
        value = length_limit.count(fields.get(found["field"], ""))
        expected = plain_line(SOUND.sub("", cloze.text_to_type(value, number) if found["cloze"] else value))
        if not expected:
            return ""
        if question:
            return _INPUT
        escaped = escape_attribute(expected)
        ignore_accents = " data-ignore-marks" if found["nc"] else ""
        return f'<code id="typeans" dir="auto" data-expected="{escaped}"{ignore_accents}></code>'

    return _MARKER.sub(element, markup)

"""Small pieces of HTML handling that the renderer's parts share."""

import html
import re

_MATHS = re.compile(r"\\[(\[](?:(?!\\[()\[\]]).)*+(?:\\[(\[](?:(?!\\[()\[\]]).)*+){0,20}\\[)\]]", re.S)
_TAG = re.compile(r"<[^<>]*>")
_BLANK = re.compile(r"(?:[ \t\n\r\f\v]|</?(?:br|div) ?/?>)*+", re.I)


def attribute(text: str) -> str:
    """Escape for an attribute. Brackets and backslashes too, so that later passes see no sound or maths."""
    return html.escape(text).replace("[", "&#91;").replace("\\", "&#92;")


def is_blank(field: str) -> bool:
    return _BLANK.fullmatch(field) is not None


def strip_tags_in_maths(markup: str) -> str:
    """MathJax cannot read across tags, so a deletion inside a formula becomes plain text."""
    return _MATHS.sub(lambda formula: _TAG.sub("", formula[0]), markup)

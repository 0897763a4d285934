"""HTML helpers that the rendering modules share."""

import html
import re

_MATHS = re.compile(r"\\[(\[](?:(?!\\[()\[\]]).)*+(?:\\[(\[](?:(?!\\[()\[\]]).)*+){0,20}\\[)\]]", re.S)
_TAG = re.compile(r"<[^<>]*>")
_BLANK = re.compile(r"(?:[ \t\n\r\f\v]|</?(?:br|div) ?/?>)*+", re.I)


def escape_attribute(text: str) -> str:
    """Escape text for an HTML attribute.

    `[` and backslashes are escaped too, so that later rendering steps do not find sound tags or formulas
    inside the attribute.
    """
    return html.escape(text).replace("[", "&#91;").replace("\\", "&#92;")


def is_blank(field: str) -> bool:
    return _BLANK.fullmatch(field) is not None


def strip_tags_in_maths(markup: str) -> str:
    """Remove HTML tags, such as those around a cloze deletion, from formulas.

    MathJax cannot parse a formula that contains tags.
    """
    return _MATHS.sub(lambda formula: _TAG.sub("", formula[0]), markup)

"""Renders image occlusion shapes as empty elements.

The card frame draws the masks from the elements' data attributes.
"""

import re

from core.rendering.markup import escape_attribute

PREFIX = "image-occlusion:"

_PART = re.compile(r"(?:\\.|[^:\\])+", re.S)
_PROPERTIES = {"left", "top", "width", "height", "rx", "ry", "points", "angle", "fill", "text", "scale"}
_RENAMED = {"oi": "occludeInactive", "fs": "font-size"}  # Anki's templates expect these names.


def mask(text: str, ordinal: str, *, active: bool, question: bool) -> str:
    shape, *properties = _PART.findall(text.removeprefix(PREFIX)) or [""]
    if (active and question) or ordinal == "0":
        role = "cloze"
    else:
        role = "cloze-highlight" if active else "cloze-inactive"
    data = {"ordinal": ordinal, "shape": shape}
    for name, _, value in (each.partition("=") for each in properties):
        if name in _PROPERTIES or name in _RENAMED:
            data[_RENAMED.get(name, name)] = re.sub(r"\\([:\\])", r"\1", value)
    attributes = " ".join(f'data-{name}="{escape_attribute(value)}"' for name, value in data.items())
    return f'<div class="{role}" {attributes}></div>'

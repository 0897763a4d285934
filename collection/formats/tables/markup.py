"""Decides whether a cell is HTML or plain text, for tables that do not say."""

import re
from enum import Enum, auto

_TAG = re.compile(
    r"<(/?)(a|b|i|u|s|p|em|strong|su[bp]|div|span|font|ruby|[ou]l|li|table|code|pre|h\d"
    r"|mark|kbd|small|audio|video|blockquote)(?:\s[^<>]*)?>",
    re.I,
)
_MEDIA = re.compile(r"<(?:img|audio|video|source)\s[^<>]*\bsrc\s*=", re.I)
_BREAK_OR_ENTITY = re.compile(
    r"<[bh]r ?/?>|&(?:nbsp|amp|lt|gt|quot|#\d+|[a-z](?:acute|grave|uml|circ|tilde|cedil));", re.I
)


class Markup(Enum):
    NONE = auto()
    FORMATTING = auto()  # The cell has a picture, or text inside a pair of tags.
    # The cell is about HTML, as `</div>` or `&amp;` alone is. Read as HTML, it would lose what it says.
    QUOTED = auto()
    UNCLEAR = auto()  # The cell is text with a line break tag or an entity in it.


def markup_in(cell: str) -> Markup:
    if "<" not in cell and "&" not in cell:
        return Markup.NONE
    if _MEDIA.search(cell):
        return Markup.FORMATTING
    tags = _TAG.findall(cell)
    opened, closed = ({name.lower() for slash, name in tags if slash == end} for end in ("", "/"))
    if not _BREAK_OR_ENTITY.sub("", _TAG.sub("", cell)).strip():
        return Markup.QUOTED
    if opened & closed:
        return Markup.FORMATTING
    if closed:
        return Markup.QUOTED
    return Markup.UNCLEAR if _BREAK_OR_ENTITY.search(cell) else Markup.NONE

"""Finds and rewrites references to media files in fields, templates and CSS."""

import html
import re
from collections.abc import Callable, Mapping
from urllib.parse import quote

from core.rendering.file_names import without_current_folder
from core.rendering.players import SOUND
from core.text.characters import normalized, unescaped

_TAG = re.compile(
    r"""<(?:img|audio|video|source|object|embed|track|iframe)\b(?:"[^"<]*"|'[^'<]*'|[^<>"'])*?\s(?:src|data)\s*=\s*"""
    r"""(?:"([^"]+)"|'([^']+)'|([^\s"'>]+))""",
    re.I,
)
_ASSET = re.compile(
    r"""(?:\burl\(\s*|@import\s+(?=["'])|<(?:script|link)\b[^<>]*?\s(?:src|href)\s*=\s*)"""
    r"""(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'()<>]+))""",
    re.I,
)
_SCRIPT = re.compile(r"(<script\b.*?(?:</script>|\Z))", re.S | re.I)
_NOT_A_FILE = re.compile(r"(?:https?|ftp|data|blob|about|javascript):|//|.*\{\{", re.I)


def media_names(markup: str) -> set[str]:
    names = (_name(found) for pattern in (_TAG, SOUND, _ASSET) for found in pattern.finditer(markup))
    return {name for name in names if not _NOT_A_FILE.match(name)}


def loads_from_the_web(markup: str) -> bool:
    names = (_name(found) for pattern in (_TAG, _ASSET) for found in pattern.finditer(markup))
    return any(name.lower().startswith(("http:", "https:", "//")) for name in names)


def embeds_unshowable_file(markup: str) -> bool:
    """Return whether a tag embeds a media file that the card frame does not show, such as a PDF."""
    embedded = (found for found in _TAG.finditer(markup) if not _NOT_A_FILE.match(_name(found)))
    return any(
        found[0].lower().startswith(("<object", "<embed"))
        or (found[0].lower().startswith("<iframe") and not _name(found).lower().endswith((".html", ".htm")))
        for found in embedded
    )


def rename_media(markup: str, new_names: Mapping[str, str]) -> str:
    def renamed(name: str) -> str | None:
        return html.escape(new_names[name], quote=False) if name in new_names else None

    for pattern in (_TAG, SOUND, _ASSET) if new_names else ():
        markup = _rewrite(pattern, markup, renamed)
    return markup


def encode_media_urls(markup: str) -> str:
    """Percent-encode the file names in media tags, except inside scripts.

    Fields store file names unencoded, and a browser would misread a `#`, `%` or `?` in them.
    """

    def encoded(name: str) -> str | None:
        return None if _NOT_A_FILE.match(name) else quote(without_current_folder(name), safe="")

    pieces = _SCRIPT.split(markup)
    pieces[::2] = [_rewrite(_TAG, piece, encoded) for piece in pieces[::2]]
    return "".join(pieces)


def _name(found: re.Match[str]) -> str:
    return normalized(unescaped(found[found.lastindex or 0]))


def _rewrite(pattern: re.Pattern[str], markup: str, change: Callable[[str], str | None]) -> str:
    def replace(found: re.Match[str]) -> str:
        if (new_name := change(_name(found))) is None:
            return found[0]
        start, end = found.span(found.lastindex or 0)
        return markup[found.start() : start] + new_name + markup[end : found.end()]

    return pattern.sub(replace, markup)

"""Decides which fields can be edited as rich text, and sanitises them.

The editor runs outside the sandboxed card frame, so it must not receive unsafe HTML.
"""

from html.parser import HTMLParser

import nh3

from core.rendering.cloze import ESCAPED_MARK
from core.rendering.references import loads_from_the_web
from core.text.characters import unescaped, with_short_references

_TAGS = {
    *("a", "b", "big", "blockquote", "br", "center", "code", "del", "div", "em", "font", "hr", "i", "img"),
    *("h1", "h2", "h3", "h4", "h5", "h6"),
    *("ins", "kbd", "li", "mark", "ol", "p", "pre", "rb", "rp", "rt", "ruby"),
    *("s", "small", "span", "strike", "strong", "sub", "sup", "u", "ul"),
    *("table", "tbody", "td", "tfoot", "th", "thead", "tr"),
}
_ATTRIBUTES = {
    "*": {"align", "class", "dir", "lang", "style", "title"},
    "a": {"href"},
    "font": {"color", "face", "size"},
    "img": {"alt", "height", "src", "width"},
    "ol": {"start", "type"},
    "table": {"border", "cellpadding", "cellspacing"},
    "td": {"colspan", "rowspan"},
    "th": {"colspan", "rowspan"},
}
_cleaner = nh3.Cleaner(
    tags=_TAGS, attributes=_ATTRIBUTES, link_rel=None, url_schemes={"http", "https", "mailto"}
)


def rich_text(field: str) -> str | None:
    """Return the sanitised HTML of a field, or None if the field must be edited as HTML source.

    That is the case if sanitising would remove a tag, attribute or comment, or if the field loads a file from
    the web. It is also the case if a browser would turn character references into the marks of a deletion.
    """
    if ESCAPED_MARK.search(field) and "{{c" in unescaped(field):
        return None
    cleaned = _cleaner.clean(field)
    return (
        cleaned if _markup_parts(field) <= _markup_parts(cleaned) and not loads_from_the_web(field) else None
    )


def _markup_parts(markup: str) -> set[tuple[str, ...]]:
    parser = _MarkupCollector()
    parser.feed(with_short_references(markup))
    return parser.parts


class _MarkupCollector(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: set[tuple[str, ...]] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.parts |= {(tag,), *((tag, name, value or "") for name, value in attrs)}

    def handle_comment(self, data: str) -> None:
        self.parts.add(("comment",))

    def parse_html_declaration(self, i: int) -> int:
        self.parts.add(("comment",))
        return i + 2  # HTMLParser's own method raises an error if an unknown keyword follows `<![`.

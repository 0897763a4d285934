"""Which fields can be edited as rich text. The editor is outside the card frame, so they are cleaned."""

from html.parser import HTMLParser

import nh3

from core.rendering.references import loads_from_the_web
from core.text.characters import with_short_references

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
    """None if cleaning would lose something. Such a field is edited as HTML."""
    cleaned = _cleaner.clean(field)
    return cleaned if _parts(field) <= _parts(cleaned) and not loads_from_the_web(field) else None


def _parts(markup: str) -> set[tuple[str, ...]]:
    parser = _Inventory()
    parser.feed(with_short_references(markup))
    return parser.parts


class _Inventory(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: set[tuple[str, ...]] = set()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.parts |= {(tag,), *((tag, name, value or "") for name, value in attrs)}

    def handle_comment(self, data: str) -> None:
        self.parts.add(("comment",))

    def parse_html_declaration(self, i: int) -> int:
        self.parts.add(("comment",))
        return i + 2  # The base class fails on `<![` with an unknown word.

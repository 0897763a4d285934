"""Converts one side of a card from Markdown to the HTML of a field."""

import html
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.html_blocks import block_names
from markdown_it.token import Token

from collection.formats import limits
from collection.formats.markdown.macros import Macros
from collection.formats.markdown.masking import PROTECTED, Document
from collection.formats.markdown.records import CLOSE, OPEN, PART
from collection.formats.markdown.vault import MACROS, Vault, is_markdown_name, media_kind
from collection.formats.warnings import Warnings
from core.rendering.cloze import write_deletion
from core.rendering.references import media_names, rename_media

# Finished HTML waits outside the text while Markdown is applied. These two noncharacters enclose its index.
_PLACEHOLDER = re.compile("\ufdd0(\\d+)\ufdd1")
_SPECIAL = re.compile(
    PROTECTED.pattern
    + r"""| (?P<embeds>!?)\[\[(?P<target>[^\[\]|\n]+)(?:\|(?P<label>[^\[\]\n]*))?\]\]
    | (?P<mark>(?<!=)==(?!=))
    """,
    PROTECTED.flags,
)
_DELETION = re.compile(f"{OPEN}([\\d,]+){PART}([^{OPEN}{PART}]*){PART}([^{OPEN}{PART}{CLOSE}]*){CLOSE}")
_WEB_ADDRESS = re.compile(r"(?:https?|data):|//", re.I)
_HTML_TAG = re.compile(r"</?([A-Za-z][\w-]*)")
_HTML_NAMES = {
    *block_names,
    *("a", "abbr", "audio", "b", "big", "br", "cite", "code", "del", "em", "font", "i", "img", "ins", "kbd"),
    *(
        "mark",
        "pre",
        "q",
        "rp",
        "rt",
        "ruby",
        "s",
        "small",
        "source",
        "span",
        "strong",
        "sub",
        "sup",
        "u",
        "video",
    ),
}


class Renderer:
    def __init__(self, vault: Vault, warnings: Warnings) -> None:
        self._vault, self._warnings, self._path = vault, warnings, ""
        self._documents: dict[str, Document | None] = {}
        self._finished: list[str] = []
        self._embedded_length = 0
        macros = self._document(MACROS) if MACROS in vault.files else None
        self._macros = Macros(macros.text if macros else "")
        # Obsidian shows a single line break, and standard Markdown does not.
        self._parsers = {breaks: self._parser(breaks) for breaks in (True, False)}

    def render(self, markdown: str, path: str, *, shows_line_breaks: bool) -> str:
        self._path, self._finished, self._embedded_length = path, [], 0
        markdown = self._prepared(re.sub("[\ufdd0\ufdd1]", "", markdown), embeds_notes=True)
        markup: str = self._parsers[shows_line_breaks].render(markdown).strip()
        if markup.startswith("<p>") and markup.find("</p>") == len(markup) - len("</p>"):
            markup = markup[len("<p>") : -len("</p>")]
        markup = _PLACEHOLDER.sub(lambda found: self._finished[int(found[1])], markup)
        return _DELETION.sub(lambda found: write_deletion(*found.groups()), markup.replace("<br>\n", "<br>"))

    def _parser(self, breaks: bool) -> MarkdownIt:
        def image(_: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
            address, (alt, _, width) = str(tokens[index].attrs["src"]), tokens[index].content.partition("|")
            return self._media(address if _WEB_ADDRESS.match(address) else unquote(address), alt, width)

        def raw_html(_: Any, tokens: Sequence[Token], index: int, *rest: Any) -> str:
            return self._raw_html(tokens[index].content)

        parser = MarkdownIt("commonmark", {"breaks": breaks, "xhtmlOut": False}).enable(
            ["table", "strikethrough"]
        )
        parser.disable("reference")  # Otherwise a line such as "[1]: text" would vanish.
        for name, rule in (("image", image), ("html_inline", raw_html), ("html_block", raw_html)):
            parser.add_render_rule(name, rule)
        return parser

    def _prepared(self, markdown: str, *, embeds_notes: bool) -> str:
        """Replace what standard Markdown lacks: maths, Obsidian's links and its ==highlights==."""
        is_marking = False

        def replacement(found: re.Match[str]) -> str:
            nonlocal is_marking
            if formula := found["display"] or found["maths"]:
                formula = html.escape(self._macros.added_to(formula.strip()), quote=False)
                return self._placeholder(rf"\[{formula}\]" if found["display"] else rf"\({formula}\)")
            if found["target"]:
                return self._wiki_link(found, embeds_notes)
            if found["mark"] and (is_marking or _opens_highlight(found)):
                is_marking = not is_marking
                return "<mark>" if is_marking else "</mark>"
            return "" if found["comment"] else found[0]

        return _SPECIAL.sub(replacement, markdown)

    def _wiki_link(self, link: re.Match[str], embeds_notes: bool) -> str:
        target, label = link["target"].removesuffix("\\").strip(), (link["label"] or "").strip()
        name, _, heading = target.partition("#")
        if link["embeds"] and media_kind(name):
            return self._placeholder(self._media(name, "", label))
        if link["embeds"]:
            if embeds_notes and (text := self._embedded_note(name, heading)):
                return self._prepared(text, embeds_notes=False)
            self._warnings.count_once("Embedded notes or files of which cards show only the name", target)
        return label or target.replace("#", " › ").strip(" ›")

    def _embedded_note(self, name: str, heading: str) -> str | None:
        path = (
            self._vault.find(name if is_markdown_name(name) else f"{name}.md", self._path)
            if name
            else self._path
        )
        if not (document := self._document(path)):
            return None
        start, end = document.start, len(document.text)
        if heading:
            title = re.compile(rf"^(#{{1,6}}) +{re.escape(heading)} *$", re.M | re.I).search(document.masked)
            if not title:
                return None
            following = re.compile(rf"^#{{1,{len(title[1])}}} ", re.M).search(document.masked, title.end())
            start, end = title.end(), following.start() if following else end
        self._embedded_length += end - start
        fits = self._embedded_length <= limits.CARD_TEXT_LENGTH
        return document.text[start:end].strip() if fits else None

    def _document(self, path: str | None) -> Document | None:
        if path is not None and path not in self._documents:
            self._documents[path] = None
            if self._vault.files[path].size <= limits.CARD_TEXT_LENGTH:
                with suppress(UnicodeDecodeError):
                    self._documents[path] = Document(self._vault.text_of(path))
        return self._documents.get(path or "")

    def _media(self, reference: str, alt: str, size: str) -> str:
        is_file = not _WEB_ADDRESS.match(reference)
        name = html.escape(
            self._vault.media_name(reference, self._path) if is_file else reference, quote=not is_file
        )
        if is_file and media_kind(reference) in ("audio", "video"):
            return f"[sound:{name}]"
        width = re.match(r"\d{1,4}", size)
        details = f' alt="{html.escape(alt)}"' * bool(alt) + (f' width="{width[0]}"' if width else "")
        return f'<img src="{name}"{details}>'

    def _raw_html(self, markup: str) -> str:
        """Something that only looks like a tag, as in List<String>, stays visible."""
        if not ((tag := _HTML_TAG.match(markup.lstrip())) and tag[1].lower() in _HTML_NAMES):
            return html.escape(markup, quote=False)
        names = {name: self._vault.media_name(unquote(name), self._path) for name in media_names(markup)}
        return rename_media(markup, names)

    def _placeholder(self, markup: str) -> str:
        self._finished.append(markup)
        return f"\ufdd0{len(self._finished) - 1}\ufdd1"


def _opens_highlight(mark: re.Match[str]) -> bool:
    return bool(re.match(r"(?![\s=])(?:(?!==).)++(?<!\s)==", mark.string[mark.end() : mark.end() + 2000]))

"""Turns the Markdown files of the manual into pages of the site."""

import re
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt
from markdown_it.token import Token

_LINK_TO_PAGE = re.compile(r"(?:\.\./|docs/)?(\w+)\.md(#.*)?")
_LONG_CELL = 24  # On a phone, a cell with more characters gets a line of its own.


class Entry(NamedTuple):
    name: str
    title: str
    summary: str


CONTENTS = {
    "For learners": [
        Entry("start", "Getting started", "Your first cards, and the Today page"),
        Entry("studying", "Studying", "The four buttons, keys and daily limits"),
        Entry("offline", "Studying offline", "On a train, or wherever there is no connection"),
        Entry("plans", "Exams and other plans", "Exams, holidays and catching up"),
        Entry("classes", "Classes", "For teachers and their pupils"),
        Entry("dashboard", "The dashboard", "What it tells you, and how it is calculated"),
        Entry("browsing", "Browsing", "Finding cards, and changing many at once"),
        Entry("editing", "Adding and editing", "Notes, masked pictures, note types and tidying up"),
        Entry("importing", "Importing and exporting", "Anki files, spreadsheets, highlights and Markdown"),
        Entry("sync", "Syncing with Anki", "Using Anki’s apps and srsweb together"),
        Entry("ankiconnect", "Connecting programs", "Yomitan, asbplayer, Obsidian and AI assistants"),
        Entry("retention", "Your target", "How much you aim to remember, and what that costs"),
        Entry("reading", "Reading decks", "Cards that you read, and are never tested on"),
        Entry("words", "Words", "What note, preset, suspend and other words mean"),
    ],
    "How the predictions work": [
        Entry("models", "Memory models", "How your schedule is tuned, and how accurate it is"),
        Entry("benchmark", "The benchmark", "Comparing the published models"),
        Entry("research", "Trying your own model", "Scoring a model that you wrote in a Python file"),
        Entry("neural", "Neural models", "The neural networks in the benchmark"),
    ],
    "For whoever runs the site": [
        Entry("deployment", "Deployment", "Installing, settings and accounts"),
        Entry("https", "HTTPS", "Putting Caddy or nginx in front"),
        Entry("backups", "Backups and upgrades", "Making and restoring backups"),
        Entry("limits", "Limits", "Sizes, and how long things are kept"),
        Entry("speed", "Speed", "Large collections, and many learners at once"),
        Entry("changelog", "Changelog", "What is new, and the upgrade steps"),
    ],
    "For programmers": [
        Entry("api", "Commands and API", "The command line and the REST API"),
        Entry("architecture", "Architecture", "How the code is arranged"),
        Entry("contributing", "Contributing", "Tests and releases"),
    ],
}
PAGE_NAMES = {entry.name for entries in CONTENTS.values() for entry in entries}


class Page(NamedTuple):
    title: str
    html: SafeString


@cache
def rendered_page(name: str) -> Page:
    """Render one of `PAGE_NAMES`. HTML in the file is shown as text."""
    path = settings.ASSETS_DIR / ("CHANGELOG.md" if name == "changelog" else f"docs/{name}.md")
    markdown = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = markdown.parse(path.read_text(encoding="utf-8"))
    _name_headings(tokens)
    _point_links_at_pages(tokens)
    _label_cells(tokens)
    return Page(_text(tokens[1]), mark_safe(markdown.renderer.render(tokens, markdown.options, {})))


def _text(inline: Token) -> str:
    return "".join(child.content for child in inline.children or [])


def _name_headings(tokens: list[Token]) -> None:
    """Give each heading the id that GitHub gives it, so that a link to a section works in both places."""
    for token, following in pairwise(tokens):
        if token.type == "heading_open":
            token.attrSet("id", re.sub(r"[^\w -]", "", _text(following).lower()).replace(" ", "-"))


def _point_links_at_pages(tokens: list[Token]) -> None:
    for link in (child for token in tokens for child in token.children or [] if child.type == "link_open"):
        if found := _LINK_TO_PAGE.fullmatch(str(link.attrs["href"])):
            link.attrSet("href", reverse("manual-page", args=[found[1].lower()]) + (found[2] or ""))


def _label_cells(tokens: list[Token]) -> None:
    """Give each cell its column's heading, which a phone shows when it turns the row into a card."""
    headings: list[str] = []
    column = 0
    for token, following in pairwise(tokens):
        if token.type == "table_open":
            headings = []
            token.attrSet("class", "as-cards")
        elif token.type == "tr_open":
            column = 0
        elif token.type in ("th_open", "td_open"):
            # The content security policy allows no `style` attribute.
            if token.attrs.pop("style", "") == "text-align:right":
                token.attrJoin("class", "number")
            if token.type == "th_open":
                headings.append(_text(following))
            else:
                token.attrSet("data-label", headings[column])
                if len(_text(following)) > _LONG_CELL:
                    token.attrJoin("class", "long")
            column += 1

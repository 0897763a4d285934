"""Parses a card template into text, `{{replacements}}` and `{{#sections}}`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from core.basics.errors import UserError

MAX_NESTING = 100
_OLD_DELIMITERS = "{{=<% %>=}}"


class TemplateError(UserError):
    pass


@dataclass(frozen=True)
class Replacement:
    name: str
    # The filters are listed in the order in which they apply, which is right to left in the tag.
    filters: tuple[str, ...]


@dataclass(frozen=True)
class Section:
    name: str
    inverted: bool
    children: list["Node"] = field(default_factory=list)


Node = str | Replacement | Section


@lru_cache(maxsize=256)
def parse(template: str) -> list[Node]:
    open_sections = [Section("", inverted=False)]
    for text, is_tag in _tokens(template):
        siblings = open_sections[-1].children
        if not is_tag:
            siblings.append(text)
        elif len(text) > 1 and text[0] in "#^":
            if len(open_sections) > MAX_NESTING:
                raise TemplateError(f"Sections are nested more than {MAX_NESTING} deep.")
            section = Section(text[1:].lstrip(), inverted=text[0] == "^")
            siblings.append(section)
            open_sections.append(section)
        elif len(text) > 1 and text[0] == "/":
            if len(open_sections) == 1 or open_sections.pop().name != text[1:].lstrip():
                raise TemplateError("{{" + text + "}} does not match the section that was opened last.")
        else:
            name, *filters = reversed(text.split(":"))
            siblings.append(Replacement(name, tuple(filters)))
    if len(open_sections) > 1:
        raise TemplateError("{{/" + open_sections[-1].name + "}} is missing.")
    return open_sections[0].children


def walk(nodes: list[Node]) -> Iterator[Replacement | Section]:
    for node in nodes:
        if not isinstance(node, str):
            yield node
        if isinstance(node, Section):
            yield from walk(node.children)


def _tokens(template: str) -> Iterator[tuple[str, bool]]:
    """Split the template into (text, is_tag) pairs.

    For a tag, the text is what stands between the delimiters. Tags inside HTML comments are treated as plain
    text.
    """
    if template.lstrip().startswith(_OLD_DELIMITERS):
        template, closers = template.lstrip().removeprefix(_OLD_DELIMITERS), {"<%": "%>"}
    else:
        closers = {"{{": "}}", "<!--": "-->"}
    last_close = {opener: template.rfind(closer) for opener, closer in closers.items()}
    consumed = 0
    for found in re.finditer("|".join(f"(?=({re.escape(opener)}))" for opener in closers), template):
        opener = found[found.lastindex or 0]
        inside = found.start() + len(opener)
        if found.start() < consumed or inside > last_close[opener]:
            continue
        close = template.index(closers[opener], inside)
        end = close + len(closers[opener])
        if opener == "<!--":
            yield template[consumed:end], False
        else:
            yield template[consumed : found.start()], False
            yield template[inside:close].lstrip("{").strip(), True
        consumed = end
    yield template[consumed:], False

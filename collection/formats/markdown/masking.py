"""Hides code, maths and comments, so that nothing in them is taken for the syntax of a card."""

import re
from bisect import bisect
from functools import cached_property

HIDDEN, COMMENT = "\1", "\2"

# No alternative can be tried over the same stretch of text more than a few times.
PROTECTED = re.compile(
    r"""
    (?P<prefix>^(?:[QAC]:|[-*+]\ )?[ \t>]*+)
        (?P<fence>(?P<sign>`{3,10}+(?![^\n]*`)|~{3,10}+(?!~))[^\n]*+(?:\n[^\n]*+)*?\n[ \t>]*+(?P=sign)[`~]*)
    | (?P<comment><!--(?:(?!<!--|-->)[\s\S])*+-->)
    | (?P<code>(?<![`\\])(?P<ticks>`{1,3}+)(?!`)[^\n]+?(?<!`)(?P=ticks)(?!`))
    | (?<!\\)\$\$(?P<display>(?:(?!\$\$|\n[ \t]*\n)[\s\S])++)\$\$
    | (?<![\\$])\$(?![\s$])(?P<maths>(?:\\.|[^$\\\n`])++)(?<!\s)\$(?!\d)
    """,
    re.M | re.X,
)
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n((?:(?![QAC]:).*\n){0,500}?)---[ \t]*(?:\n|\Z)")


class Document:
    """A file's text, and a masked copy of the same length. A position means the same place in both."""

    def __init__(self, text: str) -> None:
        self.text = text.replace("\ufeff", "").translate({ord(HIDDEN): None, ord(COMMENT): None})
        found = _FRONT_MATTER.match(self.text)
        # A file may also begin with a rule, in which case cards follow instead of keys.
        is_front_matter = found and re.match(r"\s*(?:#.*\s*)*(?:[\w\"' -]+(?::\s|:$|=)|\Z)", found[1])
        self.front_matter, self.start = (found[1], found.end()) if found and is_front_matter else ("", 0)
        self.masked = "\n" * self.start + PROTECTED.sub(_mask, self.text[self.start :])

    def line_at(self, position: int) -> int:
        return bisect(self._line_starts, position)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(found.end() for found in re.finditer("\n", self.text))]


def _mask(found: re.Match[str]) -> str:
    prefix = found["prefix"] or ""
    return prefix + (COMMENT if found["comment"] else HIDDEN) * (len(found[0]) - len(prefix))

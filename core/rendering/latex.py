"""Replaces LaTeX tags with the images that Anki generated for them and included in the deck's media."""

import hashlib
import re
from collections.abc import Iterator

from core.rendering.markup import escape_attribute
from core.text.plain import strip_markup

_LATEX = re.compile(r"\[(latex|\$\$?)\]((?:(?!\[/?\1\]).)++)\[/\1\]", re.S | re.I)
_NEWLINE = re.compile(r"<br(?: /)?>|<div>", re.I)
_WRAPPERS = {"latex": ("", ""), "$": ("$", "$"), "$$": (r"\begin{displaymath}", r"\end{displaymath}")}


def add_latex_images(markup: str, *, svg: bool) -> str:
    def image(found: re.Match[str]) -> str:
        source = _source(found)
        return f'<img class="latex" alt="{escape_attribute(source)}" src="{_file_name(source, svg)}">'

    return _LATEX.sub(image, markup)


def latex_files(markup: str, *, svg: bool) -> Iterator[str]:
    return (_file_name(_source(found), svg) for found in _LATEX.finditer(markup))


def _source(found: re.Match[str]) -> str:
    before, after = _WRAPPERS[found[1].lower()]
    return before + strip_markup(_NEWLINE.sub("\n", found[2])) + after


def _file_name(source: str, svg: bool) -> str:
    digest = hashlib.sha1(source.encode(), usedforsecurity=False).hexdigest()
    return f"latex-{digest}.{'svg' if svg else 'png'}"

"""Applies the filters in template tags of the form `{{filter:Field}}`."""

import html
import re
from collections.abc import Callable

from core.rendering import cloze
from core.rendering.length_limit import LengthLimit
from core.rendering.markup import escape_attribute
from core.rendering.syntax import Replacement
from core.text.plain import strip_markup

_READING = re.compile(r"\[([^\[\]\n]+)\]")
_WOULD_BE_ENTITY = re.compile(r"&(?=#?\w+;)")
_RUBY = {
    "furigana": "<ruby><rb>{base}</rb><rt>{reading}</rt></ruby>",
    "kanji": "{base}",
    "kana": "{reading}",
}


def apply_filters(
    tag: Replacement, value: str, length_limit: LengthLimit, *, number: int, question: bool
) -> str:
    if tag.filters[-1:] == ("type",):
        # `add_typed_answers` later replaces this marker with an input on the question side and a comparison
        # on the answer side. Replacing it later also covers markers that reach the answer through
        # {{FrontSide}}.
        mode = "".join(f"{name}:" for name in ("cloze", "nc") if name in tag.filters)
        return f"[[type:{mode}{tag.name}]]"
    for name in tag.filters:
        value = _apply(name, length_limit.count(value), tag.name, number, question)
    return value


def _apply(name: str, value: str, field_name: str, number: int, question: bool) -> str:
    match name.partition(" "):
        case ("text", "", ""):
            # Stripping the markup also unescapes the text, so it must be escaped again. Only what is unsafe
            # is escaped, because templates also insert this text into scripts.
            return _WOULD_BE_ENTITY.sub("&amp;", strip_markup(value)).replace("<", "&lt;")
        case ("furigana" | "kanji" | "kana", "", ""):
            return _with_readings(value, _RUBY[name].format)
        case ("hint", "", "") if value.strip():
            link = f'<a class="hint" href="#" role="button" data-hint>{html.escape(field_name)}</a>'
            return f'\n{link}<div class="hint" style="display: none">{value}</div>\n'
        case ("cloze", "", ""):
            return cloze.render(value, number, question=question)
        case ("cloze-only", "", ""):
            return cloze.active_deletions_text(value, number, question=question)
        case ("tts", " ", options):
            return f"[anki:tts lang={escape_attribute(options)}]{value}[/anki:tts]"
    return value  # An unknown filter probably comes from an Anki add-on, and is ignored.


def _with_readings(text: str, write: Callable[..., str]) -> str:
    """Replace each `base[reading]` with the result of `write`.

    The base is the text since the last space, HTML tag or reading.
    """
    text = text.replace("&nbsp;", " ")
    pieces, consumed = [], 0
    for found in _READING.finditer(text):
        before = text[consumed : found.start()]
        cut = max(before.rfind(" "), before.rfind(">")) + 1
        if found[1].startswith("sound:") or cut == len(before):
            pieces.append(before + found[0])
        else:
            pieces.append(before[:cut].removesuffix(" ") + write(base=before[cut:], reading=found[1]))
        consumed = found.end()
    return "".join(pieces) + text[consumed:]

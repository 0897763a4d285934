"""The filters of `{{filter:Field}}`."""

import html
import re
from collections.abc import Callable

from core.rendering import cloze
from core.rendering.budget import Budget
from core.rendering.markup import attribute
from core.rendering.syntax import Replacement
from core.text.plain import strip_markup

_READING = re.compile(r"\[([^\[\]\n]+)\]")
_WOULD_BE_ENTITY = re.compile(r"&(?=#?\w+;)")
_RUBY = {
    "furigana": "<ruby><rb>{base}</rb><rt>{reading}</rt></ruby>",
    "kanji": "{base}",
    "kana": "{reading}",
}


def apply_filters(tag: Replacement, value: str, budget: Budget, *, number: int, question: bool) -> str:
    if tag.filters[-1:] == ("type",):
        # A marker for now: the answer shows it as a comparison, also where it arrives through FrontSide.
        mode = "".join(f"{name}:" for name in ("cloze", "nc") if name in tag.filters)
        return f"[[type:{mode}{tag.name}]]"
    for name in tag.filters:
        value = _apply(name, budget.spend(value), tag.name, number, question)
    return value


def _apply(name: str, value: str, field_name: str, number: int, question: bool) -> str:
    match name.partition(" "):
        case ("text", "", ""):
            # Escaped again, but as little as is safe: templates also put this text into scripts.
            return _WOULD_BE_ENTITY.sub("&amp;", strip_markup(value)).replace("<", "&lt;")
        case ("furigana" | "kanji" | "kana", "", ""):
            return _with_readings(value, _RUBY[name].format)
        case ("hint", "", "") if value.strip():
            link = f'<a class="hint" href="#" role="button" data-hint>{html.escape(field_name)}</a>'
            return f'\n{link}<div class="hint" style="display: none">{value}</div>\n'
        case ("cloze", "", ""):
            return cloze.render(value, number, question=question)
        case ("cloze-only", "", ""):
            return cloze.only_active(value, number, question=question)
        case ("tts", " ", options):
            return f"[anki:tts lang={attribute(options)}]{value}[/anki:tts]"
    return value  # Unknown filters belong to add-ons.


def _with_readings(text: str, write: Callable[..., str]) -> str:
    """Rewrite each `base[reading]`. The base runs back to a space, a tag or the previous reading."""
    text = text.replace("&nbsp;", " ")
    pieces, done = [], 0
    for found in _READING.finditer(text):
        before = text[done : found.start()]
        cut = max(before.rfind(" "), before.rfind(">")) + 1
        if found[1].startswith("sound:") or cut == len(before):
            pieces.append(before + found[0])
        else:
            pieces.append(before[:cut].removesuffix(" ") + write(base=before[cut:], reading=found[1]))
        done = found.end()
    return "".join(pieces) + text[done:]

"""Turns `[sound:…]` and speech tags into elements that the card frame plays."""

import re
from urllib.parse import quote

from core.rendering.file_names import without_current_folder
from core.rendering.markup import escape_attribute
from core.text.characters import unescaped
from core.text.plain import plain_line

SOUND = re.compile(r"\[sound:((?:[^\[\]\n]|\[(?!sound:))++)\]")
_SPEECH = r"\[anki:tts\b([^\[\]]*)\]((?:(?!\[/?anki:tts).)*+)\[/anki:tts\]"
_PLAYABLE = re.compile(f"{SOUND.pattern}|{_SPEECH}", re.S)
_VIDEO_ENDINGS = (".mp4", ".m4v", ".mov", ".webm", ".mkv", ".ogv", ".avi", ".mpg", ".mpeg", ".3gp")
_ICON = (
    '<svg class="playImage" viewBox="0 0 40 40" aria-hidden="true">'
    '<circle cx="20" cy="20" r="19"/><path d="M16 12v16l13-8z"/></svg>'
)


def add_players(markup: str, *, autoplay: bool) -> str:
    flag = " data-autoplay" if autoplay else ""

    def player(found: re.Match[str]) -> str:
        if found[1] is None:
            return _button(_speech_data(found[2], found[3]) + flag)
        name = without_current_folder(unescaped(found[1]))
        if name.lower().endswith(_VIDEO_ENDINGS):
            return f'<video data-sound="{quote(name, safe="")}"{flag} controls playsinline></video>'
        return _button(f'data-sound="{quote(name, safe="")}"{flag}')

    return _PLAYABLE.sub(player, markup)


def _speech_data(options: str, markup: str) -> str:
    given = dict(option.split("=", 1) for option in unescaped(options).split() if "=" in option)
    data = {"speak": plain_line(SOUND.sub("", markup)).replace("[...]", "blank")}
    data |= {name: given[name] for name in ("lang", "voices", "speed") if name in given}
    return " ".join(f'data-{name}="{escape_attribute(value)}"' for name, value in data.items())


def _button(data: str) -> str:
    # The class names match Anki's, because the CSS and scripts of shared decks refer to them.
    return f'<a class="replay-button soundLink" href="#" role="button" aria-label="Play" {data}>{_ICON}</a>'

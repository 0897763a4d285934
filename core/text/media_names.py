"""The names that a media file may have. They work in a field, on every file system and in Anki's apps."""

import re

from core.text.characters import normalized

MAX_BYTES = 120
_UNSAFE = re.compile(r'[][<>:"/?*^\\|\x00-\x1f\x7f]')
_RESERVED_ON_WINDOWS = re.compile(r"\A(con|prn|aux|nul|com\d|lpt\d)(?=\.|\Z)", re.I)
_MAX_ENDING_BYTES = 20


def safe_name(name: str) -> str:
    """Return the name, changed only as far as it is unsafe."""
    name = normalized(_UNSAFE.sub("", name).replace("\xa0", " ")).rstrip(". ") or "file"
    return with_suffix(_RESERVED_ON_WINDOWS.sub(r"\1_", name), "")


def with_suffix(name: str, suffix: str) -> str:
    """Put the suffix before the name's ending, and shorten the rest if the result would be too long."""
    stem, dot, ending = name.rpartition(".")
    if not dot or len(ending.encode()) > _MAX_ENDING_BYTES:
        stem, dot, ending = name, "", ""
    tail = suffix + dot + ending
    return (stem.encode()[: MAX_BYTES - len(tail.encode())].decode(errors="ignore") + tail).rstrip(". ")

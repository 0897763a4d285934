"""Reads the media files that come inside a request, and chooses their names."""

import hashlib
from base64 import b64decode
from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple

from collection.editing.media import store_media
from core.models import MediaFile
from core.text.media_names import safe_name, with_suffix
from core.text.plain import fold
from integrations.ankiconnect.calls import Call, Failure, Parameters


class File(NamedTuple):
    name: str
    content: bytes

    def store(self, call: Call) -> None:
        store_media(call.user, self.name, BytesIO(self.content), now_ms=call.now_ms)


def read_file(
    call: Call, given: Parameters, *, replaces_by_default: bool, earlier: Sequence[File] = ()
) -> File | None:
    """Return the file under the name that it will get, or None if `skipHash` says to leave it out.

    `earlier` are files of the same request that are not stored yet.
    """
    name, content = safe_name(given.get("filename", str)), _content(given)
    if given.get("skipHash", str, "") == hashlib.md5(content, usedforsecurity=False).hexdigest():
        return None
    if not given.get("deleteExisting", bool, replaces_by_default):
        stored = MediaFile.objects.owned_by(call.user).filter(name=name)
        if stored.exclude(digest=hashlib.sha256(content).hexdigest()).exists() or any(
            each.name == name and each.content != content for each in earlier
        ):
            name = with_suffix(name, f"-{hashlib.sha1(content, usedforsecurity=False).hexdigest()}")
    return File(name, content)


def _content(given: Parameters) -> bytes:
    if data := "".join(given.get("data", str, "").split()):
        try:
            return b64decode(data + "=" * (-len(data) % 4), validate=True)
        except ValueError:
            raise Failure('"data" must be base64') from None
    if given.get("path", str, ""):
        raise Failure('This server cannot read a "path" on your computer. Send the file as base64 in "data".')
    if given.get("url", str, ""):
        raise Failure('This server does not download from a "url". Send the file as base64 in "data".')
    raise Failure('A file needs its content, as base64 in "data".')


def attach_files(call: Call, note: Parameters, fields: dict[str, str], files: list[File]) -> None:
    """Append a note's sounds and pictures to `fields`, and add them to `files` for the caller to store."""
    names = {fold(name): name for name in fields}
    for kind, markup in (("audio", "[sound:{}]"), ("video", "[sound:{}]"), ("picture", '<img src="{}">')):
        for given in note.objects(kind, is_optional=True):
            call.budget.spend()
            if file := read_file(call, given, replaces_by_default=False, earlier=files):
                files.append(file)
                for name in filter(None, (names.get(fold(each)) for each in given.items("fields", str, []))):
                    fields[name] += markup.format(file.name.replace("&", "&amp;"))

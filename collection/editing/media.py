"""Adds, replaces and removes media files."""

import re
import unicodedata
from collections.abc import Iterable
from typing import IO

from core.basics.errors import InvalidInput
from core.media.store import Blob, name_with_digest, stored_blob
from core.models import Change, MediaFile, User
from core.undo.recording import Recorder
from core.undo.removed_media import remove_files
from core.writes.writer import Writer, writing

MAX_MEGABYTES = 100
_NAME_BYTES = 100  # With the digest, the name then fits into the 120 bytes that Anki's apps allow.
_UNSAFE = re.compile(r"[^\w.-]+")


def add_media(user: User, name: str, size: int, content: IO[bytes], *, now_ms: int) -> MediaFile:
    """Store an uploaded media file and return its row.

    Part of the digest is added to the name, because browsers name every pasted picture image.png.
    """
    if size > MAX_MEGABYTES * 2**20:
        raise InvalidInput(
            "file", f"A picture or sound can be {MAX_MEGABYTES} MB at most. Choose a smaller file."
        )
    plain = _UNSAFE.sub("-", unicodedata.normalize("NFC", name))[-50:]
    plain = plain.encode()[-_NAME_BYTES:].decode(errors="ignore").strip("._-") or "file"
    with stored_blob(content) as blob, writing(user) as writer:
        return _save(writer, name_with_digest(plain, blob.digest), blob, now_ms)


def store_media(user: User, name: str, content: IO[bytes], *, now_ms: int) -> MediaFile:
    """Store a file under exactly this name. If that replaces another file, the change can be undone."""
    with stored_blob(content) as blob, writing(user) as writer:
        return _save(writer, name, blob, now_ms)


def delete_media(recorder: Recorder, names: Iterable[str]) -> Change:
    with writing(recorder.user) as writer:
        files = list(MediaFile.objects.owned_by(writer.user).filter(name__in=names))
        return recorder.finish(
            "Removed %s", remove_files(writer, recorder.change, files), "media file", is_deletion=True
        )


def _save(writer: Writer, name: str, blob: Blob, now_ms: int) -> MediaFile:
    file = MediaFile.objects.owned_by(writer.user).filter(name=name).first()
    if file and file.digest == blob.digest:
        # The file is detached from any import that added it, so that undoing the import does not delete it.
        writer.assign(file, imported_by=None, uploaded_ms=now_ms)
        return file
    if file:
        recorder = Recorder(writer.user, now_ms)
        remove_files(writer, recorder.change, [file], replaced_by=blob.digest)
        recorder.finish(f"Replaced %s (“{name}”)", 1, "media file")
    return writer.create(MediaFile(owner=writer.user, name=name, uploaded_ms=now_ms, **blob._asdict()))

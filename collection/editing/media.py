import re
import unicodedata
from typing import IO

from core.basics.errors import InvalidInput
from core.media.store import name_with_digest, stored_blob
from core.models import MediaFile, User
from core.writes.writer import writing

MAX_MEGABYTES = 100
_NAME_BYTES = 100  # With the digest, the name then fits into the 120 bytes that Anki's apps allow.
_UNSAFE = re.compile(r"[^\w.-]+")


def add_media(user: User, name: str, size: int, content: IO[bytes]) -> MediaFile:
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
        name, columns = name_with_digest(plain, blob.digest), {"digest": blob.digest, "size": blob.size}
        if file := MediaFile.objects.owned_by(user).filter(name=name).first():
            # The file is detached from any import that added it, so that undoing the import does not delete
            # it.
            writer.assign(file, imported_by=None, **columns)
            return file
        return writer.create(MediaFile(owner=user, name=name, **columns))

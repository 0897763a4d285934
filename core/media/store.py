"""Media bytes, stored once for each content whoever owns them."""

import hashlib
from collections.abc import Collection
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from filelock import FileLock

from core.models import Import, Job, MediaFile

_BLOCK = 2**20


class Blob(NamedTuple):
    digest: str
    size: int


def blob_path(digest: str) -> str:
    return f"media/{digest[:2]}/{digest}"


def store_blob(source: IO[bytes]) -> Blob:
    hasher = hashlib.sha256()
    with SpooledTemporaryFile(max_size=16 * _BLOCK) as copy:
        while block := source.read(_BLOCK):
            hasher.update(block)
            copy.write(block)
        blob = Blob(hasher.hexdigest(), copy.tell())
        path = blob_path(blob.digest)
        if default_storage.exists(path) and default_storage.size(path) != blob.size:
            default_storage.delete(path)  # Its writer was killed halfway.
        if not default_storage.exists(path):
            default_storage.save(path, File(copy))
    return blob


def name_with_digest(name: str, digest: str) -> str:
    """The name under which a file is kept when other bytes already have its own."""
    stem, dot, ending = name.rpartition(".")
    return f"{stem}-{digest[:12]}.{ending}" if dot else f"{name}-{digest[:12]}"


def blobs_held() -> FileLock:
    """While a backup holds this, nothing to which its rows refer is deleted."""
    return FileLock(settings.DATA_DIR / "blobs.lock")


def delete_unused_blobs(digests: Collection[str], *, besides: Import | None = None) -> bool:
    """Says whether it could: a running import may count on bytes for which it has not yet written a row."""
    if not digests:
        return True
    with blobs_held():
        if any(entry != besides for entry in Import.objects.filter(job__status=Job.Status.RUNNING)):
            return False
        for digest in digests:
            if not MediaFile.objects.filter(digest=digest).exists():
                default_storage.delete(blob_path(digest))
    return True

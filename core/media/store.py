"""Stores the content of media files by digest, so that identical files are stored once for all users."""

import hashlib
import mimetypes
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from filelock import FileLock

from core.models import Change, Import, Job, MediaFile, RemovedMedia

_BLOCK = 2**20


class Blob(NamedTuple):
    digest: str
    size: int


def blob_path(digest: str) -> str:
    return f"media/{digest[:2]}/{digest}"


def content_type(name: str) -> str:
    return mimetypes.guess_type(name)[0] or "application/octet-stream"


def store_blob(source: IO[bytes]) -> Blob:
    """Store content for a running import, during which `delete_unused_blobs` deletes nothing."""
    with stored_blob(source) as blob:
        return blob


@contextmanager
def stored_blob(source: IO[bytes]) -> Iterator[Blob]:
    """Store the content, and keep it from being deleted until the block has committed its `MediaFile`."""
    hasher = hashlib.sha256()
    with SpooledTemporaryFile(max_size=16 * _BLOCK) as copy:
        while block := source.read(_BLOCK):
            hasher.update(block)
            copy.write(block)
        blob = Blob(hasher.hexdigest(), copy.tell())
        path = blob_path(blob.digest)
        with _lock_of(blob.digest):
            if default_storage.exists(path) and default_storage.size(path) != blob.size:
                default_storage.delete(path)  # The process that wrote it was killed before it finished.
            if not default_storage.exists(path):
                default_storage.save(path, File(copy))
            yield blob


def _lock_of(digest: str) -> FileLock:
    """Return the lock for storing or deleting one blob. All blobs share 16 lock files."""
    return FileLock(settings.DATA_DIR / "locks" / f"blobs-{digest[0]}.lock")


def name_with_digest(name: str, digest: str) -> str:
    """Return the name with part of the digest added, to distinguish different files of the same name."""
    stem, dot, extension = name.rpartition(".")
    return f"{stem}-{digest[:12]}.{extension}" if dot else f"{name}-{digest[:12]}"


def blob_deletion_lock() -> FileLock:
    """Return the lock that deleting blobs requires.

    A backup holds the lock so that the files which its rows refer to are not deleted before they are copied.
    """
    return FileLock(settings.DATA_DIR / "blobs.lock")


def delete_unused_blobs(
    digests: Collection[str], *, except_import: Import | None = None, except_removed_by: Iterable[Change] = ()
) -> bool:
    """Delete those of the blobs that no media file refers to, present or removed, and return True.

    If an import other than `except_import` is running, stop and return False. That import may have
    stored a blob for which it has not yet written a row.
    """
    if not digests:
        return True
    with blob_deletion_lock():
        running = Import.objects.filter(job__status=Job.Status.RUNNING)
        files = (MediaFile.objects.all(), RemovedMedia.objects.exclude(change__in=except_removed_by))
        for digest in digests:
            with _lock_of(digest):
                if any(entry != except_import for entry in running.all()):
                    return False
                if not any(rows.filter(digest=digest).exists() for rows in files):
                    default_storage.delete(blob_path(digest))
    return True

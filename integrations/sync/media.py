"""Syncs media. A device's files go straight into the learner's media, and each call commits by itself."""

import hashlib
from collections.abc import Iterator, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any

from django.core.files.storage import default_storage
from django.db.models import Count, Max, QuerySet

from collection.formats.limits import MB
from core.basics.days import now_ms
from core.media.store import blob_path, delete_unused_blobs, stored_blob
from core.models import MediaFile, User
from core.text.characters import UNSTORABLE
from core.writes.writer import Writer, writing
from integrations.sync.models import MediaEntry, Mirror
from integrations.sync.wire import limits, media_files
from integrations.sync.wire.errors import BadRequest, FileGone

_CHANGES_PER_CALL = 1000
_BYTES_PER_DOWNLOAD = 5 * MB // 2
_FILES_PER_STEP, _BYTES_PER_STEP = 200, 50 * MB


def offered_files(user: User) -> QuerySet[MediaEntry]:
    return MediaEntry.objects.owned_by(user).exclude(sha1="")


def withheld_files(user: User) -> QuerySet[MediaEntry]:
    """Return the files that Anki's apps cannot take, because of their name or size."""
    return MediaEntry.objects.owned_by(user).filter(usn=None)


def changes_after(user: User, usn: int) -> list[tuple[Any, ...]]:
    entries = MediaEntry.objects.owned_by(user).filter(usn__gt=usn).order_by("usn")
    return list(entries.values_list("name", "usn", "sha1")[:_CHANGES_PER_CALL])


def pack_files(user: User, names: Any) -> bytes:
    """Return a ZIP file with the first few of these files. The device asks again for the others."""
    if not (isinstance(names, list) and 0 < len(names) <= limits.MEDIA_ZIP_FILES):
        raise BadRequest("The list of files is malformed.")
    if not all(isinstance(name, str) and not UNSTORABLE.search(name) for name in names):
        raise BadRequest("A file name cannot be used.")
    digests = dict(offered_files(user).filter(name__in=names).values_list("name", "digest"))

    def files() -> Iterator[tuple[str, bytes]]:
        size = 0
        for name in names:
            if name not in digests or not default_storage.exists(blob_path(digests[name])):
                raise FileGone("A file was deleted meanwhile.")
            with default_storage.open(blob_path(digests[name])) as file:
                yield name, (content := file.read())
            if (size := size + len(content)) > _BYTES_PER_DOWNLOAD:
                return

    return media_files.pack(files())


def receive_changes(user: User, path: Path) -> list[int]:
    """Store a device's additions and deletions. Return their number, and the new media `usn`."""
    count, replaced = 0, set[str]()
    with media_files.open_changes(path) as changes:
        for name, content in changes:
            replaced.update(_delete(user, name) if content is None else _add(user, name, content))
            count += 1
    delete_unused_blobs(replaced)
    return [count, Mirror.objects.get(pk=user.pk).media_usn]


def _add(user: User, name: str, content: bytes) -> list[str]:
    """Return the digest of the content that the name had before, if any."""
    with stored_blob(BytesIO(content)) as blob, writing(user) as writer:
        files = MediaFile.objects.owned_by(user).filter(name=name)
        replaced = list(files.exclude(digest=blob.digest).values_list("digest", flat=True))
        # Undoing the import that first brought the file must no longer delete it.
        if not writer.update(files, imported_by=None, **blob._asdict()):
            writer.create(MediaFile(owner=user, name=name, uploaded_ms=now_ms(), **blob._asdict()))
        sha1 = hashlib.sha1(content, usedforsecurity=False).hexdigest()
        _record(writer, name, blob.digest, sha1)
    return replaced


def _delete(user: User, name: str) -> list[str]:
    with writing(user) as writer:
        # A file that was added here and that no device has been told of is not the one that was deleted.
        told = offered_files(user).filter(name=name).values("digest")
        files = MediaFile.objects.owned_by(user).filter(name=name, digest__in=told)
        if digests := list(files.values_list("digest", flat=True)):
            writer.delete(files)
            _record(writer, name, "", "")
    return digests


def _record(writer: Writer, name: str, digest: str, sha1: str) -> None:
    """Store the state of a name. If that changes what devices should have, it gets the next `usn`."""
    entry = MediaEntry.objects.owned_by(writer.user).filter(name=name).first()
    entry = entry or MediaEntry(owner=writer.user, name=name)
    if entry.sha1 != sha1:
        mirror = Mirror.objects.get(pk=writer.user.pk)
        entry.usn = mirror.media_usn = mirror.media_usn + 1
        mirror.save(update_fields=["media_usn"])
    entry.digest, entry.sha1 = digest, sha1
    if digest or entry.usn:
        entry.save()
    elif entry.pk:
        entry.delete()


def last_file_and_count(user: User) -> list[int]:
    """Return two numbers of which at least one changes when a file is added or deleted."""
    return list(MediaFile.objects.owned_by(user).aggregate(Max("pk"), Count("pk")).values())


def outdated_names(user: User) -> Iterator[list[str]]:
    """Yield, in batches, the names of the files that were added, replaced or deleted on this site."""
    told = dict(MediaEntry.objects.owned_by(user).exclude(digest="").values_list("name", "digest"))
    files = MediaFile.objects.owned_by(user).order_by("pk").values_list("name", "digest", "size")
    changed = [(name, size) for name, digest, size in files if told.pop(name, None) != digest]
    batch, total = list[str](), 0
    for name, size in [*changed, *((name, 0) for name in told)]:
        batch.append(name)
        if (total := total + size) >= _BYTES_PER_STEP or len(batch) >= _FILES_PER_STEP:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def checksums(user: User, names: Sequence[str]) -> dict[str, str]:
    """Return the SHA-1 for the digest of each file that a device can take. Call this without the lock."""
    found = {}
    for file in MediaFile.objects.owned_by(user).filter(name__in=names):
        if 0 < file.size <= limits.MEDIA_FILE_BYTES and default_storage.exists(blob_path(file.digest)):
            with default_storage.open(blob_path(file.digest)) as content:
                found[file.digest] = hashlib.file_digest(content, "sha1").hexdigest()
    return found


def offer(writer: Writer, names: Sequence[str], sha1_of_digest: dict[str, str]) -> None:
    """Bring the entries of these names up to date with the learner's files."""
    digests = dict(
        MediaFile.objects.owned_by(writer.user).filter(name__in=names).values_list("name", "digest")
    )
    entries = MediaEntry.objects.owned_by(writer.user).filter(name__in=names)
    told = dict(entries.values_list("name", "digest"))
    for name in names:
        if (digest := digests.get(name, "")) != told.get(name, ""):
            _record(
                writer, name, digest, sha1_of_digest.get(digest, "") if media_files.is_safe_name(name) else ""
            )

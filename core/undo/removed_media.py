"""Removes media files so that an undo can bring them back."""

from collections.abc import Sequence

from core.models import Change, ChangePart, MediaFile, RemovedMedia
from core.undo.restoring import PartResult
from core.writes.writer import Writer

MODEL = MediaFile._meta.label_lower


def remove_files(writer: Writer, change: Change, files: Sequence[MediaFile], *, replaced_by: str = "") -> int:
    """Return the number of files. `replaced_by` is the digest of the content that takes their place."""
    if removed := _set_aside(writer, change, files):
        rows = [[each.pk, [each.digest], [replaced_by]] for each in removed]
        change.parts.create(model=MODEL, columns=["digest"], rows=rows)
    return len(removed)


def restore_files(writer: Writer, part: ChangePart) -> PartResult:
    """Bring the files back, except where their name has been given to yet another file."""
    removed = RemovedMedia.objects.in_bulk([pk for pk, _, _ in part.rows])
    present = MediaFile.objects.owned_by(writer.user)
    digests = dict(
        present.filter(name__in=[each.name for each in removed.values()]).values_list("name", "digest")
    )
    restored = [
        removed[pk]
        for pk, (before,), (after,) in part.rows
        if pk in removed and digests.get(removed[pk].name, after) in (before, after)
    ]
    # Each file gets a new row, because sync notices changed media by the ids and the number of the rows.
    _set_aside(writer, part.change, list(present.filter(name__in=[each.name for each in restored])))
    files = [
        MediaFile(owner=writer.user, name=each.name, digest=each.digest, size=each.size) for each in restored
    ]
    writer.create_many(files, unique="name")
    ids = {each.pk for each in restored}
    return PartResult(sorted(ids), [pk for pk, _, _ in part.rows if pk not in ids])


def _set_aside(writer: Writer, change: Change, files: Sequence[MediaFile]) -> list[RemovedMedia]:
    """Delete the files' rows. Their content is deleted when the change expires."""
    writer.delete(MediaFile.objects.filter(pk__in=[file.pk for file in files]))
    return RemovedMedia.objects.bulk_create(
        RemovedMedia(owner=writer.user, change=change, name=file.name, digest=file.digest, size=file.size)
        for file in files
    )

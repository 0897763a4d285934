"""Gives a pupil the media files of a share. Only rows are added, because content is stored once for all."""

from collections.abc import Sequence

from django.db.models import Q

from classes.models import Copy, SharedFile
from core.media.store import name_with_digest
from core.models import MediaFile, User
from core.writes.writer import Writer


def add_files(writer: Writer, copy: Copy, files: Sequence[SharedFile]) -> None:
    """A file gets another name if the pupil has a different file of its name. The copy records that."""
    other_names = {file.name: name_with_digest(file.name, file.digest) for file in files}
    own = MediaFile.objects.owned_by(writer.user).filter(name__in=[*other_names, *other_names.values()])
    digests = dict(own.values_list("name", "digest"))
    # Content that no file has any more is deleted, for example when the teacher undoes an import.
    stored = MediaFile.objects.filter(digest__in=[file.digest for file in files])
    available, rows = set(stored.values_list("digest", flat=True).distinct()), []
    for file in files:
        name = file.name
        copy.renamed_files.pop(name, None)
        if digests.get(name, file.digest) != file.digest:
            name = copy.renamed_files[file.name] = other_names[file.name]
        if name not in digests and file.digest in available:
            digests[name] = file.digest
            rows.append(MediaFile(owner=writer.user, name=name, digest=file.digest, size=file.size))
    writer.create_many(rows, unique="name")


def names_of_shared_files(user: User) -> set[str]:
    """Return the files of the decks that the user hands out or gets. Some are for notes yet to come."""
    copies = Copy.objects.filter(pupil=user)
    files = SharedFile.objects.filter(Q(share__teacher=user) | Q(share__in=copies.values("share")))
    renamed = (name for names in copies.values_list("renamed_files", flat=True) for name in names.values())
    return {*files.values_list("name", flat=True), *renamed}

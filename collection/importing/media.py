import hashlib
from collections.abc import Callable, Mapping

from collection.formats.records import MediaRecord
from collection.formats.warnings import Warnings
from collection.importing.context import ImportContext
from core.basics.batches import batches
from core.media.store import name_with_digest, store_blob
from core.models import MediaFile, User

_FILES_PER_CHUNK = 200


def import_media(
    context: ImportContext, records: list[MediaRecord], on_file: Callable[[], None]
) -> dict[str, str]:
    """Store the media files, and return a mapping from old to new name for those that were renamed.

    A file is renamed if the user already has a different file with the same name.
    """
    digests = dict(MediaFile.objects.owned_by(context.user).values_list("name", "digest"))
    renamed = {}
    for batch in batches(records, _FILES_PER_CHUNK):
        rows = []
        try:
            for record in batch:
                on_file()
                with record.open() as content:
                    blob = store_blob(content)
                if (name := _stored_name(record, blob.digest, digests, context.warnings)) != record.name:
                    renamed[record.name] = name
                if name not in digests:
                    digests[name] = blob.digest
                    rows.append(
                        MediaFile(**context.common_columns, name=name, digest=blob.digest, size=blob.size)
                    )
        # The rows are written even after a failure, because the rollback uses them to find the stored files.
        finally:
            with context.chunks.writing() as writer:
                # The learner may have added one of these files since the names were read.
                stored = MediaFile.objects.owned_by(context.user).filter(name__in=[row.name for row in rows])
                taken = set(stored.values_list("name", flat=True))
                writer.create_many([row for row in rows if row.name not in taken], unique="name")
    return renamed


def plan_media(user: User, records: list[MediaRecord], warnings: Warnings) -> tuple[dict[str, str], set[str]]:
    """Return the renaming that `import_media` would return, and the names of the files that it would add."""
    digests = dict(MediaFile.objects.owned_by(user).values_list("name", "digest"))
    renamed, names = {}, set()
    for record in records:
        if (name := record.name) in digests:  # Only these files need to be read.
            hasher = hashlib.sha256()
            with record.open() as content:
                while block := content.read(2**20):
                    hasher.update(block)
            if (name := _stored_name(record, hasher.hexdigest(), digests, warnings)) != record.name:
                renamed[record.name] = name
        names.add(name)
    return renamed, names - digests.keys()


def _stored_name(record: MediaRecord, digest: str, digests: Mapping[str, str], warnings: Warnings) -> str:
    if digests.get(record.name, digest) == digest:
        return record.name
    warnings.count("Pictures or sounds renamed because you have another file of that name", record.name)
    return name_with_digest(record.name, digest)

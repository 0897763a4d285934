"""Makes the notes of a package spell the names of its media files exactly."""

from collections.abc import Iterable, Iterator

from collection.formats.records import MediaRecord, NoteRecord
from collection.formats.warnings import Warnings
from core.rendering.file_names import FileNames
from core.rendering.references import media_names, rename_media


def with_exact_media_names(
    notes: Iterable[NoteRecord], media: list[MediaRecord], warnings: Warnings
) -> Iterator[NoteRecord]:
    """Yield the notes with corrected names, so that no other file of the learner's can match them better."""
    files = FileNames(record.name for record in media)
    for note in notes:
        markup = " ".join(note.fields)
        names = media_names(markup) if media and ("<" in markup or "[" in markup) else ()
        if corrected := {name: exact for name in names if (exact := files.find(name)) and exact != name}:
            note.fields = [rename_media(field, corrected) for field in note.fields]
            for name in sorted(corrected):
                warnings.count_once("Picture or sound names that were corrected to match their files", name)
        yield note

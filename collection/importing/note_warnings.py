from collections.abc import Iterable

from collection.formats.warnings import Warnings
from collection.importing.note_plans import NotePlan
from core.models import MediaFile, User
from core.rendering.cloze import MAX_NUMBER, number_problem
from core.rendering.file_names import FileNames
from core.rendering.latex import latex_files
from core.rendering.references import embeds_unshowable_file, loads_from_the_web, media_names
from core.vocabulary import NoteKind


class NoteWarnings:
    """Collects the warnings about planned notes, for the preview and the report alike."""

    def __init__(self, user: User, warnings: Warnings, arriving_media: Iterable[str] = ()) -> None:
        self._warnings = warnings
        self._media = {*MediaFile.objects.owned_by(user).values_list("name", flat=True), *arriving_media}
        self._file_names = FileNames(self._media)

    def check(self, plan: NotePlan) -> None:
        note, warnings = plan.note, self._warnings
        for cause in plan.warnings:
            warnings.count(cause, note)
        markup = " ".join(note.fields)
        if note.note_type.kind != NoteKind.NORMAL and number_problem(note.fields):
            warnings.count(
                "Notes with a gap (cloze) that makes no card, "
                f"because its number is outside 1 to {MAX_NUMBER}",
                note,
            )
        if "<" not in markup and "[" not in markup:
            return
        for name in sorted(media_names(markup) - self._media):
            self._media.add(name)  # This prevents a second warning about the same file.
            if not self._file_names.find(name):
                warnings.count("Pictures or sounds that notes use but that are missing", name)
        if set(latex_files(markup, svg=note.note_type.latex.get("svg", False))) - self._media:
            warnings.count("Notes with a LaTeX formula whose picture is missing", note)
        if loads_from_the_web(markup):
            warnings.count("Notes with pictures or sounds on other websites, which cards cannot load", note)
        if embeds_unshowable_file(markup):
            warnings.count("Notes that contain a file which cards cannot show, such as a PDF", note)

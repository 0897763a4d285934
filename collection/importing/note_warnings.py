from collections.abc import Iterable

from collection.formats.warnings import Warnings
from collection.importing.note_plans import NotePlan, Outcome
from core.models import MediaFile, User
from core.rendering.latex import latex_files
from core.rendering.references import loads_from_the_web, media_names


class NoteWarnings:
    """Collects the warnings about planned notes, for the preview and the report alike."""

    def __init__(self, user: User, warnings: Warnings, arriving_media: Iterable[str] = ()) -> None:
        self._warnings = warnings
        self._media = {*MediaFile.objects.owned_by(user).values_list("name", flat=True), *arriving_media}

    def check(self, plan: NotePlan) -> None:
        note, warnings = plan.note, self._warnings
        for cause in plan.warnings:
            warnings.count(cause, note)
        if plan.outcome == Outcome.CONFLICTING:
            warnings.count("Notes in which you and the file changed the same field", note)
        markup = " ".join(note.fields)
        if "<" not in markup and "[" not in markup:
            return
        for name in sorted(media_names(markup) - self._media):
            self._media.add(name)  # This prevents a second warning about the same file.
            warnings.count("Media that notes use but that is missing", name)
        if set(latex_files(markup, svg=note.note_type.latex.get("svg", False))) - self._media:
            warnings.count("Notes with LaTeX whose image is missing", note)
        if loads_from_the_web(markup):
            warnings.count("Notes with media on the web, which cards may not load", note)

"""Finds out which media files a learner's collection uses."""

from collections.abc import Callable

from core.basics.batches import batches
from core.media.needed_files import guessed_names, names_in_code_file
from core.models import Deck, MediaFile, Note, NoteType, User
from core.rendering.file_names import spellings
from core.rendering.latex import latex_files
from core.rendering.references import media_names
from core.text.plain import fold

_NOTES_PER_QUERY = 500


class MediaNames:
    """Collects the media files that some texts may load."""

    def __init__(self) -> None:
        self._names: set[str] = set()
        self._code: set[str] = set()

    def add_markup(self, markup: str) -> set[str]:
        """Add the files that this HTML may load, and return those that it certainly shows or plays."""
        if not any(sign in markup for sign in "<[("):
            return set()
        names = media_names(markup)
        latex = (*latex_files(markup, svg=True), *latex_files(markup, svg=False))
        self._names.update(
            fold(each) for name in (*names, *latex, *guessed_names(markup)) for each in spellings(name)
        )
        return names

    def add_code(self, code: str) -> None:
        """Add a template. Its script may load a file in any way, so every mention of a name counts."""
        if (folded := fold(code)) not in self._code:
            self._code.add(folded)
            self.add_markup(code)

    def __contains__(self, name: str) -> bool:
        folded = fold(name)
        return folded in self._names or any(folded in code for code in self._code)


class MediaInUse(MediaNames):
    """Knows which media files a learner's notes and note types use. Deleted notes count, as they can return.

    Making it reads every note, so do that before taking the learner's lock. `refresh` then reads only the
    notes that were written since.
    """

    def __init__(self, user: User, on_step: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self._user, self._revision = user, -1
        # For each file that a note shows or plays, this lists those notes, except the deleted ones.
        self.notes_using: dict[str, list[int]] = {}
        self.refresh(on_step)
        self._add_files_named_in_code_files()

    def refresh(self, on_step: Callable[[], None] = lambda: None) -> None:
        notes = Note.objects.owned_by(self._user).filter(revision__gt=self._revision)
        # The ids are read first, because `on_step` may write, which SQLite refuses while a read is open.
        written = dict(notes.values_list("pk", "revision"))
        for ids in batches(sorted(written), _NOTES_PER_QUERY):
            on_step()
            for pk, deleted_ms, fields in Note.objects.filter(pk__in=ids).values_list(
                "pk", "deleted_ms", "fields"
            ):
                names = self.add_markup(" ".join(fields))
                for name in names if deleted_ms is None else ():
                    self.notes_using.setdefault(name, []).append(pk)
        self._revision = max(written.values(), default=self._revision)
        for each in NoteType.objects.owned_by(self._user):
            self.add_code(
                " ".join([each.css, *(t[side] for t in each.templates for side in ("question", "answer"))])
            )
        self.add_code(" ".join(Deck.objects.owned_by(self._user).values_list("description", flat=True)))

    def _add_files_named_in_code_files(self) -> None:
        waiting = set(MediaFile.objects.owned_by(self._user).filter(name__iregex=r"\.(css|m?js|html?)$"))
        while used := {file for file in waiting if file.name in self or file.name.startswith("_")}:
            self._names.update(fold(name) for file in used for name in names_in_code_file(file))
            waiting -= used

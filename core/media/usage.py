from core.models import Note, NoteType, User
from core.rendering.latex import latex_files
from core.rendering.references import media_names
from core.text.plain import fold


class MediaInUse:
    """Knows which media files a learner's notes and note types use. Deleted notes count, as they can return.

    Making it reads every note, so do that before taking the learner's lock. `refresh` then reads only the
    notes that were written since.
    """

    def __init__(self, user: User) -> None:
        self._user, self._revision = user, -1
        self._names: set[str] = set()
        self.refresh()

    def refresh(self) -> None:
        notes = Note.objects.owned_by(self._user).filter(revision__gt=self._revision)
        for revision, fields in notes.values_list("revision", "fields").iterator():
            self._revision, markup = max(self._revision, revision), " ".join(fields)
            if "<" in markup or "[" in markup:
                names = {
                    *media_names(markup),
                    *latex_files(markup, svg=True),
                    *latex_files(markup, svg=False),
                }
                self._names.update(fold(name).removeprefix("./") for name in names)
        # A template's script may load a file in any way, so every mention of a name counts there.
        self._designs = fold(
            " ".join(
                " ".join([each.css, *(side for t in each.templates for side in (t["question"], t["answer"]))])
                for each in NoteType.objects.owned_by(self._user)
            )
        )

    def __contains__(self, name: str) -> bool:
        return fold(name) in self._names or fold(name) in self._designs

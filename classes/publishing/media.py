"""Finds the teacher's media files that a shared deck needs, so that no other file reaches the pupils."""

import re
from collections.abc import Iterator, Mapping, Sequence

from classes.models import Share, SharedFile, SharedNote
from core.basics.batches import batches
from core.media.needed_files import NeededFiles
from core.models import MediaFile, NoteType
from core.rendering.cards import CardDetails, card_ordinals, render_card
from core.rendering.latex import add_latex_images
from core.rendering.players import add_players
from core.rendering.references import encode_media_urls

# A template such as <img src="{{Word}}.png"> names files that can be found only by rendering its cards.
_FIELD_IN_FILE_NAME = re.compile(
    r"""(?:\b(?:src|data|href)\s*=\s*["']?|\[sound:|url\(["']?|["'`])[^"'`=(<>\s]{0,200}\{\{""", re.I
)
_NAMES_PER_QUERY = 900


def changed_files(
    share: Share, notes: Sequence[SharedNote], types: Sequence[NoteType], designs: Mapping[int, NoteType]
) -> tuple[list[SharedFile], list[str]]:
    """Return the files that these changed notes and note types add, and the names that have no file.

    A file that was missing before is added once the teacher has it.
    """
    teacher, texts = share.live_teacher, set[str]()
    for note_type in types:
        texts.add(note_type.css)
        texts.update(
            _as_shown(each[side], note_type)
            for each in note_type.templates
            for side in ("question", "answer")
        )
    computing = {pk for pk in {note.type_origin for note in notes} if _computes_file_names(designs[pk])}
    for note in notes:
        note_type = designs[note.type_origin]
        texts.update(_as_shown(text, note_type) for text in note.fields if "<" in text or "[" in text)
        if note.type_origin in computing:
            texts.update(_rendered_sides(note, note_type))
    needed = NeededFiles(teacher)
    found = {file.name: (file.digest, file.size) for file in needed.of([list(texts)])[0]}
    for names in batches(share.missing_files, _NAMES_PER_QUERY):
        arrived = MediaFile.objects.owned_by(teacher).filter(name__in=names)
        found |= {file.name: (file.digest, file.size) for file in arrived}
    published: dict[str, str] = {}
    for names in batches(found, _NAMES_PER_QUERY):
        published |= SharedFile.objects.filter(share=share.pk or 0, name__in=names).values_list(
            "name", "digest"
        )
    files = [
        SharedFile(name=name, digest=digest, size=size)
        for name, (digest, size) in found.items()
        if published.get(name) != digest
    ]
    return files, sorted({*share.missing_files, *needed.missing} - found.keys())


def _as_shown(markup: str, note_type: NoteType) -> str:
    """Return the markup with its sounds, formulas and pictures as a rendered card has them."""
    svg = note_type.latex.get("svg", False)
    return encode_media_urls(add_latex_images(add_players(markup, autoplay=False), svg=svg))


def _computes_file_names(note_type: NoteType) -> bool:
    return any(_FIELD_IN_FILE_NAME.search(each["question"] + each["answer"]) for each in note_type.templates)


def _rendered_sides(note: SharedNote, note_type: NoteType) -> Iterator[str]:
    layout = note_type.layout
    ordinals = card_ordinals(layout, note.fields, note.tags)
    for ord in ordinals[: len(layout.templates)]:  # The cards of a cloze note all have the same template.
        sides = render_card(layout, note.fields, CardDetails(ord, note.tags))
        yield from (sides.question, sides.answer)

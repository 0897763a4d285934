"""Finds the learner's note for each card of a Markdown import, even if its text was corrected.

The files have no ids. So each note stores its `Origin`: where it was written, and digests of its text there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from collection.formats.markdown.reader import RenderedNote
from collection.formats.markdown.records import Shape
from collection.importing.note_plans import TABLE
from core.collection_rules.merging import field_digest
from core.collection_rules.notes import searchable
from core.models import Note, User
from core.text.plain import fold

GUID_PREFIX = "markdown:"
# The sides of a corrected card are at least this similar, as a share of their characters.
_SIMILAR_BESIDE_EQUAL_SIDE, _SIMILAR, _NEARLY_EQUAL = 0.6, 0.75, 0.85
_COMPARED_LENGTH, _COMPARED_NOTES = 600, 40
_GAP_MARKS = re.compile(r"\{\{c[\d,]+::|\}\}")
_GAP = re.compile(r"\{\{c[\d,]+::(?:(?!\}\}|\{\{c).)*+\}\}", re.S)


class Origin(NamedTuple):
    place: str  # This names the file and the deck.
    is_cloze: bool
    front: str
    back: str

    @classmethod
    def of(cls, note: RenderedNote, deck: str) -> Self:
        written = note.written
        sides = (field_digest(" ".join(side.split())) for side in (written.front, written.back))
        return cls(fold(f"{note.path} {deck}"), written.shape == Shape.CLOZE, *sides)

    @property
    def guid(self) -> str:
        """The guid that a new note gets, unless it is taken."""
        return GUID_PREFIX + self.front + self.back


class _Stored(NamedTuple):
    note: Note
    origin: Origin


class MarkdownMatcher:
    def __init__(self, user: User, notes: Sequence[RenderedNote], origins: Sequence[Origin]) -> None:
        self._notes, self._origins = notes, origins
        stored = Note.objects.owned_by(user).filter(guid__startswith=GUID_PREFIX).order_by("pk")
        self._stored = [
            _Stored(note, _origin_of(note))
            for note in stored.only("guid", "fields", "last_imported", "deleted_ms", "sort_text")
        ]
        self.guids = {each.note.guid for each in self._stored}
        self.matches: dict[int, Note] = {}  # The keys are indexes into `notes`.
        self.left_over: list[Note] = []  # These came from the same files, and are no longer in them.

    def match(self, on_step: Callable[[], None]) -> None:
        places = self._match_unchanged()
        taken = {note.pk for note in self.matches.values()}
        free, unmatched = defaultdict(list), defaultdict(list)
        for each in self._stored:
            if each.note.pk not in taken and each.origin.place in places:
                free[places[each.origin.place]].append(each)
        for index, origin in enumerate(self._origins):
            if index not in self.matches:
                unmatched[origin.place].append(index)
        recognised = {self._origins[index].place for index in self.matches}
        for place, candidates in free.items():
            pairs = self._similar_pairs(unmatched[place], candidates, place in recognised, on_step)
            for _, index, position in sorted(pairs):
                if index not in self.matches and (note := candidates[position].note).pk not in taken:
                    self.matches[index] = note
                    taken.add(note.pk)
            self.left_over += [
                note for note, _ in candidates if note.pk not in taken and note.deleted_ms is None
            ]

    def _match_unchanged(self) -> dict[str, str]:
        """Match cards with equal text, wherever they are. Return the present place for each stored place."""
        by_text, moved = defaultdict(list), Counter[tuple[str, str]]()
        for each in self._stored:
            by_text[each.origin[1:]].append(each)
        # A note that has been through an export has no origin, but its guid says what its text was.
        exported = {each.note.guid: each for each in self._stored if not each.origin.place}
        for index, origin in enumerate(self._origins):
            if equal := by_text[origin[1:]]:
                equal.remove(found := min(equal, key=lambda each: each.origin.place != origin.place))
                self.matches[index] = found.note
                moved[found.origin.place, origin.place] += 1
            elif origin.guid in exported:
                self.matches[index] = exported.pop(origin.guid).note
        # A file counts as renamed if half of its cards are now in one other file.
        sizes = Counter(each.origin.place for each in self._stored)
        renamed = {old: new for (old, new), count in moved.items() if 2 * count >= sizes[old]}
        return renamed | {origin.place: origin.place for origin in self._origins}

    def _similar_pairs(
        self, indexes: list[int], candidates: list[_Stored], is_recognised: bool, on_step: Callable[[], None]
    ) -> Iterator[tuple[float, int, int]]:
        """Yield the distance, the index of a card and the position of a candidate that may be its note."""
        with_side = defaultdict(list)
        for position, (_, origin) in enumerate(candidates):
            for side in filter(None, (origin.front, origin.back)):
                with_side[side].append(position)
        texts = [_compared(each.note.fields, each.origin) for each in candidates]
        for rank, index in enumerate(indexes):
            on_step()
            origin, note = self._origins[index], self._notes[index]
            # Of very many candidates, only those at about the same place in the file are compared.
            start = max(0, rank * len(candidates) // len(indexes) - _COMPARED_NOTES // 2)
            nearby = range(start, min(len(candidates), start + _COMPARED_NOTES))
            own = _compared([note.front, note.back], origin)
            for position in {*nearby, *(with_side[origin.front] + with_side[origin.back])[:_COMPARED_NOTES]}:
                if likeness := _likeness(
                    origin, own, candidates[position].origin, texts[position], is_recognised
                ):
                    yield -likeness, index, position


def similarity(one: str, other: str, at_least: float) -> float:
    """Return the share of characters that two texts have in common, or 0 if it is below `at_least`."""
    if one == other:
        return 1
    matcher = SequenceMatcher(None, one[:_COMPARED_LENGTH], other[:_COMPARED_LENGTH], autojunk=len(one) > 300)
    if matcher.real_quick_ratio() < at_least or matcher.quick_ratio() < at_least:
        return 0
    return ratio if (ratio := matcher.ratio()) >= at_least else 0


def _likeness(
    new: Origin, new_texts: list[str], old: Origin, old_texts: list[str], is_recognised: bool
) -> float:
    """Return how well a stored note fits as the earlier version of a card, or 0 if it is another card.

    `is_recognised` says that other cards of the file are unchanged. Otherwise it may be an unrelated file
    of the same name.
    """
    if new.is_cloze != old.is_cloze:
        return 0
    (new_front, new_back), (old_front, old_back) = new_texts, old_texts
    if new.front == old.front or new_front == old_front:
        return 2 + similarity(new_back, old_back, 0)
    has_same_back = new_back == old_back or (not new.is_cloze and new.back == old.back)
    if not is_recognised and re.findall(r"\d+", new_front) != re.findall(r"\d+", old_front):
        return 0
    if has_same_back:
        return (front := similarity(new_front, old_front, _SIMILAR_BESIDE_EQUAL_SIDE)) and front + 1
    front = similarity(new_front, old_front, _NEARLY_EQUAL)
    back = front and (1 if new.is_cloze else similarity(new_back, old_back, _SIMILAR))
    return back and front + back


def _compared(fields: Sequence[str], origin: Origin) -> list[str]:
    """Return the text of two sides. A cloze note has its whole text, and the text around its gaps."""
    front, back = [*fields, ""][:2]
    sides = (_GAP_MARKS.sub("", front), _GAP.sub("…", front)) if origin.is_cloze else (front, back)
    return [fold(searchable(side)) for side in sides]


def _origin_of(note: Note) -> Origin:
    return Origin(*(note.last_imported or {}).get(TABLE, {}).get("origin") or ("", False, "", ""))

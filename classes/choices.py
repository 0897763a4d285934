"""What a pupil decides about their copy: which text a field keeps, and whether deleted cards come back."""

from enum import StrEnum
from typing import NamedTuple

from django.db.models import Q, QuerySet

from classes.delivery.waiting import send_again
from classes.models import CardLink, Copy, FieldConflict, Share
from classes.publishing.differences import Difference, field_difference
from collection.editing.notes import Edit, edit_note
from core.basics.errors import Conflict
from core.collection_rules.merging import field_digest
from core.collection_rules.merging_types import original_names
from core.models import Group, User
from core.writes.writer import writing


class Keep(StrEnum):
    MINE = "mine"
    TEACHERS = "teachers"
    BOTH = "both"


class Choice(NamedTuple):
    conflict: FieldConflict
    field_name: str  # The chosen text goes into this field.
    present: str  # That field has this text now.

    @property
    def has_own_field(self) -> bool:
        return not self.conflict.is_field_removed and self.conflict.key in original_names(
            self.conflict.note.note_type.fields
        )

    @property
    def difference(self) -> Difference:
        """The text in the note comes first, and then the other text."""
        return field_difference(
            self.field_name, self.present if self.has_own_field else "", self.conflict.text
        )

    @property
    def stamp(self) -> str:
        """A form sends this back, so that it cannot overwrite a text that the pupil has not seen."""
        return field_digest(f"{self.present}\x1f{self.conflict.text}")


def open_conflicts(pupil: User) -> QuerySet[FieldConflict]:
    return (
        FieldConflict.objects.owned_by(pupil)
        .filter(note__deleted_ms=None)
        .select_related("note__note_type")
        .order_by("pk")
    )


def choice_for(conflict: FieldConflict) -> Choice:
    """The text of a field that no longer exists can go to the end of the note's last field."""
    note, keys = conflict.note, original_names(conflict.note.note_type.fields)
    position = keys.index(conflict.key) if conflict.key in keys and not conflict.is_field_removed else -1
    return Choice(conflict, note.note_type.field_names[position], note.fields[position])


def choose(pupil: User, conflict_id: int, keep: Keep, stamp: str, *, now_ms: int) -> None:
    """Settle a conflict. A change of the note is an ordinary edit, which the pupil can undo."""
    with writing(pupil):
        choice = choice_for(conflict := open_conflicts(pupil).get(pk=conflict_id))
        if stamp != choice.stamp:
            raise Conflict("This note has changed since you opened the page. Look at both texts again.")
        joined = "<br>".join(filter(None, [choice.present, conflict.text]))
        if choice.has_own_field:
            text = {Keep.MINE: choice.present, Keep.TEACHERS: conflict.text, Keep.BOTH: joined}[keep]
        else:
            text = joined if keep == Keep.BOTH else choice.present
        conflict.delete()
        if text == choice.present:
            return
        edit_note(pupil, conflict.note_id, Edit({choice.field_name: text}), now_ms=now_ms)
        # The new text may give cards that the teacher has. They still need their deck and their link.
        if (shared := conflict.shared_note) and (
            copy := Copy.objects.filter(share=shared.share_id, pupil=pupil).first()
        ):
            send_again(copy, after_version=shared.version - 1)


def deleted_cards(pupil: User, group: Group) -> QuerySet[CardLink]:
    """Return the links of the class's cards that the pupil has deleted."""
    links = CardLink.objects.filter(copy__in=_copies(pupil, group), is_withdrawn=False)
    return links.filter(
        Q(card=None)
        | Q(card__note=None)
        | Q(card__note__deleted_ms__isnull=False)
        | Q(card__deck__deleted_ms__isnull=False)
    )


def restore_deleted_cards(pupil: User, group: Group) -> None:
    with writing(pupil):
        for copy in _copies(pupil, group):
            Copy.objects.filter(pk=copy.pk).update(restores_deleted=True, exam=None)
            send_again(copy, after_version=0)


def _copies(pupil: User, group: Group) -> QuerySet[Copy]:
    return Copy.objects.filter(pupil=pupil, share__in=Share.objects.received_by(pupil).filter(group=group))

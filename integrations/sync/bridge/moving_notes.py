"""Moves the notes that were left on an earlier design of a note type to its current design.

They are notes that one side has added while the other has changed the fields or templates.
"""

from dataclasses import asdict

from collection.editing.cards_of_note import CardPlan
from collection.editing.converting_notes import convert_notes
from collection.editing.designs import PreviousPositions
from core.collection_rules.merging_types import Entry
from core.models import Card, Note, NoteType
from core.vocabulary import NoteKind
from integrations.sync.bridge.context import Bridge
from integrations.sync.mirror.steps import OBJECTS_PER_STEP, Arrival
from integrations.sync.models import Step


def queue_moving_notes(bridge: Bridge, earlier: NoteType, current: NoteType, arrival: Arrival) -> None:
    if (earlier.kind == NoteKind.NORMAL) == (current.kind == NoteKind.NORMAL):
        bridge.queue(Step.Stage.MOVE_NOTES, [earlier.pk, current.pk, 0], arrival)


def move_notes(bridge: Bridge, earlier_id: int, current_id: int, last_id: int, arrival: Arrival) -> None:
    """Fields and templates are paired by name. A note stays if moving it would lose text or a card."""
    earlier, current = bridge.note_types.get(earlier_id), bridge.note_types.get(current_id)
    if earlier is None or current is None:
        return
    notes = list(Note.objects.filter(note_type=earlier, pk__gt=last_id).order_by("pk")[:OBJECTS_PER_STEP])
    if not notes:
        bridge.writer.delete(NoteType.objects.filter(pk=earlier_id, notes=None))
        return
    positions = PreviousPositions(
        _paired(current.fields, earlier.fields), _paired(current.templates, earlier.templates)
    )
    without_template = Card.objects.live().filter(note__in=notes).exclude(ord__in=positions.new_ords)
    staying = (
        set(without_template.values_list("note", flat=True)) if earlier.kind == NoteKind.NORMAL else set()
    )
    moving = [
        note
        for note in notes
        if note.pk not in staying
        and not any(text for n, text in enumerate(note.fields) if n not in positions.fields)
    ]
    earlier.previous_positions = asdict(positions)
    convert_notes(CardPlan(bridge.writer, bridge.now_ms), moving, earlier, current)
    bridge.queue(Step.Stage.MOVE_NOTES, [earlier_id, current_id, notes[-1].pk], arrival)


def _paired(entries: list[Entry], earlier: list[Entry]) -> list[int | None]:
    positions = {entry["name"]: position for position, entry in enumerate(earlier)}
    return [positions.get(entry["name"]) for entry in entries]

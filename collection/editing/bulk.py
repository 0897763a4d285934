"""Flags, moves, tags and deletes any number of cards. Each action is recorded as one undoable change."""

from collections.abc import Callable, Sequence

from django.db.models import Exists, OuterRef

from core.collection_rules.decks import ensure_deck, find_deck
from core.collection_rules.notes import TAG_FIELDS, set_tags
from core.models import Card, Change, Deck, Note
from core.models.lookups import id_in
from core.text.plain import fold
from core.undo.recording import Recorder
from core.writes.writer import Writer
from scheduling.card_state.replaying import replay_cards, schedulers_by_preset
from scheduling.intervals.step_changes import keeping_places_in_steps


def flag(recorder: Recorder, card_ids: Sequence[int], flag: int) -> Change:
    count = recorder.assign_in_chunks(Card.objects.live(), card_ids, flag=flag)
    return recorder.finish("Flagged %s" if flag else "Took the flag off %s", count)


def move(recorder: Recorder, card_ids: Sequence[int], deck: Deck) -> Change:
    def work(writer: Writer, cards: list[Card]) -> int:
        return _move(recorder, writer, cards, Deck.objects.live().get(pk=deck.pk))

    cards = Card.objects.live().select_related("deck").only("deck__preset", "deck__mode")
    return recorder.finish(f"Moved %s to “{deck}”", recorder.in_chunks(cards, card_ids, work))


def make_graded(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    """Move each reading card to a graded subdeck of its current deck.

    The card's earlier accesses do not count towards its memory state there.
    """

    def work(writer: Writer, cards: list[Card]) -> int:
        return sum(
            _move(
                recorder,
                writer,
                [card for card in cards if card.live_deck == reading_deck],
                graded_subdeck(writer, reading_deck),
            )
            for reading_deck in {card.live_deck for card in cards}
        )

    cards = Card.objects.live().filter(deck__mode=Deck.Mode.READING).select_related("deck")
    return recorder.finish("Made %s graded", recorder.in_chunks(cards, card_ids, work))


def graded_subdeck(writer: Writer, reading_deck: Deck) -> Deck:
    name = f"{reading_deck}::Graded"
    if deck := find_deck(writer.user, name):
        return graded_subdeck(writer, deck) if deck.is_reading else deck
    writer.assign(deck := ensure_deck(writer, name), mode=Deck.Mode.GRADED)
    return deck


def _move(recorder: Recorder, writer: Writer, cards: list[Card], deck: Deck) -> int:
    models = schedulers_by_preset(writer.user)
    other_model = [
        card.pk
        for card in cards
        if (card.live_deck.mode, models[card.live_deck.preset_id]) != (deck.mode, models[deck.preset_id])
    ]
    with keeping_places_in_steps(
        writer, Card.objects.filter(pk__in=[card.pk for card in cards]), recorder.change
    ):
        count = recorder.assign(writer, cards, deck_id=deck.pk)
    replay_cards(writer, other_model)
    return count


def add_tags(recorder: Recorder, card_ids: Sequence[int], tags: Sequence[str]) -> Change:
    return recorder.finish("Tagged %s", _retag(recorder, card_ids, lambda own: [*own, *tags]), "note")


def remove_tags(recorder: Recorder, card_ids: Sequence[int], tags: Sequence[str]) -> Change:
    """Remove these tags, and the tags nested below them, from the notes of the cards."""
    unwanted = tuple(f"{fold(tag)}::" for tag in " ".join(tags).split())
    count = _retag(
        recorder, card_ids, lambda own: [t for t in own if not f"{fold(t)}::".startswith(unwanted)]
    )
    return recorder.finish("Untagged %s", count, "note")


def rename_tag(recorder: Recorder, card_ids: Sequence[int], names: Sequence[str]) -> Change:
    """Rename a tag, with the tags nested below it. If the new name is in use, the two tags are merged."""
    old, new = names
    prefix, depth = f"{fold(old)}::", len(old.split("::"))

    def renamed(tag: str) -> str:
        return "::".join([new, *tag.split("::")[depth:]]) if f"{fold(tag)}::".startswith(prefix) else tag

    count = _retag(recorder, card_ids, lambda own: list(map(renamed, own)))
    return recorder.finish(f"Changed %s by renaming the tag “{old}” to “{new}”", count, "note")


def _retag(recorder: Recorder, card_ids: Sequence[int], change: Callable[[list[str]], list[str]]) -> int:
    # `modified_ms` is not updated, so that importing a newer edition of a shared deck still updates the
    # note's fields.
    def work(writer: Writer, notes: list[Note]) -> int:
        return recorder.rewrite(
            writer, notes, TAG_FIELDS, lambda note: set_tags(note, change(note.tags.split()))
        )

    return recorder.in_chunks(Note.objects.live().only(*TAG_FIELDS), notes_of(card_ids), work)


def delete_notes(recorder: Recorder, card_ids: Sequence[int]) -> Change:
    """Mark the notes of these cards as deleted, together with all cards of those notes."""

    def work(writer: Writer, notes: list[Note]) -> int:
        cards = Card.objects.live().filter(note__in=notes).only("deleted_ms")
        recorder.assign(writer, cards, deleted_ms=recorder.now_ms)
        return recorder.assign(writer, notes, deleted_ms=recorder.now_ms)

    count = recorder.in_chunks(Note.objects.live().only("deleted_ms"), notes_of(card_ids), work)
    deleted = Card.objects.filter(id_in("pk", list(card_ids)), note__deleted_ms=recorder.now_ms)
    first = count and deleted.order_by("pk").values_list("note__sort_text", flat=True).first()
    example = f" (“{first[:60]}”{' and others' * (count > 1)})" if first else ""
    return recorder.finish(f"Deleted %s{example}", count, "note", is_deletion=True)


def delete_cards(recorder: Recorder, writer: Writer, cards: list[Card]) -> int:
    """Mark the cards as deleted, and also each note that is left without cards."""
    count = recorder.assign(writer, cards, deleted_ms=recorder.now_ms)
    notes = Note.objects.live().filter(pk__in={card.note_id for card in cards}).only("deleted_ms")
    without_cards = notes.exclude(Exists(Card.objects.live().filter(note=OuterRef("pk"))))
    recorder.assign(writer, without_cards, deleted_ms=recorder.now_ms)
    return count


def notes_of(card_ids: Sequence[int]) -> list[int]:
    cards = Card.objects.live().filter(id_in("pk", list(card_ids)))
    return list(cards.order_by("note").values_list("note", flat=True).distinct())


def with_siblings(card_ids: Sequence[int]) -> list[int]:
    cards = Card.objects.live().filter(id_in("note", notes_of(card_ids)))
    return list(cards.order_by("pk").values_list("pk", flat=True))

"""Reads a collection, or one of its decks, from the database into the records that file writers take."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import fields, replace
from functools import partial
from typing import Any

from django.core.files.storage import default_storage

from collection.formats.anki.presets import PRESET_COLUMNS
from collection.formats.records import (
    CardRecord,
    DeckRecord,
    MediaRecord,
    NoteRecord,
    NoteTypeRecord,
    PresetRecord,
    ReviewRecord,
    Source,
    StoredMemory,
)
from collection.importing.context import columns_of
from core.basics.batches import batches
from core.basics.days import Day
from core.collection_rules.decks import with_subdecks
from core.media.store import blob_path
from core.models import Card, Deck, MediaFile, Note, NoteType, Preset, Review, User
from core.rendering.file_names import FileNames
from core.rendering.latex import latex_files
from core.rendering.references import media_names
from core.text.plain import fold
from core.vocabulary import Burial
from scheduling.card_state.memory_columns import memory_state_of, parameters_in_force, start_of
from scheduling.card_state.replaying import schedulers_by_preset
from scheduling.memory.scheduler import MemoryState
from scheduling.retention.policy import LearnerChoice, policy_of

_BATCH = 500
_PROGRESS_TAGS = ("marked", "leech")


class CollectionReader:
    def __init__(
        self, user: User, deck: Deck | None, now_ms: int, on_progress: Callable[[float], None]
    ) -> None:
        self._user, self._deck, self._now_ms, self._on_progress = user, deck, now_ms, on_progress
        self._all_decks = {each.pk: each for each in Deck.objects.owned_by(user).live()}
        self._decks = with_subdecks(deck) if deck else Deck.objects.owned_by(user).live()
        self._cards = Card.objects.owned_by(user).live().filter(deck__in=self._decks)
        note_types = NoteType.objects.owned_by(user).order_by("pk")
        self._note_types = list(
            note_types.filter(pk__in=self._cards.values("note__note_type")) if deck else note_types
        )
        self._schedulers = schedulers_by_preset(user)
        self._files = {file.name: file for file in MediaFile.objects.owned_by(user).order_by("name")}
        self._file_names = FileNames(self._files)

    def source(self, *, with_history: bool) -> Source:
        decks = self._decks_with_parents()
        presets = Preset.objects.owned_by(self._user).order_by("pk")
        presets = presets.filter(pk__in={deck.preset_id for deck in decks}) if self._deck else presets
        preset_ids = {preset.pk: preset.source_id for preset in presets}
        deck_columns = tuple(field.name for field in fields(DeckRecord))
        source = Source(
            note_types=list(map(note_type_record, self._note_types)),
            presets=[preset_record(self._user, preset) for preset in presets],
            decks=[
                replace(DeckRecord(**columns_of(d, deck_columns)), preset_id=preset_ids[d.preset_id])
                for d in decks
            ],
            histories=self._histories() if with_history and not self._deck else (),
        )
        source.notes = self._notes(source, with_history)
        # Scripts in templates can refer to media files in any way, so a deck export includes every file whose
        # name appears anywhere in a template or its CSS.
        template_text = fold("".join(f"{each.css}{each.templates}" for each in self._note_types))
        self._add_media(
            source, [name for name in self._files if not self._deck or fold(name) in template_text]
        )
        return source

    def source_without_progress(self) -> Source:
        """Return the collection as if it had never been studied, and without fitted weights."""
        source = self.source(with_history=False)
        source.presets = [replace(preset, weights=[]) for preset in source.presets]
        source.notes = (_unstudied(note, position) for position, note in enumerate(source.notes, 1))
        return source

    def log_rows(self) -> Iterator[tuple[int | None, ...]]:
        """Yield the answers, oldest first, as rows with the columns `FSRS_COLUMNS`."""
        answers = Review.objects.owned_by(self._user).answers().order_by("at_ms", "pk")
        answers = answers.filter(card__in=self._cards) if self._deck else answers
        review_columns = ("card__source_id", "at_ms", "rating", "phase_before", "duration_ms")
        id_columns = ("card__note", "card__source_note_id", "card__deck", "card__source_deck_id")
        for *row, note, source_note, deck, source_deck in answers.values_list(
            *review_columns, *id_columns
        ).iterator():
            yield (*row, note or source_note, deck or source_deck)

    def _decks_with_parents(self) -> list[Deck]:
        paths = {deck.folded_path[:depth] for deck in self._decks for depth in range(1, len(deck.path) + 1)}
        return [deck for deck in self._all_decks.values() if deck.folded_path in paths]

    def _add_media(self, source: Source, names: list[str]) -> None:
        for name in names:
            if file := self._files.pop(self._file_names.find(name) or "", None):
                source.media.append(
                    MediaRecord(file.name, file.size, partial(default_storage.open, blob_path(file.digest)))
                )

    def _notes(self, source: Source, with_history: bool) -> Iterator[NoteRecord]:
        note_ids = list(self._cards.order_by("note").values_list("note", flat=True).distinct())
        type_index = {each.pk: index for index, each in enumerate(self._note_types)}
        for number, batch in enumerate(batches(note_ids, _BATCH)):
            self._on_progress(number * _BATCH / len(note_ids))
            cards = list(self._cards.filter(note__in=batch).order_by("ord"))
            reviews = reviews_by_card([card.pk for card in cards] if with_history else [])
            by_note = defaultdict(list)
            for card in cards:
                by_note[card.note_id].append(self._card(card, reviews[card.pk]))
            for note in Note.objects.filter(pk__in=list(by_note), note_type__in=list(type_index)).order_by(
                "pk"
            ):
                index, markup = type_index[note.note_type_id], " ".join(note.fields)
                svg = self._note_types[index].latex.get("svg", False)
                self._add_media(source, sorted({*media_names(markup), *latex_files(markup, svg=svg)}))
                content = (note.guid, index, note.fields, note.tags.split(), by_note[note.pk])
                yield NoteRecord(*content, note.created_ms, note.modified_ms, source_id=note.source_id)

    def _card(self, card: Card, reviews: list[ReviewRecord]) -> CardRecord:
        deck = self._all_decks[card.deck_id or 0]
        return replace(
            card_record(card, self._user.calendar.day_of(self._now_ms)),
            reviews=reviews,
            deck=deck.name,
            modified_ms=self._now_ms,
            memory=_stored_memory(memory_state_of(card)),
            start=_stored_memory(start_of(card)),
            decay=self._schedulers[deck.preset_id].fsrs6.decay,
        )

    def _histories(self) -> Iterator[CardRecord]:
        """Yield the review histories of deleted cards and of cards that came from a review log and have no
        deck.
        """
        history_only = Card.objects.owned_by(self._user).exclude(deck__isnull=False, deleted_ms=None)
        for batch in batches(list(history_only.values_list("pk", "source_id")), _BATCH):
            reviews = reviews_by_card([pk for pk, _ in batch])
            yield from (CardRecord(source_id, reviews[pk]) for pk, source_id in batch)


def note_type_record(note_type: NoteType) -> NoteTypeRecord:
    return NoteTypeRecord(**columns_of(note_type, tuple(field.name for field in fields(NoteTypeRecord))))


def preset_record(user: User, preset: Preset) -> PresetRecord:
    parameters = parameters_in_force(user, preset)
    settings = columns_of(preset, PRESET_COLUMNS)
    weights = parameters.fsrs6_weights if parameters else []
    site_retention = policy_of(preset.owner).in_force(LearnerChoice()).value
    return PresetRecord(preset.source_id, preset.name, settings, weights, site_retention)


def card_record(card: Card, today: Day) -> CardRecord:
    """Return the card's schedule and marks, without its deck, history and memory state."""
    return CardRecord(
        **columns_of(
            card, ("source_id", "ord", "schedule", "new_position", "suspended", "flag", "source_ease")
        ),
        burial=Burial(card.burial or Burial.BY_HAND) if card.buried_until_day > today else None,
    )


def _unstudied(note: NoteRecord, position: int) -> NoteRecord:
    cards = [
        CardRecord(
            card.source_id,
            ord=card.ord,
            deck=card.deck,
            new_position=position if card.new_position is None else card.new_position,
            modified_ms=card.modified_ms,
        )
        for card in note.cards
    ]
    return replace(note, cards=cards, tags=[tag for tag in note.tags if tag.lower() not in _PROGRESS_TAGS])


def _stored_memory(state: MemoryState | None) -> StoredMemory | None:
    return StoredMemory(*state.fsrs6, state.at_ms) if state else None


def reviews_by_card(card_ids: list[int]) -> dict[int, list[ReviewRecord]]:
    rows: Any = Review.objects.not_undone().filter(card__in=card_ids).order_by("card", "at_ms")
    reviews = defaultdict(list)
    for card_id, *columns in rows.values_list("card", *ReviewRecord._fields):
        reviews[card_id].append(ReviewRecord._make(columns))
    return reviews

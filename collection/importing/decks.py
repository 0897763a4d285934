"""Imports decks and their presets. Options that the learner has set on this site are never overwritten."""

from collections.abc import Callable
from itertools import count

from collection.formats.anki.presets import PRESET_COLUMNS
from collection.formats.options import ImportOptions
from collection.formats.records import DeckRecord, PresetRecord, Source
from collection.importing.context import ImportContext, columns_of
from core.basics.errors import InvalidInput
from core.collection_rules.decks import DEFAULT, clean_deck_name, ensure_deck, find_deck
from core.collection_rules.merging import merge_value
from core.models import Deck, ParameterSet, Preset
from core.text.plain import percent
from core.undo.recording import Overwrites
from core.vocabulary import SchedulerName
from core.writes.writer import Writer
from scheduling.memory.models.fsrs6 import Fsrs6

_UNSET_OPTIONS = {"description": "", "desired_retention": None, "new_per_day": None, "reviews_per_day": None}


class Decks:
    """Finds or creates the deck for each deck name in a file."""

    def __init__(self, context: ImportContext, full_name: Callable[[str], str]) -> None:
        self._context, self._full_name = context, full_name
        self._by_name: dict[str, Deck] = {}
        # These decks were given another preset, so their cards may need replaying with different weights.
        self.ids_with_changed_preset: list[int] = []

    def named(self, name: str) -> Deck:
        if name not in self._by_name:
            with self._context.chunks.writing() as writer:
                self._by_name[name] = ensure_deck(writer, self._full_name(name), self._context.entry)
        return self._by_name[name]

    def forget(self) -> None:
        self._by_name.clear()

    def import_decks(self, records: list[DeckRecord], preset_records: list[PresetRecord]) -> None:
        used = {record.preset_id for record in records}
        with self._context.chunks.writing() as writer:
            presets = {
                record.source_id: _import_preset(writer, self._context, record)
                for record in preset_records
                # Every Anki file has a Default preset with id 1, which is imported only if a deck uses it.
                if record.source_id != 1 or 1 in used
            }
        # Sorting by length puts parents before their subdecks.
        for record in sorted(records, key=lambda record: len(record.name)):
            with self._context.chunks.writing() as writer:
                self._import_deck(writer, record, presets.get(record.preset_id or 1) or presets.get(1))

    def _import_deck(self, writer: Writer, record: DeckRecord, preset: Preset | None) -> None:
        context, name = self._context, self._full_name(record.name)
        is_new = find_deck(context.user, name) is None
        deck = self._by_name[record.name] = ensure_deck(writer, name, context.entry, preset)
        base = deck.last_imported or {}
        # A file without options leaves them unset, which does not mean that the author has removed them.
        given = {
            key: value for key, unset in _UNSET_OPTIONS.items() if (value := getattr(record, key)) != unset
        }
        columns = {
            key: merge_value((_UNSET_OPTIONS | base)[key], getattr(deck, key), value)[0]
            for key, value in given.items()
        }
        if is_new:
            columns["mode"] = record.mode
        if preset and (record.preset_id or 1) != 1:
            given["has_preset"] = True
            # A deck that was first imported from a file without options takes the file's preset once.
            if preset != deck.preset and deck.preset.name.startswith(DEFAULT) and "has_preset" not in base:
                columns["preset_id"] = preset.pk
                self.ids_with_changed_preset.append(deck.pk)
        overwrites = Overwrites()
        if overwrites.set(deck, columns) or (is_new and given):
            overwrites.set(deck, {"last_imported": base | given})
        overwrites.save(writer, context.change)
        if record.desired_retention and record.desired_retention == deck.desired_retention:
            context.warnings.count(
                "Decks that keep their own target (Anki’s “desired retention”)",
                f"{name} at {percent(record.desired_retention)}",
            )


def deck_name_in(source: Source, options: ImportOptions, name: str) -> str:
    """Return the full name that a deck of the file gets. A package's decks go inside the chosen deck."""
    parent = "" if source.table else options.deck
    try:
        return clean_deck_name(f"{parent}::{name if name.strip(': ') else DEFAULT}")
    except InvalidInput as error:
        raise InvalidInput("deck", f"The deck “{name[:60]}…” cannot be made. {error}") from None


def _import_preset(writer: Writer, context: ImportContext, record: PresetRecord) -> Preset:
    incoming = Preset(**context.common_columns, name=record.name, **record.settings)
    # The Default preset has id 1 in every collection, so that id does not identify a preset.
    if record.source_id != 1:
        incoming.source_id = record.source_id
    weights = _weights(context, record)
    if retention := incoming.desired_retention:
        context.warnings.count(
            "Presets (sets of deck options) that keep their own target",
            f"{record.name} at {percent(retention)}",
        )
    existing = Preset.objects.owned_by(context.user).select_related("imported_parameters").order_by("pk")
    for preset in existing:
        own_weights = preset.imported_parameters.fsrs6_weights if preset.imported_parameters else None
        same = (columns_of(preset, PRESET_COLUMNS), own_weights) == (
            columns_of(incoming, PRESET_COLUMNS),
            weights,
        )
        if preset.source_id == incoming.source_id or (same and preset.name.startswith(record.name)):
            return preset
    taken = {preset.name for preset in existing}
    names = (record.name if number == 1 else f"{record.name} ({number})" for number in count(1))
    incoming.name = next(name for name in names if name not in taken)
    if weights:
        incoming.imported_parameters = writer.create(
            ParameterSet(
                **context.common_columns,
                weights={SchedulerName.FSRS_6: weights},
                origin=ParameterSet.Origin.IMPORTED,
                trained_through_ms=context.now_ms,
            )
        )
    return writer.create(incoming)


def _weights(context: ImportContext, record: PresetRecord) -> list[float] | None:
    try:
        return list(Fsrs6.from_any_version(record.weights).w) if record.weights else None
    except ValueError:
        context.warnings.count(
            "Presets whose tuning from Anki was left out, because it is not 17, 19 or 21 numbers", record.name
        )
        return None

"""Bridges presets. Devices are always sent the weights and the retention that are in force here."""

from contextlib import suppress

from django.db.models import QuerySet

from collection.formats.anki.decks import DEFAULT_ID
from collection.formats.anki.metadata import Json
from collection.formats.anki.presets import PRESET_COLUMNS, SITE_RETENTION_KEY, read_preset, write_preset
from collection.formats.anki.values import retention
from collection.formats.records import PresetRecord
from collection.formats.warnings import Warnings
from collection.importing.context import columns_of
from core.collection_rules.decks import DEFAULT, default_preset
from core.jobs.queueing import start_job
from core.models import ParameterSet, Preset
from core.vocabulary import SchedulerName
from integrations.sync.bridge import merging
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.merging import Values
from integrations.sync.bridge.nested import flattened, patched
from integrations.sync.mirror.steps import Arrival
from integrations.sync.wire.kinds import Kind
from scheduling.card_state.memory_columns import parameters_in_force
from scheduling.fitting.history_changes import queue_model_update
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.retention.policy import LearnerChoice

_RETENTION, _WEIGHTS = "desiredRetention", "fsrsParams6"


def read_presets(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    for anki_id in ids:
        if bridge.store.get(Kind.PRESET, anki_id):
            _read(bridge, anki_id, arrival)


def preset_for(bridge: Bridge, anki_id: int, arrival: Arrival) -> Preset:
    """Return our preset for a deck. One that was deleted here comes back, because a device still uses it."""
    link = bridge.links(Kind.PRESET).of_anki_id(anki_id)
    if link and (preset := _own_presets(bridge).filter(pk=link.row_id).first()):
        return preset
    if bridge.store.get(Kind.PRESET, anki_id):
        return _read(bridge, anki_id, arrival)
    return default_preset(bridge.writer)


def remove_presets(bridge: Bridge, ids: list[int], arrival: Arrival) -> None:
    for link in filter(None, map(bridge.links(Kind.PRESET).of_anki_id, ids)):
        if bridge.was_deleted(Kind.PRESET, link, arrival):
            bridge.writer.delete(Preset.objects.filter(pk=link.row_id, decks=None))


def send_presets(bridge: Bridge) -> None:
    """A preset that was deleted here stays on the devices, because the protocol cannot delete one."""
    links, store = bridge.links(Kind.PRESET), bridge.store
    values = store.all(Kind.PRESET)
    for preset in _own_presets(bridge):
        if preset.name == DEFAULT and not (links.of_row(preset.pk) or links.of_anki_id(DEFAULT_ID)):
            links.add(DEFAULT_ID, preset.pk)
        link = bridge.link_for_sending(Kind.PRESET, preset.pk, preset.source_id)
        ours, value = _ours(bridge, preset), values.get(link.anki_id)
        if value is None:
            merging.forget_base(link)
            value = ours | {"id": link.anki_id}
        keys = merging.keys_to_send(link, _values(ours), _values(_theirs(value)), (_RETENTION, _WEIGHTS))
        store.update(Kind.PRESET, link.anki_id, value := patched(value, ours, keys))
        merging.record_sending(
            link, _values(ours), _values(_theirs(value)), value["mod"], bridge.mirror.sync_number
        )


def _read(bridge: Bridge, anki_id: int, arrival: Arrival) -> Preset:
    links, value = bridge.links(Kind.PRESET), bridge.store.get(Kind.PRESET, anki_id)
    record, theirs, link = read_preset(value, Warnings()), _theirs(value), links.of_anki_id(anki_id)
    if not (link and (preset := _own_presets(bridge).filter(pk=link.row_id).first())):
        preset = _same_preset(bridge, record) or bridge.writer.create(_new_preset(bridge, record))
        link = links.add(anki_id, preset.pk)
        link.mod = -1  # Whatever the device has sent is newer.
    ours = _ours(bridge, preset)
    found = merging.differences(link, _values(ours), _values(theirs), value["mod"], arrival)
    taken = merging.keys_to_take(found)
    before, after = (
        read_preset(each, Warnings()) for each in (ours, patched(ours, theirs, taken - {_RETENTION}))
    )
    columns = {name: new for name, new in after.settings.items() if new != before.settings[name]}
    if "name" in taken:
        columns["name"] = record.name
    # In a collection that is new to us, Anki's default of 90% is no choice, and must not override an admin's.
    if _RETENTION in taken and (found[_RETENTION].base or record.settings.get("desired_retention")):
        columns["desired_retention"] = theirs[_RETENTION]
    if _WEIGHTS in taken and (found[_WEIGHTS].base is not None or theirs[_WEIGHTS]):
        columns["imported_parameters"] = _stored_weights(bridge, theirs[_WEIGHTS])
    parameters_before = parameters_in_force(bridge.user, preset)
    bridge.writer.assign(preset, **columns, imported_by=None)
    if preset.decks.exists():
        if "ignore_reviews_before" in columns:
            queue_model_update(bridge.user)
        elif parameters_in_force(bridge.user, preset) != parameters_before:
            start_job(bridge.user, "replay")
    values = _values(_ours(bridge, preset)), _values(theirs)
    merging.record_reading(link, *values, value["mod"], taken, arrival.sync_number)
    return preset


def _own_presets(bridge: Bridge) -> QuerySet[Preset]:
    presets = Preset.objects.owned_by(bridge.user).order_by("pk")
    return presets.select_related("pinned_parameters", "imported_parameters")


def _same_preset(bridge: Bridge, record: PresetRecord) -> Preset | None:
    """Find the preset that an earlier import of the same collection has made."""
    presets = _own_presets(bridge)
    candidates = [*presets.filter(source_id=record.source_id), *presets.filter(name=record.name)]
    return next((each for each in candidates if not bridge.is_in_mirror(Kind.PRESET, each.pk)), None)


def _new_preset(bridge: Bridge, record: PresetRecord) -> Preset:
    preset = Preset(owner=bridge.user, name=record.name)
    if record.source_id != DEFAULT_ID:
        preset.source_id = record.source_id
    return preset


def _stored_weights(bridge: Bridge, weights: list[float]) -> ParameterSet | None:
    columns = {"origin": ParameterSet.Origin.IMPORTED, "trained_through_ms": bridge.now_ms}
    return (
        bridge.writer.create(
            ParameterSet(owner=bridge.user, weights={SchedulerName.FSRS_6: weights}, **columns)
        )
        if weights
        else None
    )


def _ours(bridge: Bridge, preset: Preset) -> Json:
    parameters = parameters_in_force(bridge.user, preset)
    in_force = bridge.learner.policy.in_force(LearnerChoice(of_preset=preset.desired_retention)).value
    options = columns_of(preset, PRESET_COLUMNS) | {"desired_retention": round(in_force, 4)}
    return write_preset(
        PresetRecord(0, preset.name, options, _rounded(parameters.fsrs6_weights if parameters else []))
    )


def _theirs(value: Json) -> Json:
    """Return the preset as we would write it, so that equal options are equal values."""
    record = read_preset(value, Warnings())
    record.settings = columns_of(Preset(), PRESET_COLUMNS) | record.settings
    record.settings["desired_retention"] = retention(value.get(_RETENTION))
    record.weights = _rounded(record.weights)
    return write_preset(record)


def _rounded(weights: list[float]) -> list[float]:
    """Return 21 weights, or none if they are invalid. Six digits survive Anki's 32-bit numbers."""
    with suppress(ValueError):
        return [float(f"{weight:.6g}") for weight in Fsrs6.from_any_version(weights).w]
    return []


def _values(preset: Json) -> Values:
    return flattened(preset, [SITE_RETENTION_KEY])

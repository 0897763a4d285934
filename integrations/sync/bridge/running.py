"""Runs the bridge's steps. Each is one transaction, so requests and the job can share the work, or die."""

import time
from collections.abc import Callable
from typing import Any

from core.jobs.running import JobRun
from core.models import User
from core.models.lookups import id_in
from core.writes.chunks import Chunks
from integrations.sync import media
from integrations.sync.bridge.cards import read_cards
from integrations.sync.bridge.carrying_over import carry_over
from integrations.sync.bridge.context import Bridge
from integrations.sync.bridge.decks import (
    add_missing_parents,
    read_decks,
    release_cards_of_filtered_decks,
    remove_decks,
)
from integrations.sync.bridge.moving_notes import move_notes
from integrations.sync.bridge.note_types import read_note_types, remove_note_types, send_note_types
from integrations.sync.bridge.notes import delete_empty_notes, read_notes
from integrations.sync.bridge.planning import plan_sending
from integrations.sync.bridge.presets import read_presets, remove_presets, send_presets
from integrations.sync.bridge.sending_cards import send_cards
from integrations.sync.bridge.sending_decks import send_decks
from integrations.sync.bridge.sending_notes import send_notes
from integrations.sync.bridge.sending_reviews import send_reviews
from integrations.sync.bridge.settings import read_settings, send_settings
from integrations.sync.mirror.log import unpack
from integrations.sync.mirror.pending import start_bridge, waiting_steps
from integrations.sync.mirror.steps import Arrival
from integrations.sync.models import Entry, LogBlock, Mirror, Step
from integrations.sync.wire.kinds import Kind
from scheduling.fitting.history_changes import queue_model_update

Stage = Step.Stage
_REQUEST_SECONDS, _REQUEST_STEPS = 10, 300  # A request leaves more work than this to the job.
_METADATA_PER_STEP, _DISCARDED_PER_STEP = 100, 3000


def bridge_job(run: JobRun) -> dict[str, Any]:
    def report(mirror: Mirror, step: Step) -> bool:
        stage = "Adding what Anki has sent" if step.arrival else "Getting your changes ready for Anki"
        run.report(progress_of(mirror), stage, must_finish=True)
        return True

    _catch_up(run.user, report, may_end_round=False)
    return {}


def catch_up_briefly(user: User, *, may_end_round: bool = True) -> bool:
    """Do the bridge's work within a request, and return whether it is done. A job takes over what is left."""
    give_up_at = time.monotonic() + _REQUEST_SECONDS

    def has_time(mirror: Mirror, step: Step) -> bool:
        return time.monotonic() < give_up_at and not waiting_steps(mirror)[_REQUEST_STEPS:].exists()

    if not (is_done := _catch_up(user, has_time, may_end_round=may_end_round)):
        start_bridge(user)
    return is_done


def progress_of(mirror: Mirror) -> float:
    return max(0.0, 1 - waiting_steps(mirror).count() / max(1, mirror.queued_steps))


def _catch_up(user: User, may_go_on: Callable[[Mirror, Step], bool], *, may_end_round: bool) -> bool:
    """Do the waiting steps, and then send what has changed here until then."""
    chunks, has_planned = Chunks(user), False
    while mirror := Mirror.objects.filter(pk=user.pk).first():
        if step := waiting_steps(mirror).first():
            if not may_go_on(mirror, step):
                return False
            _run(chunks, step)
            has_planned &= step.arrival is None
        elif has_planned:
            break
        else:
            has_planned = plan_sending(User.objects.get(pk=user.pk), mirror, may_end_round=may_end_round)
    return True


def _run(chunks: Chunks, step: Step) -> None:
    checksums = media.checksums(step.owner, step.items) if step.stage == Stage.SEND_MEDIA else {}
    with chunks.writing() as writer:
        if not Step.objects.filter(pk=step.pk).delete()[0]:
            return  # Another request or job has done it.
        if step.stage == Stage.SEND_MEDIA:
            media.offer(writer, step.items, checksums)
            return
        bridge = Bridge(writer, Mirror.objects.get(pk=step.owner_id))
        if step.arrival:
            _read(bridge, step, Arrival(*step.arrival))
        elif step.stage == Stage.DISCARD_GENERATIONS:
            _discard_generations(bridge)
        else:
            _send(bridge, step)
        bridge.save()


def _read(bridge: Bridge, step: Step, arrival: Arrival) -> None:
    match step.stage:
        case Stage.CARRY_OVER:
            carry_over(bridge, step.items[0])
        case Stage.READ_METADATA:
            _read_metadata(bridge, step.items, arrival)
        case Stage.READ_NOTES:
            read_notes(bridge, step.items, arrival)
        case Stage.READ_CARDS:
            read_cards(bridge, step.items, unpack(step.log), arrival)
        case Stage.DELETE_EMPTY_NOTES:
            delete_empty_notes(bridge, step.items, arrival)
        case Stage.MOVE_NOTES:
            earlier_id, current_id, last_id = step.items
            move_notes(bridge, earlier_id, current_id, last_id, arrival)
        case Stage.FINISH_READING:
            remove_decks(bridge, step.items[Kind.DECK.name], arrival)
            add_missing_parents(bridge)
            release_cards_of_filtered_decks(bridge, step.items[Kind.DECK.name])
            remove_presets(bridge, step.items[Kind.PRESET.name], arrival)
            remove_note_types(bridge, step.items[Kind.NOTE_TYPE.name], arrival)
            if arrival.is_upload and bridge.writer.feed.history_revision > arrival.revision:
                queue_model_update(bridge.user)


def _read_metadata(bridge: Bridge, items: dict[str, list[int]], arrival: Arrival) -> None:
    """Read the objects in the order in which they refer to each other.

    Very many of them take several steps.
    """
    if items.pop(Kind.SETTINGS.name, None):
        read_settings(bridge, arrival)
    decks = bridge.store.all(Kind.DECK)
    items[Kind.DECK.name].sort(
        key=lambda pk: decks[pk]["name"].count("::") if pk in decks else 0
    )  # Parents first.
    room = _METADATA_PER_STEP
    for kind, read in (
        (Kind.PRESET, read_presets),
        (Kind.DECK, read_decks),
        (Kind.NOTE_TYPE, read_note_types),
    ):
        ids, items[kind.name] = items[kind.name][:room], items[kind.name][room:]
        read(bridge, ids, arrival)
        room -= len(ids)
    if any(items.values()):
        bridge.queue(Stage.READ_METADATA, items, arrival)
    bridge.writer.raise_revision()  # What was not taken must be sent back.


def _send(bridge: Bridge, step: Step) -> None:
    # A step reads its rows as they are now, so they may need a deck or note type that is newer than the plan.
    if bridge.mirror.metadata_revision != bridge.writer.feed.revision:
        bridge.mirror.metadata_revision = bridge.writer.feed.revision
        for send in (send_settings, send_presets, send_decks, send_note_types):
            send(bridge)
    senders = {Stage.SEND_REVIEWS: send_reviews, Stage.SEND_NOTES: send_notes, Stage.SEND_CARDS: send_cards}
    if step.stage in senders:
        senders[Stage(step.stage)](bridge, step.items)


def _discard_generations(bridge: Bridge) -> None:
    """Delete some rows of unneeded generations, and queue this step again if there were any."""
    mirror = bridge.mirror
    needed = [mirror.generation, mirror.newest_generation, (mirror.before_upload or {}).get("generation", -1)]
    unneeded = [each for each in range(mirror.newest_generation) if each not in needed]
    for model in (Entry, LogBlock, Step):
        rows = model.objects.owned_by(mirror.pk).filter(id_in("generation", unneeded))
        if ids := list(rows.values_list("pk", flat=True)[:_DISCARDED_PER_STEP]):
            model.objects.filter(id_in("pk", ids)).delete()
            bridge.queue(Stage.DISCARD_GENERATIONS, [])
            return

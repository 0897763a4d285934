"""Queues what a device has sent, for the bridge to read."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from core.basics.batches import batches
from integrations.sync.mirror.log import CARD, ID, pack
from integrations.sync.models import Mirror, Step
from integrations.sync.wire.collection_file import LogRows
from integrations.sync.wire.kinds import METADATA_KINDS, Kind

OBJECTS_PER_STEP = 100


class Arrival(NamedTuple):
    """Says which sync brought some objects, and what their device knew when it changed them."""

    sync_number: int
    known_before: int  # The device had every change with a lower sync number than this.
    is_upload: bool
    revision: int  # This was the learner's revision at the time.
    is_undo: bool = False  # The objects are those from before an upload, which count as an upload too.


def reading_steps(
    mirror: Mirror,
    generation: int,
    ids: Mapping[Kind, Sequence[int]],
    note_of_card: Mapping[int, int],
    log: LogRows,
) -> Iterator[Step]:
    """Yield unsaved steps for these objects and log rows. The cards of one note share a step."""

    def step(stage: Step.Stage, items: Any, rows: bytes = b"") -> Step:
        return Step(owner_id=mirror.pk, generation=generation, stage=stage, items=items, log=rows)

    metadata = {kind.name: list(ids.get(kind, ())) for kind in (Kind.SETTINGS, *METADATA_KINDS)}
    if any(metadata.values()):
        yield step(Step.Stage.READ_METADATA, metadata)
        yield step(Step.Stage.FINISH_READING, metadata)
    for note_ids in batches(ids.get(Kind.NOTE, ()), OBJECTS_PER_STEP):
        yield step(Step.Stage.READ_NOTES, note_ids)

    order, sent = np.lexsort((log[:, ID], log[:, CARD])), set(ids.get(Kind.CARD, ()))
    logged, starts, counts = np.unique(log[order, CARD], return_index=True, return_counts=True)
    spans = {pk: (start, start + count) for pk, start, count in np.array([logged, starts, counts]).T.tolist()}
    for card_ids in _batches_of_whole_notes(sent | spans.keys(), note_of_card):
        indexes = [order[slice(*spans[pk])] for pk in card_ids if pk in spans]
        rows = pack(log[np.concatenate(indexes)]) if indexes else b""
        yield step(Step.Stage.READ_CARDS, [pk for pk in card_ids if pk in sent], rows)


def _batches_of_whole_notes(card_ids: set[int], note_of_card: Mapping[int, int]) -> Iterator[list[int]]:
    batch: list[int] = []
    for pk in sorted(card_ids, key=lambda pk: (note_of_card.get(pk, pk), pk)):
        is_sibling = bool(batch) and note_of_card.get(pk, pk) == note_of_card.get(batch[-1])
        if len(batch) >= OBJECTS_PER_STEP * (10 if is_sibling else 1):
            yield batch
            batch = []
        batch.append(pk)
    if batch:
        yield batch

"""Reads and writes the links between the mirror's objects and our rows."""

from collections.abc import Collection, Iterable
from typing import Any

from core.models.lookups import id_in
from core.writes.writer import Writer
from integrations.sync.models import Link
from integrations.sync.wire.kinds import METADATA_KINDS, Kind


class Links:
    """A cache of the links of one kind, for one transaction. Changes reach the database through `save`.

    To change one of a link's dictionaries, replace it. A change inside a dictionary would not be saved.
    """

    def __init__(self, writer: Writer, kind: Kind) -> None:
        self._writer, self._kind = writer, kind
        self._rows = Link.objects.owned_by(writer.user).filter(kind=kind)
        self._by: dict[str, dict[int, Link | None]] = {"anki_id": {}, "row_id": {}}
        self._stored: dict[int, tuple[Any, ...]] = {}
        self._dropped: list[int] = []
        self._is_complete = kind in METADATA_KINDS  # These are few, and most steps need several of them.
        if self._is_complete:
            self._remember(self._rows)

    def load_anki_ids(self, ids: Iterable[int]) -> None:
        self._load("anki_id", ids)

    def load_rows(self, ids: Iterable[int]) -> None:
        self._load("row_id", ids)

    def of_anki_id(self, anki_id: int) -> Link | None:
        self._load("anki_id", [anki_id])
        return self._by["anki_id"].get(anki_id)

    def of_row(self, row_id: int) -> Link | None:
        self._load("row_id", [row_id])
        return self._by["row_id"].get(row_id)

    def anki_ids_of(self, row_ids: Collection[int], *, on_both_sides: bool = False) -> dict[int, int]:
        """Return the Anki id of each linked row. This is faster than loading the links."""
        known = {pk: self._by["row_id"][pk] for pk in row_ids if pk in self._by["row_id"]}
        found = [(pk, link.anki_id, link.since) for pk, link in known.items() if link]
        if missing := [pk for pk in row_ids if pk not in known]:
            found += self._rows.filter(id_in("row_id", missing)).values_list("row_id", "anki_id", "since")
        return {pk: anki_id for pk, anki_id, since in found if since is not None or not on_both_sides}

    def loaded(self) -> list[Link]:
        return [link for link in self._by["anki_id"].values() if link]

    def add(self, anki_id: int, row_id: int, *, is_new_row: bool = False) -> Link:
        """Link the two, in place of any link that either has."""
        for earlier in (self.of_anki_id(anki_id), None if is_new_row else self.of_row(row_id)):
            if earlier:
                self.drop(earlier)
        link = Link(owner_id=self._writer.user.pk, kind=int(self._kind), anki_id=anki_id, row_id=row_id)
        self._by["anki_id"][anki_id] = self._by["row_id"][row_id] = link
        return link

    def drop(self, link: Link) -> None:
        self._by["anki_id"][link.anki_id] = self._by["row_id"][link.row_id] = None
        if link.pk:
            self._dropped.append(link.pk)

    def save(self) -> None:
        if self._dropped:
            Link.objects.filter(id_in("pk", self._dropped)).delete()
        changed = [link for link in self.loaded() if self._stored.get(link.pk) != _state_of(link)]
        self._writer.insert_or_update(changed, ["owner_id", "kind", "anki_id"])

    def _load(self, column: str, ids: Iterable[int]) -> None:
        if not self._is_complete and (missing := [pk for pk in ids if pk not in self._by[column]]):
            self._by[column] |= dict.fromkeys(missing)
            self._remember(self._rows.filter(id_in(column, missing)))

    def _remember(self, links: Iterable[Link]) -> None:
        for link in links:
            if link.pk not in self._stored:
                self._stored[link.pk] = _state_of(link)
                self._by["anki_id"][link.anki_id] = self._by["row_id"][link.row_id] = link


def _state_of(link: Link) -> tuple[Any, ...]:
    return link.since, link.deleted_in, link.mod, link.ours, link.theirs, link.earlier

"""Makes, renames and removes a pupil's decks to match the teacher's."""

from uuid import uuid4

from django.db.models import Q

from classes.delivery.edition import Edition
from classes.models import Copy, SharedDeck, SharedNote
from collection.editing.decks import cards_below, save_deck
from collection.importing.note_plans import TABLE
from core.collection_rules.decks import ensure_deck, find_deck, with_subdecks
from core.models import Deck
from core.text.names import unused_name
from core.writes.writer import Writer


class PupilDecks:
    """Finds the pupil's deck for each of the teacher's, within one transaction.

    Decks are remembered by id in `Copy.decks`, so the pupil may rename or move them.
    """

    def __init__(self, writer: Writer, edition: Edition, copy: Copy) -> None:
        self._writer, self._share, self._copy = writer, edition.share, copy
        self._live = Deck.objects.owned_by(writer.user).live()
        self._ids: dict[int, int] = {}

    def id_for(self, origin: int) -> int:
        if origin not in self._ids:
            self._ids[origin] = self.deck_for(origin).pk
        return self._ids[origin]

    def deck_for(self, origin: int) -> Deck:
        """Return the pupil's deck, and make it if it is missing."""
        if deck := self._known(self._copy, origin):
            return deck
        shared = self._share.decks[origin]
        deck = self._of_another_class(origin) or find_deck(self._writer.user, name := self._name_for(shared))
        if deck is None:
            self._writer.assign(deck := ensure_deck(self._writer, name), mode=shared.mode)
        if shared.description and not deck.description:
            self._writer.assign(deck, description=shared.description)
        if self._share.new_per_day is not None:
            self._writer.assign(deck, new_per_day=self._share.new_per_day)
        self._copy.decks[str(origin)] = [deck.pk, list(shared)]
        return deck

    def apply_changes(self) -> list[int]:
        """Follow the teacher's changes of decks and of the daily limit. Return the decks to replay."""
        changed = [
            (SharedDeck(*given[1]), shared, deck)
            for shared in self._share.decks.values()
            if (given := self._copy.decks.get(str(shared.origin)))
            and SharedDeck(*given[1]) != shared
            and (deck := self._known(self._copy, shared.origin))
        ]
        moved = [
            (new, deck) for old, new, deck in changed if (old.parent, old.name) != (new.parent, new.name)
        ]
        for _, deck in moved:  # The decks may have swapped names, so all of them first give up their names.
            save_deck(self._writer, deck.pk, name=uuid4().hex)
        for shared, deck in moved:
            self._move(Deck.objects.get(pk=deck.pk), shared)
        outdated = []
        for old, new, deck in changed:
            columns = {
                name: getattr(new, name)
                for name in ("description", "mode")
                if getattr(new, name) != getattr(old, name)
            }
            outdated += save_deck(self._writer, deck.pk, **columns) if columns else []
            self._copy.decks[str(new.origin)] = [deck.pk, list(new)]
        if self._copy.new_per_day != self._share.new_per_day:
            # A subdeck's own limit applies too, so each deck gets the class's.
            ids = [pk for pk, _ in self._copy.decks.values()]
            self._writer.update(self._live.filter(pk__in=ids), new_per_day=self._share.new_per_day)
            self._copy.new_per_day = self._share.new_per_day
        return outdated

    def remove_unused(self, unreleased: set[int], now_ms: int) -> None:
        """Delete the decks that the teacher has removed or holds back, unless they still have cards."""
        wanted = self._share.decks.keys() - unreleased
        unwanted = [self._copy.decks.pop(key)[0] for key in list(self._copy.decks) if int(key) not in wanted]
        if not unwanted:
            return
        in_use = {pk for copy in (self._copy, *self._other_copies()) for pk, _ in copy.decks.values()}
        for deck in sorted(
            self._live.filter(pk__in=set(unwanted) - in_use), key=lambda deck: -len(deck.path)
        ):
            if with_subdecks(deck).count() == 1 and not cards_below(deck).exists():
                self._writer.assign(deck, deleted_ms=now_ms)

    def _move(self, deck: Deck, shared: SharedDeck) -> None:
        name = self._name_for(shared)
        if name.startswith(deck.name):  # The pupil has put the new parent inside this deck.
            name = shared.name
        taken = list(self._live.values_list("name", flat=True))
        if occupant := find_deck(self._writer.user, name):
            removed = [pk for key, (pk, _) in self._copy.decks.items() if int(key) not in self._share.decks]
            if occupant.pk in removed:
                save_deck(self._writer, occupant.pk, name=unused_name(name, taken))
            else:
                name = unused_name(name, taken)
        save_deck(self._writer, deck.pk, name=name)

    def _name_for(self, shared: SharedDeck) -> str:
        if shared.parent is not None:
            return f"{self.deck_for(shared.parent)}::{shared.name}"
        if (same_name := find_deck(self._writer.user, shared.name)) and self._has_only_other_cards(same_name):
            taken = self._live.values_list("name", flat=True)
            return unused_name(f"{shared.name} ({self._share.live_group.name.replace(':', '')})", taken)
        return shared.name

    def _has_only_other_cards(self, deck: Deck) -> bool:
        """Return whether the deck is the pupil's own, and not an earlier copy of the teacher's."""
        cards, shared = cards_below(deck), SharedNote.objects.filter(share=self._share)
        is_same_note = Q(note__guid__in=shared.values("guid")) | Q(note__last_imported__has_key=TABLE)
        copies = cards.filter(is_same_note, note__first_field_hash__in=shared.values("first_field_hash"))
        return cards.exists() and not copies.exists()

    def _known(self, copy: Copy, origin: int) -> Deck | None:
        given = copy.decks.get(str(origin))
        return self._live.filter(pk=given[0]).first() if given else None

    def _of_another_class(self, origin: int) -> Deck | None:
        return next(filter(None, (self._known(copy, origin) for copy in self._other_copies())), None)

    def _other_copies(self) -> list[Copy]:
        return list(Copy.objects.filter(pupil=self._writer.user).exclude(pk=self._copy.pk).only("decks"))

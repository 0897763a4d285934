"""Two real clients and the site change one collection in a random order, and must end in agreement.

Set SRSWEB_TEST_SYNC_RUNS and SRSWEB_TEST_SYNC_STEPS for a long run. The seed fixes the actions, but not the
clock, so a failure may need a few tries to show again.
"""

import os
import time
from contextlib import suppress
from itertools import count
from random import Random

import pytest
from anki.errors import NetworkError, SyncError

from core.models import Change, Deck, Note, NoteType
from core.vocabulary import ReviewKind
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.syncing import assert_agreement, settle

RUNS, STEPS = (
    int(os.environ.get(f"SRSWEB_TEST_SYNC_{name}", n)) for name, n in (("RUNS", 2), ("STEPS", 120))
)
CALLS = ("meta", "start", "applyGraves", "applyChanges", "chunk", "applyChunk", "sanityCheck2", "finish")
DECKS = ("Words", "Words::Verbs", "Facts", "Facts::Dates")


class World:
    def __init__(self, seed, web, server, devices):
        self.random, self.web, self.server, self.devices = Random(seed), web, server, devices
        self.numbers, self.answers = count(), 0

    def step(self):
        time.sleep(0.003)  # Anki's ids are milliseconds, and its protocol cannot tell two equal ones apart.
        actions = {
            self.answer_on_device: 16,
            self.answer_on_site: 12,
            self.add: 10,
            self.edit: 10,
            self.change_card_on_device: 8,
            self.change_card_on_site: 8,
            self.delete: 4,
            self.undo: 2,
            self.change_deck: 4,
            self.filter_cards: 2,
            self.change_note_type: 1,
            self.change_weights: 1,
            self.sync: 16,
            self.cut_sync: 5,
            self.upload: 1.5,
            self.web.finish_jobs: 4,
        }
        self.random.choices(list(actions), list(actions.values()))[0]()

    def pick(self, items):
        return self.random.choice(items) if (items := list(items)) else None

    def text(self):
        return f"text {next(self.numbers)} é"

    def device_and_card(self):
        device = self.pick(self.devices)
        # A card has no note for a while if its note was deleted on this device before the card arrived.
        return device, self.pick(
            device.col.db.list("select c.id from cards c join notes n on n.id = nid order by 1")
        )

    def own_card(self):
        return self.pick(self.web.cards.order_by("pk"))

    def answer_on_device(self):
        device, pk = self.device_and_card()
        if (
            pk
            and (card := device.col.get_card(pk)).queue >= 0
            and device.col.decks.get(card.did, default=False)
        ):
            device.answer(pk, self.random.randint(1, 4))
            self.answers += 1

    def answer_on_site(self):
        if (card := self.own_card()) and not card.suspended:
            review = self.web.answer(card.pk, self.random.randint(1, 4))["review"]
            if self.random.random() < 0.1:
                self.web.post(f"reviews/{review['id']}/undo/")
            else:
                self.answers += 1

    def add(self):
        deck, text, device = self.pick(DECKS), self.text(), self.pick([*self.devices, None])
        if device:
            note_type = self.pick(["Basic", "Basic (and reversed card)"])
            note = device.col.new_note(device.col.models.by_name(note_type))
            note["Front"], note["Back"] = text, "back"
            device.col.add_note(note, device.col.decks.id(deck))
        elif self.random.random() < 0.5:
            self.web.note(deck, Front=text, Back="back")
        else:
            self.web.note(deck, "Cloze", Text=f"{{{{c1::{text}}}}} {{{{c2::gap}}}}")

    def edit(self):
        tags, (device, pk) = self.random.sample(["a", "b", "c::d"], 2), self.device_and_card()
        if self.random.random() < 0.5 and pk:
            note = device.col.get_card(pk).note()
            note.fields[-1], note.tags = self.text(), self.pick([tags, note.tags])
            device.col.update_note(note)
        elif card := self.own_card():
            change = self.pick(
                [{"tags": tags}, {"fields": {card.note.note_type.field_names[-1]: self.text()}}]
            )
            self.web.patch(f"notes/{card.note_id}/", change)

    def change_card_on_device(self):
        device, pk = self.device_and_card()
        col, ids = device.col, [pk] if pk else []
        actions = [
            lambda: col.set_deck(ids, col.decks.id(self.pick(DECKS))),
            lambda: col.set_user_flag_for_cards(self.random.randint(0, 7), ids),
            lambda: col.sched.suspend_cards(ids),
            lambda: col.sched.unsuspend_cards(ids),
            lambda: col.sched.bury_cards(ids),
            lambda: col.sched.schedule_cards_as_new(ids),
            lambda: col.sched.set_due_date(ids, "3"),
        ]
        if pk and col.decks.get(col.get_card(pk).did, default=False):
            self.pick(actions)()

    def change_card_on_site(self):
        options = {
            "move": {"deck": self.web.deck(self.pick(DECKS))},
            "flag": {"flag": self.random.randint(0, 7)},
        }
        options |= {"suspend": {}, "unsuspend": {}, "bury": {}, "reset": {}, "set_due": {"days": "4"}}
        if card := self.own_card():
            self.web.act(action := self.pick(options), [card.pk], **options[action])

    def delete(self):
        device, pk = self.device_and_card()
        if self.random.random() < 0.5 and pk:
            device.col.remove_notes_by_card([pk])
        elif card := self.own_card():
            self.web.act("delete", [card.pk])

    def undo(self):
        if change := Change.objects.filter(undone=False).exclude(label="").order_by("pk").last():
            assert self.web.client.post(f"/api/v1/changes/{change.pk}/undo/").status_code in (200, 409)

    def change_deck(self):
        device, name, is_deletion = (
            self.pick([*self.devices, None]),
            self.pick(DECKS),
            self.random.random() < 0.2,
        )
        if device and (deck := device.col.decks.by_name(name)):
            if is_deletion:
                device.col.decks.remove([deck["id"]])
            else:
                device.col.decks.rename(deck, self.text())
        elif deck := Deck.objects.live().filter(name=name).first():
            if is_deletion:
                self.web.delete(f"decks/{deck.pk}/")
            else:
                self.web.patch(f"decks/{deck.pk}/", {"name": self.text()})

    def filter_cards(self):
        col = self.pick(self.devices).col
        if deck := col.decks.by_name("Filtered"):
            self.pick([col.sched.rebuild_filtered_deck, lambda pk: col.decks.remove([pk])])(deck["id"])
        else:
            col.sched.rebuild_filtered_deck(col.decks.new_filtered("Filtered"))

    def change_note_type(self):
        pk = NoteType.objects.filter(name="Basic").order_by("pk")[0].pk
        *fields, last = self.web.get(f"note-types/{pk}/")["fields"]
        self.web.client.patch(f"/api/v1/note-types/{pk}/", {"fields": [*fields, {"name": self.text()}, last]})
        self.web.finish_jobs()

    def change_weights(self):
        weights = [weight * self.random.uniform(1, 1.2) for weight in Fsrs6().w[:4]]
        self.web.post("parameter-sets/", {"weights": [*weights, *Fsrs6().w[4:]]}, status=201)
        self.web.finish_jobs()

    def sync(self):
        self.pick(self.devices).sync()

    def cut_sync(self):
        self.server.fault = self.pick(CALLS), self.pick(["before", "after"])
        with suppress(NetworkError, SyncError):
            self.sync()
        self.server.fault = None

    def upload(self):
        """The other device syncs first, because a download would drop what it has not sent."""
        uploading, other = self.random.sample(self.devices, 2)
        other.sync()
        if self.random.random() < 0.3:
            models = uploading.col.models
            models.add_field(
                reversed_type := models.by_name("Basic (and reversed card)"), models.new_field(self.text())
            )
            models.update_dict(reversed_type)
        uploading.force_upload()
        other.download()


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(RUNS))
def test_all_three_agree_in_the_end_and_every_answer_is_there_once(web, server, phone, laptop, seed):
    web.patch("model/", {"fits_nightly": False})
    world = World(seed, web, server, [phone, laptop])
    for _ in range(STEPS):
        world.step()
    settle(web, phone, laptop)
    assert web.reviews.filter(kind=ReviewKind.ANSWER).count() == world.answers
    assert not Note.objects.live().exclude(pk__in=web.cards.values("note")).exists()
    assert_agreement(web, phone, laptop)

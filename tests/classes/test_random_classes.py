"""Makes random edits, joins and publications, and checks every pupil's copy against a plain model of it."""

from itertools import count
from random import Random

import pytest

from classes.choices import Keep, choice_for, choose, open_conflicts
from core.basics.days import now_ms
from core.models import Deck, NoteType
from tests.support.learner import Learner
from tests.support.school import School, edit, finish_all_jobs, notes_of, redesign

_STEPS = 70
_SCHEDULE = ("pk", "phase", "due_day", "due_ms", "reps", "stability", "flag")


def identity(name):
    """The test names fields and templates like "f3-17". Renaming changes only the second number."""
    return name.partition("-")[0]


def card_key(card):
    note_type = card.note.note_type
    return card.note.guid, card.ord if note_type.name == "Cloze" else identity(
        note_type.templates[card.ord]["name"]
    )


def contents_of(learner, top="Class"):
    """Return the fields, tags and design of each note in the deck, and the deck of each card."""
    cards = [card for card in learner.cards.with_content() if card.deck.path[0] == top]
    notes = {
        note.guid: (
            dict(zip(map(identity, note.note_type.field_names), note.fields, strict=True)),
            set(note.tags.split()),
            (note.note_type.layout, note.note_type.css),
        )
        for note in (card.note for card in cards)
    }
    return notes, {card_key(card): card.deck.name for card in cards}


class Pupil:
    """What one pupil must have: the last version that reached them, with their own changes on top."""

    def __init__(self, name):
        self.learner, self.is_member = Learner(name), False
        self.notes, self.cards = {}, {}
        self.edits, self.conflicts, self.tags, self.own_notes = {}, {}, {}, {}
        self.last_text = {}  # This is the teacher's text of each field when the pupil last had the note.

    def schedules(self):
        cards = self.learner.cards.with_content()
        return {card_key(card): [getattr(card, name) for name in _SCHEDULE] for card in cards}

    def receive(self, notes, cards):
        self.notes, self.cards = notes, cards
        for guid, (fields, _, _) in notes.items():
            for place in [place for place in self.edits if place[0] == guid]:
                if place[1] not in fields:
                    del self.edits[place]
                    self.conflicts.pop(place, None)
                elif fields[place[1]] != self.last_text[place]:
                    self.conflicts[place] = fields[place[1]]
            self.last_text |= {(guid, key): text for key, text in fields.items()}

    def check(self):
        expected = {
            guid: (
                {key: self.edits.get((guid, key), text) for key, text in fields.items()},
                tags | self.tags.get(guid, set()),
                design,
            )
            for guid, (fields, tags, design) in self.notes.items()
        }
        assert contents_of(self.learner) == (expected, self.cards)
        assert contents_of(self.learner, "Own")[0] == self.own_notes
        assert notes_of(self.learner).keys() == expected.keys() | self.own_notes.keys()
        stored = open_conflicts(self.learner.user).filter(is_field_removed=False)
        assert {(each.note.guid, identity(each.key)): each.text for each in stored} == {
            place: text for place, text in self.conflicts.items() if place[0] in self.notes
        }


class Term:
    def __init__(self, seed):
        self.rng, self.numbers, self.school = Random(seed), count(), School()
        self.teacher, self.pupils = self.school.teacher, [Pupil(name) for name in ("ann", "ben", "cem")]
        design = {"name": "Words", "fields": [{"name": "f0"}, {"name": "f1"}], "templates": [self.template()]}
        self.type_id = self.teacher.post("note-types/", design, status=201)["id"]
        self.deletions = []
        for _ in range(4):
            self.add()
        self.school.hand_out("Class")
        self.published = contents_of(self.teacher)
        self.join_or_leave()

    def word(self, prefix="w"):
        return f"{prefix}{next(self.numbers) + 2}"

    def template(self):
        return {"name": self.word("t"), "question": "{{%s}} " % self.first_field + self.word(), "answer": "."}  # noqa: UP031

    @property
    def first_field(self):
        types = NoteType.objects.filter(pk=getattr(self, "type_id", 0))
        return next((name for each in types for name in each.field_names if identity(name) == "f0"), "f0")

    def deck(self):
        decks = Deck.objects.owned_by(self.teacher.user).live().order_by("pk").values_list("name", flat=True)
        return self.rng.choice([*decks, "Class", f"Class::{self.rng.choice('ABC')}", "Elsewhere"])

    def gaps(self):
        return " ".join(
            f"{{{{c{n}::{self.word()}}}}}" for n in self.rng.sample([1, 2, 3], self.rng.randint(1, 3))
        )

    def some_note(self, learner, among=None):
        notes = sorted(notes_of(learner).values(), key=lambda note: note.pk)
        notes = [note for note in notes if among is None or note.guid in among]
        return self.rng.choice(notes) if notes else None

    # What the teacher does

    def add(self):
        if self.rng.random() < 0.3:
            self.teacher.note(self.deck(), "Cloze", Text=self.gaps())
        else:
            self.teacher.note(self.deck(), self.type_id, [self.word()], **{self.first_field: self.word()})

    def correct(self):
        if note := self.some_note(self.teacher):
            name = self.rng.choice(note.note_type.field_names)
            tags = self.rng.choice([None, [], [self.word()]])
            edit(self.teacher, note.guid, tags, **{name: self.gaps() if name == "Text" else self.word()})

    def move(self):
        if cards := list(self.teacher.cards.order_by("pk")):
            self.teacher.act("move", [self.rng.choice(cards).pk], deck=self.teacher.deck(self.deck()))

    def delete_or_restore(self):
        if self.deletions and self.rng.random() < 0.5:
            self.teacher.client.post(f"/api/v1/changes/{self.deletions.pop()['id']}/undo/")
        elif note := self.some_note(self.teacher):
            self.deletions.append(self.teacher.act("delete", f"nid:{note.pk}"))

    def rename_or_delete_deck(self):
        if (name := self.deck()).startswith("Class::"):
            path = f"/api/v1/decks/{self.teacher.deck(name)}/"
            if self.rng.random() < 0.3:
                self.teacher.client.delete(path)
            else:  # The name may be taken, which changes nothing.
                self.teacher.client.patch(path, {"name": f"{self.deck()}::{self.rng.choice('ABC')}"})

    def change_note_type(self):
        note_type = NoteType.objects.get(pk=self.type_id)
        column = self.rng.choice(["fields", "templates", "css"])
        if column == "css":
            return redesign(self.teacher, note_type, css=self.word())
        names = [each["name"] for each in getattr(note_type, column)]
        entries, position = list(range(len(names))), self.rng.randrange(len(names))
        action = self.rng.choice(["add", "rename", "remove", "reorder"])
        if action == "add":
            entries.append({"name": self.word("f")} if column == "fields" else self.template())
        elif action == "rename":
            entries[position] = {"ord": position, "name": f"{identity(names[position])}-{self.word('')}"}
        elif action == "reorder":
            self.rng.shuffle(entries)
        elif len(names) > 1 and identity(names[position]) != "f0":
            del entries[position]
        return redesign(self.teacher, note_type, **{column: entries})

    def publish(self):
        self.published = contents_of(self.teacher)
        self.deliver(self.school.publish)

    def deliver(self, action):
        before = [pupil.schedules() for pupil in self.pupils]
        reviews = [pupil.learner.reviews.count() for pupil in self.pupils]
        action()
        for pupil, schedules in zip(self.pupils, before, strict=True):
            if pupil.is_member:
                pupil.receive(*self.published)
            pupil.check()
            assert all(schedules[key] == now for key, now in pupil.schedules().items() if key in schedules)
        assert [pupil.learner.reviews.count() for pupil in self.pupils] == reviews

    # What pupils do

    def join_or_leave(self):
        pupil = self.rng.choice(self.pupils)
        if pupil.is_member and self.rng.random() < 0.6:
            return
        pupil.is_member = not pupil.is_member
        self.deliver(lambda: (self.school.admit if pupil.is_member else self.school.remove)(pupil.learner))

    def pupil_edits(self):
        pupil = self.rng.choice(self.pupils)
        if note := self.some_note(pupil.learner, pupil.notes):
            name = self.rng.choice([name for name in note.note_type.field_names if name != "Text"])
            pupil.edits[note.guid, identity(name)], tag = self.word("own"), self.word("own")
            pupil.tags.setdefault(note.guid, set()).add(tag)
            edit(pupil.learner, note.guid, [note.tags, tag], **{name: pupil.edits[note.guid, identity(name)]})

    def pupil_studies(self):
        learner = self.rng.choice(self.pupils).learner
        if cards := list(learner.cards.order_by("pk")):
            learner.answer(card := self.rng.choice(cards).pk, self.rng.randint(1, 4))
            learner.act("flag", [card], flag=self.rng.randint(0, 7))

    def pupil_adds(self):
        pupil = self.rng.choice(self.pupils)
        if (note := self.some_note(pupil.learner, pupil.notes)) and note.note_type.name != "Cloze":
            pupil.learner.note(
                "Own", note.note_type_id, **{name: self.word() for name in note.note_type.field_names}
            )
            pupil.own_notes = contents_of(pupil.learner, "Own")[0]

    def pupil_chooses(self):
        pupil = self.rng.choice(self.pupils)
        if conflict := open_conflicts(pupil.learner.user).filter(is_field_removed=False).first():
            keep, place = (
                self.rng.choice([Keep.MINE, Keep.TEACHERS]),
                (conflict.note.guid, identity(conflict.key)),
            )
            choose(pupil.learner.user, conflict.pk, keep, choice_for(conflict).stamp, now_ms=now_ms())
            del pupil.conflicts[place]
            if keep == Keep.TEACHERS:
                del pupil.edits[place]
            finish_all_jobs()
            pupil.check()


@pytest.mark.parametrize("seed", range(3))
def test_every_copy_ends_right(first_ids, clock, seed):
    term = Term(seed)
    weights = {
        **{
            term.add: 2,
            term.correct: 6,
            term.move: 1,
            term.delete_or_restore: 1,
            term.rename_or_delete_deck: 1,
        },
        **{term.change_note_type: 3, term.publish: 4, term.join_or_leave: 2},
        **{term.pupil_edits: 5, term.pupil_studies: 3, term.pupil_adds: 1, term.pupil_chooses: 2},
    }
    for step in term.rng.choices(list(weights), list(weights.values()), k=_STEPS):
        step()
        clock.shift(1)
    term.publish()

    assert any(pupil.cards and pupil.learner.reviews.exists() for pupil in term.pupils)

"""Interleaves answers, edits and undo with every kind of bulk work, which is also killed between chunks.

Bulk work holds the learner's lock during a chunk, so between two chunks is where anything else can happen.
"""

import random
from contextlib import suppress
from uuid import uuid4

import pytest
from django.core.files import File

from collection.editing import actions
from collection.importing import undoing
from collection.importing.uploads import create_import_job, receive_file
from core.jobs.queueing import cancel_job, create_job
from core.jobs.running import run_job
from core.models import Card, Import, Job, Note, NoteType, Review, User
from core.writes.chunks import Chunks
from scheduling.card_state.memory_columns import scheduler_for, to_columns
from scheduling.card_state.replaying import replayed_now
from tests.support.between_chunks import Killed
from tests.support.files import ANKI
from tests.support.packages import edited_package
from tests.support.school import School, redesign

NEW_EDITION = "update notes set flds = flds || ' again', tags = ' second ', mod = 1776239999"
MAX_KILLS = 3


class Race:
    def __init__(self, learner, clock, seed):
        self.learner, self.clock, self.random = learner, clock, random.Random(seed)
        self.answers, self.undone, self.edits = {}, set(), {}
        self.schedules = {}  # These are the cards as their last answer during the present work left them.
        self.is_interfering = self.is_acting = False
        self.kills = self.kills_left = self.chunks = 0
        self.cancel_after = None

    def before_chunk(self):
        if self.is_acting or not self.is_interfering:
            return
        self.is_acting, self.chunks = True, self.chunks + 1
        if self.random.random() < 0.5:
            self.random.choice([self.answer, self.answer, self.answer, self.edit, self.undo_answer])()
        if self.chunks == self.cancel_after:
            cancel_job(Job.objects.unfinished().get(kind="import"))
        self.is_acting = False
        if self.kills_left and self.random.random() < 0.15:
            self.kills, self.kills_left = self.kills + 1, self.kills_left - 1
            raise Killed

    def any_card(self):
        cards = list(self.learner.cards.filter(suspended=False).order_by("pk"))
        return self.random.choice(cards) if cards else None

    def answer(self):
        if card := self.any_card():
            self.clock.shift(61)
            key, rating = uuid4(), self.random.randint(1, 4)
            self.answers[key] = (card.pk, rating)
            self.learner.answer(card.pk, rating, key=str(key))
            self.schedules[card.pk] = Card.objects.get(pk=card.pk).schedule

    def undo_answer(self):
        review = Review.objects.filter(key__in=self.answers, undone=False).order_by("pk").last()
        if review and self.learner.client.post(f"/api/v1/reviews/{review.pk}/undo/").status_code == 200:
            self.undone.add(review.key)
            self.schedules.pop(review.card_id, None)

    def edit(self):
        if (card := self.any_card()) and card.note.note_type.field_names[:2] == ["Front", "Back"]:
            self.edits[card.note_id] = text = f"edit {uuid4().hex}"
            self.learner.patch(f"notes/{card.note_id}/", {"fields": {"Back": text}})

    def run(self, start, *, moves_due_dates=False, cancel_after=None):
        """Do the work while interfering. A request that was killed is sent again, as a user would."""
        self.schedules, self.chunks, self.cancel_after = {}, 0, cancel_after
        self.is_interfering, self.kills_left, reply = True, MAX_KILLS, None
        while reply is None:
            with suppress(Killed):
                reply = start()
        while job := Job.objects.unfinished().order_by("pk").first():
            with suppress(Killed):
                run_job(job.pk)
            Job.objects.filter(status="running").update(status="queued")
        self.is_interfering = False
        self.check(moves_due_dates)
        return reply

    def check(self, moves_due_dates):
        assert list(Job.objects.filter(status="failed").values_list("kind", "error")) == []
        stored = Review.objects.filter(key__in=self.answers).values_list("key", "card", "rating", "undone")
        assert sorted(stored) == sorted(
            (key, *each, key in self.undone) for key, each in self.answers.items()
        )

        user = User.objects.get(pk=self.learner.user.pk)
        for card in Card.objects.filter(deck__isnull=False).with_content():
            state = to_columns(scheduler_for(user, card.deck.preset), replayed_now(user, card))
            assert [getattr(card, name) for name in Card.MEMORY_FIELDS[:4]] == pytest.approx(list(state[:4]))
            assert len(card.note.fields) == len(card.note.note_type.fields)
            if answered := self.schedules.get(card.pk):
                kept = ("phase", "reps", "lapses") if moves_due_dates else Card.SCHEDULE_FIELDS
                assert [getattr(card, name) for name in kept] == [getattr(answered, name) for name in kept]
        for note in Note.objects.filter(pk__in=self.edits):
            assert note.fields[note.note_type.field_names.index("Back")] == self.edits[note.pk]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_bulk_work_loses_or_overwrites_what_the_learner_does_meanwhile(
    alice, clock, monkeypatch, tmp_path, seed
):
    race, writing = Race(alice, clock, seed), Chunks.writing
    monkeypatch.setattr(Chunks, "writing", lambda chunks: race.before_chunk() or writing(chunks))
    monkeypatch.setattr(Chunks, "size", lambda chunks, usual: max(8, usual // 10 if usual > 1000 else 0))
    monkeypatch.setattr(undoing, "_ROWS_PER_CHUNK", 60)
    monkeypatch.setattr(actions, "MAX_AT_ONCE", 5)
    monkeypatch.setattr("core.jobs.running._REPORT_EVERY_S", 0)

    def importing(path):
        def start():
            with path.open("rb") as file:
                return create_import_job(receive_file(alice.user, File(file)), then_optimize=False)

        return start

    def posting(path, body=None, method="post"):
        def start():
            reply = getattr(alice.client, method)(f"/api/v1/{path}", body)
            is_made_already = path == "plans/" and reply.status_code == 409 and race.kills_left < MAX_KILLS
            assert reply.status_code < 300 or is_made_already, reply.content
            return reply.json()

        return start

    def acting(action, **extra):
        return posting("cards/bulk/", {"action": action, "q": "", "key": str(uuid4())} | extra)

    def undoing_the_last_change():
        changes = alice.get("changes/")["results"]
        return posting(
            f"changes/{next(c['id'] for c in changes if c['count'] > 1 and not c['undone'])}/undo/"
        )

    def undoing_the_last_import():
        return posting(f"imports/{Import.objects.filter(undone_at=None).latest('pk').pk}/undo/")

    race.run(importing(ANKI / "no-scheduling.apkg"))
    race.run(importing(ANKI / "legacy.apkg"), cancel_after=28)
    assert Job.objects.filter(kind="import").latest("pk").status == "cancelled"
    race.run(importing(ANKI / "legacy.apkg"))
    race.run(importing(edited_package(tmp_path, NEW_EDITION)))
    race.run(undoing_the_last_import())

    alice.set_options("General", desired_retention=0.75)
    race.run(lambda: create_job(alice.user, "reschedule"), moves_due_dates=True)
    race.run(undoing_the_last_change(), moves_due_dates=True)
    holiday = {"kind": "holiday", "first_day": "2026-04-16", "last_day": "2026-05-16"}
    race.run(posting("plans/", holiday), moves_due_dates=True)
    exam = {"kind": "exam", "deck": alice.deck("General"), "day": "2026-06-01", "recall": 0.95}
    race.run(posting("plans/", exam), moves_due_dates=True)
    race.run(acting("set_due", days="3-9"))
    race.run(undoing_the_last_change())

    basic = NoteType.objects.get(name="Basic")
    fields = [{"ord": 0, "name": "Front"}, {"ord": 1, "name": "Back"}, {"name": "Hint"}]
    templates = [
        {"name": "Reverse", "question": "{{Back}}", "answer": "{{Front}}"},
        {"ord": 0, "name": "Card"},
    ]
    race.run(posting(f"note-types/{basic.pk}/", {"fields": fields, "templates": templates}, "patch"))
    race.run(acting("replace", replacement={"find": "a", "replace": "aa", "field": "Front"}))
    race.run(undoing_the_last_change())
    mapping = {
        "source": basic.pk,
        "target": "Basic (and reversed card)",
        "fields": [0, 1],
        "templates": [1, 0],
    }
    race.run(acting("change_type", mapping=mapping))
    race.run(undoing_the_last_change())
    race.run(acting("delete", q="deck:General"))
    race.run(undoing_the_last_change())
    race.run(posting(f"decks/{alice.deck('Languages')}/", method="delete"))
    race.run(undoing_the_last_import())
    race.run(undoing_the_last_import())

    assert not alice.cards.exists()
    assert min(len(race.answers) / 5, len(race.undone) * 3, len(race.edits) * 3, race.kills) >= 10


@pytest.mark.slow
def test_no_delivery_to_a_class_loses_or_overwrites_what_a_pupil_does_meanwhile(alice, clock, monkeypatch):
    race, writing, school = Race(alice, clock, seed=0), Chunks.writing, School()
    teacher = school.teacher
    teacher.many_notes({"Front": f"{n}", "Back": "first"} for n in range(40))
    school.admit(alice)
    monkeypatch.setattr(Chunks, "writing", lambda chunks: race.before_chunk() or writing(chunks))
    monkeypatch.setattr(Chunks, "size", lambda chunks, usual: 3)

    def publishing():
        return teacher.post("shares/", {"deck": teacher.deck(), "group": school.group.pk}, status=201)

    race.run(publishing)
    for note in Note.objects.owned_by(teacher.user):
        teacher.patch(f"notes/{note.pk}/", {"fields": {"Back": "second"}})
    race.run(publishing)
    reverse = {"name": "Reverse", "question": "{{Back}}", "answer": "{{Front}}"}
    redesign(teacher, note.note_type, fields=[0, 1, {"name": "Hint"}], templates=[reverse, 0])
    teacher.act("move", "", deck=teacher.deck("Deck::Moved"))
    race.run(publishing)

    notes = Note.objects.owned_by(alice.user)
    assert [note.fields[1:] for note in notes] == [[race.edits.get(note.pk, "second"), ""] for note in notes]
    assert (len(notes), alice.cards.filter(deck__name="Deck::Moved").count()) == (40, 80)
    assert min(len(race.answers), len(race.edits), race.kills) >= 3

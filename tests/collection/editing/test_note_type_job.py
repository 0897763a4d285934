"""A change of a note type that rewrites notes is a job, and the collection can be used while it runs."""

import pytest

from collection.editing import note_type_job
from core.accounts import links
from core.jobs.running import run_job
from core.models import Job, Note, NoteType
from core.writes.chunks import Chunks
from tests.support.between_chunks import run_one_chunk_at_a_time
from tests.support.learner import EASY

REVERSED = "Basic (and reversed card)"
REORDERED = {
    "fields": [{"name": "Hint"}, {"name": "Back", "ord": 1}, {"name": "Front", "ord": 0}],
    "templates": [
        {"name": "Reverse", "ord": 1},
        {"name": "Both", "question": "{{Front}} {{Back}}"},
        {"name": "Forward", "ord": 0},
    ],
    "sort_field": 1,
}


@pytest.fixture
def cards(alice, monkeypatch):
    monkeypatch.setattr(Chunks, "size", lambda self, usual: 2)
    return alice.many_notes([{"Front": f"f{n}", "Back": f"b{n}"} for n in range(6)], note_type=REVERSED)


@pytest.fixture
def path(cards):
    return f"note-types/{NoteType.objects.get().pk}/"


def texts(learner):
    return [(note["fields"]["Front"], note["fields"]["Back"]) for note in learner.get("notes/")["results"]]


def run_until_half_converted(job):
    for _ in run_one_chunk_at_a_time(job["id"], chunks=2):
        if {len(note.fields) for note in Note.objects.all()} == {2, 3}:
            return
    raise AssertionError("All notes were converted at once.")


def test_cards_stay_right_and_nothing_is_lost_while_the_job_is_half_done(alice, cards, path):
    expected, questions = texts(alice), {card: alice.card(card)["question"] for card in cards}
    job, answers, progress = alice.patch(path, REORDERED, status=202), {}, []

    for step, _ in enumerate(run_one_chunk_at_a_time(job["id"], chunks=2)):
        number = -1 - step % 6
        forward = cards[2 * number]
        answers[forward] = alice.answer(forward, EASY)["card"]["due"]
        alice.patch(f"notes/{alice.card(forward)['note']}/", {"fields": {"Front": f"edit{step}"}})
        questions[forward] = f'<div dir="auto">edit{step}</div>'
        expected[6 + number] = (f"edit{step}", expected[6 + number][1])
        if step < 4:
            alice.note(note_type=REVERSED, Front=f"new{step}", Back="added")
            expected.append((f"new{step}", "added"))

        assert texts(alice) == expected
        assert {card: alice.card(card)["question"] for card in cards} == questions
        assert forward in alice.search(f"front:edit{step} card:Forward")
        assert [each["label"] for each in alice.get("note-types/")["results"] if each["id"]] == [REVERSED]
        progress.append(alice.get(f"jobs/{job['id']}/")["progress"])

    assert alice.get(f"jobs/{job['id']}/")["status"] == "done"
    assert len(progress) > 4
    assert 0.2 < max(progress) < 1
    assert alice.reviews.count() == len(progress)
    assert {card: alice.card(card)["due"] for card in answers} == answers
    assert {card: alice.card(card)["question"] for card in cards} == questions
    assert [(note.fields, note.sort_text) for note in Note.objects.order_by("pk")] == [
        (["", back, front], back) for front, back in expected
    ]
    assert {len(note["cards"]) for note in alice.get("notes/")["results"]} == {3}
    assert f"note-types/{NoteType.objects.get().pk}/" == path


def test_a_second_change_waits_and_a_repeated_request_gives_the_same_job(alice, path):
    job = alice.patch(path, REORDERED, status=202)
    run_until_half_converted(job)

    assert alice.patch(path, REORDERED, status=202)["id"] == job["id"]
    for note_type in NoteType.objects.all():
        alice.patch(f"note-types/{note_type.pk}/", {"css": ""}, status=409)
        alice.delete(f"note-types/{note_type.pk}/", status=409)


def test_saving_again_finishes_the_work_of_a_job_that_failed(alice, client, path):
    before, job = texts(alice), alice.patch(path, REORDERED, status=202)
    run_until_half_converted(job)
    Job.objects.update(status="failed", error="The server’s disk is full.")
    client.post(links.login_url(alice.user))
    assert "Save that note type again" in client.get("/note-types/").text

    alice.patch(path, {"css": "b {}"}, status=202)
    alice.finish_jobs()

    assert [note.fields for note in Note.objects.order_by("pk")] == [["", b, f] for f, b in before]
    assert NoteType.objects.get().css == "b {}"
    assert "interrupted" not in client.get("/note-types/").text


def test_a_change_that_would_leave_notes_without_a_card_fails_and_changes_nothing(alice, client, path):
    before = alice.get("note-types/"), alice.get("notes/"), alice.get("cards/")

    run_job(alice.patch(path, {"templates": [{"name": "T", "question": "{{Tags}}"}]}, status=202)["id"])

    client.post(links.login_url(alice.user))
    assert "not saved. That would leave 6 notes without a card." in client.get("/note-types/").text
    assert (alice.get("note-types/"), alice.get("notes/"), alice.get("cards/")) == before


def test_a_note_that_is_added_after_the_check_still_keeps_a_card(alice, path):
    job = alice.patch(path, {"templates": [{"name": "Reverse", "ord": 1}]}, status=202)
    steps = run_one_chunk_at_a_time(job["id"], chunks=2)
    next(steps)
    note = alice.note(note_type=REVERSED, Front="no back")
    list(steps)
    assert len(alice.get(f"notes/{note['id']}/")["cards"]) == 1


def test_a_type_that_an_import_changed_between_two_attempts_is_left_as_it_is(alice, path):
    before, job = alice.get("notes/"), alice.patch(path, REORDERED, status=202)
    steps = run_one_chunk_at_a_time(job["id"], chunks=2)
    next(steps)
    NoteType.objects.filter(replaced_by=None).update(modified_ms=1)
    list(steps)
    assert "has changed this note type" in Job.objects.get().error
    assert (alice.get("notes/"), NoteType.objects.count()) == (before, 1)


def test_long_notes_are_converted_one_to_a_transaction(alice, path, monkeypatch):
    monkeypatch.setattr(note_type_job, "_CHARACTERS_PER_CHUNK", 5)
    run_job(alice.patch(path, REORDERED, status=202)["id"])
    assert Note.objects.values("revision").distinct().count() == 6

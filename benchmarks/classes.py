"""Times handing out a deck, one correction and the class page: python -m benchmarks.classes

The site is `srsweb serve` on SQLite. Jobs run in this process, so that no wait for the broker is timed. All
notes, pupils and answers are simulated.
"""

import os
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import django

from benchmarks.collection.learner import Learner
from benchmarks.collection.table import format_seconds
from benchmarks.collection.timing import p95, seconds
from benchmarks.neighbour import Student
from tests.support.files import write_table
from tests.support.site import Site

_NOTES, _PUPILS, _LARGE_CLASS, _ANSWERS_PER_CARD = 2000, 30, 200, 7


def measure(site: Site) -> Iterator[str]:
    # These modules need Django, which `main` sets up for the site's data folder.
    from django.core.files import File

    from classes.models import Share
    from classes.people.classes import create_class
    from classes.people.rights import pupils_of
    from classes.progress.overview import Overview
    from classes.progress.stored import store_outdated_progress
    from classes.publishing.changes import unpublished_changes
    from classes.publishing.saving import save_changes
    from collection.editing.notes import Edit, edit_note
    from collection.importing.uploads import create_import_job, receive_file
    from core.accounts.services import create_user
    from core.basics.days import now_ms
    from core.collection_rules.decks import find_deck
    from core.jobs.queueing import create_job
    from core.jobs.running import run_in_this_process
    from core.models import Note, User

    def run(job: Any) -> None:
        assert (job := run_in_this_process(job, lambda *_: None)).status == "done", job.error

    def import_file(user: User, path: Path) -> None:
        with path.open("rb") as file:
            run(create_import_job(receive_file(user, File(file)), then_optimize=False))

    def make_class(name: str, notes: int, pupils: int) -> Share:
        teacher = create_user(name, password=None)
        import_file(teacher, write_table(site.folder / "Deck.csv", notes))
        group = create_class(name, teacher)
        for number in range(pupils):
            group.memberships.create(user=create_user(f"{name}-{number}", password=None))
        return Share(teacher=teacher, group=group, deck=find_deck(teacher, "Deck"))

    def publish(share: Share) -> None:
        save_changes(unpublished_changes(share), (), now_ms())
        run(create_job(share.live_teacher, "deliver_to_class", share=share.pk))

    def correction_s(share: Share) -> float:
        note = Note.objects.owned_by(share.live_teacher).earliest("pk")
        edit_note(share.live_teacher, note.pk, Edit({"Back": str(now_ms())}), now_ms=now_ms())
        return seconds(lambda: publish(share))

    share, small, package = (
        make_class("usual", _NOTES, _PUPILS),
        make_class("small", 20, _PUPILS),
        site.folder / "deck.apkg",
    )
    site.json("exportfile", "usual", package, "--no-progress")
    publish(small)
    importers = [create_user(f"importer-{number}", password=None) for number in range(7)]
    import_s = median(seconds(lambda user=user: import_file(user, package)) for user in importers)  # type: ignore[misc]
    each_s = seconds(lambda: publish(share)) / _PUPILS
    yield _row(f"Handing {_NOTES:,} notes to {_PUPILS} pupils, for each", each_s, "importing them", import_s)
    ours, theirs = (median(correction_s(each) for _ in range(5)) for each in (share, small))
    yield _row(f"One correction to {_PUPILS} pupils, in {_NOTES:,} notes", ours, "in 20 notes", theirs)

    large = make_class("large", _NOTES, _LARGE_CLASS)
    site.start()
    student = Student(site)
    student.answer_during(lambda: time.sleep(1))  # The server imports its code at the first answers.
    idle_s = p95(student.answer_during(lambda: time.sleep(1))[0])
    times, errors, _ = student.answer_during(lambda: publish(large))
    assert not errors
    yield _row("Another learner’s answer meanwhile, p95", p95(times), "idle", idle_s)

    site.stop()
    _simulate_a_year(large)
    Share.objects.filter(pk=large.pk).update(exam_day=large.live_teacher.calendar.day_of(now_ms()) + 30)
    large.refresh_from_db()
    counting_s = seconds(
        lambda: Overview([large], list(pupils_of(large.live_group)), now_ms(), most_rows=float("inf"))
    )
    store_outdated_progress(now_ms())
    teacher = Learner(site.start(), "large", is_new=False)
    teacher.log_in()

    def page_s() -> float:
        return seconds(lambda: teacher.request("GET", f"/classes/{large.group_id}/"))

    def page_after_answers_s() -> float:
        _raise_revisions(large, _PUPILS)
        return page_s()

    name = f"Class page, {_LARGE_CLASS} pupils"
    yield _row(f"{name}, first visit after a start", page_s(), "counting all", counting_s)
    yield _row(name, median(page_s() for _ in range(5)), "counting all", counting_s)
    while_studying_s = median(page_after_answers_s() for _ in range(5))
    yield _row(f"{name}, while {_PUPILS} study", while_studying_s, "counting all", counting_s)


def _row(what: str, ours_s: float, peer: str, peer_s: float) -> str:
    return f"| {what} | {format_seconds(ours_s)} | {peer}, {format_seconds(peer_s)} | {ours_s / peer_s:.2f} |"


def _raise_revisions(share: Any, pupils: int) -> None:
    """Outdate the stored figures of some pupils, as an answer does."""
    from django.db.models import F

    from core.models import ChangeFeed

    ids = list(share.copies.order_by("pk").values_list("pupil", flat=True)[:pupils])
    ChangeFeed.objects.filter(pk__in=ids).update(revision=F("revision") + 1)


def _simulate_a_year(share: Any) -> None:
    """Give every card of every pupil a memory state, and answers that are spread over the last year."""
    from django.db import connection

    from core.basics.days import DAY_MS, now_ms

    today, cards = (
        now_ms() // DAY_MS,
        f"owner_id IN (SELECT pupil_id FROM classes_copy WHERE share_id = {share.pk})",
    )
    with connection.cursor() as cursor:
        for number in range(_ANSWERS_PER_CARD):
            day = f"({today} - 1 - {52 * (_ANSWERS_PER_CARD - 1 - number)} - id % 52)"
            cursor.execute(
                "INSERT INTO core_review "
                "(owner_id, card_id, kind, at_ms, study_day, rating, duration_ms, phase_before) "
                f"SELECT owner_id, id, 0, {day} * {DAY_MS}, {day}, iif(random() % 10, 3, 1), 8000, "
                f"{2 if number else 0} FROM core_card WHERE {cards}"
            )
        cursor.execute(
            "UPDATE core_card SET phase = 2, stability = 50, difficulty = 5, "
            f"due_day = {day} + 50, last_answer_day = {day}, last_answer_ms = {day} * {DAY_MS} WHERE {cards}"
        )
    _raise_revisions(share, _LARGE_CLASS)


def main() -> None:
    with TemporaryDirectory() as folder, Site(Path(folder)) as site:
        site.run("migrate")
        os.environ.update(
            SRSWEB_DATA_DIR=site.environment["SRSWEB_DATA_DIR"],
            DJANGO_SETTINGS_MODULE="srsweb.settings",
            SRSWEB_LOG_LEVEL="WARNING",
        )
        django.setup()
        print("| What | Measured | Peer | Ratio |\n|---|--:|--:|--:|")
        for row in measure(site):
            print(row, flush=True)


if __name__ == "__main__":
    main()

"""Tests the downscale with a real worker, broker and database."""

import os
import signal
from uuid import uuid4

from pytest import approx

from tests.support.site import children_of, wait_for

CARDS = 100_000
SEED = f"""
from core.basics.days import DAY_MS, now_ms
from core.models import *
from django.db import connection, transaction
first, then = Card.objects.get(), now_ms() - 19 * DAY_MS // 2
names = [f.column for f in Card._meta.concrete_fields if f.name not in ("id", "source_id", "ord", "note")]
notes = [f.column for f in Note._meta.concrete_fields if f.name not in ("id", "guid", "source_id")]
numbers = "with recursive n(i) as (select 1 union all select i + 1 from n where i < %d)"
with transaction.atomic(), connection.cursor() as db:
    Review.objects.update(at_ms=then)
    Card.objects.update(last_answer_ms=then)
    db.execute(f"{{numbers % 100}} insert into core_note (guid, source_id, {{','.join(notes)}}) "
               f"select 'g' || i, i, {{','.join(notes)}} from core_note, n")
    db.execute(f"{{numbers % ({CARDS} // 100)}} "
               f"insert into core_card (source_id, ord, note_id, {{','.join(names)}}) "
               f"select 10000 * note.id + i, i, note.id, {{','.join('c.' + name for name in names)}} "
               f"from core_card c, core_note note, n where note.id <> c.note_id")
"""
SEND_TWICE = "from core.jobs.queueing import *; job = Job.objects.get(pk={0}); send(job); send(job)"


def test_a_large_cycle_applies_once_through_a_doubled_message_a_killed_worker_and_an_access(site):
    def new_card(token, mode):
        deck = site.api(token, "decks/", {"name": "Deck", "mode": mode})["id"]
        return site.api(token, "notes/", {"deck": deck, "fields": {"Front": "a"}})["cards"][0]

    def open_card():
        return site.api(reader, "accesses/", {"accesses": [{"card": opened, "key": str(uuid4())}]})["cards"][
            0
        ]

    def cycle():
        return next(iter(site.api(reader, "cycles/")["results"]), {"downscaled": 0})

    reader, student = (site.json("adduser", name)["token"] for name in ("reader", "student"))
    site.start()
    opened = new_card(reader, "reading")
    open_card()
    # Beat looks for due cycles once at the start. If that check ran after the seeding, it would start the
    # cycle before this test does. Beat reports its health after it has queued the check, so this job is
    # behind the check in the queue.
    wait_for(lambda: site.health()["status"] == "ok")
    before_seeding = site.finished(reader, site.api(reader, "jobs/", {"kind": "downscale"})["id"])
    assert before_seeding["result"] == {"downscaled": 0, "cycle": None}
    site.shell(SEED)
    studied, answer = new_card(student, "graded"), {"rating": 3, "key": str(uuid4()), "version": 0}

    job = site.api(reader, "jobs/", {"kind": "downscale"})["id"]
    wait_for(lambda: cycle()["downscaled"])
    site.api(student, f"cards/{studied}/answer/", answer)
    for child in children_of(site.process):
        os.kill(child, signal.SIGKILL)
    assert cycle()["downscaled"] < CARDS, "the other learner’s answer waited for the whole cycle"
    assert open_card()["stability"] == approx(9.595, abs=1e-3)
    site.shell(SEND_TWICE.format(job))
    wait_for(lambda: site.api(reader, f"jobs/{job}/")["status"] == "done", 180)
    site.shell(SEND_TWICE.format(site.api(reader, "jobs/", {"kind": "downscale"})["id"]))
    wait_for(lambda: all(each["status"] == "done" for each in site.api(reader, "jobs/")["results"]))

    assert site.api(reader, "cards/?q=prop:s=9.5&page_size=1")["count"] == CARDS
    assert site.api(reader, f"cards/{opened}/")["stability"] == approx(9.595, abs=1e-3)
    assert (site.api(reader, "cycles/")["count"], site.json("downscale")["downscaled"]) == (1, 0)

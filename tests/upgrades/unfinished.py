"""A site with things left to undo and jobs left to run, and the steps that finish them.

A release records both the site and what these steps then give. Later releases must give the same.
This file uses only names that release 0.1.0 has too, so that it can run there.
"""

from uuid import uuid4

from django.core.files import File

from collection.importing.uploads import create_import_job, receive_file
from core.accounts import links
from core.jobs.queueing import create_job
from core.models import Import, Job, Review
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY, Learner

QUEUED_KINDS = ("optimize", "replay", "rebuild_context", "reschedule", "forecast", "downscale", "redate")


def leave_things_to_undo(ada, admin, scratch):
    ada.import_file(ANKI / "current.apkg")
    admin.patch("admin/model/", {"pinned": "context"})
    ada.finish_jobs()

    reversed_notes = [ada.note("Own", "Basic (and reversed card)", Front=f"{n}", Back="b") for n in range(2)]
    ada.set_options("Own", bury_new=True, leech_threshold=1, leech_suspends=True)
    ada.answer(reversed_notes[0]["cards"][0])  # This buries its sibling.
    leech = reversed_notes[1]["cards"][0]
    ada.answer(leech, EASY)
    assert ada.answer(leech, AGAIN)["leech"]

    ada.post("decks/", {"name": "Reading", "mode": "reading"}, status=201)
    admin.patch("admin/reading/", {"initial_stability": 12})
    ada.post(
        "accesses/",
        {"accesses": [{"card": ada.new_card("Reading"), "key": str(uuid4()), "from_fading": True}]},
    )

    in_review = ada.search("is:review -is:learn -is:suspended -deck:Own")
    ada.act("suspend", in_review[:3])
    ada.act("set_due", in_review[2:5], days="3-7")
    ada.act("reset", in_review[5:7])
    ada.act("bury", in_review[7:9])
    ada.act("move", in_review[9:11], deck=ada.deck("Own"))
    ada.act("add_tags", in_review[:4], tags=["added"])
    ada.patch(f"notes/{reversed_notes[0]['id']}/", {"fields": {"Back": "edited"}})
    ada.new_card("Doomed::Below")
    ada.delete(f"decks/{ada.deck('Doomed')}/")
    ada.run("reschedule")
    ada.post("plans/", {"kind": "holiday", "first_day": "2026-04-17", "last_day": "2026-04-30"}, status=201)

    for rows in ("kept,1\nedited,1\n", "kept,2\nedited,2\nadded,2\n"):
        (table := scratch / "table.csv").write_text(rows)
        ada.import_file(table, if_match="update")
    [edited] = ada.search("front:edited")
    ada.act("add_tags", [edited], tags=["later"])
    ada.patch(f"notes/{ada.card(edited)['note']}/", {"fields": {"Back": "the learner's"}})
    ada.answer(ada.search("front:added")[0])


def leave_jobs(ada, admin, client):
    admin.patch("admin/retention/", {"default": 0.85, "locked": True, "spread_days": 3})
    ada.post("exports/", {"format": "package"}, status=201)
    for kind in QUEUED_KINDS:
        create_job(ada.user, kind)
    # This fit was interrupted after it had activated its weights.
    done = Job.objects.owned_by(ada.user).get(kind="optimize", status="done")
    Job.objects.filter(pk=create_job(ada.user, "optimize").pk).update(checkpoint=done.checkpoint, attempt=1)

    with (ANKI / "current.apkg").open("rb") as file:
        create_import_job(receive_file(Learner("importing").user, File(file)), then_optimize=False)

    leaving = Learner("leaving")
    leaving.answer(leaving.new_card())
    leaving.user.set_password("a password")
    leaving.user.save()
    client.post(links.login_url(leaving.user))
    client.post("/settings/delete/", {"username": "leaving", "password": "a password"})
    assert Job.objects.filter(kind="delete_account").exists()


def undo_everything(ada):
    """Return, for each step, the cards and notes that it changed. Those that it removed are None."""
    states, known = {}, {}

    def note_state(step):
        rows = {
            # A card's `edited` repeats the time of its note's last edit, and release 0.1.0 did not list it.
            f"{name} {row['id']}": {key: row[key] for key in row if (name, key) != ("cards", "edited")}
            for name in ("cards", "notes")
            for row in ada.get(f"{name}/", page_size=1000)["results"]
        } | {"read today": ada.get("fading/")["read_today"]}
        states[step] = {key: rows.get(key) for key in sorted(rows | known) if rows.get(key) != known.get(key)}
        known.update(states[step])

    note_state("nothing")
    ada.run("undo_import", import_id=Import.objects.owned_by(ada.user).latest("pk").pk)
    note_state("import")
    for change in ada.get("changes/", page_size=1000)["results"]:
        status = ada.client.post(f"/api/v1/changes/{change['id']}/undo/").status_code
        note_state(f"{change['id']}, {change['label']}: {status}")
    own = Review.objects.filter(owner=ada.user, undone=False, card__deck__name="Own", key__isnull=False)
    for review in own.order_by("-pk"):
        ada.post(f"reviews/{review.pk}/undo/")
        note_state(f"review {review.pk}")
    ada.patch(f"decks/{ada.deck('Reading')}/", {"mode": "graded"})
    ada.patch(f"decks/{ada.deck('Reading')}/", {"mode": "reading"})  # This replays the access.
    note_state("reading")
    return states

"""Calls every writing route of the API with a cookie, reads back what was stored, and calls it again."""

from collections.abc import Callable
from typing import NamedTuple
from uuid import uuid4

from django.core.files.uploadedfile import SimpleUploadedFile

from classes.models import Mistake
from core.jobs.queueing import create_job
from core.models import Deck, Job, MediaFile, Preset, Review
from scheduling.models import Practice
from tests.forms.reading import all_rows
from tests.security.routes import url_of
from tests.security.valid_requests import EARLIER, KEY, WEIGHTS
from tests.security.visiting import browser_of, rolled_back
from tests.support.school import School


class Write(NamedTuple):
    method: str
    route: str
    body: dict = {}
    # This must be false before the call, and true afterwards. Without it, a GET must return the body.
    is_stored: Callable[[], object] | None = None
    before: Callable[[], dict | None] = lambda: None  # This may return ids for the route.
    adds_again: bool = False  # Each call makes a further object, as the route is meant to.


# These fields say how to apply a change, or guard it. They are not values of the object.
NOT_VALUES = {"reason", "spread_days", "version", "fields_were", "tags_were", "preset_below"}
# These routes take a body, but store nothing.
READ_ONLY = {("post", "notes/preview/"), ("post", "plans/preview/"), ("post", "cards/bulk/preview/")}


def writes(admin, ids):
    deck, card, preset = ids["decks"], ids["cards"], ids["presets"]

    def has_job(kind, **columns):
        return lambda: Job.objects.filter(kind=kind, pk__gt=ids["jobs"], **columns).exists()

    def is_gone(path):
        return lambda: admin.client.get(f"/api/v1/{path}/").status_code == 404

    def lists(path, text):
        return lambda: text in str(admin.get(path))

    def made(path, body):
        return lambda: {path: admin.post(f"{path}/", body, status=201)["id"]}

    def file():
        return {"file": SimpleUploadedFile("new.csv", b"a,b")}

    def has_raised_limit():
        return Deck.objects.get(pk=deck).new_that_day is not None

    def paste():
        admin.post("parameter-sets/", {"weights": WEIGHTS}, status=201)

    def has_weights():
        admin.user.refresh_from_db()
        return admin.user.active_parameters

    limits = {"new_per_day": 5, "reviews_per_day": 6, "desired_retention": 0.85}
    other = Preset.objects.owned_by(admin.user).exclude(pk=preset).first().pk
    names = {"name": "Other", "description": "Text", "mode": "reading", "preset": other}
    yield Write("post", "decks/", {"name": "Other"}, lists("decks/", "Other"))
    yield Write("patch", "decks/{id}/", limits | names)
    yield Write("delete", "decks/{id}/", {}, is_gone(f"decks/{deck}"))
    yield Write("post", "decks/sample/", {}, lists("decks/", "Sample"))

    options = limits | {
        "name": "Other",
        "learn_steps_s": [90],
        "relearn_steps_s": [90],
        "easy_days": [0.5] * 7,
    }
    options |= dict.fromkeys(["max_interval_days", "leech_threshold", "answer_cap_s"], 77)
    options |= dict.fromkeys(
        ["new_gathering", "new_sorting", "review_order", "new_mix", "day_learning_mix"], 2
    )
    options |= dict.fromkeys(["bury_new", "bury_reviews", "bury_day_learning", "leech_suspends"], True)
    options |= {
        "show_timer": True,
        "new_in_random_position": True,
        "autoplay": False,
        "replay_question": False,
    }
    options |= {"ignore_reviews_before": "2026-01-20"}
    yield Write("post", "presets/", {"name": "Other"}, lists("presets/", "Other"), adds_again=True)
    yield Write("patch", "presets/{id}/", options)
    unused = made("presets", {"name": "Unused"})
    yield Write("delete", "presets/{id}/", {}, lambda: not lists("presets/", "Unused")(), unused)

    copy = {"like": "Basic", "name": "Copy"}
    template = {"ord": 0, "name": "Only", "question": "{{Word}}", "answer": "{{Back}}"}
    design = {"name": "Other", "css": "b {}", "sort_field": 1, "templates": [template]}
    design |= {"fields": [{"ord": 0, "name": "Word"}, {"ord": 1, "name": "Back"}]}
    yield Write("post", "note-types/", copy, lists("note-types/", "Copy"), adds_again=True)
    yield Write("patch", "note-types/{id}/", design)
    yield Write(
        "delete", "note-types/{id}/", {}, lambda: not lists("note-types/", "Copy")(), made("note-types", copy)
    )

    note = {"fields": {"Front": "novel", "Back": "b"}, "tags": ["c"]}
    yield Write(
        "post", "notes/", note | {"deck": deck, "key": KEY}, lambda: admin.search("front:novel tag:c")
    )
    yield Write("patch", "notes/{id}/", note)
    yield Write("delete", "notes/{id}/", {}, is_gone(f"notes/{ids['notes']}"))
    yield Write("post", "media/", file(), lambda: MediaFile.objects.filter(name__startswith="new-").exists())
    flagging = {"action": "flag", "cards": [card], "flag": 2, "key": KEY}
    yield Write("post", "cards/bulk/", flagging, lambda: admin.card(card)["flag"] == 2)
    reading = lambda: {"cards": ids["reading_card"]}  # noqa: E731
    yield Write(
        "post", "cards/{id}/gap/", {"text": "question"}, lambda: admin.search("deck:Reading::Graded"), reading
    )
    yield Write("post", "changes/{id}/undo/", {}, lambda: admin.card(card)["flag"] == 0)

    search = {"name": "Other", "q": "is:new", "order": "-due"}
    yield Write("post", "searches/", search, lambda: contains(admin.get("searches/")["results"][-1], search))
    yield Write("patch", "searches/{id}/", search)
    yield Write("delete", "searches/{id}/", {}, is_gone(f"searches/{ids['searches']}"))

    answer = {"rating": 1, "key": KEY, "version": ids["version"], "duration_ms": 900}
    yield Write(
        "post", "cards/{id}/answer/", answer, lambda: admin.reviews.filter(key=KEY, rating=1).exists()
    )
    yield Write("post", "reviews/{id}/undo/", {}, lambda: not admin.reviews.filter(card=card).exists())
    yield from class_writes(admin, ids)
    waited = {"card": card, "rating": 2, "key": str(uuid4()), "answered_at": EARLIER}
    yield Write(
        "post",
        "answers/",
        {"answers": [waited]},
        lambda: admin.reviews.filter(key=waited["key"], rating=2).exists(),
    )
    access = {"accesses": [{"card": ids["reading_card"], "key": KEY, "at": EARLIER}]}
    yield Write(
        "post", "accesses/", access, lambda: Review.objects.filter(card=ids["reading_card"]).count() == 2
    )
    more = {"deck": deck, "new": 50}

    def add_a_card():
        admin.new_card("confidential")
        admin.patch(f"decks/{deck}/", {"new_per_day": 0})

    def raise_the_limit():
        add_a_card()
        admin.post("study/more/", more, status=204)

    yield Write("post", "study/more/", more | {"key": KEY}, has_raised_limit, add_a_card)
    yield Write("delete", "study/more/", {}, lambda: not has_raised_limit(), raise_the_limit)
    yield Write(
        "post", "study/practice/", {"limit": 3}, lambda: Practice.objects.count() == 2, adds_again=True
    )
    holiday = {"kind": "holiday", "first_day": "2026-04-20", "last_day": "2026-04-22"}
    yield Write("post", "plans/", holiday, lists("plans/", "2026-04-22"))

    yield Write("post", "imports/", file(), has_job("import"), adds_again=True)
    yield Write("post", "imports/preview/", file(), has_job("preview_import", status="done"), adds_again=True)
    yield Write("post", "imports/{id}/undo/", {}, has_job("undo_import"))
    yield Write("post", "exports/", {"format": "text"}, has_job("export", arguments__format="text"))
    yield Write("post", "jobs/", {"kind": "redate"}, has_job("redate"))
    waiting = lambda: {"jobs": create_job(admin.user, "replay").pk}  # noqa: E731
    yield Write("post", "jobs/{id}/cancel/", {}, has_job("replay", status="cancelled"), waiting)

    yield Write("post", "parameter-sets/", {"weights": WEIGHTS}, has_weights)
    yield Write("post", "parameter-sets/{id}/activate/", {}, has_weights)
    yield Write("post", "model/reset/", {}, lambda: not has_weights(), paste)
    model = {"pinned": "fsrs-7", "fits_nightly": False, "chosen_by_hand": False}
    model |= {"ignore_reviews_before": "2026-01-02", "ignored_search": "deck:Trivia"}
    yield Write("patch", "model/", model, before=paste)
    study = {"two_buttons": True, "new_ignores_review_limit": True, "parent_limits_apply": True}
    study |= {"balances_load": False, "learn_ahead_minutes": 5, "timezone": "Asia/Tokyo", "rollover_hour": 7}
    yield Write("patch", "settings/", study)

    group = f"admin/groups/{ids['group']}/retention/"
    yield Write("patch", "admin/model/", {"pinned": "fsrs-7"})
    yield Write("post", "admin/models/", {}, has_job("compare"))
    yield Write(
        "patch", "admin/reading/", {"initial_stability": 30, "factor": 0.8, "floor": 2, "cycle_days": 3}
    )
    yield Write(
        "patch", "admin/retention/", {"default": 0.85, "minimum": 0.8, "maximum": 0.95, "locked": True}
    )
    yield Write("patch", "admin/groups/{group}/retention/", {"value": 0.8, "locked": True})
    yield Write("patch", "admin/learners/{learner}/retention/", {"value": 0.8, "locked": True})
    yield Write(
        "post", "admin/retention-changes/{change}/revert/", {}, lambda: admin.get(group)["value"] is None
    )


def contains(stored, sent):
    if isinstance(sent, dict):
        return all(key in stored and contains(stored[key], value) for key, value in sent.items())
    if isinstance(sent, list):
        return len(stored) == len(sent) and all(map(contains, stored, sent))
    return stored == sent


def class_writes(admin, ids):
    def becomes_a_pupil():
        school = School()
        school.teacher.note("Theirs")
        school.hand_out("Theirs")
        return {"cards": school.admit(admin).cards.get(deck__name="Theirs").pk}

    def members():
        return {
            each["username"]: each["role"] for each in admin.get(f"groups/{ids['group']}/members/")["results"]
        }

    def shared_decks():
        return [each["deck"] for each in admin.get("shares/")["results"]]

    yield Write("post", "groups/", {"name": "Year 9"}, lambda: "Year 9" in str(admin.get("groups/")))
    yield Write(
        "post",
        "groups/{group}/members/",
        {"username": "bob", "teacher": True},
        lambda: members()["bob"] == "teacher",
    )
    yield Write("delete", "groups/{group}/members/{learner}/", {}, lambda: "bob" not in members())
    yield Write(
        "post",
        "shares/",
        {"deck": ids["decks"], "group": ids["group"]},
        lambda: ids["decks"] in shared_decks(),
    )
    releases = {str(admin.deck("Handed out::Part")): "2026-04-20"}
    yield Write(
        "patch",
        "shares/{id}/",
        {"new_per_day": 7, "exam_day": "2026-05-01", "exam_goal": 0.95, "releases": releases},
    )
    yield Write("delete", "shares/{id}/", {}, lambda: not shared_decks())
    yield Write(
        "post",
        "shares/{id}/publish/",
        {},
        lambda: not admin.get(f"shares/{ids['shares']}/preview/")["edited"],
    )
    yield Write(
        "post",
        "cards/{id}/mistake/",
        {"text": "A typo"},
        lambda: Mistake.objects.filter(text="A typo").exists(),
        becomes_a_pupil,
    )


def try_write(admin, ids, write):
    browser, url = browser_of(admin), url_of(f"api/v1/{write.route}", ids | (write.before() or {}))

    def call():
        if file := write.body.get("file"):
            file.seek(0)
            return browser.post(url, write.body)
        return getattr(browser, write.method)(url, write.body, content_type="application/json")

    def stored_fields():
        stored = browser.get(url).json()
        return {name for name, value in write.body.items() if contains(stored[name], value)}

    assert not (write.is_stored or stored_fields)(), "This was stored before."
    assert (reply := call()).status_code < 300, reply.text
    if write.is_stored:
        assert write.is_stored()
    else:
        admin.finish_jobs()
        assert stored_fields() == write.body.keys()
    stored = all_rows()
    assert call().status_code < 500
    changed = [table for table, rows in all_rows().items() if rows != stored[table]]
    # Saving equal values raises the revision of a row, and that is all.
    if write.method != "patch":
        assert bool(changed) == write.adds_again, changed
    else:
        assert stored_fields() == write.body.keys()
        grown = {table for table, rows in all_rows().items() if len(rows) != len(stored[table])}
        assert grown <= {"core.Change"}  # An edit returns its change, which is empty the second time.


def test_every_writing_route_stores_each_field_and_acts_once(admin, admin_ids):
    schema, failures = admin.client.get("/api/v1/schema/?format=json").json(), []
    operations = {
        (method, path.removeprefix("/api/v1/")): operation
        for path, by_method in schema["paths"].items()
        for method, operation in by_method.items()
        if method != "get"
    }
    known = list(writes(admin, admin_ids))
    assert {write[:2] for write in known} | READ_ONLY == operations.keys()

    for write in known:
        try:
            with rolled_back():
                try_write(admin, admin_ids, write)
            if write.method == "patch":
                reference = operations[write[:2]]["requestBody"]["content"]["application/json"]["schema"][
                    "$ref"
                ]
                fields = schema["components"]["schemas"][reference.rpartition("/")[2]]["properties"]
                writable = {name for name, each in fields.items() if not each.get("readOnly")}
                assert writable - NOT_VALUES == write.body.keys()
        except Exception as error:
            failures.append(f"{write.method} {write.route}: {error!r}")
    assert not failures, "\n".join(failures)

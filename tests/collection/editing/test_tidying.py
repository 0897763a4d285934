"""Renaming tags, finding duplicates and checking media, through their pages."""

from io import BytesIO

import pytest
from django.core.files.storage import default_storage

from collection.editing import actions, media_check
from collection.editing.media import store_media
from collection.editing.purging import purge
from core.basics.days import DAY_MS, now_ms
from core.media.store import blob_path, delete_unused_blobs
from core.models import Change, Job, MediaFile, RemovedMedia
from tests.security.visiting import browser_of
from tests.support.school import School


@pytest.fixture
def pages(alice):
    return browser_of(alice)


def post(pages, path, **data):
    token = pages.get("/tidy/media/").context["csrf_token"]
    return pages.post(path, data | {"csrfmiddlewaretoken": token}, follow=True).text


def last_change(learner):
    return learner.get("changes/")["results"][0]


def tags(learner):
    return [note.tags for note in learner.notes]


@pytest.mark.parametrize("as_job", [False, True])
def test_a_tag_is_renamed_with_its_children_and_merged_with_another(alice, pages, monkeypatch, as_job):
    before = ["Bio", "bio::cell biology", "bio life", "bio_x biox x::bio"]
    for each in before:
        alice.note(tags=each.split())
    monkeypatch.setattr(actions, "MAX_AT_ONCE", 1 if as_job else 100)

    post(pages, "/tidy/?tag=bio", old="bio", new="Life")

    assert alice.finish_jobs() == ["act_on_cards"] * as_job
    assert tags(alice) == ["Life", "Life::cell biology", "Life", "bio_x biox x::bio"]
    assert "Life::cell" in pages.get("/tidy/").text
    alice.undo(last_change(alice), status=202 if as_job else 200)
    alice.finish_jobs()
    assert tags(alice) == before


@pytest.mark.parametrize(
    ("old", "new", "message"), [("a", "b c", "one word"), ("a", "b::", "::"), ("z", "b", "No note")]
)
def test_a_bad_name_is_refused(alice, pages, old, new, message):
    alice.note(tags=["a"])
    assert message in post(pages, f"/tidy/?tag={old}", old=old, new=new).partition("errorlist")[2]
    assert tags(alice) == ["a"]


def test_renaming_warns_of_searches_that_name_the_tag(alice, pages):
    alice.note(tags=["a_b"])
    alice.post("searches/", {"name": "Mine", "q": r"tag:a\_b"}, status=201)
    assert ("Mine" in pages.get("/tidy/?tag=a_b").text, "Mine" in pages.get("/tidy/?tag=c").text) == (
        True,
        False,
    )


def test_duplicates_are_found_in_any_field_and_all_but_the_oldest_are_tagged(alice, bob, pages):
    for deck, front, back in [
        ("A", "Dog", "x"),
        ("A", "<b>dog</b> ", "y"),
        ("B", "dog", "y"),
        ("B", "cat", ""),
        ("B", "cow", ""),
    ]:
        alice.note(deck, Front=front, Back=back)
    bob.note(Front="cat")

    def found(**query):
        return [row[:2] for row in pages.get("/tidy/duplicates/", query).context["rows"]]

    assert (found(), found(field="back"), found(q="deck:B"), found(field="Other")) == (
        [("Dog", 3)],
        [("y", 2)],
        [],
        [],
    )
    assert "bracket" in pages.get("/tidy/duplicates/", {"q": "(a"}).text
    post(pages, "/tidy/duplicates/")
    assert tags(alice) == ["", "duplicate", "duplicate", "", ""]
    alice.undo(last_change(alice))
    assert tags(alice) == [""] * 5


def add_files(learner, *names, days_ago=8, content=None):
    for name in names:
        store_media(
            learner.user, name, BytesIO(content or name.encode()), now_ms=now_ms() - days_ago * DAY_MS
        )


def names(learner):
    return set(MediaFile.objects.owned_by(learner.user).values_list("name", flat=True))


def check_and_remove(learner, pages, between=lambda: None):
    post(pages, "/tidy/media/", check="")
    learner.finish_jobs()
    shown = pages.get("/tidy/media/").context
    listed = {file.name for file in shown["page"]}
    between()
    post(pages, "/tidy/media/", remove=shown["job"].pk)
    learner.finish_jobs()
    return listed, shown["job"].result


@pytest.mark.parametrize("as_jobs", [False, True])
def test_only_files_that_nothing_can_need_are_removed(alice, pages, monkeypatch, as_jobs):
    kept = [
        "shown.png",
        "a b.png",
        "CASE.png",
        "s.mp3",
        "linked.pdf",
        "_font.ttf",
        "latex-0.png",
        "in-template.png",
    ]
    kept += ["in-css-file.woff", "old1.png", "old2.png", "deleted.png"]
    add_files(alice, *kept, "unused.png", "old.png")
    add_files(alice, "style.css", content=b"@font-face { src: url(in-css-file.woff) }")
    add_files(alice, "fresh.png", days_ago=6)
    front = '<img src="shown.png"><img src="a%20b.png"><img src="case.png">[sound:s.mp3]<a href="linked.pdf">'
    note = alice.note(Front=front, Back='<img src="old1.png">')
    for name in ("old2.png", "gone.png"):  # Each undo record holds only the few characters that differ.
        alice.patch(f"notes/{note['id']}/", {"fields": {"Back": f'<img src="{name}">'}})
    alice.patch(f"note-types/{note['note_type_id']}/", {"css": "@import 'style.css'; /* in-template.png */"})
    alice.delete(f"notes/{alice.note(Front='<img src=deleted.png><img src=x.png>')['id']}/")
    monkeypatch.setattr(media_check, "_MAX_ROWS_AT_ONCE", 0 if as_jobs else 100)

    listed, result = check_and_remove(alice, pages)

    assert listed == {"unused.png", "old.png"}
    assert result["missing"] == [{"name": "gone.png", "count": 1, "notes": [note["id"]]}]
    assert [each["count"] for each in result["spared"]] == [1, 1, 1, 2]
    assert names(alice) == {*kept, "style.css", "fresh.png"}
    assert "There is nothing to remove" in pages.get("/tidy/media/").text


def test_the_removal_takes_nothing_that_was_not_listed_or_has_come_into_use(alice, pages):
    add_files(alice, "a.png", "b.png")

    def meanwhile():
        alice.note(Front='<img src="a.png">')
        add_files(alice, "later.png")

    assert check_and_remove(alice, pages, meanwhile)[0] == {"a.png", "b.png"}
    assert names(alice) == {"a.png", "later.png"}


def test_a_removed_file_can_be_restored_for_thirty_days_and_is_then_gone(alice, bob, pages):
    add_files(alice, "own.png", "shared.png")
    add_files(bob, "shared.png")
    digests = dict(MediaFile.objects.values_list("name", "digest"))
    check_and_remove(alice, pages)
    delete_unused_blobs(digests.values())
    purge(now_ms() + 29 * DAY_MS)

    alice.undo(last_change(alice))
    assert names(alice) == {"own.png", "shared.png"}
    assert default_storage.open(blob_path(digests["own.png"])).read() == b"own.png"

    check_and_remove(alice, pages)
    purge(now_ms() + 31 * DAY_MS)
    assert [default_storage.exists(blob_path(digests[name])) for name in ("own.png", "shared.png")] == [
        False,
        True,
    ]
    assert (Change.objects.count(), RemovedMedia.objects.count()) == (0, 0)


def test_the_files_of_a_class_deck_are_kept(alice, pages):
    (school := School()).admit(alice)
    add_files(school.teacher, "lesson.png")
    school.teacher.note(Front='<img src="lesson.png">')
    school.hand_out()
    alice.act("delete", "")
    purge(now_ms() + 31 * DAY_MS)

    listed, result = check_and_remove(alice, pages)

    assert (listed, result["spared"]) == (set(), [{"reason": "Part of a class deck", "count": 1}])


def test_another_learners_check_cannot_be_used(alice, bob, pages):
    add_files(bob, "his.png")
    post(browser_of(bob), "/tidy/media/", check="")
    post(pages, "/tidy/media/", remove=Job.objects.get().pk)
    assert (names(bob), Job.objects.count()) == ({"his.png"}, 1)

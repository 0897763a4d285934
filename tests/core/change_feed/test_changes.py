"""The feed reports exactly what was written, whichever action wrote it."""

from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
from django.core.management import call_command
from django.urls import reverse
from django.utils import timezone

from collection.editing.purging import purge
from core.accounts import links
from core.backups.writing import write_backup
from core.basics.days import now_ms
from core.change_feed.changes import changes_since
from core.change_feed.expiry import expire_tombstones
from core.models import Card, Deck, Group, Import, Note, NoteType, Preset, Review, Tombstone, User
from scheduling.memory.models.fsrs6 import Fsrs6
from tests.support.files import ANKI
from tests.support.learner import AGAIN, EASY, Learner

TABLES = (Card, Note, NoteType, Deck, Preset)


def cursor_of(learner):
    return changes_since(learner.user, None).cursor


def changes_made_by(action, learner):
    cursor = cursor_of(learner)
    action()
    return changes_since(learner.user, cursor)


def by_id(rows):
    return {row["id"]: row for row in rows.values()}


class Client:
    """Keeps a copy of a collection, using only the feed after its first read."""

    def __init__(self, learner):
        self.learner, self.cursor = learner, cursor_of(learner)
        self.copy = self.stored()

    def stored(self):
        return {model: by_id(model.objects.owned_by(self.learner.user)) for model in TABLES}

    def catch_up(self):
        """Return how many rows the feed reported."""
        changes, reported = changes_since(self.learner.user, self.cursor), 0
        assert changes.cursor.revision > self.cursor.revision
        for model, rows in self.copy.items():
            changed, deleted = by_id(changes.changed(model)), changes.deleted_ids(model)
            rows.update(changed)
            for pk in deleted:
                rows.pop(pk, None)
            reported += len(changed) + len(deleted)
        self.cursor = changes.cursor
        assert self.copy == self.stored()
        return reported


def test_a_client_that_follows_the_feed_stays_equal_to_the_database(alice, bob, clock, tmp_path):
    note = alice.note("Old", note_type="Basic (and reversed card)")
    (first, second), deck, client = note["cards"], alice.deck("Old"), Client(alice)
    note_type = NoteType.objects.get().pk
    (table := tmp_path / "notes.csv").write_text("question,another answer\n")

    def purge_later():
        clock.shift(timedelta(days=31))
        purge(now_ms())

    steps = [
        lambda: alice.set_options("Old", bury_new=True, leech_threshold=1),
        lambda: alice.answer(first, EASY),
        lambda: alice.post(f"reviews/{alice.reviews.get().pk}/undo/"),
        lambda: [alice.answer(first, rating) for rating in (EASY, AGAIN)],
        lambda: alice.act("reset", [second]),
        lambda: alice.undo(alice.act("add_tags", [first], tags=["x"])),
        lambda: alice.patch(f"notes/{note['id']}/", {"fields": {"Back": "edited"}}),
        lambda: alice.patch(f"note-types/{note_type}/", {"css": "b {}"}),
        lambda: alice.patch(f"decks/{deck}/", {"name": "Parent::New"}),
        lambda: (alice.new_card("Parent::New"), alice.patch(f"decks/{deck}/", {"new_per_day": 0})),
        lambda: alice.post("study/more/", {"new": 1}, status=204),
        lambda: alice.import_file(table, deck="Parent::New", note_type="Basic (and reversed card)"),
        lambda: alice.import_file(ANKI / "current.apkg"),
        lambda: (alice.patch("model/", {"pinned": "fsrs-7"}), alice.finish_jobs()),
        lambda: alice.run("reschedule"),
        lambda: alice.run("undo_import", import_id=Import.objects.latest("pk").pk),
        lambda: alice.patch(f"decks/{deck}/", {"mode": "reading"}),
        lambda: alice.post("accesses/", {"accesses": [{"card": second, "key": str(uuid4())}]}),
        lambda: alice.delete(f"decks/{deck}/"),
        purge_later,
        lambda: alice.delete(f"note-types/{note_type}/", status=204),
    ]
    for number, step in enumerate(steps):
        bob.new_card()
        step()
        assert client.catch_up(), f"step {number} changed nothing"
    assert set(Tombstone.objects.values_list("model", flat=True)) == {m._meta.label_lower for m in TABLES}


def test_an_answer_reports_one_card_and_one_review_to_its_learner_alone(alice, bob):
    card, _, _ = alice.new_card(), alice.new_card(), bob.new_card()
    bobs_cursor, revision = cursor_of(bob), cursor_of(alice).revision
    changes = changes_made_by(lambda: alice.answer(card), alice)
    assert changes.cursor.revision == revision + 1
    assert [changes.changed(model).count() for model in (*TABLES, Review)] == [1, 0, 0, 0, 0, 1]
    assert changes.changed(Card).get().pk == card
    assert not changes.history_was_rewritten
    assert not changes.settings_changed
    assert changes_since(bob.user, bobs_cursor).is_empty


def test_reading_and_refused_writes_raise_no_revision(alice):
    card = alice.new_card()
    assert changes_made_by(alice.queue, alice).is_empty
    assert changes_made_by(lambda: alice.answer(card, version=9, status=409), alice).is_empty


def test_only_a_change_to_the_past_rewrites_history(alice, clock):
    card, earlier = alice.new_card(), datetime.now(UTC).isoformat()
    clock.shift(timedelta(days=1))

    def rewrites(action):
        return changes_made_by(action, alice).history_was_rewritten

    assert not rewrites(lambda: alice.post(f"reviews/{alice.answer(card)['review']['id']}/undo/"))
    assert not rewrites(lambda: alice.answer(card))
    assert rewrites(lambda: alice.answer(card, answered_at=earlier))
    assert rewrites(lambda: alice.import_file(ANKI / "current.apkg"))
    alice.patch("settings/", {"timezone": "Pacific/Auckland"})
    assert rewrites(lambda: alice.run("redate"))
    assert rewrites(lambda: alice.run("undo_import", import_id=Import.objects.get().pk))


def test_other_weights_are_recorded_whether_for_all_decks_or_one_preset(alice):
    alice.new_card()
    for preset in (None, Preset.objects.get().pk):
        before = cursor_of(alice).revision
        alice.post("parameter-sets/", {"weights": list(Fsrs6().w), "preset": preset}, status=201)
        assert changes_since(alice.user, None).feed.weights_revision > before


def test_an_admins_change_counts_for_each_learner_whom_it_reaches(alice, bob, admin, client):
    alice.new_card(), bob.new_card()
    group = Group.objects.create(name="Class")
    client.post(links.login_url(admin.user))
    members = reverse("manage-members", args=[group.pk])

    def reached(action):
        cursors = {learner: cursor_of(learner) for learner in (alice, bob)}
        action()
        found = {learner.user.username: changes_since(learner.user, cursors[learner]) for learner in cursors}
        assert all(changes.settings_changed != changes.is_empty for changes in found.values())
        return [name for name, changes in found.items() if changes.settings_changed]

    def revert_latest():
        admin.post(
            f"admin/retention-changes/{admin.get('admin/retention-changes/')['results'][0]['id']}/revert/"
        )

    assert reached(lambda: admin.patch("admin/retention/", {"default": 0.85})) == ["alice", "bob"]
    assert reached(lambda: client.post(members, {"names": "alice", "role": "learner"})) == ["alice"]
    assert reached(lambda: admin.patch(f"admin/groups/{group.pk}/retention/", {"value": 0.8})) == ["alice"]
    assert reached(revert_latest) == ["alice"]
    assert reached(lambda: admin.patch(f"admin/learners/{bob.user.pk}/retention/", {"value": 0.8})) == ["bob"]
    assert reached(lambda: client.post(members, {"remove": alice.user.pk})) == ["alice"]

    group.memberships.create(user=bob.user)
    assert reached(
        lambda: client.post(reverse("admin:core_group_delete", args=[group.pk]), {"post": "yes"})
    ) == ["bob"]
    form = {
        "username": "bob",
        "is_active": "on",
        "timezone": "UTC",
        "rollover_hour": 4,
        "scheduler_by_admin": "fsrs-7",
    }
    form |= {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
    assert reached(lambda: client.post(reverse("admin:core_user_change", args=[bob.user.pk]), form)) == [
        "bob"
    ]
    assert User.objects.get(username="bob").scheduler_by_admin == "fsrs-7"
    assert reached(lambda: admin.patch("admin/model/", {"pinned": "context"})) == ["alice"]


def test_a_reader_that_missed_an_expired_tombstone_must_reload(alice, clock):
    preset = alice.post("presets/", {"name": "Unused"}, status=201)["id"]
    before = cursor_of(alice)
    alice.delete(f"presets/{preset}/", status=204)
    after = cursor_of(alice)

    expire_tombstones(timezone.now() + timedelta(days=89))
    assert changes_since(alice.user, before).deleted_ids(Preset) == [preset]
    expire_tombstones(timezone.now() + timedelta(days=91))
    assert not Tombstone.objects.exists()
    assert not changes_since(alice.user, after).must_reload
    assert changes_since(alice.user, before).must_reload
    with pytest.raises(ValueError, match="must_reload"):
        changes_since(alice.user, before).deleted_ids(Preset)


def test_after_a_restore_every_reader_must_reload(transactional_db, settings, tmp_path):
    settings.DATA_DIR, settings.MEDIA_ROOT = tmp_path, tmp_path / "files"
    (ada := Learner("ada")).new_card()
    cursor = cursor_of(ada)
    write_backup(tmp_path / "site.zip")
    call_command("flush", interactive=False)
    call_command("restore", tmp_path / "site.zip")
    assert cursor_of(ada).revision == cursor.revision
    assert changes_since(ada.user, cursor).must_reload

"""An admin's lock binds managers, and any lock binds a learner's undo."""

import pytest
from django.apps import apps

from core.models import Change, Group, Job
from scheduling.models import RetentionChange, RetentionRule
from tests.security.visiting import browser_of
from tests.support.migrations import migration_named

LOCKED = {"value": 0.8, "locked": True}


def route_of(group):
    return f"admin/groups/{group.pk}/retention/"


def revert_latest(actor, **options):
    return actor.post(f"admin/retention-changes/{RetentionChange.objects.latest('pk').pk}/revert/", **options)


def in_force(learner):
    return learner.get(f"decks/{learner.deck()}/")["desired_retention"]


def due_days(learner):
    return dict(learner.cards.values_list("pk", "due_day"))


def test_a_manager_cannot_change_remove_or_revert_a_value_that_an_admin_locked(group, admin, bob):
    admin.patch(route_of(group), LOCKED)
    browser, page = browser_of(bob), f"/manage/retention/?group={group.pk}"

    for change in ({"value": 0.95}, {"locked": False}, {"value": None}, {"spread_days": 3}):
        assert "admin has locked" in bob.patch(route_of(group), change, status=409)["detail"]
    revert_latest(bob, status=409)
    for form in ({"value": 95}, {"value": 80, "locked": "on"}, {"remove": ""}):
        assert "admin has locked" in browser.post(page, form).text
    browser.post(f"/manage/retention/{RetentionChange.objects.get().pk}/revert/")

    assert admin.get(route_of(group)) == LOCKED
    assert "admin has locked" in browser.get(page).text


def test_a_manager_changes_their_own_lock_until_an_admin_saves_it_and_after_that_is_reverted(
    group, admin, bob
):
    bob.patch(route_of(group), LOCKED)
    bob.patch(route_of(group), {"value": 0.85})
    admin.patch(route_of(group), {"locked": True})
    bob.patch(route_of(group), {"value": 0.75}, status=409)
    revert_latest(admin)
    assert bob.patch(route_of(group), {"value": 0.75})["value"] == 0.75


def test_a_manager_cannot_lock_over_the_sites_lock(group, admin, bob, alice):
    bob.patch(route_of(group), LOCKED)
    bob.patch(route_of(group), {"locked": False})
    admin.patch("admin/retention/", {"default": 0.88, "locked": True})
    browser, page = browser_of(bob), f"/manage/retention/?group={group.pk}"

    bob.patch(route_of(group), LOCKED, status=409)
    bob.post(f"admin/retention-changes/{RetentionChange.objects.order_by('pk')[1].pk}/revert/", status=409)
    assert "locked the site’s target" in browser.post(page, {"value": 95, "locked": "on"}).text
    assert (
        "no effect while the site’s target is locked" in browser.post(page, {"value": 95}, follow=True).text
    )
    assert in_force(alice) == 0.88


def test_a_managers_lock_gives_way_to_an_admins_lock_of_the_site_or_another_group(group, admin, bob, alice):
    bob.patch(route_of(group), {"value": 0.95, "locked": True})
    admin.patch("admin/retention/", {"locked": True})
    assert in_force(alice) == 0.9
    revert_latest(admin)
    assert in_force(alice) == 0.95

    (other := Group.objects.create(name="Other")).memberships.create(user=alice.user)
    admin.patch(route_of(other), LOCKED)
    assert in_force(alice) == 0.8


def test_a_learner_cannot_cancel_or_undo_the_rescheduling_of_a_locked_value(group, admin, alice, later):
    before, browser = due_days(alice), browser_of(alice)
    later()
    admin.patch(route_of(group), LOCKED | {"spread_days": 1})
    job = Job.objects.get(kind="apply_retention")
    alice.post(f"jobs/{job.pk}/cancel/", status=409)
    assert browser.post(f"/jobs/{job.pk}/cancel/").status_code == 409
    alice.finish_jobs()
    moved, change = due_days(alice), Change.objects.get(is_kept=True)

    alice.undo({"id": change.pk}, status=409)
    assert "target is locked" in browser.post(f"/changes/{change.pk}/undo/", follow=True).text
    alice.post(f"reviews/{alice.reviews.latest('pk').pk}/undo/", status=409)
    assert due_days(alice) == moved != before

    admin.patch("admin/retention/", {"locked": True})
    admin.post(f"admin/retention-changes/{RetentionChange.objects.earliest('pk').pk}/revert/")
    alice.finish_jobs()
    assert due_days(alice) == before


def test_the_log_says_when_a_learner_undid_the_rescheduling_of_an_unlocked_value(group, admin, alice, later):
    before = due_days(alice)
    later()
    admin.patch(route_of(group), {"value": 0.8, "spread_days": 1})
    alice.finish_jobs()
    alice.undo({"id": Change.objects.get(is_kept=True).pk})

    assert due_days(alice) == before
    assert "1 learner undid that." in browser_of(admin).get("/manage/retention/").text


@pytest.mark.parametrize(("names", "status"), [(["admin", "bob"], 200), (["bob", "admin"], 409)])
def test_a_lock_from_an_earlier_release_belongs_to_whoever_saved_it_last(group, bob, names, status):
    RetentionRule.objects.create(group=group, **LOCKED)
    for name in names:
        RetentionChange.objects.create(group=group, before=LOCKED, after=LOCKED, made_by=name, made_ms=0)

    migration = migration_named("scheduling", "mark_managers_locks_and_detach_deleted_groups")
    migration.mark_managers_locks(apps, None)

    bob.patch(route_of(group), {"value": 0.85}, status=status)

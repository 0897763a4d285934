"""The page on which admins set a retention stores what was chosen, and says what happened."""

import pytest
from django.apps import apps
from django.contrib.admin.models import DELETION, LogEntry
from django.contrib.contenttypes.models import ContentType

from core.models import Group
from scheduling.models import RetentionChange
from tests.security.visiting import browser_of
from tests.support.migrations import migration_named

RESCHEDULE = {"reschedules": "on", "spread_days": 1}


@pytest.fixture
def browser(admin):
    return browser_of(admin)


@pytest.fixture
def save(group, browser, later):
    later()
    return lambda form: browser.post(f"/manage/retention/?group={group.pk}", form, follow=True).text


def revert_latest(browser):
    latest = RetentionChange.objects.latest("pk")
    return browser.post(f"/manage/retention/{latest.pk}/revert/", follow=True)


def due_days(learner):
    return list(learner.cards.order_by("pk").values_list("due_day", flat=True))


@pytest.mark.parametrize("how", [{}, RESCHEDULE])
def test_saving_twice_records_one_change_which_one_revert_takes_back(save, browser, alice, how):
    before = due_days(alice)
    assert "Saved." in save({"value": 80} | how)
    assert "nothing changed" in save({"value": 80} | how)
    alice.finish_jobs()

    page = revert_latest(browser)
    alice.finish_jobs()

    assert (RetentionChange.objects.count(), page.context["setting"], due_days(alice)) == (1, None, before)
    assert ("get their due dates back" if how else "No due date moves") in page.text
    assert "undone already" in revert_latest(browser).text


def test_reverting_an_entry_that_only_rescheduled_says_that_the_value_stays(save, browser, alice):
    save({"value": 80})
    save({"value": 80} | RESCHEDULE)
    alice.finish_jobs()
    assert "the target stays at 80%" in revert_latest(browser).text


def test_no_rescheduling_is_claimed_where_no_deck_follows_the_value(save, alice):
    alice.set_options(desired_retention=0.85)
    page = save({"value": 80} | RESCHEDULE)
    assert ("so no due date moves" in page, "Due dates were moved" in page) == (True, False)


@pytest.mark.parametrize(("how", "moves"), [({}, False), (RESCHEDULE, True)])
def test_removing_a_value_reschedules_if_that_is_ticked(save, alice, later, how, moves):
    save({"value": 70} | RESCHEDULE)
    alice.finish_jobs()
    at_70 = due_days(alice)
    later()

    page = save({"remove": "", "value": ""} | how)
    alice.finish_jobs()

    assert "This group follows the site’s target, 90%" in page
    assert ("due dates are being moved" in page) == moves
    assert [new < old for new, old in zip(due_days(alice), at_70, strict=True)] == [moves] * 3


def test_a_group_with_a_deleted_groups_id_starts_with_empty_logs(save, group, browser, admin):
    admin.patch("admin/retention/", {"default": 0.85})
    save({"value": 80})
    browser.post(f"/admin/core/group/{group.pk}/delete/", {"post": "yes"})
    Group.objects.create(pk=group.pk, name="New")

    assert not browser.get(f"/manage/retention/?group={group.pk}").context["page"]
    assert not browser.get(f"/admin/core/group/{group.pk}/history/").context["action_list"]
    assert "has been deleted" in revert_latest(browser).text
    admin.post(f"admin/retention-changes/{RetentionChange.objects.earliest('pk').pk}/revert/")
    assert admin.get("admin/retention/")["default"] == 0.9


def test_the_upgrade_takes_a_deleted_groups_log_from_the_group_that_got_its_id(save, group, admin, later):
    save({"value": 80})
    kind = ContentType.objects.get_for_model(Group)
    LogEntry.objects.create(user=admin.user, content_type=kind, object_id=group.pk, action_flag=DELETION)
    later()
    save({"value": 85})

    migration = migration_named("scheduling", "mark_managers_locks_and_detach_deleted_groups")
    migration.detach_logs_of_deleted_groups(apps, None)

    assert list(RetentionChange.objects.order_by("pk").values_list("group", flat=True)) == [None, group.pk]
    assert LogEntry.objects.get().object_id is None

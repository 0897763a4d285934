from datetime import timedelta

import pytest
from pytest import approx

from core.accounts import links
from core.models import Deck, Group, Preset
from tests.support.learner import EASY, Learner


def group_of(name, *learners, manager=None):
    """Create a group with these members, and return the API path of its retention setting."""
    group = Group.objects.create(name=name)
    for each in learners:
        group.memberships.create(user=each.user)
    if manager:
        group.memberships.create(user=manager.user, role="manager")
    return f"admin/groups/{group.pk}/retention/"


def test_the_next_answers_interval_follows_the_sites_retention_and_no_due_date_moves(alice, admin):
    before = alice.answer(alice.new_card(), EASY)["card"]
    admin.patch("admin/retention/", {"default": 0.8})
    after = alice.answer(alice.new_card(), EASY)["card"]

    assert (before["interval_days"], after["interval_days"]) == (approx(8.3, abs=2.4), approx(27.5, abs=3.9))
    assert alice.card(before["id"])["due"] == before["due"]


def rule(value, locked=False):
    return {"value": value, "locked": locked}


@pytest.mark.parametrize(
    ("site", "groups", "own", "preset", "deck", "in_force", "source"),
    [
        ({"default": 0.85}, [], None, None, None, 0.85, "the default for the site"),
        ({}, [rule(0.8)], None, None, None, 0.8, "the default for the group 0"),
        ({}, [rule(0.8), rule(0.84), rule(0.82)], None, None, None, 0.84, "the default for the group 1"),
        ({}, [rule(0.84)], rule(0.8), None, None, 0.8, "the default for this account"),
        ({"default": 0.85}, [rule(0.8)], rule(0.8), 0.93, None, 0.93, "set by its preset"),
        ({"default": 0.85}, [], None, 0.93, 0.95, 0.95, "set by the deck"),
        ({"maximum": 0.92}, [], None, 0.93, None, 0.92, "held to the site’s maximum"),
        ({"minimum": 0.88}, [], None, None, 0.75, 0.88, "raised to the site’s minimum"),
        (
            {"minimum": 0.88},
            [],
            rule(0.8, True),
            None,
            None,
            0.88,
            "raised to the site’s minimum",
        ),
        (
            {"default": 0.85, "locked": True},
            [rule(0.8)],
            rule(0.8),
            0.93,
            0.95,
            0.85,
            "locked for the site",
        ),
        (
            {"locked": True},
            [rule(0.8, True), rule(0.95)],
            rule(0.7),
            0.93,
            0.95,
            0.8,
            "locked for the group 0",
        ),
        ({}, [rule(0.8, True), rule(0.85, True)], None, None, None, 0.85, "locked for the group 1"),
        ({"locked": True}, [rule(0.85, True)], rule(0.8, True), 0.93, 0.95, 0.8, "locked for this account"),
    ],
)
def test_the_retention_that_applies_follows_the_order_of_precedence(
    alice, admin, client, site, groups, own, preset, deck, in_force, source
):
    card = alice.new_card()
    for number, each in enumerate(groups):
        admin.patch(group_of(str(number), alice), each)
    admin.patch(f"admin/learners/{alice.user.pk}/retention/", own or {})
    admin.patch("admin/retention/", site)
    Preset.objects.update(desired_retention=preset)
    Deck.objects.update(desired_retention=deck)

    alice.answer(card)
    assert alice.get(f"decks/{alice.deck()}/")["desired_retention"] == in_force
    assert alice.reviews.get().desired_retention == in_force
    client.post(links.login_url(alice.user))
    for path in ("/settings/", "/settings/retention/", f"/decks/{alice.deck()}/"):
        assert source in client.get(path).text


@pytest.mark.parametrize("bad", [{"default": 90}, {"default": "nan"}, {"minimum": 0.95}, {"maximum": 0.8}])
def test_an_impossible_policy_is_refused(admin, bad):
    assert admin.patch("admin/retention/", bad, status=400).keys() == bad.keys()
    assert admin.get("admin/retention/") == {"default": 0.9, "minimum": 0.7, "maximum": 0.99, "locked": False}


def test_learners_and_other_groups_managers_can_neither_read_nor_change_it(alice, bob, admin, client):
    carol = Learner("carol")
    theirs, _ = group_of("Theirs", alice, manager=bob), group_of("Others", manager=carol)
    bob.patch(theirs, {"value": 0.8, "reason": "a private reason"})
    (change,), group = bob.get("admin/retention-changes/")["results"], Group.objects.get(name="Theirs").pk
    for_admins = ["admin/retention/", f"admin/learners/{alice.user.pk}/retention/"]

    for outsider, routes in ((alice, [theirs]), (carol, [theirs]), (bob, [])):
        for route in for_admins + routes:
            outsider.get(route, status=403)
            outsider.patch(route, {"value": 0.7, "default": 0.7}, status=403)
        client.post(links.login_url(outsider.user))
        for query in ["", f"learner={alice.user.pk}"] + [f"group={group}"] * len(routes):
            assert client.get(f"/manage/retention/effect/?{query}").status_code == 403
            assert client.get(f"/manage/retention/?{query}").status_code == 403
            assert client.post(f"/manage/retention/?{query}", {"value": 70}).status_code == 403
    for outsider, status in ((alice, 403), (carol, 404)):
        outsider.post(f"admin/retention-changes/{change['id']}/revert/", status=status)
        client.post(links.login_url(outsider.user))
        assert client.post(f"/manage/retention/{change['id']}/revert/").status_code == status
        assert client.get(f"/manage/?group={group}").status_code == status
    assert "alice" not in client.get("/manage/").text
    assert carol.get("admin/retention-changes/")["results"] == []
    alice.get("admin/retention-changes/", status=403)
    assert admin.get(theirs) == rule(0.8)


def test_a_groups_value_spares_its_manager_and_can_be_removed(alice, bob):
    route = group_of("Class", alice, manager=bob)

    def in_force():
        return [each.get(f"decks/{each.deck()}/")["desired_retention"] for each in (alice, bob)]

    bob.patch(route, rule(0.8, True))
    assert in_force() == [0.8, 0.9]
    assert bob.patch(route, {"value": None}) == rule(None)
    assert in_force() == [0.9, 0.9]


def test_rescheduling_is_spread_logged_and_reverted_for_cards_not_answered_since(alice, bob, admin, clock):
    def due_days(learner):
        return dict(learner.cards.values_list("pk", "due_day"))

    for learner, cards in ((alice, 20), (bob, 2)):
        for _ in range(cards):
            learner.answer(learner.new_card(), EASY)
    bob.set_options(desired_retention=0.8)
    clock.shift(timedelta(days=2))
    before, bobs, today = due_days(alice), due_days(bob), alice.reviews.first().study_day + 2

    admin.patch("admin/retention/", {"default": 0.99, "spread_days": 4, "reason": "Finals"})
    assert (alice.finish_jobs(), bob.finish_jobs(), due_days(bob)) == (["apply_retention"], [], bobs)
    assert sorted(due_days(alice).values()) == sorted([*range(today, today + 4)] * 5)

    clock.shift(timedelta(minutes=1))
    alice.answer(answered := alice.queue()[0]["id"])
    kept = due_days(alice)[answered]
    (change,) = admin.get("admin/retention-changes/")["results"]
    assert (change["made_by"], change["made_at"], change["reason"]) == (
        "admin",
        "2026-04-17T08:00:00.000Z",
        "Finals",
    )
    assert admin.post(f"admin/retention-changes/{change['id']}/revert/")["reverted_by"] == "admin"
    alice.finish_jobs()
    assert due_days(alice) == before | {answered: kept}
    assert admin.get("admin/retention/")["default"] == 0.9


def test_a_change_that_is_reverted_before_its_job_runs_moves_nothing(alice, admin):
    card = alice.answer(alice.new_card(), EASY)["card"]
    admin.patch("admin/retention/", {"default": 0.7, "spread_days": 1})
    admin.post(f"admin/retention-changes/{admin.get('admin/retention-changes/')['results'][0]['id']}/revert/")
    assert alice.finish_jobs() == ["apply_retention"]
    assert alice.card(card["id"])["due"] == card["due"]


def test_changes_of_one_setting_are_reverted_latest_first(admin):
    for value in (0.8, 0.85):
        admin.patch("admin/retention/", {"default": value})
    later, earlier = (
        f"admin/retention-changes/{each['id']}/revert/"
        for each in admin.get("admin/retention-changes/")["results"]
    )
    admin.post(earlier, status=409)
    for route, value in ((later, 0.8), (earlier, 0.9), (later, 0.9)):
        admin.post(route)
        assert admin.get("admin/retention/")["default"] == value


def test_two_reschedulings_can_be_reverted_oldest_first(alice, admin):
    card = alice.answer(alice.new_card(), EASY)["card"]
    dates = [card["due"]]
    for route, change in (("admin/retention/", {"default": 0.8}), (group_of("Class", alice), {"value": 0.7})):
        admin.patch(route, change | {"spread_days": 1})
        alice.finish_jobs()
        dates.append(alice.card(card["id"])["due"])
    assert dates == sorted(set(dates))
    for change, date in zip(admin.get("admin/retention-changes/")["results"][::-1], dates[::-2], strict=True):
        admin.post(f"admin/retention-changes/{change['id']}/revert/")
        alice.finish_jobs()
        assert alice.card(card["id"])["due"] == date


def test_cards_can_be_rescheduled_after_the_value_was_saved(alice, admin):
    card = alice.answer(alice.new_card(), EASY)["card"]
    admin.patch("admin/retention/", {"default": 0.8})
    admin.patch("admin/retention/", {"spread_days": 1})
    alice.finish_jobs()
    assert alice.card(card["id"])["due"] > card["due"]


def test_the_log_outlives_a_group(alice, admin, client):
    admin.patch(group_of("Class", alice), rule(0.8))
    Group.objects.all().delete()
    (change,) = admin.get("admin/retention-changes/")["results"]
    admin.post(f"admin/retention-changes/{change['id']}/revert/", status=409)
    client.post(links.login_url(admin.user))
    assert "Group Class (deleted): no target → 80%" in client.get("/manage/retention/").text

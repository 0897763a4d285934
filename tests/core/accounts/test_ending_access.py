"""Tests of each path after which a user's logins, API tokens and links must stop working."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from urllib.parse import urlsplit

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from core.accounts import access, links
from core.basics.errors import Conflict
from core.media.store import store_blob
from core.models import MediaFile, User
from tests.support.learner import Learner

OLD, NEW = "the old long password", "the new long password"
NEW_TWICE = {"new_password1": NEW, "new_password2": NEW}


def logged_in(learner):
    browser = Client()
    browser.post("/login/", {"username": learner.user.username, "password": OLD})
    return browser


def with_password(learner):
    learner.user.set_password(OLD)
    learner.user.save()
    return learner


def link_in(response):
    return re.search(r'class="secret">([^<]+)', response.text)[1]


def password_link(console, learner):
    return link_in(console.post(f"/manage/people/{learner.user.pk}/reset/", follow=True))


def edit_in_django_admin(console, learner, *ticked):
    data = {"username": learner.user.username, "timezone": "UTC", "rollover_hour": 4}
    data |= {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0} | dict.fromkeys(ticked, "on")
    return console.post(f"/admin/core/user/{learner.user.pk}/change/", data, follow=True)


@pytest.fixture
def console(admin):
    return logged_in(with_password(admin))


@pytest.fixture
def carol(db, clock):
    """Return a second admin, who can hold every kind of access."""
    return with_password(Learner("carol", is_admin=True))


@pytest.fixture
def working(carol, console, bob):
    """Give Carol every kind of access, and return a function that names those that still work."""
    blob = store_blob(ContentFile(b"a picture"))
    MediaFile.objects.create(owner=carol.user, name="a.png", digest=blob.digest, size=blob.size)
    browser = logged_in(carol)
    urls = {
        "media": re.search(r"/media/[^/]+/", browser.get("/frame/").text)[0] + "a.png",
        "password link": password_link(console, carol),
        "login link": links.login_url(carol.user),
        "invitation": link_in(
            browser.post("/manage/people/", {"save": "invitation", "places": 1}, follow=True)
        ),
        "link for another": password_link(browser, bob),
    }

    def names():
        replies = {name: Client().get(url) for name, url in urls.items()}
        replies |= {"login": browser.get("/"), "token": carol.client.get("/api/v1/decks/")}
        return {name for name, reply in replies.items() if reply.status_code == 200}

    assert len(names()) == 7
    return names


def deactivate_and_activate(console, carol):
    for data in ({}, {"is_active": ""}):
        console.post(f"/manage/people/{carol.user.pk}/active/", data)
    return OLD


def deactivate_and_activate_in_django_admin(console, carol):
    edit_in_django_admin(console, carol, "is_admin")
    edit_in_django_admin(console, carol, "is_admin", "is_active")
    return OLD


def activate_after_an_earlier_release_deactivated(console, carol):
    User.objects.filter(pk=carol.user.pk).update(is_active=False)
    console.post(f"/manage/people/{carol.user.pk}/active/", {"is_active": ""})
    return OLD


def reset_by_password_link(console, carol):
    (browser := Client()).post(password_link(console, carol), NEW_TWICE)
    assert browser.get("/").status_code == 200
    return NEW


def reset_after_a_login_link(console, carol):
    (browser := Client()).post(links.login_url(carol.user))
    page = browser.post("/settings/", NEW_TWICE | {"save": "password"}, follow=True)
    assert "Your earlier API tokens no longer work" in page.text
    return NEW


def reset_in_django_admin(console, carol):
    data = {"password1": NEW, "password2": NEW, "usable_password": "true"}
    console.post(f"/admin/core/user/{carol.user.pk}/password/", data)
    return NEW


@pytest.mark.parametrize(
    "path",
    [
        deactivate_and_activate,
        deactivate_and_activate_in_django_admin,
        activate_after_an_earlier_release_deactivated,
        reset_by_password_link,
        reset_after_a_login_link,
        reset_in_django_admin,
    ],
)
def test_all_earlier_access_ends_and_the_password_logs_in(working, console, carol, client, path):
    password = path(console, carol)

    assert working() == set()
    client.post("/login/", {"username": "carol", "password": password})
    media = re.search(r"/media/[^/]+/", client.get("/frame/").text)[0]
    assert [client.get(f"{media}a.png").status_code, console.get("/").status_code] == [200, 200]


@pytest.mark.parametrize("page", ["/settings/", "/admin/password_change/"])
def test_changing_a_known_password_ends_other_logins_and_links_into_the_account(working, carol, page):
    browser = logged_in(carol)
    browser.post(page, NEW_TWICE | {"old_password": OLD, "save": "password"})

    assert working() == {"token", "invitation", "link for another"}
    assert browser.get("/").status_code == 200
    assert User.objects.get(username="carol").check_password(NEW)


def test_a_first_password_keeps_the_token_that_adduser_printed(alice, client):
    client.post(links.login_url(alice.user))
    page = client.post("/settings/", NEW_TWICE | {"save": "password"}, follow=True)
    assert "tokens still work" in page.text
    alice.get("decks/")


def test_a_former_admin_loses_the_links_that_they_made_for_others(working, console, carol):
    edit_in_django_admin(console, carol, "is_active")
    assert working() == {"login", "token", "media", "login link", "password link"}


def test_saving_an_account_unchanged_ends_nothing(working, console, carol):
    edit_in_django_admin(console, carol, "is_active", "is_admin")
    console.post(f"/manage/people/{carol.user.pk}/active/", {"is_active": ""})
    assert len(working()) == 7


def test_no_login_link_is_made_for_a_deactivated_account(console, alice):
    console.post(f"/manage/people/{alice.user.pk}/active/")
    with pytest.raises(CommandError, match="alice is deactivated"):
        call_command("loginlink", "alice")


def test_reloading_shows_the_same_password_link_to_its_maker_until_it_is_used(console, alice, carol):
    page = console.post(f"/manage/people/{alice.user.pk}/reset/").url
    link = link_in(console.get(page))

    assert link_in(console.get(page)) == link
    assert urlsplit(link).path not in logged_in(carol).get(page).text
    assert Client().post(link, NEW_TWICE).status_code == 302
    assert "no longer works" in console.get(page).text
    assert Client().get(link).status_code == 404


@pytest.mark.parametrize("ticked", [["is_active"], ["is_admin"], []])
def test_the_only_active_admin_cannot_step_down_in_django_admin(console, admin, carol, ticked):
    console.post(f"/manage/people/{carol.user.pk}/active/")

    assert "admin is the only admin" in edit_in_django_admin(console, admin, *ticked).text
    assert console.get("/manage/people/").status_code == 200


def test_the_only_admin_cannot_delete_the_account_even_without_other_users(console):
    assert "only admin" in console.post("/settings/delete/", {"username": "admin", "password": OLD}).text
    assert console.get("/manage/people/").status_code == 200


def test_one_of_two_admins_can_step_down(console, admin, carol):
    edit_in_django_admin(console, admin, "is_active")
    assert console.get("/manage/people/").status_code == 403


def test_two_admins_cannot_remove_each_other_at_once(transactional_db):
    admins, start = [Learner(name, is_admin=True).user for name in ("one", "two")], Barrier(2)

    def is_refused(admin):
        start.wait()
        try:
            access.change_status(admin, is_active=False)
        except Conflict:
            return True
        finally:
            connection.close()
        return False

    with ThreadPoolExecutor(2) as pool:
        assert sorted(pool.map(is_refused, admins)) == [False, True]
    assert User.objects.filter(is_active=True).count() == 1

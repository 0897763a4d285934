import re

import pytest
from django.test import Client

from core.accounts import links
from core.accounts.services import create_user
from core.basics.errors import UserError
from core.models import ApiToken, Group, User

pytestmark = pytest.mark.django_db
PASSWORD = "correct horse staple"
SETUP = {"username": "first", "password1": PASSWORD, "password2": PASSWORD, "timezone": "Asia/Tokyo"}


def test_the_setup_link_makes_one_admin_and_no_link_makes_a_second(client):
    used, spare = links.setup_url(), links.setup_url()

    assert client.post(used, SETUP).url == "/"

    assert User.objects.values_list("is_admin", "timezone").get() == (True, "Asia/Tokyo")
    for url in (used, spare):
        assert Client().post(url, SETUP | {"username": "second"}).status_code == 404


@pytest.mark.parametrize(("name", "offered"), [("Asia/Tokyo", "Asia/Tokyo"), (None, "UTC"), ("local", "UTC")])
def test_the_setup_page_offers_the_machines_zone(client, settings, name, offered):
    settings.MACHINE_ZONE = name
    assert f'<option value="{offered}" selected' in client.get(links.setup_url()).text


def test_a_login_link_works_once_and_not_after_a_week(alice, clock):
    first, second, browser = links.login_url(alice.user), links.login_url(alice.user), Client()

    assert browser.post(first, follow=True).context["user"] == alice.user
    assert Client().get(first).status_code == 404
    clock.shift(links.LIFETIME)
    assert Client().get(second).status_code == 404


def test_opening_a_login_link_logs_nobody_in_and_leaves_it_usable(alice):
    link, chat_app, browser = links.login_url(alice.user), Client(), Client(enforce_csrf_checks=True)
    assert [chat_app.head(link).status_code, chat_app.get(link).status_code] == [200, 200]
    assert chat_app.get("/").status_code == 302

    assert "Log in as alice" in browser.get(link).text
    browser.post(link, {"csrfmiddlewaretoken": browser.cookies["srsweb_csrf"].value})
    assert browser.get("/").context["user"] == alice.user


def test_logging_in_ignores_the_case_of_the_name_and_logging_out_ends_it(client):
    create_user("carol", password=PASSWORD)

    assert client.post("/login/", {"username": "Carol", "password": PASSWORD}).url == "/"
    client.post("/logout/")

    assert client.get("/settings/").url == "/login/?next=/settings/"


def test_guessing_locks_the_name_however_it_is_spelled(client):
    create_user("carol", password=PASSWORD)
    for attempt in range(10):
        client.post("/login/", {"username": ["carol", "CAROL"][attempt % 2], "password": "guess"})

    assert client.post("/login/", {"username": "Carol", "password": PASSWORD}).status_code == 429


def test_changing_a_password_takes_the_old_one(client):
    user = create_user("carol", password=PASSWORD)
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    new = {"new_password1": "another long one", "new_password2": "another long one"}

    assert client.post("/settings/", new | {"save": "password", "old_password": "wrong"}).status_code == 200
    assert client.post("/settings/", new | {"save": "password", "old_password": PASSWORD}).status_code == 302

    assert User.objects.get().check_password("another long one")


def test_a_token_is_stored_hashed_and_stops_working_when_revoked(alice, client):
    client.post(links.login_url(alice.user))
    secret = re.search(r"srs_[\w-]+", client.post("/settings/", {"save": "token", "name": "script"}).text)[0]
    script = Client(headers={"Authorization": f"Bearer {secret}"})

    assert secret not in str(list(ApiToken.objects.values()))
    assert script.get("/api/v1/decks/").status_code == 200
    client.post(f"/settings/tokens/{ApiToken.objects.get(name='script').pk}/revoke/")
    assert script.get("/api/v1/decks/").status_code == 401


def test_an_inactive_users_token_is_refused(alice):
    User.objects.update(is_active=False)
    alice.get("decks/", status=401)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("ALICE", {}, "taken"),
        ("a b", {}, "valid username"),
        ("carol", {"zone": "Mars/Olympus"}, "not a time zone"),
        ("carol", {"rollover_hour": 24}, "0 to 23"),
    ],
)
def test_a_bad_user_is_refused_with_the_cause(alice, name, options, cause):
    with pytest.raises(UserError, match=cause):
        create_user(name, password=None, **options)


def test_an_admin_puts_a_user_into_a_group_as_its_manager(admin, alice, client):
    client.post(links.login_url(admin.user))
    members = {"TOTAL_FORMS": 1, "INITIAL_FORMS": 0, "0-user": alice.user.pk, "0-role": "manager"}

    client.post(
        "/admin/core/group/add/", {"name": "7b"} | {f"memberships-{k}": v for k, v in members.items()}
    )

    assert Group.objects.get().memberships.values_list("user", "role").get() == (alice.user.pk, "manager")
    for page in ("", "add/", f"{alice.user.pk}/change/", f"{alice.user.pk}/password/"):
        assert client.get(f"/admin/core/user/{page}").status_code == 200

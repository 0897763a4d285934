"""Usernames ignore case for all letters, on every database."""

import json

import pytest
from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.core.management import CommandError, call_command
from django.test import Client

from core.accounts import joining, links
from core.accounts.services import create_user
from core.models import Group, User
from tests.support.migrations import migration_named

pytestmark = pytest.mark.django_db
PASSWORD = "a long enough phrase"
SPELLINGS = [
    ("Çağla", "çağla"),
    ("ipek", "İpek"),
    ("Işık", "IŞIK"),
    ("Σοφίας", "ΣΟΦΊΑΣ"),
    ("Zoë", "ZOE\u0308"),
]


def log_in(name, password=PASSWORD):
    return Client().post("/login/", {"username": name, "password": password}, follow=True)


@pytest.mark.parametrize(("name", "typed"), SPELLINGS)
def test_another_case_logs_in_and_cannot_be_taken_by_someone_else(name, typed, client):
    user = create_user(name, password=PASSWORD)
    joining.set_sign_up(is_open=True)
    form = {"username": typed, "password1": PASSWORD, "password2": PASSWORD, "timezone": "UTC"}

    assert log_in(typed).context["user"] == user
    assert "That username is taken." in client.post("/join/", form).text
    with pytest.raises(CommandError, match="taken"):
        call_command("adduser", typed)
    assert User.objects.count() == 1


@pytest.mark.parametrize(("name", "typed"), SPELLINGS)
def test_guesses_count_together_in_every_case(name, typed):
    create_user(name, password=PASSWORD)
    for guessed in [name, typed] * 5:
        log_in(guessed, "guess")
    assert log_in(name).status_code == 429


def test_commands_and_the_admins_pages_find_another_case(admin, client, capsys):
    user, group = create_user("Çağla", password=None), Group.objects.create(name="Class")
    call_command("loginlink", "çağla", "--json")
    assert "Log in as Çağla" in client.get(json.loads(capsys.readouterr().out)["login_url"]).text

    client.post(links.login_url(admin.user))
    client.post(f"/manage/groups/{group.pk}/", {"names": "ÇAĞLA", "role": "learner"})
    assert group.memberships.get().user == user
    assert list(client.get("/manage/people/?q=çAĞ").context["page"]) == [user]


def test_django_admin_adds_and_renames_by_the_same_rule(admin, client, settings):
    settings.MACHINE_ZONE = "Europe/Istanbul"
    client.post(links.login_url(admin.user))
    form = {"password1": PASSWORD, "password2": PASSWORD, "usable_password": "true"}
    form |= {"memberships-TOTAL_FORMS": 0, "memberships-INITIAL_FORMS": 0}
    for name in ("Çağla", "çağla", "ADMIN", "", "Ömer"):
        client.post("/admin/core/user/add/", form | {"username": name})
    assert User.objects.filter(timezone="Europe/Istanbul").count() == 2

    omer = log_in("ömer").context["user"]
    page, form = f"/admin/core/user/{omer.pk}/change/", form | {"timezone": "UTC", "rollover_hour": 4}
    assert "taken" in client.post(page, form | {"username": "çağla", "is_active": "on"}).text
    client.post(page, form | {"username": "Ümit", "is_active": "on"})
    assert [log_in(name).context["user"] == omer for name in ("ümit", "ömer")] == [True, False]


def test_two_accounts_of_an_earlier_release_that_differ_in_case_both_keep_working():
    first, second = (
        User.objects.create(username=name, password=make_password(PASSWORD)) for name in ("Çağla", "çağla")
    )
    migration_named("core", "fill_folded_usernames").fill_folded_usernames(apps, None)

    assert [log_in(name).context["user"] for name in ("Çağla", "çağla", "ÇAĞLA")] == [first, second, first]
    second.full_clean()

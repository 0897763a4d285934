import re
from datetime import timedelta

import pytest
from django.test import Client

from core.accounts import links
from core.jobs.descriptions import TITLES
from core.jobs.queueing import create_job
from core.models import Group, Invitation, Job, SignUp, User
from core.writes.failures import DISK_FULL
from tests.support.learner import Learner

PASSWORD = "a long enough phrase"


@pytest.fixture
def console(admin, client):
    client.post(links.login_url(admin.user))
    return client


def link_in(response):
    return re.search(r'class="secret">([^<]+)', response.text)[1]


def send_sign_up(url, name, address="127.0.0.1"):
    form = {"username": name, "password1": PASSWORD, "password2": PASSWORD, "timezone": "UTC"}
    return Client(REMOTE_ADDR=address).post(url, form)


def sign_up(url, name, address="127.0.0.1"):
    send_sign_up(url, name, address)
    return User.objects.filter(username=name).first()


def invite(console, **data):
    return link_in(console.post("/manage/people/", {"save": "invitation", "places": 1} | data, follow=True))


def test_an_invitation_admits_as_many_as_it_has_places_to_its_group(console):
    group = Group.objects.create(name="Class")
    link = invite(console, places=2, group=group.pk)
    assert sign_up(link, "ADMIN") is None
    first, second, third = (sign_up(link, name) for name in ("one", "two", "three"))

    assert {(each.user, each.role) for each in group.memberships.all()} == {
        (first, "learner"),
        (second, "learner"),
    }
    assert (third, first.is_admin, Client().get(link).status_code) == (None, False, 404)


def test_an_invitation_can_be_withdrawn_and_expires(console, clock):
    withdrawn, old = invite(console), invite(console)
    console.post(f"/manage/invitations/{Invitation.objects.earliest('pk').pk}/withdraw/")
    assert (sign_up(withdrawn, "one"), Client().get(old).status_code) == (None, 200)
    clock.shift(timedelta(days=8))
    assert sign_up(old, "two") is None


def test_sign_up_is_closed_until_an_admin_opens_it(console):
    assert sign_up("/join/", "one") is None
    console.post("/manage/people/", {"save": "sign-up", "is_open": ""})
    assert "/join/" in Client().get("/login/").text
    assert sign_up("/join/", "two")
    console.post("/manage/people/", {"save": "sign-up"})
    assert sign_up("/join/", "three") is None


@pytest.mark.parametrize(
    ("address", "other"), [("192.0.2.1", "192.0.2.2"), ("2001:db8::{}", "2001:db8:1::1")]
)
def test_open_sign_up_admits_ten_an_hour_from_one_address_and_invitations_are_not_counted(
    console, clock, address, other
):
    console.post("/manage/people/", {"save": "sign-up", "is_open": ""})
    assert "10 people can do so from the same internet address" in console.get("/manage/people/").text
    replies = [send_sign_up("/join/", f"user{number}", address.format(number)) for number in range(11)]

    assert [reply.status_code for reply in replies] == [302] * 10 + [429]
    assert "10 new accounts an hour" in replies[-1].text
    assert not User.objects.filter(username="user10").exists()
    assert sign_up("/join/", "elsewhere", other)
    assert sign_up(invite(console), "invited", address.format(1))
    clock.shift(timedelta(hours=1))
    assert sign_up("/join/", "later", address.format(1))


def test_open_sign_up_admits_a_hundred_an_hour_in_all(console):
    console.post("/manage/people/", {"save": "sign-up", "is_open": ""})
    SignUp.objects.bulk_create(SignUp(address=f"192.0.2.{number}") for number in range(99))
    assert [bool(sign_up("/join/", name)) for name in ("one", "two")] == [True, False]


def test_a_password_link_survives_a_visit_and_works_once(console, alice):
    page = f"/manage/people/{alice.user.pk}/reset/"
    earlier, link = (link_in(console.post(page, follow=True)) for _ in range(2))
    assert [Client().get(url).status_code for url in (earlier, link, link)] == [404, 200, 200]
    browser, data = Client(), {"new_password1": PASSWORD, "new_password2": PASSWORD}
    assert [browser.post(link, data).status_code for _ in range(2)] == [302, 404]
    assert browser.get("/").status_code == 200
    assert User.objects.get(username="alice").check_password(PASSWORD)


def test_a_deactivated_learner_is_shut_out_and_loses_nothing(console, alice, admin):
    browser, card = Client(), alice.new_card()
    browser.post(links.login_url(alice.user))
    for user in (alice.user, admin.user):
        console.post(f"/manage/people/{user.pk}/active/")
    alice.get("decks/", status=401)
    assert (browser.get("/").status_code, console.get("/").status_code) == (302, 200)
    console.post(f"/manage/people/{alice.user.pk}/active/", {"is_active": ""})
    assert Learner("alice").search("") == [card]


def test_members_are_added_by_name_and_removed(console, alice, bob):
    page = console.post("/manage/people/", {"save": "group", "name": "Class"}).url
    assert "Nobody is called carol" in console.post(page, {"names": "alice carol", "role": "learner"}).text
    console.post(page, {"names": "Alice, bob", "role": "learner"})
    console.post(page, {"names": "bob", "role": "manager"})
    console.post(page, {"remove": alice.user.pk})
    assert list(Group.objects.get().memberships.values_list("user__username", "role")) == [("bob", "manager")]


def test_a_failed_job_is_listed_and_can_be_retried_unless_it_is_an_import(console, alice):
    jobs = [create_job(alice.user, kind) for kind in ("optimize", "import")]
    Job.objects.update(status="failed", error=DISK_FULL, attempt=1)
    assert console.get("/manage/jobs/?status=failed").text.count(DISK_FULL) == 2
    for job in jobs:
        console.post(f"/manage/jobs/{job.pk}/retry/")
    assert alice.finish_jobs() == ["optimize"]


def test_an_admin_sees_the_kind_of_a_jobs_error_and_never_the_learners_text(console, alice, tmp_path):
    (log := tmp_path / "diary.csv").write_text("card_id,review_time,review_rating\n1,confidential,3\n")
    assert "confidential" in alice.try_import(log).error
    Job.objects.filter(pk=create_job(alice.user, "export").pk).update(status="failed", error="“confidential”")

    page = console.get("/manage/jobs/").text

    assert ("confidential" in page, "diary" in page) == (False, False)
    assert "Importing a file" in page
    assert "The file or its options could not be used." in page


def test_every_kind_of_job_has_a_title_for_admins(settings):
    assert TITLES.keys() == settings.JOB_KINDS.keys()

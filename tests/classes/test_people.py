import re
from datetime import timedelta

import pytest
from django.contrib.auth import authenticate
from django.test import RequestFactory

from classes.models import ClassAccount
from classes.people import codes
from classes.people.names import names_in
from classes.tasks import update_classes
from core.accounts.access import change_status
from core.accounts.groups import add_member
from core.accounts.services import change_settings
from core.basics.errors import InvalidInput
from core.models import Group, Membership, User
from scheduling.retention.changing import change_retention
from tests.classes.test_corrections import submit
from tests.security.visiting import browser_of
from tests.support.files import ANKI
from tests.support.learner import Learner
from tests.support.school import School, edit, notes_of

PASSWORD = "correct horse battery"
NEW_ACCOUNT = {
    "name": "Zoë",
    "username": "zoe",
    "password1": PASSWORD,
    "password2": PASSWORD,
    "timezone": "UTC",
}


def printed_logins(school):
    sheet = browser_of(school.teacher).get(f"{school.url}logins/").text
    return dict(re.findall(r"Username: <code>(.*?)</code>.*?Password: <code>(.*?)</code>", sheet))


def can_log_in(username, password):
    return authenticate(RequestFactory().post("/"), username=username, password=password) is not None


def paste(school, names):
    return submit(school.teacher, f"{school.url}pupils/", "Make the accounts", names=names)


def test_only_those_whom_an_admin_allows_make_classes(admin, bob):
    bob.post("groups/", {"name": "7b"}, status=403)
    assert browser_of(bob).post("/classes/", {"name": "7b"}).status_code == 403

    submit(admin, "/manage/people/", "Let bob make classes")
    submit(bob, "/classes/", "Make the class", name="7b")

    assert list(Membership.objects.values_list("user__username", "group__name", "role")) == [
        ("bob", "7b", "teacher")
    ]
    assert "already has a class" in submit(bob, "/classes/", "Make the class", name=" 7b ").text
    assert browser_of(bob).get("/manage/").status_code == 403


def test_a_manager_hands_out_decks_but_lets_nobody_in(admin, alice, bob):
    group = admin.post("groups/", {"name": "Team"}, status=201)["id"]
    for member in ({"username": "bob", "manager": True}, {"username": "ALICE"}):
        admin.post(f"groups/{group}/members/", member, status=201)
    bob.note()

    bob.post("shares/", {"deck": bob.deck(), "group": group}, status=201)
    bob.finish_jobs()

    assert alice.cards.count() == 1
    assert [
        (each["username"], each["role"]) for each in admin.get(f"groups/{group}/members/")["results"]
    ] == [
        ("bob", "manager"),
        ("alice", "learner"),
    ]
    assert browser_of(bob).post(f"/classes/{group}/pupils/", {"save": "code"}).status_code == 403
    alice.post("shares/", {"deck": alice.deck(), "group": group}, status=404)


@pytest.mark.parametrize(
    "typed", [str, str.lower, lambda code: f" {code.replace('-', ' ')} ", lambda code: code.replace("-", "–")]
)
def test_a_pupil_joins_with_the_code_as_they_type_it(school, guid, typed):
    school.hand_out()
    code = codes.make_code(school.group, school.teacher.user)

    link = browser_of(None).get("/class/", {"code": typed(str(code))}).url
    today = submit(None, link, "Join the class", **NEW_ACCOUNT)

    assert "on their way" in today.text
    assert list(notes_of(Learner("zoe"))) == [guid]
    assert [(each["username"], each["name"]) for each in school.report()["learners"]] == [("zoe", "Zoë")]


@pytest.mark.parametrize("ending", ["replaced", "ended", "expired", "teacher removed", "teacher deactivated"])
def test_a_code_stops_working(school, teacher, clock, ending):
    link = f"/class/{codes.make_code(school.group, teacher.user)}/"
    assert browser_of(None).get(link).status_code == 200

    {
        "replaced": lambda: submit(teacher, f"{school.url}pupils/", "Make a new code"),
        "ended": lambda: submit(teacher, f"{school.url}pupils/", "End this code"),
        "expired": lambda: clock.shift(codes.LIFETIME),
        "teacher removed": lambda: school.remove(teacher),
        "teacher deactivated": lambda: change_status(teacher.user, is_active=False),
    }[ending]()

    assert browser_of(None).post(link, NEW_ACCOUNT).status_code == 404
    assert User.objects.count() == 1


@pytest.mark.parametrize(
    "text",
    [
        "Zoë Müller\nLi, Wei",
        "\ufeffZoë\tMüller\r\n\r\n  Li,\u00a0Wei \r\n",
        "1. Zoe\u0308 Mu\u0308ller\n2) Li, Wei",
        "1\tZoë\tMüller\t\n2\tLi, Wei",
        "• Zoë Müller,\r- Li, Wei;",
    ],
)
def test_a_list_gives_the_same_names_however_it_is_pasted(text):
    assert names_in(text) == ["Zoë Müller", "Li, Wei"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (" \n", "at least one"),
        ("Ann, Ben, Cem", "its own line"),
        ("a\n" * 201, "200 names"),
        ("a" * 151, "too long"),
    ],
)
def test_a_list_that_cannot_be_read_names_the_cause(text, cause):
    with pytest.raises(InvalidInput, match=cause):
        names_in(text)


def test_a_pasted_list_gives_working_logins_for_a_week(school, guid, clock):
    school.hand_out()
    Learner("alex")

    paste(school, "Zoë Müller\nAlex\nAlex\n山田 花子\n???")

    logins = printed_logins(school)
    assert logins.keys() == {"zoe.muller", "alex2", "alex3", "山田.花子", "pupil"}
    assert len(set(logins.values())) == 5
    assert all(can_log_in(*login) and notes_of(Learner(login[0])) for login in logins.items())
    assert "already had 2" in paste(school, "alex\nZoë Müller\nNew").text
    assert printed_logins(school).keys() - logins.keys() == {"new"}
    submit(
        Learner("new"),
        "/settings/",
        "Save password",
        old_password=printed_logins(school)["new"],
        new_password1=PASSWORD,
        new_password2=PASSWORD,
    )
    assert printed_logins(school) == logins
    clock.shift(timedelta(days=7))
    update_classes()
    assert (printed_logins(school), set(ClassAccount.objects.values_list("password_seed", flat=True))) == (
        {},
        {""},
    )


def test_a_teacher_resets_the_password_of_an_account_made_for_the_class(school, guid):
    school.hand_out()
    paste(school, "Ann")
    ann, old = Learner("ann"), printed_logins(school)["ann"]
    edit(ann, guid, Back="An edit is not a card of her own.")
    ann.post("decks/sample/", status=201)
    (browser := browser_of(ann)).get("/")

    submit(school.teacher, f"{school.url}pupils/{ann.user.pk}/", "Make a new password")

    assert (can_log_in("ann", old), can_log_in("ann", printed_logins(school)["ann"])) == (False, True)
    assert browser.get("/").status_code == 302
    ann.get("decks/", status=401)


@pytest.mark.parametrize(
    "reason",
    [
        "existed",
        "other class",
        "admin",
        "makes classes",
        "teacher",
        "manager",
        "own note",
        "deleted note",
        "import",
        "log",
    ],
)
def test_a_teacher_cannot_reset_other_accounts(school, guid, reason, tmp_path):
    school.hand_out()
    if reason == "existed":
        link = f"/class/{codes.make_code(school.group, school.teacher.user)}/"
        submit(Learner("ann"), link, "Join the class", name="Ann")
    else:
        paste(School("other") if reason == "other class" else school, "Ann")
    ann = school.admit(Learner("ann"))
    (log := tmp_path / "log.csv").write_text("card_id,review_time,review_rating\n1,1700000000000,3\n")
    {
        "admin": lambda: change_status(ann.user, is_admin=True),
        "makes classes": lambda: change_settings(ann.user, may_make_classes=True),
        "teacher": lambda: add_member(Group.objects.create(name="Hers"), ann.user, "teacher"),
        "manager": lambda: add_member(Group.objects.create(name="Hers"), ann.user, "manager"),
        "own note": lambda: ann.note(Front="diary"),
        "deleted note": lambda: ann.delete(f"notes/{ann.note(Front='diary')['id']}/"),
        "import": lambda: ann.import_file(ANKI / "current.apkg"),
        "log": lambda: ann.import_file(log),
    }.get(reason, lambda: None)()
    before, url = User.objects.get(username="ann").password, f"{school.url}pupils/{ann.user.pk}/"

    reply = browser_of(school.teacher).post(f"{url}reset/", follow=True)

    assert "An admin can reset" in reply.text
    assert "Make a new password" not in reply.text
    assert (User.objects.get(username="ann").password, printed_logins(school)) == (before, {})


def test_a_pupil_cannot_leave_a_target_that_an_admin_set(school, pupil, admin):
    change_retention(admin.user, school.group, {"value": 0.95, "locked": True}, now_ms=0)

    browser_of(pupil).post(f"{school.url}leave/")

    assert school.group.memberships.filter(user=pupil.user).exists()
    assert (
        browser_of(school.teacher)
        .post(f"{school.url}pupils/", {"save": "delete", "is_sure": "on"})
        .status_code
        == 403
    )


def test_a_teacher_who_was_removed_sees_and_sends_nothing(school, teacher, pupil):
    school.remove(teacher)

    teacher.get(f"shares/{school.share}/report/", status=404)
    assert browser_of(teacher).get(school.url).status_code == 404
    assert not school.admit("late").cards.exists()

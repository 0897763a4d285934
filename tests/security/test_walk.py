"""Requests every route with every HTTP method as each kind of visitor, and checks who gets access."""

import json
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from core.accounts.groups import remove_member
from core.models import Group
from tests.security.belongings import PRIVATE, create_group
from tests.security.routes import ROUTES, Access, routes_for, routes_of_site, url_of
from tests.security.visiting import attempt, browser_of
from tests.support.learner import Learner
from tests.support.school import School

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
# The body is valid, because some routes validate it before they look up the id.
BODY = json.dumps({"rating": 3, "key": str(uuid4()), "version": 0})
REACHED, LOG_IN, FORBIDDEN, NOT_FOUND = "reached", "log in", "forbidden", "not found"
REFUSALS = {401: LOG_IN, 403: FORBIDDEN, 404: NOT_FOUND}


def outcome(response):
    assert response.status_code < 500
    target = response.get("Location", "")
    if target.startswith(("/login/?next=", "/admin/login/?next=")):
        return LOG_IN
    return REFUSALS.get(response.status_code, REACHED)


def outcomes(client, url, *, may_read=False):
    # `POST /` belongs to AnkiConnect, which has a test of its own.
    methods = [method for method in METHODS if (method, urlsplit(url).path) != ("POST", "/")]
    replies = [attempt(client, method, url, BODY, "application/json") for method in methods]
    assert may_read or not any(PRIVATE.encode() in reply.getvalue() for reply in replies), url
    return {outcome(reply) for reply in replies if reply.status_code != 405}


def unexpected_outcomes(visitor, ids, expected, query="", **options):
    """Return the routes whose outcomes for this visitor are not those `expected` for their access level."""
    client = browser_of(visitor)
    found = {
        route: outcomes(client, url_of(route, ids) + query, **options) for route in routes_for(*expected)
    }
    as_sets = {access: each if isinstance(each, set) else {each} for access, each in expected.items()}
    return {route: seen for route, seen in found.items() if seen != as_sets[ROUTES[route]]}


def test_the_table_knows_every_route():
    assert set(routes_of_site()) == set(ROUTES), "Say in tests/security/routes.py who may reach it."


def test_no_route_with_an_id_is_listed_as_open_or_personal():
    harmless = routes_for(Access.OPEN, Access.PERSONAL)
    with_id = [route for route in harmless if "{" in route.replace("{chart}", "").replace("{page}", "")]
    assert with_id == ["api/v1/{unknown}"]


def test_an_anonymous_visitor_reaches_only_the_open_routes(ids):
    expected = dict.fromkeys(set(Access) - {Access.DEVICES, Access.PROGRAMS}, LOG_IN) | {
        Access.OPEN: REACHED,
        Access.SECRET: NOT_FOUND,
    }
    assert unexpected_outcomes(None, ids, expected) == {}


def test_a_cookie_opens_no_route_of_ankis_apps(alice):
    header = {"anki-sync": json.dumps({"v": 11})}
    for route in routes_for(Access.DEVICES):
        url = url_of(route, {"call": "begin" if "msync/" in route else "meta"})
        assert browser_of(alice).post(url, headers=header).status_code == 403


def test_a_cookie_opens_no_route_of_ankiconnect(alice):
    for route in ("", *routes_for(Access.PROGRAMS)):
        reply = browser_of(alice).post(
            url_of(route, {"key": "wrong"}), {"action": "deckNames"}, "application/json"
        )
        assert (reply.json(), reply.cookies) == (
            {"result": None, "error": "valid api key must be provided"},
            {},
        )
        assert "Access-Control-Allow-Credentials" not in reply


IN_A_CLASS = (Access.TEACHERS, Access.ADMITTING, Access.SHARER, Access.PUPILS)
LEARNER = {
    Access.OPEN: REACHED,
    Access.SECRET: NOT_FOUND,
    Access.PERSONAL: REACHED,
    Access.OWNER: NOT_FOUND,
    Access.MANAGERS: FORBIDDEN,
    Access.ADMINS: FORBIDDEN,
    Access.CLASS_MAKERS: {REACHED, FORBIDDEN},
    Access.DJANGO_ADMIN: LOG_IN,
} | dict.fromkeys(IN_A_CLASS, NOT_FOUND)


def test_a_learner_reaches_no_other_learners_objects_and_no_admin_routes(ids, bob):
    assert unexpected_outcomes(bob, ids, LEARNER) == {}


def test_a_manager_reaches_the_group_but_not_a_members_objects(ids, manager):
    expected = LEARNER | {Access.MANAGERS: REACHED, Access.TEACHERS: REACHED, Access.ADMITTING: FORBIDDEN}
    assert unexpected_outcomes(manager, ids, expected, f"?group={ids['group']}") == {}


def test_an_admin_reaches_the_admin_routes_but_not_a_learners_objects(ids, admin):
    expected = {Access.OWNER: NOT_FOUND, Access.MANAGERS: REACHED, Access.ADMINS: REACHED}
    expected |= dict.fromkeys(IN_A_CLASS, REACHED) | {Access.SHARER: NOT_FOUND, Access.PUPILS: NOT_FOUND}
    assert unexpected_outcomes(admin, ids, expected) == {}


def test_a_learner_reaches_their_own_objects(ids, alice):
    """This shows that the ids are valid.

    With a wrong id, the other tests would get 404 without any access check.
    """
    assert unexpected_outcomes(alice, ids, {Access.OWNER: REACHED}, may_read=True) == {}


def test_a_teacher_reaches_the_class_but_is_no_manager(ids, teacher):
    expected = LEARNER | dict.fromkeys(IN_A_CLASS, REACHED) | {Access.PUPILS: NOT_FOUND}
    assert unexpected_outcomes(teacher, ids, expected, f"?group={ids['group']}") == {}


def test_the_teacher_of_another_class_reaches_nothing_of_this_one(ids, alice):
    (other := School("another")).admit(alice)
    expected = {
        access: LEARNER[access] for access in (Access.OWNER, Access.MANAGERS, Access.ADMINS, *IN_A_CLASS)
    }

    assert unexpected_outcomes(other.teacher, ids, expected) == {}


def test_a_pupil_reaches_none_of_the_teachers_routes(ids, alice):
    expected = {access: LEARNER[access] for access in (Access.ADMINS, *IN_A_CLASS)} | {Access.PUPILS: REACHED}
    assert unexpected_outcomes(alice, ids, expected) == {}


def test_a_former_pupil_and_their_teacher_no_longer_reach_each_other(ids, alice, teacher):
    remove_member(Group.objects.get(pk=ids["group"]), alice.user)

    assert unexpected_outcomes(alice, ids, dict.fromkeys(IN_A_CLASS, NOT_FOUND)) == {}
    browser = browser_of(teacher)
    for route in routes_for(Access.TEACHERS, Access.ADMITTING, Access.SHARER):
        url = url_of(route, ids)
        assert outcomes(browser, url) == {NOT_FOUND if "{pupil}" in route else REACHED}
        assert "alice" not in browser.get(url).text, route


@pytest.fixture
def other_manager(ids, admin, bob):
    create_group("His class", admin, bob, other := Learner("other"))
    return browser_of(other)


def test_a_manager_reaches_no_other_group(ids, other_manager):
    for route in set(routes_for(Access.MANAGERS)) - {"api/v1/admin/retention-changes/"}:
        url = f"{url_of(route, ids)}?group={ids['group']}"
        assert outcomes(other_manager, url) in ({FORBIDDEN}, {NOT_FOUND}), route
    changes = other_manager.get("/api/v1/admin/retention-changes/").json()["results"]
    assert [change["group"] == ids["group"] for change in changes] == [False]


def test_a_manager_sees_only_their_own_learners(other_manager):
    page = other_manager.get("/manage/").text
    assert [name for name in ("bob", "His class", "alice", "Her class") if name in page] == [
        "bob",
        "His class",
    ]


def test_a_manager_sets_nothing_for_the_site_or_for_one_learner(ids, manager):
    for route in ("/manage/retention/", "/manage/retention/effect/"):
        for query in ("", f"?learner={ids['learner']}"):
            assert outcomes(browser_of(manager), route + query) == {FORBIDDEN}

"""Replaces each value of a valid request, in turn, with values that databases or number types cannot hold."""

import json
from urllib.parse import quote, urlencode

import pytest

from tests.security.belongings import make_class_card
from tests.security.crashes import Crashes
from tests.security.forms import Forms
from tests.security.routes import ROUTES, url_of
from tests.security.valid_requests import valid_bodies
from tests.security.visiting import browser_of

TOO_LONG_FOR_INT = "9" * 5000
TEXTS = ["a\0", "", "²", "".join(map(chr, range(0x4E00, 0x4E00 + 3000)))]
NUMBERS = ["-1", str(2**31), str(2**63), TOO_LONG_FOR_INT, "nan", "1e308"]
DATES = ["0001-01-01", "9999-12-31"]
INSTANTS = ["0001-01-01T00:00:00+23:00", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59-23:00"]
FORM = "application/x-www-form-urlencoded"


def odd_values_like(value):
    wrong_types = [None, [[]], {"\ud800": 1}]
    if isinstance(value, int | float) and not isinstance(value, bool):
        return [*wrong_types, -1, 0, 2**31, 2**63, -(10**400), 1e308, 5e-324, float("nan"), "nan", "inf"]
    if isinstance(value, str) and value.startswith("2026-"):
        return [*wrong_types, *DATES, *INSTANTS]
    if isinstance(value, str):
        return [*wrong_types, *TEXTS, "\ud800", TOO_LONG_FOR_INT, 2**63]
    return [*wrong_types, "a", [], {}]


def variants(value):
    yield from odd_values_like(value)
    if isinstance(value, dict):
        yield from (value | {key: odd} for key in value for odd in variants(value[key]))
    elif isinstance(value, list) and value:
        yield from ([odd, *value[1:]] for odd in variants(value[0]))


@pytest.fixture
def crashes(admin_ids, admin):
    found = Crashes(browser_of(admin))
    yield found
    assert not found, str(found)


def test_in_json_bodies(admin, admin_ids, crashes):
    make_class_card(admin, admin_ids["cards"])
    for method, route, body in valid_bodies(admin_ids):
        url = url_of(f"api/v1/{route}", admin_ids)
        assert crashes.send(method, url, json.dumps(body)) in (200, 201, 204), route
        for variant in variants(body):
            crashes.send(method, url, json.dumps(variant))


def test_in_place_of_a_json_body(crashes):
    for body in ("[" * 100_000, "[" * 900 + "]" * 900, TOO_LONG_FOR_INT, b"\xff"):
        assert crashes.send("POST", "/api/v1/decks/", body) == 400, str(crashes)
    for charset in ("unknown", "hex", "utf-7", "unicode_escape"):
        for kind, body in ((FORM, "mode=%2B2AA-"), ("application/json", '{"mode": "+2AA-"}')):
            crashes.send("POST", "/api/v1/decks/", body, f"{kind}; charset={charset}")


def test_in_addresses(admin_ids, crashes):
    for route in (route for route in ROUTES if "{" in route):
        for odd in ("a\0", str(2**63), TOO_LONG_FOR_INT):
            for method in ("GET", "POST", "DELETE"):
                crashes.send(method, url_of(route, dict.fromkeys(admin_ids, quote(odd))))


QUERIES = {
    "/study/": "deck practice",
    "/fading/": "deck",
    "/practice/": "q",
    "/export/": "deck",
    "/changes/": "page",
    "/dashboard/cards/": "deck tag days",
    "/dashboard/model/reschedule/": "job",
    "/manage/": "group q page",
    "/manage/retention/": "group learner page",
    "/manage/retention/effect/?minimum=80&maximum=95": "minimum maximum",
    "/manage/people/": "q page",
    "/manage/jobs/": "status page",
    "/login/": "next",
    "/admin/core/user/": "q p o is_admin__exact id",
    "/api/v1/cards/": "q order page page_size",
    "/api/v1/reviews/": "card",
    "/api/v1/tags/": "containing parent",
    "/api/v1/study/next/": "deck practice limit have",
    "/api/v1/fading/": "deck more",
    "/api/v1/stats/retention/": "deck tag days",
    "/api/v1/schema/": "lang format",
}


def test_in_queries(crashes):
    for url, names in QUERIES.items():
        for name in names.split():
            for odd in (*TEXTS, *NUMBERS):
                crashes.send("GET", f"{url}{'&' if '?' in url else '?'}{urlencode({name: odd})}")


PAGES_WITH_FORMS = [
    *("", "decks/{pk}/", "practice/", "plans/", "import/", "import/{upload}/", "export/", "settings/"),
    *("dashboard/model/", "manage/retention/", "manage/retention/?group={group}", "manage/people/"),
    *("manage/groups/{group}/", "manage/models/", "manage/reading/", "login/"),
]
BY_INPUT_TYPE = {"number": NUMBERS, "date": DATES, "text": [*TEXTS, TOO_LONG_FOR_INT], "checkbox": []}


def test_in_forms(admin_ids, crashes):
    for url in (url_of(page, admin_ids) for page in PAGES_WITH_FORMS):
        forms, tried = Forms(url, crashes.client.get(url).text), set()
        assert any(form.values for form in forms.found), url
        for method, action, values in forms.found:
            for name in values.keys() - tried:
                for odd in BY_INPUT_TYPE.get(forms.input_types.get(name), ["a\0", TOO_LONG_FOR_INT]):
                    sent = urlencode(values | {name: odd})
                    if method == "GET":
                        crashes.send(method, f"{action}?{sent}")
                    else:
                        crashes.send(method, action, sent, FORM)
            tried |= values.keys()
    # This form is posted directly, because the page shows it only after a forecast has run.
    for odd in NUMBERS:
        crashes.send("POST", "/settings/retention/choose/", urlencode({"value": odd}), FORM)


def test_a_refusal_names_the_field(alice):
    body = json.dumps({"deck": 1, "fields": {"\ud800": "a"}})
    assert list(alice.client.generic("POST", "/api/v1/notes/", body, "application/json").json()) == ["fields"]
    assert list(alice.get("cards/", order="a\0", status=400)) == ["order"]
    page = browser_of(alice).post("/decks/new/", {"name": "a\0"})
    assert (page.status_code, list(page.json())) == (400, ["name"])

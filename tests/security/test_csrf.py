import pytest

from tests.security.routes import ROUTES, Access, reaches_ankiconnect, routes_for, url_of
from tests.security.visiting import attempt, browser_of

TOKEN = "t" * 32


@pytest.fixture
def browser(admin, settings):
    client = browser_of(admin, enforce_csrf_checks=True)
    client.cookies[settings.CSRF_COOKIE_NAME] = TOKEN
    return client


def is_refused_as_forged(response):
    page = [template.name for template in response.templates][:1]
    return response.status_code == 403 and (page == ["403_csrf.html"] or "CSRF Failed" in response.text)


def test_every_route_refuses_a_write_without_a_csrf_token(admin_ids, browser):
    accepted = [
        (method, route)
        for route in ROUTES.keys() - routes_for(Access.DEVICES)
        for method in ("POST", "PUT", "PATCH", "DELETE")
        if not reaches_ankiconnect(method, route)
        and not is_refused_as_forged(attempt(browser, method, url_of(route, admin_ids)))
    ]
    assert accepted == []


@pytest.mark.parametrize("url", ["/api/v1/decks/sample/", "/decks/sample/"])
def test_the_token_counts_only_if_it_is_right_and_comes_from_this_site(browser, url):
    def post(token, origin):
        return attempt(browser, "POST", url, headers={"X-CSRFToken": token, "Origin": origin})

    assert post(TOKEN, "http://testserver").status_code in (201, 302)
    assert is_refused_as_forged(post("w" * 32, "http://testserver"))
    # Requests from the sandboxed card frame have the origin "null".
    assert is_refused_as_forged(post(TOKEN, "null"))


def test_a_get_request_changes_nothing(admin_ids, browser, django_assert_max_num_queries):
    """A GET needs no CSRF token, so the only write that it may cause is to queue a forecast job."""
    for route in set(ROUTES) - set(routes_for(Access.SECRET)):
        with django_assert_max_num_queries(1000) as queries:
            attempt(browser, "GET", url_of(route, admin_ids))
        writes = [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
        assert [sql for sql in writes if "'forecast'" not in sql] == [], route

from datetime import timedelta
from itertools import cycle, islice

import pytest

from core.accounts.services import create_user

PASSWORD = "a long enough one"
LOGIN_URLS = ("/login/", "/admin/login/")
LOGGED_IN, LOCKED = 302, 429


@pytest.fixture
def log_in(db, clock, client):
    for name in ("erin", "dave"):
        create_user(name, password=PASSWORD, is_admin=True)

    def post(login_url="/login/", name="erin", password=PASSWORD, **options):
        client.cookies.clear()
        return client.post(login_url, {"username": name, "password": password}, **options).status_code

    return post


@pytest.mark.parametrize("login_urls", [LOGIN_URLS[1:], LOGIN_URLS], ids=["admin", "both"])
def test_ten_guesses_at_either_login_page_lock_both(log_in, login_urls):
    for login_url in islice(cycle(login_urls), 10):
        log_in(login_url, password="guess")
    assert [log_in(login_url) for login_url in LOGIN_URLS] == [LOCKED, LOCKED]


def test_neither_a_forged_address_nor_another_spelling_gives_more_guesses(log_in):
    """One spelling has a dotless ı, which PostgreSQL's case-insensitive comparison treats as an i."""
    for number, name in enumerate(islice(cycle(["erin", " erin ", "ｅｒｉｎ", "erın"]), 10)):
        log_in(name=name, password="guess", headers={"X-Forwarded-For": f"192.0.2.{number}"})
    assert log_in(headers={"X-Forwarded-For": "192.0.2.99"}) == LOCKED


def test_the_lock_affects_no_other_name_and_ends_after_ten_minutes(log_in, clock):
    for _ in range(10):
        log_in(password="guess")
    assert log_in(name="dave") == LOGGED_IN
    assert log_in() == LOCKED  # Dave's successful login does not unlock Erin's name.
    clock.shift(timedelta(minutes=11))
    assert log_in() == LOGGED_IN


@pytest.mark.parametrize("behind_proxy", [True, False])
def test_the_forwarded_address_is_trusted_only_behind_a_proxy(db, client, settings, behind_proxy):
    def guess(forwarded):
        data = {"username": "alice", "password": "guess"}
        return client.post("/login/", data, headers={"X-Forwarded-For": forwarded}).status_code

    settings.BEHIND_PROXY = behind_proxy
    statuses = [guess(f"198.51.100.{made_up}, 192.0.2.1") for made_up in range(10)]
    assert (statuses[-1], guess("192.0.2.2")) == (429, 200 if behind_proxy else 429)

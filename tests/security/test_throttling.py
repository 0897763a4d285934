from datetime import timedelta
from itertools import cycle, islice

import pytest

from core.accounts.services import create_user

PASSWORD = "a long enough one"
DOORS = ("/login/", "/admin/login/")
LET_IN, LOCKED = 302, 429


@pytest.fixture
def log_in(db, clock, client):
    for name in ("erin", "dave"):
        create_user(name, password=PASSWORD, is_admin=True)

    def post(door="/login/", name="erin", password=PASSWORD, **options):
        client.cookies.clear()
        return client.post(door, {"username": name, "password": password}, **options).status_code

    return post


@pytest.mark.parametrize("doors", [DOORS[1:], DOORS], ids=["admin", "both"])
def test_ten_guesses_at_either_door_lock_both(log_in, doors):
    for door in islice(cycle(doors), 10):
        log_in(door, password="guess")
    assert [log_in(door) for door in DOORS] == [LOCKED, LOCKED]


def test_neither_a_forged_address_nor_another_spelling_gives_more_guesses(log_in):
    """One spelling has a dotless ı, which PostgreSQL's case-insensitive comparison treats as an i."""
    for number, name in enumerate(islice(cycle(["erin", " erin ", "ｅｒｉｎ", "erın"]), 10)):
        log_in(name=name, password="guess", headers={"X-Forwarded-For": f"192.0.2.{number}"})
    assert log_in(headers={"X-Forwarded-For": "192.0.2.99"}) == LOCKED


def test_the_lock_spares_classmates_and_ends_after_ten_minutes(log_in, clock):
    for _ in range(10):
        log_in(password="guess")
    assert log_in(name="dave") == LET_IN
    assert log_in() == LOCKED  # Dave's successful login does not unlock Erin's name.
    clock.shift(timedelta(minutes=11))
    assert log_in() == LET_IN


@pytest.mark.parametrize("behind_proxy", [True, False])
def test_only_our_own_proxy_is_believed_about_the_address(db, client, settings, behind_proxy):
    def guess(forwarded):
        data = {"username": "alice", "password": "guess"}
        return client.post("/login/", data, headers={"X-Forwarded-For": forwarded}).status_code

    settings.BEHIND_PROXY = behind_proxy
    statuses = [guess(f"198.51.100.{made_up}, 192.0.2.1") for made_up in range(10)]
    assert (statuses[-1], guess("192.0.2.2")) == (429, 200 if behind_proxy else 429)

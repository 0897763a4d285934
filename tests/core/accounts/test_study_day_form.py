"""Checks that the time zone and rollover hour chosen on a page are stored and shown after a reload."""

import re

import pytest

from core.accounts import links
from core.jobs.running import run_in_this_process
from core.models import Job, User
from tests.support.files import ANKI

CHICAGO = {"timezone": "America/Chicago", "rollover_hour": "23"}


@pytest.fixture
def browser(alice, client):
    client.post(links.login_url(alice.user))
    return client


def shown(browser, page):
    """Return the values of the selected options on the page."""
    return re.findall(r'<option value="([^"]*)" selected', browser.get(page).text)


def days_follow_the_stored_calendar(learner):
    day_of = User.objects.get(pk=learner.user.pk).calendar.day_of
    return all(day_of(at_ms) == day for at_ms, day in learner.reviews.values_list("at_ms", "study_day"))


def test_settings_stores_the_zone_and_hour(browser):
    assert shown(browser, "/settings/") == ["Europe/Berlin", "4"]
    browser.post("/settings/", CHICAGO | {"save": "day"})
    assert shown(browser, "/settings/") == ["America/Chicago", "23"]


def test_the_import_form_stores_them_and_dates_the_file_by_them(browser, alice):
    with (ANKI / "current.apkg").open("rb") as file:
        preview = browser.post("/import/", CHICAGO | {"file": file}).url
    User.objects.update(fits_nightly=False)
    alice.finish_jobs()
    browser.post(preview, {"start": ""})
    assert alice.finish_jobs() == ["import"]

    assert shown(browser, "/import/") == ["America/Chicago", "23"]
    assert alice.reviews.count() == 766
    assert days_follow_the_stored_calendar(alice)


def test_someone_who_may_have_imported_under_a_wrong_zone_is_offered_the_redating_until_they_save(
    browser, alice
):
    alice.import_file(ANKI / "current.apkg")
    assert "on the wrong days" not in browser.get("/").text
    User.objects.update(calendar_needs_check=True)
    assert "It used Europe/Berlin and 04:00." in browser.get("/").text
    assert 'name="redate" checked' in browser.get("/settings/").text

    browser.post("/settings/", CHICAGO | {"save": "day", "redate": "on"})
    assert not days_follow_the_stored_calendar(alice)
    redating = Job.objects.get(kind="redate")
    moved = run_in_this_process(redating, lambda *_: None).result["moved"]

    assert days_follow_the_stored_calendar(alice)
    assert f"{moved} imported reviews moved to another day" in browser.get("/settings/").text
    assert "on the wrong days" not in browser.get("/").text

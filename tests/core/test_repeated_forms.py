"""A form that is sent twice acts once, and a login that has ended leads back to the page."""

import re
import threading

import pytest
from django.db import connection
from django.test import Client

from collection.views import decks
from core.models import Deck, Import
from tests.security.visiting import browser_of

PASTED = {"text": "a,b", "timezone": "Europe/Berlin", "rollover_hour": 4}


def token_on(browser, page):
    return {"csrfmiddlewaretoken": re.search(r'csrfmiddlewaretoken" value="(\w+)', browser.get(page).text)[1]}


def test_the_same_request_acts_once_and_the_same_values_from_a_reloaded_page_act_again(alice):
    browser = browser_of(alice, enforce_csrf_checks=True)
    form = PASTED | token_on(browser, "/import/")

    assert browser.post("/import/", form).url == browser.post("/import/", form).url
    assert Import.objects.count() == 1

    browser.post("/import/", PASTED | token_on(browser, "/import/"))
    assert Import.objects.count() == 2


def test_the_second_reply_has_the_message_of_the_first_which_the_browser_dropped(alice):
    browser, url = browser_of(alice), f"/decks/{alice.deck('Old')}/delete/"
    form = token_on(browser, "/")
    browser.post(url, form)
    del browser.cookies["messages"]

    assert "You can restore it under Recent changes" in browser.post(url, form, follow=True).text


def test_a_form_acts_again_after_another_one(alice):
    browser = browser_of(alice)
    form = token_on(browser, "/settings/") | {"save": "day", "timezone": "UTC"}
    for hour in (5, 6, 5):
        browser.post("/settings/", form | {"rollover_hour": hour})
    assert alice.get("settings/")["rollover_hour"] == 5


@pytest.mark.database
@pytest.mark.django_db(transaction=True)
def test_a_second_request_waits_for_the_first(alice, monkeypatch):
    first, second, url = browser_of(alice), browser_of(alice), f"/decks/{alice.deck('Old')}/delete/"
    form, replies, delete = token_on(first, "/"), [], decks.start_deleting_deck

    def send_again():
        replies.append(second.post(url, form))
        connection.close()

    def delete_while_the_second_request_arrives(*arguments, **options):
        change = delete(*arguments, **options)
        thread.start()
        thread.join(0.5)
        return change

    thread = threading.Thread(target=send_again)
    monkeypatch.setattr(decks, "start_deleting_deck", delete_while_the_second_request_arrives)
    replies.append(first.post(url, form))
    thread.join()

    assert [(reply.status_code, reply.url) for reply in replies] == [(302, "/")] * 2
    assert not Deck.objects.live().exists()


def test_a_form_sent_after_the_login_has_ended_leads_to_the_login_and_then_back_to_its_page(db):
    from_settings = {"Referer": "http://testserver/settings/?a=b"}

    plain = Client().post("/settings/tokens/1/revoke/", headers=from_settings)
    by_htmx = Client().post("/settings/", headers=from_settings | {"HX-Request": "true"})

    assert plain.url == by_htmx["HX-Redirect"] == "/login/?next=/settings/%3Fa%3Db"

"""Walks every route, so that a new one cannot be forgotten."""

import re
from uuid import uuid4

import pytest
from django.test import Client
from django.urls import URLResolver, get_resolver

from collection.exporting.exports import start_export
from core.accounts import links
from core.jobs.running import run_here
from core.media.signing import media_token
from core.models import ApiToken, Deck, Import, Job, Note, NoteType, ParameterSet, Preset
from tests.support.files import ANKI

OPEN_TO_STRANGERS = {
    "login/",
    "login/<str:secret>/",
    "setup/<str:secret>/",
    "join/",
    "join/<str:secret>/",
    "reset/<str:secret>/",
    "healthz",
    "favicon.ico",
    "offline/",
    "sw.js",
    "api/v1/schema/",
}
SIGNED = "media/<str:token>/<str:name>"
ID = re.compile(r"<int:pk>|\(\?P<pk>[^)]*\)")
MANAGED_ID = re.compile(r"<int:(?!pk)\w+>|\(\?P<change>[^)]*\)")
MANAGEMENT = ("manage/", "api/v1/admin/")
BODY = {"rating": 3, "key": str(uuid4()), "version": 0}


def routes(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(each.pattern).strip("^$").replace("<slug:chart>", "reliability")
        if route.startswith(MANAGEMENT):
            route = MANAGED_ID.sub("1", route)
        if not isinstance(each, URLResolver):
            yield route
        elif route != "admin/":
            yield from routes(each.url_patterns, route)


@pytest.fixture
def alices(alice):
    """One id of hers for each word that stands before an id in a route."""
    alice.import_file(ANKI / "current.apkg")
    card = alice.new_card()
    models = {"decks": Deck, "notes": Note, "jobs": Job, "import": Import, "tokens": ApiToken}
    ids = {word: model.objects.owned_by(alice.user).latest("pk").pk for word, model in models.items()}
    ids["changes"] = alice.act("flag", [card], flag=1)["id"]
    ids["presets"], ids["note-types"] = (model.objects.latest("pk").pk for model in (Preset, NoteType))
    ids["practice"] = alice.post("study/practice/", {}, status=201)["id"]
    ids["parameter-sets"] = ParameterSet.objects.latest("pk").pk
    ids["plans"] = alice.post(
        "plans/", {"kind": "holiday", "first_day": "2027-01-01", "last_day": "2027-01-01"}, status=201
    )["id"]
    ids["imports"] = ids["import"]
    ids["exports"] = run_here(start_export(alice.user, "text", None), lambda *_: None).pk
    return ids | {"cards": card, "reviews": alice.answer(card)["review"]["id"]}


def url_of(route, ids):
    return "/" + ID.sub(lambda found: str(ids[route[: found.start()].split("/")[-2]]), route)


def statuses(client, url):
    methods = ("get", "post", "patch", "delete")
    return {
        client.generic(m, url, str(BODY).replace("'", '"'), "application/json").status_code for m in methods
    }


def test_another_users_id_is_not_found_on_any_route_even_by_an_admin(alices, admin, client):
    client.get(links.login_url(admin.user))
    with_ids = [route for route in routes() if ID.search(route)]

    assert len(with_ids) > 10
    assert {route for route in routes() if "<" in ID.sub("", route)} <= OPEN_TO_STRANGERS | {SIGNED}
    for route in with_ids:
        assert statuses(client, url_of(route, alices)) - {405} == {404}, route


def test_another_users_id_is_not_found_in_a_query_or_body(alices, bob, client):
    bob.get("study/next/", deck=alices["decks"], status=404)
    for path in ("stats/calibration/", "stats/charts/failing/csv/", "fading/"):
        bob.get(path, deck=alices["decks"], status=404)
    bob.post("model/reset/", {"preset": alices["presets"]}, status=404)
    bob.post("parameter-sets/", {"weights": [], "preset": alices["presets"]}, status=404)
    bob.post(
        "plans/", {"kind": "exam", "deck": alices["decks"], "day": "2026-05-01", "recall": 0.9}, status=404
    )
    bob.get("reviews/", card=alices["cards"], status=404)
    bob.post("notes/", {"deck": alices["decks"], "fields": {"Front": "a"}}, status=404)
    bob.post("exports/", {"format": "text", "deck": alices["decks"]}, status=404)
    bob.answer(bob.new_card(), deck=alices["decks"], status=404)
    bob.answer(bob.new_card(), practice=alices["practice"], status=404)
    bob.get("study/next/", practice=alices["practice"], status=404)
    bob.post("study/more/", {"deck": alices["decks"]}, status=404)
    bob.act("suspend", [alices["cards"]], status=404)
    bob.act("move", "", deck=alices["decks"], status=404)
    bob.patch(f"decks/{bob.deck()}/", {"preset": alices["presets"]}, status=404)
    bob.post("notes/", {"deck": bob.deck(), "note_type": alices["note-types"], "fields": {}}, status=404)
    bob.post("note-types/", {"like": alices["note-types"]}, status=404)
    bob.post("notes/preview/", {"note": alices["notes"]}, status=404)
    assert bob.search(f"cid:{alices['cards']} or nid:{alices['notes']}") == []
    client.get(links.login_url(bob.user))
    assert client.get("/study/", {"practice": alices["practice"]}).status_code == 404
    assert client.get("/study/", {"deck": alices["decks"]}).status_code == 404


def test_lists_hold_nothing_of_another_user(alices, bob):
    for name in (
        "decks",
        "notes",
        "cards",
        "reviews",
        "jobs",
        "imports",
        "presets",
        "tags",
        "changes",
        "plans",
    ):
        assert bob.get(f"{name}/")["count"] == 0


def test_a_learner_manages_nothing(alice, client):
    client.get(links.login_url(alice.user))
    managing = [route for route in routes() if route.startswith(MANAGEMENT)]
    assert len(managing) > 15
    for route in managing:
        assert statuses(client, f"/{route}") - {405} == {403}, route


def test_a_stranger_gets_nothing(alices):
    for route in set(routes()) - OPEN_TO_STRANGERS - {SIGNED}:
        response = Client().get(url_of(route, alices))
        assert response.status_code == 401 or response.url.startswith("/login/"), route
    assert Client().get("/admin/core/user/").status_code == 302


def test_media_needs_its_owners_fresh_token(alices, alice, bob, client):
    def status(user, age_days=0, tamper=""):
        token = media_token(user, 1_776_240_000_000 - age_days * 86_400_000)
        return client.get(f"/media/{token}{tamper}/organ.png").status_code

    assert status(alice.user) == 200
    assert [status(bob.user), status(alice.user, age_days=8), status(alice.user, tamper="x")] == [404] * 3


def test_the_cookie_alone_cannot_write(alice):
    browser = Client(enforce_csrf_checks=True)
    browser.get(links.login_url(alice.user))
    assert browser.post("/api/v1/decks/", {"name": "x"}).status_code == 403

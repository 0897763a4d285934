from django.core.management import call_command

from core.accounts import links


def test_the_openapi_schema_is_valid_and_generates_without_warnings(db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yaml")
    assert "/api/v1/cards/{id}/answer/" in (tmp_path / "schema.yaml").read_text()


def test_the_reference_page_shows_routes_with_their_fields(alice, client):
    client.post(links.login_url(alice.user))
    page = client.get("/api/v1/").text
    assert all(text in page for text in ("/api/v1/cards/bulk/", "unsuspend", "review.predicted"))


def test_a_missing_slash_keeps_the_method_and_an_unknown_route_is_json(alice):
    moved = alice.client.post("/api/v1/decks?x=1", {"name": "a"})
    assert (moved.status_code, moved["Location"]) == (308, "/api/v1/decks/?x=1")
    assert "no such route" in alice.get("nothing/", status=404)["detail"]

"""Ownership checks that test_walk.py lacks: ids in queries and bodies, lists, and signed media URLs."""

from core.accounts import links
from core.media.signing import media_token


def test_another_users_id_is_not_found_in_a_query_or_body(alice_ids, bob, client):
    bob.get("study/next/", deck=alice_ids["decks"], status=404)
    for path in ("stats/calibration/", "stats/charts/failing/csv/", "fading/"):
        bob.get(path, deck=alice_ids["decks"], status=404)
    bob.post("model/reset/", {"preset": alice_ids["presets"]}, status=404)
    bob.post("parameter-sets/", {"weights": [], "preset": alice_ids["presets"]}, status=404)
    bob.post(
        "plans/", {"kind": "exam", "deck": alice_ids["decks"], "day": "2026-05-01", "recall": 0.9}, status=404
    )
    bob.get("reviews/", card=alice_ids["cards"], status=404)
    bob.post("notes/", {"deck": alice_ids["decks"], "fields": {"Front": "a"}}, status=404)
    bob.post("exports/", {"format": "text", "deck": alice_ids["decks"]}, status=404)
    bob.answer(bob.new_card(), deck=alice_ids["decks"], status=404)
    bob.answer(bob.new_card(), practice=alice_ids["practice"], status=404)
    bob.get("study/next/", practice=alice_ids["practice"], status=404)
    bob.post("study/more/", {"deck": alice_ids["decks"]}, status=404)
    bob.act("suspend", [alice_ids["cards"]], status=404)
    bob.act("move", "", deck=alice_ids["decks"], status=404)
    bob.patch(f"decks/{bob.deck()}/", {"preset": alice_ids["presets"]}, status=404)
    bob.post("notes/", {"deck": bob.deck(), "note_type": alice_ids["note-types"], "fields": {}}, status=404)
    bob.post("note-types/", {"like": alice_ids["note-types"]}, status=404)
    bob.post("notes/preview/", {"note": alice_ids["notes"]}, status=404)
    assert bob.search(f"cid:{alice_ids['cards']} or nid:{alice_ids['notes']}") == []
    client.post(links.login_url(bob.user))
    assert client.get("/study/", {"practice": alice_ids["practice"]}).status_code == 404
    assert client.get("/study/", {"deck": alice_ids["decks"]}).status_code == 404


def test_lists_hold_nothing_of_another_user(alice_ids, bob):
    for name in (
        "decks",
        "notes",
        "cards",
        "reviews",
        "jobs",
        "imports",
        "presets",
        "tags",
        "searches",
        "changes",
        "plans",
    ):
        assert bob.get(f"{name}/")["count"] == 0
    assert bob.get("cards/counts/") == {"decks": [], "tags": [], "note_types": []}


def test_media_needs_its_owners_fresh_token(alice_ids, alice, bob, client):
    def status(user, age_days=0, tamper=""):
        token = media_token(user, 1_776_240_000_000 - age_days * 86_400_000)
        return client.get(f"/media/{token}{tamper}/organ.png").status_code

    assert status(alice.user) == 200
    assert [status(bob.user), status(alice.user, age_days=8), status(alice.user, tamper="x")] == [404] * 3

import pytest

from collection.browsing import saved_searches


def stored(learner):
    return [(each["name"], each["q"], each["order"]) for each in learner.get("searches/")["results"]]


def test_searches_are_saved_renamed_replaced_and_deleted(alice):
    weak = alice.post("searches/", {"name": " Weak ", "q": "prop:r<0.8", "order": "due"}, status=201)
    everything = alice.post("searches/", {"name": "all", "q": ""}, status=201)
    assert stored(alice) == [("all", "", ""), ("Weak", "prop:r<0.8", "due")]

    alice.patch(f"searches/{weak['id']}/", {"name": "WEAK"})
    alice.patch(f"searches/{weak['id']}/", {"q": "tag:x"})
    alice.delete(f"searches/{everything['id']}/", status=204)
    assert stored(alice) == [("WEAK", "tag:x", "due")]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"name": "STRASSE"}, "You already have a saved search called “STRASSE”. Choose another name."),
        ({"name": " "}, "Give the search a name."),
        ({"name": "n" * 101}, "A name can have 100 characters at most."),
        ({"q": "q" * 10_001}, "A saved search can have 10,000 characters at most."),
        ({"q": "a)"}, "(at character 2)"),
        ({"order": "size"}, "size"),
    ],
)
def test_a_bad_search_is_refused_and_nothing_changes(alice, body, message):
    alice.post("searches/", {"name": "Straße", "q": ""}, status=201)
    other, before = alice.post("searches/", {"name": "Other", "q": "a"}, status=201), stored(alice)
    [field] = body
    assert message in alice.post("searches/", {"name": "New", "q": ""} | body, status=400)[field][0]
    assert message in alice.patch(f"searches/{other['id']}/", body, status=400)[field][0]
    assert stored(alice) == before


def test_the_number_of_searches_is_limited_for_each_learner(alice, bob):
    for number in range(saved_searches.MAX_SEARCHES):
        saved_searches.save_search(alice.user, name=str(number), q="")
    assert alice.post("searches/", {"name": "More", "q": ""}, status=400) == {
        "non_field_errors": ["You can keep 200 saved searches. Delete one, and then save this."]
    }
    bob.post("searches/", {"name": "0", "q": ""}, status=201)
    assert [each.get("searches/")["count"] for each in (alice, bob)] == [200, 1]

import json
import random
import unicodedata
from datetime import timedelta

import pytest

from core.models import NoteType
from core.search.query import literal_term
from core.text.accents import without_accents
from tests.support.anki_oracle import anki_collection
from tests.support.files import ANKI, EXPECTED

# These counts differ from Anki's because srsweb has no filtered decks. The import returns their cards to the
# original decks, where one of the cards is not due.
COUNTS_THAT_DIFFER_FROM_ANKI = {"deck:filtered": 0, "is:due": 4}


def test_the_fixture_searches_find_as_many_cards_as_in_anki(alice):
    alice.import_file(ANKI / "current.apkg")
    expected = EXPECTED["search_card_counts"] | COUNTS_THAT_DIFFER_FROM_ANKI
    assert {q: alice.get("cards/", q=q)["count"] for q in expected} == expected


def test_random_searches_find_the_same_cards_as_anki(alice, tmp_path):
    terms = """
        veloria zor_ c*t w:cat w:c* nc:eleve 猫 front:*ori* back: back:_* text:re:c2 re:^[A-C] "chief~town"
        tag:geo tag:geo::* tag:*m tag:none tag:re:^ex deck:Languages deck:*Maths "deck:Med*::Invented~drugs"
        note:Basic* card:1 card:3 card:Card* is:new is:learn is:review is:suspended flag:0 flag:1
        prop:ivl<21 prop:reps>=9 prop:lapses!=0 preset:Languages nowhere:x tag:* card:0
    """
    terms = [term.replace("~", " ") for term in terms.split()]
    rng = random.Random(4)

    def search(depth):
        if depth == 0 or rng.random() < 0.3:
            return rng.choice(["", "", "-"]) + rng.choice(terms)
        joined = search(depth - 1) + rng.choice([" ", " or ", " AND ", " OR "]) + search(depth - 1)
        return rng.choice(["%s", "(%s)", "-(%s)"]) % joined

    alice.import_file(ANKI / "current.apkg")
    source_ids = dict(alice.cards.values_list("pk", "source_id"))
    with anki_collection(tmp_path, ANKI / "current.apkg") as anki:
        for q in [*terms, *(search(3) for _ in range(100))]:
            assert {source_ids[pk] for pk in alice.search(q)} == set(anki.find_cards(q)), q


@pytest.mark.parametrize(
    ("front", "finds", "misses"),
    [
        (
            "Über Straße",
            ["über", "ÜBER", "STRASSE", "nc:uber", "w:über", "re:^ü\\w+ ", "front:ü*"],
            ["uber", "w:übe"],
        ),
        ("ΟΔΟΣ Привет", ["οδος", "οδοσ", "привет", "re:[\\w]{6}"], ["odos"]),
        ("吾輩は猫である", ["猫", "は猫で", "吾*る", "は_で"], ["犬", "は__で"]),
        ("cafe\u0301", ["café", "cafe\u0301", "nc:CAFE", "front:nc:cafe"], ["w:caf"]),
        ("<b class=x>exa</b>mple &amp; co", ["example", '"& co"', "“& co”", "re:<b"], ["class", "amp;"]),
        (
            "100% a_b c*d e:f \\ (g)",
            ["100%", "a\\_b", "c\\*d", "e\\:f", "\\\\", '"(g)"', "\\(g"],
            ["1%a", "a\\_c", "%%"],
        ),
        ("<img src='heart.png'>", ["heart.png"], ["src"]),
        ("pre{{c1::fix::hint}}ed", ["sc:prefixed", "hint"], ["prefixed", "sc:hint"]),
        ("it's '; drop table", ["it's", '"\'; drop"'], ["'--"]),
    ],
)
def test_text_is_found_whatever_its_case_script_or_markup(alice, front, finds, misses):
    alice.new_card(Front=front)
    assert [q for q in finds + misses if alice.search(q)] == finds


def test_every_character_loses_its_accents_as_in_anki(tmp_path):
    characters = [c for c in map(chr, range(32, 0x20000)) if not unicodedata.category(c).startswith("C")]
    with anki_collection(tmp_path) as anki:
        # This is the SQL function with which Anki answers `nc:`. It gives NULL for unchanged text.
        query = "select value, coalesce(process_text(value, 1), value) from json_each(?)"
        theirs = dict(anki.db.all(query, json.dumps(characters)))
    # srsweb also ignores case, so it maps both cases of a letter of which Anki maps only one.
    differing = {c for c in characters if without_accents(c) != theirs[c].casefold()}
    assert {c for c in differing if without_accents(c) != without_accents(theirs[c].swapcase())} == set()
    assert {unicodedata.normalize("NFKD", c)[0].lower() for c in differing} <= set("əǝɑß")


def test_searches_without_accents_find_the_same_notes_as_anki(alice, export, tmp_path):
    words = [
        "łza",
        "søn",
        "Đà",
        "Æsir",
        "þorn",
        "kız",
        "œuf",
        "Straße",
        "ᾠδή",
        "किताब",
        "ข้าว",
        "한국",
        "がっこう",
        "ﬁn",
    ]
    typed = [
        "lza",
        "son",
        "da",
        "aesir",
        "thorn",
        "kiz",
        "oeuf",
        "strase",
        "ωδη",
        "कतब",
        "ขาว",
        "하",
        "かっこう",
        "fin",
    ]
    for word in words:
        alice.new_card(Front=word, tags=[f"x{word}"])
    source_ids = dict(alice.cards.values_list("pk", "source_id"))
    searches = [f"{key}nc:{word}*" for key in ("", "front:") for word in words + typed]
    with anki_collection(tmp_path, export(alice, "package")) as anki:
        for q in [*searches, "tag:nc:xlza", "tag:nc:xsøn"]:
            assert {source_ids[pk] for pk in alice.search(q)} == set(anki.find_cards(q)) != set(), q


def test_a_tag_is_found_whole_or_as_a_parent_as_in_anki(alice, export, tmp_path):
    long = "a_very_long_tag::with_a_long_child"
    for tags in ("geo", "geo::eu", "geology", "bio::geo", "geo:x", "art geo", "5%", "50", long, f"{long}ren"):
        alice.new_card(Front=tags, tags=tags.split())
    source_ids = dict(alice.cards.values_list("pk", "source_id"))
    names = ["geo", "GEO::eu", "bio", "5%", "5_", "geo*", long.replace("_", r"\_")]
    with anki_collection(tmp_path, export(alice, "package")) as anki:
        for q in [f"{sign}tag:{name}" for name in names for sign in ("", "-")]:
            assert {source_ids[pk] for pk in alice.search(q)} == set(anki.find_cards(q)) != set(), q
    assert alice.search('"tag:art geo"') == alice.search("tag:ge") == []


def test_note_type_ids_and_duplicates_are_found_as_in_anki(alice, export, tmp_path):
    for front in ("dog", "<b>dog</b>", "Dog", "dogs", 'a,b*"c\\'):
        alice.new_card(Front=front)
    alice.note(note_type="Cloze", Text="{{c1::dog}}")
    basic = NoteType.objects.get(name="Basic").source_id
    source_ids = dict(alice.cards.values_list("pk", "source_id"))
    searches = {"mid:%s": 5, "dupe:%s,dog": 2, "dupe:%s,<i>Dog</i>": 1, "dupe:%s,do*": 0}
    with anki_collection(tmp_path, export(alice, "package")) as anki:
        for q, count in (searches | {r'"dupe:%s,a,b*\"c\\"': 1}).items():
            found = {source_ids[pk] for pk in alice.search(q % basic)}
            assert (found, len(found)) == (set(anki.find_cards(q % basic)), count), q


def test_a_deck_id_finds_the_deck_without_its_subdecks(alice):
    parent, child = alice.new_card("A"), alice.new_card("A::B")
    assert alice.search(f"did:{alice.deck('A')}") == [parent]
    assert alice.search(f"did:{alice.deck('A')},{alice.deck('A::B')}") == [parent, child]


def test_a_long_term_must_match_to_its_end(alice):
    start = "pneumonoultramicroscopicsilicovolcano"
    card, _ = alice.new_card(Front=f"{start}coniosis"), alice.new_card(Front=f"{start}es")
    for q in (f"{start}coniosis", f"{start}*osis", f"w:{start}coniosis", f"front:{start}c_niosis"):
        assert alice.search(q) == [card]


def test_a_field_can_be_left_out_of_plain_searches(alice):
    card = alice.new_card(Front="seen", Back="hidden")
    NoteType.objects.update(fields=[{"name": "Front"}, {"name": "Back", "unsearched": True}])
    assert [alice.search(q) for q in ("seen", "hidden", "back:hidden")] == [[card], [], [card]]


@pytest.mark.parametrize("name", ["a b", 'say "hi"', "a_b*", "(x)", "back\\slash", "-x", "a:b", "“c”", "or"])
def test_any_deck_name_can_be_searched_for_exactly(alice, name):
    card = alice.new_card(name)
    alice.new_card("aXbY")
    assert alice.search(literal_term("deck", name)) == [card]


def test_days_are_counted_in_study_days(alice, clock):
    old = alice.new_card()
    alice.answer(old, 1)
    clock.shift(timedelta(days=2))
    new = alice.new_card()
    alice.act("set_due", [new], days="3")
    found = {
        "added:2": [new],
        "added:3": [old, new],
        "edited:1": [new],
        "rated:2": [],
        "rated:3:1": [old],
        "rated:3:3": [],
        "rated:2026-04-15..2026-04-15:1": [old],
        "rated:2026-04-16..2026-04-30": [],
        "introduced:3": [old],
        "resched:1": [new],
        "prop:rated=-2": [old],
        "prop:due=3": [new],
        "prop:due<=0": [old],
        "-prop:r<1": [new],
        "-prop:due=3": [old],
        "prop:d>0.5": [old],
        "prop:s!=1": [old],
        "is:due": [old],
        "-is:due": [new],
    }
    assert {q: alice.search(q) for q in found} == found


@pytest.mark.parametrize(
    ("q", "highlighted", "cause"),
    [
        ("dog (cat", "(", "not closed"),
        ("dog) cat", ")", "has no opening bracket"),
        ('a "b c', '"', "quote is not closed"),
        ("a or", "or", "must follow"),
        ("and a", "and", "each side"),
        ("a () b", "(", "must follow"),
        ("x is:old y", "is:old", "one of new"),
        ("x flag:9", "flag:9", "from 1 to 7"),
        ("prop:ivl~3", "prop:ivl~3", "Compare"),
        ("prop:ivl>1.5", "prop:ivl>1.5", "whole number"),
        ("a rated:2026-02-30..2026-03-01", "rated:2026-02-30..2026-03-01", "two dates"),
        ("😀 rated:x", "rated:x", "number of days"),
        ("nid:1,", "nid:1,", "commas"),
        ('a "re:(b"', '"re:(b"', "missing )"),
        ('"re:(?=a)"', '"re:(?=a)"', "cannot be used"),
        ("a\\d", "a\\d", "twice"),
        (":a", ":a", "colon needs a word before it"),
        ("(" * 50 + "a" + ")" * 50, "(", "nested"),
        ("did:1700000000000", "did:1700000000000", "deck ids are not kept"),
        ("mid:1700000000000", "mid:1700000000000", "No note type has"),
        ("dupe:dog", "dupe:dog", "a comma"),
        ("a has-cd:v", "has-cd:v", "no custom data"),
        ("prop:cdn:d>5", "prop:cdn:d>5", "no custom data"),
        ("prop:cds:v=x", "prop:cds:v=x", "no custom data"),
        ("deck:current", "deck:current", "no current deck"),
        ("a " * 400, "a", "300 terms"),
    ],
)
def test_a_syntax_error_gives_its_cause_and_position(alice, q, highlighted, cause):
    reply = alice.get("cards/", q=q, status=400)
    assert cause in reply["q"][0]
    assert q[reply["start"] : reply["end"]] == highlighted


def test_patterns_that_hang_a_backtracking_engine_finish(alice):
    alice.new_card(Front="a" * 20_000 + "!", tags=["a" * 200])
    for q in (
        '"re:^(a+)+$"',
        '"re:(a|aa)*b"',
        "*a" * 30 + "b",
        "w:" + "*a" * 30 + "b",
        "tag:" + "*a" * 30 + "b",
    ):
        assert alice.search(q) == []
    assert "cannot be used" in alice.get("cards/", q='"re:((a{999}){999}){999}"', status=400)["q"][0]


def test_random_search_strings_never_cause_a_server_error(alice):
    alice.new_card(tags=["a"])
    pieces = [
        *'()"\\-:*_%, \n',
        "or",
        "a",
        "é",
        "9" * 12,
        "re:",
        "tag:",
        "prop:",
        "due>",
        "r<",
        "nid:",
        "added:",
        "card:",
        "[",
        "{",
    ]
    rng = random.Random(1)
    searches = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(400)]
    statuses = {
        alice.client.get("/api/v1/cards/", {"q": q}).status_code
        for q in [*searches, "a " * 300, "-a or " * 299 + "b"]
    }
    assert statuses == {200, 400}

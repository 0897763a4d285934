import hashlib
import re
import zipfile
from urllib.parse import unquote

import pytest
from pytest import approx

from core.basics.days import now_ms
from core.collection_rules.notes import render
from core.media.signing import media_token
from core.models import Card, Deck, MediaFile, Note, Preset
from core.vocabulary import Burial
from tests.support.anki_oracle import anki_collection, visible_text
from tests.support.files import ANKI, EXPECTED, shared
from tests.support.packages import card_of, edited_package, everything

BURIAL_NAMES = {None: None, Burial.BY_HAND: "buried_manual", Burial.AS_SIBLING: "buried_sibling"}


def autoplayed(markup):
    found = re.findall(r'data-(sound|speak)="([^"]*)"(?: data-lang="(\w+)")?[^>]*data-autoplay', markup)
    return [
        unquote(value) if kind == "sound" else {"tts": value, "lang": lang} for kind, value, lang in found
    ]


def masks(markup):
    return [
        list(each) for each in re.findall(r'class="([\w-]+)" data-ordinal="(\d+)" data-shape="(\w+)"', markup)
    ]


@pytest.mark.parametrize("name", ["current.apkg", "legacy.apkg", "collection.colpkg"])
def test_every_card_is_as_anki_had_it(alice, name):
    report = alice.import_file(ANKI / name)

    assert [report[key] for key in ("notes", "cards", "reviews")] == [66, 82, 766]
    for expected in EXPECTED["cards"]:
        row = alice.cards.get(note__guid=expected["guid"], ord=expected["ord"])
        card, memory = (
            alice.card(row.pk),
            expected["memory_replayed"] or {"stability": None, "difficulty": None},
        )
        assert (card["deck_name"], card["state"]) == (expected["deck"], expected["state"])
        assert [card["due"] or row.new_position] == list(expected["due"].values())
        assert ("suspended" if card["suspended"] else BURIAL_NAMES[row.burial]) == expected["hold"]
        assert card["buried"] == (expected["hold"] or "").startswith("buried")
        assert all(card[key] == expected[key] for key in ("interval_days", "reps", "lapses", "flag"))
        assert {key: card[key] for key in memory} == (
            approx(memory, rel=1e-4, abs=6e-4) if expected["memory_replayed"] else memory
        )
        assert card["retrievability"] == approx(expected.get("retrievability"), abs=1e-3)
        assert row.reviews.count() == expected["revlog_rows"]
        for side in () if expected.get("empty") else ("question", "answer"):
            assert masks(card[side]) == expected.get(f"{side}_masks", [])
            assert autoplayed(card[side]) == expected[f"{side}_av"]
            text = visible_text(card[side]).replace(" Toggle Masks", "")
            assert text == " ".join(re.sub(r"\[\[type:.*?\]\]", "", expected[side]).split())
    for expected in EXPECTED["notes"]:
        note = Note.objects.get(guid=expected["guid"])
        assert (note.note_type.name, note.fields, note.tags.split()) == tuple(
            expected[k] for k in ("notetype", "fields", "tags")
        )


@pytest.mark.parametrize("name", ["current.apkg", "legacy.apkg"])
def test_decks_and_presets_keep_their_options_but_ankis_default_retention_is_unset(alice, name):
    warnings = " ".join(alice.import_file(ANKI / name)["warnings"])

    for preset_name, expected in EXPECTED["presets"].items():
        preset = Preset.objects.get(name=preset_name)
        assert expected == {
            "learn_steps_min": [step / 60 for step in preset.learn_steps_s],
            "relearn_steps_min": [step / 60 for step in preset.relearn_steps_s],
            "max_interval": preset.max_interval_days,
            "desired_retention": preset.desired_retention or 0.9,
            "fsrs_params": preset.imported_parameters.fsrs6_weights if preset.imported_parameters else [],
            "leech_action": "suspend" if preset.leech_suspends else "tag",
        } | {
            key: getattr(preset, key)
            for key in expected
            if hasattr(preset, key) and key != "desired_retention"
        }
    assert Preset.objects.get(name="Default").desired_retention is None
    decks = Deck.objects.values_list("name", "preset__name", "desired_retention", "new_per_day")
    assert {name: rest for name, *rest in decks} == {
        name: list(deck.values())
        for name, deck in EXPECTED["decks"].items()
        if name not in ("Default", "Exam cram")
    }
    assert all(
        word in warnings for word in ("Exam at 93%", "Medicine::Anatomy at 95%", "Exam cram", "absent.png")
    )


def test_media_is_imported_intact_and_served_with_range_requests(alice, client):
    alice.import_file(ANKI / "collection.colpkg")
    base = f"/media/{media_token(alice.user, now_ms())}/"

    assert MediaFile.objects.count() == len(EXPECTED["media"])
    for name, expected in EXPECTED["media"].items():
        assert (
            hashlib.sha1(b"".join(client.get(base + name).streaming_content)).hexdigest() == expected["sha1"]
        )
    part = client.get(base + "beep.wav", headers={"Range": "bytes=8-11"})
    assert (part.status_code, part.content, part["Content-Range"]) == (206, b"WAVE", "bytes 8-11/4844")
    assert part["Content-Security-Policy"].startswith("sandbox;")


def test_three_button_and_partial_histories(alice):
    alice.import_file(ANKI / "v1-scheduler.apkg")
    for expected in EXPECTED["v1_scheduler"]:
        card = alice.card(alice.cards.get(source_id=expected["id"]).pk)
        ratings = [row["rating"] for row in alice.get("reviews/", card=card["id"])["results"]]
        assert (visible_text(card["question"]), card["due"]) == (
            expected["question"],
            expected["due"]["date"],
        )
        assert ratings == expected["ratings_after_import"]
        assert [card["stability"], card["difficulty"]] == approx(
            list(expected["memory_used_for_scheduling"].values()), abs=1e-3
        )


def test_a_bare_database_of_either_schema_equals_its_package(alice, bob, tmp_path):
    with zipfile.ZipFile(ANKI / "legacy.apkg") as package:
        old = tmp_path / package.extract("collection.anki21", tmp_path)
    (new := tmp_path / "upgraded.anki2").write_bytes(old.read_bytes())
    with anki_collection(tmp_path, new):
        pass  # Anki upgrades the collection to schema 18 when opening it.

    alice.import_file(old), bob.import_file(tmp_path / "oracle.anki2")

    assert alice.cards.count() == 82
    assert all(
        everything(alice)[key] == everything(bob)[key]
        for key in ("Review", "Note", "NoteType", "Deck", "Preset")
    )


@pytest.mark.parametrize("weights", ["fsrsWeights", "fsrsParams5"])
def test_older_weights_are_converted(alice, tmp_path, weights):
    numbers = EXPECTED["default_fsrs_params"][: 17 if weights == "fsrsWeights" else 19]
    alice.import_file(
        edited_package(
            tmp_path, f"update col set dconf = json_set(dconf, '$.1.{weights}', json('{numbers}'))"
        )
    )
    assert Preset.objects.get(name="Default").imported_parameters.fsrs6_weights[19:] == [0, 0.5]


def test_damaged_rows_are_reported_and_no_history_is_lost(alice, tmp_path):
    first, second, third = (note["id"] for note in EXPECTED["notes"][:3])
    sql = f"""
        delete from notes where id = {first};
        update notes set mid = 5 where id = {second};
        update notes set flds = flds || char(31) || 'surplus' where id = {third};
        update cards set ivl = 8.5, data = 'not json' where nid = {third};
    """
    report = alice.import_file(edited_package(tmp_path, sql))

    assert [report[key] for key in ("notes", "cards", "reviews")] == [64, 80, 766]
    assert card_of(alice, "tab-newline").note.fields[1].endswith("; surplus")
    assert all(
        cause in " ".join(report["warnings"])
        for cause in ("note type is missing: 1", "(their answers are kept): 2", "too many fields")
    )
    assert alice.get("cards/")["count"] == Card.objects.count() - 2


def test_a_package_can_go_under_a_deck(alice):
    alice.import_file(ANKI / "current.apkg", deck="From Anki")
    assert card_of(alice, "basic").deck.name == "From Anki::General"


@pytest.mark.parametrize(
    "name",
    [
        "kanji-collection.anki2",
        "cloze-languages.apkg",
        "cloze-audio-zstd.apkg",
        "mathjax-images-zstd.apkg",
        "plain-anki21.apkg",
    ],
)
def test_real_files_have_ankis_counts_and_text(alice, tmp_path, name):
    report = alice.import_file(path := shared(f"samples/{name}"))
    ours = {(card.note.guid, card.ord): render(card) for card in alice.cards.with_content()}

    with anki_collection(tmp_path, path) as anki:
        counts = [anki.db.scalar(f"select count(*) from {table}") for table in ("notes", "cards", "revlog")]
        assert [report[key] for key in ("notes", "cards", "reviews")] == counts
        for card in map(anki.get_card, anki.find_cards("")):
            sides, theirs = ours[card.note().guid, card.ord], card.render_output()
            if sides.problem:
                assert "More information" in theirs.question_text
                continue
            assert visible_text(sides.question) == visible_text(theirs.question_text)
            assert visible_text(sides.answer) == visible_text(theirs.answer_text)
            assert autoplayed(sides.question + sides.answer) == [
                tag.filename for tag in theirs.question_av_tags + theirs.answer_av_tags
            ]

"""Kindle's and Readwise's highlights become reading decks."""

import csv

import pytest

from collection.editing.purging import purge
from collection.formats import limits
from collection.formats.highlights.kindle_metadata import Kind, read_metadata
from collection.importing.uploads import start_undo
from core.basics.days import DAY_MS, now_ms
from core.models import Deck, Import, Note
from tests.support.files import SOURCES

with (SOURCES / "expected.tsv").open(encoding="utf-8") as _file:
    COUNTS = {row["name"]: int(row["count"]) for row in csv.DictReader(_file, delimiter="\t")}
ENGLISH = (SOURCES / "clippings-english.txt").read_text(encoding="utf-8")


def entry(text, place="Location 10-11", kind="Highlight", book="Tides (Voss, Maren)"):
    metadata = f"- Your {kind} on {place} | Added on Monday, March 4, 2024 9:15:02 PM"
    return f"{book}\n{metadata}\n\n{text}\n==========\n"


@pytest.fixture
def load(alice, tmp_path):
    def run(*entries, **options):
        (path := tmp_path / "My Clippings.txt").write_text("".join(entries), encoding="utf-8")
        return alice.import_file(path, **options)

    return run


def texts(learner):
    return [note.fields[0] for note in learner.notes]


def deck_modes(learner):
    return dict(Deck.objects.owned_by(learner.user).live().values_list("name", "mode"))


@pytest.mark.parametrize("name", COUNTS)
@pytest.mark.parametrize("as_windows_saves_it", [False, True])
def test_a_sample_gives_its_count_under_any_name_and_nothing_again(
    alice, tmp_path, name, as_windows_saves_it
):
    path = SOURCES / name
    if as_windows_saves_it:
        text = path.read_text(encoding="utf-8-sig").rstrip("\n")
        (path := tmp_path / "renamed.dat").write_text(text, encoding="utf-8-sig", newline="\r\n")

    first, second = alice.import_file(path), alice.import_file(path)

    assert first["cards"] == alice.cards.count() == COUNTS[name]
    changes = ("notes", "cards", "decks", "updated_notes", "updated_cards", "conflicting_notes")
    assert [second[key] for key in changes] == [0] * len(changes)


def test_each_book_gets_a_reading_deck_and_each_note_joins_its_highlight(alice, load):
    warnings = load(ENGLISH)["warnings"]

    book = "The Salt Road (Second Edition)"
    note = "Compare with chapter two.<br>Ask Ida."
    assert [each.fields for each in alice.notes] == [
        [
            "Tides keep their own ledger, and it always balances.",
            note,
            book,
            "Voss, Maren",
            "Page 12, location 180–182",
        ],
        ["A harbour is a promise made of stone.", "", book, "Voss, Maren", "Page 12, location 182–183"],
        ["If a &lt; b and b &lt; c, then a &lt; c.", "", "lecture-notes", "", "Page ix"],
        [
            "A cold engine wants more fuel than air.",
            "",
            "Small Engines",
            "Tom Reed;Ana Ruiz",
            "Location 1098–1102",
        ],
    ]
    names = ["Highlights", *(f"Highlights::{each}" for each in (book, "lecture-notes", "Small Engines"))]
    assert deck_modes(alice) == dict.fromkeys(names, "reading")
    assert alice.queue() == []
    assert "Bookmarks, left out: 1 (line 22)." in warnings
    assert len(warnings) == 4


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("- Your Note at location 182 | Added on 4 March 2024", (Kind.NOTE, "", 182, 182)),
        ("- Note on Page 3 | Loc. 242-43  | Added on 4 June 12", (Kind.NOTE, "3", 242, 243)),
        ("- Your Highlight on page 26-26 | Added on 4 March 2024", (Kind.HIGHLIGHT, "26", None, None)),
        ("- Ihre Markierung auf Seite 7 | bei Position 95-96 | am 4. März", (Kind.HIGHLIGHT, "7", 95, 96)),
        ("- Sua nota na página 7 | posição 96 | Adicionado: 5 de março", (Kind.NOTE, "7", 96, 96)),
        ("- Votre signet sur la page 20 | emplacement 305 | le 6 mars", (Kind.BOOKMARK, "20", 305, 305)),
        ("- La tua evidenziazione alla posizione 45-46 | 4 marzo", (Kind.HIGHLIGHT, "", 45, 46)),
        ("- 您在第 6 页（位置 #110-112）的标注 | 添加于 2024年", (Kind.HIGHLIGHT, "6", 110, 112)),
        ("- 您在第 8-8 页的标注 | 添加于 2024年", (Kind.HIGHLIGHT, "8", None, None)),
        ("- 15ページ|位置No. 210-211のメモ |作成日: 2024年", (Kind.NOTE, "15", 210, 211)),
        (
            "– Ваш выделенный отрывок на странице 12 | Место 180–181 | 9 марта",
            (Kind.HIGHLIGHT, "12", 180, 181),
        ),
        ("- Artikel bei Position 425 speichern | am 4. März", (Kind.ARTICLE, "", 425, 425)),
        ("- Din markering på sida 4 | plats 50-52 | 4 mars", (Kind.HIGHLIGHT, "", 50, 52)),
    ],
)
def test_metadata_in_any_language(line, expected):
    assert read_metadata(line) == expected


def test_only_a_later_highlight_that_contains_or_shortens_an_earlier_one_replaces_it(alice, load):
    load(
        entry("One two three four."),
        entry("One  two"),
        entry("Another sentence.", "Location 11-12"),
        entry("One two", "Location 90-90"),
        entry("One two", book="Other (A. N.)"),
    )
    assert texts(alice) == ["One  two", "Another sentence.", "One two", "One two"]


def test_a_grown_file_adds_only_what_is_new_and_an_older_one_changes_nothing(alice, load):
    first = [entry("Tides keep"), entry("Kept.", "Location 20-21")]
    load(*first)
    card = alice.cards.earliest("pk")
    alice.post("accesses/", {"accesses": [{"card": card.pk, "key": "one"}]})
    alice.patch(f"decks/{card.deck_id}/", {"name": "Sea"})

    later = [entry("Tides keep time."), entry("Why?", "Location 21", "Note"), entry("New.", "Location 5-6")]
    result = load(*first, *later)

    assert (result["notes"], result["updated_notes"], result["decks"]) == (1, 2, 0)
    assert [note.fields[:2] for note in alice.notes] == [
        ["Tides keep time.", ""],
        ["Kept.", "Why?"],
        ["New.", ""],
    ]
    assert set(alice.cards.values_list("deck__name", flat=True)) == {"Sea"}
    assert alice.reviews.get().card == alice.cards.get(note=alice.notes[0])
    assert load(*first)["updated_notes"] == 0
    assert [note.fields[:2] for note in alice.notes][:2] == [["Tides keep time.", ""], ["Kept.", "Why?"]]


@pytest.mark.parametrize("days_later", [0, 31])
def test_what_was_deleted_does_not_come_back_unless_asked_for(alice, load, days_later):
    entries = [entry("Tides keep"), entry("Kept.", "Location 20-21"), entry("Gone.", book="Other (A. N.)")]
    load(*entries)
    alice.act("delete", "keep")
    alice.delete(f"decks/{alice.deck('Highlights::Other')}/")
    purge(now_ms() + days_later * DAY_MS)
    assert Note.objects.count() == (1 if days_later else 3)

    result = load(*entries, entry("Tides keep time."))

    assert texts(alice) == ["Kept."]
    assert "Highlights::Other" not in deck_modes(alice)
    assert result["warnings"][-1].startswith("Highlights that you have deleted here, left out: 2")
    assert load(*entries, with_deleted=True)["cards"] == 2


def test_an_undone_import_can_be_repeated(alice, load):
    load(ENGLISH)
    start_undo(Import.objects.get())
    alice.finish_jobs()
    purge(now_ms() + 31 * DAY_MS)
    assert (texts(alice), deck_modes(alice)) == ([], {})

    assert load(ENGLISH)["cards"] == 4


def test_odd_entries_are_kept_or_named_by_their_line(alice, load):
    result = load(
        entry("Alone.", "Location 500", "Note", book="A:: B (Doe (ed.), Jo)"),
        "not an entry\n==========\n",
        entry("On a page.", "page 3-3", book="scan"),
        entry("About it.", "page 3", "Note", book="scan"),
        entry("<このアイテムのクリップの上限に達しました>"),
        entry("<div>").removesuffix("==========\n"),
        deck="Read",
    )

    assert [note.fields[:4] for note in alice.notes] == [
        ["Alone.", "", "A:: B", "Doe (ed.), Jo"],
        ["On a page.", "About it.", "scan", ""],
        ["&lt;div&gt;", "", "Tides", "Voss, Maren"],
    ]
    assert "Read::A: B" in deck_modes(alice)
    assert "Entries left out because they could not be read: 1 (line 6)." in result["warnings"]


def test_readwise_goes_by_the_names_of_its_columns(alice, tmp_path):
    alice.import_file(SOURCES / "readwise-new.csv")
    (other := tmp_path / "other.csv").write_text(
        "Title;Author;Highlight;Location\nB;A;Second;20\nB;A;First;3\n"
    )
    alice.import_file(other)

    assert [(note.fields, note.tags) for note in alice.notes] == [
        (["First line.<br>Second line.", "", "Notes on Fog", "example.org", ""], ""),
        (
            [
                'Tides keep their own ledger, and it "always" balances.',
                *("Compare with chapter two.", "The Salt Road", "Maren Voss", "Location 180"),
            ],
            "favorite sea travel",
        ),
        (["First", "", "B", "A", "Location 3"], ""),
        (["Second", "", "B", "A", "Location 20"], ""),
    ]


def test_a_separator_forces_the_table_reader(alice):
    assert alice.import_file(SOURCES / "readwise-old.csv", separator="comma", header=True)["cards"] == 2
    assert deck_modes(alice) == {"readwise-old": "graded"}


def test_too_many_highlights_and_none_are_refused(alice, tmp_path, monkeypatch):
    (path := tmp_path / "clippings.txt").write_text(entry("", kind="Bookmark"))
    assert (
        alice.try_import(path).error
        == "This file has no highlights to import. Bookmarks, left out: 1 (line 1)."
    )
    monkeypatch.setattr(limits, "HIGHLIGHTS", 1)
    for name in ("clippings-english.txt", "readwise-new.csv"):
        assert alice.try_import(SOURCES / name).error == "The file has more highlights than the limit of 1."


def test_selected_words_become_a_cloze_card_that_names_its_source(alice, bob, load):
    load(entry("The sea & the\nsky, then the\nsky {{c9::x}}."))
    path = f"cards/{alice.cards.get().pk}/gap/"
    body = {"text": "the sky", "preceding": "The sea & thesky, then "}

    change = alice.post(path, body, status=201)

    card = alice.cards.get(deck__name="Highlights::Tides::Graded")
    text = "The sea &amp; the<br>sky, then {{c1::the<br>sky}} {&#123;c9::x}}."
    assert card.note.fields == [text, "From Tides · Voss, Maren · Location 10–11"]
    assert [each["id"] for each in alice.queue()] == [card.pk]
    assert "already" in alice.post(path, body, status=409)["detail"]
    assert "text" in alice.post(path, {"text": "elsewhere"}, status=400)
    assert "text" in alice.post(path, {"text": "Voss"}, status=400)  # This is the author.
    bob.post(path, body, status=404)
    alice.undo(change)
    assert (alice.queue(), alice.notes.count()) == ([], 1)
    alice.post(path, body, status=201)

"""Cards in the syntax of Obsidian's plugin and of hashcards."""

import json
from io import StringIO

import pytest
from django.core.management import call_command

from collection.formats import limits
from collection.formats.detection import format_of_text
from collection.formats.markdown.reader import read_markdown
from collection.formats.markdown.vault import Vault
from collection.formats.warnings import Warnings
from collection.importing.uploads import start_undo
from core.models import Import, MediaFile
from tests.support.files import SOURCES, write_zip


@pytest.fixture
def load(alice, tmp_path):
    def run(text, name="cards.md", **options):
        (path := tmp_path / name).write_text(text, encoding="utf-8")
        return alice.import_file(path, **options)

    return run


def read(text):
    notes = read_markdown(Vault.of_text("f.md", text), warnings := Warnings())
    return [(note.front, note.back) if note.back else note.front for note in notes], warnings.lines()


def test_obsidian_cards_get_their_decks_content_and_schedules(alice):
    alice.import_file(SOURCES / "obsidian-basic.md")

    assert [note.fields for note in alice.notes] == [
        ["Longest river of France", "The Loire", ""],
        ["el río", "the river", "yes"],
        [
            '<h3>Which river is this?</h3>\n<p><img src="delta.png" width="300"></p>',
            "The Nile river, at its delta.",
            "",
        ],
        ["The Danube rises in {{c1::Germany}} and ends in the {{c2::Black Sea::a sea}}."],
        ["estuary", "The tidal mouth of a river", "yes"],
        ["Shortest word for a small stream", "rill", ""],
    ]
    cards = [alice.card(pk) for pk in alice.cards.order_by("note", "ord").values_list("pk", flat=True)]
    assert [card["deck_name"].removeprefix("flashcards::") for card in cards] == ["geography"] * 6 + [
        "words"
    ] * 2 + ["trivia"]
    assert [(card["due"], card["interval_days"]) for card in cards[:5]] == [
        *(("2024-08-16", 51), ("2024-08-01", 4), (None, 0), ("2024-09-06", 12), (None, 0))
    ]
    assert (cards[3]["stability"], cards[3]["difficulty"], cards[3]["reps"]) == (12.4, 5.5, 3)
    assert cards[0]["stability"] > cards[1]["stability"] > 0


def test_code_and_maths_are_never_syntax():
    cards, warnings = read((SOURCES / "obsidian-code-maths.md").read_text())

    assert cards[0][0].endswith("(1 == 1) &lt;&lt; (2 == 3);\n\n// ?\n</code></pre>")
    assert cards[1:] == [
        ("The header for <code>std::sort</code>", "<code>&lt;algorithm&gt;</code>"),
        (r"Derivative of \(x^2\)", r"\(2x\)"),
        (r"Sum of the first \(n\) integers", r"\[\frac{n(n+1)}{2}\]"),
        r"{{c1::Sine}} and {{c1::cosine}} have period {{c2::\(2\pi\)::in radians}}.",
    ]
    assert warnings == []


def test_hashcards_deletions_count_in_maths_and_a_stray_line_is_named():
    cards, warnings = read((SOURCES / "hashcards-code-maths.md").read_text())

    assert cards[1:] == [
        r"The interval \([0, 1]\) is {{c1::closed}}, and \(2^3 = {{c2::8}}\).",
        '<p><img src="circle.png"></p>\n' + r"<p>The area of this shape is {{c1::\(\pi r^2\)}}.</p>",
    ]
    assert warnings == [
        "Text outside any card, left out: 1 (f.md line 1).",
        "Cards that are written twice, added once: 1 (f.md line 17).",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a::b\nc:::d::e", [("a", "b"), ("c", "d::e")]),
        ("Q\n?\nline\nkey::value", [("Q", "line<br>key::value")]),
        ("What is std::vector\n?\nA ==list==", [("What is std::vector", "A <mark>list</mark>")]),
        ("a::b\nnext ==gap==\nc::d", [("a", "b"), "next {{c1::gap}}", ("c", "d")]),
        ("Use ==std::vector== here\n\na==b::c==d", ["Use {{c1::std&#58;:vector}} here", ("a==b", "c==d")]),
        ("one\n?\n1\n<!--SR:!2024-08-16,51,230-->\ntwo\n?\n2", [("one", "1"), ("two", "2")]),
        ("==2;;b== and ==a== and ==7;;c==", ["{{c1::b}} and <mark>a</mark> and {{c2::c}}"]),
        ("==as;;one== ==aa;;two==", ["{{c1::one}} {{c1,2::two}}"]),
        (
            "==**bold**== and ==`a::b`== and ==$x^{y^{2}}$==",
            [
                "{{c1::<strong>bold</strong>}} and {{c2::<code>a&#58;:b</code>}} and "
                r"{{c3::\(x^&#123;y^&#123;2&#125;&#125;\)}}"
            ],
        ),
        ("if a == b or c == d\n\n`x==y` and `y==z`\n\nq::a", [("q", "a")]),
        ("costs $5 and $6::no maths", [("costs $5 and $6", "no maths")]),
        (
            "$a_1 * b_1 * c$::List<String> is <b>bold</b>",
            [(r"\(a_1 * b_1 * c\)", "List&lt;String&gt; is <b>bold</b>")],
        ),
        ("<!--\nold::card\n-->\n  ```\n  in::fence\n  ```\nnew::card #flashcards/x", [("new", "card")]),
        ("Anki’s {{c1::way}} works", ["Anki’s {{c1::way}} works"]),
        (
            "---\ntitle: a::b\n---\n[[Page#Part]]::![[x.mp3]] ![](a%20b.png)",
            [("Page › Part", '[sound:x.mp3] <img src="a b.png">')],
        ),
        (
            "---\nQ: one\nA: 1\n---\nQ: two\nA: ```py\nQ: no\n```",
            [("one", "1"), ("two", '<pre><code class="language-py">Q: no\n</code></pre>')],
        ),
        ("C: A [![](x.png)] and [b[0]] or \\[c\\]", ['A {{c1::<img src="x.png">}} and {{c2::b[0]}} or [c]']),
    ],
)
def test_syntax(text, expected):
    assert read(text) == (expected, [])


def test_a_piece_that_cannot_be_read_is_skipped_and_named(alice, tmp_path):
    files = {
        "v/a.md": "Q: no answer\n\nQ: q\nA: a\nA: stray\n\nC: no gap\n",
        "v/sub/b.md": "?\nnothing above\n\nx::y <!--SR:!soon,1,250-->\n\nempty::\n",
        "v/c.md": "é::e".encode("utf-16"),
        "v/.trash/d.md": "old::card",
        "__MACOSX/v/._a.md": b"\0\5",
    }
    result = alice.import_file(write_zip(tmp_path / "v.zip", files))

    assert sorted(alice.cards.values_list("deck__name", "note__sort_text")) == [("a", "q"), ("sub::b", "x")]
    assert result["warnings"] == [
        "Cards left out because their question or answer is missing: "
        "3 (a.md line 1, sub/b.md line 1, sub/b.md line 6).",
        "Answers left out because they follow no question: 1 (a.md line 5).",
        "Cloze cards left out because no text is in a pair of [brackets]: 1 (a.md line 7).",
        "Files left out because they are not saved with the encoding UTF-8: 1 (c.md).",
        "Cards that start as new, because their schedule cannot be read: 1 (sub/b.md line 4).",
    ]


VAULT = {
    "notes/a.md": "![[Delta.PNG|30]]::![](../sound/ö.mp3)\n\n"
    "Own ![](img/x.png)::$\\norm{v} \\in \\R$\n\nSee::![[Sea#Salt]]",
    "b.md": "Q: Other ![](@/img/x.png)\nA: ![](../../secret.png)",
    "Sea.md": "# Salt\nIt is *salty*.\n# Depth\nDeep.",
    "macros.tex": "\\R \\mathbb{R}\n\\norm \\lVert #1 \\rVert\n\\unused x",
    "deep/down/delta.png": "delta",
    "sound/ö.mp3": "sound",
    "img/x.png": "top",
    "notes/img/x.png": "inner",
    "unused.png": "unused",
}


@pytest.mark.parametrize("form", ["folder", "zip", "zip from Windows"])
def test_a_folder_brings_the_pictures_sounds_and_macros_that_its_cards_use(alice, tmp_path, form):
    (tmp_path / "secret.png").write_text("outside the folder")
    if form == "folder":
        for name, content in VAULT.items():
            (path := tmp_path / "vault" / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8")
        (tmp_path / "vault" / "secret.png").symlink_to(tmp_path / "secret.png")
        source = tmp_path / "vault"
    else:
        slash = "/" if form == "zip" else "\\"
        source = write_zip(
            tmp_path / "v.zip", {f"v/{name}".replace("/", slash): each for name, each in VAULT.items()}
        )

    call_command("importfile", "alice", source, "--json", stdout=(output := StringIO()), stderr=StringIO())

    result, files = json.loads(output.getvalue()), dict(MediaFile.objects.values_list("name", "size"))
    (inner,) = files.keys() - {"delta.png", "ö.mp3", "x.png"}
    assert (result["media"], files["x.png"], files[inner]) == (4, len("top"), len("inner"))
    macros = r"\def\R{\mathbb{R}}\def\norm#1{\lVert #1 \rVert}"
    assert [note.fields[:2] for note in alice.notes] == [
        ['Other <img src="x.png">', '<img src="secret.png">'],
        ['<img src="delta.png" width="30">', "[sound:ö.mp3]"],
        [f'Own <img src="{inner}">', rf"\({macros}\norm{{v}} \in \R\)"],
        ["See", "It is <em>salty</em>."],
    ]
    assert result["warnings"] == ["Pictures or sounds that notes use but that are missing: 1 (secret.png)."]


def test_the_command_brings_the_pictures_beside_a_single_file(alice, tmp_path):
    (tmp_path / "img").mkdir()
    (tmp_path / "img" / "delta.png").write_text("delta")
    (path := tmp_path / "rivers.md").write_bytes((SOURCES / "hashcards-basic.md").read_bytes())

    call_command("importfile", "alice", path, stdout=StringIO(), stderr=StringIO())

    assert [file.name for file in MediaFile.objects.all()] == ["delta.png"]
    assert set(alice.cards.values_list("deck__name", flat=True)) == {"Rivers"}


def study_all(learner):
    for card in learner.cards:
        learner.answer(card.pk)
    return set(learner.cards.values_list("pk", "due_ms", "stability"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Capitol of France::Paris", "Capital of France::Paris"),
        ("Capital of France::Lyon", "Capital of France::Paris"),
        ("Capitol of France::Pariss", "Capital of France::Paris"),
        ("teh::el", "the::el"),
        (
            "Q: Longest rivr?\nA: Loire\n\nQ: Deepest sea?\nA: Pacific",
            "Q: Deepest sea?\nA: Pacific\n\nQ: Longest river?\nA: Loire",
        ),
        ("C: The capital is [Lyon].", "C: The capital is [Paris]."),
        ("C: The [Loir] is in [France].", "C: The [Loire] lies in [France]."),
        ("==2== is prim\n\nkept::same", "==2== is prime\n\nkept::same"),
    ],
)
def test_a_corrected_card_keeps_its_history(alice, bob, load, tmp_path, before, after):
    load(before)
    progress = study_all(alice)

    result = load(after)

    assert (result["notes"], result["updated_notes"], result["warnings"]) == (0, 1, [])
    assert set(alice.cards.values_list("pk", "due_ms", "stability")) == progress
    bob.import_file(tmp_path / "cards.md")
    assert sorted(note.fields for note in alice.notes) == sorted(note.fields for note in bob.notes)
    assert load(after)["updated_notes"] == 0


@pytest.mark.parametrize(
    ("before", "after", "name"),
    [
        ("What is 2+2?::4", "What is 2+3?::5", "cards.md"),
        ("Is 7 prime?::yes", "Is 11 prime?::yes", "cards.md"),
        ("Capital of France::Paris\nkept::same", "Capital of Spain::Madrid\nkept::same", "cards.md"),
        ("bank::Ufer", "bank::banque", "french.md"),
        ("#flashcards/de\n\nbank::Ufer", "#flashcards/fr\n\nbank::banque", "cards.md"),
    ],
)
def test_another_card_does_not_take_over_a_history(alice, load, before, after, name):
    load(before)
    first = alice.notes[0]

    result = load(after, name)

    assert (result["notes"], result["updated_notes"], alice.notes[0].fields) == (1, 0, first.fields)


def test_a_card_is_followed_into_a_renamed_file_and_into_another(alice, load):
    load("one::1\ntwo::2\nthre::3\nfuor::4")
    assert load("one::1\ntwo::2\nthree::3\nfuor::4", "renamed.md")["updated_notes"] == 1
    assert load("fuor::4", "other.md")["notes"] == 0
    assert load("four::4", "other.md")["updated_notes"] == 1

    assert [note.fields[0] for note in alice.notes] == ["one", "two", "three", "four"]
    assert load("one::1\ntwo::2", "renamed.md")["warnings"] == [
        "Cards that are no longer in their file, and stay until you delete them: 1 (three)."
    ]


def test_gaps_keep_their_cards_when_others_come_and_go(alice, load):
    load("C: The Loire flows through [Tours] and [Nantes].")
    study_all(alice)
    tours, nantes = alice.cards.order_by("ord")

    for _ in range(2):
        load("C: The [Loire] flows through Tours and [Nantes].")
        assert alice.notes.get().fields == ["The {{c3::Loire}} flows through Tours and {{c2::Nantes}}."]
        assert list(alice.cards.order_by("ord").values_list("ord", "reps")) == [(1, 1), (2, 0)]

    start_undo(Import.objects.order_by("pk")[1])
    alice.finish_jobs()
    assert list(alice.cards.order_by("ord")) == [tours, nantes]


def test_a_reverse_card_goes_and_returns_with_its_progress(alice, load):
    load("a:::b")
    progress = study_all(alice)
    assert (load("a::b")["cards"], alice.cards.count()) == (0, 1)
    assert load("a:::b")["cards"] == 1
    assert set(alice.cards.values_list("pk", "due_ms", "stability")) == progress


def test_own_edits_and_answers_win_over_the_file(alice, load):
    load("Capitol::Paris <!--SR:!2024-08-16,51,230-->")
    alice.patch(f"notes/{alice.notes.get().pk}/", {"fields": {"Back": "Paris, on the Seine"}})
    progress = study_all(alice)

    load("Capital::Paris <!--SR:!2030-01-01,900,230-->")

    assert alice.notes.get().fields == ["Capital", "Paris, on the Seine", ""]
    assert set(alice.cards.values_list("pk", "due_ms", "stability")) == progress


def test_notes_that_went_through_an_export_are_recognised(alice, bob, load, export, tmp_path):
    load("a::b\n\n==c== d")
    bob.import_file(export(alice, "package"))
    assert bob.import_file(tmp_path / "cards.md")["notes"] == 0


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("Hund::dog, hound\nKatze::cat, kitty", "Pasted", "markdown"),
        ("Q: One, two?\nA: Three, four.\nQ: a, b\nA: c, d", "cards.csv", "markdown"),
        ("Yes, ==this==, here.\nAnd, ==that==, there.", "cards.md", "markdown"),
        ("Just prose, and more.\nAnd, so on.", "notes.md", "markdown"),
        ("dog,perro,animals::pets\ncat,gato,animals::pets", "Pasted", "table"),
        ("Lang::es,dog,perro\nLang::es,cat,gato", "words.csv", "table"),
        ("std::vector\tan array\nstd::map\ta tree", "cards.md", "table"),
        ("{{c1::Paris}} is a city\n{{c1::Rome}} is one", "Pasted", "table"),
        ("{{c1::Paris}} is a city,France\n{{c12::Rome}} is one,Italy", "Pasted", "table"),
        ('exam,"Q: Why?\nA: So.\nQ: How?\nA: Thus."\nother,row', "Pasted", "table"),
        ("Q: Why?,A: So\nQ: How?,A: Thus", "Pasted", "table"),
        ("dog,perro,#flashcards\ncat,gato,#flashcards", "Pasted", "table"),
        ("#separator:tab\na::b\tc", "cards.md", "table"),
        ("C: drive,[hard disk]\nD: drive,[disc]", "Pasted", "table"),
        ("dog - perro\ncat - gato", "Pasted", "table"),
    ],
)
def test_markdown_and_tables_are_told_apart(text, name, expected):
    assert format_of_text(text, name) == expected


def test_a_separator_forces_the_table_reader(alice, load):
    load("**a**::b", separator="::")
    assert [(note.note_type.name, note.fields) for note in alice.notes] == [("Basic", ["**a**", "b"])]


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MARKDOWN_FILES", "The file has more Markdown files than the limit of 1."),
        ("MARKDOWN_NOTES", "The file has more cards than the limit of 1."),
        ("MARKDOWN_BYTES", "The Markdown is larger than the limit"),
        ("MARKDOWN_FILE_BYTES", "Files left out because they are over 0 MB: 2 (a.md, b.md)."),
        ("CARD_TEXT_LENGTH", "more than 1 characters: 2 (a.md line 1, b.md line 1)."),
    ],
)
def test_limits(alice, tmp_path, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 1)
    assert message in alice.try_import(write_zip(tmp_path / "v.zip", {"a.md": "a::b", "b.md": "c::d"})).error

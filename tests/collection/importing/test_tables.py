import html
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

from collection.formats.tables.cells import shown
from core.models import Note, NoteType
from tests.support.anki_oracle import visible_text
from tests.support.files import ANKI, DATA, EXPECTED, shared
from tests.support.learner import EASY

CLEAN = 'front,back,tags\nperro,"dog, hound",animal\ngato,cat,animal pet\nuno,1,\n'
NOTES = [(["perro", "dog, hound"], "animal"), (["gato", "cat"], "animal pet"), (["uno", "1"], "")]


@pytest.fixture
def import_text(alice, tmp_path):
    def run(text, *, fails=False, **options):
        (path := tmp_path / "words.csv").write_bytes(text.encode())
        return alice.try_import(path, **options).error if fails else alice.import_file(path, **options)

    return run


def notes():
    return list(Note.objects.order_by("pk").values_list("fields", "tags"))


def fields():
    return [values for values, _ in notes()]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Spanish words\n\n" + CLEAN + "\n,,\n  \n",
        "Exported,2026-01-01,\n\n" + CLEAN,
        "```csv\n" + CLEAN + "```\n",
        "sep=;\nFRONT ;Back;Tags\nperro;dog, hound;animal\n\ngato;cat;animal pet\nuno;1;\n",
        "front;back;tags\nperro;dog, hound;animal\ngato;cat;animal pet\nuno;1;\n",
        "Tags\tAnswer\tQuestion\nanimal\tdog, hound\tperro\nanimal pet\tcat\tgato\n\t1\tuno",
        'front, back, tags,\nperro, "dog, hound", animal,\ngato, cat, animal pet,\nuno, 1, ,\n',
        "#Separator:Pipe,,\n#tags column:3,,\nperro|dog, hound|animal\n"
        "# a comment\ngato|cat|animal pet\nuno|1|\n",
        "#separator:;\n#columns:Back;Front;Tags\ndog, hound;perro;animal\ncat;gato;animal pet\n1;uno;\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_notes(import_text, alice, text):
    import_text(text)
    assert notes() == NOTES
    assert set(alice.cards.values_list("deck__name", "note__note_type__name")) == {("words", "Basic")}


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("time,note\n9:00,wake\n10:30,run", {}, [["9:00", "wake"], ["10:30", "run"]]),
        ("a - b - c\nx-ray - d", {"separator": " - "}, [["a", "b - c"], ["x-ray", "d"]]),
        (
            "dog,a loyal, furry animal\ncat,pet\ncow,farm",
            {},
            [["dog", "a loyal, furry animal"], ["cat", "pet"], ["cow", "farm"]],
        ),
        (
            '"To be" is from\tHamlet\n"open\tquote\nlast\tone',
            {},
            [['"To be" is from', "Hamlet"], ['"open', "quote"], ["last", "one"]],
        ),
        ('#include,a directive\n"two\nlines",x', {}, [["#include", "a directive"], ["two<br>lines", "x"]]),
        (
            "List<T>,a < b & c\nbold,<b>yes</b>",
            {},
            [["List&lt;T&gt;", "a &lt; b &amp; c"], ["bold", "<b>yes</b>"]],
        ),
        ("bold,<b>yes</b>", {"html": False}, [["bold", "&lt;b&gt;yes&lt;/b&gt;"]]),
        ("perro,dog\nquestion,answer", {}, [["perro", "dog"], ["question", "answer"]]),
        ("question,answer", {"header": False}, [["question", "answer"]]),
        ("Hund,Katze\na,b", {"header": True}, [["a", "b"]]),
        ("a,b,c", {"note_type": "basic", "columns": ["skip", "field:Back", "field:Front"]}, [["c", "b"]]),
        (
            "{{c1::One}} column, only\n{{c1::a}} {{c2::b}}",
            {},
            [["{{c1::One}} column, only", ""], ["{{c1::a}} {{c2::b}}", ""]],
        ),
    ],
)
def test_text_stays_whole(import_text, text, options, expected):
    import_text(text, **options)
    assert fields() == expected


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        ("a;b,c\nd;e,f", {}, "Both comma and semicolon"),
        ("word,meaning,example\na,b,c\nd,e,f,g", {}, "Line 3 has 4 columns"),
        ("front,back\n", {}, "no rows"),
        ("a,b", {"separator": "tab"}, "separator"),
        ("a,b", {"note_type": "Unknown"}, "no note type"),
        ("#tags column:last\na,b", {}, "must be followed by a number"),
        ("a,b\nc\0,d", {}, "Line 2"),
    ],
)
def test_what_is_ambiguous_or_wrong_is_named(import_text, text, options, cause):
    assert cause in import_text(text, fails=True, **options)
    assert notes() == []


def test_nothing_is_left_out_silently(import_text):
    warnings = " ".join(
        import_text("My title\nfront,back,source\na,b,c\n,no front,\n", note_type="Basic")["warnings"]
    )
    assert all(part in warnings for part in ("My title", "column names", "(source)", "line 4: no front"))


def test_a_note_type_is_made_to_fit_and_used_again(import_text, alice):
    import_text("word,reading,meaning\n猫,ねこ,cat")
    import_text("Word,Reading,Meaning\n犬,いぬ,dog")

    card = alice.card(alice.cards.first().pk)
    assert NoteType.objects.get().field_names == ["word", "reading", "meaning"]
    assert (visible_text(card["question"]), visible_text(card["answer"])) == ("猫", "猫 ねこ cat")


def test_a_changed_file_updates_notes_and_keeps_progress_even_where_fronts_repeat(import_text, alice):
    import_text("bank,river\nbank,money\ncat,pet")
    studied = alice.answer(alice.cards.last().pk, EASY)["card"]

    assert import_text("bank,river\nbank,money\ncat,pet")["unchanged_notes"] == 3
    report = import_text("bank,tilt\nbank,money\nbank,river\ncat,feline")

    assert (report["notes"], report["updated_notes"]) == (1, 1)
    assert fields() == [["bank", "river"], ["bank", "money"], ["cat", "feline"], ["bank", "tilt"]]
    assert alice.card(studied["id"])["due"] == studied["due"]


@pytest.mark.parametrize(
    ("header", "backs"),
    [
        ("#if matches:keep current", ["old"]),
        ("#if matches:keep both", ["old", "new"]),
        ("#match scope:notetype + deck\n#deck:Other", ["old", "new"]),
    ],
)
def test_the_file_can_say_what_to_do_with_matches(import_text, header, backs):
    import_text("a,old")
    import_text(f"{header}\na,new")
    assert [back for _, back in fields()] == backs


def test_ankis_text_export_comes_in_whole_without_its_note_types(alice):
    report = alice.import_file(ANKI / "notes.txt")

    assert report["notes"] == 66
    for expected in EXPECTED["notes"]:
        note = Note.objects.get(guid=expected["guid"])
        assert (list(filter(None, note.fields)), note.tags.split()) == (
            list(filter(None, expected["fields"])),
            expected["tags"],
        )


def test_ankis_text_export_changes_nothing_in_its_own_collection(alice):
    alice.import_file(ANKI / "current.apkg")
    report = alice.import_file(ANKI / "notes.txt")
    assert [report[key] for key in ("notes", "cards", "updated_notes", "unchanged_notes")] == [0, 0, 0, 66]


def test_a_workbook_is_read_as_its_cells_show(alice, tmp_path):
    book = Workbook()
    rows = [
        ["Title"],
        [],
        ["Front", "Back"],
        ["year", 1789],
        ["day", date(1789, 7, 14)],
        ["half", 0.5],
        ["sum", "=1+1"],
    ]
    for row in rows:
        book.active.append(row)
    book.active["B6"].number_format = "0%"
    book.create_sheet("More").append(["x", "y"])
    book.save(path := tmp_path / "book.xlsx")

    assert alice.import_file(path, sheet="Sheet")["notes"] == 4
    alice.import_file(path, sheet="More")

    assert fields() == [["year", "1789"], ["day", "1789-07-14"], ["half", "50%"], ["sum", "=1+1"], ["x", "y"]]


@pytest.mark.parametrize(
    ("name", "count", "width"), [("text-csv-japanese.csv", 2140, 3), ("text-anki-guid-tags.txt", 395, 8)]
)
def test_real_files_need_no_options(alice, name, count, width):
    assert [alice.import_file(shared(f"samples/{name}"))["notes"] for _ in range(2)] == [count, 0]
    assert len(NoteType.objects.get().fields) == width


def fronts_and_backs(learner):
    return [note["fields"] for note in learner.get("notes/")["results"]]


@pytest.mark.parametrize("header", ["id,front,back", "Category,Question,Answer", ",word,meaning"])
def test_a_row_number_or_category_is_not_the_question_nor_what_notes_are_matched_by(alice, tmp_path, header):
    for name, rows in (("one", "1,Peru,Lima\n2,Chile,Santiago"), ("two", "1,Mali,Bamako\n2,Togo,Lomé")):
        (path := tmp_path / f"{name}.csv").write_text(f"{header}\n{rows}")
        assert alice.import_file(path)["notes"] == 2
    assert "Peru" in alice.card(alice.search("Peru")[0])["question"]


def test_a_table_may_begin_in_the_second_column(alice, tmp_path):
    (path := tmp_path / "t.csv").write_text(",Front,Back\n,perro,dog")
    alice.import_file(path)
    assert fronts_and_backs(alice) == [{"Front": "perro", "Back": "dog"}]


def test_two_stray_quotation_marks_do_not_swallow_the_rows_between(alice, tmp_path):
    (path := tmp_path / "t.tsv").write_text("\"To be\tHamlet\nfoo\tbar\ninch\t5\"\n'-ing'\tan ending")
    alice.import_file(path)
    assert [note["Front"] for note in fronts_and_backs(alice)] == ['"To be', "foo", "inch", "'-ing'"]


def test_pairs_may_have_their_own_separator_between_rows(alice, tmp_path):
    (path := tmp_path / "t.txt").write_text("cell\tbasic unit\nof life;DNA\tgenes;oops")
    report = alice.import_file(path, separator="tab", row_separator=";")
    assert [note["Back"] for note in fronts_and_backs(alice)] == ["basic unit<br>of life", "genes", ""]
    assert "without the separator" in report["warnings"][0]


def test_a_workbook_gives_what_its_first_visible_sheet_shows(alice, tmp_path):
    cells = [
        (5, '0 "kg"', "5 kg"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, "#,##0.00\\ [$€-407]", "-1,234.50 €"),
        (1.5, "# ?/?", "1 1/2"),
        (1 / 3, "0.00", "0.33"),
        (1 / 3, "0%", "33%"),
        (7, "000", "007"),
        (1711917152251, "0.00E+00", "1711917152251"),
        ("a_x000D_\nb", "General", "a<br>b"),
    ]
    book = Workbook()
    book.active.append(["hidden", "sheet"])
    sheet = book.create_sheet()
    book.active.sheet_state, book.active = "hidden", sheet
    for row, (value, pattern, _) in enumerate(cells, 1):
        sheet.append([f"row {row}", value])
        sheet.cell(row, 2).number_format = pattern
    book.save(tmp_path / "t.xlsx")

    alice.import_file(tmp_path / "t.xlsx")

    assert [note["Back"] for note in fronts_and_backs(alice)] == [text for _, _, text in cells]


def test_superscript_in_a_cell_is_kept():
    cell = Workbook().active["A1"]
    cell.value = CellRichText("1 < 10", TextBlock(InlineFont(vertAlign="superscript"), "3"))
    assert shown(cell) == "1 &lt; 10<sup>3</sup>"


def decks_and_fields(learner):
    return sorted(learner.cards.values_list("deck__name", "note__fields"))


def test_a_row_matches_only_in_its_deck_and_the_subdecks_unless_asked(import_text, alice):
    import_text("dog,perro", deck="Spanish::Animals")

    report = import_text("dog,chien", deck="French")
    assert decks_and_fields(alice) == [("French", ["dog", "chien"]), ("Spanish::Animals", ["dog", "perro"])]
    assert "dog in Spanish::Animals" in report["warnings"][0]

    assert import_text("dog,el perro", deck="spanish")["updated_notes"] == 1
    assert import_text("dog,can", deck="Other", match_scope="collection")["updated_notes"] == 1
    assert decks_and_fields(alice) == [("French", ["dog", "chien"]), ("Spanish::Animals", ["dog", "can"])]


def test_importing_a_table_again_changes_only_what_changed_in_the_file(import_text, alice):
    import_text("front,back,tags\ndog,perro,old\ncat,gato,\ncow,vaca,\nhen,gallina,")
    dog, cat, cow, _ = Note.objects.order_by("pk")
    alice.patch(f"notes/{dog.pk}/", {"fields": {"Back": "el perro"}, "tags": ["mine"]})
    alice.patch(f"notes/{cat.pk}/", {"fields": {"Front": "the cat"}})
    alice.patch(f"notes/{cow.pk}/", {"fields": {"Back": "la vaca"}})

    report = import_text("front,back,tags\ndog,perro,old\ncat,gata,\ncow,res,\nhen,gallina,bird")

    assert notes() == [
        (["dog", "el perro"], "mine"),
        (["the cat", "gata"], ""),
        (["cow", "la vaca"], ""),
        (["hen", "gallina"], "bird"),
    ]
    counts = [report[key] for key in ("notes", "updated_notes", "unchanged_notes", "conflicting_notes")]
    assert counts == [0, 2, 1, 1]


@pytest.mark.parametrize("header", ["", "word,meaning,example\n"])
def test_a_table_with_one_more_column_updates_its_notes(import_text, alice, header):
    import_text(header.replace(",example", "") + "dog,perro\ncat,gato")
    studied = alice.answer(alice.cards.earliest("pk").pk, EASY)["card"]
    alice.patch(f"notes/{Note.objects.latest('pk').pk}/", {"fields": {"Back": "mine"}})

    report = import_text(header + "dog,perro,It barks\ncat,gato,It purrs\ncow,vaca,It moos")

    assert fields() == [["dog", "perro", "It barks"], ["cat", "mine", "It purrs"], ["cow", "vaca", "It moos"]]
    assert (report["notes"], report["updated_notes"]) == (1, 2)
    card = alice.card(studied["id"])
    assert (card["due"], visible_text(card["answer"])) == (studied["due"], "dog perro It barks")
    assert import_text("dog,el perro")["updated_notes"] == 1
    assert fields()[0] == ["dog", "el perro", "It barks"]


def test_a_column_that_the_notes_own_type_has_no_field_for_is_named(import_text):
    import_text("dog,perro", note_type="Basic (and reversed card)")

    report = import_text("front,back,example\ndog,can,It barks")

    assert fields() == [["dog", "can"]]
    assert "which has no field for them: 1 (example)" in " ".join(report["warnings"])


def test_rows_with_the_ids_of_unrelated_notes_are_notes_of_their_own(import_text):
    import_text("guid,front,back\n1,dog,perro", deck="Spanish")
    for _ in range(2):
        import_text("guid,word,reading,meaning\n1,猫,ねこ,cat", deck="Japanese")
    assert fields() == [["dog", "perro"], ["猫", "ねこ", "cat"]]


def test_quizlets_definitions_of_several_lines_stay_whole(alice):
    report = alice.import_file(DATA / "quizlet-lists.txt")

    assert fields() == [
        ["Name the primary colours", "- red<br>- blue<br>- yellow"],
        ["Largest planet", "Jupiter"],
        ["States of matter", "- solid<br>- liquid<br>- gas"],
    ]
    assert "joined to the definition above them: 4" in report["warnings"][0]


def test_rows_as_wide_as_the_table_are_never_dropped_for_a_guessed_header(import_text):
    import_text("dog\tHund\ncat\tKatze\ncow\tKuh\n\nquestion\tFrage\nhen\tHenne\nant\tAmeise")
    assert [front for front, _ in fields()] == ["dog", "cat", "cow", "question", "hen", "ant"]


def test_answers_that_are_about_html_stay_as_typed(import_text, alice):
    backs = ["</div>", "<br>", "&amp;", "<p></p>", "write &lt; for it", "<img>"]
    import_text("\n".join(f"question {n}\t{back}" for n, back in enumerate(backs)))
    assert [html.unescape(back) for _, back in fields()] == backs
    assert not any("<" in back for _, back in fields())


def test_line_breaks_and_entities_in_text_are_html(import_text):
    import_text("a\tone<br>two\nb\tTom &amp; Jerry")
    assert fields() == [["a", "one<br>two"], ["b", "Tom &amp; Jerry"]]


def test_every_visible_sheet_becomes_a_subdeck(alice, tmp_path):
    book = Workbook()
    book.active.title = "Spanish"
    book.active.append(["dog", "perro"])
    book.save(path := tmp_path / "Words.xlsx")
    alice.import_file(path)
    book.active.append(["cat", "gato"])
    for row in (["Back", "Front"], ["chien", "dog"]):
        (book["French"] if "French" in book else book.create_sheet("French")).append(row)
    book.create_sheet("Read me").append(["One column"])
    book.create_sheet("Secret").append(["x", "y"])
    book["Secret"].sheet_state = "hidden"
    book.save(path)

    warnings = " ".join(alice.import_file(path)["warnings"])

    assert decks_and_fields(alice) == [
        ("Words", ["dog", "perro"]),
        ("Words::French", ["dog", "chien"]),
        ("Words::Spanish", ["cat", "gato"]),
    ]
    assert "“Read me” was left out" in warnings
    assert "Hidden sheets, not read: 1 (Secret)" in warnings
    assert alice.import_file(path)["unchanged_notes"] == 3

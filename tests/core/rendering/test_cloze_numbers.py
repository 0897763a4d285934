import pytest

from core.models import Note
from core.rendering.cards import CardDetails, render_card
from core.rendering.cloze import number_problem


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("{{c501::a}}", 501),
        ("{{c1::a}} {{c0::b}}", 0),
        ("{{c1,501::a}}", 501),
        ("{{c1::{{c1234567::a}}}}", 1234567),
    ],
)
def test_a_number_that_makes_no_card_is_refused_with_its_cause(alice, text, number):
    message = f"Cloze numbers go from 1 to 500, so c{number} makes no card."
    note = alice.note(note_type="Cloze", Text="{{c500::a}}")
    new = {"deck": alice.deck(), "note_type": "Cloze", "fields": {"Text": text}}

    assert alice.post("notes/", new, status=400)["fields"] == [message]
    assert alice.patch(f"notes/{note['id']}/", {"fields": {"Text": text}}, status=400)["fields"] == [message]
    assert Note.objects.get().fields[0] == "{{c500::a}}"


def test_an_import_and_the_card_name_the_cause(alice, tmp_path):
    (path := tmp_path / "notes.txt").write_text("{{c1::a}} {{c501::b}}\tx\n{{c502::c}}\tx\n")

    warnings = alice.import_file(path, note_type="Cloze")["warnings"]

    assert any("makes no card, because its number is outside 1 to 500: 2" in line for line in warnings)
    note = Note.objects.get(sort_text__contains="c502")
    assert "c502 makes no card" in render_card(note.note_type.layout, note.fields, CardDetails()).problem


def test_a_label_of_an_image_occlusion_may_have_the_number_zero():
    assert number_problem(["{{c0::image-occlusion:text:text=Heart}}"]) is None

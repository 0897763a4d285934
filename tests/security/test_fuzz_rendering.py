"""Checks that any template and any field either render a card or give an error message."""

import pytest

from collection.editing.rich_text import rich_text
from core.collection_rules.notes import searchable
from core.rendering.cards import CardDetails, card_ordinals, render_card, template_problem
from core.rendering.layout import Layout, Template
from core.vocabulary import NoteKind
from tests.security.fuzzing import fuzz, random_text, watchdog

FIELD_PIECES = [
    *("{{c1::", "{{c2::", "{{c1,2::", "{{c0::", "{{c", "1,", "::", ":", "}}", "}", "{", "{{c1::a}}"),
    *("image-occlusion:", "rect:left=.1", "\\(", "\\)", "\\[", "\\]", "\\", "[$]", "[/$]", "[$$]", "[latex]"),
    *("[/latex]", "[sound:", "[anki:tts ", "[/anki:tts]", "[[type:", "[[type:A]]", "[", "]", "a[b]"),
    *("<img ", "src=", "<script ", "</script>", "<style>", "<!--", "-->", "<![", "<b>", "<br>", "<", ">"),
    *("url(", "@import ", '"', "'", "&", "&#", "&#xD800;", "&#0;", ";", "9", " ", "\n", "a", "é", "😀"),
]
TEMPLATE_PIECES = [
    *("{{A}}", "{{B}}", "{{#A}}", "{{^B}}", "{{/A}}", "{{/B}}", "{{FrontSide}}", "{{", "}}", "A", "#", "/"),
    *("cloze:", "cloze-only:", "type:", "nc:", "hint:", "text:", "furigana:", "tts en:", "{{cloze:A}}"),
    *("{{=<% %>=}}", "<%", "%>", "<!--", "-->"),
]
EVERY_FILTER = (
    "{{A}}{{cloze:A}}{{cloze-only:A}}{{text:A}}{{furigana:A}}{{tts en:A}}{{type:cloze:A}}{{type:A}}"
)


def show(question, answer, field, kind=NoteKind.NORMAL):
    layout = Layout("Type", kind, ["A", "B"], [template := Template("Card", question, answer)])
    template_problem(layout, template)
    card_ordinals(layout, [field, ""])
    card = render_card(layout, [field, ""], CardDetails())
    assert (card.question + card.answer).encode() or not card.problem
    return card


def edit(field):
    assert b"\0" not in searchable(field).encode()
    rich_text(field)


def test_templates():
    def check(rng):
        sides = (random_text(rng, TEMPLATE_PIECES, 6) for _ in range(2))
        show(*sides, random_text(rng, FIELD_PIECES), rng.choice(list(NoteKind)))

    fuzz(check, 2000)


def test_fields_and_cloze_deletions():
    def check(rng):
        field = rng.choice(["", "{{c1::"]) + random_text(rng, FIELD_PIECES) + rng.choice(["", "}}"])
        show(EVERY_FILTER, "{{FrontSide}}" + EVERY_FILTER, field, rng.choice(list(NoteKind)))
        edit(field)

    fuzz(check, 1500)


# These combining marks are not in canonical order, so Unicode normalisation has to sort them.
COMBINING_MARKS = "\u0301\u0316" * 300_000


@pytest.mark.parametrize(
    "field",
    [
        pytest.param(f"&#{'9' * 5000};", id="long reference"),
        pytest.param(f"[sound:&#{'9' * 5000};][anki:tts &#{'0' * 5000};]a[/anki:tts]", id="in a sound"),
        pytest.param(f'<img src="&#{"9" * 5000};">', id="in a file name"),
        pytest.param(f'<img src="{COMBINING_MARKS}">', id="combining marks"),
        pytest.param("{{c1::" * 20_000 + "}}" * 20_000, id="nested deletions"),
    ],
)
def test_a_field_that_once_crashed_or_hung(field):
    with watchdog():
        assert not show(EVERY_FILTER, "", field).problem
        edit(field)


@pytest.mark.parametrize(
    ("template", "field"),
    [
        pytest.param("{{A}}", "[[type:A]]" * 100_000, id="a field that names itself"),
        pytest.param("{{text:A}}" * 100_000, f"<{'a' * 10**6}>", id="much read and nothing shown"),
        pytest.param("{{" + "hint:" * 300_000 + "A}}", "a", id="a chain of filters"),
    ],
)
def test_a_card_that_needs_quadratic_work_is_refused(template, field):
    with watchdog():
        assert "longer than" in show(template, "", field).problem


@pytest.mark.parametrize("piece", [" ", "a ", "a:", "{{"])
def test_saving_a_note_type_with_a_tag_that_never_ends(alice, piece):
    note_type = alice.note()["note_type_id"]
    template = {"ord": 0, "name": "Card", "question": "{{Front}}{{" + piece * 200_000 + "a"}
    with watchdog():
        alice.patch(f"note-types/{note_type}/", {"templates": [template]}, status=202)
        alice.finish_jobs()

from random import Random

import anki.collection  # noqa: F401  (`anki.cards` can be imported only after this module.)
import pytest
from anki.cards import Card

from core.rendering.cards import CardDetails, card_ordinals, render_card
from core.rendering.layout import Layout, Template
from core.rendering.references import media_names
from core.vocabulary import NoteKind
from tests.support.anki_oracle import anki_collection, visible_text

NAMES = ["A", "B", "Long name"]


def layout(*sides, kind=NoteKind.NORMAL):
    return Layout(
        "Type",
        kind,
        NAMES,
        [Template(f"T{n}", *pair) for n, pair in enumerate(zip(sides[::2], sides[1::2], strict=True))],
    )


def cloze(text, ord=0):
    return render_card(
        layout("{{cloze:A}}", "{{cloze:A}}", kind=NoteKind.CLOZE), [text, "", ""], CardDetails(ord)
    )


def question(template, *values):
    return render_card(layout(template, ""), [*values, "", ""][:3], CardDetails()).question


@pytest.mark.parametrize(
    ("text", "question_text", "answer_text"),
    [
        (r"{{c1::\(\frac{1}{\sqrt{2}}\)}}", "[...]", r"\(\frac{1}{\sqrt{2}}\)"),
        (r"\(x = {{c1::\frac{1}{\sqrt{2}}}}\)", r"\(x = [...]\)", r"\(x = \frac{1}{\sqrt{2}}\)"),
        (r"\(\frac{{{c1::a}}}{b}\)", r"\(\frac{[...]}{b}\)", r"\(\frac{a}{b}\)"),
        (r"\({{c1::\{a\}}}\)", r"\([...]\)", r"\(\{a\}\)"),
        ("{{c1::if (x) {}} y", "[...] y", "if (x) { y"),
        ("{{c1::a}} {{c2::left open", "[...] {{c2::left open", "a {{c2::left open"),
    ],
)
def test_cloze_deletions_with_braces_end_at_the_intended_delimiter(text, question_text, answer_text):
    card = cloze(text)
    assert (visible_text(card.question), visible_text(card.answer)) == (question_text, answer_text)


def test_a_sound_in_a_cloze_has_no_player_and_front_side_sounds_do_not_autoplay():
    assert "data-sound" not in cloze("{{c1::[sound:a.mp3]}}").question
    card = render_card(
        layout("{{A}}", "{{FrontSide}}{{B}}"), ["[sound:a.mp3]", "[sound:b.mp4]", ""], CardDetails()
    )
    assert (
        card.answer.count("data-sound"),
        card.answer.count("data-autoplay"),
        card.answer.count("<video"),
    ) == (2, 1, 1)


def test_the_text_filter_does_not_turn_escaped_text_into_html_tags():
    assert question("{{text:A}}", "&lt;i&gt;<b>R&amp;D</b> &amp;lt;") == "&lt;i>R&D &amp;lt;"


def test_media_names_are_read_literally_and_url_encoded_on_the_card():
    markup = """<img alt='a>b' src="50% #1 &amp; 2.png"><img src=https://example.org/a.png>"""
    assert media_names(markup + "[sound:a (1).mp3]<style>a{b:url('_f.ttf')}</style>") == {
        "50% #1 & 2.png",
        "a (1).mp3",
        "_f.ttf",
    }
    assert 'src="50%25%20%231%20%26%202.png"><img src=https://example.org/a.png>' in question("{{A}}", markup)


def test_latex_is_shown_as_ankis_image():
    assert 'src="latex-9698c992334be77221be8c8c819909eca34fde9b.png"' in question("{{A}}", "[$]a^2[/$]")


@pytest.mark.parametrize(
    ("template", "cause"),
    [
        ("{{A}}{{<b>}}", "“&lt;b&gt;”"),
        ("{{#A}}{{A}}", "{{/A}} is missing"),
        ("{{#A}}" * 101 + "{{/A}}" * 101, "nested more than 100"),
        ("{{B}}", "empty"),
        ("{{A}}" * 30, "longer than"),
    ],
)
def test_a_card_that_cannot_be_shown_says_why(template, cause):
    assert cause in question(template, "x" * 10**6)


@pytest.mark.parametrize(
    "piece",
    [
        "{{c1::",
        "{{",
        "}}",
        "<",
        "<!--",
        "<img ",
        "<script",
        "[sound:",
        "[sound:a[",
        "[$]",
        "[anki:tts ]",
        r"\(",
        "a[",
        "url(",
        "[[type:",
    ],
)
def test_many_unclosed_delimiters_are_rendered_quickly_as_text(piece):
    # If the renderer rescanned the text from each opening delimiter, this test would take hours.
    text = piece * 50_000
    template = text.replace("{{", "{") + "{{furigana:A}}{{text:A}}{{cloze:A}}"
    card = render_card(layout(template, "", kind=NoteKind.CLOZE), ["{{c1::x}}" + text, "", ""], CardDetails())
    assert len(card.question) >= len(text) // 2
    assert media_names(text) <= {"url"}


def random_text(random, with_cloze, depth=0):
    words = [
        "word",
        " ",
        "猫[ねこ]",
        " お 茶[ちゃ]",
        "<b>b</b>",
        "<br>",
        "&nbsp;",
        "a &amp; b",
        "<div></div>",
        "é",
        "[sound:a.mp3]",
    ]
    pieces = random.choices(words, k=random.randrange(4))
    while with_cloze and depth < 3 and random.random() < 0.5:
        numbers, hint = random.choice(["1", "2", "3", "1,2"]), random.choice(["", "", "::hint"])
        pieces.insert(
            random.randint(0, len(pieces)),
            "{{c" + f"{numbers}::x{random_text(random, True, depth + 1)}{hint}" + "}}",
        )
    return "".join(pieces)


def random_template(random, with_cloze, depth=0):
    filters = ["", "", "text:", "hint:", "kana:", "kanji:", "furigana:", "text:kanji:", "edit:"]
    filters = ["cloze:", "cloze:", "cloze-only:", "text:cloze:", ""] if with_cloze else filters
    pieces = []
    for _ in range(random.randint(1, 3)):
        name, kind = random.choice(NAMES), random.random()
        if kind < 0.3 and depth < 3:
            name = random.choice([name, "Tags", *["c1", "c2"] * with_cloze])
            inside = random_template(random, with_cloze, depth + 1)
            pieces.append("{{" + random.choice("#^") + name + "}}" + inside + "{{/" + name + "}}")
        elif kind < 0.85:
            pieces.append("{{" + random.choice(["", " "]) + random.choice(filters) + name + "}}")
        else:
            pieces.append(
                random.choice(["fixed ", "<hr>", "<!-- {{Nothing}} -->", "{{Type}}", "{{Card}}", "{{Tags}}"])
            )
    return "".join(pieces)


@pytest.mark.parametrize("kind", [NoteKind.NORMAL, NoteKind.CLOZE])
def test_random_templates_generate_the_same_cards_and_text_as_anki(tmp_path, kind):
    random, is_cloze, compared = Random(7), kind == NoteKind.CLOZE, 0
    with anki_collection(tmp_path) as anki:
        for number in range(150):
            model = anki.models.new(f"Type {number}") | {"type": int(kind)}
            for name in NAMES:
                anki.models.add_field(model, anki.models.new_field(name))
            always, templates = "{{cloze:A}}" if is_cloze else "{{#B}}{{A}}{{/B}}", []
            for ord in range(1 if is_cloze else 2):
                front = f"{ord}{always}{random_template(random, is_cloze)}"
                templates.append(
                    Template(f"T{ord}", front, "{{FrontSide}}" + always + random_template(random, is_cloze))
                )
                anki.models.add_template(
                    model, anki.models.new_template(f"T{ord}") | {"qfmt": front, "afmt": templates[-1].answer}
                )
            our_layout = Layout(model["name"], kind, NAMES, templates)
            model = anki.models.get(anki.models.add_dict(model).id)
            for _ in range(4):
                note = anki.new_note(model)
                note.fields = [random_text(random, is_cloze) for _ in NAMES]
                note.tags = random.choice([[], ["tag"]])
                anki.add_note(note, 1)
                cards: list[Card] = note.cards()
                assert [card.ord for card in cards] == (
                    card_ordinals(our_layout, note.fields, " ".join(note.tags)) or [0]
                ), (our_layout, note.fields)
                for card in cards:
                    sides, anki_sides = (
                        render_card(our_layout, note.fields, CardDetails(card.ord, " ".join(note.tags))),
                        card.render_output(),
                    )
                    assert bool(sides.problem) == ("More information" in anki_sides.question_text), (
                        our_layout,
                        note.fields,
                    )
                    if not sides.problem:
                        compared += 1
                        assert visible_text(sides.question) == visible_text(anki_sides.question_text), (
                            our_layout,
                            note.fields,
                        )
                        assert visible_text(sides.answer) == visible_text(anki_sides.answer_text), (
                            our_layout,
                            note.fields,
                        )
    assert compared > 600

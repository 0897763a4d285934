import json
import re
import socket

import pytest
from playwright.sync_api import expect

from tests.support.files import ANKI
from tests.support.hostile_card import HOSTILE_ANSWER, HOSTILE_QUESTION
from tests.support.packages import GUIDS, edited_package
from tests.support.site import wait_for


@pytest.fixture
def study(visit, tmp_path):
    """Return a function that opens the study page with only the named fixture notes in the queue.

    The notes appear as new cards, in the order given.
    """

    def start(*keys, models=None, sql="", media=None, **options):
        only = "update notes set usn = -1;"
        for place, key in enumerate(keys):
            only += f"update notes set usn = {place} where guid = '{GUIDS[key]}';"
        only += """
            delete from notes where usn < 0;
            delete from cards where ord > 0 or nid not in (select id from notes);
            update cards set due = (select usn from notes where id = nid);
            update cards set type = 0, queue = 0, did = 1, odid = 0;
            delete from revlog;
        """
        visitor = visit(**options)
        visitor.site.json(
            "importfile", visitor.name, edited_package(tmp_path, only + sql, models=models, media=media)
        )
        visitor.page.goto("/")
        visitor.page.get_by_role("link", name="Start studying").click()
        return visitor, visitor.page

    return start


def templates(question, answer, name="Scripted"):
    return lambda types: types[name]["tmpls"][0].update(qfmt=question, afmt=answer)


def answer_easy(visitor):
    visitor.button("Show answer").click()
    visitor.button("Easy").click()


def test_maths_is_typeset_with_chemistry_and_a_deletion_inside_it(study):
    chemistry = r"update notes set flds = '\(\ce{2H2 + O2 -> 2H2O}\)' || char(31) || '\[3x^2\]' where usn = 0"
    visitor, page = study("mathjax", "mathjax-cloze", "latex-image", sql=chemistry)

    expect(visitor.card.locator("mjx-container svg").first).to_be_visible()
    page.keyboard.press("Space")
    expect(visitor.card.locator("mjx-container[display]")).to_be_visible()
    expect(visitor.card.locator("[data-mml-node=merror], [fill=red]")).to_have_count(0)
    visitor.look("card-maths")
    page.keyboard.press("4")
    expect(visitor.card.locator("mjx-container")).to_have_count(2)
    expect(visitor.card).not_to_contain_text("frac")
    answer_easy(visitor)
    page.keyboard.press("Space")
    wait_for(lambda: visitor.card.locator("img.latex").evaluate("image => image.naturalWidth"))


def test_occlusion_masks_lie_on_their_image(study):
    visitor, page = study("occlusion-hide-all", "occlusion-hide-one-grouped")
    image, asked = visitor.card.locator("img"), visitor.card.locator(".mask-active")

    expect(visitor.card.locator(".mask-other")).to_have_count(2)
    expect(visitor.card.locator(".mask-label")).to_have_text("Fig: 1")
    picture, mask = image.bounding_box(), asked.bounding_box()
    assert (
        (mask["x"] - picture["x"]) / picture["width"],
        mask["height"] / picture["height"],
    ) == pytest.approx((0.1, 0.3), abs=0.04)
    visitor.look("card-occlusion")
    page.keyboard.press("Space")
    expect(visitor.card.locator(".mask-revealed")).to_have_count(1)
    visitor.card.get_by_text("Toggle Masks").click()
    expect(visitor.card.locator(".occlusion-masks")).to_be_hidden()
    visitor.button("Easy").click()
    expect(asked).to_have_count(2)
    expect(visitor.card.locator(".mask-other")).to_have_count(0)


def test_sounds_play_by_themselves_in_order_and_again_on_request(study):
    visitor, page = study("audio-two")
    played = visitor.card.locator(".replay-button[data-played]")

    expect(played).to_have_count(2)
    page.keyboard.press("Space")
    expect(visitor.card).to_contain_text("The second")
    expect(played).to_have_count(0)
    visitor.card.locator(".replay-button").last.click()
    expect(played).to_have_count(1)
    wait_for(lambda: page.evaluate("document.activeElement === document.body"))
    page.keyboard.press("r")
    expect(played).to_have_count(2)


def test_speech_hints_furigana_and_night_mode(study):
    spy = (
        "<script>speechSynthesis.speak = (s) => document.body.append(`said ${s.text} in ${s.lang}`)</script>"
    )
    models = templates(spy + "{{tts ja_JP voices=Nobody:Front}}", "{{Back}}")
    visitor, _ = study("furigana-sentence", "script", models=models, color_scheme="dark")

    expect(visitor.card).to_have_class(re.compile(r"card card1 nightMode night_mode"))
    expect(visitor.card.locator("div.hint")).to_be_hidden()
    visitor.card.locator("a.hint").click()
    expect(visitor.card.locator("div.hint")).to_be_visible()
    visitor.button("Show answer").click()
    expect(visitor.card.locator("rt").first).to_have_text("あお")
    visitor.look("card-japanese")
    visitor.button("Easy").click()
    expect(visitor.card).to_contain_text("said Template script: in ja-JP")


@pytest.mark.parametrize(
    ("expected", "typed", "mode", "marked"),
    [
        ("élève", "e\u0301le\u0300ve", "", {"typeGood": ["élève"]}),
        ("ก็", "ก", "", {"typeGood": ["ก", "ก"], "typeMissed": ["-", "◌็"]}),
        ("élève", "eleve", "nc:", {"typeGood": ["élève"]}),
        (
            "cat",
            "<b>cut",
            "",
            {"typeBad": ["<b>", "u"], "typeGood": ["c", "t", "c", "t"], "typeMissed": ["a"]},
        ),
    ],
)
def test_a_typed_answer_is_compared_by_character(study, expected, typed, mode, marked):
    field = "{{type:" + mode + "Back}}"
    sql = f"update notes set flds = 'Type it' || char(31) || '{expected}';"
    visitor, page = study("script", models=templates("{{Front}}" + field, "{{FrontSide}}"), sql=sql)
    box = visitor.card.locator("input#typeans")

    expect(box).to_be_focused()
    page.keyboard.insert_text(typed)
    box.dispatch_event("keydown", {"key": "Enter", "isComposing": True, "bubbles": True})
    page.wait_for_timeout(100)
    expect(visitor.button("Show answer")).to_be_visible()
    page.keyboard.press("Enter")

    for name in ("typeGood", "typeBad", "typeMissed"):
        expect(visitor.card.locator(f".{name}")).to_have_text(marked.get(name, []))
    visitor.look("card-typed")
    page.keyboard.press("4")
    expect(page.locator("#finish")).to_be_visible()


def test_scripts_keep_state_from_question_to_answer_but_not_to_the_next_card(study):
    question = """{{Front}}<b id=out></b><script src="_lib.js"></script><script>
        const shown = (window.count = (window.count ?? 0) + 1);
        sessionStorage.setItem("from", sessionStorage.getItem("from") ?? fromLibrary);
        $("#out").text(`run ${shown}`);
    </script>"""
    answer = "{{FrontSide}}<script>out.append(` ${sessionStorage.getItem('from')}`)</script>"

    def both(types):
        for name in ("Scripted", "Basic"):
            templates(question, answer, name)(types)

    visitor, page = study("script", "basic", models=both, media={"_lib.js": b"var fromLibrary = 'library';"})
    for front in ("Template script:", "Capital of Veloria?"):
        expect(visitor.card).to_have_text(f"{front}run 1", use_inner_text=True)
        page.keyboard.press("Space")
        expect(visitor.card.locator("#out")).to_have_text("run 2 library")
        page.keyboard.press("4")


def test_a_hostile_card_cannot_escape_its_sandbox(study):
    with socket.create_server(("127.0.0.1", 0)) as outside:
        where = {"outside": f"http://127.0.0.1:{outside.getsockname()[1]}"}
        visitor, page = study(
            "script", "basic", models=templates(HOSTILE_QUESTION % where, HOSTILE_ANSWER % where)
        )

        # The card's forged key presses can reveal the answer, but must not grade the card.
        expect(visitor.button("Good")).to_be_visible()
        expect(visitor.card.locator("#out")).to_contain_text("navigate")
        assert set(json.loads(visitor.card.locator("#out").inner_text()).values()) == {"refused"}
        visitor.card.evaluate("() => { setTimeout(leave) }")
        wait_for(lambda: page.wait_for_timeout(50) or not visitor.card.locator("#out").count())

        assert visitor.api("reviews/")["count"] == 0
        visitor.button("Easy").click()
        expect(visitor.card).to_have_text("Capital of Veloria?")
        outside.setblocking(False)
        with pytest.raises(BlockingIOError):
            outside.accept()
    visitor.expect_errors("Content Security Policy", "sandboxed")


def test_every_fixture_card_shows_without_an_error(visit):
    visitor = visit()
    visitor.site.json("importfile", visitor.name, ANKI / "no-scheduling.apkg")
    visitor.page.goto("/study/")
    expect(visitor.button("Show answer")).to_be_visible()
    for _ in range(visitor.api("study/next/")["counts"]["new"]):
        answer_easy(visitor)
    expect(visitor.page.locator("#finish")).to_contain_text("Done for today")
    visitor.expect_errors("404")  # The fixture deliberately refers to one missing picture.

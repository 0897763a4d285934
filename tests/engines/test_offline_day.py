"""A whole day of study with the server stopped, in every engine."""

import random
from contextlib import ExitStack, contextmanager
from datetime import UTC, date, datetime, timedelta
from urllib.parse import urlsplit
from uuid import uuid4

import pytest

from scheduling.intervals.fuzz import fuzz_range
from tests.engines.browser import Browser
from tests.engines.deck import PICTURE, Deck
from tests.engines.drivers import ENGINES
from tests.support.files import ROOT
from tests.support.site import fresh_site

ANSWERS, REVIEW_CARDS, NEW_CARDS = 300, 120, 50
# The rollover is half a day away, so that it cannot fall into the test.
ROLLOVER = str((datetime.now(UTC).hour + 12) % 24)
PLAYED = ".replay-button[data-played]:not(.unplayable)"
# Real key presses through WebDriver would take minutes, so most answers are key events made in the page.
GIVE_ANSWERS = """const [ratings, done] = arguments;
const press = (key, code) =>
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, code, bubbles: true }));
const pause = () => new Promise((resolve) => setTimeout(resolve, 5));
(async () => {
    for (const rating of ratings) {
        press(" ", "Space");
        await pause();
        press(`${rating}`, `Digit${rating}`);
        await pause();
    }
})().then(done);"""


@pytest.fixture(scope="module")
def own_site(tmp_path_factory):
    with fresh_site(tmp_path_factory.mktemp("site")) as site:
        yield site.start()
        assert "Traceback" not in site.output


def learner_with_cards(site, last_studied):
    """Return a new learner's login link, deck and cards. Each card has a picture and a sound."""
    made = site.add_user(f"learner-{uuid4().hex[:8]}", "--timezone", "UTC", "--rollover", ROLLOVER)
    deck = Deck(site, made["token"])
    site.api(deck.token, "model/", {"fits_nightly": False}, "PATCH")
    site.api(deck.token, f"decks/{deck.id}/", {"new_per_day": NEW_CARDS}, "PATCH")
    media = f'<img src="{deck.upload("icon.png", PICTURE)}">{deck.sound_tag(0.1)}'
    cards = [deck.add(f"question {number} {media}") for number in range(REVIEW_CARDS + NEW_CARDS)]
    earlier = {"rating": 4, "answered_at": last_studied.isoformat()}
    deck.api(
        "answers/", {"answers": [earlier | {"card": pk, "key": str(uuid4())} for pk in cards[:REVIEW_CARDS]]}
    )
    return site.url + urlsplit(made["login_url"]).path, deck, cards


@contextmanager
def device(engine, site, profile):
    """Yield a function that closes the browser if it is open, and opens it with the same data."""
    with ExitStack() as running:
        browsers = []

        def reopen():
            if engine == "webkit" and browsers:
                # WebKit's driver forgets all data when the browser ends, so only the window is closed.
                driver = browsers[-1].driver
                old = driver.current_window_handle
                driver.switch_to.new_window("window")
                new = driver.current_window_handle
                driver.switch_to.window(old)
                driver.close()
                driver.switch_to.window(new)
                return browsers[-1]
            running.close()
            driver = running.enter_context(
                ENGINES[engine]() if engine == "webkit" else ENGINES[engine](profile)
            )
            driver.set_script_timeout(200)
            browsers.append(Browser(engine, driver, site.url))
            return browsers[-1]

        yield reopen


def study(browser, ratings):
    """Answer the first cards with real keys, and check that their picture shows and their sound plays."""
    browser.open("/")
    browser.find("#is-offline")
    browser.screenshot("offline-today")
    browser.click("studying")
    for number, rating in enumerate(ratings[:3]):
        browser.until(lambda: browser.card_script("return document.images[0].naturalWidth") == 192)
        if number:  # A browser plays nothing before the first key press.
            browser.expect_count_on_card(PLAYED, 1)
        browser.press(" ")
        browser.expect_count_on_card("#answer", 1)
        browser.press(str(rating))
        browser.expect_count_on_card("#answer", 0)
    browser.driver.execute_async_script(GIVE_ANSWERS, ratings[3:])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_day_offline_ends_as_it_would_have_online(engine, own_site, tmp_path):
    last_studied = datetime.now(UTC) - timedelta(days=15)
    link, deck, cards = learner_with_cards(own_site, last_studied)
    ratings = random.Random(1).choices([1, 2, 3, 4], [35, 10, 50, 5], k=ANSWERS)

    with device(engine, own_site, tmp_path) as reopen:
        browser = reopen()
        browser.log_in(link)
        browser.keep_cards()
        browser.expect("#offline-summary", [f"{len(cards)} cards for today and tomorrow are ready."])
        with own_site.stopped():
            study(reopen(), ratings[:150])
            study(browser := reopen(), ratings[150:])
            browser.expect("#waiting", [f"{ANSWERS} answers waiting"])
            browser.screenshot("offline-study")
        browser.expect("#waiting", [""], seconds=60)

    given = deck.api("reviews/?page_size=1000")["results"][REVIEW_CARDS:]
    assert [review["rating"] for review in given] == ratings
    assert {review["phase_before"] for review in given} == {"new", "learning", "review", "relearning"}

    _, twin, twin_cards = learner_with_cards(own_site, last_studied)
    twin_of = dict(zip(cards, twin_cards, strict=True))
    for review in given:
        answer = {"rating": review["rating"], "key": str(uuid4()), "version": 0, "answered_at": review["at"]}
        twin.api(f"cards/{twin_of[review['card']]}/answer/", answer | {"with_card": False})
    offline, online = (
        {card["id"]: card for card in each.api("cards/?page_size=1000")["results"]} for each in (deck, twin)
    )
    for pk, card in offline.items():
        other, same = online[twin_of[pk]], ("state", "stability", "difficulty", "reps", "lapses")
        assert [card[name] for name in same] == [other[name] for name in same]
        if card["state"] == "review" and card["reps"] > (pk in cards[:REVIEW_CARDS]):
            # At the default target of 90%, the ideal interval is the stability. A button also gives at least
            # a day more than the one before it.
            fuzz = fuzz_range(card["stability"], 1, 36500)
            apart = date.fromisoformat(card["due"]) - date.fromisoformat(other["due"])
            assert fuzz.start <= card["interval_days"] <= max(fuzz[-1], other["interval_days"] + 1, 3)
            assert abs(apart.days) < len(fuzz) + 1
        elif card["state"] != "review":
            assert card["due"] == other["due"]


def test_fonts_maths_styles_and_scripts_work_offline(browser, deck, relay):
    picture = deck.upload("icon.png", PICTURE)
    font = deck.upload(
        "font.woff2", (ROOT / "static/vendor/inter/inter-latin-wght-normal.woff2").read_bytes()
    )
    style = deck.upload(
        "style.css", f"@font-face {{ font-family: Own; src: url({font}) }} b {{ font-family: Own }}".encode()
    )
    library = deck.upload("library.js", b"var word = 'library';")
    later = deck.upload("later.js", b"$('i').text('later');")
    data = deck.upload("data.json", b'"data"')
    deck.add_with_template(
        f"""<link rel=stylesheet href="{style}"><script src="{library}"></script>
        {{{{Front}}}} \\(x^2\\) <b></b><i></i><u></u><p></p>
        <script>
        $("b").text(word);
        document.head.append(Object.assign(document.createElement("script"), {{ src: "{later}" }}));
        fetch("{data}").then((reply) => reply.json()).then((text) => $("u").text(text));
        $("p").append($("<img>").attr("src", "{picture}"));
        </script>"""
    )
    browser.keep_cards()

    with relay.cut():
        browser.open("/study/")

        browser.expect_on_card("b, i, u", ["library", "later", "data"])
        browser.expect_count_on_card("mjx-container [data-mml-node=msup]", 1)
        browser.until(lambda: browser.card_script("return document.images[0].naturalWidth") == 192)
        fonts = "return [...document.fonts].map((font) => font.status)"
        browser.until(lambda: browser.card_script(fonts) == ["loaded"])

"""Tests of studying offline, and of everything that must not lose an answer, in Chromium."""

import json
import re
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser.test_studying import add_cards, found, reviews
from tests.browser.visitor import PHONE
from tests.engines.deck import PICTURE, Deck
from tests.engines.relay import Relay
from tests.support.site import wait_for

NETWORK_ERRORS = (
    "when fetching the script",
    "ERR_FAILED",
    "ERR_EMPTY_RESPONSE",
    "ERR_CONNECTION",
    "ERR_INTERNET_DISCONNECTED",
)
STORED_IDS = """async (name) => {
  if (!(await indexedDB.databases()).some((each) => each.name === name)) return [];
  const done = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const database = await done(indexedDB.open(name));
  const store = name === "srsweb-cards" ? "contents" : "entries";
  const keys = await done(database.transaction(store).objectStore(store).getAllKeys());
  database.close();
  return keys;
}"""


@pytest.fixture
def relay(running_site):
    """Playwright's offline mode does not reach a service worker, so the connection itself is cut."""
    with Relay(running_site.url) as relay:
        yield relay


@pytest.fixture
def visit_by_relay(visit, relay):
    visitors = []

    def make(**options):
        visitors.append(visit(port=relay.port, **options))
        return visitors[-1]

    yield make
    for visitor in visitors:
        visitor.close()
        visitor.expect_errors(*NETWORK_ERRORS)


@pytest.fixture
def visitor(visit_by_relay):
    return visit_by_relay()


def keep_cards(visitor, ready):
    visitor.page.goto("/")
    visitor.button("Keep cards on this device").click()
    expect(visitor.page.locator("#offline-summary")).to_contain_text(f"{ready} for today and tomorrow")
    expect(visitor.page.get_by_text("still being stored")).to_have_count(0)


def answer(visitor, question, rating, page=None):
    page = page or visitor.page
    expect(page.frame_locator("#card").frame_locator("iframe").last.locator("body")).to_have_text(question)
    page.keyboard.type(f" {rating}")


def reconnect(visitor):
    visitor.page.evaluate("dispatchEvent(new Event('online'))")


def ratings(visitor):
    return [(review["card"], review["rating"]) for review in reviews(visitor)]


def test_a_phone_opens_offline_and_studies_with_limits_steps_undo_and_actions(visit_by_relay, relay):
    visitor = visit_by_relay(**PHONE)
    page, cards = visitor.page, add_cards(visitor, 6)
    visitor.api(f"decks/{visitor.api(f'cards/{cards[0]}/')['deck']}/", {"new_per_day": 3}, "PATCH")
    page.goto("/")
    visitor.look("offline-offer")
    keep_cards(visitor, "6 cards")

    with relay.cut():
        page.goto("/")
        expect(page.get_by_role("heading", name="3 cards to study")).to_be_visible()
        visitor.look("offline-today")
        page.get_by_role("link", name="Numbers").tap()
        expect(page.get_by_role("heading", level=1)).to_have_text("Numbers")
        expect(visitor.card).to_have_text("question 0")
        page.keyboard.type("f2")
        visitor.button("Show answer").tap()
        expect(page.locator("[data-rating] span")).to_have_text(
            ["1 min", "5.5 min", "10 min", re.compile(r"^\d+ days")]
        )
        page.keyboard.type("3")
        for question, key in (("question 1", "-"), ("question 2", "@")):
            expect(visitor.card).to_have_text(question)
            page.keyboard.press(key)
        answer(visitor, "question 3", 1)
        answer(visitor, "question 4", 4)
        expect(visitor.card).to_have_text("question 0")
        page.reload()
        expect(visitor.card).to_have_text("question 0")
        page.keyboard.press("z")
        answer(visitor, "question 4", 4)
        expect(visitor.card).to_have_text("question 0")
        expect(page.locator("#marks")).to_have_text("Orange")
        page.keyboard.press("Space")
        expect(page.locator("[data-rating] span")).to_have_text(
            ["1 min", "10 min", "≈ 2 days", re.compile("^≈ ")]
        )
        visitor.look("offline-study")
        page.keyboard.press("3")
        answer(visitor, "question 3", 4)
        expect(page.get_by_role("heading", name="Done for today")).to_be_visible()
        expect(page.locator("#finish dd").first).to_have_text("5")
        visitor.look("offline-finish")
        page.get_by_role("link", name="Back to Today").tap()
        expect(page.locator("#waiting")).to_contain_text("3 changes and 5 answers waiting")
        assert reviews(visitor) == []

    reconnect(visitor)
    page.get_by_role("link", name="Reload Today").tap()
    expect(page.get_by_role("heading", name="Done for today")).to_be_visible()
    assert ratings(visitor) == [(cards[n], rating) for n, rating in ((0, 3), (3, 1), (4, 4), (0, 3), (3, 4))]
    assert [found(visitor, q) for q in ("flag:2", "is:buried", "is:suspended")] == [[pk] for pk in cards[:3]]
    wait_for(lambda: page.evaluate(STORED_IDS, "srsweb-outbox") == [])


def test_over_plain_http_an_open_page_holds_the_day_and_stores_no_card(visit_by_relay, relay):
    visitor = visit_by_relay(host="srsweb.test")
    page, deck = visitor.page, Deck(visitor.site, visitor.token)
    visitor.api(f"decks/{deck.id}/", {"new_per_day": 70}, "PATCH")
    cards = [deck.add(f"question {number}") for number in range(69)]
    cards.append(deck.add(f'\\(x^2\\)<img src="{deck.upload("icon.png", PICTURE)}">'))
    page.goto("/study/")
    visitor.button("More").click()
    with page.expect_request_finished(lambda request: "mathjax" in request.url):
        visitor.button("Study offline").click()
        expect(page.locator("#offline-summary")).to_have_text("70 cards for today and tomorrow are ready.")
        expect(page.locator("#offline-details")).to_contain_text("cannot open without a connection")
    visitor.look("offline-plain-http")
    page.keyboard.press("Escape")

    with relay.cut():
        for number in range(69):
            answer(visitor, f"question {number}", 4)
        expect(visitor.card.locator("mjx-container")).to_be_visible()
        expect(visitor.card.locator("img")).to_have_js_property("naturalWidth", 192)
        expect(page.locator("#offline-note")).to_contain_text("Keep this page open")
        page.keyboard.type(" 1")
        expect(page.locator(".counts")).to_contain_text("1 learning")
    reconnect(visitor)

    expect(page.locator("#waiting")).to_be_empty()
    assert ratings(visitor) == [(card, 4) for card in cards[:-1]] + [(cards[-1], 1)]
    assert page.evaluate(STORED_IDS, "srsweb-cards") == page.evaluate(STORED_IDS, "srsweb-outbox") == []


def test_the_store_follows_changes_and_says_what_does_not_fit_into_the_budget(visitor, relay):
    page, deck = visitor.page, Deck(visitor.site, visitor.token)
    large = deck.add(f'large<img src="{deck.upload("large.png", PICTURE + bytes(11_000_000))}">')
    edited, deleted = deck.add(f'old<img src="{deck.upload("icon.png", PICTURE)}">'), deck.add("deleted")
    keep_cards(visitor, "3 cards")
    visitor.api(f"notes/{visitor.api(f'cards/{edited}/')['note']}/", {"fields": {"Back": "new"}}, "PATCH")
    visitor.api("cards/bulk/", {"action": "delete", "cards": [deleted]})
    downloads = []
    page.on(
        "request", lambda request: downloads.extend(re.findall(r"offline/(?:cards|files)/.*", request.url))
    )

    page.goto("/settings/")
    expect(page.locator("#offline-summary")).to_contain_text("2 cards")
    page.get_by_label("Room for pictures and sounds").select_option("10 MB")
    expect(page.locator("#offline-details")).to_contain_text("1 more card did not fit into 10 MB")
    page.reload()
    expect(page.locator("#offline-summary")).to_have_text("1 card for today and tomorrow is ready.")
    expect(page.get_by_label("Room for pictures and sounds")).to_have_value("10")
    visitor.look("offline-settings")

    assert downloads == [f"offline/cards/?id={edited}"]
    assert page.evaluate(STORED_IDS, "srsweb-cards") == [large, edited]
    with relay.cut():
        page.goto("/study/")
        page.get_by_role("button", name="Show answer").click()
        expect(visitor.card).to_have_text("old new")
        page.keyboard.press("4")
        expect(page.locator("#offline-note")).to_have_text(
            "A picture or sound of this card is not on this device."
        )
    # Once the server is back, the page leaves the stored frame, and the card's picture loads.
    reconnect(visitor)
    expect(page.locator("#waiting")).to_be_empty()
    expect(page.locator("#offline-note")).to_be_empty()
    expect(visitor.card.locator("img")).to_have_js_property("naturalWidth", 192)

    page.goto("/settings/")
    visitor.button("Remove cards from this device").click()
    wait_for(lambda: page.evaluate(STORED_IDS, "srsweb-cards") == [])
    page.reload()
    expect(visitor.button("Keep cards on this device")).to_be_visible()
    visitor.expect_errors("Content Security Policy")


def test_notes_wait_and_one_that_is_refused_keeps_its_text(visitor, relay):
    page, _ = visitor.page, add_cards(visitor, 1)
    doomed = visitor.api("note-types/", {"name": "Doomed"})["id"]
    keep_cards(visitor, "1 card")
    page.goto("/add/")
    page.get_by_role("textbox", name="Front", exact=True).fill("from the editor")

    with relay.cut():
        visitor.button("Add note").click()
        expect(page.locator("#toast")).to_contain_text("saved on this device")
        page.reload()
        for note_type, deck, front in (
            ("Doomed", "Numbers", "refused & kept"),
            ("Basic", "Train", "1 < 2\nok"),
        ):
            page.get_by_label("Note type").select_option(note_type)
            page.get_by_label("Deck", exact=True).fill(deck)
            page.get_by_label("Front").fill(front)
            visitor.look("offline-add")
            visitor.button("Add note").click()
        page.goto("/")
        expect(page.locator("#waiting")).to_contain_text("3 notes waiting")
        visitor.api(f"note-types/{doomed}/", {}, "DELETE")
        page.goto("about:blank")
    page.goto("/")

    expect(page.get_by_role("link", name="Train", exact=True)).to_be_visible()
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Front: refused & kept")
    visitor.look("offline-refused")
    fronts = [note["fields"]["Front"] for note in visitor.api("notes/")["results"]]
    assert fronts == ["question 0", "from the editor", "1 &lt; 2<br>ok"]
    visitor.button("Dismiss").click()
    wait_for(lambda: page.evaluate(STORED_IDS, "srsweb-outbox") == [])
    visitor.expect_errors("400", "404")


def test_two_tabs_share_the_day_and_a_killed_tab_loses_nothing(visitor, relay):
    cards = add_cards(visitor, 3)
    keep_cards(visitor, "3 cards")
    with relay.cut():
        visitor.page.goto("/study/")
        answer(visitor, "question 0", 4)
        (second := visitor.page.context.new_page()).goto("/study/")
        answer(visitor, "question 1", 4, second)
        second.close()
        # The first tab still shows the card that the second has answered. Both answers are kept.
        answer(visitor, "question 1", 1)
        answer(visitor, "question 2", 4)
        expect(visitor.card).to_have_text("question 1")
        expect(visitor.page.locator("#waiting")).to_have_text("4 answers waiting")
    reconnect(visitor)
    expect(visitor.page.locator("#waiting")).to_be_empty()
    assert ratings(visitor) == [(cards[0], 4), (cards[1], 4), (cards[1], 1), (cards[2], 4)]


def test_logging_out_warns_clears_the_cards_and_keeps_the_answers_for_their_owner(visitor, relay):
    page, cards = visitor.page, add_cards(visitor, 2)
    owner, token = visitor.name, visitor.token
    keep_cards(visitor, "2 cards")
    with relay.cut():
        page.goto("/study/")
        answer(visitor, "question 0", 4)
        page.keyboard.press("a")
        page.get_by_label("Front").last.fill("private")
        visitor.button("Add note").click()
        page.context.route("**/api/**", lambda route: route.abort())
    page.goto("/")

    visitor.go_to("Log out")
    expect(page.get_by_role("dialog")).to_contain_text("1 note and 1 answer")
    visitor.look("offline-log-out")
    visitor.button("Log out anyway").click()
    page.wait_for_url("/login/")
    assert page.evaluate(STORED_IDS, "srsweb-cards") == []
    page.context.unroute("**/api/**")
    visitor.log_in_as_new(f"other-{uuid4().hex[:8]}")
    [own] = add_cards(visitor, 1)
    page.goto("/study/")
    answer(visitor, "question 0", 3)
    wait_for(lambda: ratings(visitor) == [(own, 3)])
    assert visitor.api("notes/")["count"] == 1

    visitor.token = token
    assert reviews(visitor) == []
    visitor.log_in(visitor.site.json("loginlink", owner)["login_url"])
    wait_for(lambda: visitor.api("notes/")["count"] == 3)
    assert ratings(visitor) == [(cards[0], 4)]


def test_an_open_page_keeps_its_answers_when_its_login_ends_and_when_someone_else_logs_in(visitor):
    page, cards = visitor.page, add_cards(visitor, 3)
    page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    page.context.clear_cookies(name="srsweb_session")
    answer(visitor, "question 0", 4)
    expect(page.locator("#waiting")).to_have_text("1 answer waiting: Log in again")

    def log_in_in_another_tab(link):
        with page.context.new_page() as tab:
            tab.goto(urlsplit(link).path)
            tab.get_by_role("button", name="Log in as").click()
            tab.wait_for_url("/")

    log_in_in_another_tab(visitor.site.add_user(f"other-{uuid4().hex[:8]}")["login_url"])
    with page.expect_response(lambda response: response.status == 401):
        answer(visitor, "question 1", 4)
    expect(page.locator("#waiting")).to_have_text("2 answers waiting: Log in again")
    log_in_in_another_tab(visitor.site.json("loginlink", visitor.name)["login_url"])
    reconnect(visitor)

    wait_for(lambda: ratings(visitor) == [(cards[0], 4), (cards[1], 4)])
    visitor.expect_errors("401")


@pytest.mark.parametrize("status", [404, 502])
def test_a_proxy_that_answers_for_a_stopped_server_refuses_nothing(visitor, status):
    page, [card, _] = visitor.page, add_cards(visitor, 2)
    page.goto("/study/")
    expect(visitor.card).to_have_text("question 0")
    page.route(
        "**/api/**", lambda route: route.fulfill(status=status, body="No server", content_type="text/plain")
    )
    answer(visitor, "question 0", 4)
    expect(page.locator("#waiting")).to_have_text("1 answer waiting")
    page.unroute("**/api/**")
    wait_for(lambda: ratings(visitor) == [(card, 4)])
    visitor.expect_errors(str(status))


def test_a_full_store_gives_up_its_media_and_then_keeps_answers_in_the_page(visitor, relay):
    page, deck = visitor.page, Deck(visitor.site, visitor.token)
    picture = deck.upload("icon.png", PICTURE)
    cards = [deck.add(f'question {number}<img src="{picture}">') for number in range(3)]
    keep_cards(visitor, "3 cards")
    refuse_writes = """(count) => {
      const { put } = IDBObjectStore.prototype;
      IDBObjectStore.prototype.put = function (...given) {
        if (count-- > 0) throw new DOMException("", "QuotaExceededError");
        return put.apply(this, given);
      };
    }"""

    with relay.cut():
        page.goto("/study/")
        page.evaluate(refuse_writes, 1)
        answer(visitor, "question 0", 4)
        wait_for(lambda: len(page.evaluate(STORED_IDS, "srsweb-outbox")) == 1)
        page.reload()
        expect(page.locator("#offline-note")).to_contain_text(
            "picture or sound of this card is not on this device"
        )
        page.evaluate(refuse_writes, 10**6)
        answer(visitor, "question 1", 4)
        expect(page.locator("#offline-note")).to_contain_text("no room to store your answers")
        expect(page.locator("#waiting")).to_have_text("2 answers waiting")
    reconnect(visitor)

    expect(page.locator("#waiting")).to_be_empty()
    assert ratings(visitor) == [(cards[0], 4), (cards[1], 4)]
    visitor.expect_errors("Content Security Policy")


@pytest.mark.parametrize("hours_wrong", [-30, 30])
def test_a_wrong_device_clock_is_corrected_for_even_if_it_is_set_right_while_offline(
    visitor, relay, hours_wrong
):
    page, _ = visitor.page, add_cards(visitor, 3)
    page.clock.set_system_time(datetime.now(UTC) + timedelta(hours=hours_wrong))
    keep_cards(visitor, "3 cards")
    began = datetime.now(UTC)

    with relay.cut():
        page.goto("/study/")
        answer(visitor, "question 0", 4)
        page.clock.set_system_time(datetime.now(UTC))
        page.reload()
        answer(visitor, "question 1", 1)
        expect(page.locator("#waiting")).to_have_text("2 answers waiting")
        page.goto("about:blank")
    page.goto("/")

    given = wait_for(lambda: len(stored := reviews(visitor)) == 2 and stored)
    assert [review["rating"] for review in given] == [4, 1]
    assert all(abs(datetime.fromisoformat(review["at"]) - began) < timedelta(minutes=2) for review in given)


def test_the_next_study_day_brings_its_cards_and_new_limits(visitor, relay):
    page, cards = visitor.page, add_cards(visitor, 4)
    visitor.api("cards/bulk/", {"action": "set_due", "cards": cards[3:], "days": "1"})
    visitor.api(f"decks/{visitor.api(f'cards/{cards[0]}/')['deck']}/", {"new_per_day": 1}, "PATCH")
    keep_cards(visitor, "4 cards")

    with relay.cut():
        page.clock.install()
        page.goto("/study/")
        answer(visitor, "question 0", 4)
        expect(page.get_by_role("heading", name="Done for today")).to_be_visible()
        page.clock.fast_forward("24:00:00")
        expect(page.locator("[data-count]")).to_have_text(["1 new", "0 learning", "1 to review"])
        page.clock.fast_forward("24:00:00")
        page.goto("/")
        expect(page.locator("#offline-details")).to_contain_text(
            "come due since the last connection are missing"
        )


def test_what_the_first_release_left_waiting_is_sent_once(visitor):
    page, cards = visitor.page, add_cards(visitor, 3)
    deck = visitor.api("decks/", {"name": "Reading", "mode": "reading"})["id"]
    [reading] = visitor.api("notes/", {"deck": deck, "fields": {"Front": "text"}})["cards"]
    edit = visitor.api(f"notes/{visitor.api(f'cards/{cards[2]}/')['note']}/", {"tags": ["edited"]}, "PATCH")
    at = (datetime.now(UTC) - timedelta(hours=1)).replace(microsecond=0)
    times = {"givenAt": at.timestamp() * 1000, "answeredAt": at.isoformat()}
    kept, undone = (
        {"card": pk, "path": f"cards/{pk}/answer/", "body": {"rating": 4, "version": 0, "key": uuid4().hex}}
        | times
        for pk in cards[:2]
    )
    flag, suspend = (
        {"card": cards[2], "path": "cards/bulk/", "body": body | {"cards": cards[2:], "key": uuid4().hex}}
        for body in ({"action": "flag", "flag": 3}, {"action": "suspend"})
    )
    access = {"card": reading, "path": "accesses/", "body": {"accesses": [{"card": reading, "key": "a"}]}}
    entries = [kept, undone, undone | {"undo": True}, flag, suspend, suspend | {"undo": True}]
    entries += [access | {"givenAt": times["givenAt"] + 1000}]
    entries += [{"card": cards[2], "path": f"changes/{edit['change']}/undo/", "undoesEdit": True}]
    user = page.evaluate("document.body.dataset.user")
    items = {
        f"srsweb:outbox:{user}:{1_700_000_000_000 + n}:{uuid4().hex}": json.dumps(each)
        for n, each in enumerate(entries)
    }
    page.evaluate("(items) => Object.assign(localStorage, items)", items)
    steps = json.dumps([{"entry": kept | {"undo": True}}])
    page.evaluate(
        "([place, steps]) => sessionStorage.setItem(place, steps)", [f"srsweb:undos:{user}:", steps]
    )

    page.goto("/study/")

    wait_for(lambda: not found(visitor, "tag:edited"))
    stored = [(each["card"], each["kind"], datetime.fromisoformat(each["at"])) for each in reviews(visitor)]
    assert stored == [(cards[0], "answer", at), (reading, "access", at + timedelta(seconds=1))]
    assert (found(visitor, "flag:3"), found(visitor, "is:suspended")) == (cards[2:], [])
    assert not page.evaluate("Object.keys(localStorage).some((key) => key.includes('outbox'))")
    expect(visitor.card).to_have_text("question 1")
    page.keyboard.press("z")
    expect(visitor.card).to_have_text("question 0")
    assert [review["kind"] for review in reviews(visitor)] == ["access"]


def test_a_new_release_replaces_the_stored_app_and_sends_the_answers_that_wait(visitor, relay):
    page, [card, _] = visitor.page, add_cards(visitor, 2)
    keep_cards(visitor, "2 cards")
    [first_cache] = wait_for(lambda: len(names := page.evaluate("caches.keys()")) == 1 and names)
    with relay.cut():
        page.goto("/study/")
        answer(visitor, "question 0", 4)
        expect(page.locator("#waiting")).to_have_text("1 answer waiting")
        page.goto("about:blank")
    # The relay gives the worker another release's name, which is all that the browser sees of a release.
    release = first_cache.rpartition("-")[2].encode()
    relay.replacement = release, release[::-1]

    page.goto("/")

    wait_for(lambda: ratings(visitor) == [(card, 4)])
    expect(page.get_by_role("heading", name="1 card left")).to_be_visible()
    wait_for(lambda: page.evaluate("caches.keys()") == [f"srsweb-app-{release[::-1].decode()}"])
    with relay.cut():
        page.goto("/study/")
        expect(visitor.card).to_have_text("question 1")


def test_a_server_that_never_answers_is_not_waited_for(visitor, relay):
    page, [card, _] = visitor.page, add_cards(visitor, 2)
    keep_cards(visitor, "2 cards")

    with relay.silent():
        page.goto("/")
        page.get_by_role("link", name="Start studying").click()
        answer(visitor, "question 0", 4)
        expect(visitor.card).to_have_text("question 1")

    wait_for(lambda: ratings(visitor) == [(card, 4)])


def test_an_answer_buries_the_sibling_that_would_have_come_next(visitor, relay):
    page, deck = visitor.page, visitor.api("decks/", {"name": "Pairs"})["id"]
    note = {"deck": deck, "note_type": "Basic (and reversed card)"}
    for front, back in (("a", "b"), ("c", "d")):
        visitor.api("notes/", note | {"fields": {"Front": front, "Back": back}})
    visitor.api(f"presets/{visitor.api('presets/')['results'][0]['id']}/", {"bury_new": True}, "PATCH")
    keep_cards(visitor, "4 cards")

    with relay.cut():
        page.goto("/study/")
        answer(visitor, "a", 4)
        expect(visitor.card).to_have_text("c")
        page.keyboard.press("-")  # This frees its sibling, which the queue had left out.
        answer(visitor, "d", 4)
        expect(page.get_by_role("heading", name="Done for today")).to_be_visible()


def test_logging_out_offline_ends_the_login_once_the_server_is_back(visitor, relay):
    page, _ = visitor.page, add_cards(visitor, 1)
    keep_cards(visitor, "1 card")

    with relay.cut():
        page.goto("/")
        expect(page.get_by_text(f"You are logged in as {visitor.name}.")).to_be_visible()
        visitor.button("Log out").click()
        expect(page.get_by_role("heading")).to_have_text(["You are logged out"])
        visitor.look("offline-logged-out")
        page.goto("/")
        expect(page.get_by_role("heading", name="No cards are stored on this device")).to_be_visible()
    [old_login] = [cookie for cookie in page.context.cookies() if cookie["name"] == "srsweb_session"]
    page.goto("/")

    page.wait_for_url("/login/?next=/")
    # The basic service worker now replaces the learner's, and a navigation that begins meanwhile can hang.
    controller = "navigator.serviceWorker.controller"
    wait_for(
        lambda: page.evaluate(
            f"{controller}?.state === 'activated' && {controller}.scriptURL.endsWith('/sw.js')"
        )
    )
    page.context.add_cookies([old_login])
    page.goto("/settings/")
    page.wait_for_url("/login/?next=/settings/")
    visitor.log_in(visitor.site.json("loginlink", visitor.name)["login_url"])
    expect(page.get_by_role("heading", name="1 card to study")).to_be_visible()


def test_over_plain_http_the_page_offers_the_other_decks_and_asks_before_it_is_left(visit_by_relay, relay):
    visitor = visit_by_relay(host="srsweb.test")
    page, _, deck = visitor.page, add_cards(visitor, 2), Deck(visitor.site, visitor.token)
    deck.add("only one")
    keep_cards(visitor, "3 cards")
    page.goto(f"/study/?deck={deck.id}")
    expect(visitor.card).to_have_text("only one")
    questions = []
    page.on("dialog", lambda dialog: (questions.append(dialog.message), dialog.dismiss()))

    with relay.cut():
        answer(visitor, "only one", 4)
        page.get_by_role("link", name="Back to Today").click()
        visitor.button("Study 2 cards of other decks").click()
        expect(visitor.card).to_have_text("question 0")

    assert questions == ["Leave this page? You cannot go on studying until you are connected again."]

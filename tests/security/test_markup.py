"""Checks in a real browser that markup in any name, field or tag is shown as text on every page and chart."""

import html
import re
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from urllib.parse import quote, urlsplit
from uuid import uuid4

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import browser, running_site  # noqa: F401
from tests.browser.visitor import Visitor
from tests.security.routes import Access, routes_for, url_of
from tests.support.site import wait_for

SCRIPT = "<img/src/onerror=self.ran?.()>"
# This script watches only the top page, because a card is allowed to run scripts inside its frame.
WATCH = """if (self === top) {
  self.ran = () => (sessionStorage.ran = location.href);
  new MutationObserver(() => document.querySelector("[onerror]") && ran())
    .observe(document, { childList: true, subtree: true });
}"""
TEXTS_ONCE_DRAWN = """() => {
  const charts = self.Plotly ? [...document.querySelectorAll(".chart")] : [];
  if (!charts.every((chart) => chart.querySelector(".hoverlayer"))) return false;
  const texts = [...document.querySelectorAll(":not(script)")]
    .flatMap((element) => [...element.childNodes].filter((node) => node instanceof Text))
    .map((node) => node.data);
  for (const chart of charts) {
    chart.data.forEach(({ type }, curveNumber) => {
      Plotly.Fx.unhover(chart);  // This ends Plotly's throttling, so the next label is drawn at once.
      Plotly.Fx.hover(chart, [{ curveNumber, pointNumber: type === "heatmap" ? [0, 0] : 0 }]);
      for (const each of chart.querySelectorAll(".hoverlayer text")) texts.push(`hover ${each.textContent}`);
    });
  }
  return texts;
}"""
NOT_AS_TYPED = re.compile(r"(?<!<b>)\bplanted-")
TIMEOUT_S, TIMEOUT_MS = 600, 120_000


def planted(what):
    """Return a name, labelled with `what`, that runs a script if a page does not escape it.

    The name closes any enclosing attribute or raw-text element. It ends in <b>, which Plotly also interprets.
    """
    quotes = "'" if what == "field" else "\"'"
    return f"{quotes}></script></title></textarea></select>{SCRIPT}<b>planted-{what}"


def inspect(page, *expected):
    """Wait for the `expected` planted names, assert that no planted markup was interpreted, and return all
    texts.
    """
    for what in expected:
        expect(page.locator("body")).to_contain_text(f"<b>planted-{what}", timeout=TIMEOUT_MS)
    texts = page.wait_for_function(TEXTS_ONCE_DRAWN).json_value()
    assert [text for text in texts if NOT_AS_TYPED.search(text)] == [], page.url
    assert page.evaluate("sessionStorage.ran") is None
    return texts


@pytest.fixture
def new_visitor(browser, running_site):  # noqa: F811
    def make():
        # The Content Security Policy is bypassed, because it would hide missing escaping.
        visitor = Visitor(browser, running_site, bypass_csp=True, service_workers="block")
        visitor.page.set_default_timeout(TIMEOUT_MS)
        visitor.page.add_init_script(WATCH)
        # Job polls get an empty reply, because a page would otherwise reload itself when its job ends.
        visitor.page.route(re.compile(r"(?<!v1)/jobs/\d+/$"), lambda route: route.fulfill(status=204))
        return visitor

    return make


def finish_jobs(visitor):
    def are_finished():
        return all(job["finished_at"] for job in visitor.api("jobs/")["results"])

    wait_for(are_finished, TIMEOUT_S)


def plant_collection(visitor):
    api = visitor.api
    deck = api("decks/", {"name": f"{planted('parent')}::{planted('deck')}"})
    reading = api("decks/", {"name": planted("reading"), "mode": "reading"})
    api(f"decks/{deck['id']}/", {"description": SCRIPT + html.escape(planted("description"))}, "PATCH")
    api(f"presets/{deck['preset']}/", {"name": planted("preset")}, "PATCH")
    field = planted("field")
    design = {
        "name": planted("type"),
        "fields": [{"name": field}, {"name": "Back"}],
        "templates": [{"name": planted("template"), "question": "{{" + field + "}}", "answer": "{{Back}}"}],
    }
    content = {
        "note_type": api("note-types/", design)["id"],
        "fields": {field: SCRIPT + html.escape(planted("text")), "Back": html.escape(planted("text"))},
        "tags": [planted("tag")],
    }
    card, _ = (api("notes/", content | {"deck": each["id"]})["cards"][0] for each in (deck, reading))
    for rating in (4, 1):
        version = api(f"cards/{card}/")["version"]
        api(f"cards/{card}/answer/", {"rating": rating, "key": str(uuid4()), "version": version})
    api("cards/bulk/", {"action": "set_due", "cards": [card], "days": "0"})
    api("plans/", {"kind": "exam", "deck": deck["id"], "day": str(in_a_month()), "recall": 0.9})
    api(f"decks/{api('decks/', {'name': planted('deleted')})['id']}/", method="DELETE")
    api("searches/", {"name": planted("saved"), "q": "<b>planted-query"})
    api("exports/", {"format": "text", "deck": deck["id"]})
    return {"decks": deck["id"], "cards": card}


def in_a_month():
    return datetime.now(UTC).date() + timedelta(days=30)


def plant_token(visitor):
    visitor.page.goto("/settings/#tokens")
    visitor.page.get_by_label("Name of a new token").fill(planted("token"))
    visitor.page.locator("button[value=token]").click()
    visitor.token = visitor.page.locator(".secret").inner_text()
    inspect(visitor.page, "token")


def plant_file(visitor):
    page, name = visitor.page, f"{SCRIPT.replace('/', ' ')}<b>planted-file.csv"
    rows = [
        ["#html:false"],
        [f"#columns:{planted('field')}", "Back"],
        [f"{SCRIPT}<b>planted-cell", "a"],
        ["<b>planted-odd"],
    ]
    page.goto("/import/")
    content = "\n".join("\t".join(row) for row in [["#separator:tab"], *rows]).encode()
    page.get_by_label("File", exact=True).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": content}
    )
    with page.expect_navigation():
        page.locator("main button.primary").click()
    inspect(page, "file", "cell", "field")
    with page.expect_navigation():
        page.locator("button[name=start]").click()
    return {"import": re.search(r"/import/(\d+)/", page.url)[1]}


def plant_group(visitor):
    page = visitor.page

    def submit(button):
        with page.expect_navigation():
            visitor.button(button, exact=True).click()

    page.goto("/manage/people/")
    page.get_by_label("Name of a new group").fill(planted("group"))
    submit("Create group")
    group = int(re.search(r"/groups/(\d+)/", page.url)[1])
    for names in (planted("nobody"), visitor.name):
        page.get_by_label("Usernames").fill(names)
        submit("Add")
        inspect(page, "group")
    visitor.api(f"admin/groups/{group}/retention/", {"value": 0.85, "reason": planted("reason")}, "PATCH")
    page.goto(f"/admin/core/group/{group}/change/")
    submit("Save")
    inspect(page, "group")
    return {"group": group}


def plant_class(visitor, pupil, ids):
    """Hand a deck to a pupil, who forgets a card, reports it, and edits a field that is then corrected."""
    url, text = f"/classes/{ids['group']}/pupils/", SCRIPT + html.escape(planted("shared"))
    deck = visitor.api("decks/", {"name": f"{planted('handout')}::{planted('part')}"})["id"]
    note = visitor.api("notes/", {"deck": deck, "note_type": "Basic", "fields": {"Front": text}})["id"]
    top = next(each for each in visitor.api("decks/")["results"] if each["name"] == planted("handout"))
    share = visitor.api("shares/", {"deck": top["id"], "group": ids["group"]})["id"]
    visitor.page.goto(url)
    visitor.button("Make a class code").click()
    pupil.log_in_as_new("pupil")
    pupil.page.goto(visitor.page.locator(".secret").inner_text())
    inspect(pupil.page, "group")
    pupil.page.get_by_label("Your name").fill(planted("pupil"))
    pupil.button("Join the class").click()
    inspect(pupil.page, "group", "handout")
    (card,) = pupil.api("cards/")["results"]
    pupil.api(f"cards/{card['id']}/answer/", {"rating": 1, "key": str(uuid4()), "version": card["version"]})
    pupil.api(f"cards/{card['id']}/mistake/", {"text": planted("mistake")})
    pupil.api(f"notes/{card['note']}/", {"fields": {"Back": html.escape(planted("own"))}}, "PATCH")
    visitor.api(f"notes/{note}/", {"fields": {"Back": text}}, "PATCH")
    visitor.api(f"shares/{share}/publish/", {})
    finish_jobs(visitor)
    for path, shown in (("/classes/", ["group", "handout"]), ("/classes/choices/", ["own", "shared"])):
        pupil.page.goto(path)
        inspect(pupil.page, *shown)
    visitor.api(f"notes/{note}/", {"fields": {"Back": html.escape(planted("edit"))}}, "PATCH")
    members = visitor.api(f"groups/{ids['group']}/members/")["results"]
    return {"shares": share, "pupil": members[-1]["id"]}


SHOWN = {
    "classes/{group}/": ["group", "pupil", "shared", "part"],
    "classes/{group}/inbox/": ["pupil", "shared", "mistake"],
    "classes/{group}/decks/": ["handout"],
    "classes/{group}/hand-out/": ["parent"],
    "classes/{group}/pupils/": ["pupil"],
    "classes/{group}/pupils/{pupil}/": ["pupil", "shared"],
    "classes/shares/{pk}/": ["handout", "part"],
    "classes/shares/{pk}/publish/": ["shared", "edit"],
    "": ["parent", "deck", "reading"],
    "decks/{pk}/": ["deck", "preset", "description"],
    "changes/": ["deleted"],
    "fading/": ["text"],
    "plans/": ["deck"],
    "cards/{pk}/info/": ["deck", "template"],
    "add/": ["type"],
    "browse/": ["text", "tag", "parent", "saved"],
    "note-types/": ["type"],
    "import/": ["file"],
    "import/{pk}/": ["file", "odd"],
    "export/": ["deck"],
    "dashboard/": ["deck"],
    "settings/": ["token"],
    "manage/": ["group"],
    "manage/retention/": ["group", "reason"],
    "manage/people/": ["group"],
    "manage/groups/{group}/": ["group"],
    "admin/": ["group"],
    "admin/core/group/": ["group"],
    "admin/core/group/{object_id}/delete/": ["group"],
    "admin/core/user/{object_id}/change/": ["group"],
}


def visit_every_page(page, ids):
    """Inspect every route that answers a GET with HTML.

    The route table is used so that new pages are covered.
    """
    visited = set()
    for route in routes_for(*set(Access) - {Access.SECRET}):
        if route.startswith("api/v1/") or route in ("frame/", "jobs/{pk}/"):
            continue
        reply = page.request.get(
            url := url_of(route, defaultdict(int, ids)), max_redirects=0, timeout=TIMEOUT_MS
        )
        if reply.status == 200 and reply.headers["content-type"].startswith("text/html"):
            page.goto(url)
            inspect(page, *SHOWN.get(route, ()))
            visited.add(route)
    assert visited >= SHOWN.keys()


def open_every_dialog(visitor, ids):
    page = visitor.page
    for url, what in (("/add/", "field"), ("/note-types/", "template")):
        page.goto(url)
        inspect(page, "type")
        page.get_by_label("Note type", exact=True).select_option(label=planted("type"))
        inspect(page, what)
    page.goto("/add/")
    expect(page.get_by_role("textbox", name="Front", exact=True)).to_be_focused(timeout=TIMEOUT_MS)
    page.get_by_label("Tags", exact=True).fill("planted")
    inspect(page, "tag")

    page.goto(f"/browse/?q=cid:{ids['cards']}")
    page.get_by_role("rowheader").click()
    visitor.button("Card info").click()
    expect(page.locator("#info")).to_contain_text("<b>planted-template", timeout=TIMEOUT_MS)
    inspect(page)
    page.keyboard.press("Escape")
    inspect(page, "field")
    visitor.button("Columns").click()
    for column in ("Tags", "Note type"):
        page.get_by_role("checkbox", name=re.compile(f"^{column}")).check()
    page.keyboard.press("Escape")
    page.get_by_label("Find a deck or tag").fill("planted")
    inspect(page, "type", "saved")
    page.get_by_role("treeitem", name="planted-saved").get_by_role("button").click()
    inspect(page)

    page.goto(f"/browse/?q=cid:{ids['cards']}")
    visitor.button("Actions").click()
    visitor.button("Find and replace").click()
    page.get_by_label("Find", exact=True).fill("text")
    expect(page.locator("#replace-dialog del")).to_contain_text("<b>planted-text")
    inspect(page, "field")
    page.keyboard.press("Escape")
    visitor.button("Actions").click()
    visitor.button("Change note type").click()
    page.get_by_label("To", exact=True).select_option(label="Basic")
    expect(page.locator("#type-dialog .action-preview")).to_contain_text("<b>planted-text")
    inspect(page, "template")

    page.goto("/fading/")
    page.locator("button[data-card]").click()
    inspect(page, "reading")
    for url, what in {
        f"/study/?deck={ids['decks']}": "deck",
        f"/browse/?q={quote('(<b>planted-mistake')}": "mistake",
        f"/tidy/?tag={quote(planted('tag'))}": "tag",
        "/tidy/duplicates/": "text",
        f"/dashboard/cards/?tag={quote(planted('tag'))}": "deck",
        f"/plans/?kind=exam&deck={ids['decks']}&day={in_a_month()}&recall=95": "deck",
        f"/manage/?group={ids['group']}&q={quote(planted('search'))}": "group",
        f"/manage/retention/?group={ids['group']}": "reason",
    }.items():
        page.goto(url)
        inspect(page, what)
    # The last page loads its chart in a separate request.
    page.locator(".chart .hoverlayer").wait_for(state="attached")
    inspect(page)


def look_at_charts(visitor):
    """Plant markup in the demo learner's decks and inspect the charts, which need that learner's long
    history.
    """
    page, api = visitor.page, visitor.api
    for deck in api("decks/")["results"]:
        if "::" in deck["name"]:
            api(f"decks/{deck['id']}/", {"name": planted(f"d{deck['id']}")}, "PATCH")
    page.goto("/dashboard/cards/")
    query = urlsplit(page.locator("#failing tbody a").first.get_attribute("href")).query
    note = api(f"cards/?{query}")["results"][0]["note"]
    api(f"notes/{note}/", {"fields": {"Front": html.escape(f"{SCRIPT}<b>planted-text")}}, "PATCH")
    page.goto("/dashboard/calibration/")
    assert any(text.startswith("hover") for text in inspect(page, "d"))
    expect(page.locator("#by-deck .ytick").first).to_contain_text("<b>planted-d")
    for tab in ("", "retention/", "work/", "cards/", "reading/"):
        page.goto(f"/dashboard/{tab}")
        inspect(page, "text" if tab == "cards/" else "d")


def test_markup_stays_text(new_visitor, running_site):  # noqa: F811
    admin, simulated = new_visitor(), new_visitor()
    admin.log_in_as_new("head", "--admin")
    plant_token(admin)
    ids = plant_collection(admin) | plant_file(admin) | plant_group(admin) | {"user": 1, "app_label": "core"}
    ids |= plant_class(admin, new_visitor(), ids)
    admin.api("forecast/")
    finish_jobs(admin)
    visit_every_page(admin.page, ids)
    open_every_dialog(admin, ids)

    simulated.log_in(running_site.json("demo")["login_url"])
    plant_token(simulated)
    look_at_charts(simulated)

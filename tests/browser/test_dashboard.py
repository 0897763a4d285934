"""Walks through the pages with the demo's learner, who has something to show on each."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE

FIGURES = {"Predictions": 8, "Remembering": 3, "Work": 4, "Cards": 3, "Reading": 2}


@pytest.fixture
def as_demo(visit, running_site):
    def make(**options):
        visitor = visit(logged_in=False, **options)
        visitor.log_in(running_site.json("demo")["login_url"])
        return visitor

    return make


def centre_of(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_the_demo_is_on_target_and_fills_every_page(as_demo):
    visitor = as_demo()
    page, tabs = visitor.page, visitor.page.get_by_role("navigation", name="Details")
    expect(page.get_by_text("This learner is simulated")).to_be_visible()
    expect(page.locator("#plans")).to_contain_text("On track")
    visitor.look("demo-today")
    page.get_by_role("link", name="Dashboard").click()
    expect(page.locator(".js-plotly-plot")).to_have_count(4)
    expect(page.locator("#on-target .answer")).to_contain_text("Yes:")
    expect(page.locator("#trust .answer")).to_contain_text("Yes:")
    expect(page.locator("#trust")).to_contain_text("Tuning to you helps")
    visitor.look("demo-overview")
    page.get_by_role("navigation", name="Look deeper").get_by_role("link", name="Predictions").click()
    expect(page.get_by_role("heading", name="Predictions are accurate")).to_be_visible()
    for tab, figures in FIGURES.items():
        tabs.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator(".js-plotly-plot")).to_have_count(figures)
        visitor.look(f"demo-{tab.lower()}")

    tabs.get_by_role("link", name="Remembering").click()
    page.get_by_text("Filter", exact=True).click()
    page.get_by_label("Deck", exact=True).select_option("Spanish › Verbs")
    page.get_by_label("Period", exact=True).select_option("Last 90 days")
    visitor.button("Show").click()
    expect(page).to_have_url(re.compile(r"\?deck=\d+&days=90$"))
    page.locator("#retention summary").click()
    with page.expect_download() as download:
        page.locator("#retention").get_by_role("link", name="Download").click()
    assert download.value.path().read_text(encoding="utf-8-sig").startswith("from,actual")
    tabs.get_by_role("link", name="Cards").click()
    expect(page.get_by_label("Period", exact=True)).to_have_value("90")
    text = (link := page.locator("#failing tbody a").first).inner_text()
    link.click()
    expect(page.locator("#summary")).to_have_text("1 card")
    expect(page.locator("#rows")).to_contain_text(text)


def test_a_click_on_a_bar_opens_its_cards_and_a_tap_offers_them(as_demo):
    for options in ({}, PHONE):
        page = as_demo(**options).page
        page.goto("/dashboard/")
        expect(page.locator(".has-links")).to_have_count(4)
        due = page.locator("#coming-work tbody tr").nth(1).locator("td").last.text_content()
        bar = centre_of(page.locator("#coming-work .point").nth(1))
        if options:
            page.touchscreen.tap(*bar)
            page.get_by_role("link", name="Show these cards").tap()
        else:
            page.mouse.click(*bar)
        expect(page.locator("#summary")).to_have_text(f"{due} cards")


def test_the_main_pages_are_legible_in_the_dark(as_demo):
    visitor = as_demo(color_scheme="dark")
    for path in (
        *("", "dashboard/", "dashboard/calibration/", "dashboard/model/", "plans/", "browse/", "add/"),
        *("import/", "settings/", "help/", "help/studying/"),
    ):
        visitor.page.goto(f"/{path}", wait_until="networkidle")
        visitor.look(f"dark-{path.replace('/', '-')}")

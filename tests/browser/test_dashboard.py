import re

from playwright.sync_api import expect

FIGURES = {"Calibration": 8, "Retention": 3, "Work": 4, "Cards": 3, "Reading": 2, "Overview": 2}


def test_the_demo_fills_every_tab(visit, running_site):
    visitor = visit(logged_in=False)
    page, tabs = visitor.page, visitor.page.get_by_role("navigation", name="Dashboard")
    visitor.log_in(running_site.json("demo")["login_url"])
    expect(page.get_by_text("This learner is simulated")).to_be_visible()
    page.get_by_role("link", name="Dashboard").click()
    for tab, figures in FIGURES.items():
        tabs.get_by_role("link", name=tab, exact=True).click()
        expect(page.locator(".js-plotly-plot")).to_have_count(figures)
        visitor.look(f"demo-{tab.lower()}")
    expect(page.get_by_role("heading", name="Well calibrated")).to_be_visible()

    page.get_by_label("Deck", exact=True).select_option("Simulated › Hexadecimal")
    page.get_by_label("Period").select_option("Last 90 days")
    visitor.button("Filter").click()
    expect(page).to_have_url(re.compile(r"\?deck=\d+&days=90$"))
    with page.expect_download() as download:
        page.locator("#retention").get_by_role("link", name="CSV").click()
    assert download.value.path().read_text(encoding="utf-8-sig").startswith("from,actual")
    tabs.get_by_role("link", name="Cards").click()
    expect(page.get_by_label("Period")).to_have_value("90")
    page.locator("#failing tbody a").first.click()
    expect(page.locator("#summary")).to_have_text("1 card")
    expect(page.locator(".cards tbody")).to_contain_text("0x")

from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.site import wait_for


def test_fading_cards_are_read_and_one_is_made_graded(visit, running_site):
    visitor = visit(logged_in=False)
    page = visitor.page
    visitor.log_in_as_new("reader", "--admin")
    page.goto("/fading/")
    expect(page.get_by_text("You have no reading deck")).to_be_visible()
    deck = visitor.api("decks/", {"name": "Highlights", "mode": "reading"})["id"]
    notes = ({"deck": deck, "fields": {"Front": f"Passage {n}", "Back": f"Its text, {n}"}} for n in range(5))
    cards = [visitor.api("notes/", note)["cards"][0] for note in notes]
    times = ((datetime.now(UTC) - timedelta(days=days)).isoformat() for days in (3, 40, 12))
    visitor.api(
        "accesses/",
        {"accesses": [{"card": c, "key": f"k{c}", "at": at} for c, at in zip(cards, times, strict=False)]},
    )
    assert running_site.json("downscale", "reader")["downscaled"] == 2

    page.goto("/")
    visitor.look("decks-reading")
    page.get_by_role("link", name="Highlights", exact=True).click()
    expect(page.locator("[data-fading]")).to_contain_text(["Passage 1", "Passage 2", "Passage 0"])
    visitor.look("fading")
    assert visitor.api("reviews/")["count"] == 3
    visitor.button("Passage 1").click()
    expect(visitor.card).to_contain_text("Its text, 1")
    visitor.look("fading-open")
    page.keyboard.press("Enter")
    expect(visitor.card).to_contain_text("Its text, 2")
    visitor.button("Test me on this").click()
    expect(visitor.card).to_contain_text("Its text, 0")
    visitor.button("Done").click()
    expect(page.get_by_text("That is it for today")).to_be_visible()
    assert visitor.api("reviews/")["count"] == 6
    assert visitor.api("study/next/")["card"]["id"] == cards[2]

    page.goto("/browse/?q=passage%204")
    visitor.button("Passage 4").click()
    wait_for(lambda: visitor.api(f"cards/{cards[4]}/")["stability"] == 10)

    page.goto("/manage/reading/")
    page.get_by_label("Share that is left").fill("0.9")
    visitor.button("Save").click()
    visitor.look("manage-reading")
    assert visitor.api("admin/reading/")["factor"] == 0.9

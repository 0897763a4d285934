from datetime import date, timedelta

from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.support.site import wait_for


def test_a_round_can_be_studied_by_roles_and_announcements(visit):
    visitor = visit()
    page, announcement = visitor.page, visitor.page.locator("#announcement[role=status]")
    deck = visitor.api("decks/", {"name": "Capitals"})["id"]
    for country, city in (("Peru", "Lima"), ("Chad", "N’Djamena")):
        visitor.api("notes/", {"deck": deck, "fields": {"Front": country, "Back": city}})
    page.reload()
    page.get_by_role("link", name="Start studying").press("Enter")
    expect(visitor.card.locator("[aria-live]")).to_have_text("Peru")

    visitor.button("Show answer").focus()
    for city, left in (("Lima", " 1 card left."), ("N’Djamena", "")):
        expect(visitor.button("Show answer")).to_be_focused()
        page.keyboard.press("Enter")
        expect(announcement).to_have_text("The answer is shown. Choose Again, Hard, Good or Easy.")
        expect(visitor.card.locator("[aria-live]")).to_contain_text(city)
        expect(
            page.get_by_role("group", name="Your answer").get_by_role("button", name="Good")
        ).to_be_focused()
        page.keyboard.press("Tab")
        wait = page.locator(":focus span").inner_text()
        page.keyboard.press("Enter")
        expect(announcement).to_have_text(f"Easy. That card comes back in {wait}.{left}")

    expect(page.get_by_role("heading", name="Done for today")).to_be_focused()
    page.get_by_role("link", name="Back to Today").press("Enter")
    expect(page.get_by_role("region", name="Today’s cards")).to_contain_text("Come back on")
    expect(page.get_by_role("heading", name="1 day in a row")).to_be_visible()
    visitor.look("today-done")


def test_a_newcomer_on_a_phone_studies_the_sample_and_plans_an_exam(visit):
    visitor = visit(**PHONE)
    page = visitor.page
    visitor.look("today-welcome")
    visitor.button("Try a sample deck").tap()
    visitor.button("Show answer").tap()
    expect(page.get_by_text("Forgot it? Press Again.")).to_be_visible()
    visitor.button("Easy").tap()
    wait_for(lambda: visitor.api("reviews/")["count"] == 1)
    page.get_by_role("link", name="Today").tap()
    bar = page.get_by_role("navigation", name="Main").bounding_box()
    assert bar["y"] + bar["height"] == page.viewport_size["height"]

    visitor.go_to("Exams and other plans")
    page.get_by_label("Day of the exam").fill(str(date.today() + timedelta(days=12)))  # noqa: DTZ011
    page.get_by_label("Name (optional)").fill("Mock exam")
    page.get_by_label("Sample deck").check()
    page.get_by_label("one of these tags").fill("sample")
    visitor.button("Preview the exam plan").tap()
    expect(page.get_by_role("row", name="Remembered on the day")).to_contain_text("%")
    visitor.look("exam-preview")
    page.get_by_role("link", name="Change something").tap()
    expect(page.get_by_label("Sample deck")).to_be_checked()
    visitor.button("Preview the exam plan").tap()
    visitor.button("Make this plan").tap()
    expect(page.get_by_text("The plan is made.")).to_be_visible()

    page.goto("/")
    expect(page.locator("#plans")).to_contain_text("Exam: Mock exam")
    expect(page.locator("#plans")).to_contain_text("of its 11 cards")
    page.get_by_role("link", name="Help").tap()
    expect(page.get_by_role("heading", name="Today")).to_be_in_viewport()

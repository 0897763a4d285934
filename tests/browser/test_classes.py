import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, Visitor
from tests.support.files import shared
from tests.support.site import wait_for

PASSWORD = "correct horse battery"


@pytest.fixture
def visit_own_site(browser, site):
    """Yield a function that makes visitors of a site that has no account yet."""
    site.start()
    visitors = []
    yield lambda **options: (visitors.append(Visitor(browser, site, **options)), visitors[-1])[1]
    for visitor in visitors:
        visitor.close()
    assert [error for visitor in visitors for error in visitor.errors] == []
    assert "Traceback" not in site.output


def link(visitor, name):
    return visitor.page.get_by_role("link", name=name).first


def make_account(visitor, username, button):
    visitor.page.get_by_label("Username").fill(username)
    for box in visitor.page.locator("[type=password]").all():
        box.fill(PASSWORD)
    visitor.button(button).click()


def cards_of(visitor, search):
    return visitor.page.request.get("/api/v1/cards/", params={"q": search}).json()


def answer(pupil, rating):
    pupil.button("Show answer").tap()
    expect(pupil.page.locator(".answers.settling")).to_have_count(0)
    with pupil.page.expect_response(re.compile("/answers?/")):
        pupil.button(rating).tap()
    expect(pupil.page.locator(".answers.settling")).to_have_count(0)


def test_from_an_empty_site_to_a_corrected_card_on_a_phone(site, visit_own_site):
    package, teacher = shared("samples/cloze-languages.apkg"), visit_own_site()
    page = teacher.page
    page.goto(wait_for(lambda: re.search(r"/setup/\S+", site.output))[0])
    make_account(teacher, "teacher", "Create account")
    teacher.look("class-welcome")
    link(teacher, "Make a class").click()
    page.get_by_label("Name of the class").fill("Languages 9")
    teacher.button("Make the class").click()
    teacher.look("class-empty")
    link(teacher, "Choose a deck").click()
    link(teacher, "Import a file").click()
    page.locator("[name=file]").set_input_files(package)
    teacher.button("Continue").click()
    expect(page.get_by_text("New: 1,248 notes")).to_be_visible(timeout=60_000)
    teacher.button("Import", exact=True).click()
    link(teacher, "Hand it out to a class").click(timeout=90_000)
    teacher.look("class-choose-deck")
    link(teacher, "spoken-languages 2,778 cards").click()
    first_estimate = page.locator("#cost").inner_text()
    page.get_by_label("New cards a day").fill("10")
    expect(page.locator("#cost")).not_to_have_text(first_estimate, use_inner_text=True)
    teacher.look("class-hand-out")
    teacher.button("Hand out the deck").click()
    code = page.locator(".class-code").inner_text()
    teacher.look("class-pupils")

    pupil = visit_own_site(**PHONE)
    pupil.page.goto("/")
    link(pupil, "Join a class with a code").tap()
    pupil.page.get_by_label("Class code").fill(code.lower())
    pupil.button("Continue").tap()
    expect(pupil.page).to_have_url(page.locator(".secret").inner_text())
    pupil.page.get_by_label("Your name").fill("Ann Lee")
    pupil.look("class-join")
    make_account(pupil, "ann", "Join the class")
    expect(pupil.page.locator(".hero")).to_contain_text("10 cards", timeout=60_000)
    pupil.look("class-pupils-today")
    pupil.page.locator(".hero .button").tap()
    answer(pupil, "Again")
    answer(pupil, "Easy")
    before = cards_of(pupil, "-is:new")["results"]
    pupil.button("More").tap()
    pupil.button("Report a mistake").tap()
    pupil.page.get_by_label("What is wrong?").fill("This is misspelt.")
    pupil.look("class-report")
    pupil.button("Send").tap()
    expect(pupil.page.locator("#toast")).to_have_text("Your teacher has your report.")

    page.reload()
    link(teacher, "Inbox (1)").click()
    expect(page.locator("main")).to_contain_text("Ann Lee")
    teacher.look("class-inbox")
    link(teacher, "Overview").click()
    forgotten = page.locator(".card-choice > span").first.inner_text()
    expect(teacher.card).to_contain_text(forgotten.split("[...]")[-1][:20])
    page.locator("#hardest").get_by_role("button", name="Edit", exact=True).click()
    page.get_by_role("textbox", name="Text", exact=True).click()
    page.keyboard.press("Control+End")
    page.keyboard.type(" CORRECTED")
    teacher.button("Save note").click()
    expect(page.locator("main")).to_contain_text("Your edit is not published yet.")
    link(teacher, "Today").click()
    expect(page.locator("main")).to_contain_text("1 note edited")
    teacher.look("class-teachers-today")
    link(teacher, "Review and publish").click()
    expect(page.locator("mark")).to_contain_text("CORRECTED")
    teacher.look("class-publish")
    teacher.button("Publish").click()
    expect(page.locator("main")).to_contain_text("Every pupil has the deck as it is now.")
    teacher.look("class-decks")

    after = cards_of(pupil, "-is:new")["results"]
    assert cards_of(pupil, "CORRECTED")["count"] == cards_of(teacher, "CORRECTED")["count"]
    assert [(card["id"], card["due"]) for card in after] == [(card["id"], card["due"]) for card in before]
    assert (len(before), cards_of(pupil, "")["count"]) == (2, 2778)


def test_the_demo_class_a_printed_login_and_a_choice_of_texts(site, visit_own_site):
    teacher = visit_own_site()
    teacher.log_in(site.json("demo")["teacher_login_url"])
    page = teacher.page
    link(teacher, "Open Simulated class").click()
    expect(page.locator("#not-studying")).to_contain_text("2 of 8 pupils have not studied this week")
    page.locator(".card-choice").nth(1).click()
    expect(teacher.card).to_contain_text(
        page.locator(".card-choice > span").nth(2).inner_text().split("[...]")[0]
    )
    teacher.look("class-overview")
    with page.expect_download() as download:
        link(teacher, "Download as CSV").click()
    assert download.value.path().read_text().count("Simulated pupil") == 8
    link(teacher, "Simulated pupil 7").click()
    teacher.look("class-pupil")
    page.go_back()
    link(teacher, "Pupils").click()
    page.get_by_label("Names, one on each line").fill("Zoë Müller\n<img src=x onerror=alert(1)>")
    teacher.button("Make the accounts").click()
    expect(page.locator(".slips h2")).to_have_text(["<img src=x onerror=alert(1)>", "Zoë Müller"])
    teacher.look("class-logins")
    username, password = page.locator(".slips li").last.locator("code").all_inner_texts()

    pupil = visit_own_site(**PHONE)
    pupil.page.goto(urlsplit(page.locator(".slips .help").last.inner_text()).path)
    pupil.page.get_by_label("Username").fill(username)
    pupil.page.get_by_label("Password").fill(password)
    pupil.button("Log in").tap()
    expect(pupil.page.locator("#plans")).to_contain_text("Biology (Simulated class)", timeout=60_000)
    for visitor, text in ((pupil, "My own words"), (teacher, "The teacher’s words")):
        note = cards_of(visitor, "deck:Biology::Diagrams")["results"][0]["note"]
        visitor.page.evaluate(_EDIT_LAST_FIELD, [note, text])
    link(teacher, "Today").click()
    link(teacher, "Review and publish").click()
    teacher.button("Publish").click()
    expect(page.locator("main")).to_contain_text("Every pupil has the deck as it is now.", timeout=60_000)
    pupil.go_to("Classes")
    pupil.look("class-as-pupil")
    link(pupil, "Choose which text to keep").tap()
    pupil.look("class-choices")
    pupil.button("Keep both").tap()
    expect(pupil.page.locator("h1")).to_have_text("Nothing is left to choose")
    assert cards_of(pupil, '"My own words" "teacher’s words"')["count"] == 1


_EDIT_LAST_FIELD = """async ([note, text]) => {
  const { api } = await import("/static/js/api.js");
  const { fields } = await api("GET", `notes/${note}/`);
  await api("PATCH", `notes/${note}/`, { fields: { [Object.keys(fields).at(-1)]: text } });
}"""

"""Imports, studies and fits a real collection, and checks the dashboard, in every engine."""

from tests.support.files import shared

PASSWORD = "correct horse staple"


def test_a_real_collection_from_login_to_dashboard(browser, running_site, account):
    log_in_with_a_password(browser, account["name"])
    import_in_another_time_zone(browser)
    study_one_card(browser)

    def api(path):
        return running_site.api(account["token"], path)

    def newest_review():
        return api("reviews/?page_size=1&page=last")["results"][0]

    browser.until(lambda: not newest_review()["imported"])
    read_the_dashboard(browser)

    newest = newest_review()
    assert (newest["imported"], newest["rating"], 0 < newest["predicted"] < 1) == (False, 3, True)
    assert api("parameter-sets/")["results"][0]["origin"] == "fitted"


def log_in_with_a_password(browser, name):
    browser.open("/settings/")
    for field in ("#id_new_password1", "#id_new_password2"):
        browser.fill(field, PASSWORD)
    browser.click("Save password")
    browser.find(".notice", "Your password is saved")
    browser.click("More")
    browser.click("Log out")
    browser.fill("#id_username", name)
    browser.fill("#id_password", PASSWORD)
    browser.screenshot("login")
    browser.find("form button", "Log in").click()
    browser.find("h1, h2", "What do you want to learn?")


def import_in_another_time_zone(browser):
    browser.click("Import a file")
    browser.find("#id_file").send_keys(str(shared("samples/kanji-collection.anki2").resolve()))
    browser.find("summary", "Advanced").click()
    browser.choose("#id_timezone", "Asia/Tokyo")
    browser.find("#upload button.primary").click()
    browser.find("h3", "New: 530 notes", seconds=60)
    browser.find("button[name=start]").click()
    browser.expect(".figures dd", ["530", "1,005", "6,158", "0"], seconds=60)
    browser.find("section", "better than the standard settings did", seconds=120)
    browser.screenshot("import-report")
    browser.open("/settings/")
    assert browser.find("#id_timezone").get_property("value") == "Asia/Tokyo"


def study_one_card(browser):
    browser.open("/")
    browser.click("kanji")
    browser.until(lambda: browser.card_script("return qa.innerText.trim()"))
    browser.click("Show answer")
    browser.expect_count_on_card("#answer", 1)
    browser.screenshot("study")
    browser.click("Good")
    browser.find("button", "Show answer")


def read_the_dashboard(browser):
    browser.open("/dashboard/")
    browser.find("#trust .answer", "we expected you to remember")
    points = """return [...document.querySelectorAll(".chart")]
        .map((chart) => chart.querySelectorAll(".point").length)"""
    browser.until(lambda: [count >= 5 for count in browser.script(points)[:2]] == [True, True])
    browser.screenshot("dashboard")
    browser.open("/dashboard/calibration/")
    browser.find("#reliability summary").click()
    browser.find("main", "1 predicted before you answered")

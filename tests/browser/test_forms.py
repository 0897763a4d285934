"""What was typed into a form survives a login that has ended and a request that fails."""

from playwright.sync_api import expect

PASSWORD = "correct horse battery"


def choose_a_password(visitor):
    visitor.page.goto("/settings/")
    for field in visitor.page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    field.press("Enter")
    expect(visitor.page.get_by_text("Your password is saved")).to_be_visible()


def end_the_login(visitor):
    visitor.page.context.clear_cookies(name="srsweb_session")


def log_in(visitor):
    expect(visitor.page.get_by_role("heading", name="Log in")).to_be_visible()
    visitor.page.get_by_label("Username").fill(visitor.name)
    visitor.page.get_by_label("Password").fill(PASSWORD)
    visitor.button("Log in").click()


def test_pasted_rows_survive_a_login_that_has_ended(visit):
    visitor = visit()
    page = visitor.page
    choose_a_password(visitor)
    page.goto("/import/")
    page.get_by_label("Or paste rows").fill("dog,perro")
    end_the_login(visitor)

    visitor.button("Continue").click()
    log_in(visitor)

    expect(page.get_by_label("Or paste rows")).to_have_value("dog,perro")
    visitor.look("form-restored")
    visitor.button("Continue").dblclick()
    expect(page.get_by_text("New: 1 note")).to_be_visible()
    page.goto("/import/")
    expect(page.get_by_label("Or paste rows")).to_have_value("")


def test_making_a_token_after_the_login_has_ended_shows_the_login_page_and_a_double_click_makes_one(visit):
    visitor = visit()
    page = visitor.page
    choose_a_password(visitor)
    page.locator("summary", has_text="API tokens").click()
    page.get_by_label("Name of a new token").fill("phone")
    end_the_login(visitor)

    page.get_by_label("Name of a new token").press("Enter")
    log_in(visitor)

    expect(page.get_by_label("Name of a new token")).to_have_value("phone")
    page.locator("form:has([name=name]) button").dblclick()
    expect(page.locator("[value^=srs_], code:has-text('srs_')")).to_be_visible()
    page.reload()
    expect(page.get_by_text("phone", exact=True)).to_have_count(1)
    visitor.expect_errors("401")


def test_a_form_that_has_expired_keeps_its_text_when_the_user_goes_back(visit):
    visitor = visit()
    page = visitor.page
    page.goto("/import/")
    page.get_by_label("Or paste rows").fill("dog,perro")
    page.context.clear_cookies(name="srsweb_csrf")
    visitor.button("Continue").click()
    expect(page.get_by_role("heading", name="This form has expired")).to_be_visible()

    visitor.expect_errors("403")
    page.go_back()

    expect(page.get_by_text("Your entries are still here")).to_be_visible()
    visitor.button("Continue").click()
    expect(page.get_by_text("New: 1 note")).to_be_visible()

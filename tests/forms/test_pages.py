"""Fills in every form through its page, reads back what was stored, and sends the form again."""

from collections import defaultdict
from urllib.parse import urlsplit

import pytest

from tests.forms.cases import OFF, cases
from tests.forms.class_cases import class_cases
from tests.forms.reading import Page, all_rows, forms_in_templates
from tests.security.visiting import browser_of, rolled_back


@pytest.fixture(autouse=True)
def forms_name_their_templates(settings):
    (engine,) = settings.TEMPLATES
    loaders = ["tests.forms.reading.Loader", "django.template.loaders.app_directories.Loader"]
    cached = [("django.template.loaders.cached.Loader", loaders)]
    settings.TEMPLATES = [engine | {"APP_DIRS": False, "OPTIONS": engine["OPTIONS"] | {"loaders": cached}}]


def find_form(browser, url, case):
    reply = browser.get(url, follow=True)
    page = Page(reply.redirect_chain[-1][0] if reply.redirect_chain else url, reply.text)
    for form in page.forms:
        is_logout = urlsplit(form.action).path.endswith("/logout/")
        if (not case.having or case.having in form.visible) and is_logout == (case.button == "Log out"):
            for button in form.buttons:
                if button["label"].startswith(case.button):
                    return form, button
    raise AssertionError(f"There is no such button: {[b['label'] for f in page.forms for b in f.buttons]}")


def send(browser, form, button, case, **more):
    values = (
        form.values | case.entries | ({button["name"]: button.get("value", "")} if "name" in button else {})
    )
    for value in values.values():
        if hasattr(value, "seek"):
            value.seek(0)
    sent = {name: value for name, value in (values | more).items() if value is not OFF}
    return browser.post(button.get("formaction", form.action), sent)


def try_case(admin, case, settings):
    """Return the form and the button that the case has used."""
    browser = admin.browser = browser_of(admin if case.is_logged_in else None, enforce_csrf_checks=True)
    case.before()
    url = case.page() if callable(case.page) else case.page
    assert case.is_stored or case.shows_all_but is not None
    assert not (case.is_stored and case.is_stored()), "This was stored before."
    form, button = find_form(browser, url, case)
    assert case.entries.keys() <= form.visible
    assert [name for name, value in case.entries.items() if form.values.get(name) == value] == []
    # A browser does not send a form in which a required field is empty.
    empty = {name for name in form.required - case.entries.keys() if not form.values.get(name)}
    assert "formnovalidate" in button or not empty

    reply = send(browser, form, button, case)

    assert reply.status_code in (200, 302)
    assert not case.is_stored or case.is_stored(), (
        reply.context and reply.context.get("form") and reply.context["form"].errors
    )
    if case.shows_all_but is not None:
        shown = find_form(browser_of(admin), url, case)[0].values
        expected = {name: value for name, value in case.entries.items() if name not in case.shows_all_but}
        assert {name: shown.get(name) for name in expected} == expected
    stored = all_rows()
    assert send(browser, form, button, case).status_code < 500
    assert all_rows() == stored, "Sending the form again changed something."
    # With another token, the request reaches the view, as it does from a second tab.
    token = browser.cookies[settings.CSRF_COOKIE_NAME].value
    assert send(browser, form, button, case, csrfmiddlewaretoken=token).status_code < 500
    return form, button


def test_every_form_stores_each_field_and_acts_once(admin, admin_ids, bob, settings):
    failures, unchanged_fields, unpressed_buttons = [], {}, {}
    changed, pressed = defaultdict(set), defaultdict(set)

    def effect_of(button):
        return button.get("name"), button.get("formaction", "").strip("/").rpartition("/")[2]

    for case in (*cases(admin, bob, admin_ids), *class_cases(admin, bob, admin_ids)):
        try:
            with rolled_back():
                form, button = try_case(admin, case, settings)
        except Exception as error:
            failures.append(f"{case.page} {case.button}: {error!r}")
            continue
        if form.source:  # The others belong to Django's admin site.
            changed[form.source] |= case.entries.keys()
            pressed[form.source].add(effect_of(button))
            unchanged_fields[form.source] = form.visible - changed[form.source]
            unpressed_buttons[form.source] = set(map(effect_of, form.buttons)) - pressed[form.source]

    assert not failures, "\n".join(failures)
    assert forms_in_templates() - changed.keys() == set()
    assert {source: names for source, names in unchanged_fields.items() if names} == {}
    assert {source: names for source, names in unpressed_buttons.items() if names} == {}

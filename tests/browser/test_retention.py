from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.files import ANKI
from tests.support.site import wait_for


@pytest.fixture
def pupil(visit):
    pupil = visit()
    pupil.site.json("importfile", pupil.name, str(ANKI / "current.apkg"))
    return pupil


def due_dates(visitor):
    return {card["id"]: card["due"] for card in visitor.api("cards/?page_size=1000")["results"]}


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_manager_previews_applies_and_reverts_a_change(visit, pupil):
    admin, teacher, before = visit(logged_in=False), visit(), due_dates(pupil)
    admin.log_in_as_new("head", "--admin")
    page = admin.page
    follow(page, "Manage")
    follow(page, "People")
    page.get_by_label("Name of a new group").fill("Class <b>")
    admin.button("Create group").click()
    for member, role in ((pupil, "Learner"), (teacher, "Manager")):
        page.get_by_label("Usernames").fill(member.name)
        page.get_by_label("Role").select_option(role)
        admin.button("Add").click()
        expect(admin.button(f"Remove {member.name}")).to_be_visible()
    admin.look("manage-members")
    follow(page, "Overview")
    admin.look("manage-overview")

    page = teacher.page
    page.reload()
    follow(page, "Manage")
    follow(page, "Class <b>")
    follow(page, "Set the target")
    minutes = page.locator("[data-at]:visible dd").first
    expect(minutes).to_be_visible(timeout=120_000)
    page.get_by_label("Learners cannot choose their own target").check()
    at_90, requests = float(minutes.inner_text()), []
    page.on("request", requests.append)
    page.get_by_label("Slider").fill("98")
    assert float(minutes.inner_text()) > at_90
    assert not requests
    expect(page.get_by_role("row", name=pupil.name)).to_be_visible()
    page.get_by_label("Also move due dates").check()
    page.get_by_label("Reason").fill("Finals")
    teacher.look("manage-slider")
    assert due_dates(pupil) == before

    teacher.button("Save").click()
    expect(page.locator("#log")).to_contain_text(
        f"no target → 98%, locked by a manager Finals By {teacher.name}"
    )
    wait_for(lambda: due_dates(pupil) != before)
    teacher.button("Undo").click()
    expect(page.locator("#log")).to_contain_text("Undone by")
    wait_for(lambda: due_dates(pupil) == before)
    teacher.look("manage-log")
    follow(admin.page, "Jobs")
    expect(admin.page.get_by_text("Moving due dates for a new target")).to_be_visible()
    admin.look("manage-jobs")


def test_someone_joins_by_invitation(visit):
    admin, guest = visit(logged_in=False), visit(logged_in=False)
    admin.log_in_as_new("host", "--admin")
    admin.page.goto("/manage/people/")
    admin.button("Make link").click()
    link = admin.page.locator(".secret").inner_text()
    admin.look("manage-people")

    guest.page.goto(urlsplit(link).path)
    guest.page.get_by_label("Username").fill("guest")
    for field in guest.page.get_by_label("Password").all():
        field.fill("a long enough phrase")
    guest.look("join")
    guest.button("Create account").click()
    expect(guest.page.get_by_text("What do you want to learn?")).to_be_visible()


def test_a_learner_chooses_a_retention_on_their_curve(pupil):
    page = pupil.page
    pupil.go_to("Settings")
    pupil.look("settings-retention")
    follow(page, "Choose your target")
    page.get_by_label("Slider").fill("84", timeout=120_000)
    expect(page.get_by_text("With all decks at 84%")).to_be_visible()
    page.get_by_text("How is this calculated?").click()
    expect(page.get_by_text("These figures are estimates.")).to_be_visible()
    pupil.look("curve")
    pupil.button("Use this target").click()
    expect(page.get_by_text("The target is 84%, set by its preset")).to_be_visible()


def test_advanced_opens_for_an_invalid_field_and_for_a_link_into_it(visit):
    visitor = visit()
    page, deck = visitor.page, visitor.api("decks/", {"name": "French"})
    page.goto(f"/decks/{deck['id']}/")
    advanced, name = page.locator("summary", has_text="Advanced"), page.get_by_label("Name of the preset")
    expect(name).to_be_hidden()
    visitor.look("deck-options-folded")
    advanced.click()
    name.fill("")
    advanced.click()
    visitor.button("Save", exact=True).first.click()
    expect(name).to_be_focused()

    name.fill("Languages")
    page.get_by_label("Learning steps", exact=True).fill("soon")
    advanced.click()
    visitor.button("Save", exact=True).first.click()
    expect(page.get_by_text("“soon” is not a step.")).to_be_visible()
    visitor.look("deck-options-advanced")
    page.get_by_label("Learning steps", exact=True).fill("5m")
    visitor.button("Save", exact=True).first.click()
    expect(page.get_by_text("are saved")).to_be_visible()
    page.reload()
    expect(name).to_have_value("Languages")
    assert visitor.api(f"presets/{deck['preset']}/")["learn_steps_s"] == [300]

    page.goto("/settings/#tokens")
    page.get_by_label("Name of a new token").fill("My script")
    visitor.button("Make token").click()
    expect(page.locator(".secret")).to_be_visible()
    visitor.look("settings-advanced")


@pytest.mark.parametrize("kind", ["exam", "holiday", "backlog"])
def test_a_plan_is_previewed_made_and_undone(pupil, kind):
    page, before, soon = pupil.page, due_dates(pupil), datetime.now(UTC).date() + timedelta(days=10)
    page.goto("/")
    follow(page, "Plans")
    page.get_by_label("Day of the exam").fill(str(soon))
    page.get_by_label("First day away").fill(str(soon))
    page.get_by_label("Last day away").fill(str(soon + timedelta(days=7)))
    page.get_by_label("Minutes a day").fill("2")
    pupil.button(f"Preview the {kind.replace('backlog', 'catch-up')} plan").click()
    expect(page.locator(".chart svg").first).to_be_visible()
    pupil.look(f"plan-{kind}")
    assert due_dates(pupil) == before

    pupil.button("Make this plan").click()
    expect(page.get_by_text("The plan is made.")).to_be_visible()
    assert [plan["kind"] for plan in pupil.api("plans/")["results"]] == [kind]
    pupil.look("plans")
    pupil.button("Undo").click()
    expect(page.get_by_text("The plan is undone.")).to_be_visible()
    assert (due_dates(pupil), pupil.api("plans/")["results"]) == (before, [])


def test_a_password_link_survives_a_reload_and_a_login_link_waits_for_its_button(visit, running_site):
    admin, learner = visit(logged_in=False), visit(logged_in=False)
    admin.log_in_as_new("keeper", "--admin")
    learner.page.goto(urlsplit(running_site.json("adduser", "forgetful")["login_url"]).path)
    expect(learner.button("Log in as forgetful")).to_be_visible()
    learner.look("login-link")

    admin.page.goto("/manage/people/")
    admin.button("Password link for forgetful").click()
    link = admin.page.locator(".secret").inner_text()
    admin.page.reload()
    expect(admin.page.locator(".secret")).to_have_text(link)
    admin.look("manage-password-link")

    learner.page.goto(urlsplit(link).path)
    for field in learner.page.get_by_label("New password").all():
        field.fill("a long enough phrase")
    learner.button("Save and log in").click()
    learner.button("More").click()
    expect(learner.button("Log out")).to_be_visible()

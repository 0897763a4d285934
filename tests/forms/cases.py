"""Says, for each form, what to enter and how to see that it was stored. Each new form must be added here."""

from collections.abc import Callable
from dataclasses import dataclass, field
from io import BytesIO

from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile

from collection.editing.media import store_media
from collection.editing.media_check import start_media_job
from collection.importing.uploads import receive_file, start_preview
from core.accounts import joining, links
from core.jobs.queueing import create_job
from core.models import (
    ApiToken,
    Group,
    Import,
    Invitation,
    Job,
    LoginLink,
    MediaFile,
    Membership,
    Preset,
    User,
)
from integrations.sync import status
from integrations.sync.models import Mirror
from scheduling.models import Practice, RetentionChange
from tests.faults.fatal import few_models
from tests.security.valid_requests import WEIGHTS
from tests.support.files import SOURCES
from tests.support.histories import give_history, simulated_history
from tests.support.learner import Learner
from tests.support.sync_calls import RawDevice

PASSWORD = "correct horse battery"
OFF = None  # This unticks a box.


@dataclass
class Case:
    page: str | Callable[[], str]
    button: str  # The button's label begins with this.
    entries: dict = field(default_factory=dict)
    # This must be false before the form is sent, and true afterwards.
    is_stored: Callable[[], object] | None = None
    # The page, loaded again, must show the entries, except for these. None means that it shows none of them.
    shows_all_but: tuple | None = None
    before: Callable[[], object] = lambda: None
    is_logged_in: bool = True
    having: str = ""  # Of several forms with such a button, the one with this field is meant.


def cases(admin, bob, ids):
    deck_page, model_page = f"/decks/{ids['decks']}/", "/dashboard/model/"
    group_page, people = f"/manage/retention/?group={ids['group']}", "/manage/people/"

    def user(name="admin"):
        return User.objects.get(username=name)

    def has_password(name):
        return lambda: any(each.check_password(PASSWORD) for each in User.objects.filter(username=name))

    def has_job(kind, **columns):
        return lambda: Job.objects.filter(kind=kind, pk__gt=ids["jobs"], **columns).exists()

    def deck_names():
        return {(each["name"], each["mode"]) for each in admin.get("decks/")["results"]}

    def paste(**more):
        return lambda: admin.post("parameter-sets/", {"weights": WEIGHTS} | more, status=201)

    def passwords(prefix):
        return {f"{prefix}1": PASSWORD, f"{prefix}2": PASSWORD}

    def group_value():
        return admin.get(f"admin/groups/{ids['group']}/retention/")["value"]

    def raise_the_limit():
        admin.new_card("confidential")
        admin.patch(f"decks/{ids['decks']}/", {"new_per_day": 0})
        admin.post("study/more/", {"deck": ids["decks"], "new": 5}, status=204)

    # Decks and their options
    yield Case(
        "/", "Create deck", {"name": "New", "reading": "on"}, lambda: ("New", "reading") in deck_names()
    )
    yield Case(
        "/",
        "Try a sample",
        is_stored=lambda: admin.cards.exists(),
        before=lambda: [
            admin.delete(f"decks/{each['id']}/")
            for each in admin.get("decks/")["results"]
            if "::" not in each["name"]
        ],
    )
    preset = {"name": "Mine", "learn_steps_s": "2m 1h", "relearn_steps_s": "5m", "desired_retention": "85"}
    preset |= dict.fromkeys(["new_per_day", "reviews_per_day", "max_interval_days", "leech_threshold"], "77")
    preset |= dict.fromkeys(
        ["new_gathering", "new_sorting", "review_order", "new_mix", "day_learning_mix"], "2"
    )
    preset |= dict.fromkeys("monday tuesday wednesday thursday friday saturday sunday".split(), "0.5")  # noqa: SIM905
    preset |= dict.fromkeys(["bury_new", "bury_reviews", "bury_day_learning", "leech_suspends"], "on")
    preset |= {"show_timer": "on", "new_in_random_position": "on", "autoplay": OFF, "replay_question": OFF}
    preset |= {"answer_cap_s": "30", "ignore_reviews_before": "2026-01-20"}
    deck = {"deck-name": "Other", "deck-parent": "General", "deck-mode": "reading"}
    deck |= {"deck-new_per_day": "3", "deck-reviews_per_day": "4", "deck-desired_retention": "80"}
    yield Case(deck_page, "Save", deck | preset, shows_all_but=())
    yield Case(deck_page, "Save as a new", preset, shows_all_but=())
    other_preset = next(
        each["id"] for each in admin.get("presets/")["results"] if each["id"] != ids["presets"]
    )
    yield Case(
        deck_page,
        "Save",
        {"deck-preset": str(other_preset), "deck-preset_below": "on"},
        lambda: admin.get(f"decks/{admin.deck('confidential::Sub')}/")["preset"] == other_preset,
        shows_all_but=("deck-preset_below",),
    )
    yield Case(deck_page, "Delete deck", is_stored=lambda: ("confidential", "graded") not in deck_names())
    yield Case(
        deck_page,
        "",
        is_stored=lambda: "More cards for today only" not in admin.browser.get(deck_page).text,
        before=raise_the_limit,
    )
    yield Case(
        "/presets/",
        "Delete Unused",
        is_stored=lambda: "Unused" not in str(admin.get("presets/")),
        before=lambda: admin.post("presets/", {"name": "Unused"}, status=201),
    )
    yield Case(
        "/changes/",
        "Undo",
        is_stored=lambda: admin.card(ids["cards"])["flag"] == 1,
        before=lambda: admin.act("flag", [ids["cards"]], flag=2),
    )

    # Tidying up
    def check_media():
        store_media(admin.user, "unused.png", BytesIO(b"x"), now_ms=0)
        start_media_job(admin.user, "check_media")

    yield Case("/tidy/?tag=confidential", "Rename", {"new": "renamed"}, lambda: admin.search("tag:renamed"))
    yield Case("/tidy/duplicates/", "Tag", {}, lambda: admin.search("tag:duplicate"), before=admin.note)
    yield Case("/tidy/media/", "Check now", is_stored=has_job("check_media", status="done"))
    yield Case(
        "/tidy/media/",
        "Remove",
        is_stored=lambda: not MediaFile.objects.filter(name="unused.png").exists(),
        before=check_media,
    )

    # Plans and practice
    def plan_count():
        return admin.get("plans/")["count"]

    yield Case("/plans/", "Undo", is_stored=lambda: plan_count() == 0)
    holiday = "/plans/?kind=holiday&first_day=2026-04-20&last_day=2026-04-22"
    yield Case(holiday, "", is_stored=lambda: plan_count() == 2)
    yield Case("/dashboard/", "Practise", is_stored=lambda: Practice.objects.filter(limit=20).exists())
    practice = {"q": "deck:General", "order": "random", "limit": "3", "reschedule": "on"}
    yield Case(
        "/practice/",
        "",
        practice,
        lambda: any(len(each.card_ids) == 3 for each in Practice.objects.filter(reschedules=True)),
        having="q",
    )
    yield Case(
        "/practice/", "Study them", is_stored=lambda: Practice.objects.filter(reschedules=True).exists()
    )

    # Files
    def preview_page():
        start_preview(Import.objects.get(pk=ids["upload"]))
        return f"/import/{ids['upload']}/"

    calendar = {"timezone": "Asia/Tokyo", "rollover_hour": "7"}
    yield Case(
        "/import/",
        "Continue",
        calendar | {"text": "a,b"},
        lambda: Import.objects.filter(file_name="Pasted").exists(),
        shows_all_but=("text",),
    )
    file = SimpleUploadedFile("new.csv", b"a,b")
    yield Case(
        "/import/", "Continue", {"file": file}, lambda: Import.objects.filter(file_name="new.csv").exists()
    )
    options = {
        "separator": "comma",
        "row_separator": r"\n",
        "header": "false",
        "html": "true",
        "deck": "Chosen",
    }
    options |= {
        "note_type": "Basic",
        "match_scope": "collection",
        "if_match": "both",
        "if_conflict": "replace",
    }
    as_stored = {
        f"arguments__options__{name}": {"false": False, "true": True}.get(value, value)
        for name, value in options.items()
    }
    yield Case(preview_page, "Import", options, has_job("import", **as_stored))
    columns = ["field:Back", "field:Front"]
    yield Case(
        preview_page, "Import", {"columns": columns}, has_job("import", arguments__options__columns=columns)
    )

    def highlights_page():
        entry = receive_file(
            admin.user, ContentFile((SOURCES / "readwise-new.csv").read_bytes(), "highlights.csv")
        )
        start_preview(entry)
        return f"/import/{entry.pk}/"

    yield Case(
        highlights_page,
        "Import",
        {"with_deleted": "on"},
        has_job("import", arguments__options__with_deleted=True),
    )
    yield Case(f"/import/{ids['import']}/", "Undo the import", is_stored=has_job("undo_import"))
    yield Case("/export/", "Export", is_stored=has_job("export"))
    export = {"deck": str(ids["decks"]), "format": "log", "progress": "true"}
    yield Case(
        "/export/",
        "Export",
        export,
        has_job("export", arguments__deck=ids["decks"], arguments__format="log", arguments__progress=True),
    )

    # The memory model and retention
    def pinned_count():
        return Preset.objects.filter(pk=ids["presets"]).exclude(pinned_parameters=None).count()

    yield Case(model_page, "Tune now", is_stored=has_job("optimize"))
    ignoring = {"ignore_reviews_before": "2026-01-02", "ignored_search": "deck:Trivia"}
    yield Case(model_page, "Save what to leave out", ignoring, shows_all_but=())
    yield Case(model_page, "Save", {"scheduler": "fsrs-7", "fits_nightly": OFF}, shows_all_but=())
    pasted = {"weights": ", ".join(map(str, WEIGHTS)), "preset": str(ids["presets"])}
    yield Case(model_page, "", pasted, pinned_count, having="weights")
    yield Case(
        model_page, "Stop using these", {}, lambda: not pinned_count(), before=paste(preset=ids["presets"])
    )
    yield Case(model_page, "Let tuning choose", {}, lambda: not user().weights_chosen_by_hand, before=paste())
    yield Case(model_page, "Use these", {}, lambda: user().active_parameters is None, before=paste())
    yield Case(
        model_page,
        "Use these",
        is_stored=lambda: user().active_parameters is not None,
        before=lambda: (paste()(), admin.post("model/reset/", {}, status=204)),
    )
    yield Case(f"{model_page}reschedule/", "Move these cards", is_stored=has_job("reschedule"))

    def offer_distant_cards():
        User.objects.filter(username="admin").update(distant_cards=1)
        admin.act("set_due", "", days="0")  # No card is left to bring back.

    yield Case(
        f"{model_page}reschedule/?only=earlier",
        "Back to Today",
        is_stored=lambda: not user().distant_cards,
        before=offer_distant_cards,
    )

    def rescheduled_page():
        admin.run("reschedule")
        return f"{model_page}reschedule/?job={Job.objects.latest('pk').pk}"

    yield Case(rescheduled_page, "Undo", is_stored=lambda: admin.get("changes/")["results"][0]["undone"])

    def compare():
        give_history(admin, simulated_history())
        with few_models():
            admin.run("compare")

    yield Case("/dashboard/models/", "Compare the models", is_stored=has_job("compare"))
    yield Case("/dashboard/models/", "Compare again", {}, has_job("compare", status="queued"), before=compare)

    def forecast():
        admin.browser.get("/settings/retention/")
        admin.finish_jobs()

    yield Case("/settings/retention/", "", {"value": "83"}, before=forecast, shows_all_but=(), having="value")
    yield Case(
        "/settings/retention/",
        "Use the standard target",
        is_stored=lambda: admin.get(f"presets/{ids['presets']}/")["desired_retention"] is None,
        before=lambda: (admin.patch(f"presets/{ids['presets']}/", {"desired_retention": 0.8}), forecast()),
    )
    yield Case("/settings/retention/", "Cancel", is_stored=has_job("forecast", status="cancelled"))

    # Settings
    yield Case(
        "/settings/", "Save", calendar | {"redate": "on"}, has_job("redate"), ("redate",), having="redate"
    )
    study = {"two_buttons": "on", "new_ignores_review_limit": "on", "parent_limits_apply": "on"}
    study |= {"balances_load": OFF, "learn_ahead_minutes": "5"}
    yield Case("/settings/", "Save", study, shows_all_but=(), having="two_buttons")

    def sync_without_fsrs():
        (device := RawDevice(admin.user)).start()
        device.call(
            "sync/applyChanges", {"changes": {"models": [], "decks": [[], []], "tags": [], "conf": {}}}
        )
        device.call("sync/finish")

    def upload():
        RawDevice(admin.user).upload_own_download()

    def uses_fsrs():
        return status.uses_fsrs(Mirror.objects.get())

    yield Case("/settings/anki/", "Disconnect", is_stored=lambda: not admin.get("sync/")["devices"])
    yield Case("/settings/anki/", "Turn on FSRS", is_stored=uses_fsrs, before=sync_without_fsrs)
    yield Case(
        "/settings/anki/",
        "Undo the upload",
        is_stored=lambda: not Mirror.objects.get().before_upload,
        before=upload,
    )
    yield Case("/settings/", "Save password", passwords("new_password"), has_password("admin"))
    yield Case(
        "/settings/", "Make token", {"name": "phone"}, lambda: ApiToken.objects.filter(name="phone").exists()
    )
    yield Case(
        "/settings/programs/",
        "Make key",
        {"name": "Yomitan"},
        lambda: ApiToken.objects.filter(name="Yomitan").exists(),
    )
    yield Case(
        "/settings/", "Delete token", is_stored=lambda: not ApiToken.objects.owned_by(admin.user).exists()
    )
    yield Case(
        "/settings/delete/",
        "Delete my account",
        {"username": "admin"},
        lambda: user().is_leaving,
        before=lambda: Learner("second", is_admin=True),
    )

    # The admin console
    applying = {"reschedules": "on", "spread_days": "3", "reason": "Exams"}
    site = {"value": "88", "locked": "on", "minimum": "75", "maximum": "95"}
    yield Case(
        "/manage/retention/",
        "Save",
        site | applying,
        lambda: RetentionChange.objects.filter(reason="Exams", spread_days=3).exists(),
        shows_all_but=tuple(applying),
    )
    yield Case(group_page, "Save", {"value": "80", "locked": "on"}, shows_all_but=())
    yield Case(group_page, "Remove", is_stored=lambda: group_value() is None)
    yield Case(group_page, "Undo", is_stored=lambda: group_value() is None)
    invitation = {"places": "9", "group": str(ids["group"])}
    yield Case(people, "Make link", invitation, lambda: Invitation.objects.filter(**invitation).exists())
    yield Case(people, "Withdraw", is_stored=lambda: not Invitation.objects.exists())
    yield Case(people, "Open sign-up", is_stored=lambda: "Close sign-up" in admin.browser.get(people).text)
    yield Case(
        people, "Create group", {"name": "Year 9"}, lambda: Group.objects.filter(name="Year 9").exists()
    )
    yield Case(
        people, "Password link for bob", is_stored=lambda: LoginLink.objects.filter(user=bob.user).exists()
    )
    yield Case(people, "Deactivate bob", is_stored=lambda: not user("bob").is_active)
    members, joined = f"/manage/groups/{ids['group']}/", Membership.objects.filter
    yield Case(
        members,
        "Add",
        {"names": "admin", "role": "manager"},
        lambda: joined(user=admin.user, role="manager").exists(),
    )
    yield Case(members, "Remove bob", is_stored=lambda: not joined(user=bob.user).exists())
    yield Case(
        "/manage/jobs/",
        "Try again",
        is_stored=has_job("replay", status="queued"),
        before=lambda: Job.objects.filter(pk=create_job(bob.user, "replay").pk).update(status="failed"),
    )
    yield Case("/manage/models/", "Compare on", is_stored=has_job("compare"))
    yield Case(
        "/manage/models/",
        "Cancel",
        is_stored=has_job("compare", status="cancelled"),
        before=lambda: admin.client.post("/api/v1/admin/models/"),
    )
    yield Case("/manage/models/", "", {"scheduler": "fsrs-7"}, shows_all_but=(), having="scheduler")
    reading = {"initial_stability": "20", "cycle_days": "3", "factor": "0.8", "floor": "2"}
    yield Case("/manage/reading/", "Save", reading, shows_all_but=())

    # Logging in and out
    def set_password():
        (account := user("bob")).set_password(PASSWORD)
        account.save()

    def setup_page():
        User.objects.update(is_admin=False)
        return links.setup_url()

    def logs_in(page, button, entries, is_stored, **more):
        return Case(page, button, entries, is_stored, is_logged_in=False, **more)

    newcomer = {"username": "newcomer", "timezone": "Asia/Tokyo"} | passwords("password")

    def has_joined():
        return has_password("newcomer")() and user("newcomer").timezone == "Asia/Tokyo"

    yield Case("/", "Log out", is_stored=lambda: admin.browser.get("/").status_code == 302)
    yield logs_in(
        "/login/",
        "Log in",
        {"username": "bob", "password": PASSWORD},
        lambda: user("bob").last_login,
        before=set_password,
    )
    yield logs_in(lambda: links.login_url(bob.user), "Log in as", {}, lambda: user("bob").last_login)
    yield logs_in(
        lambda: links.reset_path(bob.user, admin.user, links.create_reset_link(bob.user, admin.user)),
        "",
        passwords("new_password"),
        has_password("bob"),
    )
    yield logs_in(
        lambda: joining.invitation_path(admin.user, joining.create_invitation(None, 2, admin.user)),
        "",
        newcomer,
        has_joined,
    )
    yield logs_in(setup_page, "", newcomer, has_joined)

    # Django's admin site
    account = {"username": "robert", "is_admin": "on", "is_active": OFF, "scheduler_by_admin": "fsrs-7"}
    account |= calendar | {"memberships-0-role": "manager"}
    yield Case(f"/admin/core/user/{bob.user.pk}/change/", "Save", account, shows_all_but=())
    yield Case(f"/admin/core/user/{bob.user.pk}/password/", "", passwords("password"), has_password("bob"))
    yield Case(
        "/admin/core/user/add/", "Save", {"username": "ada"} | passwords("password"), has_password("ada")
    )
    yield Case(f"/admin/core/group/{ids['group']}/change/", "Save", {"name": "Year 9"}, shows_all_but=())
    yield Case(
        "/admin/core/group/add/", "Save", {"name": "B"}, lambda: Group.objects.filter(name="B").exists()
    )
    yield Case(
        f"/admin/core/group/{ids['group']}/delete/", "Yes", is_stored=lambda: not Group.objects.exists()
    )

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, LogoutView
from django.urls import include, path
from django.views.generic import RedirectView, TemplateView

from analytics.comparison import views as comparison
from analytics.console import views as console
from analytics.dashboard.tabs import TABS
from analytics.dashboard.views import dashboard
from analytics.forecasts.plans_page import plans_page, undo_plan
from analytics.forecasts.retention_page import retention_page
from collection.pages import changes, decks, editing, exporting, importing, leaving, options, retention
from core.accounts import entry_views, people_views, settings_views
from core.jobs import views as jobs
from core.media import views as media
from scheduling.pages import card_info, memory_model, practice, reading, study
from srsweb.health import healthz, server_error

handler500 = server_error
urlpatterns = [
    path("", study.decks, name="decks"),
    path("decks/new/", decks.new_deck, name="new-deck"),
    path("decks/sample/", decks.sample_deck, name="sample-deck"),
    path("decks/<int:pk>/", options.options_page, name="deck-options"),
    path("decks/<int:pk>/delete/", decks.delete, name="delete-deck"),
    path("changes/", changes.changes_page, name="changes"),
    path("changes/<int:pk>/undo/", changes.undo, name="undo-change"),
    path("study/", study.study, name="study"),
    path("fading/", reading.fading_page, name="fading"),
    path("plans/", plans_page, name="plans"),
    path("plans/<int:pk>/undo/", undo_plan, name="undo-plan"),
    path("practice/", practice.practice_page, name="practice"),
    path("cards/<int:pk>/info/", card_info.card_info, name="card-info"),
    path("add/", editing.add_page, name="add"),
    path("browse/", editing.browse_page, name="browse"),
    path("note-types/", editing.note_types_page, name="note-types"),
    path("import/", importing.import_page, name="import"),
    path("import/<int:pk>/", importing.import_report, name="import-report"),
    path("import/<int:pk>/undo/", importing.undo_import, name="undo-import"),
    path("export/", exporting.export_page, name="export"),
    path("dashboard/", dashboard, name="dashboard"),
    *(path(f"dashboard/{tab}/", dashboard, {"tab": tab}, f"dashboard-{tab}") for tab in list(TABS)[1:]),
    path("dashboard/model/", memory_model.model_page, name="model"),
    path("dashboard/model/reschedule/", memory_model.reschedule_page, name="reschedule"),
    path("dashboard/models/", comparison.my_comparison, name="comparison"),
    path("settings/", settings_views.settings_page, name="settings"),
    path("settings/retention/", retention_page, name="retention"),
    path("settings/retention/choose/", retention.choose_retention, name="choose-retention"),
    path("settings/tokens/<int:pk>/revoke/", settings_views.revoke_token, name="revoke-token"),
    path("settings/delete/", leaving.delete_account, name="delete-account"),
    path("jobs/<int:pk>/", jobs.progress, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel-job"),
    path("manage/", console.overview, name="manage"),
    path("manage/retention/", console.retention_page, name="manage-retention"),
    path("manage/retention/effect/", console.effect, name="retention-effect"),
    path("manage/retention/<int:change>/revert/", console.revert, name="revert-retention"),
    path("manage/people/", people_views.people_page, name="manage-people"),
    path("manage/people/<int:learner>/active/", people_views.set_active, name="set-active"),
    path("manage/people/<int:learner>/reset/", people_views.reset_link, name="reset-link"),
    path("manage/groups/<int:group>/", people_views.members_page, name="manage-members"),
    path(
        "manage/invitations/<int:invitation>/withdraw/",
        people_views.withdraw_invitation,
        name="withdraw-invitation",
    ),
    path("manage/jobs/", jobs.all_jobs, name="manage-jobs"),
    path("manage/jobs/<int:job>/retry/", jobs.retry, name="retry-job"),
    path("manage/models/", comparison.site_comparison, name="manage-models"),
    path("manage/models/pin/", memory_model.pin_for_site, name="pin-model"),
    path("manage/reading/", reading.manage_reading, name="manage-reading"),
    path("login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("login/<str:secret>/", entry_views.login_link, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("setup/<str:secret>/", entry_views.setup, name="setup"),
    path("join/", entry_views.join, name="join"),
    path("join/<str:secret>/", entry_views.join, name="invitation"),
    path("reset/<str:secret>/", entry_views.reset_password, name="reset-password"),
    path("frame/", media.card_frame, name="frame"),
    path("media/<str:token>/<str:name>", media.media_file, name="media"),
    path("favicon.ico", login_not_required(RedirectView.as_view(url="/static/icon.svg"))),
    path("offline/", login_not_required(TemplateView.as_view(template_name="offline.html")), name="offline"),
    path(
        "sw.js",
        login_not_required(TemplateView.as_view(template_name="sw.js", content_type="text/javascript")),
    ),
    path("healthz", healthz, name="healthz"),
    path("api/v1/", include("srsweb.api_urls")),
    path("admin/", admin.site.urls),
]

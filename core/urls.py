from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path
from rest_framework.routers import SimpleRouter

from core.api.jobs import JobViewSet
from core.api.settings import SettingsView
from core.views import card_frame, jobs, login, manual, media, people, settings

urlpatterns = [
    path("login/", LoginView.as_view(template_name="accounts/login.html"), name="login"),
    path("login/<str:secret>/", login.login_link_page, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("setup/<str:secret>/", login.setup_page, name="setup"),
    path("join/", login.join_page, name="join"),
    path("join/<str:secret>/", login.join_page, name="invitation"),
    path("reset/<str:secret>/", login.reset_password_page, name="reset-password"),
    path("settings/", settings.settings_page, name="settings"),
    path("settings/tokens/<int:pk>/revoke/", settings.revoke_token, name="revoke-token"),
    path("jobs/<int:pk>/", jobs.progress_fragment, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel-job"),
    path("manage/people/", people.people_page, name="manage-people"),
    path("manage/people/<int:learner>/active/", people.set_active, name="set-active"),
    path("manage/people/<int:learner>/classes/", people.set_may_make_classes, name="set-may-make-classes"),
    path("manage/people/<int:learner>/reset/", people.reset_link_page, name="reset-link"),
    path("manage/groups/<int:group>/", people.members_page, name="manage-members"),
    path(
        "manage/invitations/<int:invitation>/withdraw/",
        people.withdraw_invitation,
        name="withdraw-invitation",
    ),
    path("manage/jobs/", jobs.jobs_page, name="manage-jobs"),
    path("manage/jobs/<int:job>/retry/", jobs.retry, name="retry-job"),
    path("help/", manual.manual_page, name="manual"),
    path("help/<slug:page>/", manual.manual_page, name="manual-page"),
    path("frame/", card_frame.card_frame_page, name="frame"),
    path("offline/frame/", card_frame.stored_card_frame_page, name="offline-frame"),
    path("media/<str:token>/<str:name>", media.media_file, name="media"),
]

_router = SimpleRouter()
_router.register("jobs", JobViewSet)

api_urlpatterns = [
    path("settings/", SettingsView.as_view(), name="settings"),
    *_router.urls,
]

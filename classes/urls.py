from django.urls import path
from rest_framework.routers import SimpleRouter

from classes.api.groups import GroupsView, MembersView, MemberView
from classes.api.mistakes import MistakeView
from classes.api.shares import ShareViewSet
from classes.views import choices, classes, joining, progress, pupils, shares

urlpatterns = [
    path("class/", joining.code_page, name="class-code"),
    path("class/<str:secret>/", joining.join_page, name="join-class"),
    path("classes/", classes.classes_page, name="classes"),
    path("classes/waiting/", classes.waiting_fragment, name="class-waiting"),
    path("classes/choices/", choices.choices_page, name="class-choices"),
    path("classes/choices/<int:pk>/", choices.settle, name="settle-choice"),
    path("classes/<int:group>/leave/", classes.leave, name="leave-class"),
    path("classes/<int:group>/restore/", classes.restore_cards, name="restore-class-cards"),
    path("classes/<int:group>/", progress.class_page, name="class"),
    path("classes/<int:group>/csv/", progress.pupils_csv, name="class-csv"),
    path("classes/<int:group>/inbox/", progress.inbox_page, name="class-inbox"),
    path("classes/<int:group>/pupils/", pupils.pupils_page, name="class-pupils"),
    path("classes/<int:group>/pupils/<int:pupil>/", progress.pupil_page, name="class-pupil"),
    path("classes/<int:group>/pupils/<int:pupil>/reset/", pupils.reset_password, name="reset-pupil"),
    path("classes/<int:group>/pupils/<int:pupil>/remove/", pupils.remove, name="remove-pupil"),
    path("classes/<int:group>/logins/", pupils.logins_page, name="class-logins"),
    path("classes/<int:group>/decks/", shares.decks_page, name="class-decks"),
    path("classes/<int:group>/hand-out/", shares.hand_out_page, name="hand-out"),
    path("classes/shares/<int:pk>/", shares.share_page, name="share"),
    path("classes/shares/<int:pk>/status/", shares.status_fragment, name="share-status"),
    path("classes/shares/<int:pk>/publish/", shares.publish_page, name="publish"),
    path("classes/shares/<int:pk>/stop/", shares.stop, name="stop-sharing"),
]

_router = SimpleRouter()
_router.register("shares", ShareViewSet)
api_urlpatterns = [
    path("groups/", GroupsView.as_view(), name="groups"),
    path("groups/<int:group>/members/", MembersView.as_view(), name="members"),
    path("groups/<int:group>/members/<int:learner>/", MemberView.as_view(), name="member"),
    path("cards/<int:pk>/mistake/", MistakeView.as_view(), name="mistake"),
    *_router.urls,
]

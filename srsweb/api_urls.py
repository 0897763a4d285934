from django.urls import path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from analytics import api as stats
from collection.api import files
from collection.api.cards import CardViewSet
from collection.api.decks import DeckViewSet
from collection.api.notes import NoteViewSet
from core.jobs.api import JobViewSet
from scheduling.api import study
from scheduling.api.retention import SiteRetentionView

router = SimpleRouter()
router.register("decks", DeckViewSet)
router.register("notes", NoteViewSet)
router.register("cards", CardViewSet)
router.register("reviews", study.ReviewViewSet)
router.register("imports", files.ImportViewSet)
router.register("jobs", JobViewSet)

app_name = "api"
urlpatterns = [
    path("study/next/", study.next_cards, name="next"),
    path("cards/<int:pk>/answer/", study.answer, name="answer"),
    path("exports/", files.new_export, name="exports"),
    path("exports/<int:pk>/", files.exported_file, name="exported-file"),
    path("stats/calibration/", stats.calibration, name="calibration"),
    path("stats/retention/", stats.retention, name="retention"),
    path("admin/retention/", SiteRetentionView.as_view(), name="site-retention"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    *router.urls,
]

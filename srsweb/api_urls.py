from django.urls import path, re_path
from drf_spectacular.views import SpectacularAPIView
from rest_framework.routers import SimpleRouter

from analytics.comparison import api as comparison
from analytics.dashboard import api as stats
from collection.api import changes, files, media, previews
from collection.api.cards import CardViewSet
from collection.api.decks import DeckViewSet
from collection.api.note_types import NoteTypeViewSet
from collection.api.notes import NoteViewSet
from collection.api.presets import PresetViewSet
from collection.api.tags import TagViewSet
from core.accounts.api import SettingsView
from core.api import reference
from core.api.errors import unknown_route
from core.jobs.api import JobViewSet
from scheduling.api import memory_model, planning, practice, reading, retention, study

router = SimpleRouter()
router.register("decks", DeckViewSet)
router.register("presets", PresetViewSet)
router.register("note-types", NoteTypeViewSet)
router.register("tags", TagViewSet, basename="tag")
router.register("changes", changes.ChangeViewSet)
router.register("notes", NoteViewSet)
router.register("cards", CardViewSet)
router.register("reviews", study.ReviewViewSet)
router.register("imports", files.ImportViewSet)
router.register("parameter-sets", memory_model.ParameterSetViewSet)
router.register("cycles", reading.CycleViewSet)
router.register("plans", planning.PlanViewSet)
router.register("admin/retention-changes", retention.RetentionChangeViewSet)
router.register("jobs", JobViewSet)

app_name = "api"
urlpatterns = [
    path("study/next/", study.next_cards, name="next"),
    path("cards/<int:pk>/answer/", study.answer, name="answer"),
    path("study/more/", practice.study_more, name="more"),
    path("study/practice/", practice.new_practice, name="practice"),
    path("cards/bulk/", changes.act_on_cards, name="bulk"),
    path("notes/preview/", previews.preview_note, name="preview"),
    path("media/", media.upload_media, name="media"),
    path("settings/", SettingsView.as_view(), name="settings"),
    path("accesses/", reading.report_accesses, name="accesses"),
    path("fading/", reading.fading, name="fading"),
    path("admin/reading/", reading.SiteReadingView.as_view(), name="site-reading"),
    path("model/", memory_model.ModelView.as_view(), name="model"),
    path("model/reset/", memory_model.reset_weights, name="reset-weights"),
    path("model/reschedule/", memory_model.reschedule_preview, name="reschedule"),
    path("admin/model/", memory_model.SitePinView.as_view(), name="site-model"),
    path("exports/", files.new_export, name="exports"),
    path("exports/<int:pk>/", files.exported_file, name="exported-file"),
    path("stats/calibration/", stats.calibration, name="calibration"),
    path("stats/retention/", stats.retention, name="retention"),
    path("stats/charts/<slug:chart>/", stats.chart_numbers, name="chart"),
    path("stats/charts/<slug:chart>/csv/", stats.chart_csv, name="chart-csv"),
    path("stats/predictions/", stats.predictions_csv, name="predictions"),
    path("stats/models/", comparison.my_comparison, name="comparison"),
    path("admin/models/", comparison.SiteComparisonView.as_view(), name="site-comparison"),
    path("admin/retention/", retention.SiteRetentionView.as_view(), name="site-retention"),
    path("admin/groups/<int:group>/retention/", retention.RetentionRuleView.as_view()),
    path("admin/learners/<int:learner>/retention/", retention.RetentionRuleView.as_view()),
    path("forecast/", planning.forecast, name="forecast"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    *router.urls,
    path("", reference.reference_page, name="reference"),
    re_path("", unknown_route),
]

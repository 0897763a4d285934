from django.urls import path
from rest_framework.routers import SimpleRouter

from scheduling.api import answer_batches
from scheduling.api import memory_model as model_api
from scheduling.api import offline as offline_api
from scheduling.api import plans as plans_api
from scheduling.api import practice as practice_api
from scheduling.api import reading as reading_api
from scheduling.api import retention as retention_api
from scheduling.api import study as study_api
from scheduling.views import (
    card_info,
    manage_retention,
    memory_model,
    offline,
    plans,
    practice,
    reading,
    rescheduling,
    retention,
    study,
)

urlpatterns = [
    path("study/", study.study_page, name="study"),
    path("offline/", offline.stored_page, {"template": "offline/no_connection.html"}, name="offline"),
    path(
        "offline/today/",
        offline.stored_page,
        {"template": "offline/today.html", "script": "js/offline/today.js"},
        name="offline-today",
    ),
    path("offline/study/", offline.stored_study_page, name="offline-study"),
    path("sw.js", offline.service_worker),
    path("decks/<int:pk>/usual-limits/", study.restore_limits, name="usual-limits"),
    path("fading/", reading.fading_page, name="fading"),
    path("plans/", plans.plans_page, name="plans"),
    path("plans/<int:pk>/undo/", plans.undo_plan, name="undo-plan"),
    path("practice/", practice.practice_page, name="practice"),
    path("cards/<int:pk>/info/", card_info.card_info_fragment, name="card-info"),
    path("dashboard/model/", memory_model.model_page, name="model"),
    path("dashboard/model/reschedule/", rescheduling.reschedule_page, name="reschedule"),
    path("settings/retention/", retention.retention_page, name="retention"),
    path("manage/retention/", manage_retention.manage_retention_page, name="manage-retention"),
    path("manage/retention/effect/", manage_retention.effect_fragment, name="retention-effect"),
    path("manage/retention/<int:change>/revert/", manage_retention.revert_setting, name="revert-retention"),
    path("manage/models/pin/", memory_model.pin_for_site, name="pin-model"),
    path("manage/reading/", reading.manage_reading_page, name="manage-reading"),
]

_router = SimpleRouter()
_router.register("reviews", study_api.ReviewViewSet)
_router.register("parameter-sets", model_api.ParameterSetViewSet)
_router.register("cycles", reading_api.CycleViewSet)
_router.register("plans", plans_api.PlanViewSet)
_router.register("admin/retention-changes", retention_api.RetentionChangeViewSet)

api_urlpatterns = [
    path("study/next/", study_api.next_cards, name="next"),
    path("cards/<int:pk>/answer/", study_api.answer, name="answer"),
    path("answers/", answer_batches.answer_many, name="answers"),
    path("offline/status/", offline_api.status),
    path("offline/plan/", offline_api.plan),
    path("offline/cards/", offline_api.cards),
    path("offline/files/<slug:digest>/", offline_api.file),
    path("study/more/", practice_api.study_more, name="more"),
    path("study/practice/", practice_api.new_practice, name="practice"),
    path("accesses/", reading_api.report_accesses, name="accesses"),
    path("fading/", reading_api.fading, name="fading"),
    path("admin/reading/", reading_api.SiteReadingView.as_view(), name="site-reading"),
    path("model/", model_api.ModelView.as_view(), name="model"),
    path("model/reset/", model_api.reset_weights, name="reset-weights"),
    path("model/reschedule/", model_api.reschedule_preview, name="reschedule"),
    path("admin/model/", model_api.SitePinView.as_view(), name="site-model"),
    path("admin/retention/", retention_api.SiteRetentionView.as_view(), name="site-retention"),
    path("admin/groups/<int:group>/retention/", retention_api.RetentionRuleView.as_view()),
    path("admin/learners/<int:learner>/retention/", retention_api.RetentionRuleView.as_view()),
    path("forecast/", plans_api.forecast, name="forecast"),
    *_router.urls,
]

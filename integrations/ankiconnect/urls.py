from django.urls import path

from integrations.ankiconnect import views

urlpatterns = [
    path("settings/programs/", views.programs_page, name="programs"),
    # Each address works with and without its last slash, because a redirect would turn POST into GET.
    path("ankiconnect/", views.endpoint, name="ankiconnect"),
    path("ankiconnect", views.endpoint),
    path("ankiconnect/<slug:key>/", views.endpoint),
    path("ankiconnect/<slug:key>", views.endpoint),
]

from django.urls import path

from integrations.sync import api
from integrations.sync.views import protocol, settings

urlpatterns = [
    path("settings/anki/", settings.sync_page, name="sync"),
    path("settings/anki/devices/<int:pk>/revoke/", settings.revoke_device, name="revoke-device"),
    path("settings/anki/fsrs/", settings.turn_on_fsrs, name="turn-on-fsrs"),
    path("settings/anki/undo-upload/", settings.undo_upload, name="undo-upload"),
]
# People often enter the site's address with /sync/ at its end, so the calls are served there too.
for prefix in ("", "sync/"):
    for service in ("sync", "msync"):
        urlpatterns.append(path(f"{prefix}{service}/<slug:call>", protocol.answer_call, {"service": service}))

api_urlpatterns = [path("sync/", api.sync_status, name="sync")]

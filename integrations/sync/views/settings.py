"""The page that says how to connect Anki's apps, and lists them."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from core.accounts.addresses import shared_link
from core.basics.days import to_datetime
from core.basics.errors import Conflict
from core.web.requests import user_of
from integrations.sync import status
from integrations.sync.bridge.running import catch_up_briefly
from integrations.sync.devices import devices_of
from integrations.sync.mirror.uploading import restore_state_before_upload
from integrations.sync.models import Device, Mirror


@require_safe
def sync_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    context: dict[str, Any] = {"link": shared_link(request, "/"), "devices": devices_of(user)}
    if mirror := Mirror.objects.filter(pk=user.pk).first():
        upload = mirror.before_upload
        context |= {
            "job": status.latest_job(user),
            "offers_fsrs": not status.uses_fsrs(mirror),
            "other_offset": status.other_utc_offset(user, mirror),
            "left_out": status.left_out(user, mirror),
            "upload": upload and upload["had_cards"] and upload | {"at": to_datetime(upload["uploaded_ms"])},
        }
    return render(request, "sync.html", context)


@require_POST
def revoke_device(request: HttpRequest, pk: int) -> HttpResponse:
    device = get_object_or_404(Device.objects.owned_by(user_of(request)), pk=pk)
    device.delete()
    messages.success(request, f"“{device.name}” is disconnected. No cards were deleted.")
    return redirect("sync")


@require_POST
def turn_on_fsrs(request: HttpRequest) -> HttpResponse:
    try:
        status.turn_on_fsrs(user_of(request))
        messages.success(request, "Anki will use FSRS after its next sync.")
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("sync")


@require_POST
def undo_upload(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    try:
        if not catch_up_briefly(user):
            raise Conflict("srsweb is still working through the last sync. Try again when it has finished.")
        restore_state_before_upload(user)
        messages.success(
            request, "srsweb is undoing the upload. At the next sync, choose Download on each device."
        )
    except Conflict as error:
        messages.error(request, str(error))
    return redirect("sync")

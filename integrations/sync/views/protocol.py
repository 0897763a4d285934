"""Answers the calls of Anki's sync protocol, version 11."""

import logging
from collections.abc import Callable
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.utils import timezone
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from collection.formats.anki.metadata import Json
from collection.formats.limits import MB
from collection.formats.records import BadFile
from core.basics.days import now_ms
from core.basics.errors import UserError
from core.writes.failures import check_disk_space
from integrations.sync import devices, media
from integrations.sync.bridge.running import catch_up_briefly, progress_of
from integrations.sync.mirror import rounds
from integrations.sync.mirror.downloading import download
from integrations.sync.mirror.rounds import Caller
from integrations.sync.mirror.store import live_entries, mirror_of
from integrations.sync.mirror.uploading import upload
from integrations.sync.models import Device
from integrations.sync.views import transport
from integrations.sync.wire import limits
from integrations.sync.wire.errors import BadRequest, Refusal, TooLarge, UnsupportedVersion
from integrations.sync.wire.kinds import Kind
from integrations.sync.wire.rows import I32, integer

logger = logging.getLogger(__name__)

_LOGIN_CALL = "sync/hostKey"
_STILL_WORKING = "srsweb is still working through your changes ({:.0%} done). Please sync again in a minute."
_FIRST_SYNC = (
    "If this device has cards of its own, choose Upload when Anki asks. Your cards on the device and in "
    "srsweb are then merged. Download would replace the cards on this device."
)


@csrf_exempt
@login_not_required
@require_POST
def answer_call(request: HttpRequest, service: str, call: str) -> HttpResponseBase:
    try:
        if (call := f"{service}/{call}") not in (_LOGIN_CALL, *_JSON_CALLS, *_FILE_CALLS):
            raise BadRequest("There is no such call.")
        header = transport.read_header(request)
        if call == _LOGIN_CALL:
            login = transport.read_json(request, limits.LOGIN_BYTES)
            username, secret = (transport.text_in(login, key) for key in "up")
            return transport.json_reply(
                {"key": devices.log_in(request, username.strip(), secret, header.client)}
            )
        caller = Caller(devices.device_with_key(header.key), header.key, header.round_id)
        mirror_of(caller.device.owner)
        if call in _FILE_CALLS:
            return _FILE_CALLS[call](caller, request)
        reply = _JSON_CALLS[call](caller, transport.read_json(request, limits.CALL_BYTES))
        return transport.json_reply(reply if service == "sync" else _media_reply(reply))
    except (Refusal, BadFile) as refusal:
        status = refusal.status if isinstance(refusal, Refusal) else BadRequest.status
        # The apps show a message of their own, so only the log can tell an admin the cause.
        logger.info("A sync call was refused with %s: %s", status, refusal)
        return HttpResponse(str(refusal), "text/plain; charset=utf-8", status)


def _meta(caller: Caller, request: Json) -> Json:
    if request.get("v") != transport.VERSION:
        raise UnsupportedVersion(f"srsweb speaks version {transport.VERSION} of the protocol.")
    device = caller.device
    is_ready = catch_up_briefly(device.owner)
    mirror = mirror_of(device.owner)
    is_empty = not live_entries(mirror, Kind.CARD).exists()
    # If there is nothing to do, this is the only call of a sync.
    is_current = is_ready and 0 < device.sync_number == mirror.sync_number
    Device.objects.filter(pk=device.pk).update(
        schema_ms=mirror.schema_ms, synced_at=timezone.now() if is_current else device.synced_at
    )
    if not is_ready:
        message = _STILL_WORKING.format(progress_of(mirror))
    else:
        message = device.message if is_empty or mirror.sync_number else _FIRST_SYNC
    return {
        "mod": mirror.modified_ms,
        "scm": mirror.schema_ms,
        "usn": mirror.usn,
        "ts": now_ms() // 1000,
        "msg": message,
        "cont": is_ready,
        "hostNum": 0,
        "empty": is_empty,
        "media_usn": mirror.media_usn,
    }


def _start(caller: Caller, request: Json) -> Json:
    catch_up_briefly(caller.device.owner)
    return rounds.start(caller, request)


def _upload(caller: Caller, request: HttpRequest) -> HttpResponse:
    """The app shows any reply other than "OK" to the user."""
    try:
        check_disk_space()
        with transport.body_as_file(request, limits.COLLECTION_BYTES) as path:
            catch_up_briefly(caller.device.owner)
            upload(caller.device, path)
        reply = "OK"
    except TooLarge:
        reply = (
            f"This collection is too large. srsweb takes {limits.COLLECTION_BYTES // MB} MB, without media."
        )
    except UserError as error:
        reply = str(error)
    return transport.bytes_reply(reply.encode())


def _download(caller: Caller, request: HttpRequest) -> HttpResponseBase:
    transport.read_json(request, limits.CALL_BYTES)
    catch_up_briefly(caller.device.owner)
    with transport.scratch_file() as path:
        download(caller, path)
        return transport.file_reply(path)


def _media_reply(data: Any) -> Json:
    return {"data": data, "err": ""}


def _begin_media(caller: Caller, request: Json) -> Json:
    # Media sync runs in the background, perhaps while the same device syncs its collection.
    catch_up_briefly(caller.device.owner, may_end_round=False)
    return {"usn": mirror_of(caller.device.owner).media_usn, "sk": caller.key}


def _media_changes(caller: Caller, request: Json) -> list[Any]:
    return media.changes_after(caller.device.owner, integer(request.get("lastUsn"), I32))


def _media_sanity(caller: Caller, request: Json) -> str:
    is_equal = integer(request.get("local")) == media.offered_files(caller.device.owner).count()
    return "OK" if is_equal else "mediaSanity"


def _download_files(caller: Caller, request: HttpRequest) -> HttpResponse:
    names = transport.read_json(request, limits.CALL_BYTES).get("files")
    return transport.bytes_reply(media.pack_files(caller.device.owner, names))


def _upload_files(caller: Caller, request: HttpRequest) -> HttpResponse:
    try:
        check_disk_space()
    except UserError as error:
        return transport.json_reply({"err": str(error)})
    with transport.body_as_file(request, limits.MEDIA_ZIP_BYTES) as path:
        return transport.json_reply(_media_reply(media.receive_changes(caller.device.owner, path)))


_JSON_CALLS: dict[str, Callable[[Caller, Json], Any]] = {
    "sync/meta": _meta,
    "sync/start": _start,
    "sync/applyGraves": rounds.apply_graves,
    "sync/applyChanges": rounds.apply_changes,
    "sync/chunk": rounds.chunk,
    "sync/applyChunk": rounds.apply_chunk,
    "sync/sanityCheck2": rounds.sanity_check,
    "sync/finish": rounds.finish,
    "sync/abort": rounds.abort,
    "msync/begin": _begin_media,
    "msync/mediaChanges": _media_changes,
    "msync/mediaSanity": _media_sanity,
}
_FILE_CALLS: dict[str, Callable[[Caller, HttpRequest], HttpResponseBase]] = {
    "sync/upload": _upload,
    "sync/download": _download,
    "msync/downloadFiles": _download_files,
    "msync/uploadChanges": _upload_files,
}

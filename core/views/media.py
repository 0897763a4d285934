"""Serves the media files that the card frame loads."""

import re

from csp.decorators import csp_exempt
from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet
from django.db.models.functions import Length
from django.http import FileResponse, HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from core.basics.days import now_ms
from core.media.signing import media_opened_by
from core.media.store import blob_path, content_type
from core.models import MediaFile
from core.rendering.file_names import FileNames, spellings
from core.text.characters import normalized

_RANGE = re.compile(r"bytes=(\d{1,18})-(\d{0,18})")
_MAX_RANGE_BYTES = 4 * 2**20


@csp_exempt()  # type: ignore[arg-type]
@login_not_required
@require_safe
def media_file(request: HttpRequest, token: str, name: str) -> HttpResponseBase:
    file = _file_meant(media_opened_by(token, now_ms()), normalized(name.replace("\0", "")))
    response = _content(file, request.headers.get("Range", "")) if file else HttpResponse(status=404)
    # Browsers load fonts only with CORS, and the sandboxed frame has no origin that could be named.
    response["Access-Control-Allow-Origin"] = "*"
    if file is None:
        return response
    response["Content-Type"] = content_type(file.name)
    response["Accept-Ranges"] = "bytes"
    response["Cache-Control"] = "private, max-age=86400"
    # If an HTML or SVG file is opened directly, it must not run scripts with this site's origin.
    response["Content-Security-Policy"] = "sandbox; default-src 'none'; style-src 'unsafe-inline'"
    return response


def _file_meant(files: QuerySet[MediaFile], reference: str) -> MediaFile | None:
    if exact := files.filter(name=reference).first():
        return exact
    # SQLite ignores case only in ASCII, so other letters are compared in Python.
    similar = Q()
    for name in spellings(reference):
        similar |= Q(name__iexact=name) if name.isascii() else Q(length=len(name))
    ids = dict(files.alias(length=Length("name")).filter(similar).values_list("name", "pk"))
    found = FileNames(ids).find(reference)
    return files.filter(pk=ids[found]).first() if found else None


def _content(file: MediaFile, byte_range: str) -> HttpResponseBase:
    """Return the whole file, or the requested byte range. Audio and video players request ranges to seek."""
    if (wanted := _RANGE.fullmatch(byte_range)) is None:
        return FileResponse(default_storage.open(blob_path(file.digest)))
    first = int(wanted[1])
    last = min(int(wanted[2] or file.size), file.size - 1, first + _MAX_RANGE_BYTES - 1)
    if first > last:
        return HttpResponse(status=416, headers={"Content-Range": f"bytes */{file.size}"})
    with default_storage.open(blob_path(file.digest)) as content:
        content.seek(first)
        headers = {"Content-Range": f"bytes {first}-{last}/{file.size}"}
        return HttpResponse(content.read(last - first + 1), status=206, headers=headers)

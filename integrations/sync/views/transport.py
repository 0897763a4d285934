"""Unpacks the requests of Anki's apps within limits, and packs the replies. Every body is one zstd frame."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from math import isfinite
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any, NamedTuple

import zstandard
from django.http import FileResponse, HttpRequest, HttpResponse

from collection.formats.anki.metadata import Json
from collection.formats.limits import MB
from core.text.characters import UNSTORABLE
from integrations.sync.mirror.store import encode
from integrations.sync.wire.errors import BadRequest, TooLarge, UnsupportedVersion

VERSION = 11
_SIZE_HEADER = "anki-original-size"


class SyncHeader(NamedTuple):
    key: str
    client: str
    round_id: str


def read_header(request: HttpRequest) -> SyncHeader:
    if "anki-sync" not in request.headers:
        raise UnsupportedVersion("This app is too old. Use Anki 2.1.57 or later.")
    header = _parsed(request.headers["anki-sync"].encode("latin-1", "replace"))
    if header.get("v") != VERSION:
        raise UnsupportedVersion(f"srsweb speaks version {VERSION} of the protocol.")
    return SyncHeader(*(text_in(header, key) for key in "kcs"))


def text_in(request: Json, key: str) -> str:
    if not isinstance(text := request.get(key, ""), str) or UNSTORABLE.search(text):
        raise BadRequest("A text is malformed.")
    return text


def read_json(request: HttpRequest, limit: int) -> Json:
    _unpack(request, body := BytesIO(), limit)
    return _parsed(body.getvalue())


@contextmanager
def scratch_file() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder, "body")


@contextmanager
def body_as_file(request: HttpRequest, limit: int) -> Iterator[Path]:
    with scratch_file() as path:
        with path.open("wb") as file:
            _unpack(request, file, limit)
        yield path


def _parsed(body: bytes) -> Json:
    try:
        value = json.loads(body.decode(), parse_constant=_finite, parse_float=_finite)
        if b"\\ud" in body.lower():
            encode(value).encode()  # This refuses half of a surrogate pair, which cannot be stored.
    except (ValueError, RecursionError):
        raise BadRequest("This is not valid JSON.") from None
    if not isinstance(value, dict):
        raise BadRequest("This is not a JSON object.")
    return value


def _finite(text: str) -> float:
    if not isfinite(number := float(text)):
        raise ValueError("Anki's apps could not read this number.")
    return number


class _LimitedInput:
    """Refuses a long body even if it unpacks to nothing."""

    def __init__(self, request: HttpRequest, limit: int) -> None:
        # The apps state no length. gunicorn passes such a body on as it is, and Django then reads nothing.
        self._stream = request if request.META.get("CONTENT_LENGTH") else request.META["wsgi.input"]
        self._left = limit + limit // 100 + 1000

    def read(self, size: int) -> bytes:
        block: bytes = self._stream.read(size)
        self._left -= len(block)
        if self._left < 0:
            raise TooLarge("The request is too large.")
        return block


def _unpack(request: HttpRequest, target: IO[bytes], limit: int) -> None:
    source: Any = _LimitedInput(request, limit)
    reader = zstandard.ZstdDecompressor().stream_reader(source)
    while True:
        try:
            block = reader.read(min(MB, limit + 1))
        except (zstandard.ZstdError, OSError):  # gunicorn raises an OSError if the connection drops.
            raise BadRequest("The request is damaged or cut off.") from None
        if not block:
            return
        if target.tell() + len(block) > limit:
            raise TooLarge("The request is too large.")
        target.write(block)


def bytes_reply(body: bytes) -> HttpResponse:
    headers = {_SIZE_HEADER: str(len(body))}
    return HttpResponse(zstandard.compress(body, 1), "application/octet-stream", headers=headers)


def json_reply(value: Any) -> HttpResponse:
    return bytes_reply(encode(value).encode())


def file_reply(path: Path) -> FileResponse:
    packed = TemporaryFile()  # noqa: SIM115 The response closes it.
    with path.open("rb") as source:
        size, _ = zstandard.ZstdCompressor(1).copy_stream(source, packed)
    packed.seek(0)
    return FileResponse(packed, headers={_SIZE_HEADER: str(min(size, 2**32 - 1))})

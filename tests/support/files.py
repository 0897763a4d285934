import json
import os
import shutil
import struct
import zlib
from pathlib import Path
from zipfile import ZipFile
from zoneinfo import ZoneInfo

import pytest

from core.basics.days import StudyCalendar

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
ANKI = DATA / "anki"
SOURCES = DATA / "sources"
UTC_CALENDAR = StudyCalendar(ZoneInfo("UTC"), 4)
EXPECTED = json.loads((ANKI / "expected.json").read_text(encoding="utf-8"))


def need(available, reason):
    """Skip the test unless `available` is true. If SRSWEB_TEST_NO_SKIPS is set, as in CI, fail instead."""
    if not available:
        (pytest.fail if os.environ.get("SRSWEB_TEST_NO_SKIPS") else pytest.skip)(reason)


def program(*names):
    """Return the path of the first of these programs that is on PATH, or skip the test if none is."""
    path = next(filter(None, map(shutil.which, names)), None)
    need(path, f"needs {names[0]} on PATH")
    return path


def chromium_path():
    return program(os.environ.get("SRSWEB_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")


def shared(name):
    path = ROOT.parent / "shared" / name
    need(path.exists(), "needs other people's real files, which are not part of the project")
    return path


def golden(name):
    return json.loads((DATA / "golden" / name).read_text(encoding="utf-8"))


def write_table(path, rows):
    path.write_text("".join(f"front {n},back {n}\n" for n in range(rows)))
    return path


def write_zip(path, files):
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def png(width=400, height=300):
    """Return a picture of grey stripes."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    rows = b"".join(b"\0" + bytes([120 + row // 20 % 2 * 60]) * width for row in range(height))
    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")

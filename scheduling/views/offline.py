"""Serves the service worker, and the pages that it shows when the server cannot be reached.

Those pages are rendered without a user, because a browser's cache is shared by everyone who logs in there.
"""

import hashlib
import json
import posixpath
import re
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from core.media.frame_policy import frame_policy
from core.web.requests import with_note_editor

_STATIC = Path(settings.ASSETS_DIR, "static")
_IMPORT = re.compile(r'^import .* from "(.+)";$', re.MULTILINE)
_FONT = "vendor/inter/inter-latin-wght-normal.woff2"
# The page that says "No connection" needs the first files. They are all that most browsers store.
_BASIC_FILES = (
    *("css/app.css", "css/font.css", _FONT, "icon.svg", "manifest.json"),
    *("js/theme.js", "js/dialogs.js", "js/keyboard.js"),
)
_APP_FILES = ("css/*.css", "js/**/*.js", "icon*", "vendor/jquery/*.js", "vendor/mathjax/*.js")


@login_not_required
@require_safe
def stored_page(request: HttpRequest, template: str, script: str | None = None) -> HttpResponse:
    """`script` is the page's main module. Its imports are listed, so that the browser fetches all at once."""
    modules = sorted(_with_imports(script) | _with_imports("js/offline/background.js")) if script else []
    return HttpResponse(render_to_string(template, {"is_stored_page": True, "modules": modules}))


@login_not_required
@require_safe
@with_note_editor
def stored_study_page(request: HttpRequest) -> HttpResponse:
    return stored_page(request, "study.html", "js/study/main.js")


@login_not_required
@require_safe
@never_cache
def service_worker(request: HttpRequest) -> HttpResponse:
    """With the parameter `app`, the worker stores all that it takes to study. Each release changes it."""
    has_app = "app" in request.GET
    pages = {"today": "offline-today", "add": "offline-today", "study": "offline-study"} if has_app else {}
    # A release that changes only the card frame's security headers must replace the stored frame too.
    release = _short_hash(f"{_hash_of_files()} {frame_policy(request, [])}".encode())
    config = {
        "cache": f"srsweb-{'app' if has_app else 'basic'}-{release}",
        "files": [static(name) for name in (_app_files() if has_app else _BASIC_FILES)],
        "pages": {reverse(name): reverse(stored) for name, stored in pages.items()},
        "otherPages": reverse("offline"),
        "frame": reverse("offline-frame") if has_app else None,
    }
    script = render_to_string("sw.js", {"config": json.dumps(config), "release": release})
    return HttpResponse(script, content_type="text/javascript")


@cache
def _with_imports(module: str) -> frozenset[str]:
    names = _IMPORT.findall((_STATIC / module).read_text("utf-8"))
    paths = (posixpath.normpath(posixpath.join(posixpath.dirname(module), name)) for name in names)
    return frozenset([module]).union(*map(_with_imports, paths))


@cache
def _app_files() -> list[str]:
    found = (path.relative_to(_STATIC).as_posix() for pattern in _APP_FILES for path in _STATIC.glob(pattern))
    return sorted({*_BASIC_FILES, *found})


@cache
def _hash_of_files() -> str:
    """Return a hash of the files and templates that the worker may store."""
    templates = sorted(Path(settings.ASSETS_DIR, "templates").rglob("*.html"))
    paths = [*(_STATIC / name for name in _app_files()), *templates]
    return _short_hash(b"".join(path.read_bytes() for path in paths))


def _short_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:12]

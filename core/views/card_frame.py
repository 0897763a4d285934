"""Serves the sandboxed frame that shows cards. docs/architecture.md explains it."""

import json
from functools import cache
from pathlib import Path
from urllib.parse import quote

from csp.decorators import csp_exempt
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.views.decorators.clickjacking import xframe_options_sameorigin
from django.views.decorators.gzip import gzip_page

from core.basics.days import now_ms
from core.media.frame_policy import frame_policy
from core.media.signing import media_path
from core.web.requests import user_of


@gzip_page
@csp_exempt()
@xframe_options_sameorigin
def card_frame_page(request: HttpRequest) -> HttpResponse:
    return _frame(request, media_path(user_of(request), now_ms()))


@login_not_required
@csp_exempt()
@xframe_options_sameorigin
def stored_card_frame_page(request: HttpRequest) -> HttpResponse:
    """The service worker stores this frame. It has no media URL, so the page hands it each card's files."""
    return _frame(request, "")


def _frame(request: HttpRequest, media: str) -> HttpResponse:
    policy = frame_policy(request, [*filter(None, [media]), static("")])
    context = {"media_path": media, "card_policy": policy.card_policy, **_embedded_files()}
    return HttpResponse(render_to_string("frame.html", context), headers=policy.headers)


@cache
def _embedded_files() -> dict[str, str]:
    """A frame without an origin has no HTTP cache and no service worker, so its page holds its own files."""
    folder = Path(settings.ASSETS_DIR, "static")
    modules = sorted(folder.glob("js/frame/*.js"))
    imports = {path.stem: f"data:text/javascript,{quote(path.read_bytes())}" for path in modules}
    return {
        "import_map": json.dumps({"imports": imports}),
        "card_css": (folder / "css/card.css").read_text("utf-8"),
    }

"""Lists every route and who may access it. Each new route must be added here."""

import re
from enum import Enum, auto

from django.urls import URLResolver, get_resolver

from core.api.errors import unknown_route


class Access(Enum):
    # Anyone has access, without logging in.
    OPEN = auto()
    # Anyone who knows the secret in the URL has access.
    SECRET = auto()
    # Every logged-in user has access, and sees only their own data.
    PERSONAL = auto()
    # Only the object's owner has access. Everyone else, even an admin, gets 404.
    OWNER = auto()
    # Admins have access, and so do managers for their own groups.
    MANAGERS = auto()
    ADMINS = auto()
    # Every logged-in user may read, but only those who may make classes may write.
    CLASS_MAKERS = auto()
    # The class's teachers and managers have access, and so do admins. Everyone else gets 404.
    TEACHERS = auto()
    # This is like TEACHERS, but a manager gets 403.
    ADMITTING = auto()
    # Only the teacher who handed out the deck has access. Everyone else, even an admin, gets 404.
    SHARER = auto()
    # The class's present pupils have access. Everyone else gets 404.
    PUPILS = auto()
    # Anki's apps have access with a key in a header. A cookie counts for nothing.
    DEVICES = auto()
    # Programs have access with a token in the body or the address. Every reply has status 200.
    PROGRAMS = auto()
    # Admins have access. Django's admin site redirects everyone else to a login page.
    DJANGO_ADMIN = auto()


OPEN, SECRET, PERSONAL, OWNER, MANAGERS, ADMINS, *_OF_CLASSES, DEVICES, PROGRAMS, DJANGO_ADMIN = Access
CLASS_MAKERS, TEACHERS, ADMITTING, SHARER, PUPILS = _OF_CLASSES

ROUTES = {
    "": PERSONAL,
    "decks/new/": PERSONAL,
    "decks/sample/": PERSONAL,
    "decks/{pk}/": OWNER,
    "decks/{pk}/delete/": OWNER,
    "presets/": PERSONAL,
    "presets/{pk}/delete/": OWNER,
    "changes/": PERSONAL,
    "changes/{pk}/undo/": OWNER,
    "study/": PERSONAL,
    "fading/": PERSONAL,
    "plans/": PERSONAL,
    "plans/{pk}/undo/": OWNER,
    "decks/{pk}/usual-limits/": OWNER,
    "practice/": PERSONAL,
    "cards/{pk}/info/": OWNER,
    "add/": PERSONAL,
    "browse/": PERSONAL,
    "note-types/": PERSONAL,
    "tidy/": PERSONAL,
    "tidy/duplicates/": PERSONAL,
    "tidy/media/": PERSONAL,
    "import/": PERSONAL,
    "import/{pk}/": OWNER,
    "import/{pk}/undo/": OWNER,
    "export/": PERSONAL,
    "dashboard/": PERSONAL,
    "dashboard/calibration/": PERSONAL,
    "dashboard/retention/": PERSONAL,
    "dashboard/work/": PERSONAL,
    "dashboard/cards/": PERSONAL,
    "dashboard/reading/": PERSONAL,
    "dashboard/model/": PERSONAL,
    "dashboard/model/reschedule/": PERSONAL,
    "dashboard/models/": PERSONAL,
    "settings/": PERSONAL,
    "settings/anki/": PERSONAL,
    "settings/anki/devices/{pk}/revoke/": OWNER,
    "settings/anki/fsrs/": PERSONAL,
    "settings/anki/undo-upload/": PERSONAL,
    "sync/{call}": DEVICES,
    "msync/{call}": DEVICES,
    "sync/sync/{call}": DEVICES,
    "sync/msync/{call}": DEVICES,
    "api/v1/sync/": PERSONAL,
    "settings/programs/": PERSONAL,
    "ankiconnect": PROGRAMS,
    "ankiconnect/": PROGRAMS,
    "ankiconnect/{key}": PROGRAMS,
    "ankiconnect/{key}/": PROGRAMS,
    "settings/delete/": PERSONAL,
    "settings/retention/": PERSONAL,
    "settings/retention/choose/": PERSONAL,
    "settings/tokens/{pk}/revoke/": OWNER,
    "jobs/{pk}/": OWNER,
    "jobs/{pk}/cancel/": OWNER,
    "class/": OPEN,
    "class/{secret}/": SECRET,
    "classes/": PERSONAL,
    "classes/waiting/": PERSONAL,
    "classes/choices/": PERSONAL,
    "classes/choices/{pk}/": OWNER,
    "classes/{group}/leave/": PUPILS,
    "classes/{group}/restore/": PUPILS,
    "classes/{group}/": TEACHERS,
    "classes/{group}/csv/": TEACHERS,
    "classes/{group}/inbox/": TEACHERS,
    "classes/{group}/decks/": TEACHERS,
    "classes/{group}/hand-out/": TEACHERS,
    "classes/{group}/pupils/": TEACHERS,
    "classes/{group}/pupils/{pupil}/": TEACHERS,
    "classes/{group}/pupils/{pupil}/reset/": ADMITTING,
    "classes/{group}/pupils/{pupil}/remove/": ADMITTING,
    "classes/{group}/logins/": ADMITTING,
    "classes/shares/{pk}/": SHARER,
    "classes/shares/{pk}/status/": SHARER,
    "classes/shares/{pk}/publish/": SHARER,
    "classes/shares/{pk}/stop/": SHARER,
    "manage/": MANAGERS,
    "manage/retention/": MANAGERS,
    "manage/retention/effect/": MANAGERS,
    "manage/retention/{change}/revert/": MANAGERS,
    "manage/people/": ADMINS,
    "manage/people/{learner}/active/": ADMINS,
    "manage/people/{learner}/classes/": ADMINS,
    "manage/people/{learner}/reset/": ADMINS,
    "manage/groups/{group}/": ADMINS,
    "manage/invitations/{invitation}/withdraw/": ADMINS,
    "manage/jobs/": ADMINS,
    "manage/jobs/{job}/retry/": ADMINS,
    "manage/models/": ADMINS,
    "manage/models/pin/": ADMINS,
    "manage/reading/": ADMINS,
    "login/": OPEN,
    "login/{secret}/": SECRET,
    "logout/": PERSONAL,
    "setup/{secret}/": SECRET,
    "join/": OPEN,
    "join/{secret}/": SECRET,
    "reset/{secret}/": SECRET,
    "frame/": PERSONAL,
    "media/{token}/{name}": SECRET,
    "favicon.ico": OPEN,
    "help/": OPEN,
    "help/{page}/": OPEN,
    "offline/": OPEN,
    "offline/today/": OPEN,
    "offline/study/": OPEN,
    "offline/frame/": OPEN,
    "sw.js": OPEN,
    "healthz": OPEN,
    "api/v1/study/next/": PERSONAL,
    "api/v1/cards/{pk}/answer/": OWNER,
    "api/v1/answers/": PERSONAL,
    "api/v1/offline/status/": PERSONAL,
    "api/v1/offline/plan/": PERSONAL,
    "api/v1/offline/cards/": PERSONAL,
    "api/v1/offline/files/{digest}/": OWNER,
    "api/v1/study/more/": PERSONAL,
    "api/v1/study/practice/": PERSONAL,
    "api/v1/cards/bulk/": PERSONAL,
    "api/v1/cards/bulk/preview/": PERSONAL,
    "api/v1/cards/{pk}/gap/": OWNER,
    "api/v1/notes/preview/": PERSONAL,
    "api/v1/media/": PERSONAL,
    "api/v1/settings/": PERSONAL,
    "api/v1/accesses/": PERSONAL,
    "api/v1/fading/": PERSONAL,
    "api/v1/admin/reading/": ADMINS,
    "api/v1/model/": PERSONAL,
    "api/v1/model/reset/": PERSONAL,
    "api/v1/model/reschedule/": PERSONAL,
    "api/v1/admin/model/": ADMINS,
    "api/v1/exports/": PERSONAL,
    "api/v1/exports/{pk}/": OWNER,
    "api/v1/stats/calibration/": PERSONAL,
    "api/v1/stats/retention/": PERSONAL,
    "api/v1/stats/charts/{chart}/": PERSONAL,
    "api/v1/stats/charts/{chart}/csv/": PERSONAL,
    "api/v1/stats/predictions/": PERSONAL,
    "api/v1/stats/models/": PERSONAL,
    "api/v1/admin/models/": ADMINS,
    "api/v1/admin/retention/": ADMINS,
    "api/v1/admin/groups/{group}/retention/": MANAGERS,
    "api/v1/admin/learners/{learner}/retention/": ADMINS,
    "api/v1/forecast/": PERSONAL,
    "api/v1/schema/": OPEN,
    "api/v1/decks/": PERSONAL,
    "api/v1/decks/sample/": PERSONAL,
    "api/v1/decks/{pk}/": OWNER,
    "api/v1/presets/": PERSONAL,
    "api/v1/presets/{pk}/": OWNER,
    "api/v1/note-types/": PERSONAL,
    "api/v1/note-types/{pk}/": OWNER,
    "api/v1/tags/": PERSONAL,
    "api/v1/searches/": PERSONAL,
    "api/v1/searches/{pk}/": OWNER,
    "api/v1/cards/counts/": PERSONAL,
    "api/v1/changes/": PERSONAL,
    "api/v1/changes/{pk}/": OWNER,
    "api/v1/changes/{pk}/undo/": OWNER,
    "api/v1/notes/": PERSONAL,
    "api/v1/notes/{pk}/": OWNER,
    "api/v1/cards/": PERSONAL,
    "api/v1/cards/{pk}/": OWNER,
    "api/v1/cards/{pk}/curve/": OWNER,
    "api/v1/reviews/": PERSONAL,
    "api/v1/reviews/{pk}/undo/": OWNER,
    "api/v1/imports/": PERSONAL,
    "api/v1/imports/preview/": PERSONAL,
    "api/v1/imports/{pk}/": OWNER,
    "api/v1/imports/{pk}/undo/": OWNER,
    "api/v1/parameter-sets/": PERSONAL,
    "api/v1/parameter-sets/{pk}/": OWNER,
    "api/v1/parameter-sets/{pk}/activate/": OWNER,
    "api/v1/cycles/": PERSONAL,
    "api/v1/plans/": PERSONAL,
    "api/v1/plans/preview/": PERSONAL,
    "api/v1/admin/retention-changes/": MANAGERS,
    "api/v1/admin/retention-changes/{change}/revert/": MANAGERS,
    "api/v1/groups/": CLASS_MAKERS,
    "api/v1/groups/{group}/members/": ADMINS,
    "api/v1/groups/{group}/members/{learner}/": ADMINS,
    "api/v1/shares/": PERSONAL,
    "api/v1/shares/{pk}/": SHARER,
    "api/v1/shares/{pk}/preview/": SHARER,
    "api/v1/shares/{pk}/publish/": SHARER,
    "api/v1/shares/{pk}/report/": SHARER,
    "api/v1/cards/{pk}/mistake/": OWNER,
    "api/v1/jobs/": PERSONAL,
    "api/v1/jobs/{pk}/": OWNER,
    "api/v1/jobs/{pk}/cancel/": OWNER,
    "api/v1/": PERSONAL,
    "api/v1/{unknown}": PERSONAL,
    "admin/": DJANGO_ADMIN,
    "admin/login/": OPEN,
    "admin/logout/": PERSONAL,
    "admin/password_change/": DJANGO_ADMIN,
    "admin/password_change/done/": DJANGO_ADMIN,
    "admin/autocomplete/": DJANGO_ADMIN,
    "admin/jsi18n/": DJANGO_ADMIN,
    "admin/r/{content_type_id}/{object_id}/": DJANGO_ADMIN,
    "admin/core/user/{id}/password/": DJANGO_ADMIN,
    "admin/core/user/": DJANGO_ADMIN,
    "admin/core/user/add/": DJANGO_ADMIN,
    "admin/core/user/{object_id}/history/": DJANGO_ADMIN,
    "admin/core/user/{object_id}/delete/": DJANGO_ADMIN,
    "admin/core/user/{object_id}/change/": DJANGO_ADMIN,
    "admin/core/user/{object_id}/": DJANGO_ADMIN,
    "admin/core/group/": DJANGO_ADMIN,
    "admin/core/group/add/": DJANGO_ADMIN,
    "admin/core/group/{object_id}/history/": DJANGO_ADMIN,
    "admin/core/group/{object_id}/delete/": DJANGO_ADMIN,
    "admin/core/group/{object_id}/change/": DJANGO_ADMIN,
    "admin/core/group/{object_id}/": DJANGO_ADMIN,
    "admin/{app_label}/": DJANGO_ADMIN,
    "admin/{url}": DJANGO_ADMIN,
}

_PARAMETER = re.compile(r"\(\?P<(\w+)>[^)]*\)|<(?:\w+:)?(\w+)>")


def routes_of_site(patterns=None, prefix=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + _PARAMETER.sub(r"{\1\2}", str(each.pattern).strip("^$"))
        if isinstance(each, URLResolver):
            yield from routes_of_site(each.url_patterns, route)
        else:
            yield route + "{unknown}" * (each.callback is unknown_route)


def reaches_ankiconnect(method, route):
    """AnkiConnect also takes `POST /`."""
    return ROUTES[route] == PROGRAMS or (method, route) == ("POST", "")


def routes_for(*kinds):
    return [route for route, access in ROUTES.items() if access in kinds]


def url_of(route, ids):
    """Return the route's URL, with its parameters filled in from `ids`.

    A parameter is looked up by its name. A generic one, such as `pk`, is looked up by the path segment before
    it.
    """

    def value(found):
        is_generic = found[1] in ("pk", "id", "object_id")
        return str(ids[route[: found.start()].split("/")[-2].strip("{}") if is_generic else found[1]])

    return "/" + re.sub(r"\{(\w+)\}", value, route)

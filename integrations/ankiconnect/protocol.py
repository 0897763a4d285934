"""Checks a request's key, runs its action, and wraps the result as the request's version demands."""

import logging
from typing import Any

from django.core.exceptions import ObjectDoesNotExist

from core.accounts.services import user_with_token
from core.basics.errors import UserError
from core.jobs.running import UNEXPECTED
from core.models import User
from integrations.ankiconnect.actions import adding, cards, decks, media, note_types, notes, searching
from integrations.ankiconnect.calls import Actions, Budget, Call, Failure, Parameters

logger = logging.getLogger(__name__)

VERSION = 6
MAX_ACTIONS, MAX_NESTING = 10_000, 4
_LAST_VERSION_WITH_BARE_RESULTS = 4


def failure(text: str) -> dict[str, Any]:
    return {"result": None, "error": text}


class Exchange:
    """Answers one HTTP request, which may hold many actions."""

    def __init__(self, site_url: str) -> None:
        self._site_url, self._budget, self._count = site_url, Budget(), 0
        self._users: dict[str, User | None] = {}

    def reply_to(self, request: Any, outer_key: str, depth: int = 0) -> Any:
        """`outer_key` is that of the enclosing `multi`, or the one in the URL. It may be empty."""
        try:
            given = Parameters(request, "request")
            version = given.get("version", int, _LAST_VERSION_WITH_BARE_RESULTS)
            result = self._run(given, outer_key, depth)
        except UserError as error:
            return failure(str(error))
        except ObjectDoesNotExist:
            return failure("Something that this action needs was deleted meanwhile.")
        # An error status would make some clients repeat a request that may already have written something.
        except Exception:
            logger.exception("An AnkiConnect action failed.")
            return failure(UNEXPECTED)
        return result if version <= _LAST_VERSION_WITH_BARE_RESULTS else {"result": result, "error": None}

    def _run(self, request: Parameters, outer_key: str, depth: int) -> Any:
        self._budget.spend()
        if (action := request.get("action", str, "")) == "requestPermission":
            return {"permission": "granted", "requireApikey": True, "version": VERSION}
        key = request.text_or_empty("key").strip() or outer_key
        if (user := self._user(key)) is None or (outer_key and user != self._user(outer_key)):
            raise Failure("valid api key must be provided")
        if action != "multi" and action not in _ACTIONS:
            raise Failure("unsupported action")
        given = request.object("params", is_optional=True)
        if action != "multi":
            return _ACTIONS[action](Call(user, self._budget, self._site_url), given)
        self._count += len(items := given.get("actions", list))
        if self._count > MAX_ACTIONS or depth >= MAX_NESTING:
            raise Failure(f"A request can hold {MAX_ACTIONS:,} actions, nested {MAX_NESTING} deep at most.")
        return [self.reply_to(item, key, depth + 1) for item in items]

    def _user(self, key: str) -> User | None:
        if key not in self._users:
            self._users[key] = user_with_token(key)
        return self._users[key]


def _supported(call: Call, given: Parameters) -> dict[str, list[str]]:
    if "actions" not in given.items("scopes", str):
        return {"scopes": []}
    supported = sorted([*_ACTIONS, "multi", "requestPermission"])
    return {
        "scopes": ["actions"],
        "actions": [each for each in given.items("actions", str, supported) if each in supported],
    }


_ACTIONS: Actions = {
    **adding.ACTIONS,
    **cards.ACTIONS,
    **decks.ACTIONS,
    **media.ACTIONS,
    **note_types.ACTIONS,
    **notes.ACTIONS,
    **searching.ACTIONS,
    "version": lambda call, given: VERSION,
    "apiReflect": _supported,
    # There is nothing to do for these. Synced devices get each change by themselves.
    **dict.fromkeys(["sync", "reloadCollection", "clearUnusedTags"], lambda call, given: None),
    "guiCheckDatabase": lambda call, given: True,
}

"""Parses JSON request bodies, and rejects those with too much nesting or with text that cannot be stored."""

from typing import Any

from rest_framework import parsers
from rest_framework.exceptions import ParseError, ValidationError

from core.text.characters import UNSTORABLE
from core.web.input_checks import UNSTORABLE_MESSAGE

_MAX_NESTING = 20
_TOO_DEEP = f"JSON may be nested {_MAX_NESTING} deep at most."


class JSONParser(parsers.JSONParser):
    def parse(self, *arguments: Any, **options: Any) -> Any:
        try:
            body = super().parse(*arguments, **options)
        except RecursionError:
            raise ParseError(_TOO_DEEP) from None
        for name, value in body.items() if isinstance(body, dict) else [("non_field_errors", body)]:
            if problem := problem_in([name, value]):
                raise ValidationError({UNSTORABLE.sub("\ufffd", name): [problem]})
        return body


def problem_in(value: Any, depth: int = 0) -> str | None:
    """Return why a JSON value must be refused, or None."""
    if isinstance(value, str):
        return UNSTORABLE_MESSAGE if UNSTORABLE.search(value) else None
    if not isinstance(value, dict | list):
        return None
    if depth >= _MAX_NESTING:
        return _TOO_DEEP
    members = [*value, *value.values()] if isinstance(value, dict) else value
    return next(filter(None, (problem_in(member, depth + 1) for member in members)), None)

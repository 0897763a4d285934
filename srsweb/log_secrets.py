"""Removes the secrets of links from every log record, whichever library made it.

Django, waitress and gunicorn all log the path or the referrer of a request that fails.
"""

import logging
import re
from contextlib import suppress
from typing import Any

_SECRET = re.compile(
    r"((?:login|setup|join|reset|ankiconnect)(?:/|%2F)+)[\w-]{24,}"  # A link, or an address with a token
    r"|(media(?:/|%2F)+)\d+-[\d-]+\.[\w-]+"  # A media URL
    r"|((?:/|%2F)class(?:/|%2F)+(?:\?code=)?)[\w%+-]{8,}",  # The code with which pupils join a class
    re.IGNORECASE,
)


def hide_secrets_in_logs() -> None:
    """Install a record factory. Unlike a filter, it also reaches the handlers that other libraries add."""
    make_record = logging.getLogRecordFactory()

    def make_record_without_secrets(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = make_record(*arguments, **options)
        with suppress(TypeError, ValueError):  # The handler reports a message that cannot be formatted.
            if _SECRET.search(message := record.getMessage()):
                record.msg, record.args = _without_secrets(message), ()
        if record.exc_info:
            record.exc_text = _without_secrets(logging.Formatter().formatException(record.exc_info))
        return record

    logging.setLogRecordFactory(make_record_without_secrets)


def _without_secrets(text: str) -> str:
    return _SECRET.sub(r"\1\2\3<secret>", text)

"""Lets the study requests of one web process run one after another.

Python runs one thread at a time. When several compete, each request takes more CPU time, and the one that
holds SQLite's write lock has to wait for the others.
"""

import re
import threading
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

_STUDY_PATH = re.compile(r"/api/v1/(cards/\d+/answer|study/next)/")
_LONGEST_WAIT_S = 0.5  # After this a request runs anyway, so that one slow request cannot stall the others.


def taking_turns(application: WSGIApplication) -> WSGIApplication:
    lock = threading.Lock()

    def serve(environment: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        has_turn = _STUDY_PATH.fullmatch(environment["PATH_INFO"]) and lock.acquire(timeout=_LONGEST_WAIT_S)
        try:
            return application(environment, start_response)
        finally:
            if has_turn:
                lock.release()

    return serve

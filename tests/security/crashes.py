import traceback
from pathlib import Path

from tests.security.visiting import rolled_back

# This URL is requested after each accepted write, to check that the stored value does not break studying.
_STUDY_URL = "/api/v1/study/next/?limit=3"


class Crashes(dict):
    """Sends requests and records the first one that causes each distinct crash, so that one run reports all
    crashes.
    """

    def __init__(self, client):
        self.client = client

    def send(self, method, url, body="", content_type="application/json"):
        try:
            with rolled_back():
                status = self.client.generic(method, url, body, content_type).status_code
                assert status < 500
                if method != "GET" and status < 400:
                    assert self.client.get(_STUDY_URL).status_code < 500
                return status
        except Exception as error:
            ours = [
                each
                for each in traceback.extract_tb(error.__traceback__)
                if "site-packages" not in each.filename
            ]
            place = f"{Path(ours[-1].filename).name}:{ours[-1].lineno}"
            self.setdefault(f"{place} {error!r:.90}", f"{method} {url:.100} {body!r:.300}")

    def __str__(self):
        return "\n".join(f"{cause}\n    {request}" for cause, request in self.items())

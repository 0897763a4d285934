"""An API client for one user of a running site. It sends all requests over one keep-alive connection."""

import json
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

from benchmarks.collection.timing import seconds
from benchmarks.generator import TOP_DECK
from tests.support.site import Site

DAILY_LIMIT = 200  # This is Anki's default daily review limit, which the generated package also has.
_BOUNDARY = uuid4().hex


class Refused(Exception):
    pass


class Learner:
    def __init__(self, site: Site, name: str, *, is_new: bool = True) -> None:
        """A learner who is not new has no API token, and must log in."""
        self.site, self.name = site, name
        self._headers = {"Authorization": f"Bearer {site.json('adduser', name)['token']}"} if is_new else {}
        self._cookies: dict[str, str] = {}
        self._connection = HTTPConnection(urlsplit(site.url).netloc)
        self._card: dict[str, Any] | None = None
        self._answered = 0

    def request(
        self, method: str, path: str, body: bytes | None = None, kind: str = "application/json"
    ) -> bytes:
        self._connection.request(method, path, body, self._headers | {"Content-Type": kind})
        response = self._connection.getresponse()
        content = response.read()
        if response.status >= 400:
            raise Refused(f"{method} {path} gave {response.status}: {content[:200]!r}")
        if cookies := SimpleCookie("; ".join(response.headers.get_all("Set-Cookie", []))):
            self._cookies |= {name: each.value for name, each in cookies.items()}
            self._headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in self._cookies.items())
            self._headers["X-CSRFToken"] = self._cookies.get("srsweb_csrf", "")
        return content

    def api(self, path: str, data: object = None, method: str = "POST") -> Any:
        if data is None:
            return json.loads(self.request("GET", f"/api/v1/{path}"))
        return json.loads(self.request(method, f"/api/v1/{path}", json.dumps(data).encode()))

    def resume(self) -> None:
        """Drop the connection and the cached next card, because both may be stale after a pause."""
        self._connection.close()
        self._card = None

    def login_path(self) -> str:
        return str(urlsplit(self.site.json("loginlink", self.name)["login_url"]).path)

    def log_in(self) -> None:
        self.request("GET", path := self.login_path())
        if "srsweb_session" not in self._cookies:  # In release 0.1.0, opening the link logs in.
            self.request("POST", path)

    def use_cookies(self) -> None:
        """Log in as a browser does, and stop sending the API token."""
        self.resume()
        self.log_in()
        del self._headers["Authorization"]

    def upload(self, package: Path) -> None:
        """Upload the package. A worker then imports it and fits the learner's model."""
        part = (
            f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="file"; filename="{package.name}"\r\n\r\n'
        )
        body = part.encode() + package.read_bytes() + f"\r\n--{_BOUNDARY}--\r\n".encode()
        self.request("POST", "/api/v1/imports/", body, f"multipart/form-data; boundary={_BOUNDARY}")

    def finished_job(self, kind: str) -> Any:
        """Return the latest job of this kind, if it has finished."""
        job = next((job for job in self.api("jobs/")["results"] if job["kind"] == kind), None)
        assert not job or job["status"] in ("queued", "running", "done"), job
        return job if job and job["finished_at"] else None

    def allow_reviews(self, more: int) -> None:
        [deck] = [each for each in self.api("decks/")["results"] if each["name"] == TOP_DECK]
        self.api(f"decks/{deck['id']}/", {"reviews_per_day": self._answered + more}, "PATCH")

    def answer(self) -> float:
        """Answer one card and return the seconds that the request took.

        The reply also contains the next card.
        """
        card, self._card = self._card or self.api("study/next/")["card"], None
        assert card, "No card is left to study."
        self._answered += 1
        rating = 1 if self._answered % 10 == 0 else 3
        data = {"rating": rating, "key": str(uuid4()), "duration_ms": 5000}
        data |= {"version": card["version"], "offer": card["offer"]}

        def send() -> None:
            self._card = self.api(f"cards/{card['id']}/answer/", data)["next"]

        return seconds(send)

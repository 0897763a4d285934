"""A test user who studies on a running site and, like the study page, resends each answer until it is
acknowledged.
"""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from uuid import uuid4

import requests

from tests.support.site import wait_for


class Student:
    def __init__(self, site, name="student", cards=3):
        self.site, self.token = site, site.json("adduser", name)["token"]
        deck = self.api("decks/", {"name": "Deck"})["id"]
        notes = (self.api("notes/", {"deck": deck, "fields": {"Front": str(n)}}) for n in range(cards))
        self.versions = {note["cards"][0]: 0 for note in notes}
        self.acknowledged, self.refusals = [], Counter()

    def api(self, path, data=None):
        return self.site.api(self.token, path, data)

    def new_answer(self, card):
        return {"rating": 1, "key": str(uuid4()), "version": self.versions[card]}

    def send(self, card, answer, **headers):
        """Send the answer once, and return the HTTP status, or None if the connection failed."""
        url, headers["Authorization"] = f"{self.site.url}/api/v1/cards/{card}/answer/", f"Bearer {self.token}"
        try:
            reply = requests.post(url, json=answer, headers=headers)
        except requests.ConnectionError:
            return None
        if reply.ok:
            self.acknowledged.append(reply.json()["review"]["id"])
            self.versions[card] = reply.json()["card"]["version"]
        return reply.status_code

    def answer(self, card=None, answer=None):
        card = card or next(iter(self.versions))
        answer = answer or self.new_answer(card)

        def is_acknowledged():
            if (status := self.send(card, answer)) != 200:
                self.refusals[status] += 1
                assert status in (None, 503)
                time.sleep(0.2)
            return status == 200

        wait_for(is_acknowledged, 180)

    @contextmanager
    def studying(self):
        stop = threading.Event()

        def study():
            for card in cycle(self.versions):
                self.answer(card)
                if stop.wait(0.2):
                    break

        with ThreadPoolExecutor() as pool:
            running = pool.submit(study)
            try:
                yield
            finally:
                stop.set()
            running.result()

    def check_each_answer_is_there_once(self):
        reviews = self.api("reviews/?page_size=1000")
        assert reviews["count"] == len(set(self.acknowledged)) > 0
        assert {review["id"] for review in reviews["results"]} <= set(self.acknowledged)
        assert sum(self.api(f"cards/{card}/")["version"] for card in self.versions) == reviews["count"]

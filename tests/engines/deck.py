"""A test helper that creates a learner's cards through the API and reads back what the server stored."""

import io
import wave

import requests

from tests.support.files import ROOT

PICTURE = (ROOT / "static" / "icon-192.png").read_bytes()


class Deck:
    def __init__(self, site, token):
        self.site, self.token = site, token
        self.id = self.api("decks/", {"name": "Deck"})["id"]

    def api(self, path, data=None):
        return self.site.api(self.token, path, data)

    def add(self, front, back="back", note_type="Basic"):
        note = {"deck": self.id, "note_type": note_type, "fields": {"Front": front, "Back": back}}
        return self.api("notes/", note)["cards"][0]

    def add_with_template(self, question, answer="{{FrontSide}}"):
        """Add a card with the given template, and return its id.

        The note's fields hold "front" and "back".
        """
        template = {"ord": 0, "name": "Card", "question": question, "answer": answer}
        name = f"Type {self.api('note-types/')['count']}"
        note_type = self.api("note-types/", {"name": name, "templates": [template]})
        return self.add("front", note_type=note_type["id"])

    def upload(self, name, content):
        """Upload a media file, and return the name under which the server stored it."""
        headers = {"Authorization": f"Bearer {self.token}"}
        reply = requests.post(
            f"{self.site.url}/api/v1/media/", files={"file": (name, content)}, headers=headers
        )
        return reply.json()["name"]

    def sound_tag(self, seconds):
        with wave.open(content := io.BytesIO(), "wb") as sound:
            sound.setparams((1, 1, 8000, 0, "NONE", ""))
            sound.writeframes(bytes([100] * 10 + [156] * 10) * round(400 * seconds))
        return f"[sound:{self.upload('tone.wav', content.getvalue())}]"

    def answers(self):
        return [(review["card"], review["rating"]) for review in self.api("reviews/")["results"]]

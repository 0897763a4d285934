from datetime import datetime
from uuid import uuid4

from django.core.files import File
from rest_framework.test import APIClient

from collection.editing.notes import add_note
from collection.editing.stock import find_note_type
from collection.importing.uploads import create_import_job, receive_file
from core.accounts.services import create_token, create_user
from core.basics.days import now_ms, to_ms
from core.collection_rules.decks import find_deck
from core.jobs.queueing import create_job
from core.jobs.running import run_in_this_process
from core.models import Card, Deck, Job, Note, Review, User

AGAIN, HARD, GOOD, EASY = 1, 2, 3, 4


def ms(iso):
    return to_ms(datetime.fromisoformat(iso))


class Learner:
    """A test user whose methods call the API through Django's test client."""

    def __init__(self, name, **options):
        known = User.objects.filter(username=name).first()
        self.user = known or create_user(name, password=None, **options)
        self.client = APIClient(headers={"Authorization": f"Bearer {create_token(self.user, 'tests')}"})

    def request(self, method, path, data=None, *, status=200):
        response = getattr(self.client, method)(f"/api/v1/{path}", data)
        assert response.status_code == status, response.content
        return response.json() if response.content else None

    def get(self, path, *, status=200, **query):
        return self.request("get", path, query, status=status)

    def post(self, path, data=None, *, status=200):
        return self.request("post", path, data, status=status)

    def patch(self, path, data, *, status=200):
        return self.request("patch", path, data, status=status)

    def deck(self, name="Deck"):
        """Return the id of the named deck, creating the deck if it does not exist."""
        known = find_deck(self.user, name)
        return known.pk if known else self.post("decks/", {"name": name}, status=201)["id"]

    def note(self, deck="Deck", note_type="Basic", tags=(), **fields):
        data = {"deck": self.deck(deck), "note_type": note_type, "tags": list(tags)}
        return self.post(
            "notes/", data | {"fields": fields or {"Front": "question", "Back": "answer"}}, status=201
        )

    def new_card(self, deck="Deck", **fields):
        return self.note(deck, **fields)["cards"][0]

    def many_notes(self, fields_of_each, deck="Deck", note_type="Basic"):
        """Add the notes and return the ids of their cards.

        For speed, this calls `add_note` instead of the API.
        """
        deck, cards = Deck.objects.get(pk=self.deck(deck)), []
        for fields in fields_of_each:
            note = add_note(
                self.user, deck, find_note_type(self.user, note_type), fields, (), now_ms=now_ms()
            )
            cards += note.cards.order_by("ord").values_list("pk", flat=True)
        return cards

    def card(self, card_id):
        return self.get(f"cards/{card_id}/")

    def answer(self, card_id, rating=GOOD, *, status=200, **extra):
        data = {"rating": rating, "key": str(uuid4()), "duration_ms": 3000} | extra
        data.setdefault("version", Card.objects.get(pk=card_id).version)
        return self.post(f"cards/{card_id}/answer/", data, status=status)

    def delete(self, path, *, status=200):
        return self.request("delete", path, status=status)

    def act(self, action, cards, *, status=200, **extra):
        """Apply a bulk action to `cards`, which is a list of card ids or a search string."""
        chosen = {"q" if isinstance(cards, str) else "cards": cards}
        return self.post("cards/bulk/", {"action": action} | chosen | extra, status=status)

    def undo(self, change, *, status=200):
        return self.post(f"changes/{change['id']}/undo/", status=status)

    def search(self, q, **query):
        return [card["id"] for card in self.get("cards/", q=q, page_size=1000, **query)["results"]]

    def queue(self, deck=None, **query):
        reply = self.get("study/next/", limit=1000, **query, **({"deck": self.deck(deck)} if deck else {}))
        return [reply["card"], *reply["upcoming"]] if reply["card"] else []

    def set_options(self, deck="Deck", **options):
        return self.patch(f"presets/{self.get(f'decks/{self.deck(deck)}/')['preset']}/", options)

    def try_import(self, path, **options):
        self.user.refresh_from_db()
        with path.open("rb") as file:
            entry = receive_file(self.user, File(file))
        return run_in_this_process(create_import_job(entry, then_optimize=False, **options), lambda *_: None)

    def import_file(self, path, **options):
        job = self.try_import(path, **options)
        assert job.status == "done", job.error
        return job.result

    def run(self, kind, **arguments):
        job = run_in_this_process(create_job(self.user, kind, **arguments), lambda *_: None)
        assert job.status == "done", job.error
        self.user.refresh_from_db()
        return job.result

    def finish_jobs(self):
        """Run the learner's unfinished jobs in this process, and return their kinds in order."""
        kinds = []
        while job := Job.objects.owned_by(self.user).unfinished().order_by("pk").first():
            assert run_in_this_process(job, lambda *_: None).status == "done", job.error
            kinds.append(job.kind)
        self.user.refresh_from_db()
        return kinds

    @property
    def cards(self):
        return Card.objects.owned_by(self.user).live()

    @property
    def notes(self):
        return Note.objects.owned_by(self.user).live().order_by("pk")

    @property
    def reviews(self):
        return Review.objects.owned_by(self.user).not_undone()

import json
from base64 import b64encode

from django.test import Client

from core.accounts.services import create_token


def encoded(content):
    return b64encode(content).decode()


def vocab(word, deck="Mining", **more):
    return {"deckName": deck, "modelName": "Vocab", "fields": {"Word": word}} | more


class Program:
    """A client of AnkiConnect. Each action is a method, which returns the result."""

    def __init__(self, learner):
        self.key, self.client = create_token(learner.user, "program"), Client(enforce_csrf_checks=True)

    def send(self, body, path="/ankiconnect/", content_type="application/json"):
        response = self.client.generic("POST", path, json.dumps(body), content_type)
        assert (response.status_code, response["Content-Type"]) == (200, "application/json")
        assert response["Access-Control-Allow-Origin"] == "*"
        return response.json()

    def reply(self, action, version=6, **params):
        return self.send({"action": action, "version": version, "key": self.key, "params": params})

    def error(self, action, **params):
        reply = self.reply(action, **params)
        assert reply == {"result": None, "error": str(reply["error"])}
        return reply["error"]

    def __getattr__(self, action):
        def call(**params):
            reply = self.reply(action, **params)
            assert reply == {"result": reply["result"], "error": None}
            return reply["result"]

        return call

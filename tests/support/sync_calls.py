"""Sends single calls of the sync protocol through Django's test client, including ones that no app would."""

import json

import zstandard
from django.test import Client

from core.accounts.services import create_token


class RawDevice:
    def __init__(self, user=None):
        self.key, self.user = "", user
        if user:
            self.key = self.call("sync/hostKey", {"u": user.username, "p": create_token(user, "sync")})["key"]

    def post(self, call, body, *, version=11, packed=False, **extra):
        body = body if isinstance(body, bytes) else json.dumps(body).encode()
        header = json.dumps({"v": version, "k": self.key, "c": "25.09,abc,android", "s": "round"})
        body = body if packed else zstandard.compress(body)
        return Client(enforce_csrf_checks=True).post(
            f"/{call}", body, "application/octet-stream", headers={"anki-sync": header}, **extra
        )

    def bytes(self, call, body):
        reply = self.post(call, body)
        assert reply.status_code == 200, reply.content
        return zstandard.ZstdDecompressor().decompressobj().decompress(reply.getvalue())

    def call(self, call, body=None):
        return json.loads(self.bytes(call, {} if body is None else body))

    def start(self):
        return self.call("sync/start", {"minUsn": self.call("sync/meta", {"v": 11})["usn"]})

    def send(self, **chunk):
        """Do a whole round that sends these rows."""
        self.start()
        self.call("sync/applyChunk", {"chunk": chunk})
        self.call("sync/finish")

    def upload_own_download(self):
        self.call("sync/meta", {"v": 11})
        assert self.bytes("sync/upload", self.bytes("sync/download", {})) == b"OK"

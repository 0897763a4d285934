"""Drives the real `anki` library as a device that syncs, and starts Anki's own server as a reference.

Every call is given its endpoint, because the library would otherwise call AnkiWeb.
"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from anki.collection import Collection, ImportAnkiPackageOptions, ImportAnkiPackageRequest
from anki.errors import BackendError
from anki.scheduler.v3 import CardAnswer
from anki.sync_pb2 import SyncCollectionResponse

from tests.support.site import free_port, listens, wait_for

_REQUIRED = {value: name for name, value in SyncCollectionResponse.ChangesRequired.items()}
_RATINGS = [None, CardAnswer.AGAIN, CardAnswer.HARD, CardAnswer.GOOD, CardAnswer.EASY]
_CARD_COLUMNS = (
    "id, nid, did, ord, type, queue, due, ivl, factor, reps, lapses, left, odue, odid, flags, data"
)


class AnkiDevice:
    def __init__(self, folder, url, name, password, file=None):
        assert url.startswith(("http://127.0.0.1:", "https://localhost:"))
        folder.mkdir()
        if file and file.suffix == ".anki2":
            shutil.copyfile(file, folder / "collection.anki2")
        self.col = Collection(str(folder / "collection.anki2"))
        if file and file.suffix == ".apkg":
            options = ImportAnkiPackageOptions(with_scheduling=True, with_deck_configs=True)
            self.col.import_anki_package(ImportAnkiPackageRequest(package_path=str(file), options=options))
        self.url = url
        self.log_in(name, password)

    def log_in(self, name, password):
        self.auth = self.col.sync_login(name, password, endpoint=self.url)
        self.auth.endpoint = self.url

    def try_sync(self):
        """Do a normal sync if that is possible, and return what is still required, such as "FULL_SYNC"."""
        deadline = time.monotonic() + 120
        while True:
            try:
                self.reply = self.col.sync_collection(self.auth, sync_media=False)
                self.col.models._clear_cache()  # The desktop app does this too.
                return _REQUIRED[self.reply.required]
            except BackendError as error:
                if "still working" not in str(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)

    def sync(self):
        assert (required := self.try_sync()) == "NO_CHANGES", required

    def upload(self):
        self._full_sync(upload=True)
        return self

    def force_upload(self):
        self.col.mod_schema(check=False)
        self.col.db.execute("update col set mod = mod + 1")
        return self.upload()

    def download(self):
        self._full_sync(upload=False)
        return self

    def _full_sync(self, *, upload):
        assert self.try_sync() != "NO_CHANGES"
        self.col.close_for_full_sync()
        try:
            self.col.full_upload_or_download(auth=self.auth, server_usn=None, upload=upload)
        finally:
            self.col.reopen(after_full_sync=True)

    def sync_media(self):
        self.col.sync_media(self.auth)
        wait_for(lambda: not self.col.media_sync_status().active)

    @property
    def media(self):
        return {path.name: path.read_bytes() for path in Path(self.col.media.dir()).iterdir()}

    def add(self, *fields, deck="Default", note_type="Basic", tags=()):
        note = self.col.new_note(self.col.models.by_name(note_type))
        note.fields[: len(fields)], note.tags = fields, list(tags)
        self.col.add_note(note, self.col.decks.id(deck))
        return note

    def card(self, text):
        """Return the first card of the note that holds this text."""
        return self.col.get_card(self.col.find_cards(f'"{text}"', order="c.ord")[0])

    def note(self, text):
        return self.card(text).note()

    def edit(self, text, tags=None, **fields):
        note = self.note(text)
        for name, value in fields.items():
            note[name] = value
        note.tags = note.tags if tags is None else tags
        self.col.update_note(note)

    def answer(self, card, rating=3):
        card = self.card(card) if isinstance(card, str) else self.col.get_card(card)
        card.start_timer()
        states = self.col._backend.get_scheduling_states(card.id)
        self.col.sched.answer_card(
            self.col.sched.build_answer(card=card, states=states, rating=_RATINGS[rating])
        )

    def change_deck(self, name, **values):
        self.col.decks.save(self.col.decks.by_name(name) | values)

    @property
    def log(self):
        return [tuple(row) for row in self.col.db.all("select id, cid, ease, type from revlog order by id")]

    @property
    def fronts(self):
        return sorted(fields.split("\x1f")[0] for fields in self.col.db.list("select flds from notes"))

    def contents(self):
        """Return everything that two devices must agree on."""
        col = self.col

        def by_id(objects):
            return {
                each["id"]: {k: v for k, v in each.items() if k not in ("usn", "mod")} for each in objects
            }

        cards = col.db.all(f"select {_CARD_COLUMNS} from cards order by id")
        return {
            "notes": col.db.all("select id, guid, mid, tags, flds from notes order by id"),
            "cards": [[*row[:-1], json.loads(row[-1] or "{}")] for row in cards],
            "log": col.db.all(
                "select id, cid, ease, ivl, lastIvl, factor, time, type from revlog order by id"
            ),
            "decks": by_id(col.decks.all()),
            "presets": by_id(col.decks.all_config()),
            "note_types": by_id(col.models.all()),
        }

    def database_problems(self):
        report, is_ok = self.col.fix_integrity()
        return None if is_ok else report


@contextmanager
def reference_server(folder, name, password):
    """Run Anki's own sync server, and yield its address."""
    port = free_port()
    variables = {
        "SYNC_BASE": str(folder),
        "SYNC_HOST": "127.0.0.1",
        "SYNC_PORT": str(port),
        "SYNC_USER1": f"{name}:{password}",
    }
    command = [sys.executable, "-m", "anki.syncserver"]
    with subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.DEVNULL) as process:
        try:
            wait_for(lambda: listens(port))
            yield f"http://127.0.0.1:{port}/"
        finally:
            process.terminate()

"""Malformed and oversized calls are refused, and change nothing."""

import copy
import io
import json
import os
import zipfile
from random import Random

import pytest
import zstandard

from integrations.sync.mirror.store import Store
from integrations.sync.models import Entry, Mirror, Round
from integrations.sync.wire import limits
from integrations.sync.wire.kinds import Kind
from tests.security.visiting import browser_of, rolled_back
from tests.support.sync_calls import RawDevice

ODD_VALUES = (
    None,
    True,
    -1,
    2**70,
    2**62,
    1.5,
    1e300,
    "",
    "\0",
    "a::",
    "x" * 700,
    [],
    [[]],
    [None],
    {},
    {"a": 1},
)


@pytest.fixture
def device(alice):
    alice.answer(alice.new_card())
    device = RawDevice(alice.user)
    device.send()
    return device


def zip_of(index, **members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("_meta", json.dumps(index))
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_calls_that_cannot_be_read_are_refused(device, client):
    assert client.post("/sync/meta", {"k": device.key}).status_code == 501
    assert device.post("sync/meta", {"v": 11}, version=12).status_code == 501
    assert device.post("sync/unknown", {}).status_code == 400
    assert device.post("sync/meta", b"not zstd", packed=True).status_code == 400
    assert device.post("sync/meta", zstandard.compress(b'{"v": 11}')[:-4], packed=True).status_code == 400
    for body in (b"", b"[]", b"\xff", b"[" * 100_000, b'{"v": NaN}', b'{"v": 1e999}', b'{"v": "\\ud800"}'):
        assert device.post("sync/meta", body).status_code == 400, body


def test_a_body_is_unpacked_no_further_than_its_limit(device, monkeypatch):
    packer = zstandard.ZstdCompressor().compressobj()
    gigabyte = b"".join(packer.compress(b" " * 2**24) for _ in range(64)) + packer.flush()
    monkeypatch.setattr(limits, "COLLECTION_BYTES", 2**20)
    monkeypatch.setattr(limits, "MEDIA_ZIP_BYTES", 2**20)
    for call in ("sync/hostKey", "sync/applyChunk", "msync/uploadChanges"):
        assert device.post(call, gigabyte, packed=True).status_code == 413
    assert b"too large" in zstandard.decompress(device.post("sync/upload", gigabyte, packed=True).content)
    bomb = zip_of([["a.png", "a"]], a=b"0" * 2**21)
    assert device.post("msync/uploadChanges", bomb).status_code == 413


def test_a_round_may_bring_only_so_much(device, monkeypatch):
    monkeypatch.setattr(limits, "ROUND_BYTES", 100)
    device.start()
    replies = [device.post("sync/applyGraves", {"chunk": {"cards": list(range(20))}}) for _ in range(2)]
    assert [reply.status_code for reply in replies] == [200, 413]


@pytest.mark.parametrize("name", ["../a.png", "a\\b.png", "", "e\u0301.png", "a" * 300, "a\0.png", 5])
def test_media_with_an_unusable_name_is_refused(device, name):
    assert device.post("msync/uploadChanges", zip_of([[name, "a"]], a=b"content")).status_code == 400
    assert device.call("msync/mediaChanges", {"lastUsn": 0})["data"] == []


def test_a_damaged_upload_is_explained_and_leaves_the_mirror_as_it_was(alice, device):
    file = device.bytes("sync/download", {})
    before = device.call("sync/meta", {"v": 11}), Entry.objects.count()
    for damaged in (
        b"",
        b"not a database" * 100,
        file[: len(file) // 2],
        file[:5000] + b"\xff" * 9000 + file[14000:],
    ):
        assert b"collection" in device.bytes("sync/upload", damaged)
    alice.finish_jobs()
    assert (device.call("sync/meta", {"v": 11}), Entry.objects.count()) == before


def test_wrong_counts_end_the_round(device):
    device.start()
    assert device.call("sync/sanityCheck2", {"client": [[0, 0, 0], 1, 1, 1, 0, 1, 2, 1]})["status"] == "ok"
    assert device.call("sync/sanityCheck2", {"client": [[0, 0, 0], 1, 1, 2, 0, 1, 2, 1]})["status"] == "bad"
    assert (device.post("sync/finish", {}).status_code, Round.objects.exists()) == (409, False)


def paths_in(value, path=()):
    inner = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for key, each in inner:
        yield (*path, key)
        yield from paths_in(each, (*path, key))


@pytest.mark.slow
def test_no_odd_value_in_a_round_stops_the_server_or_the_bridge(alice, device):
    """Whatever the mirror accepts, the bridge must get through, or the learner could never sync again."""
    store, random = Store(Mirror.objects.get()), Random(1)
    note, card = (next(iter(store.all(kind).values())) for kind in (Kind.NOTE, Kind.CARD))
    note_types, decks, presets = (
        list(store.all(k).values()) for k in (Kind.NOTE_TYPE, Kind.DECK, Kind.PRESET)
    )
    valid = {
        "changes": {"models": note_types, "decks": [decks, presets], "tags": ["a"], "conf": store.settings},
        "chunk": {
            "notes": [[*note[:4], 0, *note[4:], "", "", 0, ""]],
            "cards": [[*card[:5], 0, *card[5:]]],
            "revlog": [[card[0] + 5, card[0], 0, 3, 1, 0, 2500, 1000, 1]],
        },
    }
    cases, statuses = [(path, value) for path in paths_in(valid) for value in ODD_VALUES], set()
    for (*parents, last), value in random.sample(cases, int(os.environ.get("SRSWEB_TEST_SYNC_STEPS", 40))):
        target = body = copy.deepcopy(valid)
        for key in parents:
            target = target[key]
        target[last] = value
        with rolled_back():
            device.start()
            statuses |= {
                device.post(f"sync/{call}", body).status_code
                for call in ("applyChanges", "applyChunk", "finish")
            }
            alice.run("sync")
            assert device.bytes("sync/download", {}).startswith(b"SQLite")
            assert browser_of(alice).get("/").status_code == 200, (parents, last, value)
    assert statuses == {200, 400}

"""What each release leaves in tests/data/releases/."""

import gzip
import json
from zipfile import ZipFile

from drf_spectacular.generators import SchemaGenerator
from packaging.version import Version

from tests.support.files import DATA

RELEASES = DATA / "releases"
LISTS = "decks presets note-types notes cards reviews changes imports parameter-sets cycles plans jobs"
ROUTES = [*(f"{name}/" for name in LISTS.split()), "settings/", "model/", "stats/models/"]


def releases():
    """Their folders, oldest first."""
    return sorted(RELEASES.iterdir(), key=lambda folder: Version(folder.name))


def recorded(release, name):
    return json.loads(gzip.decompress((release / f"{name}.json.gz").read_bytes()))


def stored_rows(backup, table):
    columns, *values = map(json.loads, ZipFile(backup).read(f"tables/{table}.jsonl").splitlines())
    return [dict(zip(columns, row, strict=True)) for row in values]


def schema():
    return SchemaGenerator().get_schema(public=True)


def reply(client, route):
    return client.get(f"/api/v1/{route}", {"page_size": 1000}).json()

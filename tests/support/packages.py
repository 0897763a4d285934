"""Helpers that build variants of the fixture packages and take snapshots of a collection for comparison."""

import json
import sqlite3
import zipfile
from contextlib import closing

from collection.formats.anki.presets import PRESET_COLUMNS
from core.models import Card, Deck, MediaFile, Note, NoteType, ParameterSet, Preset, Review
from tests.support.files import ANKI, EXPECTED

GUIDS = {note["key"]: note["guid"] for note in EXPECTED["notes"]}


def card_of(learner, key, ord=0):
    return learner.cards.get(note__guid=GUIDS[key], ord=ord)


def edited_package(folder, sql="", *, media=None, models=None, name="edition.apkg"):
    """Write a modified copy of `legacy.apkg` and return its path.

    `sql` runs on the collection, `media` adds or replaces files by name, and the function `models` edits the
    note types in place.
    """
    with zipfile.ZipFile(ANKI / "legacy.apkg") as original:
        members = {member: original.read(member) for member in original.namelist()}
    (database := folder / "edited.anki21").write_bytes(members["collection.anki21"])
    with closing(sqlite3.connect(database)) as db, db:
        db.executescript(sql)
        if models:
            types = json.loads(db.execute("select models from col").fetchone()[0])
            models({each["name"]: each for each in types.values()})
            db.execute(
                "update col set models = ?", [json.dumps({each["id"]: each for each in types.values()})]
            )
    numbers = {file: number for number, file in json.loads(members["media"]).items()}
    for file, content in (media or {}).items():
        members[numbers.setdefault(file, str(len(numbers)))] = content
    members |= {
        "collection.anki21": database.read_bytes(),
        "media": json.dumps({n: f for f, n in numbers.items()}),
    }
    return zip_of(folder / name, members)


def zip_of(path, members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for member, content in members.items():
            archive.writestr(member, content)
    return path


def everything(learner):
    """Return a snapshot of the learner's collection by model name, without primary keys, so accounts can be
    compared.
    """
    card_columns = (
        "source_id",
        "note__guid",
        "ord",
        "deck__name",
        "new_position",
        "suspended",
        "buried_until_day",
        "burial",
        "flag",
    )
    review_columns = (
        "at_ms",
        "study_day",
        "kind",
        "rating",
        "duration_ms",
        "phase_before",
        "interval_before_s",
        "interval_after_s",
        "ahead",
    )
    wanted = {
        Card: (*card_columns, *Card.SCHEDULE_FIELDS, *Card.MEMORY_FIELDS, *Card.START_FIELDS),
        Review: ("card__source_id", *review_columns),
        Note: ("guid", "note_type__name", "fields", "tags"),
        NoteType: ("name", "kind", "fields", "templates", "css", "sort_field", "latex"),
        Deck: (
            "name",
            "description",
            "mode",
            "preset__name",
            "desired_retention",
            "new_per_day",
            "reviews_per_day",
        ),
        Preset: ("name", "imported_parameters__weights", *PRESET_COLUMNS),
        MediaFile: ("name", "digest"),
        ParameterSet: ("weights",),
    }
    rows = {model: model.objects.owned_by(learner.user) for model in wanted} | {Review: learner.reviews}
    return {
        model.__name__: sorted(rows[model].values_list(*columns), key=str)
        for model, columns in wanted.items()
    }

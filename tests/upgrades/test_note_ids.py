"""Every note has one lasting id for Anki."""

from unittest import mock

from django.apps import apps
from django.db import connection

from core.models import Note
from tests.support.anki_oracle import anki_collection
from tests.support.files import ANKI, write_table
from tests.support.learner import Learner
from tests.support.migrations import migration_named


def test_ids_are_ankis_own_or_higher_than_all_before_and_every_export_has_them(alice, export, tmp_path):
    alice.import_file(ANKI / "current.apkg")
    imported = dict(Note.objects.values_list("guid", "source_id"))
    alice.import_file(write_table(tmp_path / "words.csv", 3))
    alice.note()
    new_ids = list(Note.objects.exclude(guid__in=imported).order_by("pk").values_list("source_id", flat=True))
    assert new_ids == list(range(new_ids[0], new_ids[0] + 4))
    assert new_ids[0] > max(imported.values())

    for name, file, expected in (
        ("original", ANKI / "current.apkg", imported),
        ("exported", export(alice, "package"), dict(Note.objects.values_list("guid", "source_id"))),
    ):
        (tmp_path / name).mkdir()
        with anki_collection(tmp_path / name, file) as anki:
            assert dict(anki.db.all("select guid, id from notes")) == expected


def test_the_upgrade_gives_notes_of_one_millisecond_the_next_free_ids(transactional_db):
    learner = Learner("alice")
    for created_ms in (10, 10, 11, 10, 20):
        Note.objects.filter(pk=learner.note()["id"]).update(created_ms=created_ms)
    constraint = Note._meta.constraints[1]
    with (
        connection.schema_editor() as editor,
        mock.patch.object(Note._meta, "constraints", Note._meta.constraints[:1]),
    ):
        editor.remove_constraint(Note, constraint)
    with connection.schema_editor() as editor:
        migration_named("core", "note_source_id").give_ids(apps, editor)
    with connection.schema_editor() as editor:
        editor.add_constraint(Note, constraint)
    assert list(Note.objects.order_by("pk").values_list("source_id", flat=True)) == [10, 12, 11, 13, 20]

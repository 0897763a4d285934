from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.models import Count, F


def give_ids(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Use each note's creation time, as exports did. Later notes of the same time take the next free ids."""
    notes = apps.get_model("core", "Note").objects
    notes.update(source_id=F("created_ms"))
    shared = notes.values("owner", "source_id").annotate(count=Count("pk")).filter(count__gt=1)
    for owner in set(shared.values_list("owner", flat=True)):
        rows = list(notes.filter(owner=owner).order_by("source_id", "pk").values_list("pk", "source_id"))
        taken, previous, free, moved = {source_id for _, source_id in rows}, None, 0, []
        for pk, source_id in rows:
            if source_id == previous:
                free = max(free, source_id) + 1
                while free in taken:
                    free += 1
                moved.append((free, pk))
            previous = source_id
        with schema_editor.connection.cursor() as cursor:
            cursor.executemany("UPDATE core_note SET source_id = %s WHERE id = %s", moved)


class Migration(migrations.Migration):
    dependencies = [("core", "0021_teachers")]

    operations = [
        migrations.AddField(
            model_name="note",
            name="source_id",
            field=models.BigIntegerField(default=0, help_text="The note's id in Anki and in exported files."),
            preserve_default=False,
        ),
        migrations.RunPython(give_ids, migrations.RunPython.noop),
    ]

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from core.collection_rules.notes import searchable, sort_text


def replace_masks(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Lists showed the numbers of an image occlusion note's masks. They now show its header or picture."""
    notes = apps.get_model("core", "Note").objects
    with_masks = notes.filter(sort_text__contains="::image-occlusion:")
    for pk, fields, sort_field in list(with_masks.values_list("pk", "fields", "note_type__sort_field")):
        notes.filter(pk=pk).update(sort_text=sort_text(fields, list(map(searchable, fields)), sort_field))


class Migration(migrations.Migration):
    dependencies = [("core", "0024_removed_media_and_deleted_highlights")]

    operations = [migrations.RunPython(replace_masks, migrations.RunPython.noop)]

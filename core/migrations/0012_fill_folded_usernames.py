from django.apps.registry import Apps
from django.db import migrations

from core.models.users import fold_username


def fill_folded_usernames(apps: Apps, schema_editor: object) -> None:
    """Of users whose names differ only in case, the first gets the folded name."""
    users, first_ids = apps.get_model("core", "User").objects, dict[str, int]()
    for pk, name in users.order_by("pk").values_list("pk", "username"):
        first_ids.setdefault(fold_username(name), pk)
    for folded, pk in first_ids.items():
        users.filter(pk=pk).update(folded_username=folded)


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0011_end_access_and_fold_usernames"),
    ]

    operations = [
        migrations.RunPython(fill_folded_usernames, migrations.RunPython.noop),
    ]

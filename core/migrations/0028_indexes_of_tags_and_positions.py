from django.db import migrations, models

import core.models.indexes


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0027_drop_fsrs7_weights"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="card",
            index=models.Index(
                condition=models.Q(("new_position__isnull", False)),
                fields=["owner", "new_position"],
                name="card_last_position",
            ),
        ),
        migrations.AddIndex(
            model_name="note",
            index=core.models.indexes.TextCopyIndex(fields=["owner", "id", "folded_tags"], name="note_tags"),
        ),
    ]

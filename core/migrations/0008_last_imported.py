from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("core", "0007_plain_help_texts"),
    ]

    operations = [
        migrations.AddField(
            model_name="card",
            name="last_imported",
            field=models.JSONField(
                blank=True,
                editable=False,
                help_text="The suspension and flag that an import gave it, if any.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="deck",
            name="last_imported",
            field=models.JSONField(
                blank=True,
                editable=False,
                help_text="The options that imports gave it, for merging the next.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="note",
            name="last_imported",
            field=models.JSONField(
                blank=True,
                editable=False,
                help_text="Digests and tags of the last imported version, for merging the next.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="notetype",
            name="last_imported",
            field=models.JSONField(
                blank=True,
                editable=False,
                help_text="The design in the file that last changed it, for merging the next.",
                null=True,
            ),
        ),
    ]
